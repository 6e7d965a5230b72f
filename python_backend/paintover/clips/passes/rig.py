"""Decides where a sequence's camera and frame rate come from."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from paintover.clips.passes import cameras
from paintover.clips.passes.settings import PassSettings
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera
from paintover.levels.scene import SceneCamera

USUAL_FOV_Y_DEG = 45.0
_RATES = (12, 15, 24000 / 1001, 24, 25, 30000 / 1001, 30, 48, 50, 60000 / 1001, 60, 90, 120)
_BLENDER_SENSOR_MM = 36


def _stamped_fps(attributes: Mapping[str, Any]) -> float | None:
    """Blender stamps no rate, but past the first second its time code and frame number give it."""
    rate = cameras.number_in(attributes, "framesPerSecond", "unreal/frameRate")
    code = re.fullmatch(r"(\d+):(\d\d):(\d\d):(\d+)", str(attributes.get("Time")))
    if rate is None and code and (frame := cameras.number_in(attributes, "Frame")):
        hours, minutes, seconds, frames = map(int, code.groups())
        rate = round((frame - frames) / total) if (total := 3600 * hours + 60 * minutes + seconds) else None
    return rate if rate and 1 <= rate <= 240 else None


def _animated_fps(camera: SceneCamera | None, numbers: range) -> float | None:
    """The rate at which the camera's keys begin with the first frame and end with the last, if it is a usual one."""
    if camera is None or not camera.duration_s:
        return None
    span_s = np.array((camera.start_s, camera.start_s + camera.duration_s))
    return next((rate for rate in _RATES if np.allclose(span_s * rate, (numbers[0], numbers[-1]), 1e-5, 1e-4)), None)


def _first_key_fps(camera: SceneCamera | None) -> float | None:
    """Blender's animations begin on frame 1, whichever of their frames are rendered."""
    if camera is None:
        return None
    return next((rate for rate in _RATES if math.isclose(camera.start_s * rate, 1, rel_tol=1e-5)), None)


class Rig:
    """Unless it `is_posed`, its cameras have only a lens. `clock_fps` is how many frame numbers pass in a second."""

    def __init__(
        self, folder: Path, choice: str | None, settings: PassSettings, settings_file: Path,
        attributes: Mapping[str, Any], numbers: range, size: tuple[int, int], fps: float | None, usual_fps: float,
    ) -> None:  # fmt: skip
        self._size, self._numbers, self._settings = size, numbers, settings
        self.files, self.notices, self.description = list[Path](), list[str](), "estimated"
        self._poses: Array | None = None
        self._gltf: SceneCamera | None = None
        self._is_unreal = False
        if choice is None and settings.world_from_camera:
            self._poses = cameras.checked_poses(settings_file, settings.world_from_camera, len(numbers))
            self.description = settings_file.name
        elif choice is None and cameras.unreal_camera(attributes, size):
            self._is_unreal, self.description = True, "Unreal's metadata"
        else:
            self._open_gltf(folder, choice, attributes)
        self.is_posed = self._is_unreal or self._gltf is not None or self._poses is not None
        known_fps = fps or settings.fps or _animated_fps(self._gltf, numbers) or _stamped_fps(attributes)
        known_fps = known_fps or _first_key_fps(self._gltf)
        self.clock_fps = float(known_fps or usual_fps)
        if known_fps is None and self._gltf and self._gltf.duration_s:
            self.notices.append(
                f"Nothing gives the frame rate, so the camera is followed at {usual_fps:g} frames a second. "
                f"If it was another, give fps in {settings_file}."
            )
        fov = math.degrees(2 * math.atan(size[1] / 2 / self._focal_px(attributes)))
        if not self.is_posed:
            self.notices.append(
                f"The passes have no camera, so its path is estimated from them, with a vertical field of view of "
                f"{fov:.1f} degrees. For the true one, export it as glTF into {folder} or give --camera FILE; "
                f"for the lens alone, give fov_y_deg in {settings_file}."
            )
        elif self._poses is not None and settings.fov_y_deg is None:
            self.notices.append(f"{settings_file} gives no fov_y_deg, so it is taken as {fov:.1f} degrees.")

    def _open_gltf(self, folder: Path, choice: str | None, attributes: Mapping[str, Any]) -> None:
        named = re.fullmatch(r"(.*\.gl(?:b|tf))(?:#(.*))?", choice or "", re.IGNORECASE | re.DOTALL)
        path, name = (Path(named[1]), named[2]) if named else (cameras.find_gltf(folder), choice)
        self._gltf = cameras.gltf_camera(path, name, str(attributes.get("Camera"))) if path else None
        if path and self._gltf:
            self.files, self.description = [path], f"{path.name}#{self._gltf.name}"
        elif choice is not None:
            raise PaintoverError(
                f"--camera is {choice!r}, but {f'{path} has no camera' if path else f'{folder} has no glTF file'}. "
                "Give a .glb or .gltf file that was exported with its cameras, or a .json file."
            )

    def _focal_px(self, attributes: Mapping[str, Any]) -> float:
        lens_mm = cameras.number_in(attributes, "Lens")
        if self._settings.fov_y_deg is None and lens_mm and lens_mm > 0:
            return max(self._size) * lens_mm / _BLENDER_SENSOR_MM
        return cameras.focal_px(self._size[1], math.radians(self._settings.fov_y_deg or USUAL_FOV_Y_DEG))

    def camera(self, number: int, attributes: Mapping[str, Any]) -> Camera:
        if self._gltf:
            return cameras.camera_at(self._gltf, number / self.clock_fps, self._size)
        if not self._is_unreal:
            pose = np.eye(4) if self._poses is None else self._poses[self._numbers.index(number)]
            return cameras.centred(self._size, self._focal_px(attributes), pose)
        if camera := cameras.unreal_camera(attributes, self._size):
            return camera
        raise PaintoverError(f"Frame {number} lacks the camera that the last frame has. Render it again.")
