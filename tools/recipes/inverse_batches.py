"""Varies the inverse renderer's views as cameras, editors and codecs vary real video."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from paintover.clips.augment import motion_blurred
from paintover.core.frame import Array, Class
from paintover.renderers.inverse.network import SIZE
from paintover.renderers.inverse.planes import LABELS
from torch import Tensor

_BLURRED_SHARE, _CAPTIONED_SHARE, _NARROW_SHARE = 0.2, 0.1, 0.15
_FROM_MIDDLE = (np.dstack(np.meshgrid(*map(np.arange, SIZE))) - np.divide(SIZE, 2)).astype(np.float32)


def _blurred(color: Array, log_depth: Array, rng: Generator) -> Array:
    """As a camera that turns and travels would smear it: near things more than far ones."""
    nearness = cv2.resize(np.exp(np.median(log_depth) - log_depth).clip(0, 3), SIZE)[..., None]
    turn, slide = rng.normal(0, (3, 1), (2, 2)).astype(np.float32)
    return motion_blurred(color, turn + nearness * (slide + rng.normal(0, 0.03) * _FROM_MIDDLE), rng.uniform(0.5, 1))


def _caption(color: Array, labels: Array, rng: Generator) -> None:
    """Draw a panel with lettering. What it hides is left unlabelled, and is not judged."""
    width, height = rng.integers(20, 70), rng.integers(8, 36)
    x, y = rng.integers(SIZE[0] - width), rng.integers(SIZE[1] - height)
    if rng.random() < 0.6:
        color[y : y + height, x : x + width] = rng.integers(256, size=3)
        labels[y : y + height, x : x + width] = Class.UNLABELLED
    text = "".join(map(chr, rng.integers(48, 123, width // 6)))
    cv2.putText(color, text, (x + 2, y + 7), 0, 0.28, rng.integers(256, size=3).tolist(), 1, cv2.LINE_AA)


def _varied(view: Array, rng: Generator) -> dict[str, Array]:
    side = rng.choice((1, -1))
    images = {name: view[name][:, ::side].copy() for name in ("color", "labels", "albedo")}
    images |= {name: view[name][:, ::side].astype(np.float32) for name in ("log_depth", "normals", "finish")}
    images["normals"][..., 0] *= side
    curve = 255 * rng.uniform(0.75, 1.15) * (np.arange(256) / 255) ** rng.uniform(0.8, 1.25)
    for name in ("color", "albedo"):
        images[name] = cv2.LUT(images[name], curve.clip(0, 255).round().astype(np.uint8))
    if rng.random() < _BLURRED_SHARE:
        images["color"] = _blurred(images["color"], images["log_depth"], rng)
    if rng.random() < _CAPTIONED_SHARE:
        _caption(images["color"], images["labels"], rng)
    one_hot = np.eye(LABELS, dtype=np.float32) / 4
    labels = images.pop("labels")
    images["shares"] = np.asarray(sum(one_hot.take(labels[y::2, x::2], axis=0) for y in (0, 1) for x in (0, 1)))
    return images


def batch_of(views: Sequence[Array], rng: Generator, device: torch.device) -> dict[str, Tensor]:
    """Images are B x C x H x W, and `shares` is how much of each cell has each label. Some batches are portrait."""
    varied, narrow = [_varied(view, rng) for view in views], rng.random() < _NARROW_SHARE
    batch = {"camera": torch.from_numpy(np.stack([view["camera"] for view in views])).to(device)}
    for name in varied[0]:
        images = np.stack([np.atleast_3d(images[name]) for images in varied])
        margin = narrow * images.shape[2] * 5 // 16
        tensor = torch.from_numpy(images[:, :, margin : images.shape[2] - margin]).to(device).permute(0, 3, 1, 2)
        batch[name] = tensor / 255 if tensor.dtype == torch.uint8 else tensor
    return batch
