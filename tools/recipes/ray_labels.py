"""What single rays tell exactly: depth, direct light, and how near each point is to an edge, a corner or the floor.

Rays start in the open, so faces hidden inside overlapping brushes, and seams in a flat wall, count for nothing.
"""

import numpy as np
from numpy.random import Generator
from paintover.core.camera import to_world, unproject
from paintover.core.frame import Array, Camera
from paintover.levels.collision import UP, Collider, Hits
from paintover.renderers.nano.conditions import BAND_M, GRIME_M, WEAR_M

_LIFT_M, _DIP_M = 0.01, 0.025
_WAYS = 4
# One of the rays is within 45 degrees of the shortest way to a straight edge.
_SLANT = np.sqrt(2)


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...k,...k->...", a, b))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.sqrt(_dot(vectors, vectors)), 1e-9)[..., None])


def _cast(collider: Collider, starts: Array, ways: Array, reach_m: float) -> tuple[Array, Array, Array]:
    """Which rays hit, and for those the point and the normal that faces the ray."""
    hits = collider.cast(starts, ways, reach_m)
    at = hits.found
    normals = collider.normals(Hits(hits.distance_m[at], hits.mesh[at], hits.instance[at], hits.triangle[at]))
    normals *= -np.sign(_dot(normals, ways[at]))[:, None]
    return at, starts[at] + ways[at] * hits.distance_m[at, None], normals


def seen(collider: Collider, camera: Camera, size: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Depth at pixel centres, infinite for the sky, and the world's point and normal at each of the other pixels."""
    rows, columns = np.ogrid[: size[1], : size[0]]
    starts, ends = (to_world(camera, unproject(camera, columns + 0.5, rows + 0.5, z)) for z in (0.0, 1.0))
    found, points, normals = _cast(collider, starts, ends - starts, np.inf)
    depth = np.full(found.shape, np.inf, np.float32)
    depth[found] = (points - starts[found]) @ camera.world_from_camera[:3, 2]
    return depth, points, normals


def _ramp(points: Array, normals: Array, others: Array, other_normals: Array, reach_m: float) -> Array:
    """1 on the line where two planes meet, and 0 at `reach_m` from it. The facets of a round thing give 0."""
    cosine = _dot(normals, other_normals)
    distance_m = np.abs(_dot(points - others, other_normals)) / np.sqrt(np.maximum(1 - cosine**2, 1e-4))
    return np.asarray(np.clip(1 - distance_m / reach_m, 0, 1) * np.clip((0.87 - cosine) / 0.25, 0, 1))


def wear_and_grime(collider: Collider, points: Array, normals: Array, rng: Generator) -> tuple[Array, Array]:
    """Rays skim the surface. One that is stopped found a corner, and one that can dip under the surface an edge."""
    wear, grime = np.zeros((2, len(points)))
    way = _unit(np.cross(normals, rng.normal(size=points.shape)))
    lifted = points + normals * _LIFT_M
    for _ in range(_WAYS):
        way = np.cross(normals, way)
        at, others, facing = _cast(collider, lifted, way, GRIME_M * _SLANT)
        grime[at] = np.maximum(grime[at], _ramp(points[at], normals[at], others, facing, GRIME_M))
        free = ~at
        free[at] = _dot(others - points[at], way[at]) > WEAR_M * _SLANT
        beyond = lifted + way * (WEAR_M * _SLANT)
        free[free] = ~collider.cast(beyond[free], -normals[free], _LIFT_M + _DIP_M).found
        under = beyond[free] - normals[free] * (_LIFT_M + _DIP_M)
        free[free], others, facing = _cast(collider, under, -way[free], WEAR_M * _SLANT)
        wear[free] = np.maximum(wear[free], _ramp(points[free], normals[free], others, facing, WEAR_M))
    return wear, grime


def band(collider: Collider, points: Array, normals: Array) -> Array:
    upright = np.clip((0.6 - np.abs(normals[:, 1])) / 0.2, 0, 1)
    at, ramp = upright > 0, np.zeros(len(points))
    down = _unit(normals[at] * normals[at, 1:2] - UP)
    at[at], floors, facing = _cast(collider, points[at] + normals[at] * _LIFT_M, down, BAND_M)
    ramp[at] = (1 - (points[at, 1] - floors[:, 1]) / BAND_M) * (facing[:, 1] > 0.6)
    return np.asarray(ramp * upright)


def overhead(collider: Collider, points: Array, normals: Array, rng: Generator) -> Array:
    """Whether what falls from the sky, a little aslant, gets to the air just off each point."""
    return ~collider.cast(points + normals * 0.1, UP + rng.normal(0, 0.1, points.shape)).found


def direct_light(collider: Collider, points: Array, normals: Array, to_light: Array, reach: float) -> Array:
    """The cosine to a light, or 0 in its shadow. `reach` is in lengths of `to_light`."""
    ways = np.broadcast_to(to_light, points.shape)
    light = np.maximum(_dot(normals, _unit(ways)), 0)
    at = light > 0
    light[at] *= ~collider.cast(points[at] + normals[at] * _LIFT_M, ways[at], reach).found
    return np.asarray(light)
