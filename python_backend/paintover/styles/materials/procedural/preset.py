"""A library material before it is generated."""

import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from PIL import ImageColor

from paintover.core.errors import PaintoverError
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.texture_set import TextureSet


@dataclass(frozen=True, eq=False)
class Preset:
    name: str
    description: str
    size_m: float
    regular: bool
    colors: Mapping[str, str]
    """Each colour's name and default. The first is the main one."""
    build: Callable[[TextureBuilder], None]

    def generate(self, colors: Mapping[str, str] | None = None, seed: int = 0) -> TextureSet:
        """`colors` replaces some defaults, in CSS notation, and moves nothing. Another `seed` gives a variation."""
        if seed < 0:
            raise PaintoverError(f"The seed of {self.name} is {seed}. Use 0 or more.")
        chosen = {name: self._rgb(name, value) for name, value in {**self.colors, **(colors or {})}.items()}
        builder = TextureBuilder(np.random.default_rng([zlib.crc32(self.name.encode()), seed]), chosen)
        self.build(builder)
        return builder.finish(self.name, self.size_m, regular=self.regular)

    def _rgb(self, name: str, value: str) -> tuple[int, ...]:
        if name not in self.colors:
            raise PaintoverError(f"{self.name} has no colour named {name!r}. Choose from {', '.join(self.colors)}.")
        with suppress(ValueError):
            if max(rgb := ImageColor.getrgb(value)[:3]) <= 255:
                return rgb
        raise PaintoverError(f'{value!r}, for {name} of {self.name}, is no colour. Write it as "#8a4b38".')


def preset(
    description: str, size_m: float, colors: str, *, regular: bool = True
) -> Callable[[Callable[[TextureBuilder], None]], Preset]:
    """Makes a function into the preset of its name. `colors` is as in "brick #8a4b38, mortar #b0a898"."""
    defaults = MappingProxyType(dict(map(str.split, colors.split(","))))
    return lambda build: Preset(build.__name__, description, size_m, regular, defaults, build)
