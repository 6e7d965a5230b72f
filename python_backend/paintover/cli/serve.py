"""`paintover serve`."""

import os
import signal
from contextlib import suppress

from paintover.renderers.interface import Renderer
from paintover.renderers.registry import load_renderer
from paintover.renderers.styles import Library
from paintover.serving.server import Server, check_address


def ready_renderer(name: str) -> Renderer:
    """Load a renderer and warm it up, so that no client waits for either."""
    print(f"Loading {name}. The first start compiles its kernels, which takes about a minute.", flush=True)
    renderer = load_renderer(name)
    renderer.warm_up()
    return renderer


def run_server(address: str, renderer_name: str, library: Library) -> None:
    token = os.environ.get("PAINTOVER_TOKEN")
    check_address(address, token)
    renderer = ready_renderer(renderer_name)
    server = Server(renderer, address, library=library, token=token)
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    with suppress(KeyboardInterrupt):
        print(f"Paintover is ready on {server.address}", flush=True)
        server.run()
