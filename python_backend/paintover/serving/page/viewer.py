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
from paintover.sandbox.controls import Action, Glance, Keys, Order, Resize
from paintover.serving.page import status
from paintover.serving.page.studio import Studio
from paintover.serving.page.views import View, draw
from paintover.serving.session import MOST_DELAY_S, Exchange, Session
from paintover.serving.snapshots.store import Provenance, StyleValues
from paintover.wire.headers import explain

_STATUS_S, _LOOK_S, _PICTURE_S, _STALLED_S = 0.25, 0.008, 1 / 40, 10.0
_ORDER_S, _BEAT_S = 0.002, 1.0


class Want(Order):
    """The next picture of a session. With `held`, it is the last one again, in these views."""

    type: Literal["want"]
    session: int | None
    views: set[View]
    held: bool = False


class ChooseStyle(Order):
    type: Literal["restyle"]
    name: str


class Delay(Order):
    type: Literal["delay"]
    seconds: Annotated[float, Field(ge=0, le=MOST_DELAY_S)]


class Direct(Order):
    """What is left out stays as it is."""

    type: Literal["direct"]
    time: str | None = None
    weather: str | None = None


class Release(Order):
    type: Literal["release"]


class Snap(Order):
    type: Literal["snapshot"]


Request = Want | ChooseStyle | Delay | Direct | Release | Snap | Keys | Glance | Action | Resize
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])


class Viewer:
    def __init__(self, studio: Studio, socket: web.WebSocketResponse) -> None:
        self._studio, self._socket = studio, socket
        self._want = Want(type="want", session=None, views=set())
        self._owed, self._asked_at = False, 0.0
        self._shown: Exchange | None = None
        self._shown_as: tuple[int | None, set[View]] = None, set()
        self._plays = False

    async def run(self) -> None:
        """Returns when the tab has gone, or has not read for ten seconds, or the backend has frozen."""
        tasks = [asyncio.create_task(job) for job in (self._listen(), self._show(), self._beat())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                with suppress(ConnectionError, TimeoutError):
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            if self._plays:
                self._studio.give(Keys())

    @property
    def _session(self) -> Session | None:
        return next((s for s in self._studio.server.sessions() if s.number == self._want.session), None)

    @property
    def _on_screen(self) -> Exchange | None:
        """The last picture that was sent, unless the tab has chosen another session since."""
        return self._shown if self._shown_as[0] == self._want.session else None

    async def _tell(self, kind: str, **fields: Any) -> None:
        await asyncio.wait_for(self._socket.send_json({"type": kind, **fields}), _STALLED_S)

    async def _beat(self) -> None:
        """Apart from the status, which may wait long for large frames to be drawn."""
        while not self._studio.is_frozen:
            await self._tell("heartbeat")
            await asyncio.sleep(_BEAT_S)

    async def _listen(self) -> None:
        async for message in self._socket:
            if message.type is not WSMsgType.TEXT:
                return
            try:
                await self._obey(_REQUEST.validate_json(message.data))
            except ValidationError as error:
                await self._tell("error", text=str(explain(error, skip=1)))
            except PaintoverError as error:
                await self._tell("error", text=str(error))
            await asyncio.sleep(_ORDER_S)  # A flood must not take the interpreter from the sessions.

    async def _obey(self, request: Request) -> None:
        if isinstance(request, Want):
            if request.session != self._want.session:  # The tab has dropped its picture.
                self._shown = None
            self._want, self._owed, self._asked_at = request, True, time.monotonic()
        elif isinstance(request, ChooseStyle):
            await asyncio.to_thread(self._studio.sync.choose, self._live_session(), request.name)
        elif isinstance(request, Delay):
            self._studio.server.set_paint_delay(self._live_session(), request.seconds)
        elif isinstance(request, Direct):
            self._direct(request.model_dump(exclude={"type"}, exclude_none=True))
        elif isinstance(request, Release):
            self._live_session().overrides.wishes = {}
        elif isinstance(request, Snap):
            await self._tell("snapshot", name=await self._studio.on_disk(self._snap, self._on_screen))
        else:
            self._plays = True
            self._studio.give(request)

    def _live_session(self) -> Session:
        if (session := self._session) is None:
            raise PaintoverError("No session is being shown. Connect an engine, or choose a session.")
        if not session.live:
            raise PaintoverError("An exact session must stay repeatable, so the page only watches it. Use live mode.")
        return session

    def _direct(self, wishes: dict[str, str]) -> None:
        for key, wish in wishes.items():
            if wish not in CHOICES[key]:
                raise PaintoverError(f"{key} is {wish[:80]!r}. {choices(wish[:80], CHOICES[key])}")
        overrides = self._live_session().overrides
        overrides.wishes = {**overrides.wishes, **wishes}

    def _snap(self, shown: Exchange | None) -> str:
        renderer = self._studio.server.renderer
        if shown is None or shown.style is None:
            raise PaintoverError("There is no picture yet. Wait for the first frame.")
        provenance = Provenance(
            client=shown.hello.client, renderer=renderer.spec.name, base_sha256=renderer.weights_hash,
            seed=shown.hello.seed, style=StyleValues.of(shown.style),
        )  # fmt: skip
        return self._studio.album.add(shown.frame, shown.color, provenance).folder.name

    async def _show(self) -> None:
        told_at = 0.0
        while True:
            now, session = time.monotonic(), self._session
            if now - told_at >= _STATUS_S:
                told_at = now
                await self._tell_status(session)
            if exchange := self._due(session):
                await self._send_picture(exchange)
                # Drawing may take at most half of a core, however large the frames are.
                took_s = time.monotonic() - now
                await asyncio.sleep(max(_PICTURE_S - took_s, min(took_s, 0.5)))
            else:
                await asyncio.sleep(_LOOK_S if session and now - self._asked_at < 1 else 0.1)

    async def _tell_status(self, session: Session | None) -> None:
        studio = self._studio
        if self._owed and self._want.views and not self._want.held:  # The game pauses while nobody waits for it.
            studio.give(Action(name="watch"))
        # The outcome is read first, so that a style is never neither being applied nor applied.
        details = session and studio.sync.describe(session) | await studio.drawing(status.details, session)
        sessions = [status.summary(s) for s in studio.server.sessions() if s.hello.client != studio.own_client]
        await self._tell(
            "status", sessions=sessions, session=details, sandbox=studio.sandbox and studio.sandbox.describe(),
            notices=studio.notices, styles_revision=studio.catalog.revision,
        )  # fmt: skip

    def _due(self, session: Session | None) -> Exchange | None:
        want = self._want
        exchange = self._on_screen if want.held else session.latest if session else None
        fresh = exchange is not self._shown or (want.session, want.views) != self._shown_as
        return exchange if self._owed and want.views and fresh else None

    async def _send_picture(self, exchange: Exchange) -> None:
        """Four bytes of length, that much JSON, and then the files that it lists."""
        want, self._owed = self._want, False
        if not want.held:
            self._studio.give(Action(name="watch"))
        drawn = await self._studio.drawing(draw, exchange.frame, exchange.color, want.views)
        self._shown, self._shown_as = exchange, (want.session, want.views)
        head = json.dumps({
            "session": want.session, "index": exchange.frame.index, "style": exchange.header.style,
            "status": exchange.header.status, "size": exchange.frame.size, "edges_kept": drawn.edges_kept,
            "files": [[view, len(data)] for view, data in drawn.files.items()],
        }).encode()  # fmt: skip
        message = b"".join([len(head).to_bytes(4, "little"), head, *drawn.files.values()])
        await asyncio.wait_for(self._socket.send_bytes(message), _STALLED_S)
