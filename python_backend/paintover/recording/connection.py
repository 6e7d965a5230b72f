"""The recorder's socket, and its one engine."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from pydantic import ValidationError

from paintover.core.errors import PaintoverError
from paintover.recording.interpreter import Interpreter
from paintover.wire import messages as m
from paintover.wire import recording_messages as d
from paintover.wire.handshake import HEARTBEAT_S, check_token, error_message
from paintover.wire.headers import Part, check_protocol, dump, explain
from paintover.wire.io_thread import IoThread
from paintover.wire.peer import Peer
from paintover.wire.zmtp import Message

CREDIT = 4
_SILENCE_S, _POLL_S = 30.0, 0.02


class EngineLeftError(PaintoverError):
    """The engine said goodbye, went away, or began again with a new hello."""


class Connection:
    """`timeout_s` bounds every wait: for the engine to connect, to open a level, or to capture a frame."""

    def __init__(self, address: str, token: str | None, timeout_s: float, *, any_mode: bool = False) -> None:
        self._token, self._timeout_s, self._any_mode = token, timeout_s, any_mode
        self._io = IoThread(address, token, 2 * CREDIT)
        self.address = self._io.address
        self._engine: Peer | None = None
        self._dismissed = False
        # Timeouts count only time spent listening, so that a busy or suspended recorder does not blame the engine.
        self._listened_s = self._heard_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.send(d.Finish(fault=None if error is None else str(error) or "The recorder was stopped."))
        if self._engine and self.hello.mode != "record":
            self.send(m.Error(code="no_session", message="The recording has ended. Close this client."))
        # Closing at once could reset the connection before the engine has read that.
        with suppress(PaintoverError):
            deadline = self._listened_s + 1
            while self._engine and self.hello.mode == "record" and self._listened_s < deadline:
                self._next()
        self._io.close()

    def send(self, message: m.Model, *parts: bytes) -> None:
        if self._engine:
            self._io.send(self._engine, [dump(message), *parts])

    def dismiss(self) -> None:
        """Take the engine to have left, from the next message on. A signal handler may call this."""
        self._dismissed = True

    def await_engine(self) -> None:
        deadline = self._listened_s + self._timeout_s
        while self._engine is None:
            if self._listened_s > deadline:
                raise PaintoverError(
                    f"No engine connected to {self.address} in {self._timeout_s:g} s. "
                    "Start recording in the engine, or raise --timeout."
                )
            with suppress(EngineLeftError):
                self._next()

    def receive(self, awaited: str) -> tuple[d.ToRecorder, Sequence[Part]]:
        """The engine's next message that is not a heartbeat. Whatever it sent before it left is still given."""
        deadline = self._listened_s + self._timeout_s
        while not self._dismissed:
            if received := self._next():
                return received
            if self._listened_s > deadline:
                raise PaintoverError(
                    f"The engine sent no {awaited} in {self._timeout_s:g} s. Check its log, or raise --timeout."
                )
        raise EngineLeftError("The recording was stopped.")

    def _next(self) -> tuple[d.ToRecorder, Sequence[Part]] | None:
        started, arrival = time.monotonic(), self._io.receive(_POLL_S)
        self._listened_s += min(time.monotonic() - started, 2 * _POLL_S)
        quiet = arrival is None or arrival.peer is not self._engine
        left = arrival and arrival.peer is self._engine and arrival.message is None
        if left or (quiet and self._listened_s - self._heard_at > _SILENCE_S):
            self._set_engine(None)
        if arrival is None or arrival.message is None:
            if self._engine is None:
                raise EngineLeftError("The engine has gone.")
            return None
        peer, parts, ours = arrival.peer, arrival.message.parts, arrival.peer is self._engine
        try:
            message = self._parsed(arrival.message)
            if isinstance(message, m.Hello):
                self._greet(peer, message)
            elif not ours:
                raise PaintoverError("There is no session with this recorder. Send a hello.", code="no_session")
        except PaintoverError as error:
            self._io.send(peer, error_message(error))
            if ours:
                raise PaintoverError(f"The engine's message was refused. {error}") from None
            return None
        self._heard_at = self._listened_s
        if isinstance(message, m.Error):
            raise PaintoverError(message.message)
        if isinstance(message, m.Bye):
            self._set_engine(None)
        if isinstance(message, m.Hello | m.Bye):
            raise EngineLeftError("The engine has ended its session.")
        return None if message is None or isinstance(message, m.Ping) else (message, parts)

    @staticmethod
    def _parsed(message: Message) -> d.ToRecorder | None:
        if message.fault:
            raise message.fault
        try:
            return d.TO_RECORDER.validate_json(bytes(message.parts[0]))
        except ValidationError as error:
            if error.errors()[0]["type"] == "union_tag_invalid":  # It is meant for a backend, or a later release.
                return None
            raise explain(error, skip=1) from None

    def _set_engine(self, engine: Peer | None) -> None:
        if self._engine and self._engine is not engine:
            self._engine.trusted = False
        if engine:
            engine.trusted = True
        self._engine = engine

    def _greet(self, peer: Peer, hello: m.Hello) -> None:
        check_protocol(hello.protocol)
        check_token(hello, self._token, "recorder")
        if hello.mode != "record" and not self._any_mode:
            raise PaintoverError(
                "mode: this recorder plays a scenario. Connect in record mode, or pass it --play.", field="mode"
            )
        taken = self._engine and self._engine is not peer and not self._engine.send_failed
        if taken and self._listened_s - self._heard_at < 3 * HEARTBEAT_S:
            raise PaintoverError(
                "This recorder already has an engine. Start another with its own --address.", code="busy"
            )
        self.hello, self.interpreter = hello, Interpreter(hello.conventions)
        self._set_engine(peer)
        self.send(m.Welcome(
            protocol=m.PROTOCOL, renderer="recorder", chunk_frames=1, credit=CREDIT, heartbeat_s=HEARTBEAT_S,
            timeout_s=_SILENCE_S, styles=[], style="",
        ))  # fmt: skip
