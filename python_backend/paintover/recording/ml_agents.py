"""Records a Unity build while an ML-Agents policy plays it.

mlagents-envs needs Python 3.10 and an old NumPy, so its end runs as ml_agents_driver.py in an environment of its own.
"""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.core.errors import PaintoverError
from paintover.wire.addresses import ANY_LOCAL_PORT

DRIVER = Path(__file__).with_name("ml_agents_driver.py")
_LEFT_MIDWAY = 3


@dataclass(frozen=True)
class AgentRun:
    build: Path
    scenario: Path
    output: Path
    python: Path
    policy: Path | None
    clips: int | None
    timeout_s: int


def record_agent(run: AgentRun) -> None:
    for path, what in ((run.build, "Unity build"), (run.python, "Python"), (run.policy, "policy")):
        if path and not path.exists():
            raise PaintoverError(f"There is no {what} at {path}. Check the path.")
    script = read_scenario_file(run.scenario)
    record: list[str | Path] = ["record", run.scenario, "-o", run.output, "--play", "--engine", "unity"]
    record += [
        "--address",
        ANY_LOCAL_PORT,
        "--clips",
        str(run.clips or script.clips),
        "--timeout",
        str(2 * run.timeout_s),
    ]
    with ExitStack() as running:
        recorder = _start(running, [sys.executable, "-X", "utf8", "-m", "paintover", *record], stdout=subprocess.PIPE)
        assert recorder.stdout is not None
        ready = re.search(r"tcp://[\d.]+:\d+", recorder.stdout.readline())
        if ready is None:
            raise PaintoverError("The recorder did not start. Its message is above.")
        scenario = script.clip(0)
        handshake = {"address": ready.group(), "scenario": scenario.model_dump_json(), "seed": scenario.seed}
        settings = {"build": str(run.build.absolute()), "timeout_s": run.timeout_s, "handshake": handshake}
        settings["policy"] = run.policy and str(run.policy.absolute())
        driver = _start(running, [run.python, DRIVER], stdin=subprocess.PIPE)
        driver.communicate(json.dumps(settings))
        # Once the build has been briefed, the recorder sees it leave, and keeps what was played.
        if driver.returncode not in (0, _LEFT_MIDWAY):
            raise PaintoverError("Nothing was recorded. The message above says why.")
        for line in recorder.stdout:
            print(line, end="", flush=True)
        if recorder.wait() or driver.returncode:
            raise PaintoverError("The recording ended early. The messages above say why.")


def _start(
    running: ExitStack, command: list[str | Path], stdin: int | None = None, stdout: int | None = None
) -> "subprocess.Popen[str]":
    process = running.enter_context(subprocess.Popen(command, stdin=stdin, stdout=stdout, encoding="utf-8"))
    running.callback(process.terminate)
    return process
