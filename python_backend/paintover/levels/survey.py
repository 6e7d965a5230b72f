"""What the sizes and directions of a level's faces say of its unit and its up axis. It casts no rays."""

import numpy as np

from paintover.core.frame import Array
from paintover.levels.scene import Scene

_SAMPLES = 40_000
_GIANT_WALL_HEIGHT_M, _GIANT_WALL_LENGTH_M, _GIANT_DETAIL_M = 50, 150, 8
_BOX_TRIANGLES = 12


def _pick(sizes: Array, quota: int) -> tuple[Array, Array]:
    """The largest, some of the others, and how many each stands for. A ground of two triangles must not be missed."""
    order, half = np.argpartition(-sizes, quota // 2), quota // 2
    others = order[half + np.random.default_rng(0).integers(len(sizes) - half, size=half)]
    return np.concatenate([order[:half], others]), np.repeat([1, (len(sizes) - half) / half], half)


class TriangleSample:
    """A sample of a level's triangles. `shares` are of its area, and `counts` the triangles that each stands for."""

    def __init__(self, scene: Scene) -> None:
        corners, counts, quota = [], [], max(_SAMPLES // len(scene.meshes), 64)
        for mesh in scene.meshes:
            worlds, triangles = mesh.world_from_mesh, mesh.triangles
            per_world, per_triangle = np.ones(len(worlds)), np.ones(len(triangles))
            if len(worlds) > (most := max(quota // min(len(triangles), 256), 4)):
                picked, per_world = _pick(np.square(worlds[:, :3, :3]).sum(axis=(1, 2)), most)
                worlds = worlds[picked]
            if len(triangles) > (most := max(quota // len(worlds), 16)):
                lengths = [np.abs(axis[triangles[:, 0]] - axis[triangles[:, 1]]) for axis in mesh.positions.T]
                picked, per_triangle = _pick(np.sum(lengths, axis=0), most)
                triangles = triangles[picked]
            points = mesh.positions[triangles.ravel()] @ worlds[:, :3, :3].transpose(0, 2, 1) + worlds[:, None, :3, 3]
            corners.append(points.reshape(-1, 3, 3))
            counts.append(np.outer(per_world, per_triangle).ravel())
        self.corners, self.counts = np.concatenate(corners), np.concatenate(counts)
        normals = np.cross(self.corners[:, 1] - self.corners[:, 0], self.corners[:, 2] - self.corners[:, 0])
        areas = np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
        self.normals, self.shares = normals / areas[:, None], areas * self.counts / (areas @ self.counts)
        self.size = np.ptp(scene.bounds, axis=0)


def _quantile(values: Array, weights: Array, share: float = 0.5) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def has_floors_across_z(survey: TriangleSample) -> bool:
    """Floors face one way, and walls all ways around it. A side-scroller has few walls across its length."""
    facing = np.abs(survey.normals)
    x, y, z = survey.shares @ (facing > 0.9) + 0.02
    around_x, around_y, around_z = survey.shares @ ((facing < 0.01) & (facing.max(axis=1, keepdims=True) < 0.99))
    triangles = survey.counts.sum()
    if triangles <= _BOX_TRIANGLES or survey.size[:2].min() < 8 or not 0.4 < y / x < 2.5:
        return False
    has_angled_walls = triangles > 1000 and max(0.02, 2.5 * around_x, 2.5 * around_y) < around_z < 0.6 * z
    return bool(z > (0.9 if has_angled_walls else 2.2) * max(x, y))


def may_lie_on_its_side(survey: TriangleSample) -> bool:
    """Not if it is plainly flat, as most levels are."""
    _, y, z = survey.shares @ (np.abs(survey.normals) > 0.9)
    return bool(survey.size[1] > survey.size[2] * (0.9 if y > z else 0.6))


def is_shallow_along_z(survey: TriangleSample) -> bool:
    """So is a side-scroller, but it has far more floor than wall across its length."""
    x, y, z = survey.shares @ (np.abs(survey.normals) > 0.9) + 0.02
    return bool(survey.size[2] < 0.75 * survey.size[:2].min() and y < min(2.5 * x, 1.2 * z))


def wall_height(survey: TriangleSample) -> float:
    """That of the usual wall, if the level is built of walls and floors on a wide ground, and else 0.

    A terrain has no walls, and a tower stands on little ground.
    """
    walls, floors = np.abs(survey.normals[:, 1]) < 0.02, np.abs(survey.normals[:, 1]) > 0.9999
    if survey.shares[walls].sum() < 0.05 or survey.shares[walls | floors].sum() < 0.3:
        return 0.0
    built = np.ptp(survey.corners[walls].reshape(-1, 3), axis=0)
    if built[::2].max() < max(_GIANT_WALL_LENGTH_M, built[1] / 1.5):
        return 0.0
    return _quantile(np.ptp(survey.corners[walls, :, 1], axis=1), survey.shares[walls])


def finest_detail(survey: TriangleSample) -> float:
    """A quarter of the triangles are no larger than this."""
    return _quantile(np.ptp(survey.corners, axis=1).max(axis=1), survey.counts, 0.25)


def is_giant(survey: TriangleSample) -> bool:
    """Whether it has huge walls and no detail of a person's size. A city's blocks are short and have no ceilings."""
    upward, extents = survey.normals[:, 1], np.ptp(survey.corners, axis=1)
    walls, floors = np.abs(upward) < 0.02, np.abs(upward) > 0.9999
    if survey.shares[walls | floors].sum() < 0.6 or wall_height(survey) < _GIANT_WALL_HEIGHT_M:
        return False
    length = _quantile(np.hypot(extents[walls, 0], extents[walls, 2]), survey.shares[walls])
    overhead = survey.corners[:, 0, 1] > survey.corners[..., 1].min() + _GIANT_WALL_HEIGHT_M
    has_ceilings = survey.shares[floors & (upward < 0) & overhead].sum() >= 0.05
    return bool(finest_detail(survey) >= _GIANT_DETAIL_M and (length >= _GIANT_WALL_LENGTH_M or has_ceilings))


def is_on_quake_grid(survey: TriangleSample) -> bool:
    """Whether its walls come in eights of a unit, rather than in tens."""
    sides = np.round(np.ptp(survey.corners[np.abs(survey.normals[:, 1]) < 0.02], axis=1), 1)
    return bool(np.count_nonzero(sides % 8 == 0) > np.count_nonzero(sides % 10 == 0) + len(sides) / 2)
