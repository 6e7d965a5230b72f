"""Random levels, suns and cameras for training and evaluation."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from paintover.core.camera import look_at
from paintover.core.frame import Array, Camera, Vec3
from paintover.sandbox.generate import town, yard
from paintover.sandbox.level import Level
from paintover.sandbox.shapes import rotation
from paintover.sandbox.simulation import Simulation, perspective

FIRST_TRAINING_SEED = 10_000
"""Levels below this seed are never trained on; the demo and the evaluation use them."""


def training_level(number: int, yard_share: float = 0.3) -> Level:
    seed = FIRST_TRAINING_SEED + number
    return (yard if np.random.default_rng(seed).random() < yard_share else town)(seed)


def direction(azimuth: float, elevation: float) -> Array:
    return np.array((np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)))


def random_sun(rng: Generator) -> Vec3:
    x, y, z = direction(rng.uniform(0, 2 * np.pi), rng.uniform(0.55, 1.15))
    return x, y, z


def any_sun(rng: Generator) -> Vec3:
    """Often straight overhead, where an engine's new light points, so that no wall is lit."""
    x, y, z = direction(rng.uniform(0, 2 * np.pi), min(rng.uniform(0.5, 2.0), 1.565))
    return x, y, z


def random_camera(simulation: Simulation, time_s: float, size: tuple[int, int], rng: Generator) -> Camera:
    """First person, third person, orbiting or top-down, aimed near an actor."""
    focus = simulation.actors[rng.integers(len(simulation.actors))].at(time_s).world_from_entity[:3, 3]
    kinds = (((-0.03, 0.15), (2.5, 9)), ((0.1, 0.5), (3, 12)), ((0.25, 0.8), (8, 30)), ((0.9, 1.55), (8, 26)))
    kind = rng.choice(4, p=(0.25, 0.4, 0.25, 0.1))
    elevation, distance = (rng.uniform(*bounds) for bounds in kinds[kind])
    eye = focus + (0, 0.6, 0) + distance * direction(rng.uniform(0, 2 * np.pi), elevation)
    aim = focus + rng.normal((0, 0.06 * distance, 0), 0.14 * distance)
    camera = perspective(size, rng.uniform(55, 105), look_at(eye, aim))
    if kind >= 2 and rng.random() < 0.1:
        return replace(camera, fx=camera.fx / distance, fy=camera.fy / distance, orthographic=True)
    return camera


def nudged(camera: Camera, rng: Generator, amount: float) -> Camera:
    """The camera a moment later."""
    pose = camera.world_from_camera.copy()
    pose[:3, :3] = rotation(rng.normal(0, 0.008 * amount)) @ pose[:3, :3] @ rotation(0, rng.normal(0, 0.003 * amount))
    pose[:3, 3] += rng.normal(0, 0.05 * amount, 3) * (1, 0.3, 1)
    return replace(camera, world_from_camera=pose)


def is_open_view(depth: Array) -> bool:
    """False for a camera inside a house or against a wall."""
    return bool((depth > 3.0).mean() > 0.5 and (depth > 10.0).mean() > 0.03)
