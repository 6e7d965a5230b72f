"""Clients and painters that misbehave, against a server in this process."""

import io
import json
import logging
import socket
import time
import tracemalloc
import weakref
import zlib
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import zmq
from helpers import bare, difference, frame_header, noise_frame, quick_negative, serving
from paintover import Client, PaintoverError
from paintover.frame import MAX_ENTITIES
from paintover.serving import outbox, priority, router, zmtp
from paintover.serving.addresses import endpoint_of, token_from_environment
from paintover.serving.faults import PainterLostError
from paintover.serving.logs import event, logging_to
from paintover.serving.server import ANY_LOCAL_PORT, Server
from paintover.wire import messages as m
from waiting import Player, until
from yard import Muralist, camera, mural, shoot, walker

MIB = 1 << 20


class Raw:
    """A client that can stop in the middle of a message."""

    def __init__(self, address):
        endpoint = endpoint_of(address, address)
        self.socket = socket.create_connection((endpoint.host, endpoint.port), 60)
        self.socket.sendall(zmtp.OPENING.replace(b"ROUTER", b"DEALER"))
        self._steps = zmtp.read_stream(lambda: True)

    def announce(self, size, more=True):
        self.socket.sendall(bytes([2 + more]) + size.to_bytes(8))

    def part(self, data, more=True):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.announce(len(data), more)
        self.socket.sendall(data)

    def receive(self):
        for step in self._steps:
            if isinstance(step, zmtp.Message):
                return json.loads(bytes(step.parts[0]))
            while step:
                count = self.socket.recv_into(step)
                assert count, "the backend hung up"
                step = step[count:]

    def ask(self, header):
        self.part(header, more=False)
        return self.receive()


@contextmanager
def raw(address, **hello):
    client = Raw(address)
    with client.socket:
        if hello:
            assert client.ask({"type": "hello", "protocol": 1} | hello)["type"] == "welcome"
        yield client


@contextmanager
def peak_mib():
    """Gives a function for the most that Python and numpy have held since."""
    tracemalloc.start()
    try:
        yield lambda: tracemalloc.get_traced_memory()[1] / MIB
    finally:
        tracemalloc.stop()


@pytest.fixture
def server():
    with (server := Server(quick_negative(), ANY_LOCAL_PORT)).running():
        yield server


def count(server, name, **labels):
    return server.metrics.registry.get_sample_value(f"paintover_{name}", labels)


def paints(address, **options):
    with Client(address, **options) as client:
        return np.array_equal(next(client.stream([noise_frame()])).color, 255 - noise_frame().color)


def test_an_oversized_message_is_refused_before_it_has_come_and_the_session_goes_on(server):
    block = bytes(MIB)
    with raw(server.address, mode="exact") as client, peak_mib() as peak:
        client.part(frame_header(4))
        client.announce(300 * MIB, more=False)
        refusal = client.receive()
        for _ in range(300):
            client.socket.sendall(block)
        assert client.ask({"type": "ping"})["type"] == "pong" and peak() < 2
    assert (refusal["code"], refusal["field"], refusal["index"]) == ("too_large", "message", 4)


def test_a_header_or_a_count_of_parts_over_its_limit_is_named(server):
    with raw(server.address, mode="live") as client:
        for _ in range(zmtp.MOST_PARTS + 1):
            client.part(b"")
        assert "more than 64 parts" in client.receive()["message"]
        client.part(b"", more=False)
        client.announce(2**63)
        assert client.receive()["field"] == "header"


@pytest.mark.parametrize("filler", [{"entities": [{}] * 10**6}, {"origin": [0] * 10**6}, {"later": [[]] * 10**5}])
def test_json_of_a_million_tiny_values_is_not_parsed(server, filler):
    header = json.dumps(frame_header(7) | filler).encode()
    with bare(server.address) as client, peak_mib() as peak:
        refusal = client.ask(header, bytes(24))
        assert (refusal["code"], refusal["field"], refusal["index"]) == ("too_large", "header", 7) and peak() < 12


def test_the_most_entities_are_not_too_dense(server):
    crowd = [walker(id, group="a, b: [c]", travelled_m=1.0) for id in range(1, MAX_ENTITIES + 1)]
    with Client(server.address) as client:
        assert next(client.stream([noise_frame(entities=crowd)])).status == "painted"


def test_a_zlib_bomb_is_not_unpacked(server):
    bomb = zlib.compress(bytes(64 * MIB), 1)
    with bare(server.address) as client, peak_mib() as peak:
        refusal = client.ask(frame_header(color={"part": 1, "format": "rgb8", "compression": "zlib"}), bomb)
        assert refusal["field"] == "color" and peak() < 4


def test_without_the_token_a_peer_is_given_no_memory():
    with serving(quick_negative(), token="s3cret") as address, ExitStack() as stack, peak_mib() as peak:
        for client in [stack.enter_context(raw(address)) for _ in range(20)]:
            assert client.ask({"type": "hello", "protocol": 1, "token": "guess"})["code"] == "token"
            client.part(frame_header())
            client.announce(200 * MIB)
            assert client.receive()["code"] == "no_session"
        assert peak() < 4 and paints(address, token="s3cret")


def test_the_longest_hello_fits_in_a_strangers_allowance(server):
    with bare(server.address, client="\U0001f3a8" * 256, style={"prompt": "\U0001f3a8" * 8192}) as client:
        assert client.welcome["type"] == "welcome"


def test_idle_connections_make_way_and_sessions_do_not(server):
    with Client(server.address) as client, ExitStack() as stack:
        first, *_ = [stack.enter_context(raw(server.address)) for _ in range(router.MOST_STRANGERS + 10)]
        with pytest.raises((AssertionError, ConnectionResetError)):
            first.receive()
        assert paints(server.address) and next(client.stream([noise_frame()])).status == "painted"
        assert count(server, "connections") <= router.MOST_STRANGERS + 2


def test_another_protocol_is_hung_up_on(server):
    endpoint = endpoint_of(server.address, server.address)
    with socket.create_connection((endpoint.host, endpoint.port), 60) as browser:
        browser.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert browser.makefile("rb").read() == zmtp.OPENING
    assert paints(server.address)


def test_zeromqs_own_heartbeats_are_answered(server):
    with raw(server.address, mode="live") as client:
        client.socket.sendall(b"\4\x09\4PING\0\0hi")
        assert client.socket.makefile("rb").read(9) == b"\4\7\4PONGhi"


def test_a_client_that_stalls_or_vanishes_in_mid_message_holds_nobody_up_and_is_freed(server):
    with raw(server.address, mode="live") as client:
        client.part(frame_header(width=512, height=512))
        client.announce(3 << 18, more=False)
        client.socket.sendall(bytes(1000))
        session = weakref.ref(server.sessions()[0])
        assert paints(server.address)
    until(lambda: session() is None)
    assert count(server, "sessions_closed_total", reason="disconnected") == 1


def test_a_live_client_that_never_reads_is_told_and_closed(server, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_UNREAD_BYTES", 4 * MIB)
    with raw(server.address, mode="live") as client:
        for index in range(40):
            client.part(frame_header(index, 512, 512))
            client.part(bytes(3 << 18), more=False)
        assert paints(server.address)
        answers = list(iter(lambda: (answer := client.receive()).get("code") or answer["index"], "overflow"))
    assert answers == list(range(len(answers))) and len(answers) < 35


def test_a_flood_of_frames_does_not_go_before_another_clients_one(server):
    with raw(server.address, mode="live") as flooder, Client(server.address, "live") as client:
        frame = b"".join(zmtp.framed([json.dumps(frame_header()).encode(), bytes(24)]))
        flooding = server.sessions()[0]
        flooder.socket.sendall(frame * 3000)
        for index in range(5):
            client.send(noise_frame(index))
            assert client.receive(60).index == index
        assert flooding.frames < 3000


def test_a_flood_of_hellos_behind_a_slow_chunk_leaves_no_sessions_behind(server):
    server.renderer.gate.clear()
    with Client(server.address) as stuck, raw(server.address) as client:
        stuck.send(noise_frame())
        until(lambda: server.sessions()[0].awaiting and not server.sessions()[0].jobs)
        for _ in range(200):
            client.part({"type": "hello", "protocol": 1}, more=False)
        until(lambda: count(server, "sessions_closed_total", reason="hello") == 199)
        assert len(server._painter._turns) <= 2
        server.renderer.gate.set()


def test_fifty_clients_stop_with_frames_queued_whether_the_backend_is_up_or_down():
    with serving(quick_negative()) as address:
        clients = []
        for _ in range(50):
            clients.append(client := Client(address, "live"))
            client.send(noise_frame()), client.send(noise_frame(1))
            if len(clients) > 5:
                client.close()
        assert paints(address)
    for client in clients[:5]:
        client.send(noise_frame(2))
        client.close()
        with pytest.raises(PaintoverError, match="closed"):
            client.send(noise_frame())


@pytest.mark.parametrize("crash", [ZeroDivisionError(), SystemExit()])
def test_a_crashed_painter_restarts_with_a_new_brush(server, crash):
    server.renderer.faults = {1: crash}
    with Client(server.address, style="ink") as client:
        before = server.sessions()[0].stream
        replies = list(client.stream(noise_frame(index) for index in range(3)))
        assert server.sessions()[0].stream is not before
    assert [(reply.status, reply.style) for reply in replies] == [(s, "ink") for s in ("painted", "failed", "painted")]
    assert "has restarted" in replies[1].reason and count(server, "painter_crashes_total") == 1


def test_a_live_session_keeps_its_paint_through_a_crash(caplog):
    renderer, moved = Muralist(), shoot(camera(0.2))
    with serving(renderer) as address, Client(address, "live") as client:
        player = Player(client)
        player.settle(shoot())
        renderer.spoil = lambda color: 1 / 0
        reply = player.until(moved, lambda reply: reply.discarded >= 3)
        renderer.spoil = lambda color: color
        player.settle(moved)
    assert difference(reply.color, mural(moved)) < 3 and caplog.text.count("has restarted") == 1


@pytest.mark.parametrize("how", ["hang", "device"])
def test_a_lost_painter_ends_the_server_and_its_clients_are_told(how, caplog):
    renderer = quick_negative()
    if how == "hang":
        renderer.gate.clear()
    else:
        renderer.faults = {0: RuntimeError("CUDA error: an illegal memory access was encountered")}
    server = Server(renderer, ANY_LOCAL_PORT, paint_timeout_s=0.5 if how == "hang" else None)
    with zmq.Context.instance().socket(zmq.DEALER) as client:
        client.connect(server.address)
        client.send_json({"type": "hello", "protocol": 1})
        client.send_multipart([json.dumps(frame_header()).encode(), bytes(24)])
        with pytest.raises(PainterLostError, match="no progress" if how == "hang" else "lost its GPU"):
            server.run()
        renderer.gate.set()
        while client.poll(60_000) and (answer := json.loads(client.recv_multipart()[0]))["type"] != "error":
            pass
    assert answer["code"] == "no_session" and "must restart" in answer["message"] and "must restart" in caplog.text


def test_a_paint_delay_is_no_hang():
    server = Server(quick_negative(), ANY_LOCAL_PORT, paint_timeout_s=1)
    with server.running() as address, Client(address) as client:
        server.set_paint_delay(server.sessions()[0], 60)
        client.send(noise_frame())
        time.sleep(1.5)
        server.set_paint_delay(server.sessions()[0], 0)
        assert client.receive(30).status == "painted"


@pytest.mark.parametrize("may_rise", [True, False])
def test_a_starved_painter_stops_giving_way_or_says_so_once(monkeypatch, may_rise):
    told, asked, waits, rank = [], [], iter([0.0, 9.0]), priority.Priority()
    monkeypatch.setattr(priority, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(priority, "_waited_s", lambda: next(waits))
    monkeypatch.setattr(priority, "_renice", lambda by: asked.append(by) or by > 0 or may_rise)
    monkeypatch.setattr(priority.time, "process_time", lambda: 0.0)
    rank.give_way()
    for _ in range(2):
        with rank.watching(told.append):
            time.sleep(0.02)
    rank.give_way()
    assert asked == ([8, 0] if may_rise else [8, 0, 8])
    assert ["9 s" in text and "PAINTOVER_PAINTER_NICE=0" in text for text in told] == [True] * (not may_rise)


def test_waiting_for_a_welcome_behind_a_long_chunk_is_not_silence():
    server = Server(quick_negative(), ANY_LOCAL_PORT, timeout_s=1.5)
    server.renderer.gate.clear()
    with server.running() as address, Client(address) as stuck, raw(address) as late:
        stuck.send(noise_frame())
        until(lambda: server.sessions()[0].awaiting and not server.sessions()[0].jobs)
        late.part({"type": "hello", "protocol": 1}, more=False)
        time.sleep(2)
        server.renderer.gate.set()
        assert late.receive()["type"] == "welcome"
        until(lambda: count(server, "sessions_closed_total", reason="timeout") == 1)


def test_a_busy_backend_is_not_called_absent(server):
    server.renderer.gate.clear()
    with Client(server.address) as stuck:
        stuck.send(noise_frame())
        until(lambda: server.sessions()[0].awaiting and not server.sessions()[0].jobs)
        with pytest.raises(PaintoverError, match="too busy painting"):
            Client(server.address, connect_timeout_s=2)
        server.renderer.gate.set()


def test_metrics_count_what_happened(server):
    with Client(server.address) as client, bare(server.address, mode="live") as other:
        list(client.stream([noise_frame(), noise_frame(1), noise_frame(2, (0, 0))]))
        other.ask(b"{")
        assert count(server, "sessions", mode="live") == count(server, "sessions", mode="exact") == 1
    assert [count(server, "replies_total", mode="exact", status=status) for status in ("painted", "skipped")] == [2, 1]
    assert (
        count(server, "reply_seconds_count", mode="exact") == 3 and count(server, "refusals_total", code="invalid") == 1
    )


def test_the_log_is_json_lines_and_a_name_cannot_forge_one(server):
    logs = {}
    for style in ("json", "text"):
        with logging_to(style, stream := io.StringIO()):
            assert paints(server.address, name="a\n\x1b[2Jb")
            until(lambda: "closed" in stream.getvalue())
        logs[style] = stream.getvalue().splitlines()
    opened, closed = map(json.loads, logs["json"])
    assert (opened["event"], opened["client"], opened["level"]) == ("session_opened", "a\n\x1b[2Jb", "info")
    assert (closed["session"], closed["reason"], closed["frames"]) == (opened["session"], "bye", 1)
    assert len(logs["text"]) == 2 and r"a\n\x1b[2Jb" in logs["text"][0]


def test_a_flood_cannot_fill_the_log_and_what_was_left_out_is_counted(monkeypatch):
    monkeypatch.setattr("paintover.serving.logs._WINDOW_S", 1e12)
    with logging_to("json", stream := io.StringIO()):
        for _ in range(500):
            event(logging.INFO, "refused", "Refused")
        event(logging.INFO, "other", "Still heard")
        monkeypatch.setattr("paintover.serving.logs._WINDOW_S", 1e-3)
        event(logging.INFO, "refused", "Refused")
        until(lambda: "dropped" in stream.getvalue())
    *lines, last = map(json.loads, stream.getvalue().splitlines())
    assert len(lines) == 51 and lines[-1]["event"] == "other" and last["dropped"] == 450


@pytest.mark.parametrize("token", [" padded", "two\nlines", "x" * 300])
def test_a_token_that_no_client_could_send_is_refused(monkeypatch, token):
    monkeypatch.setenv("PAINTOVER_TOKEN", token)
    with pytest.raises(PaintoverError, match="one line of at most 256"):
        token_from_environment()


def test_a_fast_sender_keeps_a_slow_painters_age_bounded_through_a_style_switch():
    """60 frames a second for 200 frames, by the frames' own clock, to a painter that is let through every twelfth."""
    renderer, replies, size = Muralist(), [], (32, 18)
    with serving(renderer) as address, Client(address, "live") as client:

        def is_painted(frame):
            client.send(frame)
            return client.receive(60).painted_index == frame.index

        for index in range(200):
            if index == 100:
                client.set_style("winter")
            frame = replace(shoot(camera(index / 100, size=size), size=size), index=index, time_s=index / 60)
            client.send(frame)
            replies.append(client.receive(60))
            if index % 12 == 0:
                renderer.gate.set()
                until(partial(is_painted, frame))
                renderer.gate.clear()
        renderer.gate.set()
    assert [reply.index for reply in replies] == list(range(200)) and replies[-1].passed_over > 100
    assert max(reply.paint_age_s for reply in replies) == pytest.approx(12 / 60)
    looks = [(reply.style, reply.style_revision) for reply in replies]
    assert set(looks[:100]) == {("village", 0)} and set(looks[109:]) == {("winter", 1)}
    assert all(reply.painted_index >= 100 for reply in replies[109:])


def test_the_welcome_names_the_release(server):
    with bare(server.address) as client:
        assert client.welcome["version"][0].isdigit() and client.welcome["protocol"] == m.PROTOCOL
