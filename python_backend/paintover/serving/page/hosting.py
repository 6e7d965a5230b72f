"""Serves the page from a thread of its own."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from aiohttp import web

from paintover.serving.page.access import AccessControl
from paintover.serving.page.routes import Routes
from paintover.serving.page.state import PageState
from paintover.wire.addresses import bound_to

MAX_CONNECTIONS = 96
_MAX_URL_BYTES = 128 << 10  # The sheet's request names each of its styles.

# A malformed request is its sender's fault, and is answered. Logging each would let anybody fill the disk.
_http_log = logging.getLogger("paintover.http")
_http_log.addFilter(lambda record: not (record.exc_info and "aiohttp" in type(record.exc_info[1]).__module__))


async def _serve(routes: Routes, state: PageState, listener: socket.socket, stop: asyncio.Event) -> None:
    runner = web.AppRunner(
        routes.app, access_log=None, logger=_http_log, shutdown_timeout=0.1, keepalive_timeout=75,
        handler_cancellation=True, auto_decompress=False, max_line_size=_MAX_URL_BYTES,
    )  # fmt: skip
    await runner.setup()
    http = runner.server
    assert http is not None

    def connection() -> web.RequestHandler:
        """The oldest are dropped, so that idle connections cannot pile up."""
        for idle in [each for each in http.connections if each not in state.viewers][:-MAX_CONNECTIONS]:
            if idle.transport:
                idle.transport.abort()
        return http()

    accepting = await asyncio.get_running_loop().create_server(connection, sock=listener)
    following = asyncio.create_task(state.follow_files())
    await stop.wait()
    accepting.close()
    following.cancel()
    with suppress(asyncio.CancelledError):
        await following
    await runner.cleanup()


@contextmanager
def serve_page(
    state: PageState, listener: socket.socket, token: str | None, names: Iterable[str] = ()
) -> Iterator[str]:
    """Serve on `listener` for the length of a block, which is given the page's URL."""
    endpoint, stop, loop = bound_to(listener), asyncio.Event(), asyncio.new_event_loop()
    routes = Routes(state, AccessControl(endpoint, token, names))

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(_serve(routes, state, listener, stop))

    thread = threading.Thread(target=run, name="paintover-page", daemon=True)
    thread.start()
    try:
        yield f"http://{endpoint.from_here}/"
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
        state.close()
