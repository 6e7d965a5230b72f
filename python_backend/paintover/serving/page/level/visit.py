"""The camera of somebody who visits a level: on foot, flying, or at a named view."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from paintover.core.frame import Array, Camera
from paintover.levels.scene import Scene, SceneCamera
from paintover.levels.views import DEFAULT_FOV_Y_DEG, MAX_KEYS, Key
from paintover.levels.walking import Movement, Walker
from paintover.sandbox.controls import Action, GameInput, Keys, MouseLook

_TURN_RAD_S, _TILT_RAD_S = 2.0, 1.2
_KEY_EVERY_S = 0.1
LONGEST_RECORDING_S = 1800


class Recording:
    """The wait before the first movement, and after the last, is left out. Pauses between them are kept."""

    def __init__(self, pose: Array, fov_y_deg: float) -> None:
        self.fov_y_deg, self.time_s, self.running = fov_y_deg, 0.0, True
        self.keys = [Key.of(pose)]

    def add(self, pose: Array, elapsed_s: float, *, last: bool = False) -> None:
        key = Key.of(pose, self.time_s + elapsed_s)
        if len(self.keys) == 1 and _same_place(key, self.keys[0]):
            self.running = not last
            return
        self.time_s = key.time_s
        last |= self.time_s >= LONGEST_RECORDING_S or len(self.keys) >= MAX_KEYS - 1
        if self.time_s - self.keys[-1].time_s >= (1e-3 if last else _KEY_EVERY_S):
            self.keys.append(key)
        self.running = not last
        while last and len(self.keys) > 1 and _same_place(*self.keys[-2:]):
            self.keys.pop()
            self.time_s = self.keys[-1].time_s


def _same_place(a: Key, b: Key) -> bool:
    return math.dist(a.eye, b.eye) < 1e-3 and math.dist(a.target, b.target) < 1e-3


class Visit:
    """A named view is shown exactly, with its roll and its lens, until the visitor moves. Its field of view stays."""

    _view: SceneCamera | None
    _fov_y: float

    def __init__(self, scene: Scene) -> None:
        self.scene, self.walker, self._keys = scene, Walker(scene), Keys()
        self.recording: Recording | None = None
        self._at_start()

    @property
    def pose(self) -> Array:
        return self._view.pose_at(self._view_s) if self._view else self.walker.pose

    @property
    def is_recording(self) -> bool:
        return bool(self.recording and self.recording.running)

    @property
    def is_busy(self) -> bool:
        """Whether time matters, even with no further input."""
        if self.is_recording or self._is_steered:
            return True
        return self._view_s < self._view.duration_s if self._view else not (self.walker.flying or self.walker.on_ground)

    @property
    def _is_steered(self) -> bool:
        keys = self._keys
        return any((keys.forward, keys.right, keys.turn, keys.tilt, keys.up, keys.jump))

    def camera(self, size: tuple[int, int]) -> Camera:
        (width, height), flat_m = size, self._view and not self._view.fov_y and (self._view.height_m or 1.0)
        focal = height / (flat_m or 2 * math.tan(self._fov_y / 2))
        return Camera(focal, focal, width / 2, height / 2, self.pose, orthographic=bool(flat_m))

    def reload(self, scene: Scene) -> None:
        self.scene = scene
        self.walker.reload(scene)

    def show(self, view: SceneCamera) -> None:
        """One that moves is played."""
        self.stop_recording()
        self._view, self._view_s, self._fov_y = view, 0.0, view.fov_y or self._fov_y
        self.walker.place(self.pose)

    def stop_recording(self) -> None:
        """One in which nothing moved is dropped."""
        if self.recording and self.recording.running:
            self.recording.add(self.pose, 0.0, last=True)
            self.recording = self.recording if len(self.recording.keys) > 1 else None

    def advance(self, inputs: Sequence[GameInput], elapsed_s: float) -> None:
        right, down, jump = 0.0, 0.0, False
        for given in inputs:
            if isinstance(given, Keys):
                self._keys, jump = given, jump or given.jump  # A tap may be over within one tick.
            elif isinstance(given, MouseLook):
                right, down = right + given.right, down + given.down
            elif isinstance(given, Action):
                self._act(given.name)
        if self._is_steered or right or down or jump:
            self._view = None
        if self._view is None:
            keys, jump = self._keys, jump or self._keys.jump
            turn, tilt = right + keys.turn * _TURN_RAD_S * elapsed_s, keys.tilt * _TILT_RAD_S * elapsed_s - down
            rise = keys.up or float(keys.jump)
            self.walker.step(elapsed_s, Movement(keys.forward, keys.right, rise, turn, tilt, jump, keys.run))
        elif self._view_s < self._view.duration_s:
            self._view_s = min(self._view_s + elapsed_s, self._view.duration_s)
            self.walker.place(self.pose)
        if self.recording and self.recording.running:
            self.recording.add(self.pose, elapsed_s)

    def _act(self, name: str) -> None:
        if name == "fly":
            self._view, self.walker.flying = None, not self.walker.flying
        elif name == "restart":
            self.stop_recording()
            self.walker.restart()
            self._at_start()
        elif name == "record" and self.recording is None:
            self.recording = Recording(self.pose, math.degrees(self._fov_y))
        elif name == "record":
            self.stop_recording()
        elif name == "discard":
            self.recording = None

    def _at_start(self) -> None:
        """A start at one of the level's cameras is shown through that camera, but does not play it."""
        self._view, self._view_s, self._fov_y = None, 0.0, math.radians(DEFAULT_FOV_Y_DEG)
        for camera in self.scene.cameras.values():
            if camera.fov_y and np.allclose(camera.pose_at(0)[:3, 2:], self.walker.pose[:3, 2:], 0, 0.02):
                self._view, self._fov_y = replace(camera, duration_s=0.0), camera.fov_y
                return
