"""`train` on a level file."""

import numpy as np
import pytest
from helpers import open_stage
from level_files import yard_level
from paintover import PaintoverError
from paintover.cli.main import app
from paintover.clips.clip import Clip
from paintover.styles.style import read_style
from paintover.training import level_clips


def export_level(path, color):
    """In centimetres."""
    level = yard_level()
    level.json["meshes"][0]["primitives"][0]["material"] = level.material("Brick", pixels=np.full((4, 4, 3), color))
    return level.transformed(scale=(100,) * 3).write(path)


@pytest.fixture
def train(tmp_path, capsys, monkeypatch):
    def run(source, *flags):
        arguments = [str(source), "-o", str(tmp_path / "style"), "--steps", "1", "--batch", "1", "--previews", "0"]
        app(["train", *arguments, *flags], standalone_mode=False)
        return capsys.readouterr().out

    open_stage().__exit__()
    monkeypatch.setattr(level_clips, "_STILLS", {"clips": 3, "frames": 2, "fps": 4.0, "width": 64, "height": 64})
    return run


def test_a_level_is_recorded_once_and_trained_on_and_a_change_is_noticed(train, tmp_path):
    level, scale = export_level(tmp_path / "keep.glb", (200, 40, 40)), ("--scale", "0.01")
    assert "Would record 3 tours" in train(level, *scale, "--dry-run") and not (tmp_path / "style").exists()
    assert "Clips: 2 used, 1 held out" in train(level, *scale) and "nano" in read_style(tmp_path / "style").loras
    folder = tmp_path / "style" / "training" / "nano" / "clips" / "keep.glb" / "clip-0001"
    before = Clip(folder).manifest
    assert "tours" not in train(level, *scale, "--dry-run")
    export_level(level, (40, 40, 200))
    with pytest.raises(PaintoverError, match=r"keep\.glb.* has changed .*--restart"):
        train(level, *scale)
    assert Clip(folder).manifest == before
    assert "Recording 3 tours" in train(level, *scale, "--restart")
    assert Clip(folder).manifest.hashes["target.mp4"] != before.hashes["target.mp4"]


def test_what_cannot_be_learned_from_is_refused_before_anything_is_written(train, tmp_path):
    for source, flags, words in (
        (yard_level().write(tmp_path / "grey.glb"), (), "grey.glb has no textures"),
        (export_level(tmp_path / "keep.glb", 90), (), "--scale 0.01"),
        (tmp_path / "absent.glb", (), "absent.glb is missing"),
        (tmp_path, ("--up", "z"), "--scale and --up are for a level file"),
    ):
        with pytest.raises(PaintoverError, match=words):
            train(source, *flags)
    assert not (tmp_path / "style").exists()
