"""World memory on disk: one safetensors file for each level and look. docs/live.md describes the format."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from paintover.errors import PaintoverError
from paintover.files import hash_of, replacing
from paintover.frame import MAX_SIDE_PX, Array
from paintover.history.sheets import Sheet
from paintover.wire.messages import CameraRecord
from paintover.wire.records import camera_of

VERSION = 1
_LOCK_S = 20.0


@dataclass(frozen=True)
class Label:
    """Whose paint a file holds. `variant` picks the file, with the names; the hashes must match for it to be used."""

    level: str | None
    style: str
    renderer: str
    variant: str
    base_hash: str
    style_hash: str
    instructions: tuple[tuple[str, str], ...] = ()

    @property
    def file_name(self) -> str:
        """A client chooses the level's name, so only its plain letters appear, and a hash tells like names apart."""
        identity = json.dumps([self.level, self.style, self.renderer, self.variant, *self.instructions])
        names = self.level or "level", self.style, " ".join(wish for _, wish in self.instructions)
        words = (re.sub(r"[^a-z0-9]+", "_", name.lower())[-40:] for name in names if name)
        return "-".join([*words, hashlib.sha256(identity.encode()).hexdigest()[:16]]) + ".safetensors"

    def metadata(self) -> dict[str, str]:
        return {
            "paintover_version": str(VERSION),
            "paintover_base_sha256": self.base_hash,
            "paintover_style_sha256": self.style_hash,
            "level": json.dumps(self.level),
            "style": self.style,
            "renderer": self.renderer,
        } | ({"instructions": json.dumps(dict(self.instructions))} if self.instructions else {})


@dataclass(frozen=True, eq=False)
class Saved:
    sheets: Sequence[Sheet]
    palette: Array


class _Entry(BaseModel):
    name: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    pinned: bool
    camera: CameraRecord


_ENTRIES = TypeAdapter(list[_Entry])


def _fault(text: str) -> PaintoverError:
    return PaintoverError(text, code="memory")


class Shelf:
    """The folder that a server keeps its memories in. Several servers may share it."""

    def __init__(self, folder: Path, palette_shape: tuple[int, ...]) -> None:
        if folder.exists() and not folder.is_dir():
            raise _fault(f"{folder} is not a folder. Give --memory a folder to keep the paint in.")
        self._folder, self._palette_shape = folder, palette_shape

    def open(self, label: Label) -> Saved | None:
        """None if nothing has been saved."""
        path = self._folder / label.file_name
        if not path.exists():
            return None
        try:
            with safe_open(path, "np") as file:
                metadata, names = file.metadata() or {}, file.keys()
                _check(path.name, metadata, label)
                tensors = {name: file.get_tensor(name) for name in names}
            palette = tensors["palette"]
            if palette.shape != self._palette_shape or not np.isfinite(palette).all():
                raise ValueError("its palette is malformed")
            return Saved([_sheet(entry, tensors) for entry in _ENTRIES.validate_json(metadata["sheets"])], palette)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            cause = "its list of sheets is malformed" if isinstance(error, ValidationError) else str(error)[:120]
            raise _fault(f"The saved memory {path.name} cannot be read ({cause}). Restore it, or save anew.") from None

    def save(self, label: Label, mine: Saved, synced: Collection[str]) -> tuple[Saved, str | None]:
        """Write `mine`, merged with what others have saved since the file held the sheets named in `synced`.

        Returns what was written, and a notice if an unusable file had to be moved aside.
        """
        path, notice = self._folder / label.file_name, None
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock"), timeout=_LOCK_S):
                try:
                    theirs = self.open(label)
                except PaintoverError:
                    aside = path.with_suffix(f".{hash_of(path)[:8]}.old")
                    theirs, notice = (
                        None,
                        f"The memory that was saved before could not be used. It is now {aside.name}.",
                    )
                    path.replace(aside)
                merged = mine if theirs is None else replace(mine, sheets=_merged(mine.sheets, theirs.sheets, synced))
                with replacing(path) as partial:
                    _write(partial, label, merged)
        except Timeout:
            raise _fault(f"Another backend has been saving {path.name} for {_LOCK_S:g} s. Save again.") from None
        except (OSError, SafetensorError) as error:
            cause = getattr(error, "strerror", None) or "the write failed"
            raise _fault(f"The memory could not be saved ({cause}). Check the backend's --memory folder.") from None
        return merged, notice


def _merged(mine: Sequence[Sheet], theirs: Sequence[Sheet], synced: Collection[str]) -> list[Sheet]:
    """Each side's additions, less each side's removals. Of two sheets of one view, the one saved last stays."""
    stored, held = ({sheet.name for sheet in side} for side in (theirs, mine))
    kept = [sheet for sheet in mine if sheet.name in stored or sheet.name not in synced]
    added = [sheet for sheet in theirs if sheet.name not in held and sheet.name not in synced]
    return kept + [s for s in added if s.pinned or not any(s.same_view(k) and not k.pinned for k in kept)]


def _check(name: str, metadata: dict[str, str], label: Label) -> None:
    if (version := metadata["paintover_version"]) != str(VERSION):
        raise _fault(
            f"The saved memory {name} has format version {version[:20]}, and this release reads {VERSION}. "
            "Upgrade Paintover."
        )
    for key, what in (("paintover_base_sha256", "another base model"), ("paintover_style_sha256", "an older style")):
        if metadata[key] != label.metadata()[key]:
            raise _fault(
                f"The saved memory {name} was painted with {what}, so it is not used. Restore that, or save anew."
            )


def _sheet(entry: _Entry, tensors: dict[str, Array]) -> Sheet:
    depths, texels = tensors[f"{entry.name}.depths"], tensors[f"{entry.name}.texels"]
    sound = (depths.dtype, texels.dtype, depths.ndim, texels.shape) == (
        np.dtype("<i4"),
        np.dtype("u1"),
        2,
        (*depths.shape, 4),
    )
    camera = camera_of(entry.camera)
    pose = camera.world_from_camera
    if not sound or not depths.size or max(depths.shape) > MAX_SIDE_PX or abs(np.linalg.det(pose) - 1) > 0.1:
        raise ValueError(f"sheet {entry.name} is malformed")
    return replace(Sheet.of(depths, texels, camera), name=entry.name, pinned=entry.pinned)


def _write(path: Path, label: Label, saved: Saved) -> None:
    tensors, entries = {"palette": np.ascontiguousarray(saved.palette)}, []
    for sheet in saved.sheets:
        tensors[f"{sheet.name}.depths"] = np.ascontiguousarray(sheet.inner_depths)
        tensors[f"{sheet.name}.texels"] = np.ascontiguousarray(sheet.inner_texels)
        camera = vars(sheet.camera) | {"world_from_camera": sheet.camera.world_from_camera.ravel().tolist()}
        entries.append(_Entry(name=sheet.name, pinned=sheet.pinned, camera=CameraRecord.model_validate(camera)))
    save_file(tensors, path, label.metadata() | {"sheets": _ENTRIES.dump_json(entries).decode()})
