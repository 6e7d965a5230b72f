"""A listener that any ZeroMQ DEALER takes for a ROUTER. It bounds what each peer can cost, in memory and in time."""

import selectors
import socket
import time
from contextlib import suppress
from dataclasses import dataclass

from paintover.wire.addresses import Endpoint, bound_to, guarded, listen
from paintover.wire.messages import DEFAULT_ADDRESS
from paintover.wire.peer import Peer
from paintover.wire.zmtp import Message, NotZmtpError

MOST_STRANGERS = 64
_STRANGER_REST_S, _AT_WORK_S = 0.01, 5.0


@dataclass(frozen=True, eq=False)
class Arrival:
    """Without a `message`, the peer has gone."""

    peer: Peer
    message: Message | None


class Router:
    """One thread uses it and its peers; only `peers` and `wake` may be called from another.

    Peers are read in turn. One that always has more waiting is rested for as long as its last turn took, whenever
    another is sending pictures, so that a flood takes at most half of the thread.
    """

    def __init__(self, address: str, token: str | None) -> None:
        self._listener = listen(guarded(address, DEFAULT_ADDRESS, token), "--address")
        self.endpoint: Endpoint = bound_to(self._listener)
        self._bell, self._ringer = socket.socketpair()
        self._selector = selectors.DefaultSelector()
        for end in (self._listener, self._bell, self._ringer):
            end.setblocking(False)
        for end in (self._listener, self._bell):
            self._selector.register(end, selectors.EVENT_READ)
        self._peers: dict[Peer, int] = {}  # With the events that are being watched for.
        self._worked_at: dict[Peer, float] = {}
        self._turn: Peer | None = None

    def peers(self) -> list[Peer]:
        return list(self._peers)

    def wake(self) -> None:
        with suppress(OSError):
            self._ringer.send(b"!")

    def poll(self, timeout_s: float) -> Arrival | None:
        """The next arrival. None after the timeout, after a `wake`, or once a peer has taken all that it was sent."""
        deadline = time.monotonic() + timeout_s
        while True:
            self._end_turn()
            readable, stirred = self._wait(deadline)
            for peer in sorted(readable, key=lambda peer: peer.served_at):
                if arrival := self._take_turn(peer):
                    return arrival
                self._end_turn()
            if stirred or time.monotonic() >= deadline:
                return None

    def close(self) -> None:
        for peer in list(self._peers):
            self._drop(peer)
        for resource in (self._selector, self._listener, self._bell, self._ringer):
            resource.close()

    def _wait(self, deadline: float) -> tuple[set[Peer], bool]:
        now, readable, stirred = time.monotonic(), set(), False
        for peer in self._peers:
            resting = peer.rests_until > now
            self._watch(peer, selectors.EVENT_READ * (not resting) | selectors.EVENT_WRITE * peer.is_sending)
            if resting:
                deadline = min(deadline, peer.rests_until)
            elif peer.paused:
                readable.add(peer)
        for key, events in self._selector.select(0 if readable else max(deadline - now, 0)):
            if key.fileobj is self._listener:
                self._accept()
            elif key.fileobj is self._bell:
                stirred = bool(self._bell.recv(4096))
            else:
                if events & selectors.EVENT_WRITE:
                    key.data.flush()
                    stirred |= not key.data.is_sending
                if events & selectors.EVENT_READ:
                    readable.add(key.data)
        return readable & self._peers.keys(), stirred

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
        # The oldest makes way, so that idle connections cannot lock a real client out.
        for peer in [peer for peer in self._peers if not peer.trusted][:-MOST_STRANGERS]:
            self._drop(peer)

    def _take_turn(self, peer: Peer) -> Arrival | None:
        peer.served_at = time.monotonic()
        try:
            message = peer.read()
        except (OSError, NotZmtpError):
            self._drop(peer)
            return Arrival(peer, None)
        if message or peer.paused:
            self._turn = peer
        if message and len(message.parts) > 1 and peer.trusted:
            self._worked_at[peer] = peer.served_at
        return Arrival(peer, message) if message else None

    def _end_turn(self) -> None:
        """A turn includes what the caller did with the message."""
        peer, self._turn, now = self._turn, None, time.monotonic()
        if peer is None:
            return
        if not peer.trusted:
            peer.rests_until = now + max(_STRANGER_REST_S, 4 * (now - peer.served_at))
        elif any(other is not peer and now - at < _AT_WORK_S for other, at in self._worked_at.items()):
            peer.rests_until = now + (now - peer.served_at) * peer.has_more()

    def _drop(self, peer: Peer) -> None:
        self._watch(peer, 0)
        del self._peers[peer]
        self._worked_at.pop(peer, None)
        peer.close()
