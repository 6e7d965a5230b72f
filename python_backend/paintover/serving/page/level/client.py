"""`python -m paintover.serving.page.level.client LEVEL_JSON` shows a level as a live client, as an engine would."""

import logging
import math
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import Empty, Queue

from paintover.core.camera import same_camera
from paintover.core.errors import PaintoverError
from paintover.core.frame import Frame
from paintover.levels.views import ViewsFile
from paintover.sandbox.controls import Action, GameInput, Resize
from paintover.sandbox.stage import Shot
from paintover.sandbox.viewer.viewer import Viewer
from paintover.serving.page import steered
from paintover.serving.page.level.messages import LEVEL_INPUT, Answer, LevelCall, LevelInput, LevelStatus, PickedSurface
from paintover.serving.page.level.picking import picked
from paintover.serving.page.level.places import PlaceList
from paintover.serving.page.level.settling import Settling
from paintover.serving.page.level.visit import Visit
from paintover.serving.page.level.watcher import POLL_S, LevelWatcher, Loaded, stamps_of
from paintover.serving.page.steered import LONGEST_STEP_S, TICK_S, ResolutionScaler, report
from paintover.serving.settings import OpenedLevel
from paintover.wire.client import Client

log = logging.getLogger("paintover")

_SHARPEN_AFTER_S, _SLOWEST_TICK_S = 0.4, 0.25


class ViewsChanged:
    """The file of views was written, perhaps by another program."""


Event = LevelInput | Loaded | PaintoverError | ViewsChanged


class LevelLoop:
    """It draws only what has changed, sends that until its paint has arrived, and then waits for an event."""

    def __init__(self, level: OpenedLevel, viewer: Viewer, loaded: Loaded) -> None:
        viewer.load(loaded.scene, labels=loaded.labels)
        self._level, self._viewer, self._loaded, self._loads = level, viewer, loaded, 1
        self._visit, self._scaler = Visit(loaded.scene), ResolutionScaler()
        self._places = PlaceList(level, self._visit)
        self._style = level.style
        self._unread: str | None = None
        self._status: LevelStatus | None = None
        self._sent = self._answered = 0
        self._is_stale = self._has_paint = False
        self._moved_at = time.monotonic()
        self._draw(self._scaler.size)  # Shaders are compiled while the renderer loads.

    def run(self, address: str, events: Queue[Event]) -> None:
        """A session may time out while the machine sleeps. The next one keeps its camera and its style."""
        while True:
            client, notice = steered.connect(address, "level", self._style, self._level.project)
            try:
                with client:
                    self._serve(client, events, notice)
            except PaintoverError as error:
                if error.code not in ("no_session", "unreachable"):
                    raise

    def _serve(self, client: Client, events: Queue[Event], notice: str) -> None:
        report(self._places.listed())
        self._answered = self._sent
        self._settle_again()
        started = last = self._moved_at = time.monotonic()
        while True:
            self._report(notice)
            given = self._next_events(events, last)
            now = time.monotonic()
            # Time that passed with nothing to do must not be walked once a key is pressed.
            elapsed_s = min(now - last, LONGEST_STEP_S if self._visit.is_busy or self._is_moving else TICK_S)
            last = now
            self._visit.advance([each for event in given if (each := self._handle(event))], elapsed_s)
            moved = self._redraw()
            if not self._settling.done:
                client.send(replace(self._frame, index=self._sent, time_s=now - started))
                self._sent += 1
            # While it moves, one frame stays in flight, so that the next is drawn while that is presented.
            while self._sent - self._answered > moved:
                reply, self._answered = client.receive(), self._answered + 1
                self._settling.note(reply, time.monotonic())
                self._has_paint, self._style = reply.status == "held", reply.style
            if moved:
                self._scaler.note(time.monotonic() - now)

    @property
    def _is_moving(self) -> bool:
        return time.monotonic() - self._moved_at < _SHARPEN_AFTER_S

    @property
    def _is_resting(self) -> bool:
        return self._settling.done and not (self._visit.is_busy or self._is_moving)

    def _next_events(self, events: Queue[Event], last: float) -> list[Event]:
        given, now = [], time.monotonic()
        # A slow renderer's paint is asked for less and less often.
        pause_s = 0 if self._visit.is_busy else min(0.05 * (now - self._settling_since), _SLOWEST_TICK_S)
        rests = self._status and self._status.resting_at is not None
        with suppress(Empty):
            given.append(events.get(timeout=None if rests else pause_s))
        time.sleep(max(0.0, last + TICK_S - time.monotonic()))
        return given + [events.get() for _ in range(events.qsize())]

    def _handle(self, event: Event) -> GameInput | None:
        """Returns what is for the visit."""
        if isinstance(event, Loaded):
            self._reload(event)
        elif isinstance(event, PaintoverError):
            self._unread = f"The level is shown as it last was. {event}"
        elif isinstance(event, ViewsChanged):
            report(self._places.listed())
        elif isinstance(event, LevelCall):
            report(self._answer(event))
        elif isinstance(event, Resize):
            self._scaler.height = event.height
        elif isinstance(event, Action) and event.name == "refresh":
            self._settle_again()
        else:
            return event
        return None

    def _reload(self, loaded: Loaded) -> None:
        try:
            self._viewer.load(loaded.scene, labels=loaded.labels)
        except PaintoverError as error:
            self._handle(error)
            return
        self._loaded, self._loads, self._unread, self._is_stale = loaded, self._loads + 1, None, True
        self._visit.reload(loaded.scene)
        report(self._places.listed())

    def _answer(self, call: LevelCall) -> Answer:
        try:
            if isinstance(call.request, PickedSurface):
                return Answer(id=call.id, fields=picked(self._loaded, call.request))
            self._places.handle(call.request, call.seen_from)
        except PaintoverError as error:
            return Answer(id=call.id, error=str(error), code=error.code)
        report(self._places.listed())
        return Answer(id=call.id)

    def _redraw(self) -> bool:
        """Returns whether the camera has moved. Once it has stopped, the picture is drawn larger."""
        assert self._frame.camera
        now = self._visit.camera(self._frame.size)
        if moved := not same_camera(now, self._frame.camera):
            self._draw(self._scaler.size)
            self._moved_at = time.monotonic()
        elif self._has_paint and not self._is_moving and self._frame.size != self._scaler.still_size:
            self._draw(self._scaler.still_size)
        elif self._is_stale or self._scaler.height not in (None, self._frame.size[1]):
            self._draw(self._scaler.size if self._scaler.height else self._frame.size)
        return moved

    def _draw(self, size: tuple[int, int]) -> None:
        frame = self._viewer.blockout(Shot(self._visit.camera(size), size))
        self._frame: Frame = replace(frame, level=self._level.name)
        self._is_stale = False
        self._settle_again()

    def _settle_again(self) -> None:
        self._settling, self._settling_since = Settling(self._sent), time.monotonic()

    def _report(self, notice: str) -> None:
        visit, notices = self._visit, [notice, *self._loaded.scene.notices, self._places.problem, self._unread]
        status = LevelStatus(
            playable=True, notices=list(filter(None, notices)), flying=visit.walker.flying, loads=self._loads,
            resting_at=self._sent - 1 if self._is_resting else None, recording=visit.is_recording,
            recorded_s=math.ceil(visit.recording.time_s) if visit.recording else None,
        )  # fmt: skip
        if status != self._status:
            report(status)
        self._status = status


def _first_load(watcher: LevelWatcher) -> Loaded:
    """The command has read the file, but it may have been saved again since."""
    while not isinstance(found := watcher.poll(), Loaded):
        if found:
            report(LevelStatus(notices=[str(found)]))
        time.sleep(POLL_S)
    return found


def _watch(watcher: LevelWatcher, views: ViewsFile, events: Queue[Event]) -> None:
    stamps = stamps_of([views.path])
    while True:
        time.sleep(POLL_S)
        if stamps != (stamps := stamps_of([views.path])):
            events.put(ViewsChanged())
        try:
            found = watcher.poll()
        except Exception:  # The next save must still be seen.
            log.exception("The level could not be read again")
            found = PaintoverError("Reading it again failed, and the terminal has the cause.")
        if found:
            events.put(found)


def show(level: OpenedLevel, address: Future[str], events: Queue[Event]) -> None:
    with Viewer() as viewer:
        watcher = LevelWatcher(level)
        loop = LevelLoop(level, viewer, _first_load(watcher))
        threading.Thread(target=_watch, args=(watcher, ViewsFile(level.path), events), daemon=True).start()
        loop.run(address.result(), events)


if __name__ == "__main__":
    steered.run(partial(show, OpenedLevel.model_validate_json(sys.argv[1])), LEVEL_INPUT)
