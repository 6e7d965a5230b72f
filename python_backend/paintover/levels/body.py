"""Kernels that fit an upright cylinder among triangles. It floats a step above its feet, which is how it climbs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paintover.core.kernels import brief, inline

Array = NDArray[Any]

RADIUS_M = 0.3
HEIGHT_M = 1.72
EYE_M = 1.6
STEP_M = 0.55
LEVEL_ENOUGH = math.cos(math.radians(50))

# Narrower than the body, so that a skirting board is no step.
_FOOT_M = 0.2
_SKIN_M = 0.002
_PUSHES = 8
_FAR = 1e30


@inline
def _clip(source: Array, count: int, height: float, side: float, target: Array) -> int:
    """Keeps the part of a polygon that is above (1) or below (-1) a height."""
    kept = 0
    for a in range(count):
        b = (a + 1) % count
        here, there = (source[a, 1] - height) * side, (source[b, 1] - height) * side
        if here > 0:
            for k in range(3):
                target[kept, k] = source[a, k]
            kept += 1
        if (here > 0) != (there > 0):
            for k in range(3):
                target[kept, k] = source[a, k] + (source[b, k] - source[a, k]) * here / (here - there)
            kept += 1
    return kept


@inline
def _nearest(polygon: Array, count: int, x: float, z: float) -> tuple[float, float]:
    """Seen from above: the way from a point to the nearest point of a convex polygon."""
    best, best_x, best_z, left, right = _FAR, 0.0, 0.0, 0, 0
    for a in range(count):
        b = (a + 1) % count
        ax, az = polygon[a, 0] - x, polygon[a, 2] - z
        ex, ez = polygon[b, 0] - polygon[a, 0], polygon[b, 2] - polygon[a, 2]
        along = min(max(-(ax * ex + az * ez) / max(ex * ex + ez * ez, 1e-30), 0.0), 1.0)
        px, pz, turn = ax + ex * along, az + ez * along, ax * ez - az * ex
        left, right = left + (turn > 1e-9), right + (turn < -1e-9)
        if px * px + pz * pz < best:
            best, best_x, best_z = px * px + pz * pz, px, pz
    return (0.0, 0.0) if (left >= 3 and not right) or (right >= 3 and not left) else (best_x, best_z)


@brief
def push_out(triangles: Array, y: float) -> tuple[float, float, bool]:
    """Where a body that has its feet at (0, y, 0) comes to rest sideways, and whether it is then clear."""
    x, z = 0.0, 0.0
    upper, slab = np.empty((6, 3)), np.empty((6, 3))
    for _ in range(_PUSHES):
        # The deepest contact goes first, or the seams of a flat wall would catch a sliding body.
        closest, to_x, to_z = _FAR, 0.0, 0.0
        for index in range(len(triangles)):
            count = _clip(upper, _clip(triangles[index], 3, y + STEP_M, 1.0, upper), y + HEIGHT_M, -1.0, slab)
            if count:
                dx, dz = _nearest(slab, count, x, z)
                distance = math.sqrt(dx * dx + dz * dz)
                if distance < closest:
                    closest, to_x, to_z = distance, dx, dz
        if closest >= RADIUS_M - _SKIN_M:
            return x, z, True
        if closest < 1e-6:
            break
        x, z = x - to_x * (RADIUS_M / closest - 1), z - to_z * (RADIUS_M / closest - 1)
    return x, z, False


@brief
def floor_and_ceiling(triangles: Array, x: float, y: float, z: float) -> tuple[float, float]:
    """The highest foothold up to a step above the feet, and the lowest thing over that step. Infinite for none."""
    floor, ceiling = -math.inf, math.inf
    for index in range(len(triangles)):
        t = triangles[index]
        ux, uy, uz = t[1, 0] - t[0, 0], t[1, 1] - t[0, 1], t[1, 2] - t[0, 2]
        vx, vy, vz = t[2, 0] - t[0, 0], t[2, 1] - t[0, 1], t[2, 2] - t[0, 2]
        nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        if abs(ny) <= LEVEL_ENOUGH * math.sqrt(nx * nx + ny * ny + nz * nz):
            continue
        dx, dz = _nearest(t, 3, x, z)
        distance = math.sqrt(dx * dx + dz * dz)
        height = t[0, 1] - (nx * (x + dx - t[0, 0]) + nz * (z + dz - t[0, 2])) / ny
        if height <= y + STEP_M and distance < _FOOT_M:
            floor = max(floor, height)
        elif height > y + STEP_M and distance < RADIUS_M - 2 * _SKIN_M:
            ceiling = min(ceiling, height)
    return floor, ceiling
