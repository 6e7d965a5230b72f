"""A TCP listener that acts as a ZeroMQ ROUTER, and limits the memory and time that each peer can use."""

import selectors
import socket
import time
from contextlib import suppress
from dataclasses import dataclass

from paintover.wire.addresses import Endpoint, bound_to, checked_endpoint, listen
from paintover.wire.messages import DEFAULT_ADDRESS
from paintover.wire.peer import Peer
from paintover.wire.zmtp import Message, NotZmtpError

MAX_UNTRUSTED_PEERS = 64
_UNTRUSTED_THROTTLE_S, _ACTIVE_S = 0.01, 5.0


@dataclass(frozen=True, eq=False)
class PeerEvent:
    """A message from a peer or, if `message` is None, its disconnection."""

    peer: Peer
    message: Message | None


class Router:
    """One thread uses it and its peers; only `peers` and `wake` may be called from another.

    Peers are read in turn. One that always has more waiting is throttled for as long as its last turn took, whenever
    another is sending pictures, so that a flood takes at most half of the thread.
    """

    def __init__(self, address: str, token: str | None) -> None:
        self._listener = listen(checked_endpoint(address, DEFAULT_ADDRESS, token), "--address")
        self.endpoint: Endpoint = bound_to(self._listener)
        self._wake_receiver, self._wake_sender = socket.socketpair()
        self._selector = selectors.DefaultSelector()
        for end in (self._listener, self._wake_receiver, self._wake_sender):
            end.setblocking(False)
        for end in (self._listener, self._wake_receiver):
            self._selector.register(end, selectors.EVENT_READ)
        self._peers: dict[Peer, int] = {}  # With the events that are being watched for.
        self._sent_frame_at: dict[Peer, float] = {}
        self._turn: Peer | None = None

    def peers(self) -> list[Peer]:
        return list(self._peers)

    def wake(self) -> None:
        with suppress(OSError):
            self._wake_sender.send(b"!")

    def poll(self, timeout_s: float) -> PeerEvent | None:
        """The next event. None after the timeout, after a `wake`, or once a peer has taken all that it was sent."""
        deadline = time.monotonic() + timeout_s
        while True:
            self._end_turn()
            readable, woken = self._wait(deadline)
            for peer in sorted(readable, key=lambda peer: peer.served_at):
                if event := self._take_turn(peer):
                    return event
                self._end_turn()
            if woken or time.monotonic() >= deadline:
                return None

    def close(self) -> None:
        for peer in list(self._peers):
            self._drop(peer)
        for resource in (self._selector, self._listener, self._wake_receiver, self._wake_sender):
            resource.close()

    def _wait(self, deadline: float) -> tuple[set[Peer], bool]:
        now, readable, woken = time.monotonic(), set(), False
        for peer in self._peers:
            throttled = peer.throttled_until > now
            self._watch(peer, selectors.EVENT_READ * (not throttled) | selectors.EVENT_WRITE * peer.is_sending)
            if throttled:
                deadline = min(deadline, peer.throttled_until)
            elif peer.paused:
                readable.add(peer)
        for key, events in self._selector.select(0 if readable else max(deadline - now, 0)):
            if key.fileobj is self._listener:
                self._accept()
            elif key.fileobj is self._wake_receiver:
                woken = bool(self._wake_receiver.recv(4096))
            else:
                if events & selectors.EVENT_WRITE:
                    key.data.flush()
                    woken |= not key.data.is_sending
                if events & selectors.EVENT_READ:
                    readable.add(key.data)
        return readable & self._peers.keys(), woken

    def _watch(self, peer: Peer, events: int) -> None:
        if events != (before := self._peers[peer]):
            if before:
                self._selector.unregister(peer.socket)
            if events:
                self._selector.register(peer.socket, events, peer)
            self._peers[peer] = events

    def _accept(self) -> None:
        with suppress(OSError):
            connection, (host, port, *_) = self._listener.accept()
            self._peers[Peer(connection, str(Endpoint(host, port)))] = 0
        # The oldest are dropped, so that idle connections cannot lock a real client out.
        for peer in [peer for peer in self._peers if not peer.trusted][:-MAX_UNTRUSTED_PEERS]:
            self._drop(peer)

    def _take_turn(self, peer: Peer) -> PeerEvent | None:
        peer.served_at = time.monotonic()
        try:
            message = peer.read()
        except (OSError, NotZmtpError):
            self._drop(peer)
            return PeerEvent(peer, None)
        if message or peer.paused:
            self._turn = peer
        if message and len(message.parts) > 1 and peer.trusted:
            self._sent_frame_at[peer] = peer.served_at
        return PeerEvent(peer, message) if message else None

    def _end_turn(self) -> None:
        """A turn includes what the caller did with the message."""
        peer, self._turn, now = self._turn, None, time.monotonic()
        if peer is None:
            return
        if not peer.trusted:
            peer.throttled_until = now + max(_UNTRUSTED_THROTTLE_S, 4 * (now - peer.served_at))
        elif any(other is not peer and now - at < _ACTIVE_S for other, at in self._sent_frame_at.items()):
            peer.throttled_until = now + (now - peer.served_at) * peer.has_more()

    def _drop(self, peer: Peer) -> None:
        self._watch(peer, 0)
        del self._peers[peer]
        self._sent_frame_at.pop(peer, None)
        peer.close()
