"""Writes a session's replies, and keeps what the page shows of them."""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass

from paintover.core.frame import Array, Frame
from paintover.serving.logs import event
from paintover.serving.metrics import Metrics
from paintover.styles.style import Style
from paintover.wire import messages as m
from paintover.wire import pixels
from paintover.wire.headers import dump
from paintover.wire.outbox import Message


class Notices:
    """What the user is to be told with the next answer. Any thread may use it. The page shows the `recent` ones."""

    def __init__(self, session_number: int) -> None:
        self._number, self._lock, self._waiting = session_number, threading.Lock(), dict[str, None]()
        self.recent: deque[str] = deque(maxlen=4)

    def add(self, notice: str) -> None:
        event(logging.INFO, "notice", f"Session {self._number} was told: {notice}", session=self._number)
        with self._lock:
            self._waiting[notice] = None
        self.recent.append(notice)

    def take(self) -> list[str]:
        with self._lock:
            waiting, self._waiting = self._waiting, {}
        return list(waiting)


@dataclass(frozen=True, eq=False)
class AppliedStyle:
    """One object, so that another thread never sees a style with the wrong revision."""

    style: Style | None = None
    revision: int = 0


@dataclass(frozen=True, eq=False)
class Exchange:
    """A frame and its reply. `style` is the one that the picture is in."""

    frame: Frame
    color: Array
    header: m.ReplyHeader
    hello: m.Hello
    style: Style | None


class Replies:
    """`timings` has when each recent reply was sent, and how long after its frame arrived."""

    def __init__(self, hello: m.Hello, metrics: Metrics) -> None:
        self._hello, self._metrics = hello, metrics
        # A live picture is never written again, so it need not be copied.
        layout = hello.mode, hello.reply_format, hello.reply_compression, hello.conventions.row_order
        self._sends_as_is = layout == ("live", "rgb8", "none", "top_first")
        self.latest: Exchange | None = None
        self.timings: deque[tuple[float, float]] = deque(maxlen=240)
        self.count = 0

    def write(
        self, frame: Frame, applied: AppliedStyle, status: m.Status, color: Array | None, **fields: object
    ) -> Message:
        hello = self._hello
        layout = {"part": 1, "format": hello.reply_format, "compression": hello.reply_compression}
        values = {
            "index": frame.index, "status": status, "width": frame.size[0], "height": frame.size[1],
            "color": None if color is None else layout, "style": applied.style.name if applied.style else "",
            "style_revision": applied.revision,
        }  # fmt: skip
        header = m.ReplyHeader.model_validate(values | fields)
        self._metrics.count_reply(hello.mode, header)
        if color is None:
            return [dump(header)]
        style = self.latest.style if self.latest and header.style_revision != applied.revision else applied.style
        self.latest = Exchange(frame, color, header, hello, style)
        if self._sends_as_is and color.flags.c_contiguous:
            return [dump(header), color.reshape(-1).data]
        return [dump(header), pixels.pack_reply(color, hello)]

    def note_sent(self, arrived_at: float) -> None:
        now = time.monotonic()
        self.count += 1
        self.timings.append((now, now - arrived_at))
        self._metrics.reply_seconds[self._hello.mode].observe(now - arrived_at)
