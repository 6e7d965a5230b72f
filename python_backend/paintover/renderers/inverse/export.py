"""Writes a video's estimated buffers as numbered PNG files."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from paintover.clips.footage_in import BUFFERS_INDEX
from paintover.clips.overlay.bars import Bars
from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of, updating_folder
from paintover.core.frame import Array, Class
from paintover.core.outputs import check_not_inputs, check_outputs, check_writable, write_marked_json
from paintover.renderers.inverse.estimate import Inferred

VERSION, INDEX = 1, BUFFERS_INDEX
_PICTURE = re.compile(r"(depth|normals|classes|albedo|metallic|roughness)/\d{6,}\.png")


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


def _pictures_in(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob("*/*.png"))}
    return {name: path for name, path in found.items() if _PICTURE.fullmatch(name)}


def check_folder(folder: Path, inputs: Iterable[Path], *, force: bool) -> None:
    """Refuse unless `folder` is free, or no file that `write_buffers` would replace has changed since it wrote it."""
    check_writable(folder)
    pictures = _pictures_in(folder)
    check_not_inputs(pictures.values(), inputs)
    check_outputs([folder / INDEX], "buffers", force=force)
    if force or not folder.exists() or not any(folder.iterdir()):
        return
    remedy = "Give a new or empty folder after -o, or pass --force to write in it."
    if not (folder / INDEX).exists():
        raise PaintoverError(f"{folder} is already there, and holds other files. {remedy}")
    hashes = json.loads((folder / INDEX).read_bytes())["hashes"]
    for name, path in pictures.items():
        if hash_of(path) != hashes.get(name):
            raise PaintoverError(f"{path} is not as `paintover buffers` wrote it. {remedy}")


def write_buffers(folder: Path, frames: Iterable[tuple[Inferred, Bars]]) -> None:
    """A folder for each buffer, and an index with each frame's time and camera. The user's other files are kept."""
    outdated = _pictures_in(folder).values() if (folder / INDEX).exists() else ()
    with updating_folder(folder, INDEX, outdated) as partial:
        _write(partial, frames)


def _write(folder: Path, frames: Iterable[tuple[Inferred, Bars]]) -> None:
    records = []
    for frame, bars in frames:
        for name, picture in _pictures(frame.estimate.buffers(frame.color)).items():
            (folder / name).mkdir(exist_ok=True)
            (folder / name / f"{frame.index:06}.png").write_bytes(
                cv2.imencode(".png", bars.around(picture))[1].tobytes()
            )
        camera = frame.estimate.camera(frame.size)
        _, _, rise, height_m = camera.world_from_camera[1]
        view = {"focal_px": camera.fy, "pitch_deg": math.degrees(math.asin(-rise)), "height_m": height_m}
        records.append({"time_s": round(frame.time_s, 6), "cut": frame.cut} | {k: round(v, 2) for k, v in view.items()})
    index = {"version": VERSION, "classes": [label.name.lower() for label in Class], "frames": records}
    hashes = {name: hash_of(path) for name, path in _pictures_in(folder).items()}
    write_marked_json(folder / INDEX, index | {"hashes": hashes}, "buffers")
