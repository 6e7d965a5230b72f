"""Reads footage at a steady rate and a clip's size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from paintover.clips.video_in import VideoReader
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array

_SMALLEST_PX = 32


@dataclass
class Footage:
    """`fps` is never above the video's own, so no frame is shown twice unless the video itself dwells on it."""

    path: Path
    fps: float
    size: tuple[int, int]
    frames: int | None
    is_hdr: bool
    damage: str = ""

    @staticmethod
    def opened(path: Path, fps: float, most_pixels: int) -> "Footage":
        with VideoReader(path) as video:
            layout = video.layout
        width, height = layout.size[0] * float(layout.pixel_aspect or 1), float(layout.size[1])
        width, height = (height, width) if layout.is_turned else (width, height)
        scale = min(1.0, math.sqrt(most_pixels / (width * height)))
        size = 2 * round(width * scale / 2), 2 * round(height * scale / 2)
        if min(size) < _SMALLEST_PX:
            raise PaintoverError(
                f"{path} would make clips of {size[0]}x{size[1]}. Give footage of {_SMALLEST_PX} pixels a side or more."
            )
        fps = min(fps, float(layout.rate))
        return Footage(
            path, fps, size, video.frame_count and round(video.frame_count * fps / layout.rate), video.is_hdr
        )

    def pictures(self, size: tuple[int, int] | None = None) -> Iterator[Array]:
        """For each tick, the frame that is on screen then. Afterwards `damage` says if the file broke off."""
        with VideoReader(self.path) as video:
            tick, start, unit_s = 0, None, float(video.layout.time_base)
            for picture in video:
                start = picture.pts if start is None else start
                # A little short of its end, so that rounded time stamps do not give a tick to the wrong frame.
                until_s = (picture.pts - start + 0.75 * picture.duration) * unit_s
                if tick <= until_s * self.fps:
                    resized = cv2.resize(picture.color, size or self.size, interpolation=cv2.INTER_AREA)
                    while tick <= until_s * self.fps:
                        tick += 1
                        yield resized
            self.damage = video.damage
