"""The floor that can be reached on foot from one place, as a graph of grid cells. It costs by what is near."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from paintover.core.frame import Array
from paintover.levels import body
from paintover.levels.collision import UP, Collider

CELL_M = 0.5
_MAX_CELLS = 12_000
# With these cells, one line of the grid always fits through a doorway of 0.8 m.
_HALF_WIDTH_M = 0.14
_DEEPEST_DROP_M = 1.3
_WAYS = np.array([(1.0, 0, 0), (0, 0, 1.0), (-1.0, 0, 0), (0, 0, -1.0)])


@dataclass(frozen=True, eq=False)
class FloorGraph:
    """Cell 0 is the start. `lengths` is the metres of each one-way link, and `clearances` those to an edge or wall."""

    places: Array
    lengths: csr_array
    clearances: Array
    kinds: Array


def _neighbours(collider: Collider, places: Array) -> tuple[Array, Array, Array]:
    """Where half a metre's walk each way ends, whether it can be walked, and what is underfoot there."""
    starts = places[:, None] + 0 * _WAYS
    ends, passable = starts, np.ones(starts.shape[:2], bool)
    for _ in range(2):
        above = ends + _WAYS * CELL_M / 2 + UP * body.STEP_M
        hits = collider.cast(above, -UP, body.STEP_M + _DEEPEST_DROP_M, solid=True)
        ends = above - UP * np.where(hits.found, hits.distance_m, 0)[..., None]
        passable &= hits.found
    passable &= np.abs(collider.normals(hits)[..., 1]) >= body.LEVEL_ENOUGH
    passable &= ~collider.cast(ends + UP * 0.05, UP, body.HEIGHT_M - 0.05, solid=True).found
    side = np.cross(_WAYS, UP) * _HALF_WIDTH_M
    onward = ends - starts
    onward[..., 1] = np.maximum(onward[..., 1], 0)
    for across, height_m in ((0, body.STEP_M + 0.01), (1, 1.0), (-1, 1.0), (0, body.EYE_M + 0.05)):
        origins = starts + side * across + UP * height_m
        passable[passable] = ~collider.cast(origins[passable], onward[passable], 1.2, solid=True).found
    return ends, passable, collider.kinds(hits)


def _flood(collider: Collider, feet: Array) -> tuple[Array, Array, Array]:
    """The cells, the four neighbours of each or -1, and the kind of each one's floor."""
    places, kinds, links = [feet], [""], list[list[int]]()
    columns = {(0, 0): [(float(feet[1]), 0)]}
    while len(links) < len(places):
        ends, passable, underfoot = _neighbours(collider, np.array(places[len(links) :]))
        found = np.full(passable.shape, -1)
        cells = np.rint((ends[passable] - feet)[:, ::2] / CELL_M).astype(int).tolist()
        indices = []
        for (x, z), end, kind in zip(cells, ends[passable], underfoot[passable].tolist(), strict=True):
            column, height = columns.setdefault((x, z), []), float(end[1])
            index = next((index for other, index in column if abs(other - height) < 1), -1)
            if index < 0 and len(places) < _MAX_CELLS:
                column.append((height, index := len(places)))
                places.append(end)
                kinds.append(kind)
            indices.append(index)
        found[passable] = indices
        links += found.tolist()
    return np.array(places), np.array(links), np.array(kinds)


def floor_graph(collider: Collider, feet: Array) -> FloorGraph:
    places, straight, kinds = _flood(collider, feet)
    padded = np.vstack([straight, [-1] * 4])
    one_way_round = padded[straight, [1, 2, 3, 0]]
    other_way_round = padded[np.roll(straight, -1, axis=1), [0, 1, 2, 3]]
    links = np.hstack([straight, np.where(one_way_round == other_way_round, one_way_round, -1)])
    sources, slots = np.nonzero(links >= 0)
    targets = links[sources, slots]
    metres = np.linalg.norm(places[targets] - places[sources], axis=1)
    lengths = csr_array((metres, (sources, targets)), shape=(len(places),) * 2)
    ledges = (np.abs(places[straight, 1] - places[:, None, 1]) > body.STEP_M + 0.25).any(axis=1)
    edges = np.flatnonzero((links < 0).any(axis=1) | ledges)
    clearances = dijkstra(lengths, directed=False, indices=edges, min_only=True) + CELL_M / 2
    return FloorGraph(places, lengths, clearances, kinds)
