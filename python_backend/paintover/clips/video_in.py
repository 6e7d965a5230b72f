"""Reads any video file as upright sRGB frames, with what is needed to write one like it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation

from paintover.clips.deinterlacing import at_same_rate, frame_per_field
from paintover.clips.dither import undithered
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX, Array

ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
MAX_HOURS = 100
MAX_SAMPLE_STRIDE = 15
# FFmpeg decodes some frames just to open a file, and a later frame may be larger than the header says.
# This is above our own limit, so that a video that is merely too large is refused with its size.
_DECODER_OPTIONS = {"max_pixels": str(8192 * 8192)}
_UNTAGGED, _HDR_TRANSFERS = 2, (16, 18)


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
        time_base, fields = Fraction(stream.time_base or 1 / rate), 2 if first.interlaced_frame else 1
        self.layout = VideoLayout(
            (first.width, first.height), rate * fields, time_base / fields, matrix, stream.sample_aspect_ratio
        )
        self.is_hdr = first.color_trc in _HDR_TRANSFERS
        self._frames = (frame_per_field if fields == 2 else at_same_rate)(chain([first], decoded), time_base)
        self._declared_s = self._declared_length_s()
        self._check_length(self._declared_s)
        self.frame_count = fields * (stream.frames or round(self._declared_s * rate)) or None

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
            yield Picture(self._color(frame), pts, duration)
        read_s = float((pts + duration - first) * layout.time_base)
        if self.damage or read_s < self._declared_s - max(0.25, 3 / float(layout.rate)):
            cause = f" ({self.damage})" if self.damage else ""
            self.damage = (
                f"{self.path} is cut off or damaged{cause}: {count} frames could be read, "
                f"{read_s:.2f} s of {self._declared_s:.2f} s."
            )

    def _color(self, frame: av.VideoFrame) -> Array:
        # Players take an untagged picture as BT.709 from 720 rows up, and as BT.601 below.
        usual = Colorspace.ITU709 if frame.height >= 720 else Colorspace.ITU601
        guess = usual if frame.colorspace == _UNTAGGED else None
        rgb = frame.reformat(
            *self.layout.size, "rgb24", src_colorspace=guess, src_color_range=frame.color_range, interpolation=ACCURATE
        )
        color = self.layout.upright(rgb.to_ndarray())
        return undithered(color) if self._container.format.name == "gif" else color

    def samples(self, count: int) -> Iterator[Array]:
        """At most `count` frames from all over the video, for at most `MAX_SAMPLE_STRIDE` decoded frames each."""
        stride = min(max((self.frame_count or 0) // count, 1), MAX_SAMPLE_STRIDE)
        with VideoReader(self.path) as other:
            # A GIF's frames build on one another, whatever its index says.
            is_long = stride == MAX_SAMPLE_STRIDE and other._container.format.name not in ("gif", "apng")
            keyframes = other._keyframes(count) if is_long else None
        with VideoReader(self.path) as other, suppress(av.FFmpegError):
            for start, wanted in (keyframes or {None: count}).items():
                if start is not None:
                    other._container.seek(start, stream=other._stream)
                frames = other._frames if start is None else other._decode()
                yield from map(other._color, islice(frames, 0, (wanted - 1) * stride + 1, stride))

    def _keyframes(self, count: int) -> Counter[int | None]:
        """The times of the keyframes before `count` even moments, and how many of those moments each leads to."""
        stream, found = self._stream, Counter[int | None]()
        length = self._declared_s / float(stream.time_base or 1)
        with suppress(av.FFmpegError, StopIteration):
            for moment in ((stream.start_time or 0) + round((n + 0.5) * length / count) for n in range(count)):
                self._container.seek(moment, stream=stream)
                if (pts := next(self._container.demux(stream)).pts) is not None:
                    found[pts] += 1
        return found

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
