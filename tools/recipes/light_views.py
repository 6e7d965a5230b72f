"""Views of grey levels, each with the light that Cycles finds there. A view is one .npz file."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import OpenEXR
from numpy.random import Generator
from paintover.core.camera import look_at
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera
from paintover.levels.collision import UP, Collider
from paintover.levels.reading import read_level
from paintover.levels.scene import Material, Mesh, Scene
from paintover.levels.standing import pose_of, yaw_of
from paintover.sandbox.generate import rooms, town, yard
from paintover.sandbox.simulation import perspective

from tools.recipes import ray_labels
from tools.recipes.box_scenes import box_scene
from tools.recipes.light_examples import VIEW_VERSION
from tools.recipes.viewpoints import FIRST_TRAINING_SEED, direction

SIZE = (256, 144)
_LAMPS = 3
_TRIES = 2000


@dataclass(frozen=True, eq=False)
class Stage:
    """A level's T x 3 x 3 corners, some places in its open air, and where its lamps are."""

    name: str
    corners: Array
    eyes: Array
    lamps: Array

    def collider(self) -> Collider:
        points = self.corners.reshape(-1, 3).astype(np.float32)
        triangles = np.arange(len(points), dtype=np.uint32).reshape(-1, 3)
        return Collider(Scene(self.name, [Mesh(points, triangles, Material(), np.eye(4)[None], [("",)])]))


def level_stage(path: Path) -> Stage:
    scene = read_level(path)
    corners = [
        mesh.positions[mesh.triangles] @ world[:3, :3].T + world[:3, 3]
        for mesh in scene.meshes
        for world in mesh.world_from_mesh
    ]
    eyes = np.array([marker[:3, 3] + UP for marker in scene.markers.values()])
    if not len(eyes):
        raise PaintoverError(f"{path} has no markers to look from. Add an empty node where a player starts.")
    lamps = np.array([light.position for light in scene.lights if light.kind == "point"]).reshape(-1, 3)
    return Stage(path.stem, np.concatenate(corners), eyes, lamps)


def generated_stage(number: int) -> Stage:
    """Three in four are box scenes, and the others the sandbox's levels."""
    seed, no_lamps = FIRST_TRAINING_SEED + number, np.zeros((0, 3))
    if number % 4 < 3:
        return Stage(f"boxes{number}", *box_scene(np.random.default_rng(seed)), no_lamps)
    level = (town, yard, rooms)[number // 4 % 3](seed)
    eyes = np.concatenate(level.footpaths) + UP * 1.6
    return Stage(f"sandbox{number}", level.proxy[:, :3].reshape(-1, 3, 3).astype(float), eyes, no_lamps)


def _stepped(collider: Collider, eye: Array, rng: Generator, most_m: float) -> Array:
    """Somewhere in sight, at the same height."""
    way = direction(rng.uniform(0, 2 * np.pi), 0)
    return np.asarray(eye + way * rng.uniform(0.2, 0.85) * min(float(collider.cast(eye, way).distance_m), most_m))


def _camera(stage: Stage, collider: Collider, rng: Generator) -> Camera | None:
    """First person, third person, aerial or top-down."""
    eye = stage.eyes[rng.integers(len(stage.eyes))]
    for _ in range(rng.integers(5)):
        eye = _stepped(collider, eye, rng, 14 if len(stage.lamps) else 6)
    drop_m, rise_m = collider.cast(eye, np.array([-UP, UP])).distance_m
    if drop_m > 12:
        return None
    kind, yaw = rng.choice(4, p=(0.66, 0.16, 0.12, 0.06)), rng.uniform(0, 2 * np.pi)
    if kind < 2:
        height_m, pitch = (
            (rng.uniform(0.9, 2), rng.normal(-0.04, 0.2)) if kind == 0 else rng.uniform((2, -0.7), (6, -0.1))
        )
        pose = pose_of(eye + UP * min(height_m - drop_m, rise_m - 0.3), yaw, pitch)
        return perspective(SIZE, rng.uniform(50, 108), pose)
    distance_m, elevation = rng.uniform(10, 45), rng.uniform(0.3, 0.9) if kind == 2 else rng.uniform(0.9, 1.55)
    camera = perspective(SIZE, rng.uniform(45, 90), look_at(eye + direction(yaw, elevation) * distance_m, eye))
    if collider.cast(camera.world_from_camera[:3, 3], UP).found:
        return None
    if rng.random() < 0.2:
        return replace(camera, fx=camera.fx / distance_m, fy=camera.fy / distance_m, orthographic=True)
    return camera


def _moved_on(camera: Camera, collider: Collider, rng: Generator) -> Camera:
    pose = camera.world_from_camera
    pitch = np.clip(np.arcsin(pose[1, 2]) + rng.normal(0, 0.12), -1.5, 1.5)
    eye = _stepped(collider, pose[:3, 3], rng, 2)
    return replace(camera, world_from_camera=pose_of(eye, yaw_of(pose) + rng.normal(0, 0.35), pitch))


def _is_worth_rendering(collider: Collider, camera: Camera) -> bool:
    small = replace(camera, fx=camera.fx / 16, fy=camera.fy / 16, cx=camera.cx / 16, cy=camera.cy / 16)
    depth, _, normals = ray_labels.seen(collider, small, (SIZE[0] // 16, SIZE[1] // 16))
    if np.isfinite(depth).mean() < 0.4 or np.median(depth) < 1.3 or np.quantile(depth, 0.1, method="lower") < 0.4:
        return False
    return bool(np.linalg.norm(normals.mean(axis=0)) < 0.95)


def _lamps(stage: Stage, collider: Collider, camera: Camera, rng: Generator) -> Array:
    """Up to three rows of position and strength: the level's own that are in sight, or else some in the view."""
    eye, ahead = camera.world_from_camera[:3, 3], camera.world_from_camera[:3, 2]
    places = stage.lamps[~collider.cast(eye, stage.lamps - eye, 1.0).found] if len(stage.lamps) else stage.lamps
    if not len(places):
        ways = ahead + rng.normal(0, 0.5, (_LAMPS, 3))
        places = eye + ways * np.minimum(collider.cast(eye, ways).distance_m, 15)[:, None] * 0.7
    places = places[np.argsort(np.linalg.norm(places - eye - 5 * ahead, axis=1))[: rng.integers(1, _LAMPS + 1)]]
    # A lamp that is close to a wall is a weak one.
    room_m = collider.cast(places[:, None], np.vstack([np.eye(3), -np.eye(3)]), 3.0).distance_m.min(axis=1)
    return np.column_stack([places, rng.uniform(1, 2.5, len(places)) * np.clip(room_m, 0.3, 2) ** 1.5])


def _parted(corners: Array, rng: Generator) -> Array:
    """Cycles paints faces black where they lie in one another, so each is grown and lifted by under a millimetre."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
    outwards = corners - corners.mean(axis=1, keepdims=True)
    normals, outwards = (v / np.maximum(np.linalg.norm(v, axis=2, keepdims=True), 1e-12) for v in (normals, outwards))
    return np.asarray(corners + 1e-3 * outwards + normals * rng.uniform(0, 8e-4, (len(corners), 1, 1)))


class Cycles:
    def __init__(self, worker: "subprocess.Popen[str]", scratch: Path) -> None:
        self._worker, self._scratch = worker, scratch

    def _light(self, request: dict[str, object]) -> dict[str, Array]:
        assert self._worker.stdin and self._worker.stdout
        output = self._scratch / "view.exr"
        print(json.dumps({**request, "size": SIZE, "output": str(output)}), file=self._worker.stdin, flush=True)
        if "rendered\n" not in self._worker.stdout:
            raise PaintoverError("Cycles stopped. Give --blender-python a Python that has `bpy` 4.5.")
        passes = OpenEXR.File(str(output), separate_channels=True).channels()
        planes = {name.removeprefix("ViewLayer."): channel.pixels for name, channel in passes.items()}
        return {
            "occlusion": planes["AO.R"],
            "sky": planes["DiffDir.B"] + planes["DiffInd.B"],
            "sun_bounce": planes["DiffInd.R"],
            "lamp_bounce": planes["DiffInd.G"],
        }

    def render(self, stage: Stage, count: int, samples: int, folder: Path, rng: Generator) -> None:
        """A quarter of the views are a step on from the one before, in the same light, to teach the use of history."""
        collider, mesh = stage.collider(), self._scratch / f"{stage.name}.npy"
        np.save(mesh, _parted(stage.corners, rng))
        camera, done = None, 0
        for _ in range(_TRIES):
            follows = camera is not None and rng.random() < 0.25
            camera = _moved_on(camera, collider, rng) if camera and follows else _camera(stage, collider, rng)
            if camera is None or not _is_worth_rendering(collider, camera):
                camera = None
                continue
            if not follows:
                to_sun = direction(rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1.25))
                indoors = collider.cast(camera.world_from_camera[:3, 3], UP).found
                lit = rng.random() < (0.7 if indoors else 0.15)
                lamps = _lamps(stage, collider, camera, rng) if lit else np.zeros((0, 4))
            pose = camera.world_from_camera.tolist()
            view = {"pose": pose, "focal": camera.fx, "orthographic": camera.orthographic, "to_sun": to_sun.tolist()}
            scene = {"mesh": str(mesh), "lamps": lamps.tolist(), "samples": samples, "seed": int(rng.integers(2**30))}
            arrays = {**view, **self._light(view | scene), **_ray_planes(collider, camera, to_sun, lamps, rng)}
            np.savez(folder / f"{stage.name}-{done:04}.npz", version=VIEW_VERSION, follows=follows, **arrays)
            if (done := done + 1) == count:
                return
        raise PaintoverError(
            f"Only {done} of {count} views were found in {stage.name}. Move its markers into the open."
        )


def _ray_planes(collider: Collider, camera: Camera, to_sun: Array, lamps: Array, rng: Generator) -> dict[str, Array]:
    depth, points, normals = ray_labels.seen(collider, camera, SIZE)
    surface, lamp = (collider, points, normals), np.zeros(len(points))
    for *place, strength in lamps:
        falloff = strength / np.square(place - points).sum(axis=1)
        lamp += falloff * ray_labels.direct_light(*surface, place - points, 1.0)
    wear, grime = ray_labels.wear_and_grime(*surface, rng)
    values = {"wear": wear, "grime": grime, "band": ray_labels.band(*surface), "normals": normals}
    values |= {"sun": ray_labels.direct_light(*surface, to_sun, np.inf), "lamp": np.minimum(lamp, 100)}
    values["overhead"] = ray_labels.overhead(*surface, rng)
    planes = {name: np.zeros(depth.shape + each.shape[1:], np.float16) for name, each in values.items()}
    for name, each in values.items():
        planes[name][np.isfinite(depth)] = each
    return planes | {"depth_m": depth}


@contextmanager
def cycles(blender_python: Path) -> Iterator[Cycles]:
    if not blender_python.is_file():
        raise PaintoverError(f"{blender_python} is missing. Give --blender-python a Python that has `bpy` 4.5.")
    command = [str(blender_python), "-P", str(Path(__file__).with_name("cycles_worker.py"))]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker,
    ):
        yield Cycles(worker, Path(scratch))
