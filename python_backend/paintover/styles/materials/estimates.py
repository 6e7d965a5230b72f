"""What a texture set leaves unsaid, estimated from the maps that it has."""

import cv2
import numpy as np
from scipy import fft

from paintover.core.frame import Array
from paintover.styles.materials.relief import blur, slopes

_UNDECIDED = 0.01


def _correlation(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).mean() / (first.std() * second.std() + 1e-12))


def is_directx(right: Array, up: Array, height: Array | None) -> bool:
    """Whether slopes that were decoded as OpenGL's have `up` the wrong way round. With no evidence, they do not."""
    if height is not None:
        height_right, height_up = slopes(height)
        # A height map may be a depth map, which the slope to the right then shows.
        sense = -1 if _correlation(height_right, right) < -0.2 else 1
        if abs(agreement := sense * _correlation(height_up, up)) > 0.2:
            return agreement < 0
    # The slopes of a surface have no curl: the two mixed derivatives are equal, and a flip makes them opposite.
    return _correlation(slopes(blur(right, 2))[1], slopes(blur(up, 2))[0]) < -_UNDECIDED


def height_scale(height: Array, normal_slopes: tuple[Array, Array] | None, typical_slope: float = 0.25) -> float:
    """Texels of relief for one unit of `height`: what the normal map shows, or else what gives a typical slope."""
    own = np.array(slopes(height))
    if normal_slopes is not None:
        broad, shown = (np.array([blur(slope, 1.5) for slope in pair]) for pair in (own, normal_slopes))
        if abs(_correlation(broad, shown)) > 0.2:
            return float((broad * shown).sum() / (broad * broad).sum())
    # The floor keeps the rounding steps of a nearly flat map from becoming cliffs.
    return typical_slope / max(float(own.std()) * 2**0.5, 0.005)


def brightness(color: Array) -> Array:
    return np.asarray(cv2.cvtColor(color, cv2.COLOR_RGB2GRAY) / np.float32(255))


def height_from_color(color: Array) -> Array:
    """In no unit. Dark is deep, unless thin bright lines stand out, which are taken for mortar."""
    grey, texels = brightness(color), max(color.shape[:2]) / 512
    detail = blur(grey, texels) - blur(grey, 8 * texels)
    sign = -1 if (detail**3).mean() > 0.5 * detail.std() ** 3 and is_regular(grey) else 1
    return np.asarray(sign * (detail + blur(detail, 3 * texels)))


def roughness_from_relief(occlusion: Array, color: Array) -> Array:
    """Matt, and more so in hollows and dark specks, where dust lies."""
    grey = brightness(color)
    return np.asarray(np.clip(0.75 + 0.4 * (1 - occlusion) - 0.5 * (grey - grey.mean()), 0.5, 1), np.float32)


def is_regular(*fields: Array) -> bool:
    """Whether any of the maps has lines that run through the tile, or a pattern that repeats within it."""
    for field in fields:
        scale = 256 / max(field.shape)
        small = cv2.resize(field, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        detail = small - blur(small, 4)
        power = np.abs(fft.fft2(detail)) ** 2
        total = power.sum() + 1e-6
        lines, peaks = power[0].sum() + power[:, 0].sum(), np.partition(power.ravel(), -24)[-24:].sum()
        if lines / total > 0.09 + 1.5 / min(small.shape) or peaks / total > 0.15:
            return True
    return False
