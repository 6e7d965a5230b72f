"""Where the estimator sees level files from, in training and in measurement."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator
from paintover.core.camera import look_at
from paintover.core.frame import PROXY_COLORS, Array, Entity
from paintover.levels.body import EYE_M
from paintover.levels.collision import UP, collider_of
from paintover.levels.navigation import floor_graph
from paintover.levels.scene import Scene
from paintover.levels.spawn import standing_starts
from paintover.sandbox.shapes import rotation
from paintover.sandbox.simulation import perspective
from paintover.sandbox.stage import Shot

from tools.recipes.viewpoints import direction

_STARTS, _THIRD_PERSON_SHARE, _COMPANY_M = 2, 0.55, 14.0
_FAN = np.array([(x, y, 1.0) for x in (-0.6, -0.2, 0.2, 0.6) for y in (-0.3, 0, 0.3)])


def standing_places(scene: Scene) -> Array:
    """N x 3: floor that a player can reach. A level's other floors are roofs, and the outsides of its brushes."""
    collider = collider_of(scene)
    graphs = [floor_graph(collider, pose[:3, 3] - EYE_M * UP) for pose in islice(standing_starts(scene), _STARTS)]
    return np.concatenate([graph.places[graph.clearances > 0.5] for graph in graphs])


def _character(number: int, feet: Array, rng: Generator) -> Entity:
    pose, girth, height = np.eye(4), rng.uniform(0.6, 1.0), rng.uniform(1.6, 2.0)
    pose[:3, :3], pose[:3, 3] = rotation(rng.uniform(0, 7)), feet + UP * height / 2
    return Entity(number, "character", str(rng.choice(list(PROXY_COLORS))), pose, (girth, height, girth))


def level_shots(scene: Scene, places: Array, rng: Generator, size: tuple[int, int]) -> Iterator[Shot]:
    """First and third person views, with characters standing about."""
    collider = collider_of(scene)
    while True:
        feet = places[rng.integers(len(places))]
        near = places[np.abs(np.linalg.norm(places - feet, axis=1) - _COMPANY_M / 2) < _COMPANY_M / 2 - 1.5]
        standing = list(rng.permutation(near)[: rng.integers(6)])
        eye, yaw = feet + UP * rng.uniform(1.3, 1.9), rng.uniform(0, 2 * np.pi)
        away = direction(yaw, rng.normal(0.08, 0.18))
        if rng.random() < _THIRD_PERSON_SHARE:
            # The camera is on a spring arm, which a wall shortens.
            away = direction(yaw, rng.uniform(0.1, 0.8) if rng.random() < 0.75 else rng.uniform(0.8, 1.55))
            arm_m = min(rng.uniform(2, 9), float(collider.cast(eye, away).distance_m) - 0.3)
            if arm_m < 1.5:
                continue
            eye, standing = eye + arm_m * away, [feet, *standing]
        pose = look_at(eye, eye - away + rng.normal(0, 0.06, 3))
        seen_m = collider.cast(eye, _FAN @ pose[:3, :3].T).distance_m
        if np.median(seen_m) > 2.2 and np.isinf(seen_m).mean() < 0.7:
            entities = [_character(number, place, rng) for number, place in enumerate(standing, 1)]
            yield Shot(perspective(size, rng.uniform(60, 112), pose), size, entities)
