"""The recorder's socket, and its one engine."""

import hmac
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import zmq
from pydantic import ValidationError

from paintover.errors import PaintoverError
from paintover.recording.interpreter import Interpreter
from paintover.serving.server import check_address
from paintover.wire import directing as d
from paintover.wire import messages as m
from paintover.wire.headers import Part, check_protocol, check_size, dump, explain

CREDIT = 4
_HEARTBEAT_S, _SILENCE_S, _POLL_MS = 1.0, 30.0, 20


class EngineLeftError(PaintoverError):
    """The engine said goodbye, went away, or began again with a new hello."""


class Connection:
    """`timeout_s` bounds every wait: for the engine to connect, to open a level, or to capture a frame."""

    def __init__(self, address: str, token: str | None, timeout_s: float, *, any_mode: bool = False) -> None:
        address = check_address(address, token)
        self._token, self._timeout_s, self._any_mode = token, timeout_s, any_mode
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.ROUTER)
        options = {zmq.IPV6: "[" in address, zmq.ROUTER_MANDATORY: 1, zmq.RCVHWM: 2 * CREDIT, zmq.LINGER: 500}
        for option, value in (options | {zmq.SNDHWM: 128, zmq.MAXMSGSIZE: 2 * m.MAX_MESSAGE_BYTES}).items():
            self._socket.setsockopt(option, value)
        try:
            self._socket.bind(address)
        except zmq.ZMQError as error:
            self._context.destroy()
            raise PaintoverError(f"Cannot record on {address} ({error.strerror}). Pass another --address.") from None
        self.address = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self._engine: bytes | None = None
        self._greeted: bytes | None = None
        self._dismissed = False
        # Waits are timed by this, which stands still while we are busy, suspended or asleep.
        self._listened_s = 0.0
        self._lock, self._closed, self._heard_at = threading.RLock(), threading.Event(), 0.0
        threading.Thread(target=self._beat, name="paintover-recorder-heartbeat", daemon=True).start()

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
        with self._lock:
            self._closed.set()
            self._context.destroy()

    def _beat(self) -> None:
        """Compiling and validating take a while, and the engine must not take that for our death."""
        while not self._closed.wait(_HEARTBEAT_S):
            self.send(m.Pong())

    def send(self, message: m.Model, *parts: bytes) -> None:
        with self._lock:
            if self._engine and not self._closed.is_set() and not self._offer(self._engine, message, *parts):
                self._engine = None

    def _offer(self, identity: bytes, message: m.Model, *parts: bytes) -> bool:
        try:
            with self._lock:
                self._socket.send_multipart([identity, dump(message), *parts], zmq.NOBLOCK)
        except zmq.ZMQError:
            return False
        return True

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
        started = time.monotonic()
        with self._lock:
            frames = self._socket.recv_multipart(copy=False) if self._socket.poll(_POLL_MS) else None
        self._listened_s += min(time.monotonic() - started, 2 * _POLL_MS / 1000)
        if frames is None:
            if self._engine is None or self._listened_s - self._heard_at > _SILENCE_S:
                self._engine = None
                raise EngineLeftError("The engine has gone.")
            time.sleep(0)  # Lets the heartbeat take the lock.
            return None
        identity, parts = frames[0].bytes, [frame.buffer for frame in frames[1:]]
        ours = identity == self._greeted
        try:
            message = self._parsed(parts)
            if isinstance(message, m.Hello):
                self._greet(identity, message)
            elif not ours:
                raise PaintoverError("There is no session with this recorder. Send a hello.", code="no_session")
        except PaintoverError as error:
            self._offer(identity, m.Error(code=error.code, message=str(error), field=error.field))
            if ours:
                raise PaintoverError(f"The engine's message was refused. {error}") from None
            return None
        self._heard_at = self._listened_s
        if isinstance(message, m.Error):
            raise PaintoverError(message.message)
        if isinstance(message, m.Bye):
            self._engine = None
        if isinstance(message, m.Hello | m.Bye):
            raise EngineLeftError("The engine has ended its session.")
        return None if message is None or isinstance(message, m.Ping) else (message, parts)

    @staticmethod
    def _parsed(parts: Sequence[Part]) -> d.ToRecorder | None:
        check_size(parts)
        try:
            return d.TO_RECORDER.validate_json(bytes(parts[0]))
        except ValidationError as error:
            if error.errors()[0]["type"] == "union_tag_invalid":  # It is meant for a backend, or a later release.
                return None
            raise explain(error, skip=1) from None

    def _greet(self, identity: bytes, hello: m.Hello) -> None:
        check_protocol(hello.protocol)
        if self._token and not hmac.compare_digest((hello.token or "").encode(), self._token.encode()):
            raise PaintoverError("token: it is missing or wrong. Use the recorder's PAINTOVER_TOKEN.", code="token")
        if hello.mode != "record" and not self._any_mode:
            raise PaintoverError(
                "mode: this recorder plays a scenario. Connect in record mode, or pass it --play.", field="mode"
            )
        self.send(m.Pong())  # Finds out whether the last engine is still there.
        if self._engine not in (None, identity) and self._listened_s - self._heard_at < 3 * _HEARTBEAT_S:
            raise PaintoverError(
                "This recorder already has an engine. Start another with its own --address.", code="busy"
            )
        self.hello, self.interpreter = hello, Interpreter(hello.conventions)
        self._engine = self._greeted = identity
        self.send(m.Welcome(
            protocol=m.PROTOCOL, renderer="recorder", chunk_frames=1, credit=CREDIT, heartbeat_s=_HEARTBEAT_S,
            timeout_s=_SILENCE_S, styles=[], style="",
        ))  # fmt: skip
