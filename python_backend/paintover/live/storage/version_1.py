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
from paintover.live.storage.key import SHIPPED, MemoryKey, plain_word
from paintover.live.storage.probes import Probes
from paintover.styles.style import Style
from paintover.wire.messages import CameraRecord


class _Listed(BaseModel):
    name: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    pinned: bool
    camera: CameraRecord


_LIST: TypeAdapter[list[_Listed]] = TypeAdapter(Annotated[list[_Listed], Field(max_length=1024)])

# These styles had a LoRA for nano, which went into the hash. Here it is with no steps and no reference.
_HAD_LORAS = {
    "desert": "0432141c4331935d9ebf18f1fdd08278e48d69dda78933b9795e86957f6f5bbc",
    "winter": "d819b1fbb3e79e6ecb2e2af95efc75d44d196953ce46d55a313b65f4ac5bae43",
    "neon": "7e5ffa773a516d745026afc1e23502a8d9ebd9dd6ed5fabbd12945b6ed7be3cf",
    "ink": "459c866ad2cd248a6b281b0af5078c62656202a71fad7d444ffb089b211c970d",
}
_ANY_OTHER = "any other"


def style_hash(style: Style, renderer: str, of_its_files: str) -> str:
    """Where the hash cannot be worked out without such a LoRA, the file's name must do."""
    if renderer != "nano" or renderer in style.loras or style.extends not in _HAD_LORAS:
        return of_its_files
    return _ANY_OTHER if style.steps or style.reference else _HAD_LORAS[style.extends]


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
        """By their names in version 2, which sort from old to new. Empty if it is of other settings.

        The weights that were shipped then are gone, so of their paint only the pins are listed.
        """
        with suppress(FileNotFoundError), opened(self.path, 1) as file:
            if self._matches(metadata := file.metadata()):
                oldest_first = enumerate(reversed(_LIST.validate_json(metadata["sheets"])))
                kept = ((age, each) for age, each in oldest_first if each.pinned or self._key.base_hash != SHIPPED)
                return {f"{age:016x}{each.name[16:]}": each for age, each in kept}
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
                settings = "other steps, LoRA, look or weights" if path == self.path else "the settings that saved it"
                if pins := sum(listed.pinned for listed in _LIST.validate_json(metadata["sheets"])):
                    yield f"{metadata['style'][:60]} with {settings} ({path.name})", pins

    def _matches(self, metadata: dict[str, str]) -> bool:
        stored, wanted = metadata["paintover_style_sha256"], self._key.version_1_hash
        same_style = stored not in _HAD_LORAS.values() if wanted == _ANY_OTHER else stored == wanted
        return same_style and self._key.base_hash in (SHIPPED, metadata["paintover_base_sha256"])
