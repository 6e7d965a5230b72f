"""Reads render passes as frames, one at a time. docs/reference/passes.md has the names and conventions."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from paintover.clips.passes import cameras, depth, odometry
from paintover.clips.passes.blockout import as_blockout, named_class
from paintover.clips.passes.ids import PartTable, read_ids
from paintover.clips.passes.layers import choose_layers, find_layers, frame_numbers
from paintover.clips.passes.normals import world_normals
from paintover.clips.passes.pixels import attributes_of, fraction, read_layers, srgb_of
from paintover.clips.passes.rig import Rig
from paintover.clips.passes.roles import Role
from paintover.clips.passes.settings import SETTINGS, DepthRange, PassSettings, read_settings
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Class, Frame

log = logging.getLogger("paintover")

_UNITY_RANGE = DepthRange(encoding="reversed_z", near_m=0.3, far_m=1000)
_UNREAL_SKY_M = 10_000
_SAME_SHOT = 0.5


def _tool(names: str, attributes: Mapping[str, Any]) -> str:
    if any(key.startswith("unreal/") for key in attributes) or re.search("FinalImage|WorldDepth|WorldUnits", names):
        return "unreal"
    if "BlenderMultiChannel" in attributes or {"Scene", "Frame"} <= attributes.keys():
        return "blender"
    return "unity" if re.search("AOV|Smoothness|:rgba", names) else "passes"


class PassSequence:
    """Opening one checks its numbering and its first frame. `camera` is a file, a camera's name, or `FILE#NAME`."""

    def __init__(
        self, source: Path, camera: str | None = None, fps: float | None = None, usual_fps: float = 24
    ) -> None:
        self.source, self._told = source, set[str]()
        folder = source if source.is_dir() else source.parent
        is_settings = camera is not None and camera.lower().endswith(".json")
        self._settings_file = Path(camera) if camera and is_settings else folder / SETTINGS
        has_settings = is_settings or self._settings_file.is_file()
        self._settings = settings = read_settings(self._settings_file) if has_settings else PassSettings()
        found = find_layers(source)
        self.layers, self.summary = choose_layers(source, found, settings.passes)
        self.numbers = frame_numbers(source, list(self.layers.values()))
        first, attributes = read_layers(self.layers, self.numbers[0], None), self._attributes(self.numbers[-1])
        self.size: tuple[int, int] = next((image.shape[1], image.shape[0]) for image in first.values())
        self.tool = _tool(" ".join(layer.name for layer in found), attributes)
        self.rig = Rig(
            folder, None if is_settings else camera, settings, self._settings_file, attributes, self.numbers, self.size,
            fps, usual_fps,
        )  # fmt: skip
        self.fps = self.rig.clock_fps / self.numbers.step
        self.side_files = [self._settings_file] * has_settings + self.rig.files
        self._unit_m = settings.depth_unit_m or (0.01 if self.tool == "unreal" else 1.0)
        self._range, self._is_radial = settings.depth_range, settings.radial_depth
        self._parts = PartTable(settings.part_names)
        if "depth" not in first:
            self._tell(f"{source} has no depth pass, so its scene is guessed. Render depth too.")
            return
        self.summary.append(f"{'camera':11}{self.rig.description}, at {self.rig.clock_fps:g} frames a second")
        for notice in self.rig.notices:
            self._tell(notice)
        self._settle_depth(first["depth"][..., 0])

    def files(self, numbers: Iterable[int]) -> Iterator[Path]:
        every = dict.fromkeys(layer.series for layer in self.layers.values())
        return (series.path(number) for number in numbers for series in every)

    def _tell(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            log.warning("%s", notice)

    def _attributes(self, number: int) -> dict[str, Any]:
        layers = {layer.series: layer for layer in reversed(self.layers.values())}
        return {key: value for layer in layers.values() for key, value in attributes_of(layer, number).items()}

    def _settle_depth(self, stored: Array) -> None:
        name = self.layers["depth"].name
        if self._range is None and self._settings.depth_unit_m is None:
            if stored.dtype.kind == "u":
                raise PaintoverError(
                    f"The depth in {name} is of {8 * stored.itemsize}-bit numbers, which have no unit. Render it as "
                    f"EXR, or give depth_unit_m (0.001 for millimetres) or depth_range in {self._settings_file}."
                )
            if self.tool == "unity" and fraction(stored).max() <= 1:
                self._range = _UNITY_RANGE
                self._tell(
                    f"{name} is Unity's depth buffer, from 1 to 0, and is read with the default clipping planes of "
                    f"0.3 and 1000 m. If the camera had others, give depth_range in {self._settings_file}."
                )
        if self._is_radial is None:
            lens = self.rig.camera(self.numbers[0], self._attributes(self.numbers[0]))
            self._is_radial = depth.is_radial(lens, self._metres(stored))
            if self._is_radial:
                self._tell(f"{name} is read as the distance to the eye, since that makes its surfaces flat.")

    def _metres(self, stored: Array) -> Array:
        if self.tool == "unreal":  # Its sky is a sphere.
            return depth.metres_of(stored, self._unit_m, self._range, _UNREAL_SKY_M)
        return depth.metres_of(stored, self._unit_m, self._range)

    def _read(self, index: int, number: int, images: Mapping[Role, Array]) -> Frame:
        """All but the normals, and the pose if it is to be estimated."""
        attributes, fields = self._attributes(number), dict[str, Any]()
        roles: tuple[Role, ...] = ("ids", "materials")
        if ids := [read_ids(self.layers[role], images[role], attributes) for role in roles if role in images]:
            fields |= {"parts": self._parts.parts(ids), "part_names": self._parts.names}
        sky = None
        if "depth" in images:
            camera, depth_m = self.rig.camera(number, attributes), self._metres(images["depth"][..., 0])
            if "normals" in images:  # Some renderers put the sky at the far plane, and give it no normal.
                depth_m[(depth_m == depth_m.max()) & ~images["normals"][..., :3].any(axis=2)] = np.inf
            if ids:
                is_sky = np.array([named_class(name) == Class.SKY for name in fields["part_names"]])
                depth_m[is_sky[fields["parts"]]] = np.inf
                fields["parts"][np.isinf(depth_m)] = 0
            sky = np.isinf(depth_m)
            fields |= {"camera": camera, "depth_m": depth.planar(camera, depth_m) if self._is_radial else depth_m}
        is_linear, gamut = self._settings.color_space == "linear", attributes.get("chromaticities")
        if "albedo" in images:
            fields["albedo"] = srgb_of(images["albedo"], is_linear=is_linear, chromaticities=gamut)
        for role in images.keys() & {"metallic", "roughness"}:
            fields[role] = fraction(images[role][..., 0]).clip(0, 1)
        if "smoothness" in images:
            fields.setdefault("roughness", 1 - fraction(images["smoothness"][..., 0]).clip(0, 1))
        if "color" in images:
            color = srgb_of(images["color"], is_linear=is_linear, chromaticities=gamut, sky=sky)
            return Frame(index, index / self.fps, color, **fields)
        return as_blockout(Frame(index, index / self.fps, np.zeros((*self.size[::-1], 3), np.uint8), **fields))

    def _joined(self, before: Frame | None, frame: Frame) -> Frame:
        """With its pose, and marked as a cut if it does not show the surfaces of the frame before."""
        if frame.camera is None or frame.depth_m is None:
            return frame
        if before and before.camera and before.depth_m is not None:
            camera = frame.camera
            if not self.rig.is_posed:
                camera = odometry.followed(before.camera, (before.color, before.depth_m), (frame.color, frame.depth_m))
            if cameras.agreement((before.camera, before.depth_m), (camera, frame.depth_m)) > _SAME_SHOT:
                return replace(frame, camera=camera)
            if before.cut and self.rig.is_posed:
                self._tell(
                    f"The camera ({self.rig.description}) does not move as the depth of {self.source} does. "
                    "Check that it is this render's, and its frame rate, its lens and the unit of depth."
                )
        camera = frame.camera if self.rig.is_posed else odometry.levelled(frame.camera, frame.depth_m)
        return replace(frame, camera=camera, cut=before is not None)

    def frames(self, indices: Iterable[int] | None = None) -> Iterator[Frame]:
        before = None
        for index in range(len(self.numbers)) if indices is None else indices:
            images = read_layers(self.layers, self.numbers[index], self.size)
            before = frame = self._joined(before, self._read(index, self.numbers[index], images))
            if "color" not in images and not self.rig.is_posed:
                frame = as_blockout(frame)  # Only now is it known which way is up.
            if "normals" in images and frame.camera and frame.depth_m is not None:
                normals = world_normals(
                    images["normals"], frame.depth_m, frame.camera, self.tool, is_posed=self.rig.is_posed
                )
                if normals is None:
                    self._tell(
                        f"{self.layers['normals'].name} does not fit the depth and the camera in any usual space, so "
                        "it is left out wherever it does not. Check that all three are of one render."
                    )
                frame = replace(frame, normals=normals)
            yield frame
