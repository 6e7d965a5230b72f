"""The client's socket, kept alive by a heartbeat thread."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import zmq

from paintover.core.errors import PaintoverError
from paintover.wire import messages as m
from paintover.wire.headers import dump

_POLL_MS = 2


class ClientSocket:
    """A DEALER socket that one thread may send on while another receives."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.setsockopt(zmq.IPV6, "[" in address)
        self._socket.setsockopt(zmq.SNDHWM, 64)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._received_at, self._timeout_s = time.monotonic(), float("inf")
        try:
            self._socket.connect(address)
        except zmq.ZMQError as error:
            self._socket.close()
            raise PaintoverError(f"{address!r} is not an address ({error}). Write it as {m.DEFAULT_ADDRESS}.") from None

    def keep_alive(self, heartbeat_s: float, timeout_s: float) -> None:
        self._timeout_s = timeout_s

        def beat() -> None:
            while not self._closed.wait(heartbeat_s):
                with suppress(PaintoverError):
                    self._try_send([dump(m.Ping())])

        threading.Thread(target=beat, name="paintover-heartbeat", daemon=True).start()

    def send(self, parts: Sequence[bytes]) -> None:
        deadline = time.monotonic() + self._timeout_s
        while not self._try_send(parts):
            if time.monotonic() > deadline:
                raise self._lost()
            time.sleep(_POLL_MS / 1000)

    def receive(self, deadline: float) -> tuple[bytes, *tuple[memoryview, ...]] | None:
        """The next message, whose images are not copied, or None once `time.monotonic()` passes `deadline`."""
        while True:
            with self._lock:
                self._check_open()
                if self._socket.poll(_POLL_MS if time.monotonic() < deadline else 0):
                    self._received_at = time.monotonic()
                    header, *images = self._socket.recv_multipart(copy=False)
                    return header.bytes, *(image.buffer for image in images)
            if time.monotonic() - self._received_at > self._timeout_s:
                raise self._lost()
            if time.monotonic() >= deadline:
                return None
            time.sleep(0)  # Lets a thread that waits to send take the lock.

    def close(self, goodbye: bytes | None = None) -> None:
        if goodbye is not None and not self._closed.is_set():
            self._try_send([goodbye])
        with self._lock:
            self._closed.set()
            self._socket.close(linger=0 if goodbye is None else 300)

    def _try_send(self, parts: Sequence[bytes]) -> bool:
        with self._lock:
            self._check_open()
            try:
                self._socket.send_multipart(parts, zmq.NOBLOCK, copy=False)
            except zmq.Again:
                return False
        return True

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise PaintoverError("This client is closed. Make a new one.", code="no_session")

    def _lost(self) -> PaintoverError:
        text = (
            f"The backend at {self._address} has not answered for {self._timeout_s:g} s. Restart it and connect again."
        )
        return PaintoverError(text, code="unreachable")
