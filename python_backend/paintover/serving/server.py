"""The ROUTER socket: handshakes, checks, credit and heartbeats. It never waits for the painter or for a client."""

import hmac
import ipaddress
import logging
import socket
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import zmq

from paintover.calibration.report import calibration_report
from paintover.errors import PaintoverError
from paintover.frame import Frame
from paintover.presenting.options import LiveOptions
from paintover.renderers.interface import Renderer
from paintover.renderers.styles import Library
from paintover.serving.painter import Painter, error_message
from paintover.serving.session import Answered, Edit, Message, Session
from paintover.wire import messages as m
from paintover.wire.headers import Part, dump, parse_request

log = logging.getLogger("paintover")

ANY_LOCAL_PORT = "tcp://127.0.0.1:*"
_SOCKET_QUEUE = 16
_MOST_UNSENT_BYTES, _MOST_UNSENT = 2 * m.MAX_MESSAGE_BYTES, 4096


def check_address(address: str, token: str | None) -> str:
    """The address to bind. Anything but loopback needs a token."""
    scheme, _, place = address.partition("://")
    host, _, port = place.rpartition(":")
    if scheme != "tcp" or not host or not (port == "*" or (port.isdecimal() and int(port) < 65536)):
        raise PaintoverError(f"{address!r} is not an address. Write it as {m.DEFAULT_ADDRESS}.")
    host, local = "127.0.0.1" if host == "localhost" else host, False
    with suppress(ValueError):
        local = ipaddress.ip_address(host.strip("[]")).is_loopback
    if not local and not token:
        raise PaintoverError(f"{address} can be reached from other machines, so it needs a token. Set PAINTOVER_TOKEN.")
    return f"tcp://{host}:{port}"


class Server:
    def __init__(
        self,
        renderer: Renderer,
        address: str = m.DEFAULT_ADDRESS,
        *,
        library: Library | None = None,
        token: str | None = None,
        timeout_s: float = 20.0,
        live: LiveOptions | None = None,
    ) -> None:
        address = check_address(address, token)
        self._spec, self._token, self._timeout_s = renderer.spec, token, timeout_s
        self._live = live or LiveOptions()
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.ROUTER)
        options = {
            zmq.LINGER: 0,
            zmq.IPV6: "[" in address,
            zmq.ROUTER_MANDATORY: 1,  # Without it, a full queue drops replies and says nothing.
            zmq.SNDHWM: _SOCKET_QUEUE,
            zmq.RCVHWM: _SOCKET_QUEUE,
            zmq.MAXMSGSIZE: 2 * m.MAX_MESSAGE_BYTES,  # libzmq hangs up beyond this; below it, we can name the fault.
        }
        for option, value in options.items():
            self._socket.setsockopt(option, value)
        try:
            self._socket.bind(address)
        except zmq.ZMQError as error:
            self._context.destroy()
            raise PaintoverError(
                f"Cannot listen on {address} ({error.strerror}). Stop what is using it, or pass another --address."
            ) from None
        self.address = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self._sessions: dict[bytes, Session] = {}
        self._posted: deque[tuple[Session, Message, bool]] = deque()
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._stopping = threading.Event()
        self._painter = Painter(renderer, library or Library(), timeout_s, self._post)

    def run(self) -> None:
        """Serve until `stop` is called or the thread is interrupted."""
        poller = zmq.Poller()
        poller.register(self._socket, zmq.POLLIN)
        poller.register(self._bell.fileno(), zmq.POLLIN)
        try:
            while not self._stopping.is_set():
                ready = dict(poller.poll(5 if any(s.outbox for s in self._sessions.values()) else 200))
                if self._bell.fileno() in ready:
                    self._bell.recv(4096)
                if self._socket in ready:
                    identity, *parts = self._socket.recv_multipart(copy=False)
                    self._receive(identity.bytes, [part.buffer for part in parts])
                self._deliver()
        finally:
            self._painter.stop()
            self._context.destroy()
            self._bell.close()
            self._ringer.close()

    def stop(self) -> None:
        self._stopping.set()
        self._ring()

    @contextmanager
    def running(self) -> Iterator[str]:
        """Serve on another thread for the length of a block, which is given the address."""
        thread = threading.Thread(target=self.run, name="paintover-server", daemon=True)
        thread.start()
        try:
            yield self.address
        finally:
            self.stop()
            thread.join()

    def _ring(self) -> None:
        with suppress(OSError):
            self._ringer.send(b"!")

    def _post(self, session: Session, message: Message, answers_frame: bool) -> None:
        self._posted.append((session, message, answers_frame))
        self._ring()

    def _receive(self, identity: bytes, parts: Sequence[Part]) -> None:
        session = self._sessions.get(identity)
        if session and not session.closed:
            session.heard_at = time.monotonic()
        try:
            request = parse_request(parts)
            if isinstance(request, m.Hello):
                self._greet(identity, request)
            elif isinstance(request, m.Bye):
                self._close(identity)
            elif session is None or session.closed:
                text = "There is no session: it timed out, the backend restarted, or no hello came. Connect again."
                raise PaintoverError(text, code="no_session")
            elif isinstance(request, m.Ping):
                if not session.outbox:
                    session.outbox.append(([dump(m.Pong())], False))
            elif isinstance(request, m.FrameHeader):
                self._accept(session, session.reader.read(request, parts))
            elif isinstance(request, m.Calibrate):
                session.outbox.append(([dump(calibration_report(request, parts, session.hello.conventions))], False))
            elif isinstance(request, m.EditMemory):
                self._painter.submit(session, Edit(request, session.last_frame))
            else:
                self._painter.submit(session, request)
        except Exception as error:
            if not isinstance(error, PaintoverError):
                log.exception("A message could not be handled")
                error = PaintoverError(
                    "The backend could not handle this message. Its log has the cause.", code="internal"
                )
            if session is None or session.closed:
                self._send(identity, error_message(error))
            elif error.index is not None and not session.live and session.awaiting < session.credit:
                self._in_turn(session, Answered(error_message(error)))
            else:
                session.outbox.append((error_message(error), False))

    def _greet(self, identity: bytes, hello: m.Hello) -> None:
        if self._token and not hmac.compare_digest((hello.token or "").encode(), self._token.encode()):
            raise PaintoverError(
                "token: it is missing or wrong. Use the backend's PAINTOVER_TOKEN.", code="token", field="token"
            )
        if hello.mode == "record":
            text = "mode: this backend paints and does not record. Start `paintover record`, and use its address."
            raise PaintoverError(text, field="mode")
        self._close(identity)
        if len(self._sessions) >= m.MAX_SESSIONS:
            raise PaintoverError(f"The backend has its limit of {m.MAX_SESSIONS} sessions. Close one.", code="busy")
        session = self._sessions[identity] = Session(identity, hello, self._spec, self._live)
        self._painter.submit(session, hello)

    def _accept(self, session: Session, frame: Frame) -> None:
        if not session.live and session.awaiting >= session.credit:
            text = f"{session.credit} frames already await replies. Read replies, then send this frame again."
            raise PaintoverError(text, code="credit", field="index", index=frame.index)
        if 0 in frame.size:
            reply = session.reply(frame, "skipped", None, reason="The frame has no pixels; the view may be minimised.")
            if session.live:
                session.outbox.append((reply, False))
            else:
                self._in_turn(session, Answered(reply))
        elif session.live:
            shown, reply = session.present(frame, self._painter.take_notices(session))
            session.outbox.append((reply, False))
            self._deliver()  # Before the painter wakes, and competes for the interpreter.
            self._painter.submit(session, shown)
        else:
            self._in_turn(session, frame)

    def _in_turn(self, session: Session, job: Frame | Answered) -> None:
        session.awaiting += 1
        self._painter.submit(session, job)

    def _deliver(self) -> None:
        while self._posted:
            session, message, answers_frame = self._posted.popleft()
            session.outbox.append((message, answers_frame))
            session.dismissed |= session.stream is None  # Its hello was refused.
        for identity, session in list(self._sessions.items()):
            while session.outbox and self._send(identity, session.outbox[0][0]):
                session.awaiting -= session.outbox.popleft()[1]
            # Credit bounds an exact session's pictures; a live one's are bounded here.
            unsent = sum(len(message[-1]) for message, counted in session.outbox if not counted)
            if unsent > _MOST_UNSENT_BYTES or len(session.outbox) > _MOST_UNSENT:
                text = "Replies were not being read, so the session was closed. Read each reply, and connect again."
                session.outbox = deque([(error_message(PaintoverError(text, code="overflow")), False)])
                session.closed = session.dismissed = True
            if time.monotonic() - session.heard_at > self._timeout_s or (session.dismissed and not session.outbox):
                self._close(identity)

    def _send(self, identity: bytes, message: Message) -> bool:
        """False if the client's queue is full. A client that has gone loses its session."""
        try:
            self._socket.send_multipart([identity, *message], zmq.NOBLOCK, copy=False)
        except zmq.Again:
            return False
        except zmq.ZMQError:
            self._close(identity)
        return True

    def _close(self, identity: bytes) -> None:
        if session := self._sessions.pop(identity, None):
            session.closed = True
            self._painter.wake()
