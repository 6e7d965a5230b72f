"""Decides which pieces of which videos become clips. Every shard of an import comes to the same plan."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from paintover.clips import manifest as mf
from paintover.clips.clip import Clip
from paintover.clips.cuts import WHOLE_VIDEO
from paintover.clips.footage_in import footage_hash, footage_name
from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of
from paintover.core.frame import Array
from paintover.recording.importing.footage import Footage
from paintover.recording.importing.pieces import FLOW_SIZE, MotionSurvey, Piece, Signature, pieces_of
from paintover.recording.importing.shapes import SHAPES, Shape


@dataclass(frozen=True)
class ImportSettings:
    """All that decides what a video's clips hold."""

    subjects: Sequence[mf.Subject]
    detector: str = "detr"
    shapes: Sequence[Shape] = SHAPES
    fps: float = 24.0
    most_pixels: int = 1344 * 768
    frames: int = 124
    shortest: int = 22
    description: str | None = None
    style: str | None = None
    seed: int = 0
    inverse: bool = True
    depth_model: str | None = None

    @cached_property
    def inputs(self) -> dict[str, str]:
        """A detector of the user's may be trained again under the same name."""
        path = Path(self.detector)
        return {path.name: hash_of(path)} if path.suffix == ".safetensors" and path.is_file() else {}


@dataclass(eq=False)
class SourceVideo:
    """One video. `name` has its file's name and the start of its hash, so that no two share a folder."""

    footage: Footage
    name: str
    pieces: list[Piece] = field(default_factory=list)

    def folder_of(self, piece: Piece, output: Path, variant: int = 0) -> Path:
        return output / self.name / (f"clip-{piece.number:04}" + f"-v{variant}" * bool(variant))

    def span_of(self, piece: Piece) -> str:
        return f"{self.footage.path} {piece.start / self.footage.fps:.1f} to {piece.end / self.footage.fps:.1f} s"


def recipe_hash(recipe: ImportSettings) -> str:
    return hashlib.sha256(repr(recipe).encode()).hexdigest()


def folder_name(path: Path) -> str:
    return f"{footage_name(path)[:100]}-{footage_hash(path)[:8]}"


def clip_folders(output: Path, name: str) -> list[Path]:
    """Whatever lies where an import of one video could write."""
    return sorted(path for path in (output / name).glob("clip-*") if re.fullmatch(r"clip-\d{4,}(-v\d+)?", path.name))


def _imported_before(output: Path, videos: Sequence[SourceVideo]) -> Iterator[tuple[str, Signature]]:
    ours = {video.name for video in videos}
    for path in sorted(output.glob(f"*/clip-????/{mf.MANIFEST}")):
        if path.parts[-3] not in ours:
            yield str(path.parent), Signature([WHOLE_VIDEO.thumbnail(p) for p in Clip(path.parent).pictures(mf.TARGET)])


def planned(
    paths: Sequence[Path],
    output: Path,
    recipe: ImportSettings,
    watch: Callable[[Iterable[Array], Footage], Iterable[Array]],
) -> tuple[list[SourceVideo], list[str]]:
    """The videos with their pieces, and what was wrong with those that could not be read, or not to their end."""
    videos, faults = list[SourceVideo](), []
    for path in paths:
        try:
            footage = Footage.opened(path, recipe.fps, recipe.most_pixels)
        except PaintoverError as error:
            faults.append(str(error))
            continue
        survey = MotionSurvey.of(watch(footage.pictures(FLOW_SIZE), footage))
        pieces = list(pieces_of(survey, footage.fps, recipe.shortest, recipe.frames))
        videos.append(SourceVideo(footage, folder_name(path), pieces))
        if footage.damage:
            faults.append(f"{footage.damage} That much is used. Copy or export it again for the rest.")
    kept = list(_imported_before(output, videos))
    for video in videos:
        for number, piece in enumerate(video.pieces):
            if piece.fault:
                continue
            if first := next((name for name, signature in kept if piece.signature.is_like(signature)), None):
                video.pieces[number] = replace(piece, fault=f"it is nearly the same as {first}")
            else:
                kept.append((video.span_of(piece), piece.signature))
    return videos, faults
