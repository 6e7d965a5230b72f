"""The process of the live client that the page steers: the sandbox, or an opened level.

It starts before the backend has loaded, so nothing here may be slow to import.
"""

import logging
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import IO, Any, Self

from pydantic import ValidationError

from paintover.core.errors import PaintoverError
from paintover.sandbox.controls import GameStatus, Resize
from paintover.serving.page.level.messages import (
    REPORT,
    Answer,
    LevelCall,
    LevelInput,
    PickedSurface,
    PlaceRequest,
    Places,
    Report,
    SeenFrom,
)
from paintover.serving.settings import OpenedLevel

log = logging.getLogger("paintover")

_MAX_UNREAD, _MAX_STARTS = 1024, 5


def _write(lines: SimpleQueue[str | None], pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while (line := lines.get()) is not None:
            pipe.write(line.encode() + b"\n")
            pipe.flush()


class ClientProcess:
    """It runs for the length of a block. Without a `level` it is the sandbox. Any thread may call it.

    The size that was chosen outlives both the tab that chose it and the process.
    """

    def __init__(self, level: OpenedLevel | None = None) -> None:
        self.level, self.name = level, "level" if level else "sandbox"
        self.status, self.places, self._size = GameStatus(), Places(places=[]), Resize()
        self._address: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: SimpleQueue[str | None] | None = None
        self._calls: dict[int, Future[dict[str, Any]]] = {}
        self._ids, self._lock, self._closed = count(), threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_running, name="paintover-client", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()
            if self._process:
                self._process.kill()
        self._thread.join()

    def connect(self, address: str) -> None:
        """The backend is ready."""
        with self._lock:
            self._address = address
            self._greet()

    def describe(self) -> dict[str, object]:
        return self.status.model_dump() | {"name": self.name, "height": self._size.height}

    def send_input(self, message: LevelInput) -> bool:
        """Inputs are dropped while the client is not reading them, as keys are while any game loads."""
        with self._lock:
            if isinstance(message, Resize):
                self._size = message
            if not (self._address and self._lines and self._lines.qsize() < _MAX_UNREAD):
                return False
            self._lines.put(message.model_dump_json())
            return True

    def call(self, request: PlaceRequest | PickedSurface, seen_from: SeenFrom | None = None) -> Future[dict[str, Any]]:
        call = LevelCall(id=next(self._ids), request=request, seen_from=seen_from)
        with self._lock:
            if not (self.level and self.status.playable and self.send_input(call)):
                raise PaintoverError("No level is ready. Start one with `paintover open`, and wait until it shows.")
            answer = self._calls[call.id] = Future()
            answer.set_running_or_notify_cancel()
        return answer

    def _greet(self) -> None:
        if self._address and self._lines:
            self._lines.put(self._address)
            self.send_input(self._size)

    def _keep_running(self) -> None:
        for _ in range(_MAX_STARTS):
            code = self._run_once()
            if self._closed.wait(1):
                return
        cause = None if self.status.playable else " ".join(self.status.notices)
        cause = cause or f"It ended with code {code}, and the terminal has the cause."
        self.status = GameStatus(notices=[f"The {self.name} keeps stopping. {cause}"])
        log.error(self.status.notices[0])

    def _run_once(self) -> int:
        module = ["level.client", self.level.model_dump_json()] if self.level else ["sandbox_client"]
        command = [sys.executable, "-P", "-X", "utf8", "-m", f"paintover.serving.page.{module[0]}", *module[1:]]
        with self._lock:
            if self._closed.is_set():
                return 0
            process = self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            lines = self._lines = SimpleQueue()
            self.status = GameStatus()
            self._greet()
        threading.Thread(target=_write, args=(lines, process.stdin), name="paintover-inputs", daemon=True).start()
        assert process.stdout
        with process.stdout:
            for line in process.stdout:
                with suppress(ValidationError):  # A graphics driver may print too.
                    self._hear(REPORT.validate_json(line))
        with self._lock:
            self._lines = None
            lines.put(None)
            while self._calls:
                self._calls.popitem()[1].set_exception(PaintoverError("The level's process stopped. Try again."))
        process.kill()
        return process.wait()

    def _hear(self, report: Report) -> None:
        if isinstance(report, Places):
            self.places = report
        elif isinstance(report, Answer):
            with self._lock:
                answer = self._calls.pop(report.id)
            if report.error is None:
                answer.set_result(report.fields)
            else:
                answer.set_exception(PaintoverError(report.error, code=report.code))
        else:
            for notice in report.notices:
                if notice not in self.status.notices:
                    log.warning("%s", notice)
            self.status = report
