"""Decides which clips are trained on, which are held out and which are dropped, before any model loads."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from paintover.clips import manifest as mf
from paintover.clips.clip import Clip
from paintover.clips.validation.findings import Report
from paintover.clips.video_in import count_frames
from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.text_files import read_text
from paintover.training.objective import Objective

_MIN_TO_SPLIT = 3


@dataclass(frozen=True)
class ClipSource:
    """A folder of clips, and its share of the examples relative to the other sources."""

    folder: Path
    weight: float = 1.0

    @staticmethod
    def parse(text: str) -> "ClipSource":
        """FOLDER or FOLDER=WEIGHT."""
        folder, _, number = text.rpartition("=")
        if not folder or Path(text).exists():
            return ClipSource(Path(text))
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not 1e-6 <= weight <= 1e6:
            raise PaintoverError(f"The weight of {folder} is {number!r}. Give one from 1e-6 to 1e6, as in {folder}=2.")
        return ClipSource(Path(folder), weight)


@dataclass
class Selection:
    used: dict[ClipSource, list[Clip]] = field(default_factory=dict)
    held_out: list[Clip] = field(default_factory=list)
    dropped: dict[Path, str] = field(default_factory=dict)

    @property
    def clips(self) -> list[Clip]:
        return [clip for clips in self.used.values() for clip in clips]

    def lines(self) -> Iterator[str]:
        def described(clip: Clip) -> str:
            return "{} ({} frames, {}x{})".format(clip.folder, clip.manifest.frames, *clip.size)

        yield from (f"used      {described(clip)}" for clip in self.clips)
        yield from (f"held out  {described(clip)}" for clip in self.held_out)
        yield from (f"dropped   {folder}: {reason}" for folder, reason in self.dropped.items())
        yield f"Clips: {len(self.clips)} used, {len(self.held_out)} held out, {len(self.dropped)} dropped."
        total = sum(source.weight for source, clips in self.used.items() if clips)
        for source, clips in self.used.items() if len(self.used) > 1 else ():
            yield f"{source.folder} gives {source.weight / total if clips else 0:.0%} of the examples."


def caption_of(clip: Clip) -> str:
    """Empty if there is none. People edit it, so it may have a BOM and CRLF."""
    path = clip.folder / mf.CAPTION
    text = read_text(path, limits.CAPTION) if path.is_file() else ""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def identity_of(clip: Clip) -> str:
    return hashlib.sha256(repr(sorted(clip.manifest.hashes.items())).encode()).hexdigest()


def _candidates(folder: Path) -> list[Path]:
    """Whatever looks like a clip, so that a broken one is reported and not passed over."""
    if not folder.is_dir():
        raise PaintoverError(f"{folder} is not a folder. Give one that `paintover record` or `paintover import` wrote.")
    found = {path.parent for name in (mf.MANIFEST, mf.BLOCKOUT, mf.TARGET) for path in folder.rglob(name)}
    if not (clips := sorted(path for path in found if path.suffix != ".partial")):
        raise PaintoverError(f"{folder} holds no clip. Make some with `paintover record` or `paintover import`.")
    return clips


def _opened(folder: Path, objective: Objective) -> Clip:
    """Raises the reason why the clip cannot be used."""
    if (folder / mf.TARGET).is_file():
        grey, finished = (count_frames(folder / name) for name in (mf.BLOCKOUT, mf.TARGET))
        if grey != finished:
            raise PaintoverError(f"its blockout has {grey} frames and its target {finished}. Record the pair again.")
    elif objective.needs_target:
        raise PaintoverError(f"it has no {mf.TARGET}, the finished view to learn from. Record both views.")
    if not (folder / mf.MANIFEST).is_file():
        raise PaintoverError(f"it has no {mf.MANIFEST}. Store your own pairs with paintover.write_clip.")
    clip = Clip(folder)
    if clip.target is None and objective.needs_target:
        raise PaintoverError(f"its {mf.TARGET} was not recorded with it. Record both views together.")
    if clip.manifest.frames < objective.fewest_frames:
        raise PaintoverError(
            f"it has {clip.manifest.frames} frames, and {objective.name} learns from runs of at least "
            f"{objective.fewest_frames}. Record a longer one."
        )
    if objective.reads_text and not caption_of(clip):
        raise PaintoverError(f"it has no caption, which {objective.name} reads. Describe it in {mf.CAPTION}.")
    objective.check(clip)
    if (path := folder / mf.VALIDATION).is_file():
        try:
            findings = Report.model_validate_json(read_text(path)).findings
        except ValidationError:
            raise PaintoverError(f"its {mf.VALIDATION} is damaged. Remove that file.") from None
        for finding in (finding for finding in findings if finding.severity == "error"):
            raise PaintoverError(f"it failed validation: {finding.message}")
    return clip


def _held_out(clips: Sequence[Clip], share: float) -> list[Clip]:
    """Whole levels if there are enough, since a second clip of a level that was learned shows nothing."""
    names = [clip.manifest.level or identity_of(clip) for clip in clips]
    if len(set(names)) < _MIN_TO_SPLIT:
        # An augmented copy has its original's number, and must go the same way.
        names = [
            f"{name} {clip.manifest.clip}" if clip.manifest.source == "footage" else identity_of(clip)
            for name, clip in zip(names, clips, strict=True)
        ]
    order = sorted(set(names), key=lambda name: hashlib.sha256(name.encode()).digest())
    if not share or len(order) < _MIN_TO_SPLIT:
        return []
    chosen = set(order[: max(1, round(share * len(order)))])
    return [clip for clip, name in zip(clips, names, strict=True) if name in chosen]


def select(sources: Sequence[ClipSource], objective: Objective, hold_out: float, validation: Path | None) -> Selection:
    """With a `validation` folder, its clips are the held-out ones. Otherwise a share of each source is."""
    selection, seen = Selection(), dict[str, Path]()

    def usable(root: Path) -> Iterator[Clip]:
        for folder in _candidates(root):
            try:
                clip = _opened(folder, objective)
            except PaintoverError as error:
                selection.dropped[folder] = str(error)
                continue
            if (first := seen.get(identity_of(clip))) is None:
                seen[identity_of(clip)] = folder
                yield clip
            elif not first.samefile(folder):
                selection.dropped[folder] = f"it is a copy of {first}."

    selection.held_out += usable(validation) if validation else []
    for source in dict.fromkeys(sources):
        clips = list(usable(source.folder))
        kept_back = [] if validation else _held_out(clips, hold_out)
        selection.held_out += kept_back
        selection.used[source] = [clip for clip in clips if clip not in kept_back]
    return selection
