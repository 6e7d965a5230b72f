"""Reads the scene of footage, without its bars and HUD, at a steady rate and a clip's size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from paintover.clips.footage_in import open_footage
from paintover.clips.overlay.overlay import SAMPLES, Overlay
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
    overlay: Overlay
    damage: str = ""

    @staticmethod
    def opened(path: Path, fps: float, most_pixels: int) -> "Footage":
        with open_footage(path, fps) as video:
            layout, overlay = video.layout, Overlay.found(video.samples(SAMPLES))
        order, bars = -1 if layout.is_turned else 1, overlay.bars
        (columns, rows), (wide, tall) = layout.size[::order], (float(layout.pixel_aspect or 1), 1.0)[::order]
        width, height = (columns - bars.left - bars.right) * wide, (rows - bars.top - bars.bottom) * tall
        scale = min(1.0, math.sqrt(most_pixels / (width * height)))
        size = 2 * round(width * scale / 2), 2 * round(height * scale / 2)
        if min(size) < _SMALLEST_PX:
            raise PaintoverError(
                f"{path} would make clips of {size[0]}x{size[1]}. Give footage of {_SMALLEST_PX} pixels a side or more."
            )
        fps = min(fps, float(layout.rate))
        return Footage(
            path, fps, size, video.frame_count and round(video.frame_count * fps / layout.rate), video.is_hdr, overlay
        )

    def pictures(self, size: tuple[int, int] | None = None) -> Iterator[Array]:
        """For each tick, the frame that is on screen then. Afterwards `damage` says if the file broke off."""
        with open_footage(self.path, self.fps) as video:
            tick, start, unit_s = 0, None, float(video.layout.time_base)
            for picture in video:
                start = picture.pts if start is None else start
                # A little short of its end, so that rounded time stamps do not give a tick to the wrong frame.
                until_s = (picture.pts - start + 0.75 * picture.duration) * unit_s
                if tick <= until_s * self.fps:
                    scene = self.overlay.split(picture.color, always_crop=True).scene
                    resized = cv2.resize(scene, size or self.size, interpolation=cv2.INTER_AREA)
                    while tick <= until_s * self.fps:
                        tick += 1
                        yield resized
            self.damage = video.damage
