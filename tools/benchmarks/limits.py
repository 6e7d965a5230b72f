"""Input beyond each stated limit, and neighbours that misbehave, against a backend that the benchmark has started."""

import json
import multiprocessing
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from typing import Any

import numpy as np
import psutil
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_ENTITIES, MAX_SIDE_PX, Frame
from paintover.wire import messages as m
from paintover.wire.client import Client
from paintover.wire.client_socket import ClientSocket
from paintover.wire.frames import write_frame
from paintover.wire.headers import dump
from paintover.wire.zmtp import MAX_MESSAGE_PARTS

from tools.benchmarks.scenes import ScriptedWalk
from tools.benchmarks.timing import play

MIB = 1 << 20
HEADROOM_MIB = 400


def _hello(mode: m.Mode = "live") -> list[bytes]:
    return [dump(m.Hello(protocol=m.PROTOCOL, mode=mode))]


def _frame(*parts: bytes, **fields: object) -> list[bytes]:
    header = {"type": "frame", "index": 0, "time_s": 0, "width": 1, "height": 1, "color": {"part": 1, "format": "rgb8"}}
    return [json.dumps(header | fields, separators=(",", ":")).encode(), *(parts or [bytes(3)])]


def _cases() -> Iterator[tuple[str, list[bytes]]]:
    side, room = MAX_SIDE_PX, m.MAX_HEADER_BYTES - 200
    entity = {"kind": "prop", "color": "red", "size": [1, 1, 1], "world_from_entity": np.eye(4).ravel().tolist()}
    floats = {"part": 1, "format": "rgba32f", "compression": "zlib"}
    yield "a side of 4,097 pixels", _frame(bytes(3 * (side + 1) * side), width=side + 1, height=side)
    yield "4,097 entities", _frame(entities=[entity | {"id": n + 1} for n in range(MAX_ENTITIES + 1)])
    yield "8 MiB of empty entities", _frame(entities=[{}] * (room // 3))
    yield "8 MiB of malformed inputs", _frame(player_input={f"{n:x}": [] for n in range(room // 11)})
    yield "65,000 malformed inputs", _frame(player_input={f"{n:x}": "x" for n in range(65_000)})
    yield "9 MiB of JSON", _frame(padding="x" * 9 * MIB)
    yield "one part of 2 GiB", _frame(bytes(2047 * MIB))
    yield "twenty parts of 100 MiB", _frame(*[bytes(100 * MIB)] * 20)
    yield "65 parts", _frame(*[b""] * MAX_MESSAGE_PARTS)
    yield (
        "512 MiB once unpacked",
        _frame(zlib.compress(bytes(MIB)), width=side, height=side, color=floats, albedo=floats),
    )


def _answer(link: ClientSocket, parts: list[bytes]) -> tuple[dict[str, Any], float]:
    start = time.perf_counter()
    link.send(parts)
    answer = link.receive(time.monotonic() + 30)
    return json.loads(answer[0]) if answer else {"code": "NO ANSWER"}, time.perf_counter() - start


def limits(address: str, server: psutil.Process) -> None:
    """The backend may take only `HEADROOM_MIB` more than it has when ready. Linux only."""
    cap = server.memory_info().data + HEADROOM_MIB * MIB
    server.rlimit(psutil.RLIMIT_DATA, (cap, cap))

    def report(name: str, link: ClientSocket, parts: list[bytes]) -> None:
        answer, took_s = _answer(link, parts)
        print(
            f"{name:34}{answer.get('code', answer.get('type')):12}{answer.get('field', ''):16}{1000 * took_s:6.0f} ms"
        )

    for name, parts in _cases():
        with closing(ClientSocket(address)) as link:
            _answer(link, _hello())
            report(name, link, parts)
    with closing(ClientSocket(address)) as link:
        report("200 MiB before any hello", link, _frame(bytes(200 * MIB)))
    with ExitStack() as stack:
        *links, last = [stack.enter_context(closing(ClientSocket(address))) for _ in range(m.MAX_SESSIONS + 1)]
        for link in links:
            _answer(link, _hello())
        report("a 17th session", last, _hello())
    with Client(address) as client:
        (reply,) = client.stream([Frame(0, 0.0, np.zeros((32, 32, 3), np.uint8))])
    print(f"A frame after all that is {reply.status}, by {'the same' if server.is_running() else 'A NEW'} process.")


def _pester(address: str, how: str, frame: Frame) -> None:
    link, parts = ClientSocket(address), [dump(m.Ping())] if how == "floods pings" else write_frame(frame)
    if how != "floods, with no session":
        _answer(link, _hello())
    for _ in range(50) if how == "stalls" else iter(int, 1):
        link.send(parts)
        with suppress(PaintoverError):
            while how != "stalls" and link.receive(0):
                pass
    time.sleep(3600)


def neighbours(address: str, scene: ScriptedWalk, seconds: float) -> None:
    """One client's reply times at 15 frames a second, while another sends as fast as its socket takes."""
    context = multiprocessing.get_context("spawn")
    for how in ("is absent", "stalls", "floods, with no session", "floods pings", "floods frames"):
        other = context.Process(target=_pester, args=(address, how, scene.frames[0]), daemon=True)
        if how != "is absent":
            other.start()
        try:
            with Client(address, "live") as client:
                exchanges = play(client, scene, seconds + 5, rate=15)
        finally:
            if other.pid:
                other.kill()
        times = np.percentile([e.latency_ms for e in exchanges if e.at_s > 5], (50, 95))
        print(f"The other client {how:26}" + "reply p50 {:.1f}, p95 {:.1f} ms".format(*times), flush=True)
