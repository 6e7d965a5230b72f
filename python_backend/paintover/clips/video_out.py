"""Writes H.264 video with a source's size, timing, orientation and sound."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import ColorRange, Colorspace

from paintover.clips.video_in import ACCURATE, Picture, VideoLayout, open_input
from paintover.core.errors import PaintoverError
from paintover.core.files import replacing
from paintover.core.outputs import blank_mark, seal

SUFFIXES = (".mp4", ".mov", ".mkv")
_BT709 = 1
_MP4_SOUND = ("aac", "mp3", "ac3", "eac3", "alac", "opus", "flac")


def check_output(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise PaintoverError(f"Cannot write a video to {path}. Give a file name that ends in {', '.join(SUFFIXES)}.")


class _Sound:
    """Carries every sound track across: as it is where the container allows, and else as AAC."""

    def __init__(self, source: av.container.InputContainer, output: av.container.OutputContainer) -> None:
        self._output = output
        self._copies: dict[int, Any] = {}
        self._encoders: dict[int, Any] = {}
        for track in source.streams.audio:
            if output.format.name == "matroska" or track.codec_context.codec.canonical_name in _MP4_SOUND:
                self._copies[track.index] = output.add_stream_from_template(track)
            else:
                layout = {1: "mono", 6: "5.1"}.get(track.channels, "stereo")
                self._encoders[track.index] = output.add_stream("aac", 48000, layout=layout)
        self._packets = self._read(source) if source.streams.audio else iter(())

    def _read(self, source: av.container.InputContainer) -> Iterator[Any]:
        try:
            yield from (
                packet for packet in source.demux(*source.streams.audio) if packet.size and not packet.is_corrupt
            )
        except av.FFmpegError:
            return  # The video's reader reports where the file breaks off.

    def write_until(self, time_s: float) -> None:
        for packet in self._packets:
            index, at = packet.stream.index, (packet.pts or 0) * packet.time_base
            if index in self._copies:
                packet.stream = self._copies[index]
                self._output.mux(packet)
            else:
                for frame in packet.decode():
                    self._output.mux(self._encoders[index].encode(frame))
            if at >= time_s:
                return

    def finish(self) -> None:
        self.write_until(math.inf)
        for encoder in self._encoders.values():
            self._output.mux(encoder.encode())


def _video_stream(output: av.container.OutputContainer, layout: VideoLayout) -> Any:
    options = {"crf": "17", "preset": "veryfast", "bf": "0"}  # Without B-frames, uneven timing is stored exactly.
    stream: Any = output.add_stream("libx264", layout.rate, options)
    stream.width, stream.height = layout.size
    # Halved chroma cannot hold an odd size.
    stream.pix_fmt = "yuv444p" if stream.width % 2 or stream.height % 2 else "yuv420p"
    codec = stream.codec_context
    stream.time_base = codec.time_base = layout.time_base
    codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
    codec.color_range = ColorRange.MPEG
    if layout.pixel_aspect:
        codec.sample_aspect_ratio = layout.pixel_aspect
    if layout.matrix:
        stream.set_display_matrix(layout.matrix)
    return stream


@contextmanager
def _container(path: Path, made_by: str | None) -> Iterator[av.container.OutputContainer]:
    # Sealing changes the tags, which Matroska's checksum of them would take for damage.
    options = {"write_crc32": "0"} if made_by and path.suffix.lower() == ".mkv" else {}
    with replacing(path) as partial:
        with av.open(f"file:{partial}", "w", container_options=options) as output:
            if made_by:
                output.metadata["comment"] = blank_mark(made_by)
            yield output
        if made_by:
            seal(partial)


@contextmanager
def video_writer(
    path: Path, layout: VideoLayout, sound_from: Path | None = None, made_by: str | None = None
) -> Iterator[Callable[[Picture], None]]:
    """Yield a function that takes upright pictures, one at a time. The file appears only once it is whole.

    `made_by` is the command that may replace it unasked.
    """
    check_output(path)
    try:
        with _container(path, made_by) as output, ExitStack() as stack:
            stream = _video_stream(output, layout)
            sound = _Sound(stack.enter_context(open_input(sound_from)), output) if sound_from else None
            durations: dict[int, int] = {}

            def mux(packets: list[Any]) -> None:
                for packet in packets:
                    packet.duration = durations.pop(packet.pts)
                    output.mux(packet)

            def write(picture: Picture) -> None:
                frame = av.VideoFrame.from_ndarray(layout.stored(picture.color), format="rgb24").reformat(
                    format=stream.pix_fmt,
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                    interpolation=ACCURATE,
                )
                frame.pts, frame.time_base, durations[picture.pts] = picture.pts, layout.time_base, picture.duration
                mux(stream.encode(frame))
                if sound:
                    sound.write_until(float(picture.pts * layout.time_base))

            yield write
            mux(stream.encode())
            if sound:
                sound.finish()
    except (OSError, av.FFmpegError) as error:
        raise PaintoverError(
            f"Cannot write {path} ({error.strerror}). Check the folder's permissions and free space."
        ) from error


def write_video(
    path: Path,
    layout: VideoLayout,
    pictures: Iterable[Picture],
    sound_from: Path | None = None,
    made_by: str | None = None,
) -> None:
    with video_writer(path, layout, sound_from, made_by) as write:
        for picture in pictures:
            write(picture)


def steady_layout(size: tuple[int, int], rate: float) -> VideoLayout:
    """For pictures numbered 0, 1, 2 at a fixed rate."""
    exact = Fraction(rate).limit_denominator(1001)
    return VideoLayout(size, exact, 1 / exact)
