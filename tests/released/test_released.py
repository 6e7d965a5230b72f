"""What users stored with an earlier release still opens. Only commands, the client and the page's routes are used."""

import json
import runpy
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import ProxyHandler, build_opener

import av
import numpy as np
import pytest
from helpers import open_stage
from paintover import Client, read_clip
from PIL import Image

HERE = Path(__file__).parent
SAMPLES = {"small": HERE / "602e01f", "full-size": HERE.parents[2] / "shared" / "released" / "602e01f"}


@dataclass
class Backend:
    address: str
    page: str

    def get(self, route, **query):
        with build_opener(ProxyHandler({})).open(f"{urljoin(self.page, route)}?{urlencode(query)}") as response:
            return response.read()


@pytest.fixture(scope="module", params=SAMPLES)
def stored(request, tmp_path_factory):
    """A copy, since opening a file may upgrade it."""
    if not (source := SAMPLES[request.param]).is_dir():
        pytest.skip("the full-size samples are not beside this checkout")
    folder = tmp_path_factory.mktemp("released") / "stored"
    shutil.copytree(source, folder)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    for archive in folder.glob("*.zip"):
        shutil.unpack_archive(archive, folder)
    return folder


@pytest.fixture(scope="module")
def backend(stored, nano):
    places = ["--address", "tcp://127.0.0.1:*", "--page", "http://127.0.0.1:*"]
    folders = ["--styles", "styles", "--memory", "memory", "--snapshots", "snapshots"]
    command = [sys.executable, "-m", "paintover", "serve", *places, *folders]
    with subprocess.Popen(command, cwd=stored, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = next(word for line in server.stdout for word in line.split() if word.startswith("http://"))
            yield Backend(next(line for line in server.stdout if "ready" in line).split()[-1], page)
        finally:
            server.terminate()


@pytest.fixture
def paintover(stored, monkeypatch, capsys):
    """Runs a command in the samples' folder and returns what it prints. In this process, torch is loaded already."""

    def run(*arguments):
        monkeypatch.chdir(stored)
        monkeypatch.setattr(sys, "argv", ["paintover", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            runpy.run_module("paintover", run_name="__main__")
        assert not ending.value.code
        return capsys.readouterr().out

    return run


def picture(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


def psnr(a, b):
    return 10 * np.log10(255**2 / (np.mean((a.astype(float) - b) ** 2) + 1e-3))


def test_a_program_of_that_release_runs(stored, backend):
    command = [sys.executable, "client.py", backend.address, "clip"]
    assert subprocess.check_output(command, cwd=stored, text=True, timeout=300) == "ok\n"


def test_the_scenario_records_the_same_play(stored, paintover, tmp_path):
    with open_stage():
        pass
    paintover("record", "scenario.toml", "-o", tmp_path / "again")
    for old, new in zip(read_clip(stored / "clip"), read_clip(tmp_path / "again"), strict=True):
        assert (new.color.shape, new.time_s, new.level) == (old.color.shape, old.time_s, old.level)
        assert [(e.id, e.group, e.color) for e in new.entities] == [(e.id, e.group, e.color) for e in old.entities]
        np.testing.assert_allclose(*([e.world_from_entity for e in f.entities] for f in (new, old)), atol=0.01)


def test_the_clip_validates(paintover):
    assert "clip: passed" in paintover("validate", "clip")


def test_the_clip_renders(stored, paintover, tmp_path):
    paintover("render", "clip", "-o", tmp_path / "out.mp4", "--style", "styles/dusk")
    with av.open(tmp_path / "out.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(frames) == 8 and psnr(frames[5], picture(stored / "expected" / "dusk-frame-5.png")) > 26


def test_the_clip_trains(paintover, tmp_path):
    said = paintover("train", "clip", "-o", tmp_path / "new", "--steps", "1", "--rank", "1", "--batch", "1")
    assert "1 used, 0 held out, 0 dropped" in said
    assert (tmp_path / "new" / "nano" / "adapter_model.safetensors").is_file()


def test_the_trained_style_paints_as_it_did(stored, backend):
    frames, scores = list(read_clip(stored / "clip"))[:6], {}
    for style in ("dusk", "desert"):
        with Client(backend.address, mode="exact", style=style) as client:
            paint = list(client.stream(frames))[5].color
        scores[style] = psnr(paint, picture(stored / "expected" / "dusk-frame-5.png"))
    assert scores["dusk"] > 26 > scores["desert"]


def held_still(client, frame, first_index):
    """The live picture of one view, once the painter has had two turns at it and its paint has faded in."""
    seen, deadline = set(), time.monotonic() + 120
    for count in range(1_000_000):
        assert time.monotonic() < deadline, "the view was never painted"
        client.send(replace(frame, index=first_index + count, time_s=(first_index + count) / 24))
        reply = client.receive(timeout_s=60)
        seen |= {reply.painted_index} if (reply.painted_index or 0) > first_index else set()
        if len(seen) > 1 and reply.index > min(seen) + 24:
            return reply.color
        time.sleep(0.01)


def test_the_memory_shows_its_pinned_scenery(stored, backend):
    frame = next(read_clip(stored / "clip"))
    scenery = frame.instances == 0
    expected = picture(stored / "expected" / "memory-frame-0.png")[scenery]
    with Client(backend.address, mode="live", style="desert") as client:
        opened = psnr(held_still(client, frame, 0)[scenery], expected)
        client.edit_memory("clear")  # Which only pins survive.
        cleared = psnr(held_still(client, frame, 1_000_000)[scenery], expected)
    with Client(backend.address, mode="live", style="desert", memory=False) as client:
        fresh = psnr(held_still(client, frame, 0)[scenery], expected)
    assert min(opened, cleared) > max(36, fresh + 6)


def test_the_snapshot_is_listed_and_repaints(stored, paintover, backend, tmp_path):
    (folder,) = (stored / "snapshots").iterdir()
    shown = picture(folder / "picture.png")
    (listed,) = json.loads(backend.get("/api/snapshots"))
    assert (listed["name"], listed["style"], listed["size"]) == (folder.name, "desert", [*shown.shape[1::-1]])
    np.testing.assert_array_equal(picture(BytesIO(backend.get("/api/snapshot", name=folder.name))), shown)

    paintover("repaint", folder, "-o", tmp_path / "again.png")
    repainted = stored / "expected" / "snapshot-repainted.png"
    expected = picture(repainted) if repainted.exists() else shown
    assert psnr(picture(tmp_path / "again.png"), expected) > 26
    on_the_page = picture(BytesIO(backend.get("/api/snapshot", name=folder.name, style="desert")))
    assert psnr(on_the_page, expected) > 26
