"""The camera of each frame, from Unreal's metadata, a glTF file or passes.json."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from paintover.clips.depth_geometry import thinned
from paintover.clips.passes.normals import WORLD_AXES
from paintover.core.camera import project, to_camera, to_world, unproject_image
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera
from paintover.core.text_files import choices
from paintover.levels.reading import read_cameras
from paintover.levels.scene import SceneCamera

GLTF_SUFFIXES = (".glb", ".gltf")
_UNREAL_POSES = ("unreal/camera/", "unreal/camera/FinalImage/", "unreal/layerData/rgba/")
_UNREAL_KEYS = ("curPos/x", "curPos/y", "curPos/z", "curRot/pitch", "curRot/yaw", "curRot/roll", "fov")


def number_in(attributes: Mapping[str, Any], *keys: str) -> float | None:
    """The first of these that is a number. Both Blender and Unreal store theirs as text."""
    for key in keys:
        try:
            if math.isfinite(value := float(attributes[key])):
                return value
        except (KeyError, ValueError, TypeError):
            continue
    return None


def centred(size: tuple[int, int], focal_px: float, pose: Array, *, orthographic: bool = False) -> Camera:
    return Camera(focal_px, focal_px, size[0] / 2, size[1] / 2, pose, orthographic=orthographic)


def focal_px(side_px: int, fov: float) -> float:
    return side_px / 2 / math.tan(fov / 2)


def unreal_camera(attributes: Mapping[str, Any], size: tuple[int, int]) -> Camera | None:
    """Centimetres and degrees, with X forward, Y right and Z up. The field of view is horizontal."""
    found = [number_in(attributes, *(prefix + key for prefix in _UNREAL_POSES)) for key in _UNREAL_KEYS]
    values = np.array([value for value in found if value is not None])
    if len(values) < len(found) or not 0 < values[6] < 180:
        return None
    (sp, sy, sr), (cp, cy, cr) = np.sin(np.radians(values[3:6])), np.cos(np.radians(values[3:6]))
    forward = np.array([cp * cy, cp * sy, sp])
    right = np.array([sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp])
    pose = np.eye(4)
    pose[:3] = WORLD_AXES["unreal"] @ np.column_stack([right, np.cross(right, forward), forward, values[:3] / 100])
    return centred(size, focal_px(size[0], math.radians(values[6])), pose)


def find_gltf(folder: Path) -> Path | None:
    found = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in GLTF_SUFFIXES]
    if len(found) > 1:
        raise PaintoverError(
            f"{folder} has {len(found)} glTF files that could hold the camera: "
            f"{', '.join(path.name for path in found[:12])}. Choose one with --camera FILE."
        )
    return found[0] if found else None


def gltf_camera(path: Path, name: str | None, stamped: str | None) -> SceneCamera | None:
    """The one that the user names, or else that Blender stamped on the picture, or else the only one."""
    cameras = read_cameras(path)
    if name is not None and name not in cameras:
        raise PaintoverError(f"{path} has no camera {name!r}. {choices(name, cameras) if cameras else 'Export it.'}")
    if (name := name or stamped) in cameras:
        return cameras[name]
    if len(cameras) > 1:
        raise PaintoverError(
            f"{path} has {len(cameras)} cameras: {', '.join(list(cameras)[:12])}. "
            f'Choose one, as in --camera "{path}#{next(iter(cameras))}".'
        )
    return next(iter(cameras.values()), None)


def camera_at(camera: SceneCamera, time_s: float, size: tuple[int, int]) -> Camera:
    """`time_s` is on the file's own clock, on which exporters put frame N at N / fps."""
    pose = camera.pose_at(time_s - camera.start_s)
    if camera.fov_y is None:
        return centred(size, size[1] / (camera.height_m or 1), pose, orthographic=True)
    return centred(size, focal_px(size[1], camera.fov_y), pose)


def checked_poses(path: Path, matrices: list[list[float]], frames: int) -> Array:
    poses = np.reshape(matrices, (-1, 4, 4))
    if len(poses) not in (1, frames):
        raise PaintoverError(f"{path} has {len(poses)} cameras for {frames} frames. Give one for each, or just one.")
    turns = poses[:, :3, :3]
    errors = np.abs(turns @ turns.swapaxes(1, 2) - np.eye(3)).max(axis=(1, 2))
    if (wrong := (errors > 1e-2) | (np.linalg.det(turns) < 0) | (poses[:, 3] != (0, 0, 0, 1)).any(axis=1)).any():
        raise PaintoverError(
            f"In {path}, world_from_camera[{wrong.argmax()}] is not a rotation and a position. "
            "Give it row by row, right-handed and without scale."
        )
    return np.broadcast_to(poses, (frames, 4, 4))


def agreement(before: tuple[Camera, Array], after: tuple[Camera, Array]) -> float:
    """The share of one frame's surfaces that the cameras carry onto the next frame's, of those that stay in view."""
    small, picked = thinned(before[0], before[1].shape, 48)
    depth = before[1][picked]
    points = unproject_image(small, np.where(np.isfinite(depth), depth, np.nan))[np.isfinite(depth)]
    points = to_camera(after[0], to_world(small, points))
    places = np.floor(project(after[0], points))
    inside = ((places >= 0) & (places < after[1].shape[::-1])).all(axis=1) & (points[:, 2] > 0)
    columns, rows = places[inside].astype(int).T
    return float(np.mean(np.abs(after[1][rows, columns] / points[inside, 2] - 1) < 0.05)) if inside.any() else 1.0
