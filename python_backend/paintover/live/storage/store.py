"""The folder of one level and look. Its files never change, so any number of sessions and backends may share it."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout
from safetensors import SafetensorError

from paintover.core.files import replacing
from paintover.history.packed import PackedKeyframe
from paintover.live.storage import files
from paintover.live.storage.files import Kind, StoredEntry, UnreadableError, fault
from paintover.live.storage.key import MemoryKey
from paintover.live.storage.version_1 import FileV1

_FILE = re.compile(r"(pin|view|clear)-([0-9a-f]{32})(?:-([0-9a-f]{8}))?\.safetensors")
_MIGRATED = "version-1-imported"
_LOCK_S = 60.0


class MemoryStore:
    """It also shows the file of version 1, until the first write copies that in. `notify` is for notices."""

    def __init__(self, root: Path, key: MemoryKey, notify: Callable[[str], None]) -> None:
        self._root, self.key, self._folder, self._old = root, key, root / key.path, FileV1(root, key)
        self._notify, self._unmigrated = notify, dict[str, Kind]()

    def listing(self) -> dict[str, Kind]:
        """What is stored now, by name, but for other editions' views. Names sort from old to new."""
        try:
            names = os.listdir(self._folder)  # noqa: PTH208 - this runs for every frame, and needs no paths.
        except FileNotFoundError:
            names = []
        except OSError as error:
            raise fault(f"The saved memory cannot be read ({error.strerror}). Check the --memory folder.") from None
        matches = (match for match in map(_FILE.fullmatch, names) if match)
        found = {m[2]: cast(Kind, m[1]) for m in matches if m[3] == (self.key.edition if m[1] == "view" else None)}
        self._unmigrated = {}
        if _MIGRATED not in names:
            try:
                self._unmigrated = {name: "pin" if each.pinned else "view" for name, each in self._old.listed.items()}
            except UnreadableError as error:
                self._notify(str(error))
        return self._unmigrated | found

    def entry(self, name: str, kind: Kind) -> StoredEntry:
        if name in self._unmigrated:
            return self._old.read(name)[0]
        return files.read_entry(self._path(kind, name), kind, name)

    def keyframe(self, entry: StoredEntry) -> PackedKeyframe:
        if entry.name in self._unmigrated:
            return self._old.read(entry.name)[1]
        return files.read_keyframe(self._path(entry.kind, entry.name), entry)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps other writers out. Readers need no lock."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder / ".lock", timeout=_LOCK_S):
                if not (self._folder / _MIGRATED).exists():
                    self._migrate()
                yield
        except Timeout:
            raise fault(f"Another backend has been storing this level for {_LOCK_S:g} s. Try again.") from None
        except (OSError, SafetensorError) as error:
            cause = getattr(error, "strerror", None) or "the write failed"
            remedy = "Start the backend with --memory and a folder that it can write to."
            raise fault(f"The memory could not be stored ({cause}). {remedy}") from None

    def add(self, entry: StoredEntry, keyframe: PackedKeyframe | None) -> None:
        with replacing(self._path(entry.kind, entry.name)) as partial:
            files.write_entry(partial, self.key, entry, keyframe)

    def remove(self, entry: StoredEntry) -> None:
        self._path(entry.kind, entry.name).unlink(missing_ok=True)

    def other_pins(self) -> list[tuple[str, int]]:
        """This level's other settings that have pins, in words, and how many."""
        found = []
        for level in dict.fromkeys((self.key.path.parent, replace(self.key, project=None).path.parent)):
            for folder in sorted(set((self._root / level).glob("[!.]*")) - {self._folder}):
                with suppress(UnreadableError, OSError):
                    if pins := list(folder.glob("pin-*.safetensors")):
                        found.append((files.read_key(pins[0]).described_beside(self.key), len(pins)))
        return [*found, *self._old.other_pins()]

    def _path(self, kind: Kind, name: str) -> Path:
        edition = f"-{self.key.edition}" if kind == "view" else ""
        return self._folder / f"{kind}-{name}{edition}.safetensors"

    def _migrate(self) -> None:
        """A file that cannot be read has been reported, and is tried again once it is restored."""
        with suppress(UnreadableError):
            for name in self._old.listed:
                with suppress(UnreadableError):
                    self.add(*self._old.read(name))
            if self._old.listed:
                (self._folder / _MIGRATED).touch()
