"""The `paintover render` command that the page offers, quoted for this machine's shell."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from paintover.core.files import ASSETS
from paintover.serving.settings import OpenedLevel
from paintover.styles.style import DEFAULT_STYLE


def _for_windows(word: str) -> str:
    """Double quotes suit both of its shells, unless either would expand the word. Then only PowerShell can take it."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    if re.search('["$`%!\u201c-\u201e]', word) or word.endswith("\\"):
        return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"
    return f'"{word}"'


def joined(words: Iterable[str], *, windows: bool = os.name == "nt") -> str:
    return " ".join(map(_for_windows if windows else shlex.quote, words))


def render_command(level: OpenedLevel, style: Path | None) -> str:
    """All but the camera and the output. `style` is the file of the session's style."""
    words = ["paintover", "render", f"./{level.path}" if str(level.path).startswith("-") else str(level.path)]
    if style and (given := style.stem if style.is_relative_to(ASSETS) else str(style)) != DEFAULT_STYLE:
        words += ["--style", given]
    return joined([*words, *level.render_options])


def camera_options(level: Path, name: str, *, moves: bool, windows: bool = os.name == "nt") -> str:
    """Empty if the name cannot be pasted safely. cmd ignores PowerShell's quotes, and would run what follows an &."""
    if not name.isprintable() or (windows and _for_windows(name).startswith("'")):
        return ""
    stem = re.sub(r"\W+", "-", f"{level.stem[:40]} {name[:40]}").strip("-")
    if not re.fullmatch(r"\w+( \w+)*", name) or len(name) > 40:  # Two views must not share a file.
        stem += "-" + hashlib.sha256(name.encode()).hexdigest()[:6]
    return joined(["--camera", name, "-o", stem.lstrip("-") + (".mp4" if moves else ".png")], windows=windows)
