"""Reads any video file as upright sRGB frames, with what is needed to write one like it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation

from paintover.clips.manifest import MANIFEST
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX, Array

ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
MAX_HOURS = 100
# FFmpeg decodes some frames just to open a file, and a later frame may be larger than the header says.
# This is above our own limit, so that a video that is merely too large is refused with its size.
_DECODER_OPTIONS = {"max_pixels": str(8192 * 8192)}
_UNTAGGED, _HDR_TRANSFERS = 2, (16, 18)
_SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v", ".ts", ".mts", ".flv", ".wmv", ".mpg", ".ogv")


@dataclass(frozen=True)
class VideoLayout:
    """`size` is as stored, and `matrix` is the file's display matrix, which turns or mirrors that for viewing."""

    size: tuple[int, int]
    rate: Fraction
    time_base: Fraction
    matrix: tuple[int, ...] | None = None
    pixel_aspect: Fraction | None = None

    def _turn(self) -> tuple[bool, int, int]:
        a, b, _, c, d = (self.matrix or (1, 0, 0, 0, 1))[:5]
        swapped = abs(b) > abs(a)
        return swapped, -1 if (b if swapped else d) < 0 else 1, -1 if (c if swapped else a) < 0 else 1

    @property
    def is_turned(self) -> bool:
        return self._turn()[0]

    def upright(self, image: Array) -> Array:
        swapped, down, across = self._turn()
        return np.ascontiguousarray((image.swapaxes(0, 1) if swapped else image)[::down, ::across])

    def stored(self, image: Array) -> Array:
        swapped, down, across = self._turn()
        return np.ascontiguousarray(image[::down, ::across].swapaxes(0, 1) if swapped else image[::down, ::across])


@dataclass(frozen=True, eq=False)
class Picture:
    """`pts` and `duration` are in the layout's time base."""

    color: Array
    pts: int
    duration: int


def open_input(path: Path) -> av.container.InputContainer:
    # The prefix stops FFmpeg from reading a name with a colon in it as a URL.
    return av.open(f"file:{path}", "r", options=_DECODER_OPTIONS, metadata_errors="replace")


class VideoReader:
    """Iterate over it once. Afterwards `damage` says where the file broke off, if it did."""

    def __init__(self, path: Path) -> None:
        self.path, self.damage = path, ""
        if not path.is_file():
            raise PaintoverError(
                f"{path} is {'a folder' if path.is_dir() else 'missing'}. Give the path of a video file."
            )
        try:
            self._container = open_input(path)
        except av.FFmpegError as error:
            raise PaintoverError(
                f"{path} is not a video, or is cut off before its index ({error.strerror}). Copy or export it again."
            ) from None
        try:
            self._start()
        except BaseException:
            self._container.close()
            raise

    def _start(self) -> None:
        if not self._container.streams.video:
            raise PaintoverError(f"{self.path} has no video stream. Give a video file.")
        stream = self._stream = self._container.streams.video[0]
        if stream.codec_context is None:
            raise PaintoverError(f"{self.path} has a codec that FFmpeg cannot decode. Export it as H.264.")
        self._check_size(stream.width, stream.height)
        stream.codec_context.options = dict(_DECODER_OPTIONS)
        decoded = self._decode()
        if (first := next(decoded, None)) is None:
            raise PaintoverError(
                f"{self.path} has no frame that can be decoded; it may be cut off, or far over {MAX_SIDE_PX} pixels "
                "a side. Copy or export it again."
            )
        side = first.side_data.get("DISPLAYMATRIX")
        matrix = None if side is None else tuple(np.frombuffer(bytes(side), np.int32).tolist())
        rate = Fraction(stream.average_rate or stream.guessed_rate or 24)
        self.layout = VideoLayout(
            (first.width, first.height),
            rate,
            Fraction(stream.time_base or 1 / rate),
            matrix,
            stream.sample_aspect_ratio,
        )
        self.is_hdr = first.color_trc in _HDR_TRANSFERS
        self._frames = chain([first], decoded)
        self._declared_s = self._declared_length_s()
        self._check_length(self._declared_s)
        self.frame_count = stream.frames or round(self._declared_s * rate) or None

    def _check_size(self, width: int, height: int) -> None:
        if max(width, height) > MAX_SIDE_PX:
            raise PaintoverError(f"{self.path} is {width}x{height}. Scale it to at most {MAX_SIDE_PX} pixels a side.")

    def _check_length(self, seconds: float) -> None:
        if not seconds <= 3600 * MAX_HOURS:
            raise PaintoverError(
                f"{self.path} lasts {seconds / 3600:,.1f} hours by its time stamps, and the limit is {MAX_HOURS}. "
                "Cut it, or export it again."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Picture]:
        layout, count, first, pts, duration = self.layout, 0, 0, 0, 0
        usual = max(1, round(1 / (layout.rate * layout.time_base)))
        for count, frame in enumerate(self._frames, 1):
            stamped = frame.pts if frame.pts is not None else pts + duration
            pts, duration = stamped if count == 1 else max(stamped, pts + 1), frame.duration or usual
            first = pts if count == 1 else first
            self._check_length(float((pts + duration - first) * layout.time_base))
            # Players take an untagged picture as BT.709 from 720 rows up, and as BT.601 below.
            guess = (
                (Colorspace.ITU709 if frame.height >= 720 else Colorspace.ITU601)
                if frame.colorspace == _UNTAGGED
                else None
            )
            rgb = frame.reformat(
                *layout.size, "rgb24", src_colorspace=guess, src_color_range=frame.color_range, interpolation=ACCURATE
            )
            yield Picture(layout.upright(rgb.to_ndarray()), pts, duration)
        read_s = float((pts + duration - first) * layout.time_base)
        if self.damage or read_s < self._declared_s - max(0.25, 3 / float(layout.rate)):
            cause = f" ({self.damage})" if self.damage else ""
            self.damage = (
                f"{self.path} is cut off or damaged{cause}: {count} frames could be read, "
                f"{read_s:.2f} s of {self._declared_s:.2f} s."
            )

    def _declared_length_s(self) -> float:
        stream = self._stream
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        with suppress(KeyError, ValueError):  # Matroska gives the stream's end, as text.
            hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
            return 3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * (stream.time_base or 0))
        return (self._container.duration or 0) / av.time_base if len(self._container.streams) == 1 else 0.0

    def _decode(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError as error:
                    self.damage, frames = str(error.strerror), []
                if packet.is_corrupt:
                    self.damage = "a frame is incomplete"
                for frame in frames:
                    self._check_size(frame.width, frame.height)
                    yield frame
        except av.FFmpegError as error:
            self.damage = str(error.strerror)


def count_frames(path: Path) -> int:
    """By the container's packets, without decoding them."""
    try:
        with open_input(path) as container:
            return sum(packet.size > 0 for packet in container.demux(container.streams.video[0]))
    except (av.FFmpegError, IndexError):
        raise PaintoverError(f"{path} is missing, damaged or no video. Copy or record it again.") from None


def find_videos(folder: Path) -> list[Path]:
    """The videos in and below a folder, but for those of clips and hidden ones."""
    named = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in _SUFFIXES and path.is_file())
    shown = (path for path in named if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return [path for path in shown if not path.with_name(MANIFEST).exists()]
