"""Tells a command's own earlier output from everything else, by a mark inside the file.

The mark names the command and holds a hash of the rest of the file, so an edited file is no longer the command's own,
even if the editor kept the metadata. A writer puts `blank_mark` in the format's metadata, and then calls `seal`.
"""

import hashlib
import json
import os
import re
import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from paintover.core.errors import PaintoverError
from paintover.core.files import replacing

MARK_KEY = "paintover_mark"
_MARK = re.compile(rb"paintover-output/1 ([\w-]{1,64}) ([0-9a-f]{64})")
_SEARCHED_BYTES = 1 << 16  # At each end of the file, since MP4 keeps its metadata last.
_HASH_CHARS, _CRC_BYTES, _PNG_HEADER_BYTES = 64, 4, 33
_PNG_CHUNK = b"tEXtComment\0"


@dataclass(frozen=True)
class Mark:
    command: str
    is_intact: bool


def blank_mark(command: str) -> str:
    return f"paintover-output/1 {command} {'0' * _HASH_CHARS}"


def _find(file: BinaryIO) -> tuple[re.Match[bytes], int] | None:
    """The mark, and the offset of its hash."""
    for start in (0, max(0, file.seek(0, os.SEEK_END) - _SEARCHED_BYTES)):
        file.seek(start)
        if found := _MARK.search(file.read(_SEARCHED_BYTES)):
            return found, start + found.start(2)
    return None


def _hash_around(file: BinaryIO, offset: int) -> bytes:
    """Of all but the hash itself and the next bytes, where a PNG has a checksum that depends on it."""
    file.seek(0)
    digest, left = hashlib.sha256(), offset
    while block := file.read(min(left, 1 << 20)):
        digest.update(block)
        left -= len(block)
    file.seek(offset + _HASH_CHARS + _CRC_BYTES)
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest().encode()


def seal(path: Path) -> None:
    """Fill in the blank mark of a finished file."""
    with path.open("r+b") as file:
        place = _find(file)
        assert place is not None, f"{path} was written without a mark"
        found, offset = place
        filled = _hash_around(file, offset)
        if path.suffix.lower() == ".png":
            filled += struct.pack(">I", zlib.crc32(_PNG_CHUNK + found[0][:-_HASH_CHARS] + filled))
        file.seek(offset)
        file.write(filled)


def mark_of(path: Path) -> Mark | None:
    """A link has none, since no command makes links."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        if (place := _find(file)) is None:
            return None
        found, offset = place
        return Mark(found[1].decode(), _hash_around(file, offset) == found[2])


def check_writable(folder: Path) -> None:
    """`folder` need not exist yet."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise PaintoverError(f"Cannot write in {nearest}, which is not a folder. Give another name after -o.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise PaintoverError(f"Cannot write in {nearest}. Check its permissions, or give another name after -o.")


def _identity(path: Path) -> tuple[int, int | Path]:
    status = path.stat()
    return status.st_dev, status.st_ino or path.resolve()  # Some network drives number every file 0.


def check_not_inputs(paths: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    read = {_identity(path) for path in inputs if path and path.exists()}
    for path in paths:
        if path.exists() and _identity(path) in read:
            raise PaintoverError(f"{path} is being read by this command, which never replaces it. Give another name.")


def check_outputs(paths: Iterable[Path], command: str, inputs: Iterable[Path | None] = (), *, force: bool) -> None:
    """Refuse unless each path is free, or is as `command` left it. `force` allows any file but an input."""
    paths = list(paths)
    check_not_inputs(paths, inputs)
    for path in paths:
        check_writable(path.parent)
        if path.exists() and not path.is_file():
            raise PaintoverError(f"{path} is a folder or a device, and a file is to go there. Give another name.")
        if force or not os.path.lexists(path) or (mark := mark_of(path)) == Mark(command, is_intact=True):
            continue
        ours = f"`paintover {command}`"
        cause = f"has changed since {ours} wrote it" if mark and mark.command == command else f"is not marked by {ours}"
        raise PaintoverError(f"{path} exists and {cause}. Give another name, or pass --force to replace it.")


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)
        seal(partial)


def write_marked_png(path: Path, png: bytes, command: str) -> None:
    chunk = _PNG_CHUNK + blank_mark(command).encode()
    framed = struct.pack(">I", len(chunk) - len(b"tEXt")) + chunk + bytes(_CRC_BYTES)
    _write(path, png[:_PNG_HEADER_BYTES] + framed + png[_PNG_HEADER_BYTES:])


def write_marked_html(path: Path, html: str, command: str) -> None:
    """`html` begins with its doctype."""
    _write(path, html.replace(">", f"><!-- {blank_mark(command)} -->", 1).encode("utf-8", "backslashreplace"))


def write_marked_json(path: Path, fields: Mapping[str, object], command: str) -> None:
    _write(path, json.dumps({MARK_KEY: blank_mark(command), **fields}, indent=2).encode() + b"\n")
