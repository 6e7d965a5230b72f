"""A level as voxels: what is solid, where the floors are, and how far one can see."""

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import kernel

_CELL_M, _LAYER_M = 0.4, 0.2
_MAX_CELLS, _MAX_LAYERS = 400, 400
_STEEPEST = np.cos(np.radians(42))
# Levels are built on round numbers. A grid that is not keeps their faces off its borders, where rounding would decide.
_OFFSET_M = 0.0137


class Voxels:
    """The part of a level between the corners `low` and `high`. Cells grow if that is wider than 160 m."""

    def __init__(self, solids: Array, low: Array, high: Array) -> None:
        span = high - low
        cell = max(_CELL_M, max(span[0], span[2]) / _MAX_CELLS)
        self.pitch = np.array([cell, max(_LAYER_M, span[1] / _MAX_LAYERS), cell])
        self.origin = low - _OFFSET_M
        self.solid = np.zeros(np.ceil(span / self.pitch + 1).astype(int)[[0, 2, 1]], np.bool_)
        self.solid_floors = self._rasterised(solids, self.solid)

    def floors_of(self, triangles: Array) -> Array:
        """A row for each cell that a level enough triangle crosses: the cell's number, and the height in metres."""
        return self._rasterised(triangles, np.zeros_like(self.solid))

    def _rasterised(self, triangles: Array, solid: Array) -> Array:
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        level = np.abs(normals[:, 1]) > _STEEPEST * np.linalg.norm(normals, axis=1)
        floors = _rasterise(np.ascontiguousarray((triangles - self.origin) / self.pitch), level, solid)
        floors[:, 1] = (floors[:, 1] * self.pitch[1] + self.origin[1]).round(3)
        return floors

    def has_room(self, cells: Array, low_m: Array, high_m: Array) -> Array:
        """Whether each cell is empty between two heights."""
        low, high = (((y - self.origin[1]) / self.pitch[1]).astype(np.int64) for y in (low_m, high_m))
        return _is_empty(self.solid.reshape(-1, self.solid.shape[2]), cells, low + 1, high)

    def sight(self, starts: Array, ends: Array) -> Array:
        """The share of each line (N x 3, or one point for all) that lies before the first solid."""
        starts, ends = np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(ends))
        return _sight(self.solid, (starts - self.origin) / self.pitch, (ends - self.origin) / self.pitch)


@kernel
def _clip(polygon: Array, count: int, axis: int, border: float, side: float, out: Array) -> int:
    kept = 0
    for i in range(count):
        j = (i + 1) % count
        a, b = side * (polygon[i, axis] - border), side * (polygon[j, axis] - border)
        if a >= 0:
            for k in range(3):
                out[kept, k] = polygon[i, k]
            kept += 1
        if a * b < 0:
            for k in range(3):
                out[kept, k] = polygon[i, k] + (polygon[j, k] - polygon[i, k]) * a / (a - b)
            kept += 1
    return kept


@kernel
def _extent(polygon: Array, count: int, axis: int) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(count):
        low, high = min(low, polygon[i, axis]), max(high, polygon[i, axis])
    return low, high


@kernel
def _rasterise(triangles: Array, level: Array, solid: Array) -> Array:
    columns, rows, layers = solid.shape
    half, strip, piece = np.empty((12, 3)), np.empty((12, 3)), np.empty((12, 3))
    floors, found = np.empty((1 << 16, 2)), 0
    for n in range(len(triangles)):
        left, right = _extent(triangles[n], 3, 0)
        for x in range(int(max(left, 0)), int(min(right + 1, columns))):
            corners = _clip(half, _clip(triangles[n], 3, 0, float(x), 1.0, half), 0, x + 1.0, -1.0, strip)
            if corners < 3:
                continue
            near, far = _extent(strip, corners, 2)
            for z in range(int(max(near, 0)), int(min(far + 1, rows))):
                count = _clip(half, _clip(strip, corners, 2, float(z), 1.0, half), 2, z + 1.0, -1.0, piece)
                bottom, top = _extent(piece, count, 1)
                if count < 3 or top < 0 or bottom >= layers:
                    continue
                for y in range(int(max(bottom, 0)), int(min(top + 1, layers))):
                    solid[x, z, y] = True
                if level[n]:
                    if found == len(floors):
                        floors = np.concatenate((floors, floors))
                    floors[found, 0], floors[found, 1] = x * rows + z, (bottom + top) / 2
                    found += 1
    return floors[:found]


@kernel
def _is_empty(columns: Array, cells: Array, low: Array, high: Array) -> Array:
    empty = np.ones(len(cells), np.bool_)
    for n in range(len(cells)):
        for y in range(low[n], min(high[n] + 1, columns.shape[1])):
            empty[n] &= not columns[cells[n], y]
    return empty


@kernel
def _sight(solid: Array, starts: Array, ends: Array) -> Array:
    shares = np.ones(len(starts))
    for n in range(len(starts)):
        dx, dy, dz = ends[n, 0] - starts[n, 0], ends[n, 1] - starts[n, 1], ends[n, 2] - starts[n, 2]
        steps = int(2 * max(abs(dx), abs(dy), abs(dz))) + 1
        for step in range(1, steps + 1):
            t = step / steps
            x, y, z = starts[n, 0] + t * dx, starts[n, 1] + t * dy, starts[n, 2] + t * dz
            inside = 0 <= x < solid.shape[0] and 0 <= z < solid.shape[1] and 0 <= y < solid.shape[2]
            if inside and solid[int(x), int(z), int(y)]:
                shares[n] = (step - 1) / steps
                break
    return shares
