"""The thread that paints. It takes one chunk from each session in turn."""

import logging
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from functools import partial

from paintover.core.errors import PaintoverError
from paintover.core.frame import Frame
from paintover.history.keyframes import Keyframe
from paintover.live.presenter import Shown
from paintover.live.session_painter import SessionPainter
from paintover.live.snapshot import TimedFrame
from paintover.live.worlds import memory_key, stored_keyframes
from paintover.renderers.interface import Renderer
from paintover.renderers.stream import Stream
from paintover.serving import faults
from paintover.serving.faults import PainterLostError, error_message
from paintover.serving.logs import event
from paintover.serving.metrics import Metrics
from paintover.serving.priority import Priority
from paintover.serving.session import Answered, AppliedStyle, Control, Edit, Job, LiveChunk, Restyle, Session
from paintover.serving.worker import Worker
from paintover.styles.style import Library, Style
from paintover.wire import messages as m
from paintover.wire.headers import dump
from paintover.wire.outbox import Message
from paintover.wire.release import release

HEARTBEAT_S = 1.0
_MOST_JOBS, _MOST_EDITS = 1024, 16  # Each edit keeps a frame alive.

Post = Callable[[Session, Message, bool], None]
"""Hands a session's message to the socket thread, and says whether it answers a frame."""


class PaintWorker:
    """Sessions are opened on a second thread, so that a hello never waits for a chunk."""

    def __init__(
        self, renderer: Renderer, library: Library, style_for: Callable[[Session, str | None], Style],
        timeout_s: float, post: Post, metrics: Metrics,
    ) -> None:  # fmt: skip
        self._renderer, self._library, self._timeout_s, self._post = renderer, library, timeout_s, post
        self._metrics, self._priority, self._changed = metrics, Priority(), threading.Condition()
        self._style_for, self._opener = style_for, Worker("opener")
        self._turns: deque[Session] = deque()
        self._live: set[Session] = set()
        self._stopping = self._busy = self._opening = False
        self._busy_s = self._opening_s = 0.0
        self._lost: str | None = None
        self._thread = threading.Thread(target=self._run, name="paintover-painter", daemon=True)
        self._thread.start()

    def open(self, session: Session) -> None:
        """Answer its hello. What it sends meanwhile waits in its queue."""
        self._opener.submit(partial(self._answer_hello, weakref.ref(session)))

    def submit(self, session: Session, job: Job) -> None:
        with self._changed:
            if isinstance(job, Edit) and sum(isinstance(each, Edit) for each in session.jobs) >= _MOST_EDITS:
                raise PaintoverError(f"{_MOST_EDITS} edits are waiting. Wait for their answers.", code="memory")
            if len(session.jobs) >= _MOST_JOBS and not isinstance(job, Frame | Shown | Answered | Edit):
                raise PaintoverError(f"{_MOST_JOBS} requests are waiting. Wait for their answers.", code="credit")
            session.queue(job)
            self._give_turn(session)

    def _give_turn(self, session: Session) -> None:
        if session.closed:
            session.drop_restyles()
        elif session.opened and session not in self._turns:
            self._turns.append(session)
        self._changed.notify()

    def take_notices(self, session: Session) -> list[str]:
        with self._changed:
            notices, session.notices = session.notices, []
        return notices

    def wake(self) -> None:
        """A chunk that is being held back may be free to go."""
        with self._changed:
            self._changed.notify()

    def forget(self, session: Session) -> None:
        """At once, since sessions could pile up behind a slow chunk."""
        with self._changed:
            session.closed = True
            session.drop_restyles()
            self._live.discard(session)
            if session in self._turns:
                self._turns.remove(session)
            self._changed.notify()

    def check(self, elapsed_s: float, timeout_s: float) -> None:
        """Raises PainterLostError once it has hung, died or lost its device. A thread cannot be made to let go."""
        self._busy_s = self._busy_s + elapsed_s if self._busy else 0.0
        self._opening_s = self._opening_s + elapsed_s if self._opening else 0.0
        stuck = self._opener.thread if self._opening_s > timeout_s else self._priority.thread or self._thread
        if max(self._busy_s, self._opening_s) > timeout_s:
            self._lost = f"has made no progress for {timeout_s:g} s (see --paint-timeout)"
        if self._lost or not self._thread.is_alive():
            text = f"The painter {self._lost or 'has died'}, so the backend must restart."
            event(logging.ERROR, "painter_lost", text, stack=faults.stack_of(stuck))
            raise PainterLostError(text, code="render")

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._opener.stop()
        self._thread.join(timeout=0.5)

    def _run(self) -> None:
        while self._take_turn():
            pass
        self._priority.stop()

    def _take_turn(self) -> bool:
        with self._changed:
            self._busy = False
            self._changed.wait_for(lambda: self._turns or self._stopping)
            if self._stopping:
                return False
            session = self._turns.popleft()
            job = None if session.closed else session.take()
            if job is not None:
                self._turns.append(session)
        self._busy, self._busy_s = True, 0.0
        if job is not None:
            self._priority.run(partial(self._do, session, job), give_way=bool(self._live))
        return True

    def _do(self, session: Session, job: list[Frame] | LiveChunk | Control | Answered) -> None:
        if isinstance(job, list):
            self._paint(session, job)
        elif isinstance(job, LiveChunk):
            self._paint_live(session, job.ticks)
        elif isinstance(job, Answered):
            self._post(session, job.message, True)
        elif isinstance(job, Restyle):
            self._restyle_unasked(session, job)
        else:
            self._post(session, self._control(session, job), False)

    def _answer_hello(self, waiting: weakref.ref[Session]) -> None:
        if (session := waiting()) is None or session.closed:
            return
        self._opening, self._opening_s = True, 0.0
        self._post(session, self._control(session, session.hello), False)
        self._opening = False
        with self._changed:
            session.opened = True
            if session.live and not session.closed:
                self._live.add(session)
            self._give_turn(session)

    def _control(self, session: Session, job: m.Hello | Control) -> Message:
        try:
            if isinstance(job, m.Hello):
                return [dump(self._open(session))]
            if isinstance(job, Edit):
                return [dump(self._edit(session, job))]
            return [dump(self._set_style(session, job) if isinstance(job, m.SetStyle) else m.Flushed())]
        except BaseException as error:
            session.closed |= isinstance(job, m.Hello)
            worded = self._failed(session, error)
            self._metrics.refusals.labels(code := "memory" if isinstance(job, Edit) else worded.code).inc()
            # A client that waits on an edit knows the refusal by its code.
            return error_message(PaintoverError(str(worded), code=code, field=worded.field))

    def _open(self, session: Session) -> m.Welcome:
        hello, wish, spec = session.hello, session.hello.style, self._renderer.spec
        style = self._style_for(session, wish.name).adjusted(wish.strength, wish.prompt)
        stream = self._new_stream(session, style)
        if session.live:
            tell = partial(self._tell, weakref.proxy(session))
            session.easel = SessionPainter(
                self._renderer, stream, hello.seed, session.options, tell, project=hello.project,
                shared=hello.memory is not False,
            )  # fmt: skip
        session.stream, session.wearing = stream, AppliedStyle(style)
        if hello.memory and session.options.memory_folder is None:
            self._tell(session, "This backend has no saved memory to start from. Start it without --memory off.")
        return m.Welcome(
            protocol=m.PROTOCOL, version=release(), renderer=spec.name, chunk_frames=spec.chunk_frames,
            credit=session.credit, heartbeat_s=min(HEARTBEAT_S, self._timeout_s / 5), timeout_s=self._timeout_s,
            styles=list(self._library.paths()), style=style.name, notices=self._stream_notices(session),
        )  # fmt: skip

    def _new_stream(self, session: Session, style: Style) -> Stream:
        stream = Stream(self._renderer, style, session.hello.seed)
        if session.hello.memory and not session.live:
            # Through a proxy, so that a session's paint is freed when it ends and not at some later collection.
            stream.recall = partial(self._saved_views, weakref.proxy(session))
        return stream

    def _set_style(self, session: Session, wish: m.SetStyle) -> m.StyleSet:
        assert session.stream is not None
        style = self._style_for(session, wish.name) if wish.name else session.stream.style
        revision = self._wear(session, style.adjusted(wish.strength, wish.prompt))
        return m.StyleSet(style=style.name, style_revision=revision, notices=self._stream_notices(session))

    def _restyle_unasked(self, session: Session, job: Restyle) -> None:
        try:
            self._wear(session, job.style)
        except BaseException as error:
            job.done.set_exception(refusal := self._failed(session, error))
            self._tell(session, str(refusal))
        else:
            job.done.set_result(None)

    def _wear(self, session: Session, style: Style) -> int:
        assert session.stream is not None
        session.stream.set_style(style)
        session.wearing = AppliedStyle(style, session.wearing.revision + 1)
        if session.easel:
            session.easel.restyled(session.wearing.revision)
        return session.wearing.revision

    def _edit(self, session: Session, edit: Edit) -> m.MemoryEdited:
        if session.easel is None:
            raise PaintoverError("Only a live session has a memory to edit. Connect in live mode.", code="memory")
        memory = session.easel.edit(edit.request, edit.frame).memory
        return m.MemoryEdited(
            action=edit.request.action, keyframes=len(memory.sheets), pins=len(memory.pins), bytes=memory.nbytes,
            notices=self.take_notices(session),
        )  # fmt: skip

    def _saved_views(self, session: Session, frame: Frame) -> list[Keyframe]:
        assert session.stream is not None
        key = memory_key(self._renderer, session.stream.style, session.hello.seed, session.hello.project, frame)
        return stored_keyframes(key, frame, session.options, partial(self._tell, session))

    def _hold_back(self, session: Session) -> None:
        """Be as busy as a slower machine would be. The delay may change meanwhile."""
        since = time.monotonic()
        with self._changed:
            while (left_s := since + session.paint_delay_s - time.monotonic()) > 0 and not session.closed:
                self._busy = False
                self._changed.wait(left_s)
        self._busy = True

    def _paint(self, session: Session, chunk: list[Frame]) -> None:
        waiting = deque(chunk)
        self._hold_back(session)
        while waiting and session.stream and not session.closed:
            try:
                with self._metrics.paint_seconds.time():
                    for painted in session.stream.paint(list(waiting)):
                        frame, notices = waiting[0], self.take_notices(session) + self._stream_notices(session)
                        fields = {"painted_index": frame.index, "notices": notices}
                        self._post(session, session.reply(frame, "painted", painted.color, **fields), True)
                        waiting.popleft()
                        self._busy_s = 0.0
            except BaseException as error:
                reason = str(self._failed(session, error))
                # A renderer that paints frame by frame loses only the frame that failed.
                for _ in range(len(waiting) if session.spec.whole_chunks else min(1, len(waiting))):
                    frame = waiting.popleft()
                    self._post(session, session.reply(frame, "failed", frame.color, reason=reason), True)

    def _paint_live(self, session: Session, ticks: list[TimedFrame]) -> None:
        assert session.easel is not None

        def wanted() -> bool:
            return not (session.closed or session.restyling())

        try:
            if not session.easel.needs_paint(ticks):
                return
            self._hold_back(session)
            if wanted():
                with self._metrics.paint_seconds.time():
                    for _ in session.easel.paint(ticks, wanted):
                        session.failure, self._busy_s = None, 0.0
        except BaseException as error:
            session.easel.failed()
            session.discarded += 1
            # A fault that comes with every chunk is told, and logged, once.
            again, session.failure = session.failure == repr(error), repr(error)
            worded = self._failed(session, error, quietly=again)
            if not again:
                self._tell(session, str(worded))
        for notice in session.stream.take_notices() if session.stream else ():
            self._tell(session, notice)

    def _failed(self, session: Session, error: BaseException, *, quietly: bool = False) -> PaintoverError:
        """Words a failure. After a crash the session's brush may be in any state, so it is given a new one."""
        if faults.has_lost_device(error):
            self._lost = "has lost its GPU"
        if worded := faults.foreseen(error):
            return worded
        self._metrics.crashes.inc()
        if not quietly:
            event(logging.ERROR, "painter_crashed", "The painter crashed", trace=True, session=session.number)
        if session.stream and not self._lost:
            self._restart(session, session.stream.style)
        text = f"The painter crashed ({type(error).__name__}) and has restarted. The backend's log has the cause."
        return PaintoverError(text, code="render")

    def _restart(self, session: Session, style: Style) -> None:
        try:
            session.stream = self._new_stream(session, style)
        except BaseException:
            self._lost = "crashed, and crashed again as it restarted"
            return
        session.stream.take_notices()  # They were told the first time.
        if session.easel:
            session.easel.restarted(session.stream)

    def _stream_notices(self, session: Session) -> list[str]:
        notices = session.stream.take_notices() if session.stream else []
        session.told.extend(notices)
        return notices

    def _tell(self, session: Session, notice: str) -> None:
        event(logging.INFO, "notice", f"Session {session.number} was told: {notice}", session=session.number)
        with self._changed:
            session.notices = list(dict.fromkeys([*session.notices, notice]))
        session.told.append(notice)
