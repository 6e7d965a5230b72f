"""False colours that tell parts apart. A name has the same one in every frame, level and run."""

import colorsys
import hashlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from paintover.core.frame import MAX_PARTS, Array

NO_PART = (32, 34, 40)


@lru_cache(MAX_PARTS)
def color_of(name: str) -> tuple[int, ...]:
    hue, saturation, value = hashlib.blake2s(name.encode(), digest_size=3).digest()
    rgb = colorsys.hsv_to_rgb(hue / 256, 0.3 + 0.6 * saturation / 255, 0.5 + 0.5 * value / 255)
    return tuple(round(255 * channel) for channel in rgb)


def parts_picture(parts: Array, names: Sequence[str]) -> Array:
    """H x W x 3 uint8."""
    counts = np.bincount(parts.ravel(), minlength=1)
    table = np.full((len(counts), 3), NO_PART, np.uint8)
    for part in np.flatnonzero(counts[1:]) + 1:
        table[part] = color_of(names[int(part)])
    return np.asarray(table[parts])
