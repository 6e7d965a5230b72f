"""Lets replies go before paint, on Linux, where one thread's priority can be lowered.

A low priority also gives way to other programs, and an ordinary user cannot raise it again. So there are two threads
to paint on, and the lowered one is used only while other programs leave the cores to us.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from paintover.core.errors import PaintoverError
from paintover.serving.job_thread import JobThread

SETTING = "PAINTOVER_PAINTER_NICE"
_DEFAULT_NICENESS = "8"
_WINDOW_S = 0.25  # The kernel counts in hundredths of a second, so a shorter one would be mostly rounding.
_MAX_OTHER_CORES = 0.6  # Above what a client that only sends frames takes.


def niceness() -> int:
    given = os.environ.get(SETTING) or _DEFAULT_NICENESS
    if given not in map(str, range(20)):
        raise PaintoverError(f"{SETTING} is {given!r}. Set it to a whole number from 0 to 19, or unset it.")
    return int(given)


def other_programs_cpu_s() -> float:
    """The CPU time that everything but this process has had, on the cores that this process may use."""
    ours = psutil.Process().cpu_affinity()
    cores = [times for number, times in enumerate(psutil.cpu_times(percpu=True)) if number in ours]
    return float(sum(times.user + times.nice + times.system for times in cores)) - time.process_time()


class Priority:
    def __init__(self) -> None:
        self._niceness = niceness() if sys.platform == "linux" else 0
        self._lowered = JobThread("painter-low", self._lower) if self._niceness else None
        self._measured = time.monotonic(), other_programs_cpu_s() if self._lowered else 0.0
        self._contended = True
        self.thread: threading.Thread | None = None
        """The lowered thread, while it has a job."""

    def run(self, job: Callable[[], object], *, give_way: bool) -> None:
        """Do the job, at the lower priority if there are replies to `give_way` to and no other program would gain."""
        if not give_way or self._lowered is None or self._is_contended():
            job()
            return
        self.thread = self._lowered.thread
        try:
            self._lowered.submit(job).result()
        finally:
            self.thread = None

    def stop(self) -> None:
        if self._lowered:
            self._lowered.stop()

    def _lower(self) -> None:
        with suppress(OSError):
            os.nice(self._niceness)  # On Linux this is the calling thread's alone.

    def _is_contended(self) -> bool:
        (then, used_s), now = self._measured, time.monotonic()
        if now - then >= _WINDOW_S:
            self._measured = now, other_programs_cpu_s()
            self._contended = self._measured[1] - used_s > _MAX_OTHER_CORES * (now - then)
        return self._contended
