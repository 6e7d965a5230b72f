"""Where each pixel of one view was in another."""

from typing import Any

import cv2
import numpy as np

from paintover.core.camera import pixel_from_world
from paintover.core.frame import Array, Camera
from paintover.core.kernels import f32, inline, kernel

Mapping = tuple[Any, ...]

_SKY_M = 1e6


def correspond(depth: Array, camera: Camera, old_depth: Array, old_camera: Camera, todo: Array) -> tuple[Array, Array]:
    """Positions in the old view (H x W x 2, for `cv2.remap`), and which of the `todo` pixels were visible there.

    A pixel matches only if the old view saw a surface at the same place, so moved walls and newly revealed areas
    do not. An old depth of 0 marks pixels that must not be reused.
    """
    positions, found = np.zeros((*depth.shape, 2), np.float32), np.zeros(depth.shape, np.bool_)
    _correspond(depth, old_depth, _mapping(camera, old_camera), todo, positions, found)
    return positions, found


def _mapping(camera: Camera, old_camera: Camera) -> Mapping:
    """A 3 x 4 matrix from this view's pixels to the old one's, then whether each camera is orthographic."""
    matrix = pixel_from_world(old_camera) @ np.linalg.inv(pixel_from_world(camera))
    return tuple(np.array([*matrix[:3].ravel(), camera.orthographic, old_camera.orthographic], np.float32))


def reusable_depth(depth: Array, moving: Array | None) -> Array:
    """A copy of `depth` that is 0 on moving things, and just behind silhouettes, whose colour would leave a trail."""
    tainted = cv2.erode(depth, np.ones((3, 3), np.uint8)) < f32(0.88) * depth
    kept = depth.copy()
    kept[tainted if moving is None else tainted | moving] = 0
    return kept


def resample(image: Array, positions: Array) -> Array:
    """Bicubic, because bilinear sampling frame after frame blurs the paint."""
    return np.asarray(cv2.remap(image, positions, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))


@inline
def _locate(x: int, y: int, z: float, old_depth: Array, m: Mapping) -> tuple[float, float, bool]:
    """The pixel's position in the old view, and whether that view saw the same surface there."""
    z = min(z, f32(_SKY_M))
    reach = f32(1) if m[12] else z
    px, py = (f32(x) + f32(0.5)) * reach, (f32(y) + f32(0.5)) * reach
    old_z = m[8] * px + m[9] * py + m[10] * z + m[11]
    shrink = f32(1) if m[13] else f32(1) / old_z
    u, v = (m[0] * px + m[1] * py + m[2] * z + m[3]) * shrink, (m[4] * px + m[5] * py + m[6] * z + m[7]) * shrink
    if not (old_z > 0 and 0 <= u < f32(old_depth.shape[1]) and 0 <= v < f32(old_depth.shape[0])):
        return f32(0), f32(0), False
    column, row = np.uint32(u), np.uint32(v)
    seen = old_depth[row, column]
    if z == f32(_SKY_M):
        return u, v, seen >= f32(_SKY_M)
    excess = abs(seen - old_z) - f32(0.02) - f32(0.01) * old_z
    if excess < 0:
        return u, v, True
    # A floor's depth changes fast from row to row, so allow the gentler of the two steps beside the pixel.
    above, below = old_depth[max(int(v) - 1, 0), column], old_depth[min(int(v) + 1, len(old_depth) - 1), column]
    return u, v, excess < f32(0.7) * min(abs(above - seen), abs(below - seen), f32(0.1) * old_z)


@kernel
def _correspond(depth: Array, old_depth: Array, m: Mapping, todo: Array, positions: Array, found: Array) -> None:
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if todo[y, x]:
                u, v, found[y, x] = _locate(x, y, depth[y, x], old_depth, m)
                positions[y, x, 0], positions[y, x, 1] = u - f32(0.5), v - f32(0.5)
