"""A glTF file's JSON, buffers and accessors."""

import base64
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.levels.building import Budget, DamagedError
from paintover.levels.linked_files import linked_file

Json = dict[str, Any]

_HEADER = struct.Struct("<4sII")
_CHUNK = struct.Struct("<I4s")
_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def extension(item: Json, name: str) -> Json:
    return dict(item.get("extensions", {}).get(name, {}))


def whole_number(item: Json, key: str, default: int | None = None) -> int:
    value = item.get(key, default)
    if not isinstance(value, int | float) or value < 0 or value != int(value):
        raise DamagedError(f"a {key} is {value!r:.40}")
    return int(value)


def numbers(item: Json, key: str, default: Any) -> Any:
    """A finite number, or a tuple of as many as `default` has."""
    if key not in item:
        return default
    values = np.array(item[key], np.float64)
    if values.shape != np.shape(default) or not np.isfinite(values).all():
        raise DamagedError(f"a {key} is {item[key]!r:.80}")
    return tuple(values.tolist()) if values.ndim else float(values)


def name_of(item: Json) -> str:
    # JSON can spell half of a surrogate pair, which could be neither printed nor sent.
    return str(item.get("name") or "")[:1024].encode(errors="replace").decode().strip()


def data_of(uri: str) -> bytes:
    return base64.b64decode(unquote(uri.partition(",")[2]))


def as_floats(values: Array, accessor: Json) -> Array:
    if values.dtype.kind == "f":
        return values
    if accessor.get("normalized"):
        return np.asarray(np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1), np.float32)
    return values.astype(np.float32)


class Document:
    """Only the JSON is read at first. Buffers and accessors are read when asked for, and once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.budget = Budget(path)
        self._binary_at: int | None = None
        self._stored_bytes = path.stat().st_size
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._accessors: dict[int, Array] = {}
        self._floats: dict[int, Array] = {}
        self.json: Json = json.loads(self._text())
        if not str(version := self.json["asset"]["version"]).startswith("2"):
            raise DamagedError(f"it is glTF {version!r:.20}, not 2.0")

    def _text(self) -> bytes:
        with self.path.open("rb") as file:
            if not (header := file.read(_HEADER.size)).startswith(b"glTF"):
                return header + file.read()
            _, version, length = _HEADER.unpack(header)
            if version != 2:
                raise DamagedError(f"it is glTF {version}, not 2.0")
            text_length, _ = _CHUNK.unpack(file.read(_CHUNK.size))
            if (length := max(length, file.tell() + text_length)) > self._stored_bytes:
                raise DamagedError(f"it is cut off after {self._stored_bytes:,} of {length:,} bytes")
            text = file.read(text_length).rstrip(b"\0")
            if file.read(_CHUNK.size)[4:] == b"BIN\0":
                self._binary_at = file.tell()
            return text

    def item(self, kind: str, index: Any, within: Json | None = None) -> Json:
        items = (self.json if within is None else within).get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise DamagedError(f"it refers to number {index!r:.40} of its {len(items):,} {kind}")
        found: Json = items[index]
        return found

    def spelling(self, uri: str) -> str:
        """A URI as a file's name. Not every exporter escapes it."""
        return uri if "%" in uri and linked_file(self.path, uri) else unquote(uri)

    def files(self) -> Iterator[Path]:
        yield self.path
        for item in (*self.json.get("buffers", []), *self.json.get("images", [])):
            uri = item.get("uri", "data:")
            if not uri.startswith("data:") and (found := linked_file(self.path, self.spelling(uri))):
                yield found

    def _buffer(self, index: int) -> memoryview:
        buffer = self.item("buffers", index)
        if index not in self._buffers:
            self._buffers[index] = memoryview(self._read_buffer(index, buffer.get("uri")))
        return self._buffers[index]

    def _read_buffer(self, index: int, uri: str | None) -> bytes:
        if uri is None:
            if index or self._binary_at is None:
                raise DamagedError(f"buffer {index} has no data")
            with self.path.open("rb", buffering=0) as file:
                file.seek(self._binary_at)
                return file.readall()
        if uri.startswith("data:"):
            return data_of(uri)
        if (found := linked_file(self.path, self.spelling(uri), anywhere=False)) is None:
            raise PaintoverError(
                f"{self.path} needs the buffer {unquote(uri)[:200]!r}, which is not in its folder. "
                "Put it there, or export the level as one .glb file."
            )
        self._stored_bytes += found.stat().st_size
        limits.LEVEL.check(self.path, self._stored_bytes)
        return found.read_bytes()

    def _span(self, view: Json) -> memoryview:
        buffer, start = self._buffer(view["buffer"]), whole_number(view, "byteOffset", 0)
        if (end := start + whole_number(view, "byteLength")) > len(buffer):
            raise DamagedError(f"buffer {view['buffer']} is cut off after {len(buffer):,} of {end:,} bytes")
        return buffer[start:end]

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if index not in self._views:
            packed = extension(view, "KHR_meshopt_compression") or extension(view, "EXT_meshopt_compression")
            self._views[index] = self._unpacked(packed) if packed else self._span(view)
        return self._views[index]

    def _unpacked(self, packed: Json) -> memoryview:
        from paintover.levels.gltf import meshopt  # Here, since numba is slow to import.

        count, stride, data = whole_number(packed, "count"), whole_number(packed, "byteStride"), self._span(packed)
        self.budget.spend("decompressed bytes", max(count * stride, len(data)))
        return memoryview(meshopt.decode(data, packed["mode"], count, stride, packed.get("filter", "NONE")))

    def _elements(self, source: Json, count: int, width: int, component_type: int) -> Array:
        data, dtype = self.view(source["bufferView"]), np.dtype(_DTYPES[component_type])
        start, size = whole_number(source, "byteOffset", 0), width * dtype.itemsize
        stride = whole_number(self.item("bufferViews", source["bufferView"]), "byteStride", 0) or size
        if stride < size or (count and start + (count - 1) * stride + size > len(data)):
            raise DamagedError(f"an accessor of {count:,} elements does not fit its {len(data):,} bytes")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def count(self, index: int) -> int:
        return whole_number(self.item("accessors", index), "count")

    def add_accessor(self, values: Array, normalized: bool = False) -> int:
        """For count x width values that were decoded elsewhere."""
        self.budget.spend("numbers in its accessors", values.size)
        self._accessors[index := len(self.json["accessors"])] = values
        self.json["accessors"].append({"count": len(values), "normalized": normalized})
        return index

    def accessor(self, index: int) -> Array:
        """Count x width, of the type in which it is stored. It may be a view of the buffer."""
        accessor, count = self.item("accessors", index), self.count(index)
        if index not in self._accessors:
            width, component_type = _WIDTHS[accessor["type"]], accessor["componentType"]
            self.budget.spend("numbers in its accessors", count * width)
            if "bufferView" in accessor:
                values = self._elements(accessor, count, width, component_type)
            else:
                values = np.zeros((count, width), _DTYPES[component_type])
            if sparse := accessor.get("sparse"):
                changed, values = whole_number(sparse, "count"), values.copy()
                where = self._elements(sparse["indices"], changed, 1, sparse["indices"]["componentType"])
                values[where[:, 0]] = self._elements(sparse["values"], changed, width, component_type)
            self._accessors[index] = values
        return self._accessors[index]

    def floats(self, index: int, *widths: int) -> Array:
        """Count x one of `widths`, float32."""
        values = self.accessor(index)
        if values.shape[1] not in widths:
            raise DamagedError(f"accessor {index} has {values.shape[1]} components, not {widths[0]}")
        if index not in self._floats:
            self._floats[index] = as_floats(values, self.item("accessors", index))
        return self._floats[index]
