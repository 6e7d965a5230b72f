"""A camera path that shows a level without anyone steering."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.csgraph import connected_components, dijkstra

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.levels import body
from paintover.levels.collision import UP, Collider, collider_of
from paintover.levels.navigation import CELL_M, FloorGraph, floor_graph
from paintover.levels.scene import Scene, SceneCamera
from paintover.levels.spawn import standing_starts, start_pose
from paintover.levels.standing import compass, headings, pose_of, view_quality, yaw_of

LONGEST_TOUR_S = 3600.0
_SPEED_M_S = 2.2
_SAMPLE_S = 0.125
_GOALS = 300
_ROOMY_M2 = 60.0
_YAWS = 48
_COMFORT_M = 0.9
_HEADROOM_M = 0.2
_RELAXATIONS = 24


def _route(collider: Collider, graph: FloorGraph, length_m: float) -> Array:
    """Places on the floor. Each leg goes to somewhere far from all seen so far, with something near it to look at."""
    count = len(graph.places)
    goals = np.random.default_rng(0).permutation(count)[:_GOALS]
    nearby = collider.cast((graph.places[goals] + UP * body.EYE_M)[:, None], headings(compass(12)), 15.0)
    effort = 1 + 1.5 / np.minimum(graph.clearances, 2.0) ** 2 + 30 * np.isin(graph.kinds, ("water", "lava"))
    appeal = (0.05 + nearby.found.mean(axis=1)) ** 2 / effort[goals]
    # A drop may lead into a pit, which is no place to spend the rest of the tour.
    _, regions = connected_components(graph.lengths, connection="strong")
    appeal *= np.sqrt(np.bincount(regions)[regions[goals]])
    path, walked_m, recent = [0], 0.0, 600
    while walked_m < length_m:
        unseen_m = dijkstra(graph.lengths, directed=False, indices=path[-recent:], min_only=True)
        costs = graph.lengths.copy()
        costs.data *= (effort * np.where(unseen_m < 1.5, 2, 1))[costs.indices]
        away, previous = dijkstra(costs, indices=path[-1], return_predecessors=True)
        scores = appeal * (np.minimum(unseen_m[goals], 25) + 0.01 * np.minimum(away[goals], 50))
        scores[~np.isfinite(away[goals]) | (away[goals] == 0)] = 0
        if not scores.any():
            break
        leg = [int(goals[scores.argmax()])]
        while leg[-1] != path[-1]:
            leg.append(int(previous[leg[-1]]))
        walked_m += float(np.linalg.norm(np.diff(graph.places[leg], axis=0), axis=1).sum())
        path += leg[-2::-1]
    return np.asarray(graph.places[path])


def _paced(route: Array, times: Array) -> Array:
    """It starts from rest."""
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    reached = _SPEED_M_S * (times - 0.7 * (1 - np.exp(-times / 0.7)))
    return np.stack([np.interp(reached, along, axis) for axis in route.T], axis=1)


def _blocked(collider: Collider, starts: Array, ends: Array) -> Array:
    return collider.cast(starts, ends - starts, 1.0, solid=True).found


def _relaxed(collider: Collider, eyes: Array) -> Array:
    """Rounds the corners while walls push back. No move may cross a surface, or put one between two samples."""
    ways = np.vstack([headings(compass(12)), UP])
    comfort = np.append(np.full(12, _COMFORT_M), _HEADROOM_M)
    for left in reversed(range(_RELAXATIONS)):
        distances = collider.cast(eyes[:, None], ways, comfort, solid=True).distance_m
        nearness = np.maximum(1 - distances / comfort, 0) ** 2
        moved = gaussian_filter1d(eyes - 0.12 * nearness @ ways, 0.9 if left else 1.2, axis=0, mode="nearest")
        moved[0], moved[-1] = eyes[0], eyes[-1]
        held = _blocked(collider, eyes, eyes + 1.5 * (moved - eyes))
        while True:
            moved[held] = eyes[held]
            cut = _blocked(collider, moved[:-1], moved[1:])
            more = (np.append(cut, False) | np.insert(cut, 0, False)) & ~held
            if not more.any():
                break
            held |= more
        eyes = moved
    return eyes


def _gaze(collider: Collider, eyes: Array, first_yaw: float) -> Array:
    """The yaws that best trade a deep view, and looking where it is going, against turning."""
    yaws, samples = compass(_YAWS), np.arange(len(eyes))
    ahead = eyes[np.minimum(samples + 12, len(eyes) - 1)] - eyes
    rewards = view_quality(collider, eyes, _YAWS) + 0.08 * ahead @ headings(yaws).T
    turns = np.array([0, -1, 1, -2, 2])
    sources = (np.arange(_YAWS)[:, None] - turns) % _YAWS
    totals = np.where(np.arange(_YAWS) == round(first_yaw / yaws[1]) % _YAWS, 0, -np.inf)
    choices = []
    for reward in rewards[1:]:
        options = totals[sources] - 0.12 * turns**2
        choices.append(options.argmax(axis=1))
        totals = options.max(axis=1) + reward
    facing, turned = int(totals.argmax()), []
    for choice in reversed(choices):
        turned.append(turns[choice[facing]])
        facing = sources[facing, choice[facing]]
    smooth = gaussian_filter1d(np.cumsum([0.0, *reversed(turned)]) * yaws[1], 3.5, mode="nearest")
    return np.asarray(first_yaw + smooth - smooth[0] * np.exp(-samples / 6))


def _roomy_start(scene: Scene, starts: Iterable[Array]) -> tuple[Array, FloorGraph]:
    """The first that leads somewhere, else one with twice the room. A game may start its player in a cell."""
    tried = []
    for start in starts:
        tried.append((start, floor_graph(collider_of(scene), start[:3, 3] - UP * body.EYE_M)))
        if len(tried[-1][1].places) * CELL_M**2 >= _ROOMY_M2:
            return tried[-1]
    if not tried:
        return _roomy_start(scene, [start_pose(scene)])
    return max(tried, key=lambda each: int(np.log2(len(each[1].places) / len(tried[0][1].places))))


def automatic_tour(scene: Scene, duration_s: float = 30.0, *, start: Array | None = None) -> SceneCamera:
    """A walk at eye height from `start`, a standing `world_from_camera`, or from the level's own start."""
    if not 0 < duration_s <= LONGEST_TOUR_S:
        raise PaintoverError(f"A tour cannot last {duration_s:g} s. Give a time above 0, up to {LONGEST_TOUR_S:g} s.")
    collider = collider_of(scene)
    start, graph = _roomy_start(scene, standing_starts(scene) if start is None else [start])
    times = np.arange(math.ceil(duration_s / _SAMPLE_S) + 16) * _SAMPLE_S
    eyes = _relaxed(collider, _paced(_route(collider, graph, _SPEED_M_S * times[-1]), times) + UP * body.EYE_M)
    yaws = _gaze(collider, eyes, yaw_of(start))
    # It looks a little up and down the stairs that it takes.
    climbs = np.einsum("sk,sk->s", np.gradient(eyes, axis=0), headings(yaws)) * np.gradient(eyes[:, 1])
    pitches = gaussian_filter1d(0.4 * climbs / (_SPEED_M_S * _SAMPLE_S) ** 2, 6.0, mode="nearest")
    pitches += np.arcsin(np.clip(start[1, 2], -1, 1)) * (np.exp(-times) if len(graph.places) > 1 else 1)
    path = CubicSpline(times, np.column_stack([eyes, yaws, pitches]))

    def pose_at(time_s: float) -> Array:
        *eye, yaw, pitch = path(min(max(time_s, 0.0), duration_s))
        return pose_of(np.array(eye), yaw, pitch)

    return SceneCamera("tour", pose_at, duration_s, fov_y=math.radians(60))
