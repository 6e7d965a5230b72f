"""Reads a level again when its files change. They are polled, since a shared folder reports no changes."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.levels.collision import collider_of
from paintover.levels.parts import Labels, label_scene
from paintover.levels.reading import level_files, read_level
from paintover.levels.scene import Scene
from paintover.serving.settings import OpenedLevel

POLL_S = 0.3
_RETRY_S = 3.0

Stamps = dict[Path, tuple[int, int, int]]


@dataclass(frozen=True, eq=False)
class Loaded:
    scene: Scene
    labels: Labels


def stamps_of(paths: Iterable[Path]) -> Stamps:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            found = path.stat()
            stamps[path] = found.st_mtime_ns, found.st_size, found.st_ino
    return stamps


class LevelWatcher:
    """A file that the level once named stays watched, since an editor may delete it before it writes it again."""

    def __init__(self, level: OpenedLevel) -> None:
        self._level, self._files = level, {level.path}
        self._list_files()
        self._tried: Stamps | None = None
        self._retry_at: float | None = None

    def poll(self) -> Loaded | PaintoverError | None:
        """The level, or why it cannot be read, once its files have changed and then stood still since the last call."""
        if stamps_of(self._files) != self._seen or stamps_of([self._level.path.parent]) != self._folder:
            before = self._seen
            self._list_files()
            if self._seen != before:
                return None
        if self._seen == self._tried and (self._retry_at is None or time.monotonic() < self._retry_at):
            return None
        self._tried, self._retry_at, started = self._seen, None, time.monotonic()
        try:
            result: Loaded | PaintoverError = self._read()
        except PaintoverError as error:
            # A lock on Windows, or a missing file, may go with no change to what is watched.
            result, self._retry_at = error, time.monotonic() + _RETRY_S + 20 * (time.monotonic() - started)
        if stamps_of(self._files) != self._seen:
            self._tried = None
            return None
        return result

    def _list_files(self) -> None:
        self._folder = stamps_of([self._level.path.parent])
        self._files |= set(level_files(self._level.path))
        self._seen = stamps_of(self._files)

    def _read(self) -> Loaded:
        scene = read_level(self._level.path, scale=self._level.scale, up=self._level.up)
        collider_of(scene)  # Here, so that walking does not stall while it is built.
        return Loaded(scene, label_scene(scene))
