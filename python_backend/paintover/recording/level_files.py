"""Hashes the files that a glTF level is read from, so that a clip of an earlier version can be told."""

import json
import struct
from pathlib import Path
from urllib.parse import unquote

from paintover.files import hash_of

_GLB_HEADER = struct.Struct("<4s8xI4x")
_MOST_JSON_BYTES = 1 << 30


def _buffer_uris(path: Path) -> list[str]:
    """None of a damaged file, which the sandbox refuses with the cause."""
    try:
        with path.open("rb") as file:
            magic, length = _GLB_HEADER.unpack(file.read(_GLB_HEADER.size))
            if magic != b"glTF":
                length = path.stat().st_size
                file.seek(0)
            buffers = json.loads(file.read(length))["buffers"] if length <= _MOST_JSON_BYTES else []
        return [buffer["uri"] for buffer in buffers if not buffer.get("uri", "data:").startswith("data:")]
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def level_hashes(path: Path) -> dict[str, str]:
    """By name, from the level's folder. Textures are left out, since the sandbox draws none of them."""
    if not path.is_file():
        return {}
    # The loader also looks for a buffer by its bare name.
    uris = [form.strip().lstrip("/") for uri in _buffer_uris(path) for form in (uri, unquote(uri))]
    names = {path.name, *uris, *(Path(uri).name for uri in uris)}
    return {name: hash_of(path.parent / name) for name in sorted(names) if (path.parent / name).is_file()}
