"""Camera maths. Positions in a picture are in pixels from its top left corner, so pixel centres end in .5."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from paintover.core.frame import Array, Camera

_SAME_POSE = 2e-4


def unproject(camera: Camera, x: ArrayLike, y: ArrayLike, depth: ArrayLike = 1.0) -> Array:
    """The points, in the camera's space, that lie at these positions and depths. The last axis is x, y and z."""
    reach = 1.0 if camera.orthographic else np.asarray(depth)
    right, down = np.subtract(x, camera.cx) / camera.fx * reach, np.subtract(y, camera.cy) / camera.fy * reach
    return np.stack(np.broadcast_arrays(right, down, depth), axis=-1)


def unproject_image(camera: Camera, depth: Array) -> Array:
    """H x W x 3: the point in the camera's space that each pixel of a depth image shows."""
    rows, columns = np.ogrid[: depth.shape[0], : depth.shape[1]]
    return unproject(camera, columns + 0.5, rows + 0.5, depth)


def project(camera: Camera, points: Array, nearest_m: float = 1e-6) -> Array:
    """The positions of points in the camera's space. Those nearer than `nearest_m`, or behind, count as that near."""
    reach = 1.0 if camera.orthographic else np.maximum(points[..., 2:], nearest_m)
    return np.asarray(points[..., :2] / reach * (camera.fx, camera.fy) + (camera.cx, camera.cy))


def to_world(camera: Camera, points: Array) -> Array:
    return np.asarray(points @ camera.world_from_camera[:3, :3].T + camera.world_from_camera[:3, 3])


def to_camera(camera: Camera, points: Array) -> Array:
    return np.asarray((points - camera.world_from_camera[:3, 3]) @ camera.world_from_camera[:3, :3])


def world_from_pixel(camera: Camera) -> Array:
    """The inverse of `pixel_from_world`, for kernels."""
    lens = np.diag([1 / camera.fx, 1 / camera.fy, 1.0, 1.0])
    lens[:2, 3 if camera.orthographic else 2] = -camera.cx / camera.fx, -camera.cy / camera.fy
    return np.asarray(camera.world_from_camera @ lens)


def rescaled(camera: Camera, scale_x: float, scale_y: float) -> Camera:
    """The same view for an image resized by these factors."""
    return replace(
        camera, fx=camera.fx * scale_x, fy=camera.fy * scale_y, cx=camera.cx * scale_x, cy=camera.cy * scale_y
    )


def lens_of(camera: Camera) -> Array:
    """fx, fy, cx, cy and the orthographic flag, as kernels take them."""
    return np.array([camera.fx, camera.fy, camera.cx, camera.cy, camera.orthographic], np.float32)


def look_at(eye: Array, target: Array) -> Array:
    """The `world_from_camera` of a level camera at `eye`."""
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(forward, (0.0, 1.0, 0.0) if abs(forward[1]) < 0.9999 else (0.0, 0.0, 1.0))
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3] = np.stack([right, np.cross(forward, right), forward, eye], axis=1)
    return pose


def pixel_from_world(camera: Camera) -> Array:
    """4 x 4, to (column x reach, row x reach, depth, 1). Reach is the depth, or 1 for an orthographic camera."""
    lens = np.diag([camera.fx, camera.fy, 1.0, 1.0])
    lens[:2, 3 if camera.orthographic else 2] = camera.cx, camera.cy
    return np.asarray(lens @ np.linalg.inv(camera.world_from_camera))


def same_camera(a: Camera, b: Camera) -> bool:
    if abs(a.world_from_camera.item(2) - b.world_from_camera.item(2)) >= _SAME_POSE:  # Settles most pairs cheaply.
        return False
    lens = abs(a.fx - b.fx) + abs(a.fy - b.fy) + abs(a.cx - b.cx) + abs(a.cy - b.cy)
    return lens < 0.05 and float(np.abs(a.world_from_camera - b.world_from_camera).max()) < _SAME_POSE
