"""Hashes the files that a level is read from, so that a clip of an earlier version can be told."""

import os
from contextlib import suppress
from pathlib import Path

from paintover.core.files import hash_of
from paintover.levels.reading import level_files


def _name(file: Path, folder: Path) -> str:
    with suppress(ValueError):  # A texture may be on another drive.
        return Path(os.path.relpath(file, folder)).as_posix()
    return file.name


def level_hashes(path: Path) -> dict[str, str]:
    """By name, from the level's folder."""
    files = level_files(path) if path.is_file() else []
    return dict(sorted((_name(file, path.parent), hash_of(file)) for file in files))
