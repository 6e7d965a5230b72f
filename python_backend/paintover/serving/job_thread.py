"""A thread that does jobs in order. Unlike an executor's, it cannot keep the process alive by hanging."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue


class JobThread:
    """`set_up` runs first, on the new thread."""

    def __init__(self, name: str, set_up: Callable[[], object] = lambda: None) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], object], Future[None]] | None] = SimpleQueue()
        self.thread = threading.Thread(target=self._run, args=(set_up,), name=f"paintover-{name}", daemon=True)
        self.thread.start()

    def submit(self, job: Callable[[], object]) -> Future[None]:
        self._jobs.put((job, done := Future[None]()))
        return done

    def stop(self) -> None:
        self._jobs.put(None)

    def _run(self, set_up: Callable[[], object]) -> None:
        set_up()
        while self._do_one():
            pass

    def _do_one(self) -> bool:
        """A method of its own, so that a finished job's frames are freed before the wait for the next."""
        if (taken := self._jobs.get()) is None:
            return False
        job, done = taken
        try:
            job()
        except BaseException as error:
            done.set_exception(error)
        else:
            done.set_result(None)
        return True
