"""`network.compose` and the conversion to bytes, in one pass over memory."""

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import f32, kernel
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.network import MAX_HISTORY

_FIGURE, _TEXTURE, _HISTORY = planes.FIGURE.start, planes.TEXTURE.start, planes.HISTORY.start


def output_buffers(fine: Array) -> tuple[Array, Array]:
    return np.empty((*fine.shape[1:], 3), np.uint8), np.empty(fine.shape[1:], np.uint8)


def composed(head: Array, fine: Array) -> tuple[Array, Array, bool]:
    """The picture, the matte, and whether every value was finite."""
    color, matte = output_buffers(fine)
    return color, matte, compose_rows(head, fine, 0, color, matte)


@kernel
def compose_rows(head: Array, fine: Array, top: int, color: Array, matte: Array) -> bool:
    """For a band of the head that begins at its row `top`."""
    width = fine.shape[2]
    row, mixed, total = np.empty((8, width), np.float32), np.empty((3, width), np.float32), f32(0)
    for y in range(2 * top, 2 * (top + head.shape[1])):
        for c in range(8):
            plane, line = 4 * c + 2 * (y & 1), (y >> 1) - top
            even, odd, out = head[plane, line], head[plane + 1, line], row[c]
            for x in range(width // 2):
                out[2 * x], out[2 * x + 1] = even[x], odd[x]
        alpha, valid, keep = fine[_FIGURE + 3, y], fine[_HISTORY + 3, y], row[7]
        for x in range(width):
            # exp(-k) as a rational function of k / 8 squared three times, which vectorises where exp does not.
            k = min(max(keep[x], f32(-12)), f32(12)) * f32(1 / 16)
            e = (f32(3) - f32(3) * k + k * k) / (f32(3) + f32(3) * k + k * k)
            e = (e * e) * (e * e)
            total += keep[x]
            keep[x] = f32(MAX_HISTORY) * valid[x] / (f32(1) + e * e)
        for x in range(width):
            matte[y, x] = np.uint8(min(max(alpha[x] + row[6, x], f32(0)), f32(1)) * f32(255) + f32(0.5))
        for c in range(3):
            texture, figure, history = fine[_TEXTURE + c, y], fine[_FIGURE + c, y], fine[_HISTORY + c, y]
            gain, offset, out = row[c], row[3 + c], mixed[c]
            for x in range(width):
                unlit = (texture[x] + f32(1)) * (f32(1) - alpha[x]) + f32(2) * figure[x]
                fresh = unlit * (f32(1) + gain[x]) + offset[x] - f32(1)
                value = (fresh + keep[x] * (history[x] - fresh)) * f32(127.5) + f32(128)
                total += value
                out[x] = min(max(value, f32(0)), f32(255))
        for x in range(width):
            color[y, x, 0], color[y, x, 1], color[y, x, 2] = (
                np.uint8(mixed[0, x]),
                np.uint8(mixed[1, x]),
                np.uint8(mixed[2, x]),
            )
    return bool(np.isfinite(total))
