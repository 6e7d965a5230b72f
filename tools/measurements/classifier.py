"""A small classifier that says what a picture shows. It is trained on true renders alone, and never sees paint."""

import numpy as np
import torch
from paintover.core.frame import Array
from paintover.training.optimiser import Muon, rate_at
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

_BATCH = 32


class Judge(nn.Module):
    """Each question has its own number of answers. It is told the style, since one's day may be another's night."""

    def __init__(self, styles: int, answers: list[int]) -> None:
        super().__init__()
        self._styles, self._answers = styles, answers
        layers = []
        for inputs, outputs in ((3 + styles, 24), (24, 32), (32, 48), (48, 64)):
            layers += [nn.Conv2d(inputs, outputs, 3, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
        self.body, self.head = nn.Sequential(*layers), nn.Linear(128, sum(answers))

    def forward(self, pictures: Array, styles: Array) -> tuple[Tensor, ...]:
        """Each question's logits, for B x H x W x 3 uint8 pictures."""
        told = torch.eye(self._styles)[styles][:, None, None].expand(*pictures.shape[:3], -1)
        maps = self.body(torch.cat([torch.from_numpy(pictures) / 64 - 2, told], dim=3).permute(0, 3, 1, 2))
        logits: Tensor = self.head(torch.cat([maps.mean(dim=(2, 3)), maps.amax(dim=(2, 3))], dim=1))
        return logits.split_with_sizes(self._answers, dim=1)

    @torch.no_grad()
    def verdicts(self, pictures: Array, styles: Array) -> Array:
        """B x questions."""
        return np.asarray(torch.stack([logits.argmax(dim=1) for logits in self(pictures, styles)], dim=1).numpy())


def trained_judge(pictures: Array, styles: Array, labels: Array, steps: int) -> Judge:
    """`labels` has a column for each question."""
    torch.manual_seed(0)
    rng, judge = np.random.default_rng(0), Judge(int(styles.max()) + 1, (labels.max(axis=0) + 1).tolist())
    muon = Muon((p for p in judge.parameters() if p.ndim == 4), rate=0.02, decay=0.03)
    adam = torch.optim.Adam([p for p in judge.parameters() if p.ndim < 4])
    for step in range(steps):
        chosen = rng.integers(len(pictures), size=_BATCH)
        answers = judge(np.ascontiguousarray(pictures[chosen][:, :, :: rng.choice((1, -1))]), styles[chosen])
        loss = torch.stack(list(map(cross_entropy, answers, torch.from_numpy(labels[chosen].T)))).sum()
        loss.backward()  # type: ignore[no-untyped-call]
        adam.param_groups[0]["lr"] = 5e-3 * rate_at(step, steps)
        adam.step()
        adam.zero_grad()
        muon.step(rate_at(step, steps))
    return judge.eval()
