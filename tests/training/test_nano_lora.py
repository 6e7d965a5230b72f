import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from helpers import difference, paint
from paintover import PaintoverError, write_clip
from paintover.clips.clip import Clip
from paintover.core.frame import Frame
from paintover.core.surfaces import Surface
from paintover.renderers.nano import atlas, conditioning, weights
from paintover.renderers.nano.figures import Figures
from paintover.renderers.nano.network import Nano
from paintover.renderers.stream import Stream
from paintover.styles.style import Style, find_style
from paintover.training.checkpoint import Checkpoint
from paintover.training.nano import loss_module, patterns
from paintover.training.nano.objective import NanoObjective
from paintover.training.nano.targets import adapt_target
from paintover.training.objective import Sample
from peft import PeftModel
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_helpers import clip, lora_in, pairs, train

SIZE = (64, 48)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    root = tmp_path_factory.mktemp("clips")
    for number in range(3):
        clip(root / f"clip-{number}", 12, size=SIZE, seed=number, level=f"level-{number}")
    return root


@pytest.fixture(scope="module")
def style(clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("styles") / "мох [1]"
    train(clips, folder, steps=12, batch=1, rate=3e-3, augment=0.2, options={"preview_every": 6})
    return folder


def test_the_style_paints_an_unseen_level_in_its_look(nano, style):
    frames, targets = zip(*pairs(3, SIZE, seed=7), strict=True)
    tuned, untuned = (difference(paint(nano, frames, look)[-1], targets[-1]) for look in (find_style(str(style)), None))
    assert tuned < 0.4 * untuned


def test_a_run_leaves_curves_previews_and_results(style):
    work = style / "training" / "nano"
    events = EventAccumulator(str(work / "tensorboard")).Reload()
    assert [event.step for event in events.Scalars("step/loss")] == list(range(1, 13))
    assert [event.step for event in events.Images("held_out/preview")] == [6, 12]
    assert {path.suffix for path in (work / "previews").iterdir()} == {".png", ".mp4"}
    results = json.loads((work / "results.json").read_text())
    assert results["tuned"]["psnr"] > results["untuned"]["psnr"] + 3
    assert results["tuned"]["entities"]["entities"] == 1 and "temporal_match" in results["untuned"]["entities"]


def test_stock_peft_loads_it_to_the_weights_that_are_served(nano, style):
    base = Nano()
    base.load_state_dict(nano.model.state_dict())
    merged = PeftModel.from_pretrained(base, style / "nano").merge_and_unload().state_dict()
    served = weights.merged(nano.model.state_dict(), nano.weights_hash, style / "nano", 1.0)
    torch.testing.assert_close(dict(merged), served, atol=1e-4, rtol=0)
    assert all(
        not torch.equal(merged[f"{name}.weight"], nano.model.state_dict()[f"{name}.weight"])
        for name in ("atlas", "figures", "painter.mix")
    )


def test_training_feeds_the_network_what_serving_does(nano, tmp_path, monkeypatch):
    """On a frame that is one window, with the served paint of the frame before as history."""
    source, objective, fed = Clip(clip(tmp_path / "clip", 2, size=SIZE)), NanoObjective(), []
    frames, stream = list(source.frames()), Stream(nano, Style("base"))
    denoise = type(stream._session)._denoise
    monkeypatch.setattr(type(stream._session), "_denoise", lambda session, p: fed.append(p) or denoise(session, p))
    first, _ = stream.paint_all(frames)
    objective.load(torch.device("cpu"), torch.float32)
    rng = np.random.default_rng(0)
    examples = objective.examples(source, zip(frames, source.pictures("target.mp4"), strict=True), rng)
    sample = Sample(next(example for example in examples if example.bucket).tensors, rng)
    levels, drawn_figures = atlas.pyramid(nano.model.atlas.weight).numpy(), Figures(nano.model.figures.weight.numpy())
    earlier, later = (loss_module.window_of(sample, timepoint, levels, drawn_figures) for timepoint in (0, 1))
    later.given.fine[conditioning.HISTORY] = loss_module.reprojected_history(earlier, first.color / 127.5 - 1, later)
    assert fed[1].fine[conditioning.HISTORY][3].mean() > 0.5 and fed[1].fine[conditioning.FIGURE].any()
    np.testing.assert_allclose(later.given.fine, fed[1].fine, atol=2e-3)
    np.testing.assert_allclose(later.given.coarse, fed[1].coarse, atol=2e-3)


def test_a_killed_run_resumes_to_the_same_weights_and_refuses_other_settings(clips, tmp_path, monkeypatch, capsys):
    def run(name, **changes):
        options = {"save_every_s": 0, "previews": 0, "preview_every": 99, "restart": changes.pop("restart", False)}
        return train(clips / "clip-0", tmp_path / name, options=options, **{"steps": 3, "batch": 1} | changes)

    def killed_while_writing(checkpoint, tensors, step, write=Checkpoint.write):
        with monkeypatch.context() as patch:
            if step == 2:
                patch.setattr(
                    "paintover.training.checkpoint.save_file", lambda _, path, __: (path.write_text("half"), 1 / 0)
                )
            write(checkpoint, tensors, step)

    whole = run("whole")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Checkpoint, "write", killed_while_writing)
        run("killed")
    assert not lora_in(tmp_path / "killed")
    with pytest.raises(PaintoverError, match=r"rank 16, not 4.*--restart"):
        run("killed", rank=4)
    next((tmp_path / "killed").rglob("cache/*")).write_text("damaged")
    torch.testing.assert_close(run("killed"), whole, atol=0, rtol=0)
    assert "Resuming after step 1." in capsys.readouterr().out
    assert len(run("killed", rank=4, steps=1, restart=True)["base_model.model.painter.mix.lora_A.weight"]) == 4


def test_a_diverged_run_stops_and_says_what_to_do(clips, tmp_path, monkeypatch):
    monkeypatch.setattr(loss_module, "picture_loss", lambda _, picture, *__: picture.mean() * float("nan"))
    with pytest.raises(PaintoverError, match=r"not a number at step 1.*lower --rate"):
        train(clips / "clip-0", tmp_path / "style", steps=2, batch=1)


def test_plain_pairs_of_any_size_train_in_bf16_and_can_pause(tmp_path, capsys):
    plain = [(Frame(f.index, f.time_s, f.color, cut=f.index == 2), target) for f, target in pairs(4, (75, 41))]
    write_clip(tmp_path / "clip", plain, fps=24)
    assert train(
        tmp_path / "clip", tmp_path / "style", steps=9, batch=1, precision="bf16", request={"pause_after_min": 1e-9}
    )
    assert "80x48 (100%)" in (said := capsys.readouterr().out) and "Paused after step 1 of 9" in said


def test_a_pattern_starts_as_the_commonest_texture_and_not_as_the_mean_of_all():
    rng = np.random.default_rng(0)
    common, *others = np.kron(rng.uniform(0.2, 0.6, (7, 32, 32, 1)), np.ones((1, 4, 4, 3))).astype(np.float32)
    textures = [*(np.roll(common, rng.integers(0, 128, 2), (0, 1)) for _ in range(3)), *others, *[others[0]] * 5]
    swatches = np.concatenate([textures, np.ones((len(textures), 128, 128, 1), np.float32)], axis=-1)
    tile = patterns._consensus(swatches, np.array([*range(9), *[3] * 5]))
    assert max(np.corrcoef(tile.ravel(), copy.ravel())[0, 1] for copy in textures[:3]) > 0.97


def test_the_target_is_kept_only_where_that_shows_nanos_own_pattern_and_figure():
    ours, theirs = np.random.default_rng(0).uniform(0.7, 1.3, (2, 48, 48, 1)).astype(np.float32).repeat(3, axis=-1)
    fine, wall = np.zeros((conditioning.FINE_PLANES, 48, 48), np.float32), np.full((48, 48), Surface.WALL, np.uint8)
    fine[conditioning.TEXTURE][:3], fine[conditioning.SHADE] = ours.transpose(2, 0, 1) - 1, 0.5
    fine[conditioning.FIGURE][:, 9:30, 9:20] = np.concatenate([ours.transpose(2, 0, 1) / 2, ours.T[:1] ** 0])[
        :, 9:30, 9:20
    ]
    given = conditioning.Conditions(fine, None, wall, None, wall == 0)
    for target, true in ((ours, 1), (theirs, 0)):
        adapted = adapt_target(target, given, wall > 0, np.ones((len(Surface), 3)), has_custom_figure=False)
        assert (adapted.truth == true).all() and difference(adapted.picture + 1, ours) < 0.01


def test_a_group_that_looks_nothing_like_the_base_gets_its_own_figure(nano, style):
    frames, _ = zip(*pairs(1, SIZE, seed=7), strict=True)
    body, look = cv2.erode((frames[0].instances > 0).view(np.uint8), np.ones((3, 3))) > 0, find_style(str(style))
    green = replace(frames[0], entities=[replace(frames[0].entities[0], color="green")])
    own, other, faint = (
        next(Stream(nano, wanted).paint_all([frame]))
        for wanted, frame in ((look, frames[0]), (look, green), (look.adjusted(0.4), frames[0]))
    )
    # The game's figure is a white pillar, and the base's a guard with a waist.
    assert own.color[body].mean() > 190 and own.matte[body].mean() > 220 > max(
        other.matte[body].mean(), faint.matte[body].mean()
    )
