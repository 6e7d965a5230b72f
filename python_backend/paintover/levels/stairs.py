"""Marks the faces of a level that make up its flights of stairs."""

import numpy as np
from scipy.spatial import KDTree

from paintover.core.frame import Array
from paintover.levels.collision import UP, Collider
from paintover.levels.facets import Facets
from paintover.levels.flights import FLAT, FLUSH_M, PROBES_M, USUAL_RUN_M, Steps, drop, steps_in_flights

_WIDEST_TREAD_M = 8.0
_CELL_M = 0.25


def find_stairs(collider: Collider, facets: Facets) -> Array:
    """Which triangles are the treads and risers of a flight. Landings are floor, and its sides are wall."""
    steps = steps_in_flights(collider, facets.corners, facets.normals)
    marked = np.zeros(facets.count, bool)

    # A riser that is one face with a taller wall stays wall.
    risers = facets.ids[steps.triangles]
    low, inner = facets.tops[risers] < steps.tops[:, 1] + FLUSH_M, steps[steps.runs > 0]
    marked[risers[low & (steps.runs > 0)]] = True
    marked[_ending_near(inner, facets, risers[low & (steps.runs == 0)])] = True

    treads = _facets_at(facets, inner.tops)
    marked[treads[facets.widths[treads] < _WIDEST_TREAD_M]] = True
    highest = steps[steps.runs == 0]
    goes_on = np.abs(drop(collider, highest.tops + highest.ways * USUAL_RUN_M, 0.3, 0.1)) < FLUSH_M
    last = _facets_at(facets, highest.tops[~goes_on])
    marked[_ending_near(inner, facets, last[facets.widths[last] < USUAL_RUN_M])] = True

    pieces = _pieces_of(steps, facets, ~marked)
    marked |= facets.total(facets.areas * pieces) > 0.6 * facets.total(facets.areas)
    return np.asarray(marked[facets.ids])


def _ending_near(steps: Steps, facets: Facets, candidates: Array) -> Array:
    """The facets that lie wholly beside these steps. A ledge may start at a top step and run far beyond it."""
    triangles = np.flatnonzero(np.isin(facets.ids, candidates))
    if not len(triangles) or not len(steps.tops):
        return np.zeros(0, int)
    distances, nearest = KDTree(steps.tops).query(facets.corners[triangles])
    strays = (distances > steps.widths[nearest] + 2 * USUAL_RUN_M).any(axis=1)
    return np.setdiff1d(candidates, facets.ids[triangles[strays]])


def _pieces_of(steps: Steps, facets: Facets, among: Array) -> Array:
    """Which triangles lie in a step's tread or riser, or carry it on as far as the corner of a flight that wraps.

    A bevelled step has several faces, and so has one that was built of blocks.
    """
    found = np.zeros(len(facets.ids), bool)
    low = facets.tops - facets.bottoms < steps.rises.max(initial=-1) + FLUSH_M
    if not len(triangles := np.flatnonzero((among & low)[facets.ids])):
        return found
    # One step to a cell bounds the work on finely cut stairs.
    steps = steps[np.argsort(-steps.widths)]
    cells = np.rint(np.hstack([steps.tops / (_CELL_M, FLUSH_M, _CELL_M), steps.ways * 2]))
    steps = steps[np.unique(cells, axis=0, return_index=True)[1]]
    reach, stretch = steps.widths / 2 + 2 * (steps.runs + _CELL_M), np.array([1, 4, 1])
    radii = np.linalg.norm([reach, steps.runs + PROBES_M[-1], 2 * steps.rises], axis=0)
    middles = steps.tops - UP * steps.rises[:, None] / 2
    near = KDTree(facets.centres[triangles] * stretch).query_ball_point(middles * stretch, radii)
    pairs = np.repeat(np.arange(len(near)), [len(each) for each in near])
    triangles, steps = triangles[[index for each in near for index in each]], steps[pairs]

    offsets, normals, ids = facets.centres[triangles] - steps.tops, facets.normals[triangles], facets.ids[triangles]
    ahead, facing = (np.einsum("pk,pk->p", each, steps.ways) for each in (offsets, normals))
    aside = np.abs(np.cross(offsets, steps.ways)[:, 1])
    flat = np.abs(normals[:, 1]) > FLAT
    in_tread = flat & (np.abs(offsets[:, 1]) < FLUSH_M) & (steps.runs > 0) & (ahead > -PROBES_M[0])
    in_riser = (
        ~flat
        & (np.abs(facing) > 0.6 * np.hypot(normals[:, 0], normals[:, 2]))
        & (facets.tops[ids] < steps.tops[:, 1] + FLUSH_M)
        & (facets.bottoms[ids] > steps.feet[:, 1] - FLUSH_M)
        & (ahead > np.einsum("pk,pk->p", steps.feet - steps.tops, steps.ways))
    )
    found[triangles[(in_tread | in_riser) & (ahead < steps.runs + FLUSH_M) & (aside < reach[pairs])]] = True
    return found


def _facets_at(facets: Facets, points: Array) -> Array:
    """The level facets that hold these points. Where brushes overlap there are several."""
    flat = np.flatnonzero(np.abs(facets.normals[:, 1]) > FLAT)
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
    inside = ((turns >= 0).all(axis=1) | (turns <= 0).all(axis=1)) & (np.abs(spokes[:, 0, 1]) < FLUSH_M)
    return np.asarray(facets.ids[triangles[inside]])
