"""The supervisor: against stand-ins for the backend, and once against the real one."""

import json
import os
import signal
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

import psutil
import pytest
from helpers import noise_frame, open_stage
from paintover import Client
from paintover.cli.main import app
from paintover.serving import restarts
from paintover.serving.settings import DEFAULT_PAGE, ServeSettings
from paintover.wire import messages, recording_messages
from paintover.wire.addresses import endpoint_of
from polling import Player, until
from typer.testing import CliRunner
from yard import shoot

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these send POSIX signals")

OPENING = """
import json, os, signal, subprocess, sys, time
settings = json.loads(sys.argv[1])
def ready(): print("Paintover is ready on tcp://127.0.0.1:4242", flush=True)
def interrupt(): os.kill(os.getppid(), signal.SIGINT); time.sleep(60)
"""


def supervised(monkeypatch, script, **settings):
    monkeypatch.setattr(restarts, "BACKEND", [sys.executable, "-S", "-c", OPENING + script])
    return restarts.supervise(ServeSettings(renderer="nano", address="tcp://127.0.0.1:*", **settings))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("end", "cause"),
    [("os.kill(os.getpid(), signal.SIGSEGV)", "crashed (Segmentation fault"), ("sys.exit(70)", "lost its painter"),
     ("os.kill(os.getpid(), 9)", "want of memory"), ("time.sleep(60)", "was frozen")],
)  # fmt: skip
def test_a_failed_backend_comes_back_on_its_port_and_says_why(monkeypatch, capfd, end, cause):
    monkeypatch.setattr(restarts, "_FROZEN_S", 0.3 if "sleep" in end else 60)
    script = f"if settings['restarts']: print(sys.argv[1], flush=True); time.sleep(0.3); interrupt()\nready(); {end}"
    assert supervised(monkeypatch, script, log_format="json") == 0
    out, log = (json.loads(text.splitlines()[-1]) for text in capfd.readouterr())
    assert out["address"] == "tcp://127.0.0.1:4242" and cause in out["news"]
    assert (log["event"], log["message"]) == ("restarted", out["news"])


def test_a_backend_that_cannot_start_is_not_tried_again(monkeypatch, capfd):
    assert supervised(monkeypatch, "sys.exit('No such renderer.')") == 1
    assert capfd.readouterr().err == "No such renderer.\n"


def test_ctrl_c_ends_a_deaf_backend_with_its_child_and_its_partial_files(monkeypatch, capfd, tmp_path):
    script = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
open(os.path.join(settings["memory"], f".docks.{os.getpid()}-1.partial.safetensors"), "w")
print(os.getpid(), child.pid, flush=True); ready(); time.sleep(0.3); interrupt()
"""
    assert supervised(monkeypatch, script, memory=tmp_path) == 0
    pids = list(map(int, capfd.readouterr().out.split()[:2]))
    until(lambda: all(map(is_gone, pids)), 20)
    assert not list(tmp_path.iterdir())


def test_the_child_goes_when_its_supervisor_is_killed():
    script = "import time; from paintover.serving.supervisor import keep_in_touch as k; k(lambda: True); time.sleep(60)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"\n"
        child.stdout.close()
        assert child.wait(30) == -signal.SIGTERM


def test_the_live_demo_opens_a_browser_and_ctrl_c_leaves_nothing(nano, tmp_path):
    open_stage().__exit__()
    opener = f"{sys.executable} -S -c \"import sys; open('opened', 'w').write(sys.argv[1])\" %s"
    command, environment = [sys.executable, "-m", "paintover", "demo", "--live"], os.environ | {"BROWSER": opener}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True, **pipes) as demo:
        (guard := threading.Timer(500, demo.kill)).start()
        try:
            url, address = [
                next(line for line in demo.stdout if word in line).split()[-1] for word in ("page", "ready")
            ]
            until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text() == url)
            metrics = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            until(lambda: b'paintover_sessions{mode="live"} 1' in metrics(f"{url}metrics").read(), 200)
            with Client(address, "live") as designer:
                Player(designer).settle(shoot())
                designer.edit_memory("pin")
            with Client(address, connect_timeout_s=120) as client:
                client.send(noise_frame(size=(512, 288)))
                family = psutil.Process(demo.pid).children(recursive=True)
                os.killpg(demo.pid, signal.SIGINT)
                log = demo.stderr.read()
        finally:
            guard.cancel()
            demo.terminate()
    assert demo.returncode == 0 and "Traceback" not in log and len(family) >= 2
    assert all(is_gone(process.pid) for process in family)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["opened", "paintover-memory"]
    assert len(list(tmp_path.glob("paintover-memory/*/*/pin-*"))) == 1


@pytest.mark.parametrize(("options", "folder"), [([], Path("paintover-memory")), (["--memory", "off"], None)])
def test_memory_is_on_unless_it_is_turned_off(monkeypatch, options, folder):
    asked = []
    monkeypatch.setattr(restarts, "supervise", lambda settings: asked.append(settings.memory) or 0)
    assert CliRunner().invoke(app, ["serve", *options]).exit_code == 0 and asked == [folder]


def test_the_backend_its_page_and_a_recorder_can_run_side_by_side():
    defaults = messages.DEFAULT_ADDRESS, DEFAULT_PAGE, recording_messages.RECORDER_ADDRESS
    assert len({endpoint_of(address, address).port for address in defaults}) == 3
