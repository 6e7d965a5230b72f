"""What the host program talks to when a real backend would be too well behaved."""

import base64
import json
import socket
from contextlib import contextmanager

import numpy as np
import zmq

WELCOME = {"type": "welcome", "protocol": 1, "renderer": "scripted", "chunk_frames": 1, "credit": 4}
WELCOME |= {"heartbeat_s": 1, "timeout_s": 60, "styles": ["plain"], "style": "plain"}


def picture_of(state):
    """The host's newest reply, top row first."""
    reply = state["reply"]
    pixels = np.frombuffer(base64.b64decode(reply["Pixels"]), np.uint8)
    return pixels.reshape(reply["Height"], reply["Width"], 4)[::-1, :, :3]


def reply_header(index=0, width=2, height=1, **fields):
    header = {"type": "reply", "index": index, "status": "painted", "width": width, "height": height}
    return header | {"color": {"part": 1, "format": "rgba8"}, "style": "plain", "style_revision": 0} | fields


class Peer:
    """A ROUTER that says what the test tells it to."""

    def __init__(self, router):
        self.socket, self.address = router, router.getsockopt_string(zmq.LAST_ENDPOINT)

    def expect(self, kind):
        """The next message of that type. Only pings and byes may come before it."""
        while True:
            assert self.socket.poll(60_000), f"no {kind} came"
            self.identity, header, *parts = self.socket.recv_multipart()
            if (message := json.loads(header))["type"] == kind:
                return message | {"parts": parts}
            assert message["type"] in ("ping", "bye"), message

    def send(self, header, *parts):
        text = header if isinstance(header, bytes) else json.dumps(header).encode()
        self.socket.send_multipart([self.identity, text, *parts])

    def welcome(self, **fields):
        hello = self.expect("hello")
        self.send(WELCOME | fields)
        return hello


@contextmanager
def scripted(*options):
    with zmq.Context.instance().socket(zmq.ROUTER) as router:
        for option, value in ((zmq.LINGER, 0), *options):
            router.setsockopt(option, value)
        router.bind("tcp://127.0.0.1:*")
        yield Peer(router)


@contextmanager
def bare_port(listening):
    """A port of our own, which either refuses connections or leaves their bytes to the test."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        port.settimeout(60)
        if listening:
            port.listen(128)
        yield port, f"tcp://127.0.0.1:{port.getsockname()[1]}"


def accept_as_router(port):
    """The next connection, greeted and welcomed by hand."""
    line, _ = port.accept()
    ready = b"\x05READY\x0bSocket-Type\0\0\0\x06ROUTER"
    line.sendall((b"\xff" + bytes(8) + b"\x7f\x03\x00NULL").ljust(64, b"\0") + bytes([4, len(ready)]) + ready)
    welcome = json.dumps(WELCOME).encode()
    line.sendall(bytes([0, len(welcome)]) + welcome)
    return line
