"""The pieces that levels are made of, each built around the builder's origin with its front towards +Z."""

import numpy as np
from numpy.random import Generator

from paintover.core.frame import Array, Class
from paintover.core.surfaces import Surface
from paintover.sandbox.level import Builder
from paintover.sandbox.shapes import POSITION, box, cylinder, flat, placed, rotation, sphere

STOREY_M = 3.0


def _lumpy(mesh: Array, rng: Generator, amount: float) -> Array:
    waves = rng.normal(0, 9, (3, 4))
    points = mesh[:, POSITION] * (
        1 + amount * np.sin(mesh[:, POSITION] @ waves + rng.uniform(0, 6, 4)).mean(axis=1, keepdims=True)
    )
    return flat(points.reshape(-1, 3, 3))


def tree(b: Builder, rng: Generator, x: float, z: float, scale: float = 1.0) -> None:
    height = rng.uniform(2.2, 3.2) * scale
    b.add(placed(cylinder(0.7, 8), (x, height / 2, z), (0.45 * scale, height, 0.45 * scale)), Class.PROP)
    if rng.random() < 0.4:
        for tier in range(3):
            width = (3.6 - 0.9 * tier) * scale
            at = (x, height + (0.3 + 1.25 * tier) * scale, z)
            b.add(placed(cylinder(0.0, 10), at, (width, 2.4 * scale, width)), Class.VEGETATION)
        return
    for clump in range(3):
        at_clump = np.array((x, height + 0.9 * scale, z)) + rng.normal(0, 0.6 * scale * (clump > 0), 3)
        size = np.array((1, 0.85, 1)) * rng.uniform(2.2, 3.4) * scale
        leafy = placed(_lumpy(sphere(10), rng, 0.06), at_clump, size)
        b.add(placed(sphere(10), at_clump, size), Class.VEGETATION, finished=leafy)


def bush(b: Builder, rng: Generator, x: float, z: float) -> None:
    b.add(placed(sphere(10), (x, 0.35, z), rng.uniform(1.0, 1.7, 3)), Class.VEGETATION)


def boulder(b: Builder, rng: Generator, x: float, z: float) -> None:
    mesh = placed(_lumpy(sphere(8), rng, 0.3), (x, 0.2, z), rng.uniform(1.0, 2.4, 3))
    b.add(mesh, Class.GROUND)


def clutter(b: Builder, rng: Generator, x: float, z: float) -> None:
    if rng.random() < 0.5:
        b.add(placed(cylinder(0.9, 12), (x, 0.5, z), (0.75, 1.0, 0.75)), Class.PROP)
        return
    base = 0.0
    for side in sorted(rng.uniform(0.6, 1.1, rng.integers(1, 3)), reverse=True):
        b.add(placed(box(), (x, base + side / 2, z), (side,) * 3, rotation(rng.uniform(-0.5, 0.5))), Class.PROP)
        base += side


def lamp(b: Builder, x: float, z: float) -> None:
    b.box((x, 0, z), (0.14, 2.7, 0.14), Class.PROP)
    b.box((x, 2.7, z), (0.32, 0.42, 0.32), Class.EFFECT)
    b.add(placed(box(0, 0), (x, 3.26, z), (0.5, 0.28, 0.5)), Class.ROOF)


def stairs(b: Builder, x: float, z: float, width: float, height: float, tread: float = 0.36) -> None:
    """A flight whose top step is at `z`, descending towards +Z."""
    count = max(2, round(height / 0.2))
    for step in range(count):
        size = (width, height * (1 - step / count), tread)
        b.box((x, 0, z + (step + 0.5) * tread), size, Class.ROAD, Surface.STEP)


def gateway(b: Builder, z: float, length: float, height: float, gap: float) -> None:
    """A wall along X with a doorway through its middle."""
    for side in (-1, 1):
        b.box((side * (length + gap) / 4, 0, z), ((length - gap) / 2, height, 0.6), Class.WALL)
    b.box((0, 2.6, z), (gap + 1.2, max(height - 2.6, 0) + 0.7, 0.8), Class.WALL)


def basin(b: Builder, x: float, z: float, width: float, depth: float) -> None:
    b.box((x, 0, z), (width, 0.22, depth), Class.WATER)
    for side in (-1, 1):
        b.box((x + side * width / 2, 0, z), (0.4, 0.38, depth - 0.4), Class.ROAD, Surface.STEP)
        b.box((x, 0, z + side * depth / 2), (width + 0.4, 0.38, 0.4), Class.ROAD, Surface.STEP)


def _facade(b: Builder, rng: Generator, length: float, out: float, storeys: int, quarter: int) -> None:
    turn = rotation(quarter * np.pi / 2)

    def panel(x: float, y: float, width: float, height: float, proud: float, label: Class) -> None:
        b.add(placed(placed(box(), (x, y + height / 2, out), (width, height, 2 * proud)), turn=turn), label)

    bays = max(1, int(length / 2.5))
    door = rng.integers(bays) if quarter % 2 == 0 else -1
    panel(length / 2 - 0.1, 0, 0.34, storeys * STOREY_M, 0.07, Class.PROP)
    panel(0.1 - length / 2, 0, 0.34, storeys * STOREY_M, 0.07, Class.PROP)
    for storey in range(storeys):
        floor = storey * STOREY_M
        panel(0, floor + STOREY_M - 0.24, length, 0.24, 0.09, Class.PROP)
        for bay in range(bays):
            x = (bay + 0.5 - bays / 2) * (length - 0.6) / bays
            if storey == 0 and bay == door:
                panel(x, 0, 1.2, 2.2, 0.06, Class.PROP)
                panel(x, 2.25, 1.7, 0.14, 0.45, Class.ROOF)
            elif rng.random() < 0.8:
                panel(x, floor + 0.95, 1.05, 1.35, 0.05, Class.PROP)
                for side in (-1, 1):
                    panel(x + side * 0.22, floor + 1.08, 0.35, 1.09, 0.065, Class.EFFECT)


def house(b: Builder, rng: Generator, width: float, depth: float, storeys: int) -> None:
    height = storeys * STOREY_M
    b.box((0, 0, 0), (width, height, depth), Class.WALL)
    for quarter in range(4):
        length, across = (depth, width) if quarter % 2 else (width, depth)
        _facade(b, rng, length, across / 2, storeys, quarter)
    form = rng.random()
    if form < 0.15:
        for side in (-1, 1):
            b.box((0, height, side * (depth / 2 - 0.2)), (width, 0.7, 0.4), Class.WALL)
            b.box((side * (width / 2 - 0.2), height, 0), (0.4, 0.7, depth - 0.8), Class.WALL)
        return
    rise = depth * rng.uniform(0.38, 0.55)
    ridge = 1.0 if form < 0.6 else max(0.0, 1 - depth / width)
    b.add(placed(box(ridge, 0), (0, height + rise / 2, 0), (width + 0.9, rise, depth + 0.9)), Class.ROOF)
    if form < 0.6:
        b.add(placed(box(1, 0), (0, height + rise * 0.43, 0), (width + 1, rise * 0.86, depth * 0.86)), Class.WALL)
    b.box((width * rng.uniform(-0.3, 0.3), height, depth * 0.15), (0.7, rise + 0.5, 0.7), Class.WALL)


def tower(b: Builder, rng: Generator, x: float, z: float) -> None:
    height, width = rng.uniform(8, 13), rng.uniform(3.2, 4.4)
    b.add(placed(cylinder(1.0, 18), (x, height / 2, z), (width, height, width)), Class.WALL)
    b.add(placed(cylinder(0.0, 18), (x, height + 1.9, z), (width + 1, 3.8, width + 1)), Class.ROOF)
