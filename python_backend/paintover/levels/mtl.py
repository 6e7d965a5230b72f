"""The material libraries of an OBJ file."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from paintover.core import limits
from paintover.core.frame import Array
from paintover.levels.linked_files import file_texture, linked_file
from paintover.levels.scene import Material, Texture

_NUMBER = r"[-+]?(?:\d{1,20}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d\d?)?"
_OPTION = re.compile(rf"-(\w+)((?:\s+{_NUMBER}){{1,3}}|\s+\w+)\s+")


def _numbers(text: str, default: tuple[float, ...]) -> Array:
    found = [float(number) for number in re.findall(_NUMBER, text)[: len(default)]]
    return np.array(found + list(default[len(found) :]))


def _color(text: str) -> Array:
    return np.clip(_numbers(text, (float(_numbers(text, (0.0,))[0]),) * 3), 0, 1e9)


def _map(text: str) -> tuple[str, dict[str, str]]:
    """A texture's file, whose name may have spaces, and the options before it."""
    options, at = {}, 0
    while found := _OPTION.match(text, at):
        options[found[1]], at = found[2].strip(), found.end()
    return text[at:].strip('"'), options


class MtlLibrary:
    """`files` are the libraries and textures that were found, and `missing` the libraries that were not."""

    def __init__(self, level: Path, names: list[str]) -> None:
        self._level = level
        self._statements: dict[str, dict[str, str]] = {}
        self._materials: dict[str, tuple[Material, Array, Array]] = {}
        self._textures: dict[tuple[str, bool], Texture] = {}
        self.files: list[Path] = []
        self.missing: list[str] = []
        for line in dict.fromkeys(names):
            # A line names one library with spaces in its name, or several without.
            whole = linked_file(level, line.strip('"'))
            found = [whole] if whole else [file for name in line.split()[:64] if (file := linked_file(level, name))]
            self.missing += [] if found else [line]
            for file in found:
                if file not in self.files:
                    self._read(file)
        textures = (texture for name in self._statements for texture in self[name][0].textures)
        self.files += dict.fromkeys(texture.file for texture in textures if texture.file)

    def _read(self, file: Path) -> None:
        limits.TEXT.check(file)
        self.files.append(file)
        statements: dict[str, str] = {}
        for line in file.read_text("utf-8-sig", "replace").splitlines():
            keyword, rest = (*line.split(None, 1), "", "")[:2]
            if keyword == "newmtl":
                statements = self._statements[rest.strip()] = {}
            statements[keyword.lower()] = rest.strip()

    def _texture(self, statement: str | None) -> Texture | None:
        if not statement:
            return None
        name, options = _map(statement)
        if (key := (name, options.get("clamp") != "on")) not in self._textures:
            self._textures[key] = replace(file_texture(self._level, name), repeats=key[1])
        return self._textures[key]

    def __getitem__(self, name: str) -> tuple[Material, Array, Array]:
        """With the scale and the offset of its texture coordinates."""
        if name not in self._materials:
            given = self._statements.get(name, {})
            options = _map(given.get("map_kd") or given.get("map_ke", ""))[1]
            scale, offset = _numbers(options.get("s", ""), (1.0, 1.0)), _numbers(options.get("o", ""), (0.0, 0.0))
            self._materials[name] = self._material(name, given), scale, offset
        return self._materials[name]

    def _material(self, name: str, given: dict[str, str]) -> Material:
        def share(keyword: str, default: float, whole: float = 1.0) -> float:
            return float(np.clip(_numbers(given.get(keyword, ""), (default,))[0] / whole, 0, 1))

        color_texture, emission_texture = self._texture(given.get("map_kd")), self._texture(given.get("map_ke"))
        # Exporters write any Kd beside a texture, black included, and some write `Tr 1` for what is opaque.
        red, green, blue = np.minimum(_color("1" if color_texture else given.get("kd", "1")), 1).tolist()
        alpha = share("d", 1 - share("tr", 0.0) or 1.0)
        return Material(
            name,
            (red, green, blue, alpha),
            color_texture,
            tuple(_color(given.get("ke", "1" if emission_texture else "0")).tolist()),
            emission_texture,
            metallic=share("pm", 0.0),
            roughness=share("pr", 1 - share("ns", 0.0, 1000) ** 0.5),
            alpha_cutoff=0.5 if "map_d" in given and alpha == 1 else None,
            blended=alpha < 1,
        )
