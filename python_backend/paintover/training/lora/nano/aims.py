"""What a window should be painted as, given that a blockout does not say which texture a wall wears."""

import cv2
import numpy as np

from paintover.frame import Array
from paintover.surfaces import Surface

_DETAIL_PX, _LIGHT_PX = 9, 25
_FAINT_PATTERN = 4e-4
OWN_HUE = 0.5


def _mean_within(picture: Array, mask: Array, side: int) -> Array:
    total, count = (cv2.boxFilter(image, -1, (side, side)) for image in (picture * mask[..., None], mask))
    return np.asarray(total / np.maximum(count, 1e-6)[..., None])


def aim(
    target: Array, pattern: Array, shade: Array, surface: Array, scenery: Array, colors: Array
) -> tuple[Array, Array]:
    """The picture to aim for, and how far each pixel of it is the true one. Pictures are H x W x 3, from 0 to 2.

    Where the target shows the atlas's pattern, it is the aim. Where it shows another, aiming for it would teach the
    network to wipe out every pattern, so the aim is the atlas's pattern under the target's broad light, with the edges
    of the blockout's `shade` (H x W x 1). `colors` has each surface's mean colour in the atlas.
    """
    wanted, truth = target.copy(), np.ones(surface.shape, np.float32)
    both = np.dstack([target.mean(axis=2), pattern.mean(axis=2)]) + np.float32(0.04)
    for kind in np.flatnonzero(np.bincount(surface[scenery], minlength=len(Surface)) >= 32):
        here = scenery & (surface == kind)
        mask = here.astype(np.float32)
        theirs, ours = (both[here] / _mean_within(both, mask, _DETAIL_PX)[here] - 1).T
        present = (np.mean(theirs * ours) + _FAINT_PATTERN) / (np.mean(ours**2) + _FAINT_PATTERN)
        if (share := float(np.clip((present - 0.3) / 0.3, 0, 1))) < 1:
            light = (_mean_within(target / shade, mask, _LIGHT_PX) * shade)[here] / np.maximum(colors[kind], 0.02)
            grey = (light * colors[kind]).sum(axis=1, keepdims=True) / max(colors[kind].sum(), 0.02)
            relit = np.minimum(pattern[here] * (light + OWN_HUE * (grey - light)), 2)
            wanted[here], truth[here] = relit + share * (target[here] - relit), share
    return wanted, truth
