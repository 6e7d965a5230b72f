"""The backend's log: one line an event, as text or as JSON."""

import json
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from queue import Full, Queue
from threading import Thread
from typing import Literal, TextIO

Format = Literal["text", "json"]

log = logging.getLogger("paintover")

_WINDOW_S, _MAX_IN_A_WINDOW, _MAX_UNWRITTEN = 10.0, 50, 1000


def event(level: int, name: str, text: str, *, trace: bool = False, **fields: object) -> None:
    log.log(level, text, exc_info=trace, extra={"event": name, "fields": fields})


def _line(record: logging.LogRecord, style: Format, dropped: int) -> str:
    at, fields = datetime.fromtimestamp(record.created).astimezone(), dict(getattr(record, "fields", {}))
    if record.exc_info:
        fields["stack"] = logging.Formatter().formatException(record.exc_info)
    if style == "json":
        head = {"time": at.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
        head |= {"event": getattr(record, "event", "message"), "message": record.getMessage()}
        return json.dumps(head | fields | ({"dropped": dropped} if dropped else {}), default=str)
    # Clients choose names, and must not be able to forge a line or steer the terminal with one.
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in record.getMessage())
    text += f" ({dropped} more like this were left out)" if dropped else ""
    return "\n".join(filter(None, [f"{at:%Y-%m-%d %H:%M:%S} {text}", fields.get("stack", "").rstrip()]))


class _Sparing(logging.Handler):
    """It never makes a reply wait for a terminal or a disk, and a flood cannot fill either.

    Each event has its own allowance, and the next line that is written of it counts those that were not.
    """

    def __init__(self, style: Format) -> None:
        super().__init__()
        self.lines: Queue[str | None] = Queue(_MAX_UNWRITTEN)
        self._style, self._window = style, 0
        self._written, self._dropped = Counter[str](), Counter[str]()

    def emit(self, record: logging.LogRecord) -> None:
        name = getattr(record, "event", "message")
        if (window := int(time.monotonic() / _WINDOW_S)) != self._window:
            self._window, self._written = window, Counter()
        if self._written[name] >= _MAX_IN_A_WINDOW or self.lines.full():
            self._dropped[name] += 1
        else:
            self._written[name] += 1
            self.lines.put_nowait(_line(record, self._style, self._dropped.pop(name, 0)))


def _write(lines: Queue[str | None], stream: TextIO) -> None:
    while (line := lines.get()) is not None:
        with suppress(OSError):  # A log on a full disk is no reason to stop painting.
            stream.write(line + "\n")
            stream.flush()


@contextmanager
def logging_to(style: Format, stream: TextIO | None = None) -> Iterator[None]:
    """For the length of a block, every logger writes to `stream`, which is standard error unless given."""
    root, handler = logging.getLogger(), _Sparing(style)
    writer = Thread(target=_write, args=(handler.lines, stream or sys.stderr), name="paintover-log", daemon=True)
    writer.start()
    handlers, level, root.handlers = root.handlers, log.level, [handler]
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        root.handlers = handlers
        log.setLevel(level)
        with suppress(Full):
            handler.lines.put_nowait(None)
        writer.join(0.2)
