"""Where each pixel of one view was in another."""

from typing import Any

import cv2
import numpy as np

from paintover.core.camera import pixel_from_world
from paintover.core.frame import Array, Camera
from paintover.core.kernels import f32, inline, kernel
from paintover.core.simd_filtering import patch

Mapping = tuple[Any, ...]

_SKY_M = 1e6
# A slightly soft filter. A model sharpens its history, so under a still camera a lossless one would let lines grow.
_B = 0.5
_C = (1 - _B) / 2


def correspond(depth: Array, camera: Camera, old_depth: Array, old_camera: Camera, todo: Array) -> tuple[Array, Array]:
    """Positions in the old view (H x W x 2, for `cv2.remap`), and which of the `todo` pixels were visible there.

    A pixel matches only if the old view saw a surface at the same place, so moved walls and newly revealed areas
    do not. An old depth of 0 marks pixels that must not be reused.
    """
    positions, found = np.zeros((*depth.shape, 2), np.float32), np.zeros(depth.shape, np.bool_)
    _correspond(depth, old_depth, _mapping(camera, old_camera), todo, positions, found)
    return positions, found


def pull(
    depth: Array, camera: Camera, old_depth: Array, old_camera: Camera, old_color: Array, todo: Array, out: Array
) -> Array:
    """Find and softly resample, in one pass, the pixels listed in `todo` (N x 2 uint16, which it overwrites).

    `old_color` comes from `bordered`. Writes colour in -1 to 1 and a 1 to the four planes of `out`, and returns the
    pixels that the old view did not show.
    """
    return todo[: _pull(depth, old_depth, _mapping(camera, old_camera), old_color, todo, out)]


def bordered(color: Array) -> Array:
    """RGBA with two more pixels on every side, so that a bicubic patch never leaves it."""
    return np.asarray(cv2.copyMakeBorder(cv2.cvtColor(color, cv2.COLOR_RGB2RGBA), 2, 2, 2, 2, cv2.BORDER_REPLICATE))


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


def resample_softly(image: Array, positions: Array) -> Array:
    """A float picture through the filter that `pull` uses, for training on the history that serving gives."""
    return _resample_softly(cv2.copyMakeBorder(image, 2, 2, 2, 2, cv2.BORDER_REPLICATE), positions)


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


@inline
def _cubic(t: float) -> tuple[float, float, float, float]:
    """Mitchell-Netravali weights."""
    before, after = _far(f32(1) - t), _far(t)
    second = _near(t)
    return before, second, f32(1) - before - second - after, after


@inline
def _near(d: float) -> float:
    return d * d * (f32(2 - 1.5 * _B - _C) * d + f32(2 * _B + _C - 3)) + f32(1 - _B / 3)


@inline
def _far(t: float) -> float:
    """The weight at a distance of 2 - t."""
    return t * t * (f32(_B / 6 + _C) * t - f32(_C))


@kernel
def _pull(depth: Array, old_depth: Array, m: Mapping, color: Array, todo: Array, out: Array) -> int:
    left, pitch, scale, one = 0, 4 * color.shape[1], f32(1 / 127.5), f32(1)
    for n in range(len(todo)):
        y, x = todo[n, 0], todo[n, 1]
        u, v, found = _locate(x, y, depth[y, x], old_depth, m)
        if not found:
            todo[left, 0], todo[left, 1] = y, x
            left += 1
            continue
        u, v = u + f32(0.5), v + f32(0.5)
        column, row = np.floor(u), np.floor(v)
        red, green, blue, _ = patch(
            color, int(row) * pitch + 4 * int(column), pitch, _cubic(v - row), _cubic(u - column)
        )
        out[0, y, x], out[1, y, x], out[2, y, x] = red * scale - one, green * scale - one, blue * scale - one
        out[3, y, x] = one
    return left


@kernel
def copy_softly(color: Array, depth: Array, wanted: Array, out: Array) -> None:
    """What `pull` gives for an old view that is this very view, without looking for each pixel."""
    pitch, scale, one, weights = 4 * color.shape[1], f32(1 / 127.5), f32(1), _cubic(f32(0))
    for y in range(min(depth.shape[0], wanted.shape[0])):
        for x in range(min(depth.shape[1], wanted.shape[1])):
            if wanted[y, x] and depth[y, x] > 0:
                red, green, blue, _ = patch(color, (y + 1) * pitch + 4 * (x + 1), pitch, weights, weights)
                out[0, y, x], out[1, y, x], out[2, y, x] = red * scale - one, green * scale - one, blue * scale - one
                out[3, y, x] = one


@kernel
def _resample_softly(padded: Array, positions: Array) -> Array:
    out = np.zeros((*positions.shape[:2], 3), np.float32)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            u, v = positions[y, x, 0] + f32(1), positions[y, x, 1] + f32(1)
            if 0 <= u < padded.shape[1] - 3 and 0 <= v < padded.shape[0] - 3:
                across, down = _cubic(u - np.floor(u)), _cubic(v - np.floor(v))
                for j in range(4):
                    for i in range(4):
                        for c in range(3):
                            out[y, x, c] += down[j] * across[i] * padded[int(v) + j, int(u) + i, c]
    return out


@kernel
def listed(mask: Array) -> Array:
    """The rows and columns of a mask's pixels, as `pull` takes them."""
    pixels, count = np.empty((mask.size + 1, 2), np.uint16), 0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            pixels[count, 0], pixels[count, 1] = y, x
            count += mask[y, x]
    return pixels[:count]
