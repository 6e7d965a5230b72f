"""ZeroMQ's framing (ZMTP 3, NULL mechanism), as a ROUTER reads and writes it. It touches no socket.

libzmq takes in a whole multipart message before anyone can look at it, and caps only each part. So whoever can reach
the port can fill the machine's memory, with no token. This parser checks each part's announced length instead.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.wire import messages as m
from paintover.wire.headers import Part

MAX_MESSAGE_PARTS = 64
MAX_UNTRUSTED_BYTES = 128 << 10
"""Enough for any hello. Until its hello is accepted, a peer is given no more."""

_MORE, _LONG, _COMMAND = 1, 2, 4
_MAX_COMMAND_BYTES, _JOINED_BYTES = 4096, 16 << 10
_DISCARD_BUFFER = memoryview(bytearray(256 << 10))  # Nothing reads it, so every connection can share it.


class NotZmtpError(Exception):
    """The peer speaks something else, and the connection cannot go on."""


@dataclass(frozen=True, eq=False)
class Message:
    """With a `fault`, it is over a limit: `parts` has at most its header, and the rest is being thrown away."""

    parts: Sequence[Part]
    fault: PaintoverError | None = None


Step = memoryview | Message | bytes
"""A buffer that must be filled before the next step, a message that has come, or bytes to send back."""


def _head(flags: int, size: int) -> bytes:
    return bytes((flags, size)) if size < 256 else bytes((flags | _LONG,)) + size.to_bytes(8, "big")


def _command(body: bytes) -> bytes:
    return _head(_COMMAND, len(body)) + body


OPENING = b"\xff\0\0\0\0\0\0\0\0\x7f\3\1NULL".ljust(64, b"\0") + _command(b"\5READY\13Socket-Type\0\0\0\6ROUTER")


def framed(parts: Sequence[Part]) -> list[Part]:
    """The pieces to write. Small ones are joined, to save calls; large ones are not copied."""
    pieces: list[Part] = []
    small = b""
    for number, part in enumerate(parts, 1):
        small += _head(_MORE * (number < len(parts)), len(part))
        if len(part) < _JOINED_BYTES:
            small += part
        else:
            pieces, small = [*pieces, small, part], b""
    return [*pieces, small] if small else pieces


def read_stream(is_trusted: Callable[[], bool]) -> Generator[Step, None, None]:
    """The steps of one connection. `is_trusted` is asked as each message begins."""
    yield from _greeting()
    parts: list[Part] = []
    trusted = refused = False
    while True:
        flags, size = yield from _next_head()
        if flags & _COMMAND:
            if (body := (yield from _command_body(size))).startswith(b"\4PING"):
                yield _command(b"\4PONG" + body[7:23])
            continue
        trusted = trusted if parts else is_trusted()
        if not refused and (fault := _over_a_limit(parts, size, trusted)):
            refused, parts = True, parts[:1]
            yield Message(parts, fault)
        if refused:
            for left in range(size, 0, -len(_DISCARD_BUFFER)):
                yield _DISCARD_BUFFER[:left]
        else:
            parts.append(part := np.empty(size, np.uint8).data)  # Its pages cost nothing until their bytes arrive.
            if size:
                yield part
        if not flags & _MORE:
            if not refused:
                yield Message(parts)
            parts, refused = [], False


def _read_exactly(size: int) -> Generator[Step, None, bytes]:
    if data := bytearray(size):
        yield memoryview(data)
    return bytes(data)


def _greeting() -> Generator[Step, None, None]:
    if (yield from _read_exactly(1)) != b"\xff":
        raise NotZmtpError
    rest = yield from _read_exactly(63)
    if rest[8] != 0x7F or rest[9] < 3 or rest[11:16] != b"NULL\0":
        raise NotZmtpError
    flags, size = yield from _next_head()
    if not flags & _COMMAND or not (yield from _command_body(size)).startswith(b"\5READY"):
        raise NotZmtpError


def _next_head() -> Generator[Step, None, tuple[int, int]]:
    flags, size = yield from _read_exactly(2)
    if flags not in (0, _MORE, _LONG, _LONG | _MORE, _COMMAND, _COMMAND | _LONG):
        raise NotZmtpError
    if flags & _LONG:
        size = size << 56 | int.from_bytes((yield from _read_exactly(7)), "big")
    return flags, size


def _command_body(size: int) -> Generator[Step, None, bytes]:
    if size > _MAX_COMMAND_BYTES:
        raise NotZmtpError
    return (yield from _read_exactly(size))


def no_session() -> PaintoverError:
    text = "There is no session: it timed out, the backend restarted, or no hello came. Connect again."
    return PaintoverError(text, code="no_session")


def _over_a_limit(parts: Sequence[Part], size: int, trusted: bool) -> PaintoverError | None:
    total = size + sum(map(len, parts))
    if not trusted and total > MAX_UNTRUSTED_BYTES:
        return no_session()
    if not parts and size > m.MAX_HEADER_BYTES:
        text = f"header: it has {size:,} bytes, and the limit is {m.MAX_HEADER_BYTES:,}. Send images as parts."
        return PaintoverError(text, code="too_large", field="header")
    if total > m.MAX_MESSAGE_BYTES:
        text = f"message: it has at least {total:,} bytes, and the limit is {m.MAX_MESSAGE_BYTES:,}."
        return PaintoverError(f"{text} Send smaller or fewer images.", code="too_large", field="message")
    if len(parts) == MAX_MESSAGE_PARTS:
        text = f"message: it has more than {MAX_MESSAGE_PARTS} parts. Send each image as one part."
        return PaintoverError(text, code="too_large", field="message")
    return None
