"""Where one can stand and walk: a graph of floor cells, with as many storeys as the level has."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from paintover.clips.scenarios.nearby_solids import solids_between
from paintover.clips.scenarios.site import SurveyedLevel
from paintover.clips.scenarios.voxels import Voxels
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array

STEP_M, HEADROOM_M = 0.55, 1.9
_REACH_M = 52.0
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


class NavGrid:
    """The level within 52 m of its middle, or of the `landmarks` that a scenario names. A level file needs one.

    A node is a place to stand. `clearance_m` is its distance from any wall or drop, `region` numbers the parts that
    cannot be reached from one another, and `beside` gives the node on each of its four sides, or -1.
    """

    def __init__(self, site: SurveyedLevel, landmarks: Sequence[Array] = ()) -> None:
        low, high = _bounds(site, landmarks)
        self.voxels = Voxels(solids_between(site.scene, low - 1, high + 1) if site.scene else site.solids, low, high)
        self.cell_m, self._rows = float(self.voxels.pitch[0]), self.voxels.solid.shape[1]
        self._cells, heights = self._floors(site)
        if not len(heights):
            raise PaintoverError(
                f"The level {site.level} has no floor with {HEADROOM_M} m of headroom. "
                "Check that it is upright and in scale, and build its navigation mesh."
            )
        column, row = np.divmod(self._cells, self._rows)
        self.points = np.stack([column + 0.5, 0 * heights, row + 0.5], 1) * self.voxels.pitch + self.voxels.origin
        self.points[:, 1] = heights
        self.beside = np.stack([self._neighbours(column + dx, row + dz) for dx, dz in _SIDES], axis=1)
        self._graph = self._linked()
        self.region: Array = connected_components(self._graph, directed=False)[1]
        edge = np.flatnonzero((self.beside < 0).any(axis=1))
        self.clearance_m: Array = dijkstra(self._graph, indices=edge, min_only=True).round(6) + self.cell_m / 2
        self.built_up = self._built_up()
        self._tree = KDTree(self.points)

    def _floors(self, site: SurveyedLevel) -> tuple[Array, Array]:
        solid = self.voxels.solid_floors
        walkable = self.voxels.floors_of(site.walkable) if len(site.walkable) else solid
        # A navigation mesh floats a little off its floor, so where the floor itself is known, that gives the height.
        rows = np.concatenate([np.c_[solid, np.zeros(len(solid))], np.c_[walkable, np.ones(len(walkable))]])
        cell, height, is_walkable = rows[np.lexsort((rows[:, 1], rows[:, 0]))].T
        if not len(cell):
            return cell, height
        starts = np.flatnonzero(np.r_[True, (np.diff(cell) > 0) | (np.diff(height) > STEP_M)])
        floor = np.maximum.reduceat(np.where(is_walkable, -np.inf, height), starts)
        floor = np.where(np.isfinite(floor), floor, np.maximum.reduceat(height, starts))
        cells = cell[starts].astype(np.int64)
        kept = np.maximum.reduceat(is_walkable, starts) > 0
        kept &= self.voxels.has_room(cells, floor + STEP_M - 0.2, floor + HEADROOM_M)
        return cells[kept], floor[kept]

    def _neighbours(self, column: Array, row: Array) -> Array:
        cells = np.where((row >= 0) & (row < self._rows), column * self._rows + row, -1)
        first, end = np.searchsorted(self._cells, cells), np.searchsorted(self._cells, cells, "right")
        found, climb = np.full(len(cells), -1), max(STEP_M, 0.9 * self.cell_m)
        for storey in range(int((end - first).max())):
            other = np.minimum(first + storey, len(cells) - 1)
            fits = (first + storey < end) & (np.abs(self.points[other, 1] - self.points[:, 1]) <= climb)
            found[fits] = other[fits]
        return found

    def _linked(self) -> csr_array:
        padded = np.vstack([self.beside, [-1] * 4])
        corners = [(padded[self.beside[:, a], b], padded[self.beside[:, b], a]) for a in (0, 1) for b in (2, 3)]
        ends = np.c_[self.beside, np.stack([np.where(one == other, one, -1) for one, other in corners], axis=1)]
        start, side = np.nonzero(ends >= 0)
        end = ends[start, side]
        lengths = np.where(side < 4, 1, np.sqrt(2)) * self.cell_m
        return csr_array((lengths, (start, end)), shape=(len(ends),) * 2)

    def _built_up(self) -> Array:
        """How much there is around each node to look at: 1 among buildings, and 0 on an empty plain."""
        walls = np.zeros(self.voxels.solid.shape[:2])
        walls.flat[self._cells[(self.beside < 0).any(axis=1)]] = 1
        rim = int(1.5 / self.cell_m) + 2
        walls[:rim] = walls[-rim:] = walls[:, :rim] = walls[:, -rim:] = 0
        density = gaussian_filter(walls, 7 / self.cell_m, mode="constant").flat[self._cells]
        return np.asarray(np.minimum((density + 1e-6) / (np.percentile(density, 70) + 1e-6), 1).round(4))

    def nearest(self, point: Array) -> tuple[int, float]:
        """The node nearest a point, and how far it is."""
        distance, node = self._tree.query(point)
        return int(node), float(distance)

    def around(self, point: Array, radius_m: float) -> Array:
        return np.array(self._tree.query_ball_point(point, radius_m, return_sorted=True), np.int64)

    def distances(self, node: int, limit_m: float = np.inf) -> Array:
        """How far each node is from this one, on foot."""
        return np.asarray(dijkstra(self._graph, indices=node, limit=limit_m))

    def towards(self, node: int, width_m: float, avoided: Array | None = None) -> Array:
        """For every node, the next on a way to this one that keeps to open, level ground; negative if there is none."""
        graph = self._graph.copy()
        climbs = np.abs(np.repeat(self.points[:, 1], np.diff(graph.indptr)) - self.points[graph.indices, 1])
        cost = 5 - 4 * self.built_up + (width_m / self.clearance_m) ** 2 + (0 if avoided is None else 30 * avoided)
        graph.data = graph.data * cost[graph.indices] + 8 * climbs
        return np.asarray(dijkstra(graph, indices=node, return_predecessors=True)[1])

    def slide(self, node: int, start: Array, end: Array, radius_m: float) -> tuple[int, Array]:
        """Walk from `start`, on `node`, as far towards `end` as walls allow, sliding along them."""
        at, half = start.copy(), self.cell_m / 2
        steps = int(np.abs(end - start)[::2].max() / half) + 1
        for _ in range(steps):
            for axis in (0, 2):
                moved = at[axis] + (end[axis] - start[axis]) / steps
                beyond = moved - self.points[node, axis]
                if abs(beyond) > half:
                    other = int(self.beside[node, axis + int(beyond < 0)])
                    if other < 0 or self.clearance_m[other] < min(radius_m, self.clearance_m[node]):
                        continue
                    node = other
                at[axis] = moved
        return node, at


def _middle(site: SurveyedLevel) -> Array:
    """The quartiles find the built-up part, where the mean would be drawn off by a sky box or distant hills."""
    floors = np.unique((site.walkable if len(site.walkable) else site.solids).reshape(-1, 3), axis=0)
    return np.asarray(np.percentile(floors, (25, 75), axis=0).mean(axis=0).round(1))


def _bounds(site: SurveyedLevel, landmarks: Sequence[Array]) -> tuple[Array, Array]:
    points = np.vstack(landmarks or [_middle(site)])
    reach = np.array([_REACH_M, 30, _REACH_M])
    low = np.maximum(points.min(axis=0) - reach, site.bounds[0] - 1)
    return low, np.maximum(np.minimum(points.max(axis=0) + reach, site.bounds[1] + 1), low + 1)
