"""A `Frame` to and from its message."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import ValidationError

from paintover.errors import PaintoverError
from paintover.frame import Array, Camera, Entity, Frame, images_of
from paintover.wire import messages as m
from paintover.wire import pixels
from paintover.wire.headers import Part, check_size, dump, explain
from paintover.wire.pixels import fault

# For each of a frame's images: its field on the wire, and the format and type that Python sends.
_IMAGES = {
    "color": ("color", "rgb8", "u1"),
    "depth_m": ("depth", "f32", "<f4"),
    "classes": ("classes", "u8", "u1"),
    "instances": ("instances", "u32", "<u4"),
    "normals": ("normals", "rgb32f", "<f4"),
    "albedo": ("albedo", "rgb8", "u1"),
    "metallic": ("metallic", "f32", "<f4"),
    "roughness": ("roughness", "f32", "<f4"),
    "passthrough": ("passthrough", "u8", "u1"),
}


def _basis(axes: m.Axes) -> Array:
    return np.stack([np.eye(3)["xyz".index(a[1])] * int(a[0] + "1") for a in (axes.right, axes.up, axes.forward)], 1)


class FrameReader:
    """Checks one sender's frames and converts them to Paintover's conventions."""

    def __init__(self, conventions: m.Conventions) -> None:
        self._conventions, ours = conventions, m.Conventions()
        self._world, self._camera, self._entity = (
            _basis(getattr(ours, name)) @ _basis(getattr(conventions, name)).T
            for name in ("world_axes", "camera_axes", "entity_axes")
        )

    def read(self, header: m.Capture, parts: Sequence[Part]) -> Frame:
        try:
            return self._read(header, parts)
        except PaintoverError as error:
            error.index = header.index
            raise

    def _read(self, header: m.Capture, parts: Sequence[Part]) -> Frame:
        size, origin = (header.width, header.height), np.array(header.origin or (0, 0, 0))
        given = {name: image for name, (field, _, _) in _IMAGES.items() if (image := getattr(header, field))}
        if (total := sum(pixels.unpacked_bytes(image, size) for image in given.values())) > m.MAX_MESSAGE_BYTES:
            text = f"message: its images unpack to {total:,} bytes, over {m.MAX_MESSAGE_BYTES:,}. Send less."
            raise PaintoverError(text, code="too_large", field="message")
        images: dict[str, Any] = {
            name: self._convert(name, pixels.unpack(_IMAGES[name][0], image, parts, size, self._conventions.row_order))
            for name, image in given.items()
        }
        sun = None
        if header.sun_direction is not None:
            if (length := np.linalg.norm(header.sun_direction)) < 1e-6:
                raise fault("sun_direction", "it has no length. Leave it out when there is no sun.")
            sun = tuple((self._world @ header.sun_direction / length).tolist())
        return Frame(
            header.index,
            header.time_s,
            camera=self._read_camera(header.camera, origin) if header.camera else None,
            entities=self._read_entities(header.entities, origin),
            sun_direction=sun,
            cut=header.cut,
            level=header.level,
            player_input=header.player_input,
            instructions=header.instructions,
            **images,
        )

    def _convert(self, name: str, image: Array) -> Array:
        match name:
            case "color" | "albedo":
                return pixels.to_color(name, image, self._conventions)
            case "depth_m":
                return pixels.to_depth(image, self._conventions)
            case "classes":
                return pixels.to_classes(image)
            case "instances":
                return pixels.to_ids(image)
            case "normals":
                return np.asarray(pixels.finite(name, image) @ self._world.T.astype(np.float32))
            case "metallic" | "roughness":
                return pixels.finite(name, image) / (255 if image.dtype == np.uint8 else 1)
        return pixels.plain(image)

    def _poses(self, field: str, matrices: list[list[float]], local: Array, origin: Array) -> Array:
        """N x 4 x 4 in our axes and metres. `field` has a place for the number of a faulty one."""
        poses = np.array(matrices, np.float64).reshape(-1, 4, 4)
        turns = poses[:, :3, :3] = self._world @ poses[:, :3, :3] @ local.T
        poses[:, :3, 3] = (poses[:, :3, 3] + origin) @ self._world.T * self._conventions.unit_m
        checks = {
            "its last row is not 0, 0, 0, 1. Send it row by row.": np.abs(poses[:, 3] - (0, 0, 0, 1)).max(axis=1)
            > 1e-4,
            "it scales or shears. Send rotation and position only.": np.abs(turns @ turns.mT - np.eye(3)).max(
                axis=(1, 2)
            )
            > 0.02,
            "it mirrors. Declare the sender's axes in the hello's conventions.": np.linalg.det(turns) < 0,
        }
        for problem, faulty in checks.items():
            if faulty.any():
                raise fault(field.format(faulty.argmax()), problem)
        return poses

    def _read_camera(self, record: m.CameraRecord, origin: Array) -> Camera:
        pose = self._poses("camera.world_from_camera", [record.world_from_camera], self._camera, origin)[0]
        unit = self._conventions.unit_m if record.orthographic else 1.0
        return Camera(record.fx / unit, record.fy / unit, record.cx, record.cy, pose, orthographic=record.orthographic)

    def _read_entities(self, records: list[m.EntityRecord], origin: Array) -> list[Entity]:
        if not records:
            return []
        poses = self._poses(
            "entities[{}].world_from_entity", [r.world_from_entity for r in records], self._entity, origin
        )
        unit, (right, up, ahead) = self._conventions.unit_m, np.abs(self._entity).argmax(axis=1).tolist()
        entities: dict[int, Entity] = {}
        for number, (r, pose) in enumerate(zip(records, poses, strict=True)):
            if r.id in entities:
                raise fault(f"entities[{number}].id", f"{r.id} is used twice. Give each entity its own id.")
            size = r.size[right] * unit, r.size[up] * unit, r.size[ahead] * unit
            walked = None if r.travelled is None else r.travelled * unit
            entities[r.id] = Entity(
                r.id, r.kind, r.color, pose, size, group=r.group, generation=r.generation, travelled_m=walked
            )
        return list(entities.values())


def _checked(name: str, image: Array, shape: tuple[int, ...], dtype: str) -> Array:
    if image.shape != shape:
        raise fault(name, f"its shape is {image.shape}, but must be {shape}. Give every image the colour's size.")
    if name == "passthrough" and image.dtype == bool:
        return image * np.uint8(255)
    if np.dtype(dtype).kind == "u" and image.dtype != dtype:
        highest = np.iinfo(dtype).max
        if image.dtype.kind not in "iu" or image.min(initial=0) < 0 or image.max(initial=0) > highest:
            raise fault(
                name, f"it is {image.dtype}, but must hold whole numbers from 0 to {highest}. Convert it first."
            )
    return image.astype(dtype, copy=False)


def write_frame(frame: Frame, compression: m.Compression = "none") -> list[bytes]:
    """The parts of a frame's message, in Paintover's own conventions."""
    if np.ndim(frame.color) != 3:
        raise fault("color", f"its shape is {np.shape(frame.color)}, but must be height x width x 3. Send RGB.")
    height, width = np.shape(frame.color)[:2]
    fields = {
        k: getattr(frame, k)
        for k in ("index", "time_s", "cut", "level", "player_input", "instructions", "sun_direction")
    }
    parts: list[bytes] = []
    for name, image in images_of(frame).items():
        field, layout, dtype = _IMAGES[name]
        shape = (height, width, 3) if layout.startswith("rgb") else (height, width)
        parts.append(pixels.pack(_checked(name, np.asarray(image), shape, dtype), compression))
        fields[field] = {"part": len(parts), "format": layout, "compression": compression}
    if frame.camera:
        fields["camera"] = vars(frame.camera) | {"world_from_camera": frame.camera.world_from_camera.ravel().tolist()}
    fields["entities"] = [
        vars(e)
        | {"world_from_entity": e.world_from_entity.ravel().tolist(), "size": e.size_m, "travelled": e.travelled_m}
        for e in frame.entities
    ]
    try:
        message = [dump(m.FrameHeader(width=width, height=height, **fields)), *parts]
    except ValidationError as error:
        raise explain(error) from None
    check_size(message, frame.index)
    return message
