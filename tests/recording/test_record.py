import json
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
import zmq
from helpers import bare, noise_frame, open_stage
from paintover import Client, PaintoverError, read_clip
from paintover.cli.commands.record import validate as validate_clips
from paintover.clips.clip import Clip
from paintover.clips.scenarios.spec import Scenario
from paintover.recording.connection import Connection
from paintover.recording.director import Director
from paintover.recording.planning import RecordOptions, jobs_of
from paintover.recording.play import Play
from paintover.recording.sandbox_host import SandboxHost
from paintover.wire import recording_messages as d
from paintover.wire.addresses import ANY_LOCAL_PORT
from paintover.wire.frames import write_frame
from scenario_helpers import recorded, scenario_file

SCENARIO = """
frames = 6
width = 96
height = 64
level = "yard"
level_seed = 2002
[[group]]
name = "raiders"
count = [2, 6]
asset = "/Game/Raider"
schedule = [{ at_s = 0.1, add = 1 }]
"""


def records(folder):
    return (folder / "entities.jsonl").read_bytes()


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("batch"), SCENARIO, clips=3)


def test_a_clip_has_its_files_and_its_counts(tmp_path, caplog):
    folder = recorded(tmp_path, "materials = true" + SCENARIO, name="клип [1] 片段")
    names = {"clip.json", "blockout.mp4", "target.mp4", "caption.txt", "sheet.png", "validation.json", "entities.jsonl"}
    assert names | {"depth_m.stream", "albedo.stream", "target_depth_m.stream"} <= {p.name for p in folder.iterdir()}
    counts = [len(json.loads(line)["entities"]) for line in records(folder).splitlines()]
    assert counts == [counts[0]] * 3 + [counts[0] + 1] * 3
    assert caplog.text.count("The sandbox has no asset '/Game/Raider'") == 1
    validate_clips(folder)


def test_a_clip_alone_equals_itself_in_a_batch(batch, tmp_path):
    alone = recorded(tmp_path, SCENARIO, clips=9, only=2)
    assert [path.name for path in alone.iterdir()] == ["clip-0002"]
    assert records(alone / "clip-0002") == records(batch / "clip-0002") != records(batch / "clip-0001")


def test_a_killed_run_leaves_whole_clips_and_resumes(batch, tmp_path):
    out, path = tmp_path / "clip", scenario_file(tmp_path, SCENARIO)
    with subprocess.Popen([sys.executable, "-m", "paintover", "record", path, "-o", out, "--clips", "3"]) as run:
        while not list(out.glob(".clip-0001.*.partial/entities.jsonl")):
            assert run.poll() is None
            time.sleep(0.005)
        run.kill()
    assert [path.name for path in out.glob("clip-*")] == ["clip-0000"]
    written = (out / "clip-0000" / "clip.json").stat().st_mtime_ns
    recorded(tmp_path, SCENARIO, clips=3)
    assert sorted(path.name for path in out.iterdir()) == ["clip-0000", "clip-0001", "clip-0002"]
    assert (out / "clip-0000" / "clip.json").stat().st_mtime_ns == written
    assert records(out / "clip-0001") == records(batch / "clip-0001")


def test_nothing_of_the_users_is_overwritten(batch, tmp_path):
    (tmp_path / "clip").mkdir()
    (tmp_path / "clip" / "notes.txt").write_text("mine")
    with pytest.raises(PaintoverError, match="exists and is not a clip"):
        recorded(tmp_path, SCENARIO)
    with pytest.raises(PaintoverError, match="a clip of other settings"):
        recorded(batch.parent, "seed = 1" + SCENARIO, clips=3)


@pytest.mark.parametrize(
    ("keys", "words"),
    [('level = "twon"', "scenario.toml: level.*Did you mean 'town'"), ('level = "a.glb"', "does not exist")],
)
def test_an_engines_refusal_ends_the_run(tmp_path, keys, words):
    with pytest.raises(PaintoverError, match=words):
        recorded(tmp_path, SCENARIO.replace('level = "yard"', keys))
    assert [path.name for path in tmp_path.iterdir()] == ["scenario.toml"]


def engine(address, meddle):
    """The sandbox behind a bare socket. `meddle` may change each take, and ends the session by returning None."""
    with bare(address, mode="record") as link, closing(SandboxHost()) as host:
        while (message := link.receive())["type"] != "finish":
            if answer := host.answer(d.TO_ENGINE.validate_python(message)):
                header, parts = json.loads(answer[0]), answer[1:]
                if header["type"] == "take" and (parts := meddle(header, parts)) is None:
                    return None
                link.send(header, *parts)
        return message


def directed(tmp_path, *meddlers):
    """Record one clip from these engines in turn, and return the recorder's last words."""
    (job,) = jobs_of(scenario_file(tmp_path, "orbit_deg_s = 60" + SCENARIO), RecordOptions(tmp_path / "clip"))
    open_stage().__exit__()
    with ThreadPoolExecutor(1) as pool, Connection(ANY_LOCAL_PORT, None, 60) as connection:
        runs = [pool.submit(engine, connection.address, meddle) for meddle in meddlers]
        Director(connection).record(job)
    return runs[-1].result()


def test_a_restarted_slow_engine_gives_the_same_clip(tmp_path_factory):
    def slowly(header, parts):
        time.sleep(0.05)
        return parts

    plain, broken = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("broken")
    assert "fault" not in directed(plain, lambda header, parts: parts)
    directed(broken, lambda header, parts: None if header["index"] == 4 else parts, slowly)
    assert records(plain / "clip") == records(broken / "clip")


def skip_a_frame(header, parts):
    header["index"] += header["index"] >= 2
    return parts


def nudge(header, parts):
    header["entities"][0]["world_from_entity"][7] -= 0.1
    return parts


def no_target(header, parts):
    del header["target"]
    return parts


@pytest.mark.parametrize(
    ("meddle", "words"),
    [(skip_a_frame, "frame 2 was due"), (nudge, "entity 1 away from its tick's pose"), (no_target, "has no target")],
)
def test_a_disobedient_engine_is_stopped(tmp_path, meddle, words):
    with pytest.raises(PaintoverError, match=words):
        directed(tmp_path, meddle)
    assert [path.name for path in tmp_path.iterdir()] == ["scenario.toml"]


def test_a_clip_that_fails_validation_is_set_aside(tmp_path):
    def flipped_color(header, parts):
        header["color"]["row_order"] = "bottom_first"
        return parts

    with pytest.raises(PaintoverError, match="color is upside down"):
        directed(tmp_path, flipped_color)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clip.rejected", "scenario.toml"]


def test_the_recorder_turns_away_what_it_cannot_use():
    with Connection(ANY_LOCAL_PORT, "secret", 60) as connection:
        waiting = threading.Thread(target=connection.await_engine)
        waiting.start()
        for hello, code in (
            ({"mode": "record"}, "token"),
            ({"token": "secret"}, "invalid"),
            ({"protocol": 9}, "protocol"),
        ):
            with bare(connection.address, **hello) as link:
                assert link.welcome["code"] == code
        with bare(connection.address, mode="record", token="secret") as link:
            assert link.welcome["renderer"] == "recorder"
        waiting.join()
    with (
        pytest.raises(PaintoverError, match="No engine connected"),
        Connection(ANY_LOCAL_PORT, None, 0.1) as connection,
    ):
        connection.await_engine()


def played(folder, player, most_clips=None):
    with ThreadPoolExecutor(1) as pool, Connection(ANY_LOCAL_PORT, None, 60, any_mode=True) as connection:
        run = pool.submit(player, connection.address)
        play = Play(connection, Scenario(frames=4, width=64, height=64), most_clips, None)
        clips = list(play.clips(folder, lambda: None))
    assert not play.fault
    return clips, run.result()


def test_a_clients_play_is_kept_with_its_inputs_and_replays(tmp_path, caplog):
    sizes = {0: 40, 1: 40, 2: 40, 3: 40, 4: 40, 7: 40, 8: 64}
    frames = [noise_frame(n, (side, 24), player_input={"jump": n}) for n, side in sizes.items()]

    def player(address):
        with Client(address) as client:
            return [reply.status for reply in client.stream(frames)]

    clips, statuses = played(tmp_path, player)
    assert statuses == ["unpainted"] * 7 and "left out 2 frames" in caplog.text
    assert [[frame.player_input["jump"] for frame in read_clip(clip)] for clip in clips] == [[0, 1, 2, 3], [4, 7], [8]]
    assert [frame.time_s for frame in read_clip(clips[1])] == pytest.approx([0, 3 / 24])


def test_free_play_steps_an_engine_until_it_leaves(tmp_path):
    def player(address):
        with bare(address, [(zmq.LINGER, 2000)], mode="record", client="game") as link:
            while (message := link.receive())["type"] != "tick" or message["index"] < 6:
                if message["type"] == "roll":
                    roll = message
                elif message["type"] == "tick":
                    header, color = write_frame(replace(noise_frame(message["index"], (64, 64)), player_input={"x": 1}))
                    take = {"type": "take", "clip": message["clip"], "target": {"part": 1, "format": "rgb8"}}
                    link.send(json.loads(header) | take, color)
            link.send({"type": "bye"})
            return roll

    clips, roll = played(tmp_path, player)
    assert roll["free_play"] and [(c.manifest.frames, c.manifest.engine, bool(c.target)) for c in map(Clip, clips)] == [
        (4, "game", True),
        (2, "game", True),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="a child process cannot be sent Ctrl-C alone")
def test_ctrl_c_keeps_the_play_so_far(tmp_path):
    command = [sys.executable, "-m", "paintover", "record", "--play", "-o", tmp_path, "--address", ANY_LOCAL_PORT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        with Client(re.search(r"tcp://[\d.]+:\d+", run.stdout.readline()).group()) as client:
            assert len(list(client.stream(map(noise_frame, range(5))))) == 5
            run.send_signal(signal.SIGINT)
            with pytest.raises(PaintoverError, match="The recording has ended"):
                client.receive(timeout_s=30)
        assert run.wait() == 0
    assert len(list(read_clip(tmp_path / "clip-0000"))) == 5
