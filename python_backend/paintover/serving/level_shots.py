"""Turns the options of `paintover render LEVEL` into the shots to draw."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from paintover.core.camera import look_at
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX, Array, Camera
from paintover.core.text_files import quoted
from paintover.levels.building import MAX_COORDINATE_M
from paintover.levels.scene import Scene, SceneCamera
from paintover.levels.spawn import start_pose
from paintover.levels.tours import automatic_tour
from paintover.levels.views import DEFAULT_FOV_Y_DEG, MAX_DURATION_S, ViewsFile
from paintover.recording.planning import size_of
from paintover.sandbox.stage import Shot

log = logging.getLogger("paintover")

_STILL_SIZE, _VIDEO_SIZE = (1280, 720), (960, 540)
_TOUR_S, _FPS = 15.0, 24.0
_MAX_LISTED = 40


def _point(option: str, text: str) -> Array:
    try:
        point = np.array([float(number) for number in text.split(",")])
    except ValueError:
        point = np.zeros(0)
    if len(point) != 3 or not np.abs(point).max() <= MAX_COORDINATE_M:
        raise PaintoverError(
            f"{option} is {quoted(text)}. Give three numbers of metres, within {MAX_COORDINATE_M:g}, as in 2,1.7,-5."
        )
    return point


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" * (len(names) > _MAX_LISTED)
    return ", ".join(map(quoted, names[:_MAX_LISTED])) + more


def _standing(pose: Array) -> SceneCamera:
    return SceneCamera("", lambda _: pose, fov_y=math.radians(DEFAULT_FOV_Y_DEG))


def _named(name: str, scene: Scene, views: ViewsFile, scale: float, up: str) -> SceneCamera:
    """A saved view comes before a camera of the same name, since it can be deleted without exporting again."""
    if name in (saved := views.names()):
        return views.get(name).camera(name, scale, up)
    if name in scene.cameras:
        return scene.cameras[name]
    known = list(dict.fromkeys([*saved, *scene.cameras]))
    remedy = f"Choose from: {_listed(known)}." if known else "It has none, so use --eye and --target."
    raise PaintoverError(f"{views.level} has no camera or saved view {quoted(name)}. {remedy}")


def _start(scene: Scene) -> SceneCamera:
    pose = start_pose(scene)
    there = (camera for camera in scene.cameras.values() if np.array_equal(camera.pose_at(0), pose))
    return next(there, _standing(pose))


@dataclass(frozen=True)
class CameraMove:
    camera: SceneCamera
    size: tuple[int, int]
    frames: int
    fps: float

    def shots(self) -> Iterator[Shot]:
        (width, height), fov_y = self.size, self.camera.fov_y
        focal = height / 2 / math.tan(fov_y / 2) if fov_y else height / (self.camera.height_m or 1.0)
        for index in range(self.frames):
            pose = self.camera.pose_at(index / self.fps)
            camera = Camera(focal, focal, width / 2, height / 2, pose, orthographic=not fov_y)
            yield Shot(camera, self.size, index=index, time_s=index / self.fps)


@dataclass(frozen=True)
class Framing:
    """As the user typed it. Whatever is None was not given."""

    eye: str | None = None
    target: str | None = None
    camera: str | None = None
    size: str | None = None
    seconds: float | None = None
    fps: float | None = None

    def check(self, *, still: bool) -> None:
        """Refuses what is wrong whatever the level holds."""
        if (self.eye is None) != (self.target is None):
            raise PaintoverError("--eye and --target go together. Give both, or neither.")
        if self._aimed() and self.camera is not None:
            raise PaintoverError("--eye and --camera both choose the view. Give one of them.")
        if self._aimed() and not still:
            raise PaintoverError("--eye and --target give one view. Write a .png, or leave them out for a tour.")
        if still and (self.seconds or self.fps):
            raise PaintoverError(f"--{'seconds' if self.seconds else 'fps'} is for a video. Leave it out for a still.")
        if self.size is not None:
            size_of(self.size)

    def take(self, scene: Scene, views: ViewsFile, scale: float, up: str, *, still: bool) -> CameraMove:
        if self.camera is not None:
            camera = _named(self.camera, scene, views, scale, up)
        elif still:
            camera = self._aimed() or _start(scene)
        else:
            camera = automatic_tour(scene, self.seconds or _TOUR_S)
            if moving := [name for name, own in scene.cameras.items() if own.duration_s]:
                log.warning("This is an automatic tour. --camera follows one of the level's own: %s.", _listed(moving))
        fps = self.fps or _FPS
        if still:
            return CameraMove(camera, self._size(camera, _STILL_SIZE), 1, fps)
        camera = self._shortened(camera)
        return CameraMove(camera, self._size(camera, _VIDEO_SIZE), max(1, round(camera.duration_s * fps)), fps)

    def _aimed(self) -> SceneCamera | None:
        if self.eye is None or self.target is None:
            return None
        eye, target = _point("--eye", self.eye), _point("--target", self.target)
        if np.linalg.norm(target - eye) < 1e-3:
            raise PaintoverError(f"--eye and --target are both at {self.eye}. Give another point to look at.")
        return _standing(look_at(eye, target))

    def _shortened(self, camera: SceneCamera) -> SceneCamera:
        name, length_s = quoted(camera.name), self.seconds or camera.duration_s
        if not camera.duration_s:
            raise PaintoverError(f"The camera {name} does not move. Write a .png, or leave --camera out for a tour.")
        if length_s > camera.duration_s + 1e-3:
            raise PaintoverError(f"--seconds is {length_s:g}, and {name} moves for {camera.duration_s:g}. Give less.")
        if length_s > MAX_DURATION_S:
            raise PaintoverError(f"{name} moves for {length_s:g} s, and the limit is {MAX_DURATION_S}. Give --seconds.")
        return replace(camera, duration_s=length_s)

    def _size(self, camera: SceneCamera, usual: tuple[int, int]) -> tuple[int, int]:
        """A camera that has a shape of its own keeps it, at the usual area."""
        if self.size is not None:
            return size_of(self.size)
        if not camera.aspect:
            return usual
        height = math.sqrt(usual[0] * usual[1] / camera.aspect)
        width, height = (min(max(2 * round(side / 2), 64), MAX_SIDE_PX) for side in (height * camera.aspect, height))
        return width, height
