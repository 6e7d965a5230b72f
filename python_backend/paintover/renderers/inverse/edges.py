"""Edge-aware upsampling and smoothing of coarse estimates, guided by the picture."""

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import f32, kernel

_REACH, _EDGE_LEVELS = 0.97, 3.5


def enlarged(cells: Array, color: Array) -> Array:
    """Cells (h x w x C) at the picture's size. Each pixel follows the nearby cells that look like it."""
    out = np.empty((*color.shape[:2], cells.shape[2]), np.float32)
    _mix(cells, _shrunk(color, cells), color, np.ones(color.shape[:2], bool), out.reshape(-1, cells.shape[2]))
    return out


def likeliest(chances: Array, color: Array) -> Array:
    """Each pixel's label, by the same rule, which is needed only where labels meet."""
    size, best = color.shape[1::-1], chances.argmax(axis=2).astype(np.uint8)
    mixed = cv2.morphologyEx(best, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    labels, border = (cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT) for image in (best, mixed))
    votes = np.empty((cv2.countNonZero(border), chances.shape[2]), np.float32)
    _mix(chances, _shrunk(color, chances), color, border > 0, votes)
    labels[border > 0] = votes.argmax(axis=1)
    return np.asarray(labels)


def _shrunk(color: Array, cells: Array) -> Array:
    return np.asarray(cv2.resize(color, cells.shape[1::-1], interpolation=cv2.INTER_AREA), np.float32)


@kernel
def _mix(cells: Array, small: Array, color: Array, wanted: Array, out: Array) -> None:
    """Fill a row of `out` for each wanted pixel, in reading order."""
    (height, width), (rows, columns, planes), done = wanted.shape, cells.shape, 0
    for y in range(height):
        v = f32((y + 0.5) * rows / height - 0.5)
        for x in range(width):
            if not wanted[y, x]:
                continue
            u, total = f32((x + 0.5) * columns / width - 0.5), f32(0)
            out[done] = 0
            for j in range(max(int(v) - 1, 0), min(int(v) + 3, rows)):
                for i in range(max(int(u) - 1, 0), min(int(u) + 3, columns)):
                    unlike = f32(0)
                    for c in range(3):
                        unlike += (f32(color[y, x, c]) - small[j, i, c]) ** 2
                    near = max(f32(4) - (f32(i) - u) ** 2 - (f32(j) - v) ** 2, f32(0))
                    weight = near * near / (f32(40) + unlike)
                    total += weight
                    for c in range(planes):
                        out[done, c] += weight * cells[j, i, c]
            for c in range(planes):
                out[done, c] /= total
            done += 1


@kernel
def spread_over_faces(values: Array, guide: Array) -> Array:
    """Average `values` (H x W x C) along rows and columns, as far as the `guide` picture runs without an edge."""
    out, (height, width, planes) = values.copy(), values.shape
    across, down = np.zeros((height, width), np.float32), np.zeros((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            right = below = f32(0)
            for c in range(3):
                right = max(right, abs(f32(guide[y, x, c]) - f32(guide[y, max(x - 1, 0), c])))
                below = max(below, abs(f32(guide[y, x, c]) - f32(guide[max(y - 1, 0), x, c])))
            across[y, x] = f32(_REACH) / (f32(1) + (right / f32(_EDGE_LEVELS)) ** 4)
            down[y, x] = f32(_REACH) / (f32(1) + (below / f32(_EDGE_LEVELS)) ** 4)
    for _ in range(2):
        for y in range(height):
            _spread_along(out[y], across[y])
        for x in range(width):
            column = out[:, x].copy()
            _spread_along(column, down[:, x].copy())
            for y in range(height):
                for c in range(planes):
                    out[y, x, c] = column[y, c]
    return out


@kernel
def _spread_along(line: Array, links: Array) -> None:
    """`links` is how much passes between each cell and the one before it."""
    count, planes = line.shape
    sums, weights = line.copy(), np.ones(count, np.float32)
    for i in range(1, count):
        weights[i] += weights[i - 1] * links[i]
        for c in range(planes):
            sums[i, c] += sums[i - 1, c] * links[i]
    total, weight = np.zeros(planes, np.float32), f32(0)
    for i in range(count - 1, -1, -1):
        share = f32(1) / (weights[i] + weight)
        for c in range(planes):
            own = line[i, c]
            line[i, c] = (sums[i, c] + total[c]) * share
            total[c] = (total[c] + own) * links[i]
        weight = (weight + f32(1)) * links[i]
