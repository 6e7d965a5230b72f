"""Finds flights of stairs by climbing them with rays, so that hidden faces and winding do not matter."""

from dataclasses import dataclass, fields, replace

import numpy as np

from paintover.core.frame import Array
from paintover.levels.collision import UP, Collider

FLUSH_M = 0.02
USUAL_RUN_M = 1.2
_RISE_M = (0.07, 0.55)
_RUN_M = (0.15, 2.1)
# A tall step may have a longer run: this many times its rise.
_FLATTEST = 4.5
# Two runs of a flight differ by less than this factor, or by less than the second if one is long.
_UNLIKE_RUNS, _UNLIKE_LONG_RUNS = 3.0, 1.6
_SHARPEST_TURN = np.cos(np.radians(48))
_HALF_WIDTH_M = 0.28
_HEADROOM_M = 1.5
# The farther ones reach past a bevel.
PROBES_M = (0.06, 0.13, 0.22, 0.3)
FLAT = 0.99
# A wide edge is tried at several places, since a railing may stand on one, or the flight turn a corner there.
_STRETCH_M, _MAX_STRETCHES = 1.3, 4


@dataclass(frozen=True, eq=False)
class Steps:
    """`tops` are on each step, just behind its edge, and `feet` on what lies before it. `ways` climb it, and are level.

    `triangles` are the risers or bevels that they were found by, `widths` how much of the edge each stands for, and
    `runs` the depths of their treads, which are 0 at the top of a flight.
    """

    tops: Array
    feet: Array
    ways: Array
    triangles: Array
    widths: Array
    runs: Array

    @property
    def rises(self) -> Array:
        return np.asarray(self.tops[:, 1] - self.feet[:, 1])

    def __getitem__(self, chosen: Array) -> "Steps":
        return Steps(*(getattr(self, field.name)[chosen] for field in fields(self)))


def drop(collider: Collider, points: Array, lift_m: float, reach_m: float) -> Array:
    """How far under each point the surface lies, looking down from above it."""
    return np.asarray(collider.cast(points + UP * lift_m, -UP, lift_m + reach_m).distance_m - lift_m)


def _flat_beyond(collider: Collider, points: Array, ways: Array, low_m: float, high_m: float) -> tuple[Array, Array]:
    """The first flat place just beyond each point, between two heights from it, and whether there is one."""
    places, found, left = points.copy(), np.zeros(len(points), bool), np.arange(len(points))
    for probe_m in PROBES_M:
        starts = points[left] + ways[left] * probe_m + UP * (max(high_m, 0) + FLUSH_M)
        hits = collider.cast(starts, -UP, max(high_m, 0) + FLUSH_M - low_m)
        left, starts, flat = left[hits.found], starts[hits.found], np.abs(collider.normals(hits)[hits.found, 1]) > FLAT
        places[left] = starts - UP * hits.distance_m[hits.found, None]
        found[left] = flat & (places[left, 1] - points[left, 1] <= high_m)
        left = left[~flat]
    return places, found


def _treadable(collider: Collider, steps: Steps) -> Array:
    """Whether each is of a step's height, level, wide enough for a person, and has room for one."""
    kept = np.flatnonzero((steps.rises >= _RISE_M[0]) & (steps.rises <= _RISE_M[1]))
    for side in (0, -1, 1):
        beside = steps.tops[kept] + side * _HALF_WIDTH_M * np.cross(steps.ways[kept], UP)
        kept = kept[np.abs(drop(collider, beside, 0.3, 0.1)) < FLUSH_M]
    kept = kept[~collider.cast(steps.tops[kept] + UP * FLUSH_M, UP, _HEADROOM_M).found]
    return np.isin(np.arange(len(steps.tops)), kept)


def _single_steps(collider: Collider, corners: Array, normals: Array) -> Steps:
    """One for each riser or bevel that has a level top edge. Either side of it may be the front."""
    sloped = np.flatnonzero((np.abs(normals[:, 1]) < FLAT) & normals.any(axis=1))
    corners = np.take_along_axis(corners[sloped], np.argsort(corners[sloped, :, 1], axis=1)[:, :, None], axis=1)
    widths, slant = np.linalg.norm(corners[:, 2] - corners[:, 1], axis=1), corners[:, 2, 1] - corners[:, 1, 1]
    is_level = (slant < np.minimum(FLUSH_M, 0.1 * widths)) & (widths > FLUSH_M)
    is_low = corners[:, 2, 1] - corners[:, 0, 1] < _RISE_M[1]
    counts = np.clip(np.rint(is_low * widths / _STRETCH_M), 1, _MAX_STRETCHES) * is_level
    kept, stretches = np.tile(np.nonzero(counts[:, None] > np.arange(_MAX_STRETCHES)), 2)
    edges = corners[kept, 1] + (corners[kept, 2] - corners[kept, 1]) * ((stretches + 0.5) / counts[kept])[:, None]
    ways = _level(normals[sloped[kept]]) * np.repeat([1, -1], len(kept) // 2)[:, None]
    steps = Steps(edges + ways * PROBES_M[0], edges, ways, sloped[kept], widths[kept] / counts[kept], 0.0 * kept)
    steps = steps[np.abs(drop(collider, steps.tops, FLUSH_M, FLUSH_M)) < FLUSH_M]
    feet, found = _flat_beyond(collider, steps.feet, -steps.ways, -_RISE_M[1], -_RISE_M[0])
    steps = replace(steps, feet=feet)[found]
    return steps[_treadable(collider, steps)]


def _level(normals: Array) -> Array:
    return np.asarray(normals * (1, 0, 1) / np.maximum(np.hypot(normals[:, 0], normals[:, 2]), 1e-9)[:, None])


def _next_steps(collider: Collider, steps: Steps, sign: int) -> tuple[Steps, Array]:
    """The like step above (1) or below (-1) each, and the run of the tread between them, or 0 if there is none."""
    ways, rises = steps.ways, steps.rises
    longest = np.maximum(_RUN_M[1], _FLATTEST * rises)
    if sign > 0:
        # A low ray finds a lower step than this one, and a high one a tread that has no riser.
        low, high = (collider.cast(steps.tops + UP * y, ways, longest) for y in (0.04, rises[:, None] - 0.03))
        normals = np.where((low.distance_m <= high.distance_m)[:, None], collider.normals(low), collider.normals(high))
        gaps, starts = np.minimum(low.distance_m, high.distance_m), steps.tops
    else:
        # Back towards the riser below, from beyond its foot, or from as far as the way is clear.
        back = np.minimum(collider.cast(steps.feet + UP * 0.03, -ways, longest).distance_m - FLUSH_M, longest)
        hits = collider.cast(steps.feet - UP * FLUSH_M - ways * back[:, None], ways, back + PROBES_M[0])
        normals, gaps, starts = _level(collider.normals(hits)), back - hits.distance_m, steps.feet
    along = np.einsum("sk,sk->s", _level(normals), ways)
    runs = gaps + PROBES_M[0]
    fits = (runs >= np.maximum(_RUN_M[0], 0.6 * rises)) & (np.abs(along) > _SHARPEST_TURN)
    risers = starts + sign * ways * np.where(fits, gaps, 0)[:, None]
    ways = np.where(fits[:, None], _level(normals) * np.sign(along)[:, None], ways)
    if sign > 0:
        feet, (tops, found) = risers, _flat_beyond(collider, risers, ways, FLUSH_M, _RISE_M[1])
    else:
        tops, (feet, found) = risers + ways * PROBES_M[0], _flat_beyond(collider, risers, -ways, -_RISE_M[1], 0)
    following = replace(steps, tops=tops, feet=feet, ways=ways)
    fits &= found & (following.rises > 0.45 * rises) & (following.rises < 2.2 * rises)
    # The tread between them must not be a ramp or a gap.
    fits &= np.abs(drop(collider, (starts + risers) / 2, FLUSH_M, FLUSH_M)) < FLUSH_M
    fits[fits] = _treadable(collider, following[fits])
    return following, np.where(fits, runs, 0)


def steps_in_flights(collider: Collider, corners: Array, normals: Array) -> Steps:
    """The steps of these triangles that are among three or more like ones."""
    steps = _single_steps(collider, corners, normals)
    # The two treads below each step, its own, and the one above.
    runs = np.zeros((4, len(steps.tops)))
    for sign, near, far in ((-1, 1, 0), (1, 2, 3)):
        following, runs[near] = _next_steps(collider, steps, sign)
        runs[far, runs[near] > 0] = _next_steps(collider, following[runs[near] > 0], sign)[1]
    shorter, longer = np.minimum(runs[:-1], runs[1:]), np.maximum(runs[:-1], runs[1:])
    is_long = longer > np.maximum(USUAL_RUN_M, _FLATTEST * steps.rises)
    alike = longer < shorter * np.where(is_long, _UNLIKE_LONG_RUNS, _UNLIKE_RUNS)
    return replace(steps, runs=runs[2] * alike[1:].any(axis=0))[np.flatnonzero(alike.any(axis=0))]
