"""Renderers, frames and a bare socket for tests."""

import json
import os
import threading
from contextlib import contextmanager

import numpy as np
import pytest
import zmq
from paintover import Frame
from paintover.renderers.interface import Painted, Renderer, RendererSession, RendererSpec
from paintover.renderers.stream import Stream
from paintover.sandbox.gl import NoOpenGLError
from paintover.sandbox.stage import Stage
from paintover.serving.server import Server
from paintover.styles.look import Look, Weathering
from paintover.styles.style import Library, Style
from paintover.wire.addresses import ANY_LOCAL_PORT


class Negative(Renderer):
    """Inverts colours, and insists on its chunk length and size rules as a video model does."""

    def __init__(self, chunk_frames=17, size_multiple=32, max_pixels=128 * 96, whole_chunks=True):
        self.spec = RendererSpec(
            "negative", chunk_frames, whole_chunks, size_multiple, max_pixels, frozenset({"depth_m"}), True
        )
        self.chunks, self.contexts, self.faults = [], [], {}
        self.gate = threading.Event()
        self.gate.set()

    def open_session(self, seed):
        return NegativeSession(self)

    def warm_up(self):
        pass


class NegativeSession(RendererSession):
    def __init__(self, renderer):
        self.renderer = renderer

    def set_style(self, style):
        self.style = style

    def paint(self, frames, history):
        owner, spec = self.renderer, self.renderer.spec
        assert owner.gate.wait(30)
        assert len(frames) == spec.chunk_frames or not spec.whole_chunks
        (width, height), *other_sizes = {frame.size for frame in frames}
        assert not other_sizes and width * height <= spec.max_pixels
        assert width % spec.size_multiple == height % spec.size_multiple == 0
        assert all(frame.classes is None for frame in frames)
        owner.chunks.append(list(frames))
        owner.contexts.append([keyframe.index for keyframe in history.context(frames[0])])
        for frame in frames:
            if frame.index in owner.faults:
                raise owner.faults[frame.index]
            yield Painted(255 - frame.color)


def quick_negative(**options):
    return Negative(**{"chunk_frames": 2, "size_multiple": 1, "max_pixels": 1 << 24, "whole_chunks": False} | options)


def open_stage():
    try:
        return Stage()
    except NoOpenGLError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def noise_frame(index=0, size=(40, 24), **fields):
    color = np.random.default_rng(index).integers(0, 256, (size[1], size[0], 3), np.uint8)
    return Frame(index, index / 24, color, **fields)


def paint(renderer, frames, style=None, seed=0, **options):
    style = style if hasattr(style, "loras") else Library().get(style)
    return [painted.color for painted in Stream(renderer, style, seed, **options).paint_all(frames)]


def plain_style(texture="lime_plaster", **tables):
    """One material everywhere, with no weathering unless it is asked for."""
    tables = {"materials": {"wall": texture}, "weathering": Weathering(edges=0, grime=0, band=0, stains=0)} | tables
    return Style("plain", inherited_look=Look(**tables))


def difference(a, b):
    return np.abs(np.asarray(a, np.float32) - b).mean()


def serving(renderer, **options):
    return Server(renderer, ANY_LOCAL_PORT, **options).running()


class Bare:
    """A client as a plugin would write it."""

    def __init__(self, socket):
        self.socket = socket

    def send(self, header, *parts):
        self.socket.send_multipart([header if isinstance(header, bytes) else json.dumps(header).encode(), *parts])

    def receive(self):
        assert self.socket.poll(60_000), "no answer"
        header, *parts = self.socket.recv_multipart()
        return json.loads(header) | {"parts": parts}

    def ask(self, header, *parts):
        self.send(header, *parts)
        return self.receive()


@contextmanager
def bare(address, options=(), **hello):
    with zmq.Context.instance().socket(zmq.DEALER) as socket:
        for option, value in ((zmq.LINGER, 0), *options):
            socket.setsockopt(option, value)
        socket.connect(address)
        client = Bare(socket)
        client.welcome = client.ask({"type": "hello", "protocol": 1} | hello)
        yield client


def frame_header(index=0, width=4, height=2, **fields):
    color = {"part": 1, "format": "rgb8"}
    return {
        "type": "frame",
        "index": index,
        "time_s": index / 24,
        "width": width,
        "height": height,
        "color": color,
    } | fields
