"""Reads a level file of any format."""

from pathlib import Path
from typing import Literal

import numpy as np

from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.levels.gltf.document import Document
from paintover.levels.gltf.reading import read_gltf
from paintover.levels.scene import Scene


def level_files(path: Path) -> list[Path]:
    """The level and the files that it names. Only itself if it is damaged, which `read_level` explains."""
    try:
        return list(Document(path).files())
    except Exception:
        return [path]


def read_level(path: Path, *, scale: float | None = None, up: Literal["y", "z"] | None = None) -> Scene:
    try:
        limits.LEVEL.check(path)
        with np.errstate(all="ignore"):
            scene = read_gltf(path)
    except PaintoverError:
        raise
    except Exception as error:
        raise PaintoverError(f"Cannot read {path} as glTF ({error}). Export the level as a .glb file.") from error
    if not scene.meshes:
        raise PaintoverError(f"{path} holds no triangles. Export the level with its meshes.")
    return scene
