"""One client's state. The socket thread queues work on it, and the painter thread takes the work off."""

import math
import time
from collections import deque
from dataclasses import dataclass, field

from paintover.frame import Array, Frame
from paintover.renderers.interface import Spec
from paintover.renderers.stream import Stream, continues
from paintover.wire import messages as m
from paintover.wire import pixels
from paintover.wire.frames import FrameReader
from paintover.wire.headers import dump

Message = list[bytes]


@dataclass(frozen=True, eq=False)
class Answered:
    """An answer that is ready but waits its turn, so that replies keep the order of their frames."""

    message: Message


Job = m.Hello | m.SetStyle | m.Flush | Frame | Answered


@dataclass(frozen=True, eq=False)
class Paint:
    """A live session's newest paint."""

    frame: Frame
    color: Array
    style: str
    revision: int


@dataclass(eq=False)
class Session:
    """`jobs`, `notices` and `passed_over` are shared between the threads, under the painter's lock.

    Nothing more is painted once it is `closed`. Once `dismissed`, it ends as soon as its outbox has been sent.
    """

    identity: bytes
    hello: m.Hello
    spec: Spec
    jobs: deque[Job] = field(default_factory=deque)
    outbox: deque[tuple[Message, bool]] = field(default_factory=deque)
    notices: list[str] = field(default_factory=list)
    heard_at: float = field(default_factory=time.monotonic)
    stream: Stream | None = None
    newest: Paint | None = None
    style: str = ""
    revision: int = 0
    awaiting: int = 0
    passed_over: int = 0
    cut_at_s: float = -math.inf
    closed: bool = False
    dismissed: bool = False

    def __post_init__(self) -> None:
        self.reader = FrameReader(self.hello.conventions)
        self.live = self.hello.mode == "live"
        self.credit = max(2 * self.spec.chunk_frames, 4)

    def queue(self, job: Job) -> None:
        if self.live and isinstance(job, Frame):
            # Only the newest frames are worth painting.
            waiting = [queued for queued in self.jobs if isinstance(queued, Frame)]
            if len(waiting) >= (self.spec.chunk_frames if self.spec.whole_chunks else 1):
                self.jobs.remove(waiting[0])
                self.passed_over += 1
        self.jobs.append(job)

    def take(self) -> list[Frame] | m.Hello | m.SetStyle | m.Flush | Answered | None:
        """The next chunk or other job, or None if there is none or a chunk is still filling."""
        if not self.jobs:
            return None
        if not isinstance(first := self.jobs[0], Frame):
            self.jobs.popleft()
            return first
        chunk: list[Frame] = []
        for job in self.jobs:
            if (
                not isinstance(job, Frame)
                or len(chunk) == self.spec.chunk_frames
                or (chunk and not continues(chunk[-1], job))
            ):
                break
            chunk.append(job)
        if self.spec.whole_chunks and len(chunk) == len(self.jobs) and len(chunk) < self.spec.chunk_frames:
            return None
        for _ in chunk:
            self.jobs.popleft()
        return chunk

    def reply(self, frame: Frame, status: m.Status, color: Array | None, **fields: object) -> Message:
        layout = {"part": 1, "format": self.hello.reply_format, "compression": self.hello.reply_compression}
        header = {
            "index": frame.index, "status": status, "width": frame.size[0], "height": frame.size[1],
            "color": None if color is None else layout, "style": self.style, "style_revision": self.revision,
            "passed_over": self.passed_over,
        }  # fmt: skip
        head = dump(m.ReplyHeader.model_validate(header | fields))
        return [head] if color is None else [head, pixels.pack_reply(color, self.hello)]
