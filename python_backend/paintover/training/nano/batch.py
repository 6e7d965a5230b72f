"""A batch of small windows, and its loss. The base's recipe and the style trainer share them."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from paintover.core.frame import Array
from paintover.core.surfaces import Surface
from paintover.renderers.nano import atlas
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.conditioning import Conditions

SIDE = 96


def window_centre(overview: Conditions, rng: Generator) -> Array:
    """A point of the overview, favouring figures and the rarer surfaces."""
    counts = np.bincount(overview.surface.ravel(), minlength=len(Surface))
    weights = (counts[overview.surface] + 20.0) ** -0.7
    if overview.proxy.any() and rng.random() < 0.3:
        weights = overview.proxy.astype(np.float64)
    row, column = np.unravel_index(rng.choice(weights.size, p=(weights / weights.sum()).ravel()), weights.shape)
    return np.array((column, row)) + 0.5


@dataclass(frozen=True, eq=False)
class Batch:
    """`surface`, `place` and `tint` (B x surfaces x 3) are for the atlas lookup; the rest are B x C x H x W.

    `steady` is history changed only as the truth has changed, and `trust` weighs each pixel's loss.
    """

    fine: Tensor
    coarse: Tensor
    surface: Array
    place: Array
    tint: Array
    target: Tensor
    matte: Tensor
    steady: Tensor
    trust: Tensor


def drifted(picture: Array, rng: Generator) -> Array:
    """History with false shadows and casts, faint or strong, which the model must undo."""
    cells = int(rng.integers(1, 5))
    field = cv2.resize(
        rng.standard_normal((cells, cells), np.float32), picture.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    amount = np.exp(rng.uniform(np.log(0.02), np.log(0.3))) * rng.normal(1, 0.35, 3)
    return np.asarray((picture + 1) * np.exp(np.tanh(field * rng.uniform(1, 8))[..., None] * amount) - 1)


class Lookup(torch.autograd.Function):
    """The renderer's own atlas lookup, with its adjoint."""

    @staticmethod
    def forward(context: Any, levels: Tensor, batch: Batch) -> Tensor:
        context.batch, context.shape = batch, levels.shape
        values, out = levels.detach().cpu().numpy(), torch.empty_like(batch.fine[:, planes.TEXTURE])
        for i, image in enumerate(out.numpy()):
            atlas.sample(values, batch.surface[i], batch.place[i], batch.tint[i], image)
        return out.to(levels.device)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        batch, out = context.batch, torch.zeros(context.shape)
        for i, image in enumerate(gradients[0].contiguous().cpu().numpy()):
            atlas.scatter(image, batch.surface[i], batch.place[i], batch.tint[i], out.numpy())
        return out.to(gradients[0].device), None


def picture_loss(batch: Batch, picture: Tensor, matte: Tensor, steadiness: float) -> Tensor:
    target, trust, true_matte, steady, history = (
        x.to(picture.device)
        for x in (batch.target, batch.trust, batch.matte, batch.steady, batch.fine[:, planes.HISTORY])
    )
    error = (picture - target) * (trust + true_matte)
    edges = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
    loss = error.abs().mean() + 2 * error.square().mean() + 0.6 * edges + 0.3 * (matte - true_matte).abs().mean()
    if steadiness:
        loss = loss + steadiness * (history[:, 3:] * (picture - steady)).abs().mean()
    return loss
