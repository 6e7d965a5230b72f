import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from helpers import difference, noise_frame, open_stage, quick_negative
from paintover import Frame, PaintoverError
from paintover.clips.manifest import Subject
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video
from paintover.core.frame import Class, images_of
from paintover.recording.importing.redrawing import redrawn
from paintover.recording.importing.tracks import Track
from paintover.renderers import batch, sizing
from paintover.renderers.inverse import depth_model, edges, planes, weights
from paintover.renderers.inverse.completion import SceneCompleter
from paintover.renderers.inverse.estimate import Estimate, Inferred
from paintover.renderers.inverse.estimator import Estimator, TemporalFilter
from paintover.renderers.inverse.video_buffers import run_buffers
from paintover.renderers.plain_video import Geometry
from paintover.renderers.pretrained.controls import DepthScale
from paintover.renderers.pretrained.wan import gbuffers
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.tour import tour
from paintover.styles.style import Style
from safetensors.torch import save_file

from tools.measurements.buffer_metrics import COLUMNS, constant_guess, errors_of
from tools.recipes import train_inverse
from tools.recipes.inverse_views import true_blockout, true_finished

SIZE = (250, 140)


@pytest.fixture(scope="module")
def estimator():
    return Estimator()


@pytest.fixture(scope="module")
def truths():
    """One view of a town that training never saw."""
    with open_stage() as stage:
        (shot,) = tour(stage, 202, SIZE, 1, start_s=4)
        return {
            "blockout": true_blockout(stage, shot, BlockoutLook()),
            "finished": true_finished(stage, shot, "village"),
        }


@pytest.fixture
def video(truths, tmp_path):
    pictures = (Picture(frame.color, index, 1) for index, frame in enumerate(truths.values()))
    write_video(tmp_path / "игра.mp4", steady_layout(SIZE, 24), pictures)
    return tmp_path / "игра.mp4"


def scored(guess, frame):
    return dict(zip(COLUMNS, errors_of(guess, images_of(frame)), strict=True))


@pytest.mark.parametrize("kind", ["blockout", "finished"])
def test_the_shipped_model_beats_the_best_constant(estimator, truths, kind):
    frame = truths[kind]
    ours = scored(estimator.estimate(frame.color).buffers(frame.color), frame)
    constant = scored(constant_guess([images_of(frame)]), frame)
    assert ours["AbsRel"] < 0.6 * constant["AbsRel"] and ours["normal deg"] < 0.85 * constant["normal deg"]
    assert ours["classes"] > constant["classes"] + 0.2
    assert kind == "blockout" or ours["albedo dB"] > constant["albedo dB"] + 3


def test_the_measures_on_known_errors(truths):
    frame = truths["finished"]
    near = replace(frame, depth_m=np.where(frame.depth_m < 30, frame.depth_m, np.inf))
    got = scored(images_of(frame) | {"depth_m": 2 * frame.depth_m, "roughness": frame.roughness + 0.25}, near)
    wanted = {"AbsRel": 0, "d<1.25": 1, "AbsRel, m": 1, "<11.25 deg": 1, "classes": 1, "metallic": 0, "roughness": 0.25}
    assert {name: got[name] for name in wanted} == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("size", [(1, 1), (33, 190), (700, 21)])
def test_any_shape_of_picture_gets_whole_buffers(estimator, size):
    color = noise_frame(size=size).color
    for name, image in estimator.estimate(color).buffers(color).items():
        assert image.shape[:2] == size[::-1] and not np.isnan(image).any(), name


def test_coarse_labels_snap_to_the_pictures_edge():
    right = np.tile(np.arange(64) >= 27, (32, 1))
    share = cv2.resize(right.astype(np.float32), (8, 4), interpolation=cv2.INTER_AREA)
    color = np.repeat(np.where(right, 200, 90).astype(np.uint8)[..., None], 3, axis=2)
    assert (edges.likeliest(np.dstack([1 - share, share]), color) != right).sum(axis=1).max() <= 1


def test_the_temporal_filter_follows_motion_and_takes_what_is_new_at_once():
    rng, temporal_filter = np.random.default_rng(0), TemporalFilter()
    scene = cv2.GaussianBlur(rng.integers(0, 256, (72, 200, 3), np.uint8), (0, 0), 1.5)
    values = np.repeat(np.sin(np.arange(100, dtype=np.float32))[None, :, None], 36, axis=0).repeat(2, axis=2)
    for step in range(10):
        picture, true = scene[:, 4 * step :][:, :128].copy(), values[:, 2 * step :][:, :64]
        noisy = Estimate(true + rng.normal(0, 0.3, true.shape).astype(np.float32), np.zeros(3))
        steady = temporal_filter(noisy, picture, 1 / 24)
    assert difference(steady.cells, true) < 0.5 * difference(noisy.cells, true)
    assert difference(temporal_filter(Estimate(true + 5, np.zeros(3)), picture // 4, 1 / 24).cells, true + 5) < 0.01


def test_a_cut_forgets_and_a_still_picture_keeps_its_estimate(estimator, truths):
    color = truths["blockout"].color
    dimmer = cv2.subtract(color, (3, 3, 3))
    frames = [Frame(0, 0, color), Frame(1, 0.04, dimmer), Frame(2, 0.08, dimmer), Frame(3, 0.12, dimmer, cut=True)]
    _, mixed, still, cut = (frame.estimate.cells for frame in estimator.follow(frames))
    assert still is mixed and np.array_equal(cut, estimator.estimate(dimmer).cells) and not np.array_equal(cut, mixed)


def test_nano_takes_an_estimate_that_was_made_before_the_frame_was_padded(nano, truths):
    plain, truth = [Frame(0, 0.0, truths["blockout"].color[:130])], truths["blockout"].classes[:130]
    given = list(Geometry(True).added(plain, nano.spec))
    assert isinstance(given[0], Inferred) and not isinstance(next(Geometry().added(plain, nano.spec)), Inferred)
    padded = (sizing.fitted(frame, sizing.fit_for(frame.size, nano.spec), nano.spec) for frame in plain + given)
    own, taken = (SceneCompleter().complete(frame).frame.classes[:130, :250] for frame in padded)
    assert (taken == truth).mean() > max((own == truth).mean() - 0.1, 0.4)


@pytest.mark.parametrize(
    ("inputs", "inverse", "given"),
    [({"depth_m"}, None, False), ({"depth_m"}, True, True), ({"depth_m", "albedo", "normals"}, None, True)],
)
def test_render_gives_other_renderers_the_buffers_that_they_read(video, monkeypatch, caplog, inputs, inverse, given):
    renderer = quick_negative()
    renderer.spec = replace(renderer.spec, inputs=frozenset(inputs))
    monkeypatch.setattr(batch, "load_renderer", lambda _: renderer)
    batch.run_render(video, video.with_name("out.mp4"), "negative", Style("s"), 0, inverse=inverse)
    frame = renderer.chunks[0][0]
    assert set(images_of(frame)) - {"color"} == (inputs if given else set())
    assert frame.camera is None and "camera" not in caplog.text
    if "normals" in inputs:
        shown = gbuffers.buffers(frame, DepthScale())[gbuffers.ORDER.index("normal")]
        assert difference(shown[-20:, :, 1], 127.5 - 127.5 * frame.normals[-20:, :, 1]) < 1


def test_buffers_are_exported_as_documented(video, truths, tmp_path):
    run_buffers(video, out := tmp_path / "буферы")
    index = json.loads((out / "buffers.json").read_text("utf-8"))
    assert index["version"] == 1 and [f["time_s"] for f in index["frames"]] == pytest.approx([0, 1 / 24], abs=1e-5)
    read = {
        folder.name: cv2.imdecode(np.fromfile(folder / "000001.png", np.uint8), cv2.IMREAD_UNCHANGED)
        for folder in out.iterdir()
        if folder.is_dir()
    }
    guess = {
        "depth_m": np.where(read["depth"], read["depth"] / 100, np.inf),
        "normals": (read["normals"][..., ::-1] / 127.5 - 1) * (1, -1, -1),
        "classes": read["classes"],
        "albedo": read["albedo"][..., ::-1],
        **{name: read[name] / 255 for name in ("metallic", "roughness")},
    }
    got = scored(guess, truths["finished"])
    assert got["AbsRel, m"] < 0.5 and got["<30 deg"] > 0.45 and got["albedo dB"] > 18 and got["roughness"] < 0.2, got


def test_an_imported_blockout_has_the_footages_scenery(estimator, truths):
    footage = truths["finished"]
    x, y, width, height = cv2.boundingRect((footage.instances == 1).view(np.uint8))
    subject = Subject(name="hero", kind="character", color="blue", shape="box")
    tracks = [Track(1, subject, 0, np.array([(x, y, x + width, y + height)], float))]
    (bare,), (built,) = (
        redrawn([footage.color], tracks, {"blue": "box"}, 24, estimates)
        for estimates in ([], [estimator.estimate(footage.color)])
    )
    assert (built.classes == footage.classes).mean() > max(0.6, (bare.classes == footage.classes).mean() + 0.2)
    assert (built.instances == 1).sum() > 0.7 * width * height and (built.depth_m > 0).all()
    assert np.array_equal(np.isin(built.classes, planes.ACTORS), built.instances > 0)
    assert np.ptp(built.color[built.classes == Class.WALL], axis=1).max() == 0


def test_a_transformers_depth_model_gives_the_shape_and_ours_the_scale(estimator, truths, tmp_path):
    import transformers

    backbone = transformers.Dinov2Config(
        hidden_size=16, num_hidden_layers=2, num_attention_heads=2, image_size=56, patch_size=14, out_indices=[1, 2],
        reshape_hidden_states=False,
    )  # fmt: skip
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone, reassemble_hidden_size=16, reassemble_factors=[2, 1], neck_hidden_sizes=[8, 8],
        fusion_hidden_size=8, head_hidden_size=8, initializer_range=0.2,
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.DepthAnythingForDepthEstimation(config)
    torch.nn.init.constant_(model.head.conv3.weight, 1)
    model.save_pretrained(tmp_path)
    transformers.DPTImageProcessorPil(size={"height": 56, "width": 56}).save_pretrained(tmp_path)
    color = truths["finished"].color
    ours, mixed = (e.estimate(color).buffers(color)["depth_m"] for e in (estimator, Estimator(str(tmp_path))))
    theirs, solid = depth_model.DepthModel(str(tmp_path)).disparity(color), np.isfinite(mixed)
    assert np.corrcoef(1 / mixed[solid], theirs[solid])[0, 1] > 0.85
    assert np.median(mixed[solid]) == pytest.approx(np.median(ours[solid]), rel=0.15)
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(PaintoverError, match="Cannot load the depth model"):
        Geometry(depth_model=str(tmp_path))
    with pytest.raises(PaintoverError, match="one or the other"):
        Geometry(False, str(tmp_path))


def test_weights_of_another_version_or_none_are_refused(tmp_path):
    save_file({"a": torch.zeros(1)}, tmp_path / "new.safetensors", {"paintover_inverse_version": "2"})
    for name, words in (("new.safetensors", "it says 2"), ("absent", "Cannot read")):
        with pytest.raises(PaintoverError, match=words):
            weights.read(tmp_path / name)


def test_the_recipe_goes_on_from_given_weights(stage, tmp_path, monkeypatch):
    monkeypatch.setattr(train_inverse, "_BATCH", 2)
    train_inverse.main([], tmp_path / "new.safetensors", tmp_path, weights.SHIPPED, 1e-4)
    new, old = (weights.read(path).head2.weight for path in (tmp_path / "new.safetensors", weights.SHIPPED))
    assert 0 < (new - old).abs().max() < 0.01
