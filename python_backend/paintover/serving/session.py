"""One client's state. The socket thread queues work on it, and the painter thread takes the work off."""

import math
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field

from paintover.core.frame import Array, Frame
from paintover.live.backlog import Backlog
from paintover.live.options import LiveOptions
from paintover.live.presenter import Presenter, Shown
from paintover.live.session_painter import SessionPainter
from paintover.live.snapshot import MemorySnapshot, TimedFrame
from paintover.renderers.following import redirected
from paintover.renderers.interface import RendererSpec
from paintover.renderers.stream import Stream, continues
from paintover.serving.metrics import Metrics
from paintover.serving.overrides import Overrides
from paintover.styles.style import Style
from paintover.wire import messages as m
from paintover.wire import pixels
from paintover.wire.frame_reader import FrameReader
from paintover.wire.headers import dump
from paintover.wire.outbox import Message, Outbox

MOST_DELAY_S = 60


@dataclass(frozen=True, eq=False)
class Answered:
    """An answer that is ready but waits its turn, so that replies keep the order of their frames."""

    message: Message


class _Turn:
    """A live session's place in its own queue: the painter then takes whatever its backlog holds."""


_TURN = _Turn()


@dataclass(frozen=True, eq=False)
class LiveChunk:
    """A live chunk."""

    ticks: list[TimedFrame]


@dataclass(frozen=True, eq=False)
class Edit:
    """A change to the memory, with the frame that the user saw when asking for it."""

    request: m.EditMemory
    frame: Frame | None


@dataclass(frozen=True, eq=False)
class Restyle:
    """A change of style that the client did not ask for. `done` ends once it is applied, refused or overtaken."""

    style: Style
    done: Future[None] = field(default_factory=Future)


@dataclass(frozen=True, eq=False)
class Exchange:
    """A frame and its reply, kept for the page. `style` is the one that the picture is in."""

    frame: Frame
    color: Array
    header: m.ReplyHeader
    hello: m.Hello
    style: Style | None


@dataclass(frozen=True, eq=False)
class AppliedStyle:
    """One object, so that another thread never sees a style with the wrong revision."""

    style: Style | None = None
    revision: int = 0


Control = m.SetStyle | m.Flush | Edit | Restyle
Job = Control | Frame | Shown | Answered


@dataclass(eq=False)
class Session:
    """`jobs`, `notices` and `backlog` are shared between the threads, under the painter's lock.

    It is painted from `opened` until `closed`. Once `dismissed`, it ends as soon as its outbox has been sent.
    `awaiting` has the arrival of each frame that is on credit. `pace`, `latest`, `told` and `overrides` are the page's.
    """

    number: int
    hello: m.Hello
    spec: RendererSpec
    options: LiveOptions
    metrics: Metrics
    jobs: deque[Control | Frame | Answered | _Turn] = field(default_factory=deque)
    outbox: Outbox = field(default_factory=Outbox)
    notices: list[str] = field(default_factory=list)
    heard_at: float = field(default_factory=time.monotonic)
    welcomed_at: float = math.inf
    stream: Stream | None = None
    easel: SessionPainter | None = None
    last_frame: Frame | None = None
    wearing: AppliedStyle = field(default_factory=AppliedStyle)
    awaiting: deque[float] = field(default_factory=deque)
    pace: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=240))
    latest: Exchange | None = None
    told: deque[str] = field(default_factory=lambda: deque(maxlen=4))
    overrides: Overrides = field(default_factory=Overrides)
    frames: int = 0
    discarded: int = 0
    failure: str | None = None
    opened: bool = False
    closed: bool = False
    dismissed: str | None = None

    def __post_init__(self) -> None:
        self.reader = FrameReader(self.hello.conventions)
        self.live = self.hello.mode == "live"
        self.paint_delay_s = self.options.paint_delay_s
        # A live picture is never written again, so it need not be copied.
        layout = self.hello.reply_format, self.hello.reply_compression, self.hello.conventions.row_order
        self._sends_as_is = self.live and layout == ("rgb8", "none", "top_first")
        self.credit = max(2 * self.spec.chunk_frames, 4)
        self.backlog, self.presenter = Backlog(self.spec), Presenter(self.options)

    def queue(self, job: Job) -> None:
        if isinstance(job, Restyle):  # Only the last of a run of edits is worth painting.
            self.drop_restyles()
        if not isinstance(job, Shown):
            self.jobs.append(job)
            return
        self.backlog.offer(job)
        if _TURN not in self.jobs:
            self.jobs.append(_TURN)

    def drop_restyles(self) -> None:
        for job in [job for job in self.jobs if isinstance(job, Restyle)]:
            self.jobs.remove(job)
            job.done.set_result(None)

    def restyling(self) -> bool:
        """Whether paint made now would be out of style before anyone saw it."""
        return any(isinstance(job, m.SetStyle | Restyle) for job in list(self.jobs))

    def take(self) -> list[Frame] | LiveChunk | Control | Answered | None:
        """The next chunk or other job, or None if there is none or a chunk is still filling."""
        if self.jobs and self.jobs[0] is _TURN and self.restyling():
            self.jobs.popleft()
            change = next(i for i, job in enumerate(self.jobs) if isinstance(job, m.SetStyle | Restyle))
            self.jobs.insert(change + 1, _TURN)
        if not self.jobs:
            return None
        if not isinstance(first := self.jobs[0], Frame):
            self.jobs.popleft()
            return LiveChunk(self.backlog.take()) if isinstance(first, _Turn) else first
        chunk: list[Frame] = []
        for job in self.jobs:
            if (
                not isinstance(job, Frame)
                or len(chunk) == self.spec.chunk_frames
                or (chunk and (not continues(chunk[-1], job) or redirected(chunk[-1], job, self.spec)))
            ):
                break
            chunk.append(job)
        if self.spec.whole_chunks and len(chunk) == len(self.jobs) and len(chunk) < self.spec.chunk_frames:
            return None
        for _ in chunk:
            self.jobs.popleft()
        return chunk

    def present(self, frame: Frame, notices: list[str]) -> tuple[Shown, Message]:
        """Answer a live frame."""
        frame, overridden = self.overrides.applied(frame)
        notices = notices + overridden
        canvas = self.easel.canvas_for(frame) if self.easel else MemorySnapshot()
        shown, self.last_frame = self.presenter.present(frame, canvas), frame
        fields = {"notices": notices, "restored": self.easel.restored if self.easel else 0, "discarded": self.discarded}
        if shown.color is None:
            return shown, self.reply(frame, "unpainted", frame.color, reason="This view has no paint yet.", **fields)
        fields |= {"style": canvas.style, "style_revision": canvas.revision, "coverage": shown.coverage}
        if painted := canvas.painted:
            fields |= {"painted_index": painted.frame.index, "paint_age_s": shown.tick.clock_s - painted.clock_s}
        return shown, self.reply(frame, "held", shown.color, **fields)

    def reply(self, frame: Frame, status: m.Status, color: Array | None, **fields: object) -> Message:
        layout = {"part": 1, "format": self.hello.reply_format, "compression": self.hello.reply_compression}
        wearing = self.wearing
        values = {
            "index": frame.index, "status": status, "width": frame.size[0], "height": frame.size[1],
            "color": None if color is None else layout, "style": wearing.style.name if wearing.style else "",
            "style_revision": wearing.revision, "passed_over": self.backlog.passed_over,
        }  # fmt: skip
        header = m.ReplyHeader.model_validate(values | fields)
        self.metrics.count_reply(self.hello.mode, header)
        if color is None:
            return [dump(header)]
        style = self.latest.style if self.latest and header.style_revision != wearing.revision else wearing.style
        self.latest = Exchange(frame, color, header, self.hello, style)
        if self._sends_as_is and color.flags.c_contiguous:
            return [dump(header), color.reshape(-1).data]
        return [dump(header), pixels.pack_reply(color, self.hello)]

    def answered(self, arrived_at: float) -> None:
        now = time.monotonic()
        self.frames += 1
        self.pace.append((now, now - arrived_at))
        self.metrics.reply_seconds[self.hello.mode].observe(now - arrived_at)
