"""Brings a level to metres with +Y up, and tells when it plainly is not.

A file says neither, so a level is judged by what a person could walk in. Whatever could be meant is let through.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.levels.scene import Scene, SceneCamera

MIN_SCALE, MAX_SCALE = 1e-6, 1e6
_Y_FROM_Z = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_SAMPLES = 40_000
_PERSON_M = 1.8
_GIANT_WALL_HEIGHT_M, _GIANT_WALL_LENGTH_M, _GIANT_DETAIL_M = 50, 150, 8
_BOX_TRIANGLES = 12


@dataclass(frozen=True)
class OptionNames:
    """How the user gives a scale and an up axis, for messages. `{}` stands for the value."""

    scale: str = "--scale {}"
    up: str = "--up {}"


def converted(scene: Scene, scale: float, up: str) -> Scene:
    if (scale, up) == (1, "y"):
        return scene
    turn = _Y_FROM_Z if up == "z" else np.eye(4)
    change = turn @ np.diag([scale, scale, scale, 1])

    def moved(pose: Array) -> Array:
        result = turn @ pose
        result[:3, 3] *= scale
        return np.asarray(result)

    def marker(name: str, pose: Array) -> Array:
        """One that was made with its own Z up would face the sky."""
        lies_back = up == "z" and name not in scene.cameras and pose[2, 2] > abs(pose[2, 1])
        return moved(pose @ turn.T if lies_back else pose)

    def camera(old: SceneCamera) -> SceneCamera:
        return replace(old, pose_at=lambda time_s: moved(old.pose_at(time_s)), height_m=_times(old.height_m, scale))

    return replace(
        scene,
        meshes=[replace(mesh, world_from_mesh=change @ mesh.world_from_mesh) for mesh in scene.meshes],
        lights=[
            replace(
                light,
                position=change[:3, :3] @ light.position,
                direction=turn[:3, :3] @ light.direction,
                range_m=_times(light.range_m, scale),
            )
            for light in scene.lights
        ],
        cameras={name: camera(old) for name, old in scene.cameras.items()},
        markers={name: marker(name, pose) for name, pose in scene.markers.items()},
    )


def _times(length: float | None, scale: float) -> float | None:
    return None if length is None else length * scale


def _pick(sizes: Array, quota: int) -> tuple[Array, Array]:
    """The largest, some of the others, and how many each stands for. A ground of two triangles must not be missed."""
    order, half = np.argpartition(-sizes, quota // 2), quota // 2
    others = order[half + np.random.default_rng(0).integers(len(sizes) - half, size=half)]
    return np.concatenate([order[:half], others]), np.repeat([1, (len(sizes) - half) / half], half)


class _Survey:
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


def _lies_on_its_side(survey: _Survey) -> bool:
    """Floors face one way, and walls all ways around it. A side-scroller has few walls across its length."""
    facing = np.abs(survey.normals)
    x, y, z = survey.shares @ (facing > 0.9) + 0.02
    around_x, around_y, around_z = survey.shares @ ((facing < 0.01) & (facing.max(axis=1, keepdims=True) < 0.99))
    triangles = survey.counts.sum()
    if triangles <= _BOX_TRIANGLES or survey.size[:2].min() < 8 or not 0.4 < y / x < 2.5:
        return False
    has_angled_walls = triangles > 1000 and max(0.02, 2.5 * around_x, 2.5 * around_y) < around_z < 0.6 * z
    return bool(z > (0.9 if has_angled_walls else 2.2) * max(x, y))


def _giant_unit(survey: _Survey) -> tuple[float, str] | None:
    """The likely unit, if it is built of huge walls and has no detail of a person's size.

    A terrain has no walls, a tower stands on little ground, and a city's blocks are short and have no ceilings.
    """
    upward, extents = survey.normals[:, 1], np.ptp(survey.corners, axis=1)
    walls, floors = np.abs(upward) < 0.02, np.abs(upward) > 0.9999
    if survey.shares[walls].sum() < 0.05 or survey.shares[walls | floors].sum() < 0.6:
        return None
    lengths = np.hypot(extents[:, 0], extents[:, 2])
    height, length = (_quantile(values[walls], survey.shares[walls]) for values in (extents[:, 1], lengths))
    built = np.ptp(survey.corners[walls].reshape(-1, 3), axis=0)
    overhead = survey.corners[:, 0, 1] > survey.corners[..., 1].min() + _GIANT_WALL_HEIGHT_M
    if (
        height < _GIANT_WALL_HEIGHT_M
        or (detail := _quantile(extents.max(axis=1), survey.counts, 0.25)) < _GIANT_DETAIL_M
        or built[::2].max() < max(_GIANT_WALL_LENGTH_M, built[1] / 1.5)
        or (length < _GIANT_WALL_LENGTH_M and survey.shares[floors & (upward < 0) & overhead].sum() < 0.05)
    ):
        return None
    sides = np.round(extents[walls], 1)
    if np.count_nonzero(sides % 8 == 0) > np.count_nonzero(sides % 10 == 0) + walls.sum() / 2:
        return 1 / 32, "Quake units"
    return (0.001, "millimetres") if height > 2000 and detail > 500 else (0.01, "centimetres")


def check_plausible(path: Path, scene: Scene, names: OptionNames, *, check_scale: bool, check_up: bool) -> None:
    """Each check is only made if the user has not said."""
    if not (check_scale or check_up):
        return
    survey = _Survey(scene)
    size, faults, fixes, overrides = survey.size, [], [], []
    if check_up and _lies_on_its_side(survey):
        faults, fixes, overrides = ["lies on its side"], [(names.up.format("z"), "Z is up")], [names.up.format("y")]
        survey = _Survey(converted(scene, 1, "z"))
    if check_scale:
        is_tiny = size.max() < _PERSON_M or (size.max() < 3 and survey.size[1] < _PERSON_M / 2)
        tiny_scale = 1000 if size.max() < 0.04 else 100
        if unit := (tiny_scale, f"1/{tiny_scale} of its size") if is_tiny else _giant_unit(survey):
            faults.append(f"is too {'small' if is_tiny else 'large'} for a person")
            meaning = f"it is {'at' if is_tiny else 'in'} {unit[1]}, and so {size.max() * unit[0]:,.4g} m across"
            fixes.append((names.scale.format(f"{unit[0]:g}"), meaning))
            overrides.append(names.scale.format(1))
    if faults:
        x, y, z = (f"{side:,.0f}" if side >= 100 else f"{side:.3g}" for side in size)
        options, meanings = zip(*fixes, strict=True)
        raise PaintoverError(
            f"{path} is {x} m wide, {y} m high and {z} m deep, and {' and '.join(faults)}. "
            f"If {' and '.join(meanings)}, give {' and '.join(options)}. "
            f"If it is right as it is, give {' and '.join(overrides)}."
        )
