"""`paintover render`."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from paintover.cli.progress import tracked
from paintover.clips.clip import Clip
from paintover.clips.manifest import BLOCKOUT
from paintover.clips.video_in import Picture, VideoReader
from paintover.clips.video_out import check_output, write_video
from paintover.errors import PaintoverError
from paintover.frame import Frame
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.renderers.styles import Style

log = logging.getLogger("paintover")

_CUT_LEVELS = 22


def _painted(video: VideoReader, stream: Stream) -> Iterator[Picture]:
    waiting: deque[Picture] = deque()

    def frames() -> Iterator[Frame]:
        before = None
        for index, picture in enumerate(video):
            waiting.append(picture)
            glance = cv2.resize(picture.color, (32, 18), interpolation=cv2.INTER_AREA)
            cut = before is not None and bool(np.mean(cv2.absdiff(glance, before)) > _CUT_LEVELS)
            before = glance
            yield Frame(index, float(picture.pts * video.layout.time_base), picture.color, cut=cut)

    for painted in stream.paint_all(frames()):
        for notice in stream.take_notices():
            log.warning(notice)
        yield replace(waiting.popleft(), color=painted.color)


def painted_clip(clip: Clip, stream: Stream) -> Iterator[Picture]:
    """The clip's frames painted, with the timing of its blockout."""
    with VideoReader(clip.folder / BLOCKOUT) as video:
        for picture, painted in zip(video, stream.paint_all(clip.frames()), strict=True):
            for notice in stream.take_notices():
                log.warning(notice)
            yield replace(picture, color=painted.color)


def run_render(source: Path, output: Path, renderer_name: str, style: Style, seed: int) -> None:
    check_output(output)
    if source.is_dir():
        clip = Clip(source)
        if output.name in clip.manifest.hashes and output.exists() and output.samefile(source / output.name):
            raise PaintoverError(f"{output} is part of the clip. Give another name after -o.")
        with VideoReader(source / BLOCKOUT) as video:
            layout, stream = video.layout, Stream(load_renderer(renderer_name), style, seed)
        write_video(output, layout, tracked(painted_clip(clip, stream), clip.manifest.frames, "Painting"))
        print(f"Wrote {output}")
    else:
        render_video(source, output, renderer_name, style, seed)


def render_video(source: Path, output: Path, renderer_name: str, style: Style, seed: int) -> None:
    check_output(output)
    with VideoReader(source) as video:
        if output.exists() and output.samefile(source):
            raise PaintoverError(f"{output} is the video being read. Give another name after -o.")
        if video.is_hdr:
            log.warning("%s is HDR and is read without tone mapping. Export it as SDR for truer light.", source)
        stream = Stream(load_renderer(renderer_name), style, seed)
        write_video(
            output, video.layout, tracked(_painted(video, stream), video.frame_count, "Painting"), sound_from=source
        )
    if video.damage:
        raise PaintoverError(
            f"{video.damage} Those frames are painted in {output}; copy or export the video again for the rest."
        )
    print(f"Wrote {output}")
