"""Reads the TOML that people write by hand, and suggests what a misspelt name meant."""

import codecs
import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from paintover.errors import PaintoverError


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        wide = data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        return tomllib.loads(data.decode("utf-16" if wide else "utf-8-sig"))
    except OSError as error:
        raise PaintoverError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise PaintoverError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise PaintoverError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, and Windows paths in single ones."
        ) from error


def choices(wrong: str, names: Iterable[str]) -> str:
    known = sorted(names)
    close = difflib.get_close_matches(wrong.lower(), known, 1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
