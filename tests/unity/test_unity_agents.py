"""`paintover agent`, with the real mlagents-envs between it and a stand-in for the build."""

import json
import re
import shlex
import sys

import pytest
from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.recording.ml_agents import AgentRun, record_agent
from unity_host import HERE, PACKAGE
from unity_tools import find_ml_agents, needed

SCENARIO = 'seed = 4294967303\nframes = 6\nwidth = 96\nheight = 64\n[[group]]\nname = "часовые"\n'
POLICY = """
from mlagents_envs.base_env import ActionTuple
calls = []

def act(behavior, steps, spec):
    calls.append(behavior)
    assert len(calls) < {lifetime}, "the policy's own fault"
    return ActionTuple(continuous=-2 * steps.obs[0])
"""


@pytest.fixture
def play(host, tmp_path):
    python, folder = needed(find_ml_agents), tmp_path / "Builds [linux].app"
    folder.mkdir()
    build, notebook = folder / "Game.x86_64", folder / "notes.json"
    build.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [python, HERE / "stand_in_build.py", notebook]))} "$@"\n')
    build.chmod(0o755)
    (tmp_path / "scenario.toml").write_text(SCENARIO, "utf-8")
    channel = re.search(r'Guid\("(.*)"\)', (PACKAGE / "Runtime/Core/Recording/AgentHandshake.cs").read_text()).group(1)

    def run(lifetime=None, has_package=True, python=python):
        notebook.write_text(json.dumps({"host": host, "channel": channel, "has_package": has_package}))
        (tmp_path / "policy.py").write_text(POLICY.format(lifetime=lifetime))
        policy = lifetime and tmp_path / "policy.py"
        record_agent(AgentRun(build, tmp_path / "scenario.toml", tmp_path / "clips", python, policy, 2, 60))
        return json.loads(notebook.read_text())

    return run


def test_an_agent_plays_while_clips_are_recorded(play, tmp_path):
    notes = play(lifetime=10**6)
    assert (notes["seed"], notes["handshake"]["seed"]) == (7, 4294967303) and "-paintover-agent" in notes["argv"]
    assert json.loads(notes["handshake"]["scenario"])["group"][0]["name"] == "часовые"
    if sys.platform == "linux":
        assert notes["listeners"] and set(notes["listeners"]) <= {"0100007F", "0000000000000000FFFF00000100007F"}
    frames = [frame for folder in sorted((tmp_path / "clips").iterdir()) for frame in Clip(folder).frames()]
    assert [frame.player_input for frame in frames] == [{"move_x": -0.5}] * 12
    # One fixed step a frame, at 1 m/s towards Unity's left.
    assert [frame.entities[0].world_from_entity[0, 3] * 24 for frame in frames] == pytest.approx(range(1, 13), abs=0.03)


def test_what_was_played_is_kept_when_the_policy_fails(play, tmp_path, capfd):
    with pytest.raises(PaintoverError, match="ended early"):
        play(lifetime=6)
    assert "the policy's own fault" in capfd.readouterr().err
    assert Clip(tmp_path / "clips" / "clip-0000").manifest.frames == 4


@pytest.mark.parametrize(
    ("fault", "words"),
    [({"has_package": False}, "Add the Paintover package"), ({"python": sys.executable}, "Install mlagents-envs")],
)
def test_a_build_or_python_that_cannot_play_is_named(play, tmp_path, capfd, fault, words):
    with pytest.raises(PaintoverError, match="Nothing was recorded"):
        play(**{key: tmp_path / value if key == "python" else value for key, value in fault.items()})
    assert words in capfd.readouterr().err and not (tmp_path / "clips").exists()
