"""Painters that crash, hang, starve or are merely slow, against a server in this process."""

import json
import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
import zmq
from helpers import difference, frame_header, noise_frame, quick_negative, serving
from paintover import Client, PaintoverError
from paintover.serving import priority
from paintover.serving.faults import PainterLostError
from paintover.serving.server import ANY_LOCAL_PORT, Server
from unattended import count, raw
from waiting import Player, until
from yard import Muralist, camera, mural, shoot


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
