"""Hashing files, and writing them so that they appear whole or not at all."""

import errno
import glob
import hashlib
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from paintover.errors import PaintoverError

ASSETS = Path(__file__).parent / "assets"

_PARTIAL = re.compile(r"\..+\.(\d{1,9})(-\d+)?\.partial(\.[^.]+)?", re.DOTALL)
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_disk_full(error: BaseException) -> bool:
    """Libraries that are not written in Python often pass on only the system's words."""
    return getattr(error, "errno", None) in _FULL or (
        not isinstance(error, PaintoverError) and any(os.strerror(number) in str(error) for number in _FULL)
    )


def explained(error: OSError) -> PaintoverError:
    remedy = "Free some space." if is_disk_full(error) else "Check its permissions."
    return PaintoverError(f"{error.filename or 'A file'} could not be used ({error.strerror or error}). {remedy}")


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def sweep(folder: Path, pattern: str = ".*") -> None:
    """Remove what killed runs left half written."""
    for left in folder.glob(pattern):
        if (found := _PARTIAL.fullmatch(left.name)) and not psutil.pid_exists(int(found[1])):
            _remove(left)


def _settle(path: Path) -> None:
    """Some file systems report a full disk only now, and a power cut must not leave an empty file in its place."""
    with suppress(PermissionError), path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def _staging(path: Path, partial: Path) -> Iterator[None]:
    """Clear the way for `partial`, remove it afterwards, and name a full disk."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        sweep(path.parent, f".{glob.escape(path.stem)}.*")
        _remove(partial)  # A killed run may have had this process's id.
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        raise PaintoverError(
            f"The disk is full, so {path} was not written. What was there before is unharmed. Free some space."
        ) from error
    finally:
        _remove(partial)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path beside `path` to write to; it takes the place of `path` only if the block succeeds."""
    partial = path.with_name(f".{path.stem}.{os.getpid()}-{threading.get_native_id()}.partial{path.suffix}")
    with _staging(path, partial):
        yield partial
        _settle(partial)
        partial.replace(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder beside `path` to fill; it becomes `path`, which is absent or empty, only if the block succeeds."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with _staging(path, partial):
        partial.mkdir()
        yield partial
        if path.is_dir():
            path.rmdir()
        partial.rename(path)
