"""Reads version 1 of stored memory, which was one file for a level and look, and had no project."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from paintover.history.packed import PackedKeyframe
from paintover.live.storage.files import StoredEntry, UnreadableError, keyframe_in, opened, palette_in, rigid_camera
from paintover.live.storage.key import MemoryKey, plain_word
from paintover.live.storage.probes import Probes
from paintover.wire.messages import CameraRecord


class _Listed(BaseModel):
    name: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    pinned: bool
    camera: CameraRecord


_LIST: TypeAdapter[list[_Listed]] = TypeAdapter(Annotated[list[_Listed], Field(max_length=1024)])


def _word(name: str) -> str:
    return plain_word(name, 40)


class FileV1:
    """The file that version 1 would have had for a key. It is never written, since several projects may read it."""

    def __init__(self, root: Path, key: MemoryKey) -> None:
        variant = json.dumps([key.strength, key.seed, key.prompt])
        identity = json.dumps([key.level, key.style, key.renderer, variant, *key.instructions])
        words = (_word(name) for name in (key.level or "level", key.style, key.instruction_words) if name)
        self.path = root / ("-".join([*words, hashlib.sha256(identity.encode()).hexdigest()[:16]]) + ".safetensors")
        self._key = key

    @cached_property
    def listed(self) -> dict[str, _Listed]:
        """By their names in version 2, which sort from old to new. Empty if it was painted with other weights."""
        with suppress(FileNotFoundError), opened(self.path, 1) as file:
            if self._matches(metadata := file.metadata()):
                oldest_first = reversed(_LIST.validate_json(metadata["sheets"]))
                return {f"{age:016x}{listed.name[16:]}": listed for age, listed in enumerate(oldest_first)}
        return {}

    def read(self, name: str) -> tuple[StoredEntry, PackedKeyframe]:
        listed = self.listed[name]
        with opened(self.path, 1) as file:
            keyframe, palette = keyframe_in(file, rigid_camera(listed.camera), f"{listed.name}."), palette_in(file)
        entry = StoredEntry(
            "pin" if listed.pinned else "view", name, self.path.stem, False, Probes.of(keyframe), palette,
            keyframe.camera, keyframe.size,
        )  # fmt: skip
        return entry, replace(keyframe, name=name, pinned=listed.pinned)

    def other_pins(self) -> Iterator[tuple[str, int]]:
        """For each other file of this level, what is known of its settings, and how many pins it has."""
        for path in sorted(self.path.parent.glob(f"{_word(self._key.level or 'level')}-*.safetensors")):
            with suppress(UnreadableError, FileNotFoundError), opened(path, 1) as file:
                metadata = file.metadata()
                if json.loads(metadata["level"]) != self._key.level or (path == self.path and self._matches(metadata)):
                    continue
                settings = "other steps, LoRA or weights" if path == self.path else "the settings that saved it"
                if pins := sum(listed.pinned for listed in _LIST.validate_json(metadata["sheets"])):
                    yield f"{metadata['style'][:60]} with {settings} ({path.name})", pins

    def _matches(self, metadata: dict[str, str]) -> bool:
        hashes = metadata["paintover_base_sha256"], metadata["paintover_style_sha256"]
        return hashes == (self._key.base_hash, self._key.style_hash)
