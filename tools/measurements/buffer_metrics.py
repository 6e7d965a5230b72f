"""Measures of estimated buffers against true ones. Both are a frame's images, by name."""

from collections.abc import Mapping, Sequence

import numpy as np
from paintover.core.camera import to_world, unproject_image
from paintover.core.frame import Array, Class, Frame
from paintover.scoring.picture_metrics import psnr

COLUMNS = (
    "AbsRel", "d<1.25", "AbsRel, m", "normal deg", "<11.25 deg", "<30 deg", "classes",
    "albedo dB", "metallic", "roughness",
)  # fmt: skip
_JUDGED_M = 80.0

Buffers = Mapping[str, Array]


def errors_of(guess: Buffers, truth: Buffers) -> list[float]:
    """In the order of COLUMNS. All but classes are judged within 80 m. Depth is scaled to the true median, then not."""
    near = truth["depth_m"] < _JUDGED_M
    depth, true_depth = np.minimum(guess["depth_m"][near], _JUDGED_M), truth["depth_m"][near]
    ratios = depth / true_depth
    scaled = ratios * np.median(true_depth) / np.median(depth)
    angles = np.degrees(np.arccos((guess["normals"][near] * truth["normals"][near]).sum(axis=1).clip(-1, 1)))
    values = [
        np.abs(scaled - 1).mean(),
        (np.maximum(scaled, 1 / scaled) < 1.25).mean(),
        np.abs(ratios - 1).mean(),
        angles.mean(),
        (angles < 11.25).mean(),
        (angles < 30).mean(),
        (guess["classes"] == truth["classes"]).mean(),
        psnr(guess["albedo"][near], truth["albedo"][near]),
        *(np.sqrt(np.square(guess[name] - truth[name])[near].mean()) for name in ("metallic", "roughness")),
    ]
    return [float(value) for value in values]


def constant_guess(truths: Sequence[Buffers]) -> dict[str, Array]:
    """One value for each buffer, taken from these very truths: the median depth, the commonest class, and means."""

    def pooled(name: str) -> Array:
        return np.concatenate([truth[name][truth["depth_m"] < _JUDGED_M] for truth in truths])

    values = {name: pooled(name).mean(axis=0, dtype=float) for name in ("normals", "albedo", "metallic", "roughness")}
    values["normals"] /= np.linalg.norm(values["normals"])
    values["depth_m"] = np.median(pooled("depth_m"))
    values["classes"] = np.bincount(np.concatenate([truth["classes"].ravel() for truth in truths])).argmax()
    return {name: np.broadcast_to(value, truths[0][name].shape) for name, value in values.items()}


SCENE_COLUMNS = (
    "walls as sky", "walls as floor", "floors found", "sky found", "unsure where wrong", "unsure where right",
)  # fmt: skip


def _is_level(frame: Frame) -> Array:
    """From the depth, which is what a renderer goes by."""
    assert frame.depth_m is not None and frame.camera is not None
    points = to_world(frame.camera, unproject_image(frame.camera, np.minimum(frame.depth_m, 1e4)))
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    return np.asarray((normals[..., 1] > 0.8 * np.linalg.norm(normals, axis=2)) & np.isfinite(frame.depth_m))


def scene_counts(guess: Frame, unsure: Array | None, truth: Frame) -> list[tuple[int, int]]:
    """For each of SCENE_COLUMNS, how many pixels it holds for, and of how many. Unsure is above a half."""
    assert guess.depth_m is not None and truth.depth_m is not None
    sky, floor, true_sky, true_floor = (
        np.isinf(guess.depth_m),
        _is_level(guess),
        np.isinf(truth.depth_m),
        _is_level(truth),
    )
    scenery = np.ones_like(sky) if truth.instances is None else truth.instances == 0
    wall = scenery & ~true_sky & ~true_floor & (truth.classes == Class.WALL)
    wrong, doubted = (sky != true_sky) | (floor != true_floor), np.zeros_like(sky) if unsure is None else unsure > 0.5
    pairs = (
        (sky, wall), (floor, wall), (floor, scenery & true_floor), (sky, true_sky),
        (doubted, scenery & wrong), (doubted, scenery & ~wrong),
    )  # fmt: skip
    return [(int((holds & among).sum()), int(among.sum())) for holds, among in pairs]
