"""Adapts a window's target, given that a blockout does not say which texture a wall has.

Where the target shows the pattern or the figure that nano has, it is used as it is. Training towards another
would teach the network to wipe out every pattern and figure, so there nano's own is used, under the target's light.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.core.surfaces import Surface
from paintover.renderers.nano import conditioning as planes

ALIKE = 0.55
"""The resemblance from which a figure is taken to be the target's."""

_DETAIL_PX, _LIGHT_PX, _MIN_PIXELS, _FAINT_PATTERN = 9, 25, 32, 4e-4
# Of another texture's light: how much of its hue is left out, and the power that tames its brightness.
_OWN_HUE, _LIGHT_POWER = 0.6, 0.6


@dataclass(frozen=True, eq=False)
class AdaptedTarget:
    """`picture` is from -1 to 1. `truth` is how far each pixel of it is the target's."""

    picture: Array
    truth: Array


def resemblance(figure: Array, target: Array) -> float:
    """The correlation of a drawn figure (N x 4, premultiplied) with the target (N x 3), where the figure is solid."""
    if (solid := figure[:, 3] > 0.9).sum() < 8:
        return 0.0
    ours, theirs = (colors - colors.mean(axis=0) for colors in (figure[solid, :3], target[solid]))
    return float((ours * theirs).sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-6))


def _mean_within(picture: Array, mask: Array, side: int, otherwise: Array | float) -> Array:
    total, count = (cv2.boxFilter(image, -1, (side, side)) for image in (picture * mask[..., None], mask))
    return np.asarray((total + 1e-3 * otherwise) / (count[..., None] + 1e-3))


def _share_shown(both: Array, scenery: Array) -> float:
    """From 0 to 1, by how much of the pattern's detail is in the target. `both` has their brightnesses."""
    if scenery.sum() < _MIN_PIXELS:
        return 0.0
    theirs, ours = (both[scenery] / _mean_within(both, scenery.astype(np.float32), _DETAIL_PX, both)[scenery] - 1).T
    present = (np.mean(theirs * ours) + _FAINT_PATTERN) / (np.mean(ours**2) + _FAINT_PATTERN)
    return float(np.clip((present - 0.3) / 0.3, 0, 1))


def adapt_target(
    target: Array, given: planes.Conditions, trust: Array, colors: Array, *, has_custom_figure: bool
) -> AdaptedTarget:
    """`target` (H x W x 3) and `colors`, the atlas's means, are from 0 to 2. A custom figure is always kept."""
    figure, moving = given.fine[planes.FIGURE].transpose(1, 2, 0), planes.moving(given)
    pattern, shade = (
        given.fine[planes.TEXTURE][:3].transpose(1, 2, 0) + 1,
        np.maximum(given.fine[planes.SHADE] + 1.5, 0.5),
    )
    own_figures = moving & (has_custom_figure or resemblance(figure[moving], target[moving]) < ALIKE)
    wanted, truth = target.copy(), np.ones(moving.shape, np.float32)
    both = np.dstack([target.mean(axis=2), pattern.mean(axis=2)]) + np.float32(0.04)
    for kind in np.flatnonzero(np.bincount(given.surface.ravel(), minlength=len(Surface))):
        here, color = given.surface == kind, np.maximum(colors[kind], 0.02)
        scenery = here & trust & ~moving
        truth[here & ~moving], truth[here & own_figures] = _share_shown(both, scenery), 0
        if (changed := here & (truth < 1)).any():
            # The blockout's shading keeps its edges, so that a grey doorway in a grey wall survives.
            broad = _mean_within(target / shade[..., None], scenery.astype(np.float32), _LIGHT_PX, color / 2)
            light = broad[changed] * shade[changed, None] / color
            light += _OWN_HUE * ((light @ color / color.sum())[:, None] - light)
            relit = np.minimum(pattern[changed] * np.maximum(light, 0) ** _LIGHT_POWER, 2)
            wanted[changed] = relit + truth[changed, None] * (target[changed] - relit)
    wanted[own_figures] = wanted[own_figures] * (1 - figure[own_figures, 3:]) + 2 * figure[own_figures, :3]
    return AdaptedTarget(wanted - 1, truth)
