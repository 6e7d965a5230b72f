"""Reads a video that has no geometry as frames."""

import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from paintover.clips.cuts import STREAMING
from paintover.clips.video_in import Picture, VideoReader
from paintover.core.frame import Array, Frame

log = logging.getLogger("paintover")


def plain_frames(video: VideoReader) -> Iterator[tuple[Frame, Picture]]:
    """Each picture, with the frame that it makes. Cuts are marked."""
    recent: deque[Array] = deque(maxlen=2)
    for index, picture in enumerate(video):
        recent.append(STREAMING.thumbnail(picture.color))
        cut = STREAMING.starts_shot(recent, len(recent) - 1)
        yield Frame(index, float(picture.pts * video.layout.time_base), picture.color, cut=cut), picture


def warn_of_hdr(video: VideoReader, source: Path) -> None:
    if video.is_hdr:
        log.warning("%s is HDR and is read without tone mapping. Export it as SDR for truer light.", source)
