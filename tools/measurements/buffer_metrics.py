"""Measures of estimated buffers against true ones. Both are a frame's images, by name."""

from collections.abc import Mapping, Sequence

import numpy as np
from paintover.core.frame import Array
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
