"""Lets replies go before paint, on Linux, where one thread's priority can be lowered."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from paintover.errors import PaintoverError

SETTING = "PAINTOVER_PAINTER_NICE"
_USUAL, _STARVED_S, _FIRM_S = "8", 3.0, 600.0
_OWN_SHARE = 0.7  # Of a core. Above it, it is our own replies that the painter is waiting for.


def niceness() -> int:
    given = os.environ.get(SETTING) or _USUAL
    if given not in map(str, range(20)):
        raise PaintoverError(f"{SETTING} is {given!r}. Set it to a whole number from 0 to 19, or unset it.")
    return int(given)


def _waited_s() -> float:
    """How long this thread has been ready to run without being given a core."""
    with suppress(OSError, ValueError, IndexError):
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    return 0.0


def _renice(by: int) -> bool:
    """Of the threads that paint, and of those that they start. Most users may lower a priority but not raise it."""
    try:
        for thread in threading.enumerate():
            if thread.native_id and thread.name.startswith(("paintover-painter", "paintover-conditioning")):
                with suppress(ProcessLookupError):
                    os.setpriority(os.PRIO_PROCESS, thread.native_id, os.getpriority(os.PRIO_PROCESS, os.getpid()) + by)
    except OSError:
        return False
    return True


class Priority:
    def __init__(self) -> None:
        self._niceness, self._watches, self._firm_until = niceness(), False, 0.0

    def give_way(self) -> None:
        if sys.platform == "linux" and self._niceness and time.monotonic() > self._firm_until:
            _renice(self._niceness)
            self._watches = True

    @contextmanager
    def watching(self, tell: Callable[[str], None]) -> Iterator[None]:
        """If other programs keep the painter from a chunk, it stops giving way where it may, and says so where not."""
        if not self._watches:
            yield
            return
        started, waited_s, used_s = time.monotonic(), _waited_s(), time.process_time()
        yield
        waited_s, share = _waited_s() - waited_s, (time.process_time() - used_s) / (time.monotonic() - started)
        if waited_s > _STARVED_S and share < _OWN_SHARE:
            self._watches = False
            if _renice(0):
                self._firm_until = time.monotonic() + _FIRM_S
                return
            tell(
                f"Other programs kept the painter waiting for {waited_s:.0f} s, since it gives way to them. "
                f"Close some, or start the backend with {SETTING}=0."
            )
