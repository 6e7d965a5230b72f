"""`paintover serve`."""

import os
import signal
from contextlib import suppress

from paintover.renderers.registry import load_renderer
from paintover.renderers.styles import Library
from paintover.serving.server import Server, check_address


def run_server(address: str, renderer_name: str, library: Library) -> None:
    token = os.environ.get("PAINTOVER_TOKEN")
    check_address(address, token)
    print(f"Loading {renderer_name}. The first start compiles its kernels, which takes about a minute.", flush=True)
    renderer = load_renderer(renderer_name)
    renderer.warm_up()
    server = Server(renderer, address, library=library, token=token)
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    with suppress(KeyboardInterrupt):
        print(f"Paintover is ready on {server.address}", flush=True)
        server.run()
