"""Reads the TOML that people write by hand, and suggests what a misspelt name meant."""

import codecs
import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from paintover.errors import PaintoverError

MOST_TEXT_BYTES = 8 << 20


def read_text(path: Path) -> str:
    """With its line ends as they are."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_TEXT_BYTES + 1)
        if len(data) > MOST_TEXT_BYTES:
            raise PaintoverError(f"{path} is over {MOST_TEXT_BYTES >> 20} MiB. Check that it is the file you meant.")
        wide = data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        return data.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise PaintoverError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise PaintoverError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise PaintoverError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, and Windows paths in single ones."
        ) from error
    except (RecursionError, ValueError) as error:
        raise PaintoverError(f"{path} has a value that is too deeply nested or too long. Simplify it.") from error


def choices(wrong: str, names: Iterable[str]) -> str:
    known = sorted(names)
    close = difflib.get_close_matches(wrong.lower(), known, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
