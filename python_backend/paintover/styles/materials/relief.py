"""Converts between heights, slopes and normals of a tile that wraps round. Normals are as in `TextureSet`."""

import cv2
import numpy as np
from scipy import fft

from paintover.core.frame import Array


def blur(field: Array, sigma_px: float) -> Array:
    margin = int(3 * sigma_px) + 1
    padded = cv2.copyMakeBorder(field, margin, margin, margin, margin, cv2.BORDER_WRAP)
    return np.asarray(cv2.GaussianBlur(padded, (2 * margin + 1,) * 2, sigma_px)[margin:-margin, margin:-margin])


def slopes(field: Array) -> tuple[Array, Array]:
    """The rise in one texel to the right, and in one towards row 0."""
    return (np.roll(field, -1, 1) - np.roll(field, 1, 1)) / 2, (np.roll(field, 1, 0) - np.roll(field, -1, 0)) / 2


def normal_from_slopes(right: Array, up: Array) -> Array:
    z = 1 / np.sqrt(1 + right * right + up * up)
    return np.asarray(cv2.merge([-right * z, -up * z, z]))


def normal_from_height(height_m: Array, texel_m: float) -> Array:
    return normal_from_slopes(*slopes(height_m / texel_m))


def height_from_slopes(right: Array, up: Array, texel_m: float) -> Array:
    """The least-squares surface, after Frankot and Chellappa."""
    rows, columns = right.shape
    across = 2 * np.pi * fft.rfftfreq(columns).astype(np.float32)
    down = 2 * np.pi * fft.fftfreq(rows).astype(np.float32)[:, None]
    damping = (np.pi / max(rows, columns)) ** 2  # A map's small errors would add up to a swell as wide as the tile.
    spectrum = -1j * (across * fft.rfft2(right) - down * fft.rfft2(up)) / (across**2 + down**2 + damping)
    return np.asarray(fft.irfft2(spectrum, right.shape) * texel_m, np.float32)


def occlusion_from_height(height_m: Array, texel_m: float) -> Array:
    """A texel is shut in by as much as its surroundings rise above it, near and far."""
    height_px = height_m / texel_m
    horizon = sum(np.maximum(blur(height_px, reach) - height_px, 0) / reach for reach in (1.5, 6.0))
    return np.asarray(1 / (1 + 2 * horizon), np.float32)
