"""Lines to travel along: an engine's spline, a way through markers, or a circuit that the level itself suggests."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.spatial import KDTree

from paintover.clips.scenarios.nav_grid import NavGrid
from paintover.core.frame import Array

_SAMPLE_M = 0.25


class Route:
    """Measured in metres along it. An open route stops at its ends, and a closed one goes round."""

    def __init__(self, points: Array, closed: bool, ground: NavGrid, rounding_m: float) -> None:
        points = np.concatenate([points, points[:1]]) if closed else points
        marks = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
        self.closed, self.length_m = closed, max(float(marks[-1]), _SAMPLE_M)
        self._marks = np.linspace(0, self.length_m, round(self.length_m / _SAMPLE_M) + 2)
        self.points = np.stack([np.interp(self._marks, marks, axis) for axis in points.T], axis=1)
        self.points = self._smoothed(self.points, rounding_m)
        nodes = np.array([ground.nearest(point)[0] for point in self.points])
        apart = self.points - ground.points[nodes]
        # A spline drawn a little above or below a floor means that floor; one well clear of any is flown as drawn.
        grounded = (np.abs(apart[:, 1]) < 1.5) & (np.hypot(apart[:, 0], apart[:, 2]) < 2 * ground.cell_m)
        self.points[:, 1] = self._smoothed(np.where(grounded, ground.points[nodes, 1], self.points[:, 1]), 0.2)
        self.nodes, self._grounded = nodes, grounded
        room = minimum_filter1d(np.where(grounded, ground.clearance_m[nodes], 10.0), 17, mode="nearest")
        self._room = self._smoothed(room, 0.8)
        self._tangents = self._smoothed(np.gradient(self.points, axis=0), 0.7)

    def _smoothed(self, values: Array, sigma_m: float) -> Array:
        mode = "wrap" if self.closed else "nearest"
        return np.asarray(gaussian_filter1d(values, sigma_m / _SAMPLE_M, axis=0, mode=mode))

    def _read(self, values: Array, along_m: float) -> Array:
        along_m = along_m % self.length_m if self.closed else min(max(along_m, 0), self.length_m)
        place = along_m / self._marks[1]
        first = min(int(place), len(values) - 2)
        return np.asarray(values[first] + (place - first) * (values[first + 1] - values[first]))

    def at(self, along_m: float) -> Array:
        return self._read(self.points, along_m)

    def heading(self, along_m: float) -> float:
        x, _, z = self._read(self._tangents, along_m)
        return float(np.arctan2(x, z))

    def room_m(self, along_m: float) -> float:
        """How far one can step aside."""
        return float(self._read(self._room, along_m))

    def is_grounded(self, along_m: float) -> bool:
        return bool(self._read(self._grounded.view(np.uint8).astype(np.int8), along_m) > 0.99)

    def distance_to(self, points: Array) -> Array:
        return np.asarray(KDTree(self.points).query(points)[0])


def way(ground: NavGrid, start: int, end: int, width_m: float, avoided: Array | None = None) -> list[int] | None:
    """The nodes from one to another, or None if it cannot be walked."""
    onward, nodes = ground.towards(end, width_m, avoided), [start]
    while nodes[-1] != end:
        if (node := int(onward[nodes[-1]])) < 0:
            return None
        nodes.append(node)
    return nodes


def through(ground: NavGrid, stops: Sequence[int], width_m: float) -> Route:
    """The stops must share a region. Ending on the first stop closes the route."""
    nodes = [node for start, end in pairwise(stops) for node in way(ground, start, end, width_m) or []]
    return Route(ground.points[nodes], len(stops) > 2 and stops[0] == stops[-1], ground, 0.7)


def open_place(ground: NavGrid, rng: Generator) -> int:
    """A roomy node of the largest region, with scenery around it."""
    # Area alone would choose the flat top of a walled level's sky box, or the plain outside its walls.
    worth = np.bincount(ground.region, np.minimum(ground.clearance_m, 1.5) * (ground.clearance_m < 4))
    nodes = np.flatnonzero(ground.region == worth.argmax())
    weight = np.minimum(ground.clearance_m[nodes], 4.5) ** 5 * (ground.built_up[nodes] + 1e-3) ** 8
    return int(rng.choice(nodes, p=weight / weight.sum()))


def room_near(ground: NavGrid, node: int) -> int:
    """The nearest node with room around it, within a few steps. A player may start with their back to a wall."""
    distances = ground.distances(node, 4.0)
    near = np.flatnonzero(np.isfinite(distances))
    return int(near[(np.minimum(ground.clearance_m[near], 1.5) - 0.1 * distances[near]).round(4).argmax()])


def circuit(ground: NavGrid, start: int, width_m: float, rng: Generator) -> Route:
    """Out to a roomy place some 60 m away, and back by another way if there is one."""
    distances = ground.distances(start, 60.0)
    reached = np.flatnonzero(np.isfinite(distances))
    scenic = (ground.built_up[reached] + 1e-3) ** 8
    weight = np.minimum(ground.clearance_m[reached], 3.5) ** 4 * (distances[reached] + 1) ** 4 * scenic
    end = int(rng.choice(reached, p=weight / weight.sum()))
    out = way(ground, start, end, width_m) or [start]
    avoided = np.isfinite(KDTree(ground.points[out]).query(ground.points, distance_upper_bound=width_m + 2)[0])
    back = way(ground, end, start, width_m, avoided) or []
    return Route(ground.points[out + back], True, ground, 1.2)
