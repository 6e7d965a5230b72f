"""Recording again notices a changed level, and destroys nothing unasked."""

import json

import pytest
from helpers import open_stage
from level_files import BOX, GltfWriter
from paintover import PaintoverError
from paintover.cli.main import app
from paintover.clips.clip import Clip
from scenario_helpers import scenario_file

KEYS = 'frames = 2\nwidth = 64\nheight = 64\nlevel = "{}"\n[[group]]\nname = "a"\nmove = "stand"'


def export_level(path, height):
    level, before = GltfWriter(), path.read_bytes() if path.exists() and path.suffix == ".gltf" else None
    level.node(mesh=level.mesh((BOX - (0, 0.5, 0)) * (20, height, 20)))
    level.write(path, "model.bin" if path.suffix == ".gltf" else None)
    if before:  # Only the buffer is to change.
        path.write_bytes(before)


@pytest.fixture
def record(tmp_path, capsys):
    def run(level, *flags):
        path = scenario_file(tmp_path, KEYS.format(level))
        app(["record", str(path), "-o", str(tmp_path / "clip"), *flags], standalone_mode=False)
        return capsys.readouterr().out

    open_stage().__exit__()
    return run


@pytest.mark.parametrize(("level", "changed"), [("model.glb", "model.glb"), ("model.gltf", ".bin")])
def test_a_changed_level_is_noticed(record, tmp_path, level, changed):
    export_level(tmp_path / level, 1)
    record(level)
    assert "already recorded" in record(level)
    (notes := tmp_path / "clip" / "notes.txt").write_text("mine")
    before = Clip(tmp_path / "clip").manifest.hashes
    export_level(tmp_path / level, 2)
    with pytest.raises(PaintoverError, match=f"{changed} changed after the clip.*--force"):
        record(level)
    assert Clip(tmp_path / "clip").manifest.hashes == before
    record(level, "--force")
    assert Clip(tmp_path / "clip").manifest.hashes != before and notes.read_text() == "mine"
    assert "already recorded" in record(level, "--force")


def test_a_clip_with_no_hash_of_its_level_opens_and_is_neither_trusted_nor_replaced(record, tmp_path):
    export_level(tmp_path / "model.glb", 1)
    record("model.glb")
    fields = json.loads((path := tmp_path / "clip" / "clip.json").read_bytes())
    fields.pop("inputs", None)
    path.write_text(json.dumps(fields))
    with pytest.raises(PaintoverError, match=r"which version of model\.glb"):
        record("model.glb")
    assert len(list(Clip(path.parent).frames())) == 2 and json.loads(path.read_bytes()) == fields


def test_a_clip_that_the_user_set_aside_is_kept(record, tmp_path):
    record("yard")
    aside = (tmp_path / "clip").rename(tmp_path / "clip.rejected")
    record("yard")
    assert Clip(aside).manifest == Clip(tmp_path / "clip").manifest
