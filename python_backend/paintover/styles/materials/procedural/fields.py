"""Noise, and the operations on it. A field is SIDE x SIDE float32, and lengths are in its pixels."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator
from scipy import fft

from paintover.core.frame import Array
from paintover.styles.materials.texture_set import MIN_SIDE_PX

SIDE = MIN_SIDE_PX
Y, X = np.mgrid[:SIDE, :SIDE].astype(np.float32)
_ACROSS = fft.rfftfreq(SIDE, 1 / SIDE).astype(np.float32)
_DOWN = fft.fftfreq(SIDE, 1 / SIDE).astype(np.float32)[:, None]


@lru_cache(32)
def _gain(low: float, high: float, falloff: float, wide: float, tall: float) -> Array:
    squared = (_ACROSS * wide) ** 2 + (_DOWN * tall) ** 2 + 1e-3
    gain = np.exp(np.maximum(-falloff / 2 * np.log(squared) - squared / high**2 - (low**2 / squared) ** 2, -30))
    gain[:2, :2] = gain[-1, :2] = 0  # Stretching would let in one band across the whole tile.
    return np.asarray(gain / np.linalg.norm(gain))


def noise(rng: Generator, low: float, high: float = 300, falloff: float = 1, wide: float = 1, tall: float = 1) -> Array:
    """Unit variance, from `low` to `high` cycles a tile. Nothing is broader than `low`, which would show the repeat.

    A `falloff` of 1 gives each octave the same strength, and 2 is like terrain. `wide` and `tall` stretch it.
    """
    spectrum = (rng.random((SIDE, 2 * len(_ACROSS)), np.float32) - 0.5).view(np.complex64)
    spectrum *= _gain(low, high, falloff, wide, tall)
    field = fft.irfft2(spectrum, overwrite_x=True)
    return np.asarray(field / float(cv2.norm(field) / SIDE))


def ramp(field: Array, start: float, end: float) -> Array:
    """0 at `start` and 1 at `end`, which may be the lower."""
    return np.asarray(np.clip((field - start) / (end - start), 0, 1), np.float32)


def step(field: Array, start: float, end: float) -> Array:
    t = ramp(field, start, end)
    return np.asarray(t * t * (3 - 2 * t))


def dome(field: Array, width: float) -> Array:
    """A shoulder that rises steeply from 0, and is level at `width`."""
    return np.asarray(1 - ramp(field, width, 0) ** 2)


def band(distance: Array, half_width: float) -> Array:
    """An antialiased line."""
    return ramp(np.abs(distance), half_width + 0.6, half_width - 0.6)


def repeat(position: Array, count: float) -> Array:
    """The signed distance from the middle of the nearest of `count` equal strips."""
    turns = position * (count / SIDE)
    return np.asarray((turns - np.floor(turns) - 0.5) * (SIDE / count))


def box(x: Array, y: Array, half_width: Array | float, half_height: Array | float, chamfer: float = 0) -> Array:
    """The distance inside a rectangle, which is negative outside."""
    across, down = half_width - np.abs(x), half_height - np.abs(y)
    inside = np.minimum(across, down)
    return np.asarray(np.minimum(inside, (across + down - chamfer) * 0.707) if chamfer else inside)


def length(x: Array, y: Array) -> Array:
    return np.asarray(np.sqrt(x * x + y * y))


def warp(field: Array, right: Array | float, down: Array | float) -> Array:
    return np.asarray(cv2.remap(field, X + right, Y + down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))


def shifted(field: Array, right: int, down: int) -> Array:
    """A large shift also serves as a second noise, at a fraction of the cost."""
    return np.roll(field, (down, right), (0, 1))


def smear_down(field: Array, reach_px: float) -> Array:
    """Each value trails off down the wall, as what rain washes from it does."""
    trail = np.exp(-np.arange(SIDE, dtype=np.float32) / reach_px)
    return np.asarray(fft.irfft(fft.rfft(field, axis=0) * fft.rfft(trail / trail.sum())[:, None], axis=0))


def scallops(rng: Generator, count: int) -> Array:
    """Hollows that meet in ridges, as a chisel or a fracture leaves: the distance to the nearest of count² points."""
    spots = ((np.mgrid[:count, :count] + rng.random((2, count, count))) * (SIDE / count)).astype(int)
    seeds = np.ones((SIDE, SIDE), np.uint8)
    seeds[spots[0], spots[1]] = 0
    margin = 2 * SIDE // count
    distance = cv2.distanceTransform(np.pad(seeds, margin, "wrap"), cv2.DIST_L2, cv2.DIST_MASK_5)
    field = distance[margin:-margin, margin:-margin]
    field = field * np.sqrt(field)
    return np.asarray((field - field.mean()) / field.std())


def terraces(field: Array, sharpness: float = 0.15) -> Array:
    """Flat layers, one to each unit, like stone that has flaked."""
    level = np.floor(field)
    return np.asarray(level + step(field - level, 0, sharpness))
