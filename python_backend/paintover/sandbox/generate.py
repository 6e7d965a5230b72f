"""Seeded procedural levels: towns, and the open yards and roofless rooms that prototypes begin with."""

from itertools import product

import numpy as np
from numpy.random import Generator

from paintover.core.frame import Array, Class
from paintover.core.surfaces import Surface
from paintover.sandbox import scenery, shapes
from paintover.sandbox.level import Builder, Level
from paintover.sandbox.shapes import placed, rotation

_STREET_M = 8.0


def _loop(x: float, z: float, half_x: float, half_z: float, corner: float) -> Array:
    """A rounded rectangle on the floor."""
    points = []
    for quarter, (sx, sz) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
        for angle in (quarter + np.linspace(0, 1, 9)) * np.pi / 2:
            px = x + sx * (half_x - corner) + corner * np.cos(angle)
            points.append((px, 0.0, z + sz * (half_z - corner) + corner * np.sin(angle)))
    return np.array(points)


def _houses(b: Builder, rng: Generator, side: float) -> None:
    centre, turn = np.array(b.origin), b.turn
    for sx, sz in product((-1, 1), repeat=2):
        width, depth = side / 2 - rng.uniform(1.2, 2.4), rng.uniform(4.8, 6.2)
        b.origin = centre + turn @ (sx * side / 4, 0, sz * (side / 2 - depth / 2 - 1.2))
        if rng.random() < 0.85:
            scenery.house(b, rng, width, depth, int(rng.choice((1, 2, 2, 3))))
            (scenery.clutter if rng.random() < 0.6 else scenery.bush)(b, rng, width * 0.4, sz * (depth / 2 + 0.6))
        else:
            scenery.tree(b, rng, 0, 0)


def _courtyard(b: Builder, rng: Generator, side: float) -> None:
    inner, height, turn = side - 3, rng.uniform(1.6, 3.8), b.turn
    b.box((0, 0, 0), (inner, 0.04, inner), Class.ROAD)
    for quarter in range(4):
        b.turn = turn @ rotation(quarter * np.pi / 2)
        scenery.gateway(b, inner / 2, inner, height, rng.uniform(1.4, 3.0))
        b.box((inner / 2, 0, inner / 2), (1.1, height + 0.7, 1.1), Class.WALL)
        (scenery.tree if rng.random() < 0.4 else scenery.clutter)(b, rng, inner / 2 - 2.2, inner / 2 - 2.2)
    scenery.basin(b, 0, 0, 4, 4)
    b.add(placed(shapes.cylinder(0.6), (0, 0.9, 0), (0.9, 1.8, 0.9)), Class.WALL)


def _park(b: Builder, rng: Generator, side: float) -> None:
    scenery.basin(b, 0, 0, side * rng.uniform(0.3, 0.5), side * rng.uniform(0.3, 0.45))
    for angle in np.linspace(0, 2 * np.pi, 11)[:-1] + rng.uniform(0, 1):
        piece = (scenery.tree, scenery.tree, scenery.bush, scenery.boulder)[rng.integers(4)]
        piece(b, rng, side * 0.41 * np.cos(angle), side * 0.41 * np.sin(angle))


def _terrace(b: Builder, rng: Generator, side: float) -> None:
    height, inner, turn = rng.uniform(1.2, 2.4), side - 9, b.turn
    b.box((0, 0, 0), (inner, height, inner), Class.WALL)
    for quarter in range(4):
        b.turn = turn @ rotation(quarter * np.pi / 2)
        if quarter == 0 or rng.random() < 0.7:
            scenery.stairs(b, 0, inner / 2, rng.uniform(2.5, 5.5), height, rng.uniform(0.3, 0.38))
        scenery.bush(b, rng, inner / 2 + 1.5, inner / 2 + 1.5)
    scenery.tower(b, rng, 0, 0)


def _countryside(b: Builder, rng: Generator, half: float) -> None:
    b.origin, b.turn = (0, 0, 0), np.eye(3)
    for angle in rng.uniform(0, 2 * np.pi, 36):
        direction = np.array((np.cos(angle), np.sin(angle)))
        x, z = direction / np.abs(direction).max() * (half + rng.uniform(3, 14))
        scenery.tree(b, rng, x, z, rng.uniform(1, 1.6))
    for angle in rng.uniform(0, 2 * np.pi, 9):
        distance, width = rng.uniform(150, 240), rng.uniform(90, 150)
        at = (distance * np.cos(angle), -width * 0.04, distance * np.sin(angle))
        b.add(placed(shapes.sphere(18), at, (width, width * rng.uniform(0.25, 0.45), width)), Class.GROUND)


def town(seed: int) -> Level:
    """Nine blocks between streets. The middle block's loop is the first footpath."""
    rng = np.random.default_rng([seed, 1])
    b, side = Builder(), rng.uniform(16, 20)
    pitch = side + _STREET_M
    half = 1.5 * pitch + _STREET_M / 2
    b.box((0, -1.05, 0), (2000, 1, 2000), Class.GROUND)
    b.box((0, -1, 0), (2 * half, 1, 2 * half), Class.ROAD)
    blocks = [_houses] * 5 + [_courtyard, _park, _terrace, (_houses, _park, _terrace)[rng.integers(3)]]
    footpaths, roads = [], []
    for (i, j), pick in zip(product((0, -1, 1), repeat=2), rng.permutation(9), strict=True):
        x, z = i * pitch, j * pitch
        b.origin, b.turn = (x, 0, z), rotation(rng.integers(4) * np.pi / 2)
        b.box((0, 0, 0), (side, 0.02, side), Class.GROUND)
        for corner in (-1, 1):
            scenery.lamp(b, corner * (side / 2 - 0.3), corner * (side / 2 - 0.3))
        blocks[pick](b, rng, side)
        footpaths.append(_loop(x, z, side / 2 + 1.1, side / 2 + 1.1, 2.0))
        roads.append(_loop(x, z, side / 2 + 2.9, side / 2 + 2.9, 4.0))
    _countryside(b, rng, half)
    return b.build(f"town-{seed}", half * 1.5, footpaths, roads)


def yard(seed: int) -> Level:
    """A plain with tumbled primitives, walls and stairs around open ground."""
    rng = np.random.default_rng([seed, 2])
    b = Builder()
    reach = rng.choice((90, 400, 2000))
    b.box((0, -1, 0), (reach, 1, reach), Class.GROUND)
    forms = (
        shapes.box(),
        shapes.box(),
        shapes.box(0, 1),
        shapes.sphere(20),
        shapes.sphere(12),
        shapes.cylinder(1.0, 20),
        shapes.cylinder(0.0, 20),
        shapes.torus(),
    )
    walled = rng.random() < 0.5
    for _ in range(rng.integers(25, 70)):
        angle, distance = rng.uniform(0, 2 * np.pi), rng.uniform(7, 30)
        b.origin, b.turn = (distance * np.cos(angle), 0, distance * np.sin(angle)), rotation(rng.uniform(0, 7))
        if walled and rng.random() < 0.3:
            b.turn, height = rotation(rng.integers(4) * np.pi / 2), rng.uniform(1.5, 4.5)
            if rng.random() < 0.4:
                scenery.gateway(b, 0, rng.uniform(5, 10), max(height, 2.8), rng.uniform(1.1, 2.2))
            else:
                b.box((0, 0, -1), (rng.uniform(3, 9), height, 2), Class.WALL)
                if rng.random() < 0.6:
                    scenery.stairs(b, 0, 0, 2.6, height, rng.uniform(0.3, 0.5))
            continue
        size = rng.uniform(1.0, 3.6) * rng.uniform(0.7, 1.3, 3)
        tilt = rotation(0, *rng.normal(0, 0.4, 2)) if rng.random() < 0.6 else None
        mesh = placed(forms[rng.integers(len(forms))], (0, size[1] * rng.uniform(0.05, 0.5), 0), size, tilt)
        b.add(mesh, Class.GROUND, surface=Surface.GROUND)
    loops = [_loop(rng.normal(), rng.normal(), r, r, r * 0.9) for r in (4.0, 2.0, 3.0)]
    return b.build(f"yard-{seed}", 40.0, loops, [_loop(0, 0, 5.5, 5.5, 5.0)])


def rooms(seed: int) -> Level:
    """Corridors and rooms, cut from a grid of thick blocks or divided by thin walls. They have no ceiling."""
    rng = np.random.default_rng([seed, 4])
    b, cell, height = Builder(), rng.uniform(2.5, 6), rng.uniform(1.5, 5)
    reach = rng.choice((16 * cell, 2000))
    b.box((0, -1, 0), (reach, 1, reach), Class.GROUND)
    thin, filled = rng.random() < 0.35, rng.uniform(0.4, 0.9)
    for i, j in product(range(-7, 8), repeat=2):
        if max(abs(i), abs(j)) == 2 or (i % 4 == 0 and j % 4 == 0 and rng.random() < 0.5):
            continue  # The footpath's ring, and some alcoves.
        b.origin, b.turn = (i * cell, 0, j * cell), rotation(rng.integers(4) * np.pi / 2)
        if rng.random() > filled or (abs(i) > 2 and j == 0):
            if rng.random() < 0.2:
                scenery.clutter(b, rng, 0, 0)
        elif not thin:
            b.box((0, 0, 0), (cell, height, cell), Class.WALL)
        elif rng.random() < 0.25:
            scenery.gateway(b, cell / 2, cell, max(height, 2.8), 1.3)
        else:
            b.box((0, 0, cell / 2), (cell, height, 0.4), Class.WALL)
    return b.build(f"rooms-{seed}", 11 * cell, [_loop(0, 0, 2 * cell, 2 * cell, 0.6)], [])
