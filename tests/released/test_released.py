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
from safetensors import safe_open
from safetensors.numpy import save_file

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
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PAINTOVER_HOME", str(folder.with_name("home")))
        yield folder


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

    def run(*arguments, fails=False):
        monkeypatch.chdir(stored)
        monkeypatch.setattr(sys, "argv", ["paintover", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            runpy.run_module("paintover", run_name="__main__")
        assert bool(ending.value.code) == fails
        return ending.value.code or capsys.readouterr().out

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


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_paused_run_is_left_as_it_is_with_a_way_on(stored, paintover, tmp_path):
    style = shutil.copytree(stored / "styles" / "dusk", tmp_path / "dusk")
    with safe_open(style / "nano" / "adapter_model.safetensors", "np") as file:
        facts = {"steps": 20, "base weights": file.metadata()["paintover_base_sha256"]}
    (work := style / "training" / "nano").mkdir(parents=True)
    header = json.dumps({"version": 1, "step": 10, "facts": facts})
    save_file({}, work / "checkpoint.safetensors", {"paintover_checkpoint": header})
    before, said = contents(style), paintover("train", "clip", "-o", style, "--steps", "20", fails=True)
    assert "earlier release" in said and "another folder" in said and before.items() <= contents(style).items()


def test_the_trained_style_paints_as_it_did(stored, backend):
    frames, scores, before = list(read_clip(stored / "clip"))[:6], {}, contents(stored / "styles")
    for style in ("dusk", "desert"):
        with Client(backend.address, mode="exact", style=style) as client:
            paint = list(client.stream(frames))[5].color
        scores[style] = psnr(paint, picture(stored / "expected" / "dusk-frame-5.png"))
    assert scores["dusk"] > 26 > scores["desert"] and contents(stored / "styles") == before


def test_the_trained_style_fades_with_its_strength(stored, backend):
    def painted(strength):
        with Client(backend.address, mode="exact", style="dusk", strength=strength) as client:
            return next(client.stream([frame])).color.astype(float)

    frame = next(read_clip(stored / "clip"))
    none, half, full, beyond = map(painted, (0, 0.5, 1, 1.25))
    assert psnr(none, full) < 22 and psnr(half, (none + full) / 2) > 28
    assert psnr(beyond, none) < psnr(full, none) - 1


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
    (file,) = (stored / "memory").glob("*.safetensors")
    with safe_open(file, "np") as memory:  # The pin is of this view, but for the figures and their shadows.
        (pin,) = (sheet["name"] for sheet in json.loads(memory.metadata()["sheets"]) if sheet["pinned"])
        scenery, before = memory.get_tensor(f"{pin}.depths") > 0, file.read_bytes()
    expected = picture(stored / "expected" / "memory-frame-0.png")[scenery]
    with Client(backend.address, mode="exact", style="desert", memory=True) as client:
        assert psnr(next(client.stream([frame])).color[scenery], expected) > 28
    with Client(backend.address, mode="live", style="desert") as client:
        opened = psnr(held_still(client, frame, 0)[scenery], expected)
        client.edit_memory("clear")  # Which only pins survive.
        cleared = psnr(held_still(client, frame, 1_000_000)[scenery], expected)
    with Client(backend.address, mode="live", style="desert", memory=False) as client:
        fresh = psnr(held_still(client, frame, 0)[scenery], expected)
    assert min(opened, cleared) > max(40, fresh + 6) and file.read_bytes() == before


def test_the_snapshot_is_listed_and_repaints(stored, paintover, backend, tmp_path):
    (folder,) = (stored / "snapshots").iterdir()
    shown = picture(folder / "picture.png")
    (listed,) = json.loads(backend.get("/api/snapshots"))
    assert (listed["name"], listed["style"], listed["size"]) == (folder.name, "desert", [*shown.shape[1::-1]])
    np.testing.assert_array_equal(picture(BytesIO(backend.get("/api/snapshot", name=folder.name))), shown)

    paintover("repaint", folder, "-o", tmp_path / "again.png")
    # It is of the clip's first frame. The shipped styles have changed since, so its own picture is no guide.
    with Client(backend.address, mode="exact", style="desert") as client:
        expected = next(client.stream([next(read_clip(stored / "clip"))])).color
    assert psnr(picture(tmp_path / "again.png"), expected) > 36
    on_the_page = picture(BytesIO(backend.get("/api/snapshot", name=folder.name, style="desert")))
    assert psnr(on_the_page, expected) > 26
