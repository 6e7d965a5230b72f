"""Checks a sender's pixels, and brings them to Paintover's conventions."""

import cv2
import numpy as np

from paintover.core.frame import Array, Class
from paintover.wire import frame_kernels
from paintover.wire import messages as m
from paintover.wire.pixels import fault, plain


def finite(field: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise fault(field, "it holds NaN or infinite values. Clear the render target before drawing.")
    return values.astype(np.float32)


def _srgb(linear: Array) -> Array:
    return np.asarray(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))


def to_color(field: str, pixels: Array, conventions: m.Conventions) -> Array:
    linear = conventions.color_space == "linear"
    if pixels.dtype == np.uint8:
        return (_srgb(np.arange(256) / 255) * 255).round().astype(np.uint8)[pixels] if linear else plain(pixels)
    values = finite(field, pixels).clip(0, 1)
    return np.asarray(((_srgb(values) if linear else values) * 255).round().astype(np.uint8))


def to_depth(pixels: Array, conventions: m.Conventions) -> Array:
    depth, marker = plain(pixels, np.float32), conventions.sky_depth
    sent = depth.reshape(-1)
    if conventions.unit_m != 1 or marker is not None or not frame_kernels.is_plain_depth(sent.view(np.int32)):
        depth = np.empty_like(depth)
        if not frame_kernels.in_metres(
            sent, conventions.unit_m, marker or np.inf, np.inf if marker is None else marker, depth.reshape(-1)
        ):
            problem = f"it holds {depth.min()}, but must be a positive distance along the view axis."
            raise fault("depth", f"{problem} If 0 marks the sky, set conventions.sky_depth to 0.")
    return smooth_half_floats(depth) if pixels.dtype == np.float16 and depth.size else depth


def smooth_half_floats(depth: Array) -> Array:
    """Smooth half-float depth within its rounding error, since its terraces would be painted as ridges."""
    inverse = smooth = 1 / depth
    for side in (9, 5, 3):
        smooth = np.clip(cv2.blur(smooth, (side, side)), inverse * (1 - 2**-11), inverse * (1 + 2**-11))
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(1 / smooth)


def to_classes(pixels: Array) -> Array:
    if pixels.max(initial=0) > max(Class):
        raise fault(
            "classes",
            f"it holds {pixels.max()}, but classes run from 0 to {max(Class)}. Draw them without gamma or filtering.",
        )
    return plain(pixels)


def to_ids(pixels: Array) -> Array:
    if pixels.dtype.kind == "f":
        values = finite("instances", pixels)
        if ((values != values.round()) | (values < 0) | (values >= 2**32)).any():
            raise fault("instances", "it holds values that are not ids. Draw them without anti-aliasing or filtering.")
    return plain(pixels, np.uint32)
