"""A Wavefront OBJ file as a scene, in the file's own units and axes. It has a mesh for each group and material."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from paintover.core.frame import Array
from paintover.levels.building import Budget, DamagedError, make_mesh, used_vertices
from paintover.levels.mtl import MtlLibrary
from paintover.levels.polygons import triangulate
from paintover.levels.scene import Mesh, Scene

MAX_POLYGON_CORNERS = 10_000
_BLOCK, _MAX_LINE = 1 << 14, 1 << 20
_CONTINUED = re.compile(r"^(#.*)|\\\n", re.MULTILINE)
_LIBRARY = re.compile(r"^[ \t]*mtllib[ \t].*", re.MULTILINE)
_BATCH_CORNERS = 200_000
_NO_GROUP = ("", "default", "(null)", "off")
_PADDING = ("/0/0", "/0", "")
_NOT_AN_INDEX = re.compile(r"[^-0-9 ]")
_KINDS = ("vertex", "texture coordinate", "normal")


def _blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Whole lines, with the number of the first. Those that a backslash continues are joined."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        number = 1
        while text := file.read(_BLOCK):
            while (not text.endswith("\n") or text.endswith("\\\n")) and (more := file.readline(_MAX_LINE)):
                if len(text := text + more) > _MAX_LINE:
                    raise DamagedError(f"a line after line {number:,} has more than a million characters")
            yield number, _CONTINUED.sub(r"\1 ", text) if "\\\n" in text else text
            number += text.count("\n")


def _rest(line: str) -> str:
    return "".join(line.split(None, 1)[1:]).strip()[:1024]


def obj_files(path: Path) -> list[Path]:
    names = [_rest(line) for _, text in _blocks(path) if "mtllib" in text for line in _LIBRARY.findall(text)]
    return [path, *MtlLibrary(path, names).files]


class _Contents:
    """The numbers of a file. Faces are turned into arrays in batches, since their words take ten times the memory."""

    def __init__(self, path: Path) -> None:
        self.budget = Budget(path)
        self.positions, self.uvs, self.normals, self.colors = array("d"), array("f"), array("f"), array("f")
        self.libraries: list[str] = []
        self.parts: dict[tuple[tuple[str, ...], str], int] = {}
        self.batches: list[tuple[Array, Array, Array]] = []
        self._words: list[str] = []
        self._faces = array("q")
        self._names = {"o": path.stem, "g": "", "usemtl": ""}
        self._has_objects = False
        self._part: int | None = None
        self._counted = 0
        for index, (first, text) in enumerate(_blocks(path)):
            for number, line in enumerate([] if self._take_table(text) else text.split("\n"), first):
                try:
                    self._take(line)
                except ValueError as error:
                    raise DamagedError(f"line {number:,} is {line.strip()[:80]!r}: {error!s:.80}") from error
            if len(self._words) > _BATCH_CORNERS or index % 256 == 0:
                self._flush()
        self._flush()

    def _take_table(self, text: str) -> bool:
        """Most of a large file is lines of one kind and length, which are taken at once. False if these are not."""
        words, lines = text.split(), text.count("\n")
        width = len(words) // max(lines, 1)
        if width < 3 or words[::width] != words[:1] * lines or width * lines != len(words) or "#" in text:
            return False
        keyword = words[0]
        del words[::width]
        if keyword == "f" and 3 < width <= MAX_POLYGON_CORNERS and "f" not in words:
            self._words += words
            self._faces += array("q", self._face(width - 1)) * lines
            return True
        tables = {("v", 4): self.positions, ("vt", 3): self.uvs, ("vn", 4): self.normals}
        with suppress(ValueError, KeyError):
            tables[keyword, width].fromlist(list(map(float, words)))
            return True
        return False

    def _face(self, size: int) -> tuple[int, ...]:
        """With its part, and the counts from which its negative indices go back."""
        part = self._current_part() if self._part is None else self._part
        return size, part, len(self.positions) // 3, len(self.uvs) // 2, len(self.normals) // 3

    def _take(self, line: str) -> None:
        keyword, *words = line.partition("#")[0].split() or [""]
        if keyword == "f":
            if not 3 <= len(words) <= MAX_POLYGON_CORNERS:
                raise ValueError(f"a face has from 3 to {MAX_POLYGON_CORNERS:,} corners")
            self._words += words
            self._faces.extend(self._face(len(words)))
        elif keyword == "v":
            x, y, z, *color = map(float, words)
            if len(color) >= 3:
                self.colors.extend([1.0] * (len(self.positions) - len(self.colors)) + color[:3])
            self.positions.extend((x, y, z))
        elif keyword == "vt":
            u, v, *_ = *map(float, words), 0.0
            self.uvs.extend((u, v))
        elif keyword == "vn":
            x, y, z, *_ = map(float, words)
            self.normals.extend((x, y, z))
        elif keyword in self._names:
            self._names |= {"g": ""} if keyword == "o" else {}
            self._has_objects |= keyword == "o"
            self._names[keyword], self._part = _rest(line), None
        elif keyword == "mtllib":
            self.libraries.append(_rest(line))

    def _current_part(self) -> int:
        group, owner = self._names["g"], self._names["o"] or "object"
        names = (owner,) if group in _NO_GROUP else (group, owner) if self._has_objects else (group,)
        if (key := (names, self._names["usemtl"])) not in self.parts:
            self.budget.spend("meshes", 1)
        self._part = self.parts.setdefault(key, len(self.parts))
        return self._part

    def _flush(self) -> None:
        count = max(len(self.positions) // 3, len(self.uvs) // 2, len(self.normals) // 3)
        self.budget.spend("vertices", count - self._counted)
        self._counted = count
        if not self._words:
            return
        faces = np.array(self._faces).reshape(-1, 5)
        self.budget.spend("unique triangles", int((faces[:, 0] - 2).sum()))
        if "/" in (text := " ".join(self._words) + " "):
            text = " ".join([word + _PADDING[min(word.count("/"), 2)] for word in self._words]) + " "
        else:
            text = text.replace(" ", " 0 0 ")
        text = text.replace("//", "/0/").replace("/ ", "/0 ").replace("/", " ")
        given = np.zeros(0, np.int64) if _NOT_AN_INDEX.search(text) else np.fromstring(text, np.int64, sep=" ")
        if len(given) != 3 * len(self._words) or not (given := given.reshape(-1, 3))[:, 0].all():
            raise DamagedError("a face has a corner that is not like 7, 7/8 or 7/8/9, counted from 1")
        corners = np.where(given < 0, given + np.repeat(faces[:, 2:], faces[:, 0], axis=0), given - 1)
        if (wrong := ((given < 0) & (corners < 0)) | (corners >= 2**31)).any():
            raise DamagedError(f"a face has the index {given[wrong][0]:,}, which is not in the file")
        self.batches.append((corners.astype(np.int32), faces[:, 0].copy(), faces[:, 1].astype(np.int32)))
        self._words, self._faces = [], array("q")


def _welded(corners: Array, vertex_count: int) -> tuple[Array, Array]:
    """Each distinct vertex, texture coordinate and normal of 3T x 3 corners, and the triangles in terms of them."""
    _, triangles = used_vertices(corners[:, 0].reshape(-1, 3), vertex_count)
    distinct = np.empty((int(triangles.max()) + 1, 3), np.int32)
    distinct[triangles.ravel()] = corners
    if np.array_equal(distinct[triangles.ravel()], corners):
        return distinct, triangles
    numbers = triangles.ravel().astype(np.int64)
    for column in (1, 2):
        _, firsts, numbers = np.unique(numbers << 32 | corners[:, column] + 1, return_index=True, return_inverse=True)
    return corners[firsts], numbers.reshape(-1, 3)


def _meshes(contents: _Contents, library: MtlLibrary) -> Iterator[Mesh]:
    contents.colors.extend([1.0] * (len(contents.positions) - len(contents.colors)) if contents.colors else [])
    positions, normals, colors = (
        np.asarray(values).reshape(-1, 3) for values in (contents.positions, contents.normals, contents.colors)
    )
    uvs = np.asarray(contents.uvs).reshape(-1, 2)
    if not np.isfinite(positions).all():
        raise DamagedError(f"vertex {np.isfinite(positions).all(axis=1).argmin() + 1:,} is NaN or infinite")
    colors = colors / 255 if len(colors) and colors.max() > 2 else colors
    colors = np.where(colors > 0.04045, ((colors + 0.055) / 1.055) ** 2.4, colors / 12.92)
    pieces: list[list[Array]] = [[] for _ in contents.parts]
    while contents.batches:
        corners, sizes, parts = contents.batches.pop(0)
        for kind, last, values in zip(_KINDS, corners.max(axis=0), (positions, uvs, normals), strict=True):
            if last >= len(values) and (len(values) or values is positions):
                raise DamagedError(f"a face has {kind} {last + 1:,}, of {len(values):,}")
        triangles, polygons = triangulate(positions, corners[:, 0], sizes)
        order = np.argsort(parts[polygons], kind="stable")
        present, starts = np.unique(parts[polygons[order]], return_index=True)
        for part, piece in zip(present, np.split(corners[triangles[order]], starts[1:]), strict=False):
            pieces[part].append(piece)
    for (names, material_name), own in zip(contents.parts, pieces, strict=True):
        if not own:
            continue
        distinct, triangles = _welded(np.concatenate(own).reshape(-1, 3), len(positions))
        own.clear()
        vertex, uv, normal = distinct.T
        material, scale, offset = library[material_name]
        if mesh := make_mesh(
            positions[vertex],
            triangles,
            material,
            np.eye(4)[None],
            [names],
            normals=normals[normal] if len(normals) and normal.min() >= 0 else None,
            uvs=(uvs[uv] * scale + offset) * (1, -1) + (0, 1) if len(uvs) and uv.max() >= 0 else None,
            colors=np.pad(colors[vertex], ((0, 0), (0, 1)), constant_values=1) if len(colors) else None,
        ):
            yield mesh


def read_obj(path: Path) -> Scene:
    contents = _Contents(path)
    library = MtlLibrary(path, contents.libraries)
    notices = [f"{path.name} names the materials {name!r}, which are not beside it." for name in library.missing[:1]]
    return Scene(path.stem, list(_meshes(contents, library)), files=[path, *library.files], notices=notices)
