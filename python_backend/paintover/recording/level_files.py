"""A level file that a scenario names."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of
from paintover.levels.reading import level_files, read_level
from paintover.levels.scene import Mesh, Scene
from paintover.levels.units import OptionNames

SCENARIO_KEYS = OptionNames("scale = {}", 'up = "{}"')
_MIN_CHROMA = 0.05


def has_own_look(scene: Scene) -> bool:
    """Whether it has any texture or colour. Shades of grey are a blockout."""
    return any(
        mesh.material.color_texture or mesh.material.emission_texture or _is_colored(mesh) for mesh in scene.meshes
    )


def _is_colored(mesh: Mesh) -> bool:
    colors = np.array(mesh.material.color[:3]) * (1 if mesh.colors is None else mesh.colors[:, :3])
    return bool(np.ptp(colors.clip(0) ** (1 / 2.2), axis=-1).max() > _MIN_CHROMA)


@dataclass(frozen=True, eq=False)
class LevelFile:
    """The clips of one run share one of these, so that the file is hashed and read once."""

    path: Path
    scale: float | None = None
    up: Literal["y", "z"] | None = None
    option_names: OptionNames = SCENARIO_KEYS

    def __str__(self) -> str:
        return f"{self.path}{f' at scale {self.scale}' if self.scale else ''}{' with Z up' * (self.up == 'z')}"

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Of every file that it is read from, by name from the level's folder. Empty if it is missing."""
        files = level_files(self.path) if self.path.is_file() else []
        return dict(sorted((_name(file, self.path.parent), hash_of(file)) for file in files))

    @property
    def scene(self) -> Scene:
        return _read(self)

    @cached_property
    def has_own_look(self) -> bool:
        return has_own_look(self.scene)

    def check_textures(self) -> None:
        for texture in (texture for mesh in self.scene.meshes for texture in mesh.material.textures):
            if texture.problem:
                raise PaintoverError(texture.problem)


@lru_cache(maxsize=1)
def _read(level: LevelFile) -> Scene:
    """Only the latest is kept, since a scenario may name many."""
    return read_level(level.path, scale=level.scale, up=level.up, option_names=level.option_names)


def _name(file: Path, folder: Path) -> str:
    with suppress(ValueError):  # A texture may be on another drive.
        return Path(os.path.relpath(file, folder)).as_posix()
    return file.name
