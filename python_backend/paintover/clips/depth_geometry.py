"""The points and normals that a depth image shows."""

from dataclasses import replace

import numpy as np

from paintover.core.camera import unproject_image
from paintover.core.frame import Array, Camera


def thinned(camera: Camera, shape: tuple[int, ...], side: int = 64) -> tuple[Camera, tuple[slice, slice]]:
    """An index that picks about `side` pixels along the longer side, and the camera of the image that it gives."""
    step = max(1, max(shape[:2]) // side)
    cx, cy = ((centre - 0.5) / step + 0.5 for centre in (camera.cx, camera.cy))
    return replace(camera, fx=camera.fx / step, fy=camera.fy / step, cx=cx, cy=cy), np.s_[::step, ::step]


def _tangents(points: Array) -> Array:
    """Down the rows, from the side that goes on as it began, so that none spans a silhouette or a crease."""
    steps = np.diff(np.pad(points, [(2, 2), (0, 0), (0, 0)], constant_values=np.nan), axis=0)
    depths = np.abs(steps[..., 2])
    bends = np.abs(np.diff(steps[..., 2], axis=0))
    before, after = (
        np.nan_to_num(np.fmin(bend, depth) + 0.1 * depth, nan=np.inf)
        for bend, depth in ((bends[:-2], depths[1:-2]), (bends[2:], depths[2:-1]))
    )
    return np.where((before < after)[..., None], steps[1:-2], steps[2:-1])


def surface_of(camera: Camera, depth_m: Array) -> tuple[Array, Array]:
    """Points and unit normals, H x W x 3 in the camera's space. The sky's points are NaN, and its normals 0."""
    points = unproject_image(camera, np.where(np.isfinite(depth_m), depth_m, np.nan))
    normals = np.cross(_tangents(points), _tangents(points.swapaxes(0, 1)).swapaxes(0, 1))
    normals /= np.maximum(np.linalg.norm(normals, axis=2, keepdims=True), 1e-30)
    return points, np.nan_to_num(normals).astype(np.float32)
