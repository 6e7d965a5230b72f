"""Where each pixel of one view was in another."""

import cv2
import numpy as np

from paintover.frame import Array, Camera, lens_of
from paintover.kernels import inline, kernel

_F = np.float32
_SKY_M = 1e6


def correspond(depth: Array, camera: Camera, old_depth: Array, old_camera: Camera, todo: Array) -> tuple[Array, Array]:
    """Positions in the old view (H x W x 2, for `cv2.remap`), and which of the `todo` pixels were visible there.

    A pixel matches only if the old view saw a surface at the same place, so moved walls and newly revealed areas
    do not. An old depth of 0 marks pixels that must not be reused.
    """
    old_from_new = (np.linalg.inv(old_camera.world_from_camera) @ camera.world_from_camera).astype(np.float32)
    positions, found = np.zeros((*depth.shape, 2), np.float32), np.zeros(depth.shape, np.bool_)
    _correspond(depth, lens_of(camera), old_depth, lens_of(old_camera), old_from_new, todo, positions, found)
    return positions, found


def reusable_depth(depth: Array, moving: Array | None) -> Array:
    """A copy of `depth` that is 0 on moving things, and just behind silhouettes, whose colour would leave a trail."""
    tainted = cv2.erode(depth, np.ones((3, 3), np.uint8)) < _F(0.88) * depth
    kept = depth.copy()
    kept[tainted if moving is None else tainted | moving] = 0
    return kept


def resample(image: Array, positions: Array) -> Array:
    """Bicubic, because bilinear sampling frame after frame blurs the paint."""
    return np.asarray(cv2.remap(image, positions, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))


@kernel
def _correspond(
    depth: Array, lens: Array, old_depth: Array, old_lens: Array, m: Array, todo: Array, positions: Array, found: Array
) -> None:
    old_height, old_width = old_depth.shape
    per_fx, per_fy = _F(1) / lens[0], _F(1) / lens[1]
    for y in range(depth.shape[0]):
        b = (_F(y) + _F(0.5) - lens[3]) * per_fy
        for x in range(depth.shape[1]):
            if not todo[y, x]:
                continue
            z = min(depth[y, x], _F(_SKY_M))
            reach = _F(1) if lens[4] > 0 else z
            px, py = (_F(x) + _F(0.5) - lens[2]) * per_fx * reach, b * reach
            old_z = m[2, 0] * px + m[2, 1] * py + m[2, 2] * z + m[2, 3]
            if old_z <= 0:
                continue
            shrink = _F(1) if old_lens[4] > 0 else _F(1) / old_z
            u = (m[0, 0] * px + m[0, 1] * py + m[0, 2] * z + m[0, 3]) * shrink * old_lens[0] + old_lens[2]
            v = (m[1, 0] * px + m[1, 1] * py + m[1, 2] * z + m[1, 3]) * shrink * old_lens[1] + old_lens[3]
            if not (0 <= u < old_width and 0 <= v < old_height):
                continue
            column, row = int(u), int(v)
            seen = old_depth[row, column]
            if z == _SKY_M:
                matches = seen >= _SKY_M
            else:
                # A floor's depth changes fast from row to row, so allow the gentler of the two steps beside the pixel.
                above, below = old_depth[max(row - 1, 0), column], old_depth[min(row + 1, old_height - 1), column]
                step = min(abs(above - seen), abs(below - seen), _F(0.1) * old_z)
                matches = abs(seen - old_z) < _F(0.02) + _F(0.01) * old_z + _F(0.7) * step
            positions[y, x, 0], positions[y, x, 1], found[y, x] = u - _F(0.5), v - _F(0.5), matches


@inline
def _cubic(t: float) -> tuple[float, float, float, float]:
    """Catmull-Rom weights."""
    square, half = t * t, _F(0.5)
    first, last = t * (t - half * square - half), half * square * (t - _F(1))
    second = square * (_F(1.5) * t - _F(2.5)) + _F(1)
    return first, second, _F(1) - first - second - last, last


@kernel
def gather(color: Array, positions: Array, found: Array, todo: Array, out: Array) -> None:
    """Bicubic samples of uint8 `color` at the found pixels only, written to planes in -1 to 1 and struck off `todo`."""
    last_row, last_column = color.shape[0] - 1, color.shape[1] - 1
    flat = color.reshape(-1)
    for y in range(found.shape[0]):
        for x in range(found.shape[1]):
            if not found[y, x]:
                continue
            u, v = positions[y, x, 0] + _F(1), positions[y, x, 1] + _F(1)
            column, row = int(u), int(v)
            w0, w1, w2, w3 = _cubic(u - _F(column))
            down = _cubic(v - _F(row))
            c0, c1 = 3 * max(column - 2, 0), 3 * max(column - 1, 0)
            c2, c3 = 3 * min(column, last_column), 3 * min(column + 1, last_column)
            red = green = blue = _F(0)
            for j in range(4):
                start = 3 * (last_column + 1) * min(max(row - 2 + j, 0), last_row)
                red += down[j] * _across(flat, start, c0, c1, c2, c3, w0, w1, w2, w3)
                green += down[j] * _across(flat, start + 1, c0, c1, c2, c3, w0, w1, w2, w3)
                blue += down[j] * _across(flat, start + 2, c0, c1, c2, c3, w0, w1, w2, w3)
            scale, one = _F(1 / 127.5), _F(1)
            out[0, y, x], out[1, y, x], out[2, y, x] = red * scale - one, green * scale - one, blue * scale - one
            out[3, y, x], todo[y, x] = one, False


@inline
def _across(flat: Array, at: int, a: int, b: int, c: int, d: int, wa: float, wb: float, wc: float, wd: float) -> float:
    near = wb * _F(flat[np.uint64(at + b)]) + wc * _F(flat[np.uint64(at + c)])
    return float(near + wa * _F(flat[np.uint64(at + a)]) + wd * _F(flat[np.uint64(at + d)]))
