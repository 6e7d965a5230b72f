"""One connection to a `Router`. Nothing here waits."""

import socket
from collections import deque
from collections.abc import Sequence

from paintover.wire import zmtp
from paintover.wire.headers import Part

_BUFFER_BYTES = 16 << 10
_TURN_BYTES, _TURN_STEPS = 8 << 20, 256


class Peer:
    """Its owner sets `trusted` while it has a session. `paused` says that its turn ended with more to read."""

    def __init__(self, connection: socket.socket, name: str) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.socket, self.name = connection, name
        self.trusted = self.paused = self.send_failed = False
        self.served_at = self.throttled_until = 0.0
        self._steps = zmtp.read_stream(lambda: self.trusted)
        self._buffer = memoryview(bytearray(_BUFFER_BYTES))
        self._buffered = self._wanted = self._buffer[:0]
        self._unsent: deque[Part] = deque([zmtp.OPENING])
        self.flush()

    @property
    def is_sending(self) -> bool:
        return bool(self._unsent)

    @property
    def unsent_bytes(self) -> int:
        return sum(map(len, self._unsent))

    def send(self, parts: Sequence[Part]) -> None:
        """What the socket cannot take now is kept, so the caller must look at `is_sending`."""
        self._unsent.extend(zmtp.framed(parts))
        self.flush()

    def flush(self) -> None:
        try:
            while self._unsent:
                piece = self._unsent[0]
                if (sent := self.socket.send(piece)) < len(piece):
                    self._unsent[0] = memoryview(piece)[sent:]
                    return
                self._unsent.popleft()
        except BlockingIOError:
            return
        except OSError:  # It has gone, but what it sent before that can still be read.
            self._unsent.clear()
            self.send_failed = True

    def has_more(self) -> bool:
        try:
            return bool(self._buffered or self.socket.recv(1, socket.MSG_PEEK))
        except OSError:
            return False

    def read(self) -> zmtp.Message | None:
        """The next message, if it is whole within one turn. Raises OSError or NotZmtpError once there can be none."""
        taken, self.paused = 0, False
        for _ in range(_TURN_STEPS):
            if self._wanted:
                if taken >= _TURN_BYTES:
                    break
                try:
                    taken += self._fill()
                except BlockingIOError:
                    return None
            elif isinstance(step := next(self._steps), memoryview):
                self._wanted = step
            elif isinstance(step, zmtp.Message):
                self.paused = bool(self._buffered)
                return step
            elif not self._unsent:
                self._unsent.append(step)
                self.flush()
        self.paused = True
        return None

    def _fill(self) -> int:
        """Large parts go straight from the socket to their place. Small ones are buffered, to save calls."""
        if not self._buffered and len(self._wanted) >= _BUFFER_BYTES:
            count = self._receive(self._wanted[:_TURN_BYTES])
        else:
            self._buffered = self._buffered or self._buffer[: self._receive(self._buffer)]
            count = min(len(self._buffered), len(self._wanted))
            self._wanted[:count], self._buffered = self._buffered[:count], self._buffered[count:]
        self._wanted = self._wanted[count:]
        return count

    def _receive(self, buffer: memoryview) -> int:
        if not (count := self.socket.recv_into(buffer)):
            raise ConnectionResetError
        return count

    def close(self) -> None:
        self.socket.close()
        self._steps.close()
        self._unsent.clear()
        self._wanted, self.send_failed = self._buffer[:0], True
