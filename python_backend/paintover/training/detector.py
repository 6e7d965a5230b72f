"""Trains the entity detector on true renders."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, logsigmoid

from paintover.scoring.detection import examples, network
from paintover.scoring.detection.examples import LabelledPicture
from paintover.scoring.detection.network import DetectorNetwork
from paintover.training.optimiser import Muon, rate_at

BATCH = 16


def detection_loss(planes: Tensor, targets: Tensor) -> Tensor:
    """A focal loss on the centres, and on the cells around each its box and colour."""
    logits, peaks, weight = planes[:, network.HEAT], targets[:, examples.HEAT], targets[:, examples.WEIGHT]
    heat = logits.sigmoid()
    found = peaks * (1 - heat) ** 2 * logsigmoid(logits) + targets[:, examples.NEGATIVE] * heat**2 * logsigmoid(-logits)
    near = weight > 0
    cells, wanted = planes.permute(0, 2, 3, 1)[near], targets.permute(0, 2, 3, 1)[near]
    apart = (cells[:, network.OFFSET.start : network.LOG_SIZE.stop] - wanted[:, examples.BOX]).abs()
    color = cross_entropy(cells[:, network.COLOR], wanted[:, examples.COLOR].long(), reduction="none")
    details = apart[:, :2].sum(dim=1) * 2 + apart[:, 2:].sum(dim=1) + 0.4 * color
    loss: Tensor = ((weight[near] * details).sum() - found.sum()) / peaks.sum().clamp(min=BATCH)
    return loss


def fit_detector(
    model: DetectorNetwork, sources: Sequence[LabelledPicture], steps: int, rate: float = 1.0
) -> Iterator[float]:
    """Train in place, yielding each step's loss. `rate` scales the learning rates, for a trained model."""
    device, rng = "cuda" if torch.cuda.is_available() else "cpu", np.random.default_rng(0)
    model.to(device).to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    inner = [p for name, p in model.named_parameters() if p.ndim == 4 and not name.startswith("head")]
    rest = [p for p in model.parameters() if all(p is not other for other in inner)]
    muon, adam = Muon(inner, 0.02 * rate, decay=0.05), torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0)
    for step in range(steps):
        crops = [examples.crop(sources[n], rng) for n in rng.integers(len(sources), size=BATCH)]
        pictures, targets = (torch.from_numpy(np.stack(part)).to(device) for part in zip(*crops, strict=True))
        loss = detection_loss(model(pictures.permute(0, 3, 1, 2).float()), targets)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        adam.param_groups[0]["lr"] = 6e-3 * rate * rate_at(step, steps)
        adam.step()
        adam.zero_grad()
        muon.step(rate_at(step, steps))
        yield loss.item()
    model.cpu().eval()
