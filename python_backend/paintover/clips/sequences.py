"""Finds numbered pictures. A sequence goes by a path with `####` or `%04d` in place of the number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from paintover.core.errors import PaintoverError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".exr", ".tif", ".tiff", ".tga", ".bmp", ".webp", ".avif", ".ppm", ".jp2")
_PATTERN = re.compile(r"(.*)(?:(?<!#)#+|%\d*d)(.*)", re.DOTALL)
_DIGITS = re.compile(r"([0-9]+)")


def is_pattern(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES and bool(_PATTERN.fullmatch(path.name)) and not path.exists()


def _around_number(pattern: Path) -> tuple[str, str]:
    found = _PATTERN.fullmatch(pattern.name)
    assert found is not None
    return found[1], found[2]


def name_of(pattern: Path) -> str:
    """`shot` for `shot.####.png`. Bare numbers take their folder's name."""
    before, after = _around_number(pattern)
    words = before.rstrip("._- (") + after.removesuffix(pattern.suffix).lstrip(")")
    return words.strip("._- ") or pattern.resolve().parent.name or "frames"


def numbered(pattern: Path) -> dict[int, Path]:
    """The files by number, in order, however the numbers are padded."""
    name = re.compile("([0-9]+)".join(map(re.escape, _around_number(pattern))))
    files: dict[int, Path] = {}
    for path in sorted(pattern.parent.glob("*")):
        if (found := name.fullmatch(path.name)) and files.setdefault(number := int(found[1]), path) != path:
            raise PaintoverError(f"{files[number]} and {path.name} are both frame {number}. Move one away.")
    return dict(sorted(files.items()))


def patterns_among(pictures: Iterable[Path]) -> Iterator[Path]:
    """One for each run of two or more. Of several numbers in a name, the last that varies counts the frames."""
    alike: dict[tuple[Path, tuple[str, ...]], list[list[str]]] = defaultdict(list)
    for path in pictures:
        parts = _DIGITS.split(path.stem)
        alike[path.parent, (*parts[::2], path.suffix)].append(parts)
    for (folder, (*_, suffix)), names in alike.items():
        if not (varying := [n for n, column in enumerate(zip(*names, strict=True)) if len(set(column)) > 1]):
            continue
        runs, at = defaultdict[tuple[str, str], list[str]](list), varying[-1]
        for parts in names:
            runs["".join(parts[:at]), "".join(parts[at + 1 :])].append(parts[at])
        for (before, after), numbers in runs.items():
            if len(numbers) > 1:
                yield folder / f"{before}{'#' * min(map(len, numbers))}{after}{suffix}"
