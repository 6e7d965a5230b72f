"""The thread that paints. It takes one chunk from each session in turn."""

import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from weakref import proxy

from paintover.errors import PaintoverError
from paintover.frame import Frame
from paintover.history.keyframes import Keyframe
from paintover.presenting.canvas import Tick
from paintover.presenting.easel import Easel, label_of
from paintover.presenting.presenter import Shown
from paintover.renderers.interface import Renderer
from paintover.renderers.stream import Stream
from paintover.renderers.styles import Library
from paintover.serving.session import Answered, Control, Edit, Job, Message, Session, Sitting
from paintover.wire import messages as m
from paintover.wire.headers import dump

log = logging.getLogger("paintover")

HEARTBEAT_S = 1.0
_MOST_JOBS = 1024


def error_message(error: PaintoverError) -> Message:
    return [dump(m.Error(code=error.code, message=str(error), field=error.field, index=error.index))]


def _give_way() -> None:
    """Lower the priority of the threads that paint, and of those they start, where that can be done for a thread."""
    if sys.platform != "linux":
        return
    for thread in threading.enumerate():
        if thread.native_id and thread.name.startswith(("paintover-painter", "paintover-conditioning")):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, thread.native_id, os.getpriority(os.PRIO_PROCESS, os.getpid()) + 8)


def _of_memory(error: PaintoverError) -> PaintoverError:
    """A client that waits on an edit knows the refusal by this code."""
    return PaintoverError(str(error), code="memory", field=error.field)


def _worded(error: Exception) -> PaintoverError:
    if isinstance(error, PaintoverError):
        return error
    if isinstance(error, MemoryError) or "out of memory" in str(error).lower():
        return PaintoverError(
            "The renderer ran out of memory. Send smaller frames, or close other programs.", code="render"
        )
    log.error("The renderer failed", exc_info=error)
    return PaintoverError(
        f"The renderer failed ({type(error).__name__}). The backend's log has the cause.", code="render"
    )


class Painter:
    """`post` hands a session's message to the socket thread, and says whether it answers a frame."""

    def __init__(
        self, renderer: Renderer, library: Library, timeout_s: float, post: Callable[[Session, Message, bool], None]
    ) -> None:
        self._renderer, self._library, self._timeout_s, self._post = renderer, library, timeout_s, post
        self._changed = threading.Condition()
        self._turns: deque[Session] = deque()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="paintover-painter", daemon=True)
        self._thread.start()

    def submit(self, session: Session, job: Job) -> None:
        with self._changed:
            if len(session.jobs) >= _MOST_JOBS and not isinstance(job, Frame | Shown | Answered):
                refusal = PaintoverError(f"{_MOST_JOBS} requests are waiting. Wait for their answers.", code="credit")
                raise _of_memory(refusal) if isinstance(job, Edit) else refusal
            session.queue(job)
            if session not in self._turns:
                self._turns.append(session)
            self._changed.notify()

    def take_notices(self, session: Session) -> list[str]:
        with self._changed:
            notices, session.notices = session.notices, []
        return notices

    def wake(self) -> None:
        """A session has closed, so its chunk need not be held back any longer."""
        with self._changed:
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join(timeout=1.5)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._turns or self._stopping)
                if self._stopping:
                    return
                session = self._turns.popleft()
                job = None if session.closed else session.take()
                if job is not None:
                    self._turns.append(session)
            if isinstance(job, list):
                self._paint(session, job)
            elif isinstance(job, Sitting):
                self._paint_live(session, job.ticks)
            elif isinstance(job, Answered):
                self._post(session, job.message, True)
            elif job is not None:
                self._post(session, self._control(session, job), False)

    def _control(self, session: Session, job: Control) -> Message:
        try:
            if isinstance(job, m.Flush):
                return [dump(m.Flushed())]
            if isinstance(job, Edit):
                return [dump(self._edit(session, job))]
            return [dump(self._open(session) if isinstance(job, m.Hello) else self._restyle(session, job))]
        except Exception as error:
            session.closed |= isinstance(job, m.Hello)
            worded = _worded(error)
            return error_message(_of_memory(worded) if isinstance(job, Edit) else worded)

    def _open(self, session: Session) -> m.Welcome:
        wish, spec = session.hello.style, self._renderer.spec
        style = self._library.get(wish.name).adjusted(wish.strength, wish.prompt)
        session.stream, session.style = Stream(self._renderer, style, session.hello.seed), style.name
        # Through proxies, so that a session's paint is freed when it ends and not at some later collection.
        if session.live:
            _give_way()
            hello, tell = session.hello, partial(self._tell, proxy(session))
            session.easel = Easel(
                self._renderer, session.stream, hello.seed, session.options, tell, reopen=hello.memory is not False
            )
        elif session.hello.memory:
            session.stream.recall = partial(self._saved_views, proxy(session))
        if session.hello.memory and session.options.shelf is None:
            self._tell(session, "This backend has no saved memory to start from. Start it with --memory FOLDER.")
        return m.Welcome(
            protocol=m.PROTOCOL,
            renderer=spec.name,
            chunk_frames=spec.chunk_frames,
            credit=session.credit,
            heartbeat_s=min(HEARTBEAT_S, self._timeout_s / 5),
            timeout_s=self._timeout_s,
            styles=list(self._library.paths()),
            style=style.name,
            notices=session.stream.take_notices(),
        )

    def _restyle(self, session: Session, wish: m.SetStyle) -> m.StyleSet:
        assert session.stream is not None
        style = self._library.get(wish.name) if wish.name else session.stream.style
        session.stream.set_style(style.adjusted(wish.strength, wish.prompt))
        session.style, session.revision = style.name, session.revision + 1
        if session.easel:
            session.easel.restyled(session.revision)
        return m.StyleSet(style=style.name, style_revision=session.revision, notices=session.stream.take_notices())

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
        label = label_of(self._renderer, session.stream.style, session.hello.seed, frame.level)
        try:
            saved = session.options.shelf.open(label) if session.options.shelf else None
        except PaintoverError as error:
            self._tell(session, str(error))
            return []
        return [sheet.keyframe() for sheet in saved.sheets] if saved else []

    def _hold_back(self, session: Session) -> None:
        """Be as busy as a slower machine would be."""
        if delay_s := session.options.paint_delay_s:
            with self._changed:
                self._changed.wait_for(lambda: self._stopping or session.closed, delay_s)

    def _paint(self, session: Session, chunk: list[Frame]) -> None:
        assert session.stream is not None
        waiting = deque(chunk)
        self._hold_back(session)
        while waiting and not (session.closed or self._stopping):
            try:
                for painted in session.stream.paint(list(waiting)):
                    frame, notices = waiting[0], self.take_notices(session) + session.stream.take_notices()
                    reply = session.reply(frame, "painted", painted.color, painted_index=frame.index, notices=notices)
                    self._post(session, reply, True)
                    waiting.popleft()
            except Exception as error:
                reason = str(_worded(error))
                # A renderer that paints frame by frame loses only the frame that failed.
                for _ in range(len(waiting) if session.spec.whole_chunks else 1):
                    frame = waiting.popleft()
                    self._post(session, session.reply(frame, "failed", frame.color, reason=reason), True)

    def _paint_live(self, session: Session, ticks: list[Tick]) -> None:
        assert session.easel is not None and session.stream is not None

        def wanted() -> bool:
            return not (session.closed or self._stopping or session.restyling())

        try:
            if not session.easel.needs_paint(ticks):
                return
            self._hold_back(session)
            if wanted():
                for _ in session.easel.paint(ticks, wanted):
                    session.failure = None
        except Exception as error:
            session.easel.failed()
            session.discarded += 1
            # A fault that comes with every chunk is told, and logged, once.
            if session.failure != (kind := repr(error)):
                session.failure = kind
                self._tell(session, str(_worded(error)))
        for notice in session.stream.take_notices():
            self._tell(session, notice)

    def _tell(self, session: Session, notice: str) -> None:
        with self._changed:
            session.notices = list(dict.fromkeys([*session.notices, notice]))
