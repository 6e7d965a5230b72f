"""One browser tab's WebSocket. The tab asks for each picture, so one that stalls or is hidden costs nothing."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Annotated, Any, Literal

from aiohttp import WSMsgType, web
from pydantic import Field, TypeAdapter, ValidationError

from paintover.core.errors import PaintoverError
from paintover.core.instructions import CHOICES
from paintover.core.text_files import choices
from paintover.sandbox.controls import Action, InputMessage, Keys, MouseLook, Resize
from paintover.serving.page import status
from paintover.serving.page.state import PageState
from paintover.serving.page.views import View, draw
from paintover.serving.session import MOST_DELAY_S, LiveSession, Session
from paintover.serving.replies import Exchange
from paintover.serving.snapshots.store import Provenance, StyleValues
from paintover.wire.headers import explain

_STATUS_S, _POLL_S, _PICTURE_S, _STALLED_S = 0.25, 0.008, 1 / 40, 10.0
_INPUT_PAUSE_S, _HEARTBEAT_S = 0.002, 1.0


class PictureRequest(InputMessage):
    """The next picture of a session. With `held`, it is the last one again, in these views."""

    type: Literal["want"]
    session: int | None
    views: set[View]
    held: bool = False


class ChooseStyle(InputMessage):
    type: Literal["restyle"]
    name: str


class SetPaintDelay(InputMessage):
    type: Literal["delay"]
    seconds: Annotated[float, Field(ge=0, le=MOST_DELAY_S)]


class SetOverrides(InputMessage):
    """What is left out stays as it is."""

    type: Literal["direct"]
    time: str | None = None
    weather: str | None = None


class ClearOverrides(InputMessage):
    type: Literal["release"]


class TakeSnapshot(InputMessage):
    type: Literal["snapshot"]


Request = (
    PictureRequest
    | ChooseStyle
    | SetPaintDelay
    | SetOverrides
    | ClearOverrides
    | TakeSnapshot
    | Keys
    | MouseLook
    | Action
    | Resize
)
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class TabConnection:
    def __init__(self, state: PageState, socket: web.WebSocketResponse) -> None:
        self._state, self._socket = state, socket
        self._picture_request = PictureRequest(type="want", session=None, views=set())
        self._picture_requested, self._asked_at = False, 0.0
        self._shown: Exchange | None = None
        self._shown_as: tuple[int | None, set[View]] = None, set()
        self._plays = False

    async def run(self) -> None:
        """Returns when the tab has gone, or has not read for ten seconds, or the backend has frozen."""
        tasks = [asyncio.create_task(job) for job in (self._listen(), self._show(), self._heartbeat())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                with suppress(ConnectionError, TimeoutError):
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            if self._plays:
                self._state.send_input(Keys())

    @property
    def _session(self) -> Session | None:
        return next((s for s in self._state.server.sessions() if s.number == self._picture_request.session), None)

    @property
    def _on_screen(self) -> Exchange | None:
        """The last picture that was sent, unless the tab has chosen another session since."""
        return self._shown if self._shown_as[0] == self._picture_request.session else None

    async def _send(self, kind: str, **fields: Any) -> None:
        await asyncio.wait_for(self._socket.send_json({"type": kind, **fields}), _STALLED_S)

    async def _heartbeat(self) -> None:
        """Sent separately from the status, which may wait long for large frames to be drawn."""
        while not self._state.is_frozen:
            await self._send("heartbeat")
            await asyncio.sleep(_HEARTBEAT_S)

    async def _listen(self) -> None:
        async for message in self._socket:
            if message.type is not WSMsgType.TEXT:
                return
            try:
                await self._handle(_REQUEST.validate_json(message.data))
            except ValidationError as error:
                await self._send("error", text=str(explain(error, skip=1)))
            except PaintoverError as error:
                await self._send("error", text=str(error))
            await asyncio.sleep(_INPUT_PAUSE_S)  # A flood must not take the interpreter from the sessions.

    async def _handle(self, request: Request) -> None:
        if isinstance(request, PictureRequest):
            if request.session != self._picture_request.session:  # The tab has dropped its picture.
                self._shown = None
            self._picture_request, self._picture_requested, self._asked_at = request, True, time.monotonic()
        elif isinstance(request, ChooseStyle):
            await asyncio.to_thread(self._state.sync.choose, self._live_session(), request.name)
        elif isinstance(request, SetPaintDelay):
            self._state.server.set_paint_delay(self._live_session(), request.seconds)
        elif isinstance(request, SetOverrides):
            self._set_overrides(request.model_dump(exclude={"type"}, exclude_none=True))
        elif isinstance(request, ClearOverrides):
            self._live_session().overrides.values = {}
        elif isinstance(request, TakeSnapshot):
            await self._send("snapshot", name=await self._state.on_disk(self._take_snapshot, self._on_screen))
        else:
            self._plays = True
            self._state.send_input(request)

    def _live_session(self) -> LiveSession:
        if (session := self._session) is None:
            raise PaintoverError("No session is being shown. Connect an engine, or choose a session.")
        if not isinstance(session, LiveSession):
            raise PaintoverError("An exact session must stay repeatable, so the page only watches it. Use live mode.")
        return session

    def _set_overrides(self, requested: dict[str, str]) -> None:
        for key, value in requested.items():
            if value not in CHOICES[key]:
                raise PaintoverError(f"{key} is {value[:80]!r}. {choices(value[:80], CHOICES[key])}")
        overrides = self._live_session().overrides
        overrides.values = {**overrides.values, **requested}

    def _take_snapshot(self, shown: Exchange | None) -> str:
        renderer = self._state.server.renderer
        if shown is None or shown.style is None:
            raise PaintoverError("There is no picture yet. Wait for the first frame.")
        provenance = Provenance(
            client=shown.hello.client, renderer=renderer.spec.name, base_sha256=renderer.weights_hash,
            seed=shown.hello.seed, style=StyleValues.of(shown.style),
        )  # fmt: skip
        return self._state.snapshot_store.add(shown.frame, shown.color, provenance).folder.name

    async def _show(self) -> None:
        status_sent_at = 0.0
        while True:
            now, session = time.monotonic(), self._session
            if now - status_sent_at >= _STATUS_S:
                status_sent_at = now
                await self._send_status(session)
            if exchange := self._due(session):
                await self._send_picture(exchange)
                # Drawing may take at most half of a core, however large the frames are.
                took_s = time.monotonic() - now
                await asyncio.sleep(max(_PICTURE_S - took_s, min(took_s, 0.5)))
            else:
                await asyncio.sleep(_POLL_S if session and now - self._asked_at < 1 else 0.1)

    async def _send_status(self, session: Session | None) -> None:
        state = self._state
        if (
            self._picture_requested and self._picture_request.views and not self._picture_request.held
        ):  # The game pauses while nobody waits for it.
            state.send_input(Action(name="watch"))
        # The outcome is read first, so that a style is never neither being applied nor applied.
        details = session and state.sync.describe(session) | await state.drawing(status.details, session)
        sessions = [status.summary(s) for s in state.server.sessions() if s.hello.client != state.own_client]
        await self._send(
            "status", sessions=sessions, session=details, sandbox=state.sandbox and state.sandbox.describe(),
            notices=state.notices, styles_revision=state.catalog.revision,
        )  # fmt: skip

    def _due(self, session: Session | None) -> Exchange | None:
        wanted = self._picture_request
        exchange = self._on_screen if wanted.held else session.replies.latest if session else None
        fresh = exchange is not self._shown or (wanted.session, wanted.views) != self._shown_as
        return exchange if self._picture_requested and wanted.views and fresh else None

    async def _send_picture(self, exchange: Exchange) -> None:
        """Four bytes of length, that much JSON, and then the files that it lists."""
        wanted, self._picture_requested = self._picture_request, False
        if not wanted.held:
            self._state.send_input(Action(name="watch"))
        drawn = await self._state.drawing(draw, exchange.frame, exchange.color, wanted.views)
        self._shown, self._shown_as = exchange, (wanted.session, wanted.views)
        head = json.dumps({
            "session": wanted.session, "index": exchange.frame.index, "style": exchange.header.style,
            "status": exchange.header.status, "size": exchange.frame.size, "edges_kept": drawn.edges_kept,
            "files": [[view, len(data)] for view, data in drawn.files.items()],
        }).encode()  # fmt: skip
        message = b"".join([len(head).to_bytes(4, "little"), head, *drawn.files.values()])
        await asyncio.wait_for(self._socket.send_bytes(message), _STALLED_S)
