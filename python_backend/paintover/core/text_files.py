"""Reads the TOML that people write by hand, and suggests what a misspelt name meant."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from paintover.core import limits
from paintover.core.errors import PaintoverError


def read_text(path: Path, limit: limits.FileLimit = limits.TEXT) -> str:
    """With its line ends as they are."""
    try:
        limit.check(path)
        with path.open("rb") as file:
            data = file.read(limit.max_bytes + 1)
        limit.check(path, len(data))  # A pipe has no size until it is read.
        wide = data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        return data.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise PaintoverError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise PaintoverError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, limits.TOML)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Quoting the line shows what an editor hides, such as a no-break space or a bare carriage return.
        place = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = text.replace("\r\n", "\n").split("\n")[int(place[1]) - 1] if place else ""
        raise PaintoverError(
            f"{path} is not valid TOML: {error}{f', in {quoted(line)}' if line else ''}. "
            "Use plain spaces, put text in straight quotes, and Windows paths in single ones."
        ) from error
    except (RecursionError, ValueError) as error:
        raise PaintoverError(f"{path} has a value that is too deeply nested or too long. Simplify it.") from error


def quoted(value: object) -> str:
    """A value as a message shows it."""
    return text if len(text := repr(value)) <= 200 else f"{text[:60]}..."


def choices(wrong: str, names: Iterable[str]) -> str:
    known = sorted(names)
    close = difflib.get_close_matches(wrong.lower(), known, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
