"""A session's answers that its client has not yet taken."""

from collections import deque
from collections.abc import Sequence

from paintover.wire.headers import Part

Message = Sequence[Part]

MAX_UNREAD_BYTES, MAX_UNREAD = 128 << 20, 4096


class Outbox:
    """Credit bounds an exact session's pictures. Everything else is bounded here."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Message, bool]] = deque()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def overflows(self) -> bool:
        return self._bytes > MAX_UNREAD_BYTES or len(self._waiting) > MAX_UNREAD

    def add(self, message: Message, *, on_credit: bool = False) -> None:
        self._waiting.append((message, on_credit))
        self._bytes += 0 if on_credit else sum(map(len, message))

    def take(self) -> tuple[Message, bool]:
        message, on_credit = self._waiting.popleft()
        self._bytes -= 0 if on_credit else sum(map(len, message))
        return message, on_credit

    def clear(self) -> None:
        self._waiting.clear()
        self._bytes = 0
