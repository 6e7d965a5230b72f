"""Finds and opens footage: a video, an animated picture, numbered pictures or a single one."""

import hashlib
from pathlib import Path

from paintover.clips import sequences
from paintover.clips.manifest import MANIFEST
from paintover.clips.pictures_in import SequenceReader, WebpReader, is_animated
from paintover.clips.sequences import PICTURE_SUFFIXES, is_pattern, numbered
from paintover.clips.video_in import VideoReader
from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of

DEFAULT_FPS = 24
BUFFERS_INDEX = "buffers.json"
FootageReader = VideoReader | SequenceReader | WebpReader

_VIDEO_SUFFIXES = (
    ".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v", ".ts", ".mts", ".flv", ".wmv", ".mpg", ".ogv", ".gif", ".apng",
)  # fmt: skip


def is_still(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES and path.is_file() and not is_animated(path)


def open_footage(path: Path, fps: float | None = None) -> FootageReader:
    """`fps` is for pictures, which have no rate of their own."""
    if is_pattern(path) or is_still(path):
        return SequenceReader(path, numbered(path) if is_pattern(path) else {0: path}, fps or DEFAULT_FPS)
    return WebpReader(path) if path.suffix.lower() == ".webp" and path.is_file() else VideoReader(path)


def check_takes_fps(paths: list[Path], fps: float | None) -> None:
    if fps is not None and not any(is_pattern(path) or is_still(path) or not path.exists() for path in paths):
        raise PaintoverError(f"--fps does not apply, since {paths[0]} has a rate of its own. Leave it out.")


def footage_files(path: Path) -> list[Path]:
    return list(numbered(path).values()) if is_pattern(path) else [path]


def footage_name(path: Path) -> str:
    return sequences.name_of(path) if is_pattern(path) else path.stem


def footage_hash(path: Path) -> str:
    if not is_pattern(path):
        return hash_of(path)
    return hashlib.sha256("".join(f"{n}{hash_of(file)}" for n, file in numbered(path).items()).encode()).hexdigest()


def find_footage(folder: Path) -> list[Path]:
    """In and below a folder, but for hidden files, those of clips, exported buffers and lone pictures."""
    videos, stills = list[Path](), list[Path]()
    for path in sorted(folder.rglob("*")):
        suffix, is_hidden = path.suffix.lower(), any(part.startswith(".") for part in path.relative_to(folder).parts)
        if suffix not in _VIDEO_SUFFIXES + PICTURE_SUFFIXES or is_hidden or not path.is_file():
            continue
        if not path.with_name(MANIFEST).exists() and not (path.parent.parent / BUFFERS_INDEX).exists():
            (stills if is_still(path) else videos).append(path)
    return sorted([*videos, *sequences.patterns_among(stills)])


def only_footage(folder: Path, output: Path | None = None) -> Path:
    """The one video that a folder stands for. An earlier run may have left its `output` there."""
    if (
        len(found := [path for path in find_footage(folder) if not (output and path.resolve() == output.resolve())])
        == 1
    ):
        return found[0]
    if not found:
        raise nothing_in(folder)
    remedy = ", or a folder after -o" if output else ""
    raise PaintoverError(f"{folder} holds {len(found)} videos or sequences. Give one, such as {found[0]}{remedy}.")


def nothing_in(folder: Path) -> PaintoverError:
    kinds = sorted({path.suffix.lower() for path in folder.rglob("*") if path.is_file()} - {""})
    others = f", only files that end in {', '.join(kinds[:8])}" if kinds else ""
    return PaintoverError(
        f"{folder} holds no clip, no video and no numbered pictures that can be read{others}. "
        "Give a folder that does, such as one of shot.0001.png, shot.0002.png, or give a file."
    )
