"""Writes a video's estimated buffers as numbered PNG files."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from paintover.frame import Array, Class
from paintover.inverse.estimate import Inferred

VERSION, INDEX = 1, "buffers.json"


def _pictures(buffers: dict[str, Array]) -> dict[str, Array]:
    """As OpenCV writes them, blue first."""
    depth = buffers["depth_m"]
    normals = cv2.convertScaleAbs(buffers["normals"] * np.array((127.5, -127.5, -127.5), np.float32) + 127.5)
    return {
        "depth": np.where(np.isinf(depth), 0, (100 * depth).round().clip(1, 65535)).astype(np.uint16),
        "normals": normals[..., ::-1],
        "classes": buffers["classes"],
        "albedo": buffers["albedo"][..., ::-1],
        **{name: cv2.convertScaleAbs(buffers[name], alpha=255) for name in ("metallic", "roughness")},
    }


def write_buffers(folder: Path, frames: Iterable[Inferred]) -> None:
    """A folder for each buffer, and an index with each frame's time and camera."""
    records = []
    for frame in frames:
        for name, picture in _pictures(frame.estimate.buffers(frame.color)).items():
            (folder / name).mkdir(exist_ok=True)
            (folder / name / f"{frame.index:06}.png").write_bytes(cv2.imencode(".png", picture)[1].tobytes())
        camera = frame.estimate.camera(frame.size)
        _, _, rise, height_m = camera.world_from_camera[1]
        view = {"focal_px": camera.fy, "pitch_deg": math.degrees(math.asin(-rise)), "height_m": height_m}
        records.append({"time_s": round(frame.time_s, 6), "cut": frame.cut} | {k: round(v, 2) for k, v in view.items()})
    index = {"version": VERSION, "classes": [label.name.lower() for label in Class], "frames": records}
    (folder / INDEX).write_text(json.dumps(index, indent=1) + "\n", "utf-8")
