"""Runs the backend as a child process. That is what survives a segfault, and can stop it whatever it is doing.

The child prints an empty line a few times a second. Silence tells this process that the child is frozen, and a
broken pipe tells the child that this process has been killed.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO

import psutil

READY = "Paintover is ready on "
PAINTER_LOST = 70
"""The exit code of a child that has said why it must be replaced."""

_TICK_S, _GRACE_S = 0.05, 1.0
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@dataclass(frozen=True)
class Ending:
    """`cause` completes "The backend ...", and is None if it was stopped or has explained itself."""

    was_ready: bool
    lived_s: float
    cause: str | None


@contextmanager
def stop_signals() -> Iterator[list[int]]:
    """Yield a list that is filled once this process is asked to stop. A signal that is being ignored stays so."""
    received: list[int] = []
    before = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    for number, handler in before.items():
        if handler != signal.SIG_IGN or number == signal.SIGINT:  # As nohup leaves SIGHUP.
            signal.signal(number, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _spawn(command: Sequence[str]) -> subprocess.Popen[bytes]:
    """Ctrl-C reaches the whole process group, and the child inherits a deaf ear to it, even while it imports."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=sys.stderr)
    finally:
        signal.signal(signal.SIGINT, handler)


def _read(pipe: IO[bytes], lines: SimpleQueue[str | None]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line.decode(errors="replace").rstrip())
    lines.put(None)


def run_child(command: Sequence[str], stop: list[int], hear: Callable[[str], None], silence_s: float) -> Ending:
    """Run it until it ends, or until `stop` is filled. Each line that it prints goes to `hear`."""
    child, lines, ready_at, silent_s = _spawn(command), SimpleQueue[str | None](), None, 0.0
    threading.Thread(target=_read, args=(child.stdout, lines), daemon=True).start()
    try:
        while not stop and silent_s < silence_s:
            try:
                line = lines.get(timeout=_TICK_S)
            except Empty:
                # Counted in ticks, which stand still while the machine sleeps or both processes are suspended.
                silent_s += _TICK_S * (ready_at is not None)
                line = "" if child.poll() is None else None
            else:
                silent_s = 0.0
            if line is None:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_GRACE_S)
                break
            if line:
                ready_at = time.monotonic() if line.startswith(READY) else ready_at
                hear(line)
        code = child.poll()
    finally:
        _end(child)
    lived_s = 0.0 if ready_at is None else time.monotonic() - ready_at
    return Ending(ready_at is not None, lived_s, None if stop else _cause(code, ready_at is not None, silence_s))


def _cause(code: int | None, was_ready: bool, silence_s: float) -> str | None:
    if code is None:
        return f"was frozen for {silence_s:g} s"
    if code == PAINTER_LOST:
        return "lost its painter"
    if code == -9:
        return "was killed, most likely for want of memory"
    if code < 0:
        return f"crashed ({signal.strsignal(-code)})"
    return None if code == 1 and not was_ready else f"ended with code {code}"


def _end(child: subprocess.Popen[bytes]) -> None:
    family = []
    if child.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(child.pid).children(recursive=True)
        child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(_GRACE_S)
    child.kill()
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    child.wait()


def keep_in_touch(is_well: Callable[[], bool]) -> None:
    """The child's side. If the supervisor has gone, the child stops as if it had been told to."""

    def beat() -> None:
        with suppress(OSError):
            while True:
                if is_well():
                    os.write(1, b"\n")
                time.sleep(0.25)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_S)
        os._exit(0)

    threading.Thread(target=beat, name="paintover-beat", daemon=True).start()
