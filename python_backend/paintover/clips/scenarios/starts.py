"""Where each clip of a level file begins, if its scenario names no place."""

from functools import lru_cache

import numpy as np
from scipy.spatial import KDTree

from paintover.core.frame import Array
from paintover.levels import body
from paintover.levels.collision import UP, Collider, collider_of
from paintover.levels.navigation import CELL_M, FloorGraph, floor_graph
from paintover.levels.scene import Scene
from paintover.levels.spawn import standing_starts, start_pose
from paintover.levels.standing import compass, headings
from paintover.levels.tours import automatic_tour

_STARTS, _MAX_FLOODS, _CANDIDATES = 256, 4, 1000
_ROOMY_M2, _VAST_M2 = 60.0, 2500.0


def _area_m2(graph: FloorGraph) -> float:
    return len(graph.places) * CELL_M**2


def _scenic(collider: Collider, graph: FloorGraph) -> Array:
    """Some of its places that are dry and clear of walls, with something near them to look at."""
    places = graph.places[(graph.clearances >= 1) & ~np.isin(graph.kinds, ("water", "lava", "roof"))]
    places = places[:: len(places) // _CANDIDATES + 1]
    around = collider.cast((places + UP * body.EYE_M)[:, None], headings(compass(12)), 15.0).found.mean(axis=1)
    return np.asarray(places[around >= 0.6 * around.max(initial=0)])


@lru_cache(maxsize=1)
def _first(scene: Scene) -> Array:
    """The level's own start, or if that leads nowhere, the next that does."""
    is_standing = next(standing_starts(scene), None) is not None
    pose = automatic_tour(scene, 0.1).pose_at(0) if is_standing else start_pose(scene)
    return np.asarray(pose[:3, 3] - UP * body.EYE_M)


@lru_cache(maxsize=1)
def _spread(scene: Scene) -> Array:
    """Places that can be walked to from the level's starts, each as far as can be from those before it."""
    collider, first = collider_of(scene), _first(scene)
    # The last of the standing starts is only a guess at a floor, and no player may be able to get there.
    pending = [first, *(pose[:3, 3] - UP * body.EYE_M for pose in list(standing_starts(scene))[:-1])]
    places, floods = first[None], 0
    while pending and floods < _MAX_FLOODS:
        graph, floods = floor_graph(collider, pending.pop(0)), floods + 1
        reached = KDTree(graph.places)
        pending = [feet for feet in pending if reached.query(feet)[0] > 1]
        if len(scenic := _scenic(collider, graph)) and (floods == 1 or _area_m2(graph) >= _ROOMY_M2):
            if _area_m2(graph) >= _VAST_M2:  # A flood has a limit, so the floor may go on.
                pending.append(scenic[KDTree(places).query(scenic)[0].argmax()])
            places = np.vstack([places, scenic])
    chosen, apart_m = [0], np.full(len(places), np.inf)
    while len(chosen) < min(_STARTS, len(places)):
        apart_m = np.minimum(apart_m, np.linalg.norm(places - places[chosen[-1]], axis=1).round(2))
        chosen.append(int(apart_m.argmax()))
    return np.asarray(places[chosen])


def start_of(scene: Scene, clip: int) -> Array:
    """A point on the floor. Clip 0 has the level's own start, and the rest are spread over the level."""
    return np.asarray(_spread(scene)[clip % len(_spread(scene))] if clip else _first(scene)).round(3)
