"""Runs a `Router` on a thread of its own, for an owner that is often busy for seconds, as the recorder is."""

import threading
import time
from collections import deque
from contextlib import suppress
from queue import Empty, Queue

from paintover.wire import messages as m
from paintover.wire.handshake import HEARTBEAT_S
from paintover.wire.headers import dump
from paintover.wire.listener import PeerEvent, Router
from paintover.wire.outbox import MAX_UNREAD_BYTES, Message
from paintover.wire.peer import Peer

_LINGER_S = 0.5


class IoThread:
    """It reads at most `read_ahead` messages ahead. Trusted peers get a pong each second, as a heartbeat."""

    def __init__(self, address: str, token: str | None, read_ahead: int) -> None:
        self._router = Router(address, token)
        self.address = f"tcp://{self._router.endpoint}"
        self._arrived: Queue[PeerEvent] = Queue(read_ahead)
        self._outgoing: deque[tuple[Peer, Message]] = deque()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="paintover-recorder", daemon=True)
        self._thread.start()

    def send(self, peer: Peer, message: Message) -> None:
        self._outgoing.append((peer, message))
        self._router.wake()

    def receive(self, timeout_s: float) -> PeerEvent | None:
        with suppress(Empty):
            return self._arrived.get(timeout=timeout_s)
        return None

    def close(self) -> None:
        self._closing.set()
        self._router.wake()
        self._thread.join()

    def _run(self) -> None:
        beat_at = time.monotonic()
        while not self._closing.is_set():
            if time.monotonic() - beat_at > HEARTBEAT_S:
                beat_at = time.monotonic()
                self._outgoing += [(peer, [dump(m.Pong())]) for peer in self._router.peers() if peer.trusted]
            self._write()
            if self._arrived.full():
                time.sleep(0.005)
            elif arrival := self._router.poll(HEARTBEAT_S / 4):
                self._arrived.put(arrival)
        deadline = time.monotonic() + _LINGER_S
        while self._write() and time.monotonic() < deadline:
            time.sleep(0.005)
        self._router.close()

    def _write(self) -> bool:
        """Whether anything is still unsent. A peer that has long stopped reading is taken to have gone."""
        while self._outgoing:
            peer, message = self._outgoing.popleft()
            peer.send_failed |= peer.unsent_bytes > MAX_UNREAD_BYTES
            if not peer.send_failed and (peer.trusted or not peer.is_sending):
                peer.send(message)
        for peer in self._router.peers():
            peer.flush()
        return any(peer.is_sending for peer in self._router.peers())
