"""Paints a clip, footage, or a folder of them, to video files, and a picture to a picture."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from paintover.clips.clip import Clip, find_clips
from paintover.clips.footage_in import (
    FootageReader,
    check_takes_fps,
    find_footage,
    footage_files,
    footage_name,
    is_still,
    nothing_in,
    only_footage,
    open_footage,
)
from paintover.clips.manifest import BLOCKOUT, MANIFEST
from paintover.clips.overlay.overlay import Layers
from paintover.clips.overwriting import files_of
from paintover.clips.plain_frames import plain_frames
from paintover.clips.sequences import is_pattern
from paintover.clips.video_in import Picture, VideoReader
from paintover.clips.video_out import SUFFIXES, check_output, write_video
from paintover.core.errors import PaintoverError
from paintover.core.frame import Frame
from paintover.core.outputs import check_outputs, write_marked_png
from paintover.core.picture_encoding import encoded
from paintover.core.progress import tracked
from paintover.core.shards import ALONE, Shard
from paintover.renderers.plain_video import Geometry
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.styles.style import Style

log = logging.getLogger("paintover")


def _painted(video: FootageReader, stream: Stream, geometry: Geometry, whole_frame: bool) -> Iterator[Picture]:
    waiting: deque[tuple[Picture, Layers]] = deque()

    def frames() -> Iterator[Frame]:
        for frame, picture, layers in plain_frames(video, whole_frame=whole_frame):
            waiting.append((picture, layers))
            yield frame

    for painted in stream.paint_all(geometry.added(frames(), stream.spec)):
        for notice in stream.take_notices():
            log.warning(notice)
        picture, layers = waiting.popleft()
        yield replace(picture, color=layers.over(painted.color))


def painted_clip(clip: Clip, stream: Stream) -> Iterator[Picture]:
    """The clip's frames painted, with the timing of its blockout."""
    with VideoReader(clip.folder / BLOCKOUT) as video:
        for picture, painted in zip(video, stream.paint_all(clip.frames()), strict=True):
            for notice in stream.take_notices():
                log.warning(notice)
            yield replace(picture, color=painted.color)


def _render_clip(source: Path, output: Path, start: Callable[[], Stream]) -> None:
    clip = Clip(source)
    with VideoReader(source / BLOCKOUT) as video:
        layout, stream = video.layout, start()
    write_video(output, layout, tracked(painted_clip(clip, stream), clip.manifest.frames, "Painting"), made_by="render")


def _render_video(
    source: Path, output: Path, start: Callable[[], Stream], geometry: Geometry, fps: float | None, whole_frame: bool
) -> None:
    with open_footage(source, fps) as video:
        pictures = tracked(_painted(video, start(), geometry, whole_frame), video.frame_count, "Painting")
        if output.suffix.lower() == ".png":
            (picture,) = pictures
            write_marked_png(output, encoded(picture.color, ".png"), "render")
        else:
            sound_from = source if isinstance(video, VideoReader) else None
            write_video(output, video.layout, pictures, sound_from, made_by="render")
    if video.damage:
        raise PaintoverError(
            f"{video.damage} Those frames are painted in {output}; copy or export the video again for the rest."
        )


def _batch(source: Path, output: Path) -> list[tuple[Path, Path]]:
    """Each clip and video below a folder, with its place below `output`."""
    clips = find_clips(source) if any(source.rglob(MANIFEST)) else []
    if output.suffix.lower() in SUFFIXES or output.is_file():
        example = f", or one clip, such as {clips[0]}" if clips else ""
        raise PaintoverError(f"{source} holds several clips or none. Give a folder after -o{example}.")
    if source.resolve().is_relative_to(output.resolve()):
        raise PaintoverError(f"{output} holds what is being read. Give another folder after -o.")
    videos = [path for path in find_footage(source) if not path.resolve().is_relative_to(output.resolve())]
    if not clips and not videos:
        raise nothing_in(source)
    places: dict[Path, Path] = {}
    for path in [*clips, *videos]:
        named = output / path.relative_to(source)
        named = named.with_name(footage_name(path)) if is_pattern(path) else named
        place = named if path.is_file() and path.suffix.lower() in SUFFIXES else named.with_name(f"{named.name}.mp4")
        if places.setdefault(place, path) != path:
            raise PaintoverError(f"{places[place]} and {path} would both be painted to {place}. Rename one.")
    return [(path, place) for place, path in places.items()]


def run_render(
    source: Path, output: Path, renderer_name: str, style: Style, seed: int, shard: Shard = ALONE, *,
    skip_existing: bool = False, inverse: bool | None = None, depth_model: str | None = None, force: bool = False,
    fps: float | None = None, whole_frame: bool = False,
) -> None:  # fmt: skip
    """Each item of a batch has a stream of its own, so its paint is the same in any shard, and alone."""
    geometry = Geometry(inverse, depth_model)
    if source.is_dir() and output.suffix.lower() in SUFFIXES and not any(source.rglob(MANIFEST)):
        source = only_footage(source, output)
    single = not source.is_dir() or (source / MANIFEST).exists()
    if single and not (output.suffix.lower() == ".png" and is_still(source)):
        check_output(output)
    whole = [(source, output)] if single else _batch(source, output)
    check_takes_fps([path for path, _ in whole], fps)
    items, failed = shard.of(whole), 0
    inputs = [file for path, _ in whole for file in (files_of(path) if path.is_dir() else footage_files(path))]
    places = [place for _, place in items if not (skip_existing and place.exists())]
    check_outputs(places, "render", inputs, force=force)
    render_video = partial(_render_video, geometry=geometry, fps=fps, whole_frame=whole_frame)
    renderer = cache(partial(load_renderer, renderer_name))
    for path, place in items:
        if skip_existing and place.exists():
            print(f"Kept {place}")
            continue
        if not single:
            Stream(renderer(), style, seed)  # A fault in either would be every item's, so it ends the batch.
        try:
            if not single:  # Hours may have passed since the check.
                check_outputs([place], "render", force=force)
            render = _render_clip if path.is_dir() else render_video
            render(path, place, lambda: Stream(renderer(), style, seed))
            print(f"Wrote {place}", flush=True)
        except PaintoverError as error:
            if single:
                raise
            log.warning("%s", error)
            failed += 1
    if not items:
        print(f"Shard {shard.number} has nothing to paint, since there are more shards than items.")
    if failed:
        raise PaintoverError(f"{failed} of {len(items)} failed, as listed. Mend them, and run with --skip-existing.")
