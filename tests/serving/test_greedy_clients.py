"""Clients that send too much, stall or never read, against a server in this process."""

import json
import socket
import tracemalloc
import weakref
import zlib
from contextlib import ExitStack, contextmanager

import pytest
from helpers import bare, frame_header, noise_frame, quick_negative, serving
from paintover import Client, PaintoverError
from paintover.core.frame import MAX_ENTITIES
from paintover.wire import listener, outbox, zmtp
from paintover.wire.addresses import endpoint_of
from polling import until
from raw_client import count, paints, raw
from yard import walker

MIB = 1 << 20


@contextmanager
def peak_mib():
    """Gives a function for the most that Python and numpy have held since."""
    tracemalloc.start()
    try:
        yield lambda: tracemalloc.get_traced_memory()[1] / MIB
    finally:
        tracemalloc.stop()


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
        for _ in range(zmtp.MAX_MESSAGE_PARTS + 1):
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
        first, *_ = [stack.enter_context(raw(server.address)) for _ in range(listener.MAX_UNTRUSTED_PEERS + 10)]
        with pytest.raises((AssertionError, ConnectionResetError)):
            first.receive()
        assert paints(server.address) and next(client.stream([noise_frame()])).status == "painted"
        assert count(server, "connections") <= listener.MAX_UNTRUSTED_PEERS + 2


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
    monkeypatch.setattr(outbox, "MAX_UNREAD_BYTES", 4 * MIB)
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
        assert flooding.replies.count < 3000


def test_a_flood_of_hellos_behind_a_slow_chunk_leaves_no_sessions_behind(server):
    server.renderer.gate.clear()
    with Client(server.address) as stuck, raw(server.address) as client:
        stuck.send(noise_frame())
        until(lambda: server.sessions()[0].transport.awaiting and not server.sessions()[0].jobs)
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
