from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import difference, paint
from paintover.renderers.nano import atlas, weights
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.sandbox.tour import DEMO_SEED
from paintover.styles.style import Style

from tools.measurements.quality import HELD_OUT_SEEDS
from tools.recipes import viewpoints
from tools.recipes.nano import Recipe, train
from tools.recipes.train_painter import fit_painter


@pytest.fixture(scope="module")
def work(tmp_path_factory, walk):
    folder = tmp_path_factory.mktemp("run")
    steps = {"figure_steps": 3, "painter_steps": 16, "student_steps": 4, "attack_steps": 2, "control_steps": 4}
    recipe = replace(Recipe().scaled(0), figure_views=13, attack_views=3, shard_size=18, **steps)
    train(recipe, folder, folder / "weights", 1)
    return folder


def test_a_tiny_run_gives_a_base_and_loras_that_paint(work, walk):
    frames, finished = walk
    renderer = NanoRenderer(work / "weights" / weights.BASE_FILE)
    for theme, loras in (("village", {}), ("neon", {"nano": work / "weights" / "neon"})):
        (color,) = paint(renderer, frames[-1:], Style(theme, loras=loras))
        assert difference(color, finished.colors[theme]) < difference(frames[-1].color, finished.colors[theme])


def test_a_tiny_run_keeps_the_teacher_and_gives_the_student_a_branch(work, walk):
    teacher, student = (NanoRenderer(work / name / weights.BASE_FILE) for name in ("teacher", "weights"))
    frame = walk[0][-1]
    assert teacher.weights_hash != student.weights_hash
    day, night = (
        paint(student, [replace(frame, instructions=told)], Style("s"))[0] for told in ({}, {"time": "night"})
    )
    assert night.mean() < day.mean()


def test_a_stopped_run_resumes_to_the_same_weights(work, monkeypatch):
    def fit(name, stop_at=None):
        def advance(step, _):
            if step == stop_at:
                raise KeyboardInterrupt

        return fit_painter([work / "tiles" / "0000.npy"], 6, work / name, torch.device("cpu"), advance).state_dict()

    monkeypatch.setattr("tools.recipes.train_painter._SAVE_EVERY", 2)
    with pytest.raises(KeyboardInterrupt):
        fit("stopped.pt", 5)
    torch.testing.assert_close(fit("stopped.pt"), fit("whole.pt"))


def test_the_atlas_gradient_is_the_lookups_adjoint():
    rng = np.random.default_rng(0)
    levels = atlas.pyramid(torch.randn(atlas.ROWS, atlas.FEATURES)).numpy()
    surface, tint = rng.integers(0, 12, (9, 9), np.uint8), rng.uniform(0.5, 1.5, (12, 3)).astype(np.float32)
    place = np.array([*rng.normal(0, 9, (2, 9, 9)), 10 ** rng.uniform(-3, 1, (9, 9))], np.float32)
    (out, offset, probe), back = rng.normal(size=(3, 4, 9, 9)).astype(np.float32), np.zeros_like(levels)
    atlas.sample(levels, surface, place, tint, out)
    atlas.sample(back, surface, place, tint, offset)
    atlas.scatter(probe, surface, place, tint, back)
    assert ((out - offset) * probe).sum() == pytest.approx((levels * back).sum(), rel=1e-3)


def test_training_never_draws_a_held_out_level():
    assert int(viewpoints.training_level(0).name.split("-")[1]) > max(DEMO_SEED, *HELD_OUT_SEEDS)
