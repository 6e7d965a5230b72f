"""Reads a clip, one frame at a time. No engine is needed."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from paintover.clips import manifest as mf
from paintover.clips import streams
from paintover.clips.video_in import VideoReader
from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of
from paintover.core.frame import IMAGE_FIELDS, Array, Frame
from paintover.wire.messages import MAX_HEADER_BYTES
from paintover.wire.records import camera_of, entity_of

Line = TypeVar("Line", mf.FrameLine, mf.EntitiesLine)
Item = TypeVar("Item")

_PROXY_STREAMS = ("depth_m", "classes", "instances", "passthrough", "parts")


def _damaged(path: Path, how: str) -> PaintoverError:
    return PaintoverError(f"{path} {how}. Copy or record the clip again.")


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'JSON'}: {fault['msg']}"


def find_clips(folder: Path) -> list[Path]:
    """The folder if it is a clip, and else every clip below it that was finished and accepted."""
    found = [path.parent for path in sorted(folder.rglob(mf.MANIFEST))]
    clips = [path for path in found if path == folder or path.suffix not in (".partial", ".rejected")]
    if not clips:
        state = "holds no clip" if folder.is_dir() else "is not a folder"
        raise PaintoverError(f"{folder} {state}. Give a folder that `paintover record` wrote.")
    return clips


class Clip:
    """Opening one checks its files against their hashes."""

    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / mf.MANIFEST
        if not path.is_file():
            raise PaintoverError(f"{folder} holds several clips or none. Give one, such as {find_clips(folder)[0]}.")
        limits.CLIP_MANIFEST.check(path)
        try:
            fields = json.loads(path.read_bytes())
            if isinstance(fields, dict) and fields.get("version", mf.VERSION) != mf.VERSION:
                raise PaintoverError(
                    f"{path} has version {fields['version']!r}, and this release reads {mf.VERSION}. Upgrade Paintover."
                )
            self.manifest = mf.Manifest.model_validate(fields)
        except (ValueError, RecursionError) as error:
            raise _damaged(
                path, f"is damaged ({_first_fault(error) if isinstance(error, ValidationError) else error})"
            ) from None
        for name in dict.fromkeys([mf.BLOCKOUT, mf.FRAMES, mf.ENTITIES, *self.manifest.hashes]):
            if not (folder / name).is_file():
                raise _damaged(folder / name, "is missing")
            if not self._is_intact(name):
                raise _damaged(folder / name, "has changed since it was recorded")
        self.size = self.manifest.width, self.manifest.height
        self.target = folder / mf.TARGET if mf.TARGET in self.manifest.hashes else None

    def _is_intact(self, name: str) -> bool:
        return hash_of(self.folder / name) == self.manifest.hashes.get(name)

    def _counted(self, name: str, items: Iterator[Item]) -> Iterator[Item]:
        count = 0
        for count, item in enumerate(items, 1):
            if count <= self.manifest.frames:
                yield item
        if count != self.manifest.frames:
            raise _damaged(self.folder / name, f"has {count} frames, where the clip has {self.manifest.frames}")

    def _lines(self, name: str, model: type[Line]) -> Iterator[Line]:
        with (self.folder / name).open("rb") as file:
            lines = iter(partial(file.readline, MAX_HEADER_BYTES + 1), b"")
            for number, text in enumerate(self._counted(name, lines), 1):
                if len(text) > MAX_HEADER_BYTES:
                    raise _damaged(self.folder / name, f"is over {MAX_HEADER_BYTES >> 20} MiB on line {number}")
                try:
                    yield model.model_validate_json(text)
                except ValidationError as error:
                    raise _damaged(self.folder / name, f"is damaged on line {number} ({_first_fault(error)})") from None

    def frame_lines(self) -> Iterator[mf.FrameLine]:
        return self._lines(mf.FRAMES, mf.FrameLine)

    def records(self) -> Iterator[list[mf.EntityLine]]:
        return (line.entities for line in self._lines(mf.ENTITIES, mf.EntitiesLine))

    def pictures(self, name: str) -> Iterator[Array]:
        with VideoReader(self.folder / name) as video:
            if video.layout.size != self.size:
                raise _damaged(self.folder / name, "is not of the clip's size")
            yield from self._counted(name, (picture.color for picture in video))

    def images(self, name: str) -> Iterator[Array | None]:
        """One of the lossless streams, with None for each frame that lacks it."""
        file = name + streams.SUFFIX
        if file not in self.manifest.hashes:
            return repeat(None, self.manifest.frames)
        return self._counted(file, streams.read_images(self.folder / file, self.size))

    def _part_names(self) -> Iterator[tuple[str, ...]]:
        if streams.PART_NAMES not in self.manifest.hashes:
            return repeat((), self.manifest.frames)
        return self._counted(streams.PART_NAMES, streams.read_names(self.folder / streams.PART_NAMES))

    def frames(self, *, labels: bool = False) -> Iterator[Frame]:
        """What the engine sent. The finished scene's buffers, which no renderer may see, come with `labels`."""
        proxies_only = not labels and self.target is not None
        names = _PROXY_STREAMS if proxies_only else IMAGE_FIELDS[1:]
        lines, images = self.frame_lines(), zip(*map(self.images, names), strict=True)
        ticks = zip(lines, self.records(), self.pictures(mf.BLOCKOUT), images, self._part_names(), strict=True)
        for line, records, color, others, part_names in ticks:
            buffers = dict(zip(names, others, strict=True))
            if (parts := buffers["parts"]) is None:
                part_names = ()
            elif parts.max() >= max(len(part_names), 1):
                raise _damaged(self.folder / streams.PART_NAMES, f"lacks part {parts.max()} of frame {line.frame}")
            yield Frame(
                line.frame, line.time_s, color,
                camera=camera_of(line.camera) if line.camera else None,
                entities=[entity_of(record) for record in records], sun_direction=line.sun_direction, cut=line.cut,
                level=self.manifest.level, player_input=line.player_input, instructions=line.instructions,
                part_names=part_names, **buffers,
            )  # fmt: skip
