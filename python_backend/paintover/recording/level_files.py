"""Hashes the files that a glTF level is read from, so that a clip of an earlier version can be told."""

from pathlib import Path

from paintover.core.files import hash_of
from paintover.levels.gltf import files_of


def level_hashes(path: Path) -> dict[str, str]:
    """By name, from the level's folder. Textures are left out, since the sandbox draws none of them."""
    return {name: hash_of(path.parent / name) for name in sorted(files_of(path))} if path.is_file() else {}
