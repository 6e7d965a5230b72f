"""A `Frame` to and from its message."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np
from pydantic import ValidationError
from pydantic_core import to_json

from paintover.entity_table import EntityTable
from paintover.errors import PaintoverError
from paintover.frame import MAX_ENTITIES, Array, Camera, Entity, Frame, images_of
from paintover.wire import messages as m
from paintover.wire import pixels
from paintover.wire.headers import Part, check_size, explain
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
        self._size_order = np.abs(self._entity).argmax(axis=1)

    def read(self, header: m.Capture, parts: Sequence[Part]) -> Frame:
        try:
            return self._read(header, parts)
        except PaintoverError as error:
            error.index = header.index
            raise

    def _read(self, header: m.Capture, parts: Sequence[Part]) -> Frame:
        size, origin = (header.width, header.height), np.array(header.origin or (0, 0, 0), np.float64)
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
            if (length := math.hypot(*header.sun_direction)) < 1e-6:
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
        from paintover.wire import scans

        poses = _table(matrices, 16).reshape(-1, 4, 4)
        number, problem = scans.convert_poses(poses, self._world, local, origin, self._conventions.unit_m)
        if number >= 0:
            raise fault(field.format(number), scans.POSE_FAULTS[problem])
        return poses

    def _read_camera(self, record: m.CameraRecord, origin: Array) -> Camera:
        pose = self._poses("camera.world_from_camera", [record.world_from_camera], self._camera, origin)[0]
        unit = self._conventions.unit_m if record.orthographic else 1.0
        return Camera(record.fx / unit, record.fy / unit, record.cx, record.cy, pose, orthographic=record.orthographic)

    def _read_entities(self, records: list[m.EntityRecord], origin: Array) -> Sequence[Entity]:
        if not records:
            return []
        poses = self._poses(
            "entities[{}].world_from_entity", [r.world_from_entity for r in records], self._entity, origin
        )
        ids, unit = [r.id for r in records], self._conventions.unit_m
        if len(set(ids)) < len(ids):
            number = next(number for number, id_ in enumerate(ids) if ids.index(id_) < number)
            raise fault(f"entities[{number}].id", f"{ids[number]} is used twice. Give each entity its own id.")
        sizes_m = _table([r.size for r in records], 3).take(self._size_order, axis=1) * unit
        return EntityTable(np.array(ids, np.uint32), poses, sizes_m, partial(_entity, records, poses, sizes_m, unit))


def _table(rows: list[list[float]], width: int) -> Array:
    return np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * width).reshape(-1, width)


def _entity(records: list[m.EntityRecord], poses: Array, sizes_m: Array, unit_m: float, row: int) -> Entity:
    r, size = records[row], tuple(sizes_m[row].tolist())
    walked = None if r.travelled is None else r.travelled * unit_m
    return Entity(r.id, r.kind, r.color, poses[row], size, group=r.group, generation=r.generation, travelled_m=walked)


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
        image = _checked(name, np.asarray(image), shape, dtype)
        if name == "instances":
            image = image.astype(np.min_scalar_type(image.max(initial=0)).newbyteorder("<"), copy=False)
            layout = f"u{8 * image.itemsize}"
        parts.append(pixels.pack(image, compression))
        fields[field] = {"part": len(parts), "format": layout, "compression": compression}
    if frame.camera:
        fields["camera"] = vars(frame.camera) | {"world_from_camera": frame.camera.world_from_camera.ravel().tolist()}
    records = _records(frame.entities)
    if records is None:
        fields["entities"] = [_fields_of(entity) for entity in frame.entities]
    try:
        header = m.FrameHeader(width=width, height=height, **fields).model_dump(exclude_none=True)
    except ValidationError as error:
        raise explain(error) from None
    message = [to_json(header | {"entities": records} if records else header), *parts]
    check_size(message, frame.index)
    return message


def _fields_of(e: Entity) -> dict[str, object]:
    pose = e.world_from_entity.ravel().tolist()
    return vars(e) | {"world_from_entity": pose, "size": e.size_m, "travelled": e.travelled_m}


@lru_cache(maxsize=2 * MAX_ENTITIES)
def _lasting(id_: int, kind: str, color: str, group: str | None, generation: int, *size: float) -> dict[str, object]:
    record = m.EntityRecord(
        id=id_, kind=kind, color=color, world_from_entity=[0] * 16, size=list(size), group=group, generation=generation
    )
    return record.model_dump(exclude_none=True)


def _records(entities: Sequence[Entity]) -> list[dict[str, object]] | None:
    """The entities' records, with what does not change checked only once. None if any may be at fault."""
    try:
        poses = np.array([e.world_from_entity for e in entities]).reshape(len(entities), 16)
        records = [_lasting(e.id, e.kind, e.color, e.group, e.generation, *e.size_m).copy() for e in entities]
        for record, entity, pose in zip(records, entities, poses.tolist(), strict=True):
            record["world_from_entity"] = pose
            if entity.travelled_m is not None:
                record["travelled"] = float(entity.travelled_m)
                if not abs(entity.travelled_m) <= m.MAX_NUMBER:
                    return None
    except (ValueError, TypeError):
        return None
    return records if len(records) <= MAX_ENTITIES and np.abs(poses).max(initial=0) <= m.MAX_NUMBER else None
