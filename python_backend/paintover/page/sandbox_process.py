"""The sandbox game's process, as the page drives it."""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from paintover.sandbox.controls import AnyOrder

log = logging.getLogger("paintover")

_MOST_UNREAD_BYTES, _MOST_STARTS = 64 << 10, 5


class SandboxProcess:
    """`notice` is the last thing that the game had to say."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._process: Process | None = None
        self.notice: str | None = None

    def give(self, order: AnyOrder) -> None:
        """Orders are dropped while the game is not reading them, as keys are while any game loads."""
        pipe = self._process and self._process.stdin
        if pipe and not pipe.is_closing() and pipe.transport.get_write_buffer_size() < _MOST_UNREAD_BYTES:
            pipe.write(order.model_dump_json().encode() + b"\n")

    async def run(self) -> None:
        """Keep the game running until this is cancelled."""
        for _ in range(_MOST_STARTS):
            command = sys.executable, "-X", "utf8", "-m", "paintover.sandbox.playing", self._address
            process = self._process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
            self.notice = None
            try:
                assert process.stdout
                async for line in process.stdout:
                    self.notice = line.decode(errors="replace").strip()
                    log.warning(self.notice)
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
            await asyncio.sleep(1)
        self.notice = "The sandbox keeps stopping. The terminal has the cause; `paintover doctor` checks OpenGL."
        log.error(self.notice)
