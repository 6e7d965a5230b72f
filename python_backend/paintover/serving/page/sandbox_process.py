"""The sandbox game's process, as the page drives it."""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from pydantic import ValidationError

from paintover.sandbox.controls import GameInput, GameStatus, Resize

log = logging.getLogger("paintover")

_MAX_UNREAD_BYTES, _MAX_STARTS = 64 << 10, 5


class SandboxProcess:
    """The size that was chosen outlives both the tab that chose it and the process."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._process: Process | None = None
        self._report, self._size = GameStatus(), Resize()

    def describe(self) -> dict[str, object]:
        return self._report.model_dump() | {"height": self._size.height}

    def send_input(self, game_input: GameInput) -> None:
        """Inputs are dropped while the game is not reading them, as keys are while any game loads."""
        if isinstance(game_input, Resize):
            self._size = game_input
        pipe = self._process and self._process.stdin
        if pipe and not pipe.is_closing() and pipe.transport.get_write_buffer_size() < _MAX_UNREAD_BYTES:
            pipe.write(game_input.model_dump_json().encode() + b"\n")

    async def run(self) -> None:
        """Keep the game running until this is cancelled."""
        for _ in range(_MAX_STARTS):
            command = sys.executable, "-X", "utf8", "-m", "paintover.serving.page.sandbox_client", self._address
            process = self._process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
            self._report = GameStatus()
            self.send_input(self._size)
            try:
                assert process.stdout
                async for line in process.stdout:
                    with suppress(ValidationError):  # A graphics driver may print too.
                        self._report = GameStatus.model_validate_json(line)
                        if self._report.notice:
                            log.warning(self._report.notice)
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
            await asyncio.sleep(1)
        cause = None if self._report.playable else self._report.notice
        cause = cause or f"It ended with code {process.returncode}, and the terminal has the cause."
        self._report = GameStatus(notice=f"The sandbox keeps stopping. {cause}")
        log.error(self._report.notice)
