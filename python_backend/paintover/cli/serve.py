"""`paintover serve`."""

import gc
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2

from paintover.errors import PaintoverError
from paintover.history.saved import Shelf
from paintover.presenting import palette
from paintover.presenting.options import LiveOptions
from paintover.presenting.start_up import ready_composer
from paintover.renderers.interface import Renderer
from paintover.renderers.registry import load_renderer
from paintover.renderers.styles import Library
from paintover.serving.server import Server, check_address

_MOST_DELAY_S = 60


def ready_renderer(name: str) -> Renderer:
    """Load a renderer and warm it up, so that no client waits for either."""
    print(f"Loading {name}. The first start compiles its kernels, which takes about a minute.", flush=True)
    renderer = load_renderer(name)
    renderer.warm_up()
    return renderer


def live_options(paint_delay_s: float, memory: Path | None, memory_mb: int) -> LiveOptions:
    if not 0 <= paint_delay_s <= _MOST_DELAY_S:
        raise PaintoverError(f"--paint-delay is {paint_delay_s:g}. Give it in seconds, from 0 to {_MOST_DELAY_S}.")
    return LiveOptions(paint_delay_s, memory_mb << 20, None if memory is None else Shelf(memory, palette.SHAPE))


def run_server(address: str, renderer_name: str, library: Library, live: LiveOptions) -> None:
    token = os.environ.get("PAINTOVER_TOKEN")
    check_address(address, token)
    renderer = ready_renderer(renderer_name)
    live = replace(live, composer=ready_composer())
    # The thread that answers frames gives up the interpreter often, and must not wait 5 ms each time to get it back.
    sys.setswitchinterval(2e-4)
    cv2.setNumThreads(1)  # Its pool would do the painter's work at the presenter's priority.
    gc.freeze()  # A full collection would otherwise walk all of torch, and stall several frames.
    server = Server(renderer, address, library=library, token=token, live=live)
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    with suppress(KeyboardInterrupt):
        print(f"Paintover is ready on {server.address}", flush=True)
        server.run()
