"""The time from starting `paintover open` to the first painted picture on its page."""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

import aiohttp
import typer
from paintover.core.errors import PaintoverError
from paintover.serving.settings import PAGE_LINE
from paintover.wire.addresses import ANY_LOCAL_PORT

app = typer.Typer()

_PATIENCE_S = 900


async def _first_paint(url: str) -> None:
    """Asks for pictures as a tab does, until one is painted."""
    async with (
        asyncio.timeout(_PATIENCE_S),
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{url}api/watch", origin=url.rstrip("/")) as tab,
    ):
        session = None
        async for message in tab:
            if message.type is aiohttp.WSMsgType.BINARY:
                if json.loads(message.data[4 : 4 + int.from_bytes(message.data[:4], "little")])["status"] == "held":
                    return
            elif session is None and (sessions := message.json().get("sessions")):
                session = sessions[0]["id"]
            else:
                continue
            await tab.send_json({"type": "want", "session": session, "views": ["painted", "blockout"]})
    raise PaintoverError("The page closed before it showed any paint. The backend's own message is above.")


def _timed(*arguments: str) -> float:
    """Until the first painted picture, or for `serve` until its page is up."""
    command = [sys.executable, "-m", "paintover", *arguments, "--memory", "off", "--page", "http://127.0.0.1:*"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if (line := next((line for line in process.stdout if line.startswith(PAGE_LINE)), None)) is None:
                raise PaintoverError("The backend stopped before it was ready. Its own message is above.")
            if arguments[0] == "open":
                asyncio.run(_first_paint(line.removeprefix(PAGE_LINE).strip()))
            return time.perf_counter() - started
        finally:
            process.terminate()


@app.command(name="open")
def first_picture(level: Path, runs: Annotated[int, typer.Option(min=1)] = 3) -> None:
    """The time from a warm start of `paintover open` to its first painted picture, beside a bare backend's start."""
    opening = "open", str(level), "--no-browser"
    _timed(*opening)  # This one compiles whatever is not cached.
    times = [(_timed(*opening), _timed("serve", "--address", ANY_LOCAL_PORT)) for _ in range(runs)]
    opened_s, served_s = map(statistics.median, zip(*times, strict=True))
    print(f"First painted picture: {opened_s:.1f} s (runs: {', '.join(f'{each:.1f}' for each, _ in times)})")
    print(f"`serve` is ready in {served_s:.1f} s, so opening takes {opened_s / served_s:.2f} times as long")
