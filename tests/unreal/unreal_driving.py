"""Both ends of the host program, for tests: its command line, and peers for it to talk to."""

import json
import math
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import zmq
from helpers import Bare

GOLDEN = Path(__file__).parents[2] / "shared_schema" / "golden"
WELCOME = {"type": "welcome", "protocol": 1, "renderer": "scripted", "chunk_frames": 1, "credit": 4}
WELCOME |= {"heartbeat_s": 30, "timeout_s": 60, "styles": ["plain"], "style": "plain"}


def pose(right, up, forward, turn_deg=0.0):
    """In Unreal's conventions, from metres. A positive turn is to the right."""
    c, s = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
    return [c, -s, 0, forward * 100, s, c, 0, right * 100, 0, 0, 1, up * 100, 0, 0, 0, 1]


def actor(number, place, size=(0.6, 1.8, 0.6), shape="capsule", **fields):
    right, up, forward = (side * 100 for side in size)
    record = {"id": number, "kind": "character", "color": "red", "world_from_entity": pose(*place)}
    return record | {"size": [forward, right, up], "shape": shape} | fields


def tick(index=0, size=(60, 34), eye=(0, 1.7, -8), cast=(), **fields):
    width, height = size
    camera = {"fx": width * 0.7, "fy": width * 0.7, "cx": width / 2, "cy": height / 2, "world_from_camera": pose(*eye)}
    state = {"type": "tick", "clip": 0, "index": index, "time_s": index / 24, "camera": camera, "cast": list(cast)}
    return state | {"width": width, "height": height} | fields


def until(probe):
    deadline = time.monotonic() + 300  # A backend's first live frame may have to wait for its kernels to compile.
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return found


class Driver:
    def __init__(self, process, folder):
        self.process, self.folder, self.notices = process, folder, []

    def __call__(self, verb, **fields):
        print(json.dumps({"do": verb} | fields), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def status(self):
        status = self("status")
        self.notices += status.pop("notices")
        return status

    def status_when(self, holds):
        return until(lambda: status if holds(status := self.status()) else None)

    def connect(self, address, **fields):
        self("connect", address=address, **fields)
        return self.status_when(lambda status: status["connected"])

    def offer(self, *arguments, **fields):
        self("offer", **tick(*arguments, **fields))

    def picture(self):
        """The next picture's blockout and paint, as RGB. The paint is None if there is none."""
        layout = until(lambda: self("picture", folder=str(self.folder)))
        shape = (layout["height"], layout["width"], 3)
        return tuple(
            np.ndarray(shape, "u1", (self.folder / name).read_bytes(), strides=(layout[name], 4, 1))[..., ::-1]
            if name in layout
            else None
            for name in ("blockout", "paint")
        )


@contextmanager
def driving(host, folder):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([host, "drive"], encoding="utf-8", **pipes) as process:
        try:
            yield Driver(process, folder)
            complaints = process.communicate(timeout=60)[1]
            assert process.returncode == 0, complaints
        finally:
            process.kill()


@contextmanager
def unused_address():
    """A port that is ours, on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{holder.getsockname()[1]}"


class Peer(Bare):
    """A ROUTER that a test speaks through, to the last client heard."""

    def send(self, header, *parts):
        self.socket.send_multipart([self.client, json.dumps(header).encode(), *parts])

    def receive(self):
        assert self.socket.poll(60_000), "no message"
        self.client, header, *parts = self.socket.recv_multipart()
        return json.loads(header) | {"parts": [header, *parts]}

    def welcome(self, **fields):
        hello = until(lambda: message if (message := self.receive())["type"] == "hello" else None)
        self.send(WELCOME | fields)
        return hello


@contextmanager
def router(address="tcp://127.0.0.1:*", options=()):
    with zmq.Context() as context, context.socket(zmq.ROUTER) as opened:
        for option, value in ((zmq.LINGER, 0), *options):
            opened.setsockopt(option, value)
        opened.bind(address)
        peer = Peer(opened)
        peer.address = opened.getsockopt_string(zmq.LAST_ENDPOINT)
        yield peer


ROUTER_OPENING = (
    b"\xff\0\0\0\0\0\0\0\1\x7f\3\1NULL".ljust(64, b"\0") + b"\x04\x1c\x05READY\x0bSocket-Type\0\0\0\x06ROUTER"
)


def framed(header, *images):
    """A message as ZMTP puts it on the wire."""
    parts, stream = [json.dumps(header).encode(), *images], b""
    for number, part in enumerate(parts, 1):
        long = len(part) > 255
        stream += bytes([(number < len(parts)) + 2 * long]) + len(part).to_bytes(8 if long else 1) + part
    return stream


def golden(name):
    example = json.loads((GOLDEN / f"{name}.json").read_text())
    return example["header"], [bytes.fromhex(part) for part in example["parts_hex"]]


def fuzz_seeds(folder):
    for name in ("welcome", "reply", "error", "calibration", "roll", "tick"):
        header, parts = golden(name)
        (folder / name).write_bytes(ROUTER_OPENING + framed(header, *parts))
    return sorted(folder.iterdir())
