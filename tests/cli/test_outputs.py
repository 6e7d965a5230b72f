"""A command replaces its own unchanged output, anything else only with --force, and never an input."""

import json
import os
import shutil
import subprocess
import sys
import typing

import av
import cv2
import pytest
import typer.main
from helpers import noise_frame, open_stage, quick_negative
from paintover import PaintoverError, read_clip, write_clip
from paintover.cli.main import app
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video
from paintover.renderers import batch
from paintover.scoring import suite as scoring_suite
from paintover.serving import demo
from paintover.serving.snapshots import repainting
from paintover.serving.snapshots.store import Provenance, SnapshotStore, StyleValues
from paintover.styles.style import Library
from PIL import Image
from scenario_helpers import scenario_file
from training_helpers import clip, pairs


def run(command, *more):
    app([*command.split(), *more], standalone_mode=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    root, frame = tmp_path_factory.mktemp("inputs"), noise_frame()
    clip(root / "clip", 12, size=(64, 48))
    write_video(root / "video.mp4", steady_layout((40, 24), 24), [Picture(frame.color, n, 1) for n in range(2)])
    origin = Provenance(client="", renderer="nano", base_sha256="", seed=0, style=StyleValues.of(Library().get(None)))
    SnapshotStore(root / "shots").add(frame, frame.color, origin).folder.rename(root / "shots" / "one")
    return root


@pytest.fixture(autouse=True)
def loads(inputs, tmp_path, monkeypatch):
    """The renderers that were loaded, which is where slow work begins."""
    names = []
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for module in (batch, repainting, scoring_suite):
        monkeypatch.setattr(module, "load_renderer", lambda name, **_: names.append(name) or quick_negative())
    monkeypatch.setattr(demo, "ready_renderer", batch.load_renderer)
    return names


@pytest.fixture
def refused(loads, tmp_path):
    def check(said, command, *more):
        before = contents(tmp_path), len(loads)
        with pytest.raises(PaintoverError, match=said):
            run(command, *more)
        assert (contents(tmp_path), len(loads)) == before

    return check


@pytest.mark.parametrize(
    ("command", "name"),
    [("render video.mp4 -o", "out.mp4"), ("render clip -o", "out.MOV"), ("render video.mp4 -o", "out.mkv"),
     ("repaint shots/one -o", "out.png"), ("sheet shots --style ink -o", "out.png"),
     ("sheet shots --style ink -o", "out.html"), ("score clip clip/target.mp4 --report", "out.html"),
     ("train-detector clip --steps 1 -o", "out.safetensors")],
)  # fmt: skip
def test_a_file_is_replaced_only_if_it_is_as_the_command_left_it(command, name, refused, tmp_path):
    (output := tmp_path / name).write_text("mine")
    refused(f"{name} exists.*--force", command, name)
    run(command, name, "--force")
    run(command, name)
    edited = bytearray(output.read_bytes())
    edited[len(edited) // 2] ^= 1
    output.write_bytes(edited)
    refused("has changed since", command, name)
    refused("video.mp4, which is not a folder", command, f"video.mp4/{name}")


def test_a_marked_png_is_valid_and_another_commands_is_not_replaced(refused):
    run("repaint shots/one -o out.png")
    with Image.open("out.png") as picture:
        picture.verify()
    refused("not marked by `paintover sheet`", "sheet shots -o out.png")


def test_an_edit_that_keeps_a_videos_metadata_makes_it_the_users(refused):
    run("render video.mp4 -o out.mp4")
    with av.open("out.mp4") as source, av.open("cut.mp4", "w") as cut:
        cut.metadata.update(source.metadata)
        packet = next(source.demux())
        packet.stream = cut.add_stream_from_template(packet.stream)
        cut.mux(packet)
    refused("cut.mp4 exists and has changed", "render video.mp4 -o cut.mp4")


def test_a_recordings_files_are_not_renders_own(refused):
    refused("target.mp4 exists", "render clip/blockout.mp4 -o clip/target.mp4")


def test_not_even_force_replaces_an_input(refused, tmp_path):
    run("repaint shots/one -o art.png")
    (tmp_path / "mine.toml").write_text('extends = "ink"\nreference = "art.png"')
    refused("being read", "repaint shots/one --style mine.toml -o art.png")
    os.link("video.mp4", "same.mp4")
    for command in ("render video.mp4 -o same.mp4", "render clip -o clip/target.mp4", "render . -o clip"):
        shutil.copy("video.mp4", "target.mp4")
        refused("being read", command, "--force")
    refused("being read", "sheet shots --style mine.toml -o art.png --force")


def test_a_batch_is_refused_before_its_first_item(refused, tmp_path):
    run("render . -o paint")
    run("render . -o paint")
    (tmp_path / "paint" / "video.mp4").write_text("mine")
    refused("video.mp4 exists", "render . -o paint")
    run("render . -o paint --skip-existing")
    assert (tmp_path / "paint" / "video.mp4").read_text() == "mine"


def test_the_demo_replaces_only_a_demo(refused, tmp_path):
    refused("video.mp4 exists", "demo --frames 1 -o video.mp4")
    for force in (True, False):
        demo.run_demo(tmp_path / "video.mp4", 1, "nano", force=force)


def test_buffers_replace_their_own_pictures_and_keep_the_users_files(refused, tmp_path):
    run("buffers video.mp4 -o out")
    (notes := tmp_path / "out" / "depth" / "notes.txt").write_text("mine")
    cv2.imwrite("one.png", noise_frame(size=(64, 32)).color)
    run("buffers one.png -o out")
    assert sorted(path.name for path in notes.parent.iterdir()) == ["000000.png", "notes.txt"]
    shutil.copy("one.png", "out/albedo/000000.png")
    refused("000000.png is not as", "buffers video.mp4 -o out")
    refused("being read", "buffers out/albedo/000000.png -o out --force")
    refused("holds other files", "buffers video.mp4 -o clip")
    run("buffers one.png -o out --force")
    assert notes.read_text() == "mine"


def test_a_suite_spares_videos_that_were_painted_elsewhere(loads, tmp_path):
    def suite(**options):
        scoring_suite.run_suite(tmp_path / "out", "nano", None, "sandbox", suite=tmp_path, **options)

    open_stage().__exit__()
    keys = 'frames = 12\nwidth = 96\nheight = 64\nsize_px = 30\nlevel = "yard"\n[[group]]\nname = "a"\nmove = "stand"'
    scenario_file(tmp_path, keys, "one.toml")
    (tmp_path / "out" / "nano").mkdir(parents=True)
    shutil.copy("video.mp4", "out/nano/one-0.mp4")
    with pytest.raises(PaintoverError, match=r"one-0\.mp4 exists"):
        suite()
    assert not loads and not (tmp_path / "out" / "clips").exists()
    suite(force=True)
    suite()
    assert json.loads((tmp_path / "out" / "nano" / "results.json").read_bytes())["clips"] == 1


def test_write_clip_replaces_a_clip_on_request_and_keeps_other_files(tmp_path):
    (tmp_path / "clip" / "notes.txt").write_text("mine")
    write_clip("clip", pairs(3), fps=24, force=True)
    assert len(list(read_clip("clip"))) == 3 and (tmp_path / "clip" / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "clip" / "target_instances.stream").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_files_get_the_mode_that_the_umask_gives(tmp_path):
    before = os.umask(0o007)
    try:
        run("train-detector clip --steps 1 -o out/detector.safetensors")
        run("train clip --steps 1 --batch 1 -o out/style")
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in contents(tmp_path / "out") if path.name != "lock"} == {0o660}


@pytest.mark.skipif(os.name == "nt", reason="The kill comes from a limit on a file's size")
def test_a_kill_inside_safetensors_leaves_nothing_after_the_next_write(tmp_path):
    script = (
        "import resource, signal, numpy, pathlib, safetensors.numpy as st, paintover.core.files as files\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0)), resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))\n"
        "with files.replacing(pathlib.Path('out/a.safetensors')) as path: st.save_file({'a': numpy.ones(99999)}, path)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode < 0 and contents(tmp_path / "out")
    run("repaint shots/one -o out/b.png")
    assert os.listdir("out") == ["b.png"]  # noqa: PTH208


def test_every_number_has_bounds():
    """`--strength` is checked with the style. `serve` and `demo` check their own."""
    checked = 0
    for name, command in typer.main.get_command(app).commands.items():
        hints = typing.get_type_hints(command.callback.__wrapped__)
        for option in command.params if name not in ("serve", "demo") else ():
            if hints[option.name] in (int, float, int | None, float | None) and option.name != "strength":
                checked += 1
                for value in ("nan", "inf", "-1", 2**63):
                    with pytest.raises(typer.BadParameter) as refusal:
                        command.main([f"{option.opts[0]}={value}"], standalone_mode=False)
                    assert option.opts[0] in refusal.value.format_message(), (name, option.name, value)
    assert checked > 30
