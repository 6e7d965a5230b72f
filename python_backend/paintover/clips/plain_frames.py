"""Reads a video that has no geometry as frames."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from paintover.clips.video_in import Picture, VideoReader
from paintover.core.frame import Frame

log = logging.getLogger("paintover")

_CUT_LEVELS = 22


def plain_frames(video: VideoReader) -> Iterator[tuple[Frame, Picture]]:
    """Each picture, with the frame that it makes. Cuts are marked."""
    before = None
    for index, picture in enumerate(video):
        glance = cv2.resize(picture.color, (32, 18), interpolation=cv2.INTER_AREA)
        cut = before is not None and bool(np.mean(cv2.absdiff(glance, before)) > _CUT_LEVELS)
        before = glance
        yield Frame(index, float(picture.pts * video.layout.time_base), picture.color, cut=cut), picture


def warn_of_hdr(video: VideoReader, source: Path) -> None:
    if video.is_hdr:
        log.warning("%s is HDR and is read without tone mapping. Export it as SDR for truer light.", source)
