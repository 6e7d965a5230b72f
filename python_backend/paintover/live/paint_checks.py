"""Checks fresh paint against what the place should look like, before any of it is shown."""

import cv2
import numpy as np

from paintover.core.frame import Array

_BLACK, _BRIGHT = 4, 32
_MIN_SHARE = 0.04
# The colour shift, in levels, that is put down to the view: against remembered paint, and against the mere fill.
_DRIFT, _DRIFT_FROM_FILL = 3.0, 14.0


def _thinned(image: Array) -> Array:
    step = max(1, max(image.shape[:2]) // 128)
    return image[::step, ::step]


def is_black(paint: Array, blockout: Array, known: Array | None = None) -> bool:
    """Whether the paint is black nearly all over a lit blockout, or over much of what `known` remembers as bright."""
    black = _thinned(paint).max(axis=2) <= _BLACK
    lit = _thinned(blockout).max(axis=2) > _BRIGHT
    if lit.mean() > _MIN_SHARE and black[lit].mean() > 0.98:
        return True
    if known is None:
        return False
    bright = (_thinned(known)[..., :3].max(axis=2) > _BRIGHT) & (_thinned(known)[..., 3] > 100)
    return bool(bright.mean() > _MIN_SHARE and black[bright].mean() > 0.25)


def without_drift(paint: Array, known: Array, scenery: Array, familiar: Array) -> Array:
    """The paint with each channel's level and contrast matched to remembered paint, if they have strayed from it.

    Where too little is remembered, only the level is matched, to the fill of the `familiar` kinds of surface.
    """
    quality, scenery = _thinned(known)[..., 3], _thinned(scenery)
    overlap = scenery & (quality > 110)
    remembered = overlap.mean() > _MIN_SHARE
    used = overlap if remembered else scenery & (quality == 0) & _thinned(familiar)
    if used.mean() <= (_MIN_SHARE if remembered else 0.3):
        return paint
    # Softened, since remembered paint has been resampled and fresh paint has not.
    fresh, old = (_thinned(cv2.blur(image, (5, 5)))[used][:, :3].astype(np.float32) for image in (paint, known))
    gain = np.ones(3)
    if remembered:
        gain = ((old.std(axis=0) + 8) / (fresh.std(axis=0) + 8)).clip(0.6, 1.6)
    offset = np.median(old - fresh * gain, axis=0)
    if np.abs(fresh * (gain - 1) + offset).mean(axis=0).max() < (_DRIFT if remembered else _DRIFT_FROM_FILL):
        return paint
    curves = (np.arange(256)[:, None] * gain + offset).round().clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(paint, curves[None]))
