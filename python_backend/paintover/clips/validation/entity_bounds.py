"""Checks the records against the pixels: an entity's pixels must lie in its box, and it should not be buried."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from paintover.clips.manifest import EntityLine
from paintover.clips.validation.findings import ValidationFinding
from paintover.core.camera import project, to_camera, unproject
from paintover.core.frame import Array, Camera, Entity, Frame

_SLACK_M, _SAMPLES = 0.01, 24
_MAX_OUTSIDE, _SUNK_SHARE, _BURIED_FRAMES = 0.02, 0.25, 6


def _local_points(camera: Camera, entity: Entity, rows: Array, columns: Array, depth: Array) -> Array:
    seen = unproject(camera, columns + 0.5, rows + 0.5, depth)
    pose = np.linalg.inv(entity.world_from_entity) @ camera.world_from_camera
    return np.asarray(seen @ pose[:3, :3].T + pose[:3, 3])


def _pixel_m(camera: Camera, depth: Array) -> Array:
    return np.asarray((np.ones_like(depth) if camera.orthographic else depth) / camera.fx)


def _outside(camera: Camera, entity: Entity, pixels: tuple[Array, Array, Array]) -> int:
    slack = _SLACK_M + 0.3 * _pixel_m(camera, pixels[2]) + 0.001 * pixels[2]
    beyond = np.abs(_local_points(camera, entity, *pixels)) - np.divide(entity.size_m, 2)
    return int((beyond.max(axis=1) > slack).sum())


def _is_in_picture(frame: Frame, entity: Entity) -> bool:
    assert frame.camera is not None
    centre = to_camera(frame.camera, entity.world_from_entity[:3, 3])
    column, row = project(frame.camera, centre)
    return bool(centre[2] > 0 and 0 <= column < frame.size[0] and 0 <= row < frame.size[1])


def _is_sunk(frame: Frame, entity: Entity, box: tuple[int, int, int, int]) -> bool:
    """Whether its lowest visible part is well up its body, and there meets the scenery instead of passing behind it."""
    assert frame.instances is not None and frame.depth_m is not None and frame.camera is not None
    ids, depth = (image[box[1] : box[3] + 1, box[0] : box[2]] for image in (frame.instances, frame.depth_m))
    rows, columns = np.nonzero((ids[:-1] == entity.id) & (ids[1:] == 0))
    if len(rows) < 3:
        return False
    own = np.minimum(depth[rows, columns], 1e6)  # Ids of another tick may lie on the sky.
    touching = np.abs(depth[rows + 1, columns] - own) < 0.03 + 2 * _pixel_m(frame.camera, own)
    heights = _local_points(frame.camera, entity, rows + box[1], columns + box[0], own)[:, 1] / entity.size_m[1] + 0.5
    return bool(touching.mean() > 0.5 and heights.min() > _SUNK_SHARE)


class EntityBoundsCheck:
    def __init__(self) -> None:
        self.proven = 0
        self._last: tuple[Frame, dict[int, tuple[Array, Array, Array]]] | None = None
        self._mismatches: dict[str, list[int]] = {}
        self._counts: dict[str, Counter[int]] = {name: Counter() for name in ("framed", "hidden", "sunk")}
        self._names: dict[int, str] = {}

    def add(self, frame: Frame, records: Sequence[EntityLine]) -> None:
        if frame.instances is None or frame.depth_m is None or frame.camera is None:
            self._last = None
            return
        pixels = {}
        for entity, record in zip(frame.entities, records, strict=True):
            self._names[entity.id] = f"{entity.group or entity.kind} {entity.id}"
            if _is_in_picture(frame, entity):
                self._counts["framed"][entity.id] += 1
                self._counts["hidden"][entity.id] += record.visible < 0.1
            if record.box:
                x0, y0, x1, y1 = record.box
                step = 1 + max(x1 - x0, y1 - y0) // _SAMPLES // 2
                rows, columns = np.nonzero(frame.instances[y0:y1:step, x0:x1:step] == entity.id)
                rows, columns = rows * step + y0, columns * step + x0
                pixels[entity.id] = rows, columns, np.minimum(frame.depth_m[rows, columns], 1e6)
                self._counts["sunk"][entity.id] += _is_sunk(frame, entity, record.box)
        if sum(record.pixels for record in records) < np.count_nonzero(frame.instances):
            self._note("strays", frame.index)
        own = self._share_outside(frame, pixels)
        if own > _MAX_OUTSIDE:
            self._note("outside", frame.index)
        if self._last:
            before, earlier_pixels = self._last
            with_earlier = self._share_outside(before, pixels)
            self.proven += own <= _MAX_OUTSIDE and with_earlier > 2 * own + 0.005
            if with_earlier < own / 4 and own > _MAX_OUTSIDE:
                self._note("early", frame.index)
            elif own > _MAX_OUTSIDE and self._share_outside(frame, earlier_pixels) < own / 4:
                self._note("late", frame.index)
        self._last = frame, pixels

    @staticmethod
    def _share_outside(frame: Frame, pixels: dict[int, tuple[Array, Array, Array]]) -> float:
        """The share of these pixels that this frame's camera and records put outside their entities' boxes."""
        assert frame.camera is not None
        known = [entity for entity in frame.entities if entity.id in pixels]
        total = sum(len(pixels[entity.id][0]) for entity in known)
        return sum(_outside(frame.camera, entity, pixels[entity.id]) for entity in known) / max(total, 50)

    def _note(self, fault: str, index: int) -> None:
        self._mismatches.setdefault(fault, [index, 0])[1] += 1

    def mismatches(self) -> Iterator[ValidationFinding]:
        if "outside" in self._mismatches:
            first, count = self._mismatches["outside"]
            lag = next((f for f in ("late", "early") if self._mismatches.get(f, [0, 0])[1] >= count / 2), None)
            cause = (
                f"The records are one frame {lag}: read them in the tick that is captured."
                if lag
                else "Check the camera, the depth's unit, and that each origin is the centre of its box."
            )
            message = f"Entities' pixels lie outside their boxes in {count} frames, from frame {first}. {cause}"
            yield ValidationFinding(severity="error", check="records", subject="records", frame=first, message=message)
        if "strays" in self._mismatches:
            first, count = self._mismatches["strays"]
            message = (
                f"instances has ids with no record in {count} frames, from frame {first}. List every entity drawn."
            )
            yield ValidationFinding(
                severity="error", check="records", subject="instances", frame=first, message=message
            )

    def buried(self) -> Iterator[ValidationFinding]:
        for number, name in self._names.items():
            framed, hidden, sunk = (self._counts[what][number] for what in ("framed", "hidden", "sunk"))
            if sunk >= _BURIED_FRAMES:
                message = f"{name} is sunk in the scenery in {sunk} frames. Check the floor or spline under it."
            elif hidden >= max(_BURIED_FRAMES, 0.8 * framed):
                message = (
                    f"{name} is hidden in {hidden} of its {framed} frames in the picture. Raise pitch_deg or gap_m."
                )
            else:
                continue
            yield ValidationFinding(severity="warning", check="buried", subject=name, message=message)
