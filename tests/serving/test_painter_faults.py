"""Painters that crash, hang, starve or are merely slow, against a server in this process."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
import zmq
from helpers import difference, frame_header, noise_frame, quick_negative, serving
from paintover import Client, PaintoverError
from paintover.core.threads import own_pool
from paintover.serving import priority
from paintover.serving.faults import PainterLostError
from paintover.serving.server import Server
from paintover.styles.style import Library
from paintover.wire.addresses import ANY_LOCAL_PORT
from polling import Player, until
from raw_client import count, raw
from yard import Muralist, camera, mural, shoot


@pytest.mark.parametrize("crash", [ZeroDivisionError(), SystemExit()])
def test_a_crashed_painter_restarts_with_a_new_renderer_session(server, crash):
    server.renderer.faults = {1: crash}
    with Client(server.address, style="ink") as client:
        until(lambda: server._painter._paintings)
        (painting,) = server._painter._paintings.values()
        before = painting.stream
        replies = list(client.stream(noise_frame(index) for index in range(3)))
        assert painting.stream is not before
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


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
def test_the_painter_gives_way_only_while_other_programs_leave_it_the_cores(monkeypatch):
    renderer, others, niceness, steps = Muralist(), SimpleNamespace(cores=0.0), [], itertools.count(1)
    monkeypatch.setattr(priority, "other_programs_cpu_s", lambda: others.cores * time.monotonic())

    def note(color):
        niceness.append((os.nice(0), own_pool("test").submit(os.nice, 0).result()))
        return color

    def paints_at(level):
        player.settle(shoot(camera(0.01 * next(steps))))
        return niceness[-1] == (level, level)

    renderer.spoil, usual = note, os.nice(0)
    with serving(renderer) as address, Client(address, "live") as client:
        player = Player(client)
        for cores, level in ((0.0, min(usual + 8, 19)), (2.0, usual), (0.0, min(usual + 8, 19))):
            others.cores = cores
            until(partial(paints_at, level))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives each thread a priority")
def test_another_programs_work_is_counted():
    before = priority.other_programs_cpu_s()
    subprocess.run([sys.executable, "-c", "import time\nwhile time.process_time() < 0.3: pass"], check=True)
    assert priority.other_programs_cpu_s() - before > 0.2


@pytest.mark.parametrize("mode", ["exact", "live"])
def test_a_hello_does_not_wait_for_the_painter(server, mode):
    server.renderer.gate.clear()
    with Client(server.address) as stuck:
        stuck.send(noise_frame())
        until(lambda: server.sessions()[0].transport.awaiting and not server.sessions()[0].jobs)
        with Client(server.address, mode) as late:
            with pytest.raises(PaintoverError, match="no style named"):
                Client(server.address, mode, style="absent")
            assert not server.renderer.chunks
            server.renderer.gate.set()
            assert next(late.stream([noise_frame(7)])).index == 7


def test_a_slow_style_is_neither_silence_nor_an_absent_backend():
    server, loaded = Server(quick_negative(), ANY_LOCAL_PORT, timeout_s=1.5), threading.Event()
    server.live_style = lambda name: loaded.wait(60) and Library().get(name)
    with server.running() as address, raw(address) as late:
        late.part({"type": "hello", "protocol": 1, "mode": "live"}, more=False)
        with pytest.raises(PaintoverError, match="did not finish loading"):
            Client(server.address, "live", connect_timeout_s=2)
        loaded.set()
        assert late.receive()["type"] == "welcome"
        until(lambda: count(server, "sessions_closed_total", reason="timeout") == 1)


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
