"""Paints a walk through the sandbox in every style, through a server, as a side-by-side video."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from paintover.clips.demo_clip import demo_frames
from paintover.clips.video_in import Picture
from paintover.clips.video_out import check_output, steady_layout, write_video
from paintover.core.frame import Frame
from paintover.core.outputs import check_outputs
from paintover.core.progress import tracked
from paintover.sandbox.gl import NoOpenGLError
from paintover.sandbox.stage import Stage
from paintover.sandbox.tour import DEMO_SEED, RATE, back_and_forth, tour
from paintover.serving.backend import ready_renderer
from paintover.serving.server import Server
from paintover.styles.style import DEFAULT_STYLE, Library
from paintover.wire.addresses import ANY_LOCAL_PORT
from paintover.wire.client import Client

_SIZE = (640, 360)


def _side_by_side(client: Client, frames: Iterator[Frame], count: int) -> Iterator[Picture]:
    styles = sorted(Library().paths(), key=lambda name: name != DEFAULT_STYLE)
    sent: deque[Frame] = deque()

    def script() -> Iterator[Frame]:
        current = DEFAULT_STYLE
        for frame in frames:
            if (style := styles[frame.index * len(styles) // count]) != current:
                client.set_style(current := style)
            sent.append(frame)
            yield frame

    for reply in client.stream(script()):
        pair = np.hstack([sent.popleft().color, reply.color])
        for left, label in ((0, "blockout"), (reply.color.shape[1], reply.style)):
            pair[8:32, left + 8 : left + 96] //= 3
            cv2.putText(pair, label, (left + 15, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
        yield Picture(pair, reply.index, 1)


def run_demo(output: Path, count: int, renderer_name: str, *, force: bool = False) -> None:
    check_output(output)
    check_outputs([output], "demo", force=force)
    renderer = ready_renderer(renderer_name)
    frames: Iterator[Frame]
    with ExitStack() as stack:
        try:
            stage = stack.enter_context(Stage())
            size, frames = _SIZE, (stage.blockout(shot) for shot in tour(stage, DEMO_SEED, _SIZE, count))
        except NoOpenGLError as error:
            print(f"{error}\nReplaying a short bundled recording of the sandbox instead.")
            recording = list(demo_frames())
            size, frames = recording[0].size, back_and_forth(recording, count)
        client = stack.enter_context(Client(stack.enter_context(Server(renderer, ANY_LOCAL_PORT).running())))
        pictures = tracked(_side_by_side(client, frames, count), count, "Painting")
        write_video(output, steady_layout((2 * size[0], size[1]), RATE), pictures, made_by="demo")
    print(f"Wrote {output}")
