"""What an operator sets and reads: the token, the metrics, the log and the release."""

import io
import json
import logging

import pytest
from helpers import bare, noise_frame
from paintover import Client, PaintoverError
from paintover.serving.logs import event, logging_to
from paintover.wire import messages as m
from paintover.wire.addresses import token_from_environment
from polling import until
from raw_client import count, paints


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


def test_the_welcome_names_the_release(server):
    with bare(server.address) as client:
        assert client.welcome["version"][0].isdigit() and client.welcome["protocol"] == m.PROTOCOL
