"""Trains the painter, its atlas and every style's LoRA together.

Each step takes one theme. The first theme is the bare base, and the others add their LoRA to it, so the base learns
light and shape from all of them and one run yields every shipped style.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from paintover.core.files import replacing
from paintover.core.frame import Array
from paintover.core.surfaces import Surface
from paintover.renderers.nano import atlas
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.network import NOISE, UNet, compose, path_planes
from paintover.sandbox.themes import THEMES
from paintover.training.distilling.losses import StepPrediction
from paintover.training.nano.batch import Batch, Lookup, picture_loss
from paintover.training.optimiser import Muon, rate_at
from torch import Tensor, nn
from torch.func import functional_call

from tools.recipes.batches import make_batch, random_tints

RANK = 8
_BATCH, _SAVE_EVERY = 8, 500
_MUON_RATE, _STAIN_SHARE = 0.004, 0.25


class StyledPainter(nn.Module):
    """The painter with an atlas for each theme, and LoRA factors for each theme after the first."""

    def __init__(self) -> None:
        super().__init__()
        self.painter = UNet()
        self.atlases = nn.ParameterList(torch.zeros(atlas.ROWS, atlas.FEATURES) for _ in THEMES)
        self.downs, self.ups = nn.ParameterDict(), nn.ParameterDict()
        for name, conv in self.painter.named_children():
            assert isinstance(conv, nn.Conv2d)
            nn.init.kaiming_normal_(conv.weight, nonlinearity="linear" if name.startswith(("up", "dec2")) else "relu")
            conv.weight.data *= {"head": 0.01, "path": 0.1, "mid_b": 0.3}.get(name, 0.8)
            if conv.bias is not None:
                nn.init.zeros_(conv.bias)
            for theme in range(1, len(THEMES)):
                self.downs[f"{name}_{theme}"] = (
                    torch.randn(RANK, *conv.weight.shape[1:]) / conv.weight[0].numel() ** 0.5
                )
                self.ups[f"{name}_{theme}"] = torch.zeros(conv.out_channels, RANK)

    def painting(self, batch: Batch, theme: int) -> Callable[[Tensor | None], StepPrediction]:
        """One step of painting the batch, given its path planes."""
        texture = Lookup.apply(atlas.pyramid(self.atlases[theme]), batch)  # type: ignore[no-untyped-call]
        return self.stepper(batch.fine, batch.coarse, texture, theme)

    def stepper(
        self, fine: Tensor, coarse: Tensor, texture: Tensor, theme: int
    ) -> Callable[[Tensor | None], StepPrediction]:
        """The same, with the patterns already looked up."""
        device = self.atlases[0].device
        given, texture = fine.to(device), texture.to(device)
        fine = torch.cat([given[:, : planes.TEXTURE.start], texture, given[:, planes.TEXTURE.stop :]], dim=1)
        weights = {}
        for name, conv in self.painter.named_children() if theme else ():
            down, up = self.downs[f"{name}_{theme}"], self.ups[f"{name}_{theme}"]
            weights[f"painter.{name}.weight"] = conv.get_parameter("weight") + torch.einsum("or,rikl->oikl", up, down)
        inputs = tuple(x.to(device, memory_format=torch.channels_last) for x in (fine, coarse))

        def step(path: Tensor | None) -> StepPrediction:
            path = None if path is None else path.to(device, memory_format=torch.channels_last)
            head, features = functional_call(self, weights, (*inputs, path))
            # Composing from the separate layers spares autograd a gradient for every plane of `fine`.
            return StepPrediction(*compose(head, given[:, planes.FIGURE], texture, given[:, planes.HISTORY]), features)

        return step

    def forward(self, fine: Tensor, coarse: Tensor, path: Tensor | None) -> tuple[Tensor, tuple[Tensor, ...]]:
        features = self.painter.features(fine, coarse, path)
        return self.painter.head_of(features), features


def _start_atlases(model: StyledPainter, pairs: list[Array]) -> None:
    """Begin each tile at its surface's mean colour."""
    sample = [pair[0] for pair in pairs[:: max(1, len(pairs) // 400)]]
    surfaces = np.concatenate([tile["true_surface"][::3, ::3].ravel() for tile in sample])
    counts = np.maximum(np.bincount(surfaces, minlength=len(Surface)), 1)
    for theme, table in enumerate(model.atlases):
        colors = np.concatenate([tile["targets"][theme, ::3, ::3].reshape(-1, 3) for tile in sample]) / 127.5 - 1
        means = np.stack([np.bincount(surfaces, channel, len(Surface)) / counts for channel in colors.T], axis=1)
        table.data.view(atlas.TILES, -1, atlas.FEATURES)[1:-1, :, :3] = torch.from_numpy(means[1:, None])


def _chances(pairs: list[Array]) -> Array:
    """How often to draw each pair. Cast shadows cover little of a level, so those that show one come up more."""
    samples = (pair[0]["fine"][:, ::6, ::6] for pair in pairs)
    shadowed = np.array([((fine[planes.SHADE] < -0.05) & (fine[planes.SUN] > 0.4)).mean() for fine in samples])
    weights = 1 + 3 * np.minimum(5 * shadowed, 1)
    return np.asarray(weights / weights.sum())


Lesson = Callable[[StyledPainter, Batch, int, int], tuple[Tensor, Tensor]]
"""Given the model, a batch, its theme and the step: the loss and the picture. Odd steps have its own history."""


def _flow_matching(model: StyledPainter, batch: Batch, theme: int, step: int) -> tuple[Tensor, Tensor]:
    # Most samples sit at t = 0, where all painting starts. The last of eight steps is at 0.875.
    t = (torch.rand(_BATCH) * (torch.rand(_BATCH) < 0.35)).view(-1, 1, 1, 1) * 0.9
    noisy = t * batch.target + (1 - t) * NOISE * torch.randn_like(batch.target)
    prediction = model.painting(batch, theme)(path_planes(noisy, t))
    return picture_loss(batch, prediction.picture, prediction.matte, steadiness=0.5 * (step % 2)), prediction.picture


def fit_painter(
    shards: list[Path], steps: int, checkpoint: Path, device: torch.device, advance: Callable[[int, float], None]
) -> StyledPainter:
    """Train, or carry on from `checkpoint`. `advance` is told each step and its mean squared error."""
    torch.manual_seed(0)
    pairs, model = read_pairs(shards), StyledPainter()
    _start_atlases(model, pairs)

    def rates(step: int) -> tuple[float, float]:
        # Patterns need large steps at first; kept up, those would only add speckle, most of all to the stains.
        return rate_at(step, steps), rate_at(step, steps) * (1 + 5 * math.exp(-step / 700))

    return teach(model.to(device), pairs, _flow_matching, steps, rates, checkpoint, advance)


def read_pairs(shards: list[Path]) -> list[Array]:
    return [pair for shard in shards for pair in np.load(shard, mmap_mode="r")]


def teach(
    model: StyledPainter, pairs: list[Array], lesson: Lesson, steps: int, rates: Callable[[int], tuple[float, float]],
    checkpoint: Path, advance: Callable[[int, float], None],
) -> StyledPainter:  # fmt: skip
    """`rates` gives a step's share of the peak rates, for the network and for the atlases."""
    chances = _chances(pairs)
    inner = {n: p for n, p in model.painter.named_parameters() if p.ndim == 4 and not n.startswith(("head", "path"))}
    muon = Muon(inner.values(), rate=_MUON_RATE, growth=1.25)
    groups: list[dict[str, Any]] = [
        {"params": [p for n, p in model.painter.named_parameters() if n not in inner], "peak": 5e-4},
        {"params": [*model.downs.values(), *model.ups.values()], "peak": 6e-4},
        {"params": list(model.atlases), "peak": 1.2e-3, "betas": (0.9, 0.998), "eps": 3e-7},
    ]
    adam = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
    first = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, model.atlases[0].device, weights_only=True)
        model.load_state_dict(state["model"])
        adam.load_state_dict(state["adam"])
        muon.momenta, first = state["muon"], state["step"]

    # Steps come in twos: the second paints the partner tiles, with the first's own output as their history.
    for step in range(first, steps, 2):
        rng = np.random.default_rng([step, 11])
        torch.manual_seed(step)
        theme = step // 2 % (len(THEMES) + 1) % len(THEMES)
        chosen = [pairs[i][:: rng.choice((1, -1))] for i in rng.choice(len(pairs), _BATCH, p=chances)]
        tints, own = random_tints(_BATCH, rng), None
        for turn in (0, 1):
            batch = make_batch([p[turn] for p in chosen], [p[1 - turn] for p in chosen], theme, tints, own, rng)
            loss, picture = lesson(model, batch, theme, step + turn)
            loss.backward()  # type: ignore[no-untyped-call]
            scale, atlas_scale = rates(step)
            for group, share in zip(adam.param_groups, (scale, scale, atlas_scale), strict=True):
                group["lr"] = group["peak"] * share
            stains = model.atlases[theme].data[-(atlas.TEXELS**2) :]
            before = stains.clone()
            adam.step()
            stains.lerp_(before, 1 - _STAIN_SHARE)
            adam.zero_grad()
            muon.step(scale)
            painted = picture.detach().clamp(-1, 1).cpu()
            own = painted.permute(0, 2, 3, 1).contiguous().numpy()
            advance(step + turn + 1, float((batch.trust * (painted - batch.target) ** 2).mean()) / 4)
        if (step + 2) % _SAVE_EVERY == 0 or step + 2 >= steps:
            with replacing(checkpoint) as partial:
                state = {"model": model.state_dict(), "adam": adam.state_dict(), "muon": muon.momenta, "step": step + 2}
                torch.save(state, partial)
    return model.cpu()
