"""Carries out an import: finds the entities in each planned piece of footage, and writes its clips."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from paintover.clips.footage_in import find_footage, nothing_in
from paintover.clips.manifest import MANIFEST, Subject
from paintover.clips.overwriting import is_up_to_date, remove_clip
from paintover.clips.passes.layers import holds_passes
from paintover.clips.sequences import is_pattern
from paintover.clips.tracking.detector import Detector
from paintover.core.errors import PaintoverError
from paintover.core.frame import PROXY_COLORS, Frame
from paintover.core.outputs import check_writable
from paintover.core.progress import counting, tracked
from paintover.core.proxies import SIZES_M
from paintover.core.shards import Shard
from paintover.core.text_files import choices
from paintover.recording.importing.pairing import write_piece
from paintover.recording.importing.passes import PassImport
from paintover.recording.importing.pieces import Piece
from paintover.recording.importing.plan import (
    ImportSettings,
    SourceVideo,
    clip_folders,
    folder_name,
    planned,
    recipe_hash,
)
from paintover.recording.importing.tracks import tracks_in
from paintover.renderers.inverse.estimator import Estimator
from paintover.renderers.plain_video import check_inverse_options

log = logging.getLogger("paintover")

_USUAL_SUBJECTS = ("red:character", "orange:vehicle")


def subjects_of(texts: Sequence[str]) -> list[Subject]:
    """Each is COLOUR[:KIND][=DESCRIPTION]."""
    subjects: dict[str, Subject] = {}
    for text in texts or _USUAL_SUBJECTS:
        found = re.fullmatch(r"([^:=]*)(?::([^=]*))?(?:=(.*))?", text, re.DOTALL)
        assert found is not None
        color, kind, look = found[1].strip(), (found[2] or "character").strip(), (found[3] or "").strip()
        for what, name, names in (("colour", color, PROXY_COLORS), ("kind", kind, SIZES_M)):
            if name not in names:
                raise PaintoverError(f"--subject is {text!r}, and there is no {what} {name!r}. {choices(name, names)}")
        if color in subjects:
            raise PaintoverError(f"Two subjects are {color}. Give each its own colour.")
        subjects[color] = Subject(name=f"{color} {kind}", kind=kind, color=color, shape="box", description=look or None)
    return list(subjects.values())


def _videos(sources: Sequence[Path]) -> Iterator[Path]:
    for source in sources:
        if not (found := find_footage(source) if source.is_dir() else [source]):
            raise nothing_in(source)
        yield from found


def _import_video(
    video: SourceVideo,
    todo: dict[Piece, list[int]],
    output: Path,
    recipe: ImportSettings,
    detector: Detector,
    estimator: Estimator | None,
) -> Iterator[tuple[Piece, int]]:
    """Each piece as it is done, with the number of entities in it. `todo` has the variants that are to be written."""
    pictures, read = video.footage.pictures(), 0
    for piece, variants in todo.items():
        own, read = list(islice(pictures, piece.start - read, piece.end - read)), piece.end
        tracks = tracks_in(own, video.footage.size[0], detector, recipe.subjects)
        frames = (Frame(index, index / video.footage.fps, picture) for index, picture in enumerate(own))
        estimates = [frame.estimate for frame in estimator.follow(frames)] if estimator and tracks else []
        for variant in variants if tracks else ():
            write_piece(video.folder_of(piece, output, variant), video, piece, variant, own, tracks, estimates, recipe)
        yield piece, len(tracks)


def _remove_outdated(folders: Iterable[Path], is_written: Mapping[Path, bool]) -> None:
    """Those that --force gave up, and that no new clip has replaced. They would be trained on with the new ones."""
    for folder in sorted(folders):
        if not is_written.get(folder, True) and (folder / MANIFEST).is_file():
            remove_clip(folder)
            print(f"removed  {folder}: it was of other settings.")


def run_import(
    sources: Sequence[Path], output: Path, recipe: ImportSettings, variants: int, shard: Shard, *,
    load_detector: Callable[[str], Callable[[Sequence[Subject]], Detector]],
    camera: str | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> None:  # fmt: skip
    if recipe.shortest > recipe.frames:
        raise PaintoverError(f"--shortest is {recipe.shortest}, and --frames only {recipe.frames}. Lower --shortest.")
    if output.is_file() or (output / MANIFEST).exists():
        raise PaintoverError(f"{output} is a file or a clip. Give a folder for clips after -o.")
    check_inverse_options(recipe.inverse, recipe.depth_model)
    passes = {source: PassImport(source, output, recipe, camera) for source in sources if holds_passes(source)}
    if camera is not None and not passes:
        raise PaintoverError("--camera is for render passes, and there are none here. Leave it out.")
    paths = list(dict.fromkeys(_videos([source for source in sources if source not in passes])))
    check_writable(output)
    faults = [fault for each in passes.values() for fault in each.run(variants, shard, dry_run=dry_run, force=force)]
    if paths:
        faults += _import_footage(paths, output, recipe, variants, shard, load_detector, dry_run=dry_run, force=force)
    if faults:
        raise PaintoverError("\n".join(faults))


def _import_footage(
    paths: Sequence[Path], output: Path, recipe: ImportSettings, variants: int, shard: Shard,
    load_detector: Callable[[str], Callable[[Sequence[Subject]], Detector]], *, dry_run: bool, force: bool,
) -> list[str]:  # fmt: skip
    """What went wrong, if anything."""
    is_written = {
        folder: is_up_to_date(folder, recipe_hash(recipe), recipe.inputs, force=force)
        for path in paths
        if output.exists() and (path.is_file() or is_pattern(path))
        for folder in clip_folders(output, folder_name(path))
    }
    detector = None if dry_run else load_detector(recipe.detector)(recipe.subjects)
    estimator = Estimator(recipe.depth_model) if recipe.inverse and not dry_run else None
    videos, faults = planned(paths, output, recipe, lambda pictures, of: tracked(pictures, of.frames, "Cutting"))
    for video in (video for video in videos if video.footage.is_hdr):
        log.warning("%s is HDR and is read without tone mapping. Export it as SDR for truer light.", video.footage.path)
    todo: dict[SourceVideo, dict[Piece, list[int]]] = {}
    pieces, kept = shard.of([(video, piece) for video in videos for piece in video.pieces]), 0
    for video, piece in pieces:
        if piece.fault:
            print(f"dropped  {video.span_of(piece)}: {piece.fault}.")
        elif missing := [n for n in range(1 + variants) if not is_written.get(video.folder_of(piece, output, n))]:
            todo.setdefault(video, {})[piece] = missing
            if dry_run:
                print(f"kept     {video.span_of(piece)}")
        else:
            print(f"done     {video.span_of(piece)}: {video.folder_of(piece, output)}")
        kept += not piece.fault
    if detector:
        with counting(sum(map(len, todo.values())), "Redrawing") as advance:
            for video, own in todo.items():
                for piece, count in _import_video(video, own, output, recipe, detector, estimator):
                    wrote = f"wrote    {video.span_of(piece)}: {video.folder_of(piece, output)}, entities: {count}"
                    print(
                        wrote if count else f"dropped  {video.span_of(piece)}: the detector found nobody.", flush=True
                    )
                    kept -= not count
                    if not count:
                        _remove_outdated((video.folder_of(piece, output, n) for n in own[piece]), is_written)
                    advance()
        for video in videos:
            places = {video.folder_of(p, output, n) for p in video.pieces if not p.fault for n in range(1 + variants)}
            _remove_outdated(set(clip_folders(output, video.name)) - places, is_written)
    print(f"Pieces: {kept} kept, {len(pieces) - kept} dropped." + " Those with no entity will go too." * dry_run)
    if not faults and not kept and shard.count == 1:
        return ["No piece was kept, for the reasons above. Try other footage, --subject or --detector."]
    return faults
