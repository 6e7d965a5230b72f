"""Makes whole frames of those that are flagged as interlaced, with FFmpeg's bwdif filter."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby

import av
import av.filter


def _graph(frame: av.VideoFrame, time_base: Fraction, mode: str) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add(
        "buffer", video_size=f"{frame.width}x{frame.height}", pix_fmt=frame.format.name, time_base=str(time_base),
        colorspace=str(int(frame.colorspace)), range=str(int(frame.color_range)),
    )  # fmt: skip
    graph.link_nodes(source, graph.add("bwdif", mode=mode, deint="interlaced"), graph.add("buffersink")).configure()
    return graph


def _filtered(frames: Iterable[av.VideoFrame], time_base: Fraction, mode: str) -> Iterator[av.VideoFrame]:
    """The filter counts time in half of `time_base`. A broadcast may change its size, which takes a new graph."""
    for _, alike in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        graph = None
        for frame in chain(alike, [None]):
            graph = _graph(frame, time_base, mode) if frame and not graph else graph
            assert graph is not None
            graph.vpush(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield graph.vpull()


def frame_per_field(frames: Iterable[av.VideoFrame], time_base: Fraction) -> Iterator[av.VideoFrame]:
    """At twice the rate, stamped in half of `time_base`."""
    for frame in _filtered(frames, time_base, "send_field"):
        frame.duration = 0  # The filter may leave that of both fields.
        yield frame


def at_same_rate(frames: Iterable[av.VideoFrame], time_base: Fraction) -> Iterator[av.VideoFrame]:
    """For a video that starts progressive, whose frames meet no filter until one is interlaced."""
    frames = iter(frames)
    for frame in frames:
        if not frame.interlaced_frame:
            yield frame
            continue
        for whole in _filtered(chain([frame], frames), time_base, "send_frame"):
            whole.pts, whole.duration = whole.pts and whole.pts // 2, 0
            yield whole
