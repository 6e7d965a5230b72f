import socket
import sys

import pytest
import torch
import typer
from helpers import open_stage, quick_negative, serving
from paintover.cli.commands.serve import doctor
from paintover.serving.doctor import backend_check, checks
from paintover.wire import messages as m
from paintover.wire.headers import dump


def exit_code_of_doctor(address):
    with pytest.raises(typer.Exit) as ended:
        doctor(address)
    return ended.value.exit_code


def lines(address):
    return list(checks._tried("backend", lambda: backend_check.backend_lines(address), "Check the address."))


@pytest.fixture
def unused():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held, f"tcp://127.0.0.1:{held.getsockname()[1]}"


def test_a_sound_machine_passes(nano_address, capsys):
    open_stage().__exit__()
    assert exit_code_of_doctor(nano_address) == 0
    found = {line.split()[1]: line for line in capsys.readouterr().out.splitlines()[:-2]}
    assert {"torch", "GPU", "tensorrt", "OpenGL", "nano", "wan", "backend", "version"} <= found.keys()
    assert all(line.startswith("ok") != (". Fix: " in line) for line in found.values())


def test_every_failure_ends_with_its_fix(monkeypatch, capsys, unused):
    def no_display(**_):
        raise Exception("no display")

    monkeypatch.setattr("moderngl.create_context", no_display)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(checks, "_driver_sees", lambda: "RTX 3060")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    assert exit_code_of_doctor(unused[1]) == 1
    failed = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAILED")]
    fixes = {line.split()[1]: line.partition(". Fix: ")[2] for line in failed}
    wanted = {"GPU": "pytorch.org", "accelerators": "onnxruntime", "OpenGL": "libegl1", "backend": "paintover serve"}
    assert all(word in fixes[name] for name, word in wanted.items()) and all(fixes.values())


def test_no_backend_is_no_failure_unless_one_was_asked_about(monkeypatch, unused):
    monkeypatch.setattr(m, "DEFAULT_ADDRESS", unused[1])
    assert [line.state for line in lines(None) + lines(unused[1]) + lines("5577")] == ["absent", "FAILED", "FAILED"]


def test_what_is_not_a_backend_is_told_apart(monkeypatch, unused):
    monkeypatch.setattr(backend_check, "WAIT_S", 0.2)
    unused[0].listen()
    assert "does not answer as Paintover" in lines(unused[1])[0].detail


def test_the_token_the_release_and_the_protocol_are_checked(monkeypatch):
    with serving(quick_negative(), token="s3cret") as address:
        assert "PAINTOVER_TOKEN" in lines(address)[0].fix
        monkeypatch.setenv("PAINTOVER_TOKEN", "s3cret")
        assert [line.state for line in lines(address)] == ["ok", "ok"]
        monkeypatch.setattr(backend_check, "release", lambda: "9.9")
        assert "this is 9.9" in lines(address)[1].detail
        monkeypatch.setattr(backend_check, "dump", lambda said: dump(said).replace(b'"protocol":1', b'"protocol":2'))
        assert "same release" in lines(address)[0].fix
