"""Writes a clip's files, one frame at a time."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, Self

from paintover.clips import manifest as mf
from paintover.clips import streams
from paintover.clips.contact_sheet import ContactSheet
from paintover.clips.video_in import Picture, VideoLayout
from paintover.clips.video_out import steady_layout, video_writer
from paintover.clips.visibility import entity_visibility
from paintover.core.files import hash_of
from paintover.core.frame import Array, Camera, Entity, Frame, images_of
from paintover.wire.messages import CameraRecord

_PLAY_TIME_BASE = Fraction(1, 90_000)


def _rounded(values: Array, places: int = 6) -> list[float]:
    """Adding zero turns -0.0 into 0.0, so that engines of either handedness write the same text."""
    return [round(value, places) + 0.0 for value in values.ravel().tolist()]


def _camera_record(camera: Camera) -> CameraRecord:
    return CameraRecord.model_validate(vars(camera) | {"world_from_camera": _rounded(camera.world_from_camera, 8)})


def _entity_fields(entity: Entity) -> dict[str, object]:
    walked = None if entity.travelled_m is None else round(entity.travelled_m, 4)
    size = [max(round(side, 4), 1e-4) for side in entity.size_m]
    return vars(entity) | {
        "world_from_entity": _rounded(entity.world_from_entity, 5),
        "size": size,
        "travelled": walked,
    }


class ClipWriter:
    """Every frame has the first one's size, and a target if the first one has. Time starts from the first frame's."""

    def __init__(self, folder: Path, origin: mf.Origin, shown: Collection[int]) -> None:
        self.folder, self.origin, self.frames = folder, origin, 0
        self._sheet, self._files = ContactSheet(shown), ExitStack()
        self._streams: dict[str, BinaryIO] = {}
        self._part_names: tuple[str, ...] = ()
        self._lines = {name: self._open(name) for name in (mf.FRAMES, mf.ENTITIES)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._files.__exit__(*failure)  # type: ignore[arg-type]

    def _open(self, name: str) -> BinaryIO:
        return self._files.enter_context((self.folder / name).open("wb"))

    def _start(self, frame: Frame, has_target: bool) -> None:
        self._size, self._start_s, self._pts = frame.size, frame.time_s, -1
        self._layout = steady_layout(frame.size, self.origin.fps)
        if self.origin.source == "play":
            self._layout = VideoLayout(frame.size, self._layout.rate, _PLAY_TIME_BASE)
        names = (mf.BLOCKOUT, mf.TARGET)[: 1 + has_target]
        self._videos = [self._files.enter_context(video_writer(self.folder / name, self._layout)) for name in names]

    def add(
        self, frame: Frame, target: Array | None = None, target_depth_m: Array | None = None,
        shapes: Mapping[int, str] | None = None, target_instances: Array | None = None,
    ) -> None:  # fmt: skip
        if not self.frames:
            self._start(frame, target is not None)
        time_s, time_base = frame.time_s - self._start_s, self._layout.time_base
        self._pts = max(round(time_s / time_base), self._pts + 1)
        for write, color in zip(self._videos, [frame.color] if target is None else [frame.color, target], strict=True):
            write(Picture(color, self._pts, round(1 / (self._layout.rate * time_base))))
        images: dict[str, Array | None] = {
            **images_of(frame),
            "target_depth_m": target_depth_m,
            "target_instances": target_instances,
        }
        for name in streams.LAYOUTS:
            if name not in self._streams and images.get(name) is not None:
                self._streams[name] = self._open(name + streams.SUFFIX)
                for _ in range(self.frames):
                    streams.append_image(self._streams[name], name, None)
            if name in self._streams:
                streams.append_image(self._streams[name], name, images.get(name))
        self._add_part_names(frame)
        seen = entity_visibility(frame, shapes)
        pairs = sorted(zip(frame.entities, seen, strict=True), key=lambda pair: pair[0].id)
        entities = [mf.EntityLine.model_validate(_entity_fields(e) | asdict(s)) for e, s in pairs]
        self._write_line(mf.ENTITIES, mf.EntitiesLine(frame=self.frames, entities=entities))
        self._write_line(mf.FRAMES, mf.FrameLine(
            frame=self.frames, time_s=round(time_s, 9), camera=_camera_record(frame.camera) if frame.camera else None,
            sun_direction=frame.sun_direction, cut=frame.cut, player_input=dict(frame.player_input),
            instructions=dict(frame.instructions),
        ))  # fmt: skip
        self._sheet.offer(self.frames, frame, target, seen)
        self.frames += 1

    def _add_part_names(self, frame: Frame) -> None:
        names = self._part_names if frame.parts is None else tuple(frame.part_names)
        if names and streams.PART_NAMES not in self._streams:
            self._streams[streams.PART_NAMES] = self._open(streams.PART_NAMES)
            for _ in range(self.frames):
                streams.append_names(self._streams[streams.PART_NAMES], None)
        if file := self._streams.get(streams.PART_NAMES):
            streams.append_names(file, None if names == self._part_names else names)
        self._part_names = names

    def _write_line(self, name: str, line: mf.Record) -> None:
        self._lines[name].write(line.model_dump_json().encode() + b"\n")

    def finish(self, caption: str) -> None:
        self._files.close()
        hashes = {path.name: hash_of(path) for path in sorted(self.folder.iterdir())}
        (self.folder / mf.CAPTION).write_text(caption, "utf-8", newline="\n")
        (self.folder / mf.SHEET).write_bytes(self._sheet.png())
        width, height = self._size
        manifest = mf.Manifest(**dict(self.origin), frames=self.frames, width=width, height=height, hashes=hashes)
        (self.folder / mf.MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8", newline="\n")
