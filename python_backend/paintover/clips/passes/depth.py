"""Brings a depth pass to metres along the view axis, with the sky at infinity."""

import numpy as np

from paintover.clips.depth_geometry import thinned
from paintover.clips.passes.pixels import fraction
from paintover.clips.passes.settings import DepthRange
from paintover.core.camera import unproject_image
from paintover.core.frame import Array, Camera
from paintover.wire.conversions import smooth_half_floats

_LARGEST_HALF = 65504


def _from_range(values: Array, span: DepthRange) -> Array:
    towards_far = 1 - values.astype(np.float64) if span.encoding == "reversed_z" else values.astype(np.float64)
    if span.encoding == "linear":
        depth = span.near_m + towards_far * (span.far_m - span.near_m)
    else:
        depth = 1 / ((1 - towards_far.clip(0, 1)) / span.near_m + towards_far.clip(0, 1) / span.far_m)
    return np.where(towards_far < 1, depth, np.inf)


def metres_of(stored: Array, unit_m: float, span: DepthRange | None, sky_m: float = _LARGEST_HALF) -> Array:
    """The sky may be 0, NaN, the largest value that the pass can hold, or anything from `sky_m` on."""
    if span:
        depth = _from_range(fraction(stored), span)
    else:
        largest = np.iinfo(stored.dtype).max if stored.dtype.kind == "u" else _LARGEST_HALF
        depth = np.where(stored == largest, np.inf, stored.astype(np.float64) * unit_m)
    depth = np.where((depth > 1e-6) & (depth < sky_m), depth, np.inf).astype(np.float32)
    is_rounded_evenly = span is None or span.encoding != "z_buffer"
    return smooth_half_floats(depth) if stored.dtype == np.float16 and is_rounded_evenly else depth


def planar(camera: Camera, radial: Array) -> Array:
    """From the distance to the eye."""
    return np.asarray(radial / np.linalg.norm(unproject_image(camera, np.ones(radial.shape)), axis=2), np.float32)


def _curvature(depth: Array) -> float:
    """A plane's inverse depth is linear across the picture, if the depth is planar."""
    inverse = 1 / np.where(np.isfinite(depth), depth, np.nan).astype(np.float64)
    bends = np.concatenate([np.abs(np.diff(each, 2, axis=0) / each[1:-1]).ravel() for each in (inverse, inverse.T)])
    bends = bends[np.isfinite(bends)]
    return float(np.median(bends)) if len(bends) >= 32 else 0.0


def is_radial(camera: Camera, depth: Array) -> bool:
    """Whether surfaces come out far flatter if it is taken as the distance to the eye."""
    small, picked = thinned(camera, depth.shape, 24)
    return not camera.orthographic and _curvature(depth[picked]) > 4 * _curvature(planar(small, depth[picked])) + 1e-5
