from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from helpers import difference
from paintover import PaintoverError
from paintover.clips import augment
from paintover.clips.clip import Clip, find_clips
from paintover.clips.tracking.detector import Detection
from paintover.clips.tracking.matching import iou
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video
from paintover.core.files import hash_of
from paintover.core.shards import ALONE, Shard
from paintover.recording.importing import importer
from paintover.recording.importing.footage import Footage
from paintover.recording.importing.importer import subjects_of
from paintover.recording.importing.plan import ImportSettings
from paintover.recording.importing.redrawing import redrawn
from paintover.recording.importing.shapes import SHAPES
from paintover.recording.importing.tracks import Track
from paintover.training.registry import objective_for
from paintover.training.selection import ClipSource, select

SIZE, LENGTH = (160, 90), 10
RECIPE = ImportSettings(subjects_of(["green=a scout in a cloak"]), frames=LENGTH, shortest=8, description="A moor")


def shot(seed, frames=LENGTH, pan=1, walk=2, hero=True):
    """Grey hills slide by, and a magenta figure walks across them."""
    rng = np.random.default_rng(seed)
    hills = cv2.resize(rng.uniform(40, 200, (6, 60)), (900, 90), interpolation=cv2.INTER_CUBIC) + rng.normal(
        0, 6, (90, 900)
    )
    for index in range(frames):
        picture = hills[:, pan * index :][:, : SIZE[0], None].repeat(3, axis=2).clip(0, 255).astype(np.uint8)
        if hero:
            picture[40:75, 30 + walk * index :][:, :14] = 230, 20, 230
        yield picture


class FindsMagenta:
    name, sure = "magenta", 0.5

    def detect(self, picture):
        x, y, width, height = cv2.boundingRect((picture[..., 0] > picture[..., 1] + 90.0).view(np.uint8))
        return [Detection((x, y, x + width, y + height), 1.0, kind="character")] if width else []


run_import = partial(importer.run_import, load_detector=lambda _: lambda _: FindsMagenta())


def film(path, pictures, rate=24):
    write_video(path, steady_layout(SIZE, rate), (Picture(picture, n, 1) for n, picture in enumerate(pictures)))
    return path


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    flashed = list(shot(1))
    flashed[4] = cv2.add(flashed[4], (70,) * 3)
    shots = [
        flashed, shot(2, pan=0, walk=0), shot(3, frames=5), [np.zeros((90, 160, 3), np.uint8)] * LENGTH, shot(4),
        shot(5, hero=False), (cv2.convertScaleAbs(p, alpha=0.85) for p in shot(4)),
    ]  # fmt: skip
    return film(tmp_path_factory.mktemp("footage") / "игра [1].mp4", [picture for one in shots for picture in one])


def test_footage_is_cut_filtered_and_redrawn_as_clips_that_the_trainer_takes(video, tmp_path, capsys):
    run_import([video], tmp_path, RECIPE, 1, ALONE)
    reasons = [line.split(" s: ")[1] for line in capsys.readouterr().out.splitlines() if line.startswith("dropped")]
    expected = [
        "nothing moves",
        "it has 5 frames",
        "it is blank",
        "it is nearly the same as",
        "the detector found nobody",
    ]
    assert len(reasons) == 5 and all(map(str.startswith, reasons, expected)), reasons
    clips = [Clip(path) for path in find_clips(tmp_path)]
    assert [clip.folder.name for clip in clips] == ["clip-0000", "clip-0000-v1", "clip-0004", "clip-0004-v1"]
    plain, varied = clips[2:]
    for index, (records, target, truth) in enumerate(
        zip(plain.records(), plain.pictures("target.mp4"), shot(4), strict=True)
    ):
        (record,) = records
        assert (record.id, record.color) == (1, "green") and difference(target, truth) < 5
        assert iou(np.array([record.box]), np.array([[30 + 2 * index, 40, 44 + 2 * index, 75]])) > 0.75
    assert difference(*(list(clip.pictures("target.mp4"))[3] for clip in (plain, varied))) > 1
    caption = (plain.folder / "caption.txt").read_text("utf-8")
    assert f"a scout in a cloak; each green {plain.manifest.subjects[0].shape}" in caption and "A moor" in caption
    assert len(select([ClipSource(tmp_path)], objective_for("nano"), 0.1, None).clips) == 4


def test_shards_make_the_same_clips_and_a_second_run_adds_only_what_is_new(video, tmp_path, capsys):
    bare = replace(RECIPE, inverse=False)
    run_import([video], tmp_path / "whole", bare, 0, ALONE)
    for number in range(3):
        run_import([video], tmp_path / "parts", bare, 0, Shard(number, 3))
    whole, parts = ([Clip(path).manifest.hashes for path in find_clips(tmp_path / name)] for name in ("whole", "parts"))
    assert whole == parts
    capsys.readouterr()
    run_import([video], tmp_path / "whole", bare, 0, ALONE)
    assert capsys.readouterr().out.count("done ") == 2
    with pytest.raises(PaintoverError, match="other settings"):
        run_import([video], tmp_path / "whole", replace(bare, seed=1), 0, ALONE)
    (tmp_path / "broken.mp4").write_text("no video")
    again = film(tmp_path / "again.mp4", [*shot(4), *shot(6)])
    with pytest.raises(PaintoverError, match=r"broken\.mp4 is not a video"):
        run_import([tmp_path / "broken.mp4", again], tmp_path / "whole", bare, 0, ALONE)
    assert "nearly the same as" in capsys.readouterr().out and len(find_clips(tmp_path / "whole")) == 3


def test_a_retrained_detector_is_noticed_and_force_replaces_only_the_clips(tmp_path):
    video, weights = film(tmp_path / "a.mp4", shot(4)), tmp_path / "mine.safetensors"
    recipe, output = replace(RECIPE, inverse=False, detector=str(weights)), tmp_path / "out"
    weights.write_text("first")
    run_import([video], output, replace(recipe), 1, ALONE)
    plain, varied = find_clips(output)
    (varied / "notes.txt").write_text("mine")
    weights.write_text("second")
    with pytest.raises(PaintoverError, match=r"mine\.safetensors changed.*--force"):
        run_import([video], output, recipe, 0, ALONE)
    run_import([video], output, recipe, 0, ALONE, force=True)
    assert find_clips(output) == [plain] and [path.name for path in varied.iterdir()] == ["notes.txt"]
    assert Clip(plain).manifest.inputs == {weights.name: hash_of(weights)}


@pytest.mark.parametrize(("rate", "wanted"), [(60, [0, 2, 5, 7, 10]), (24, list(range(12))), (10, list(range(12)))])
def test_footage_is_brought_to_a_steady_rate_and_never_shown_twice(tmp_path, rate, wanted):
    path = film(tmp_path / "a.mp4", (np.full((90, 160, 3), 20 * n, np.uint8) for n in range(12)), rate)
    assert [round(p.mean() / 20) for p in Footage.opened(path, 24, 80 * 45).pictures()] == wanted


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_fills_its_box_near_and_far_and_at_the_edge(shape):
    boxes = np.array([(10, 60, 50, 170), (200, 50, 208, 68), (230, 120, 318, 160), (120, 4, 134, 34)], float)
    tracks = [Track(n, RECIPE.subjects[0], 0, box[None]) for n, box in enumerate(boxes, 1)]
    (frame,) = redrawn([np.zeros((180, 320, 3), np.uint8)], tracks, {"green": shape}, 24)
    green = frame.color[..., 1] > frame.color[..., 0] + 30.0
    for track in tracks:
        x, y, width, height = cv2.boundingRect((frame.instances == track.id).view(np.uint8))
        assert iou(np.array([(x, y, x + width, y + height)]), track.boxes) > 0.8
    assert (green[frame.instances == 1].mean() > 0.99) == (shape != "wireframe") and green.any()
    assert {114, 166} <= set(np.unique(frame.color[frame.classes == 2]))


def test_a_proxy_seen_from_above_at_the_side_is_no_stick():
    boxes = np.array([(8, 130, 24, 170), (150, 10, 166, 50), (290, 70, 306, 110)], float)
    tracks = [Track(n, RECIPE.subjects[0], 0, box[None]) for n, box in enumerate(boxes, 1)]
    (frame,) = redrawn([np.zeros((180, 320, 3), np.uint8)], tracks, {"green": "cylinder"}, 24)
    assert np.bincount(frame.instances.ravel())[1:].min() > 0.7 * 16 * 40


def test_motion_blur_averages_light_and_not_levels():
    stripes = np.tile(np.uint8([0, 255]), (32, 32))[..., None].repeat(3, axis=2)
    blurred = augment.motion_blurred(stripes, np.full((32, 64, 2), (7, 0), np.float32), 1.0)
    assert blurred[:, 8:-8].mean() == pytest.approx(188, abs=1)  # Half the light. Half the level would be 128.
    assert np.array_equal(augment.motion_blurred(stripes, np.zeros((32, 64, 2), np.float32), 1.0), stripes)


@pytest.mark.parametrize(("texts", "said"), [(["reed"], "'red'"), (["red:car"], "no kind"), (["red", "red=x"], "Two")])
def test_a_bad_subject_is_refused(texts, said):
    with pytest.raises(PaintoverError, match=said):
        subjects_of(texts)
