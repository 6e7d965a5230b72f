"""The real game, without a window."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from paintover.clips.clip import Clip
from paintover.clips.validation.validate import validate
from paintover.history.reproject import correspond


@pytest.fixture
def doom(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "sample_projects" / "doom")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("doom")


def test_depth_is_in_the_metres_that_the_camera_moves_in(doom):
    """Scenery must land on itself when it is reprojected by the game's own camera positions."""
    blockout = importlib.import_module("blockout")
    with doom.running(1, weapon=False) as game:
        level = doom.Level(game)
        before = doom.capture(state := game.get_state(), level, 0)
        game.make_action([30, 1, 0, 0], 12)
        after = doom.capture(game.get_state(), level, 1)
    assert np.linalg.norm((after.camera.world_from_camera - before.camera.world_from_camera)[:3, 3]) > 0.7
    solid = np.isfinite(after.depth_m)
    found = [
        correspond(k * after.depth_m, after.camera, k * before.depth_m, before.camera, solid)[1].mean()
        for k in (1, 1.25)
    ]
    assert found[0] > 0.8 and found[0] > found[1] + 0.2
    near = (state.labels_buffer < 2) & (state.depth_buffer < blockout.SATURATED) & (before.instances == 0)
    offsets = np.where(state.labels_buffer, blockout.FLAT_OFFSET, blockout.WALL_OFFSET)
    misses = np.abs(before.depth_m / blockout.UNIT_M - blockout.STEP * state.depth_buffer - offsets)[near]
    assert np.quantile(misses, 0.95) < 0.6 * blockout.STEP


def test_it_records_pairs_that_pass_validation_and_leaves_nothing_else(doom, tmp_path):
    doom.record(tmp_path / "clips", [2], 1, 4, 0)
    clip = Clip(tmp_path / "clips" / "map02-0")
    assert clip.target and validate(clip).passed and any(record.box for line in clip.records() for record in line)
    assert [path.name for path in tmp_path.iterdir()] == ["clips"]


def test_it_plays_through_a_backend(doom, nano_address):
    import pygame

    doom.play(nano_address, "neon", 1, 2, "exact")
    grey, paint = np.split(pygame.surfarray.array3d(pygame.display.get_surface()).astype(int), 2)
    pygame.quit()
    assert np.median(np.ptp(grey, axis=2)) == 0 and paint[..., 2].mean() > paint[..., 1].mean() + 5
