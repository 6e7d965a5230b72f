"""Finds flights of stairs by climbing them with rays, so that hidden faces and winding do not matter."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from paintover.core.frame import Array
from paintover.levels.collision import UP, Collider
from paintover.levels.facets import Facets

_RISE_M = (0.07, 0.55)
_RUN_M = (0.15, 1.2)
# A tall step may have a longer run: this many times its rise.
_FLATTEST = 4.5
_SHARPEST_TURN = np.cos(np.radians(48))
_HALF_WIDTH_M = 0.28
_HEADROOM_M = 1.5
_PROBE_M = 0.06
_FLUSH_M = 0.02
_FEWEST_RISERS = 3
_WIDEST_TREAD_M = 8.0


@dataclass(frozen=True, eq=False)
class _Steps:
    """The middle of each step's front edge, the level direction that climbs it, its height, and its riser."""

    edges: Array
    ways: Array
    rises: Array
    risers: Array


def _drop(collider: Collider, points: Array, lift_m: float, reach_m: float) -> Array:
    """How far under each point the surface lies, looking down from above it."""
    return np.asarray(collider.cast(points + UP * lift_m, -UP, lift_m + reach_m).distance_m - lift_m)


def _is_tread(collider: Collider, points: Array, ways: Array) -> Array:
    """Level, wide enough for a person, and with room for one."""
    side = np.cross(ways, UP) * _HALF_WIDTH_M
    flush = np.abs(_drop(collider, np.stack([points, points + side, points - side]), 0.3, 0.1)) < _FLUSH_M
    return np.asarray(flush.all(axis=0) & ~collider.cast(points + UP * _FLUSH_M, UP, _HEADROOM_M).found)


def _steps(collider: Collider, facets: Facets) -> _Steps:
    upright = np.flatnonzero((np.abs(facets.normals[:, 1]) < 0.1) & (facets.areas > 1e-4))
    corners = facets.corners[upright]
    corners = np.take_along_axis(corners, np.argsort(corners[:, :, 1], axis=1)[:, :, None], axis=1)
    level_top = corners[:, 2, 1] - corners[:, 1, 1] < _FLUSH_M
    risers, edges = np.tile(upright[level_top], 2), np.tile(corners[level_top, 1:].mean(axis=1), (2, 1))
    ways = facets.normals[risers] * (1, 0, 1) * np.repeat([1, -1], level_top.sum())[:, None]
    rises = _drop(collider, edges - ways * _PROBE_M, _FLUSH_M, _RISE_M[1])
    kept = np.flatnonzero((rises >= _RISE_M[0]) & (rises <= _RISE_M[1]))
    kept = kept[_is_tread(collider, edges[kept] + ways[kept] * _PROBE_M, ways[kept])]
    return _Steps(edges[kept], ways[kept], rises[kept], risers[kept])


def _next_step(collider: Collider, edges: Array, ways: Array, rises: Array, sign: int) -> tuple[Array, Array, Array]:
    """The edge and direction of the like step above (1) or below (-1) each, and whether there is one."""
    longest = np.maximum(_RUN_M[1], _FLATTEST * rises)
    if sign > 0:
        hits = collider.cast(edges + UP * (rises[:, None] - 0.03), ways, longest)
        runs = hits.distance_m
    else:
        # Back towards the riser below, from beyond its foot, or from as far as the way is clear.
        treads = edges - UP * rises[:, None]
        back = np.minimum(collider.cast(treads + UP * 0.03 - ways * _PROBE_M, -ways, longest).distance_m, longest)
        hits = collider.cast(treads - UP * _FLUSH_M - ways * back[:, None], ways, back)
        runs = back - hits.distance_m
    normals = collider.normals(hits)
    along = np.einsum("sk,sk->s", normals, ways)
    fits = hits.found & (runs >= np.maximum(_RUN_M[0], 0.7 * rises)) & (np.abs(along) > _SHARPEST_TURN)
    ahead = edges + sign * (ways * np.where(fits, runs, 0)[:, None] + UP * rises[:, None])
    ways = np.where(fits[:, None], normals * (1, 0, 1) * np.sign(along)[:, None], ways)
    ahead[:, 1] -= np.clip(_drop(collider, ahead + ways * _PROBE_M, 0.15, 0.15), -0.15, 0.15)
    rise = _drop(collider, ahead - ways * _PROBE_M, _FLUSH_M, _RISE_M[1])
    fits &= (rise > 0.45 * rises) & (rise < 2.2 * rises)
    return ahead, ways, fits & _is_tread(collider, ahead + ways * _PROBE_M, ways)


def find_stairs(collider: Collider, facets: Facets) -> Array:
    """Which triangles are the treads and risers of a flight. Landings are floor, and its sides are wall."""
    steps = _steps(collider, facets)
    counts = {}
    for sign in (1, -1):
        edges, ways, going = steps.edges, steps.ways, np.ones(len(steps.edges), bool)
        counts[sign] = np.zeros(len(edges), int)
        for _ in range(_FEWEST_RISERS - 1):
            edges, ways, found = _next_step(collider, edges, ways, steps.rises, sign)
            going &= found
            counts[sign] += going
    in_flight = 1 + counts[1] + counts[-1] >= _FEWEST_RISERS
    marked = np.zeros(facets.count, bool)

    # A riser that is one face with a taller wall stays wall.
    risers = facets.ids[steps.risers]
    marked[risers[in_flight & (facets.tops[risers] < steps.edges[:, 1] + _FLUSH_M)]] = True

    below_another = in_flight & (counts[1] > 0)
    treads = _facets_at(facets, (steps.edges + steps.ways * _PROBE_M)[below_another])
    marked[treads[facets.widths[treads] < _WIDEST_TREAD_M]] = True
    last = _facets_at(facets, (steps.edges + steps.ways * _PROBE_M)[in_flight & ~below_another])
    marked[last[facets.widths[last] < _RUN_M[1]]] = True
    return np.asarray(marked[facets.ids])


def _facets_at(facets: Facets, points: Array) -> Array:
    """The level facets that hold these points. Where brushes overlap there are several."""
    flat = np.flatnonzero(np.abs(facets.normals[:, 1]) > 0.99)
    if not len(points) or not len(flat):
        return np.zeros(0, int)
    # Heights are stretched, so that a search around a triangle finds only points at its own height.
    stretch = np.array([1, 1000, 1])
    radii = np.linalg.norm(facets.corners[flat] - facets.centres[flat, None], axis=2).max(axis=1)
    tree = KDTree(points * stretch)
    close = tree.query(facets.centres[flat] * stretch, distance_upper_bound=radii.max() + 5)[0] < radii + 5
    flat, radii = flat[close], radii[close]
    near = tree.query_ball_point(facets.centres[flat] * stretch, radii + 5)
    triangles = np.repeat(flat, [len(each) for each in near])
    spokes = facets.corners[triangles] - points[[index for each in near for index in each]].reshape(-1, 1, 3)
    turns = np.cross(spokes, np.roll(spokes, -1, axis=1))[:, :, 1]
    inside = ((turns >= 0).all(axis=1) | (turns <= 0).all(axis=1)) & (np.abs(spokes[:, 0, 1]) < _FLUSH_M)
    return np.asarray(facets.ids[triangles[inside]])
