"""Makes batches from tiles: drops inputs, varies tints, and supplies history."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from paintover.core.frame import Array
from paintover.core.surfaces import Surface
from paintover.history.reproject import resample_softly
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.geometry import NO_PATTERN
from paintover.training.nano.batch import SIDE, Batch, drifted
from torch import Tensor


def random_tints(count: int, rng: Generator) -> Array:
    spread = rng.choice((0.0, 0.06, 0.16), (count, 1, 1), p=(0.5, 0.25, 0.25))
    shape = (count, len(Surface), 3)
    tints = np.exp(spread * (rng.normal(size=shape) + rng.normal(-0.3, 0.7, (*shape[:2], 1))))
    tints[:, Surface.UNKNOWN] = 1
    return np.asarray(tints, np.float32)


def _target(tile: Array, theme: int, tint: Array) -> Array:
    return np.asarray(np.minimum(tile["targets"][theme] * (tint / 127.5).take(tile["true_surface"], axis=0), 2) - 1)


def _drop_inputs(given: planes.Conditions, rng: Generator) -> None:
    draw = rng.random()
    if draw < 0.25:
        planes.forget_sun(given)
    elif draw < 0.58:  # Plain video, with whatever could be guessed from it.
        planes.forget_geometry(given)
        bare = rng.random(len(Surface)) < rng.choice((0.0, 0.5, 1.0), p=(0.5, 0.35, 0.15))
        given.place[2][bare[given.surface]] = NO_PATTERN
        if draw < 0.28:
            given.surface[given.surface != Surface.SKY] = Surface.UNKNOWN
            given.place[2] = NO_PATTERN
    if rng.random() < 0.02:
        given.fine[planes.FIGURE] = given.coarse[planes.LOCAL] = 0


def _worn(picture: Array, rng: Generator) -> Array:
    """True history with the faults of real history, so that the model does not lean on it blindly."""
    picture = cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.4, 1.3))
    blotches = cv2.resize(rng.normal(0, 0.04, (4, 4, 3)).astype(np.float32), (SIDE, SIDE))
    return np.asarray(picture + blotches + rng.standard_normal(picture.shape, np.float32) * rng.uniform(0, 0.04))


def make_batch(
    tiles: list[Array], partners: list[Array], theme: int, tints: Array, own: Array | None, rng: Generator, *,
    withhold: bool = True,
) -> Batch:  # fmt: skip
    """`own` is the model's output for the partners (B x H x W x 3); without it, history is worn truth or absent."""
    count = len(tiles)
    fine = np.zeros((count, planes.FINE_PLANES, SIDE, SIDE), np.float32)
    torch.from_numpy(fine)[:, : planes.TEXTURE.start] = torch.from_numpy(np.stack([t["fine"] for t in tiles]))
    coarse = torch.from_numpy(np.stack([t["coarse"] for t in tiles])).float().numpy()
    surface, place = np.stack([t["surface"] for t in tiles]), np.stack([t["place"] for t in tiles])
    told, target, steady, trust = tints.copy(), [], [], []
    for i, (tile, partner) in enumerate(zip(tiles, partners, strict=True)):
        # Where the finished level is dressed differently from what its blockout says, nothing could be learned.
        astray = (tile["surface"] != tile["true_surface"]) & (tile["true_surface"] != Surface.UNKNOWN)
        trust.append(
            1 - 0.95 * cv2.morphologyEx(astray.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))).astype(np.float32)
        )
        _drop_inputs(planes.Conditions(fine[i], coarse[i], surface[i], place[i], astray), rng)
        target.append(_target(tile, theme, tints[i]))
        steady.append(target[i])
        # Truth in history would give away the lighting, and a model that reads light from its own past locks in its
        # errors. So true history is for learning tints alone, which are withheld when it is shown.
        withheld = withhold and rng.random() < (0.3 if own is None else 0.1)
        if own is None and not withheld:
            continue
        positions, found = tile["positions"].astype(np.float32), tile["found"].copy()
        if rng.random() < 0.2:
            top, left = rng.integers(0, SIDE, 2)
            found[top : top + 48, left : left + 48] = False
        earlier = _target(partner, theme, tints[i])
        history = resample_softly(_worn(earlier, rng) if own is None else own[i], positions)
        steady[i] = history + target[i] - resample_softly(earlier, positions)
        if not withheld and rng.random() < 0.55:
            history = drifted(history, rng)
        fine[i, planes.HISTORY][:3], fine[i, planes.HISTORY][3] = history.transpose(2, 0, 1) * found, found
        if withheld:
            told[i], coarse[i, planes.TINTED] = 1, 0

    def images(values: list[Array]) -> Tensor:
        return (
            torch.from_numpy(np.stack(values).astype(np.float32).reshape(count, SIDE, SIDE, -1))
            .permute(0, 3, 1, 2)
            .contiguous()
        )

    mattes = images([t["matte"] for t in tiles])
    return Batch(
        torch.from_numpy(fine),
        torch.from_numpy(coarse),
        surface,
        place,
        told,
        images(target),
        mattes,
        images(steady),
        images(trust),
    )
