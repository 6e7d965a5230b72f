from dataclasses import replace

import numpy as np
import pytest
from helpers import difference
from paintover import PaintoverError
from paintover.cli.main import app
from paintover.clips.clip import Clip, find_clips
from paintover.clips.validation.validate import validate
from paintover.core.frame import Class
from pass_files import normals_of, walk, write_plain, write_unreal
from training_helpers import train

WALK = walk(8)


def run_import(source, output, *more):
    app(["import", str(source), "-o", str(output), "--shortest", "6", *more], standalone_mode=False)


def test_passes_become_an_exact_clip_that_validates_and_trains(tmp_path):
    run_import(write_unreal(tmp_path / "shot", WALK), tmp_path / "out", "--fps", "30")
    (clip,) = map(Clip, find_clips(tmp_path / "out"))
    assert validate(clip).passed and (clip.manifest.fps, clip.manifest.engine) == (30, "unreal")
    for frame, target, true in zip(clip.frames(labels=True), clip.pictures("target.mp4"), WALK, strict=True):
        assert difference(target, true.color) < 2 and np.ptp(frame.color, axis=2).max() < 4
        assert np.allclose(frame.depth_m, true.depth_m, rtol=2e-3) and "SM_Door2" in frame.part_names
        assert np.allclose(frame.normals, normals_of(true), atol=0.02)
        assert ((frame.classes == Class.SKY) == (true.classes == Class.SKY)).all()
    assert next(clip.frames()).normals is None
    assert train(tmp_path / "out", tmp_path / "style", steps=1)


def test_an_import_resumes_shrinks_and_notices_a_changed_frame(tmp_path, capsys):
    source, output, options = (
        write_plain(tmp_path / "shot", WALK),
        tmp_path / "out",
        ("--frames", "6", "--size", "72x64"),
    )
    run_import(source, output, *options)
    assert "frames 6 to 7: it has 2 frames" in capsys.readouterr().out
    (clip,) = map(Clip, find_clips(output))
    assert clip.size == (90, 50) and next(clip.frames()).camera.fx == pytest.approx(WALK[0].camera.fx * 90 / 128)
    run_import(source, output, *options)
    assert "done " in capsys.readouterr().out
    write_plain(source, [WALK[0], replace(WALK[1], color=WALK[1].color // 2), *WALK[2:]])
    with pytest.raises(PaintoverError, match=r"The passes changed.*--force"):
        run_import(source, output, *options)


def test_colour_that_is_upside_down_fails_validation(tmp_path):
    source = write_plain(tmp_path / "shot", [replace(frame, color=frame.color[::-1]) for frame in WALK])
    with pytest.raises(PaintoverError, match="target is upside down"):
        run_import(source, tmp_path / "out")


def test_a_dry_run_writes_nothing_and_a_video_among_passes_is_named(tmp_path, caplog):
    (write_plain(tmp_path / "shot", WALK) / "preview.mp4").touch()
    run_import(tmp_path / "shot", tmp_path / "out", "--dry-run")
    assert "preview.mp4" in caplog.text and not (tmp_path / "out").exists()
