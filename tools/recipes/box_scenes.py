"""Random blockouts of the kind that designers bring: ground, rooms, walls, crates, pillars, stairs and ramps."""

import numpy as np
from numpy.random import Generator
from paintover.core.frame import Array
from paintover.sandbox import shapes
from paintover.sandbox.shapes import Triple


def _solid(at: Triple, size: Triple, shape: Array | None = None) -> Array:
    """The corners of a box, or of another unit shape, whose bottom is centred on `at`."""
    unit = (shapes.box() if shape is None else shape)[:, :3]
    return np.asarray(((unit - unit.min(axis=0)) / np.ptp(unit, axis=0) - (0.5, 0, 0.5)) * size + at)


def _moved(pieces: list[Array], at: Triple, yaw: float) -> Array:
    return np.asarray(np.concatenate(pieces) @ shapes.rotation(yaw).T + at)


def _wall(rng: Generator, length: float, height: float, solid_share: float = 0.35) -> list[Array]:
    """Along X, in bays that may each have a doorway or a window."""
    thick, bays = rng.uniform(0.15, 0.6), max(1, int(length / rng.uniform(2.5, 7)))
    if rng.random() < solid_share or height < 2.3:
        return [_solid((0, 0, 0), (length, height, thick))]
    bay, pieces = length / bays, []
    for x in (np.arange(bays) + 0.5) * bay - length / 2:
        gap, top = min(rng.uniform(0.9, 2.6), bay - 0.3), min(rng.uniform(2, 3), height - 0.2)
        sill = rng.choice([0.0, 0.9, top], p=(0.45, 0.35, 0.2))
        pieces += [_solid((x + side * (bay + gap) / 4, 0, 0), ((bay - gap) / 2, height, thick)) for side in (-1, 1)]
        pieces.append(_solid((x, top, 0), (gap, height - top, thick)))
        if sill:
            pieces.append(_solid((x, 0, 0), (gap, sill, thick)))
    return pieces


def _stairs(rng: Generator) -> list[Array]:
    rise, run, width, steps = rng.uniform(0.15, 0.35), rng.uniform(0.25, 0.6), rng.uniform(1, 5), rng.integers(3, 14)
    landing = rng.uniform(1, 6)
    flight = [_solid((0, 0, step * run), (width, (step + 1) * rise, run)) for step in range(steps)]
    return [*flight, _solid((0, 0, (steps - 0.5) * run + landing / 2), (width + landing - 1, steps * rise, landing))]


def _prop(rng: Generator) -> list[Array]:
    side, ground = rng.uniform(0.5, 2), (0, 0, 0)
    match rng.choice(7, p=(0.3, 0.2, 0.15, 0.1, 0.08, 0.09, 0.08)):
        case 0:
            places = [ground, (side * 1.15, 0, 0.2), (side * 0.3, side, 0.1)]
            return [_solid(at, (side, side, side)) for at in places[: rng.integers(1, 4)]]
        case 1:
            return [_solid(ground, rng.uniform((0.3, 0.15, 0.3), (4, 2, 2)))]
        case 2:
            shape = shapes.cylinder() if rng.random() < 0.5 else None
            return [_solid(ground, (side / 2, rng.uniform(1, 6), side / 2), shape)]
        case 3:
            return _stairs(rng)
        case 4:
            return [_solid(ground, (side * 2, rng.uniform(0.5, 2.5), side * 4), shapes.box(1.0, rng.uniform(0, 0.5)))]
        case 5:
            return [_solid(ground, (0.7, 1.8, 0.7) if rng.random() < 0.6 else (side,) * 3, shapes.sphere())]
        case _:
            return _canopy(rng, side * 1.5, side, rng.uniform(0.7, 2.5))


def _canopy(rng: Generator, width: float, depth: float, height: float) -> list[Array]:
    post = rng.uniform(0.05, 0.15) * height
    corners = [(x * (width - post) / 2, 0, z * (depth - post) / 2) for x in (-1, 1) for z in (-1, 1)]
    return [_solid((0, height, 0), (width, post, depth)), *(_solid(at, (post, height, post)) for at in corners)]


def _room(rng: Generator, width: float, depth: float) -> list[Array]:
    height = rng.uniform(2.5, 3.5) if rng.random() < 0.6 else rng.uniform(3.5, 7)
    pieces = [_moved(_wall(rng, width, height), (0, 0, side * depth / 2), 0) for side in (-1, 1)]
    pieces += [_moved(_wall(rng, depth, height), (side * width / 2, 0, 0), np.pi / 2) for side in (-1, 1)]
    if depth > 7 and rng.random() < 0.5:
        pieces.append(_moved(_wall(rng, width, height, 0), (0, 0, depth / 2 - rng.uniform(2, 4)), 0))
    if rng.random() < 0.8:
        eaves, cover = rng.uniform(0.6, 2), 1.0 if rng.random() < 0.8 else rng.uniform(0.4, 0.8)
        gable = shapes.box(1.0, 0.0) if rng.random() < 0.3 else None
        size = (width * cover + eaves, 0.3 if gable is None else depth / 3, depth + eaves)
        pieces.append(_solid((width * (1 - cover) / 2, height, 0), size, gable))
    return pieces


def box_scene(rng: Generator) -> tuple[Array, Array]:
    """T x 3 x 3 corners, and some places at eye height to look from."""
    plot, pieces, eyes = rng.uniform(9, 18), [], []
    built, skewed = rng.uniform(0.3, 1.0), rng.uniform(0, 0.6)
    ground = plot * rng.choice([4.2, 8, 40])
    pieces.append(_solid((0, -1, 0), (ground, 1, ground)))

    def yaw() -> float:
        return float(rng.uniform(0, 2 * np.pi) if rng.random() < skewed else rng.integers(4) * np.pi / 2)

    for x, z in (np.mgrid[:4, :4].reshape(2, -1).T - 1.5) * plot:
        width, depth = rng.uniform(0.35, 0.95, 2) * plot
        kind = rng.choice(4, p=(0.5, 0.25, 0.15, 0.1)) if rng.random() < built else None
        if kind == 0:
            pieces.append(_moved(_room(rng, width, depth), (x, 0, z), yaw()))
        elif kind == 1:
            pieces.append(_moved([_solid((0, 0, 0), (width, rng.uniform(1, 14), depth))], (x, 0, z), yaw()))
        elif kind == 2:
            pieces.append(_moved(_wall(rng, plot, rng.uniform(1, 5)), (x, 0, z), yaw()))
        elif kind == 3:
            pieces.append(_moved(_canopy(rng, width, depth, rng.uniform(2.4, 5)), (x, 0, z), yaw()))
        for _ in range(rng.integers(0, 5)):
            pieces.append(_moved(_prop(rng), rng.uniform(-0.5, 0.5, 3) * (plot, 0, plot) + (x, 0, z), yaw()))
        eyes += [(x + plot / 2, 1.6, z + plot / 2)] if kind == 1 else [(x + 1, 1.6, z - 0.5)]
    return np.concatenate(pieces).reshape(-1, 3, 3), np.array(eyes)
