from dataclasses import replace

import numpy as np
import pytest
from paintover import Entity, Frame
from paintover.clips.clip import Clip
from paintover.clips.manifest import TARGET, PlannedCount
from paintover.clips.validation.spawn_timing import SpawnTimingCheck
from paintover.clips.validation.validate import validate
from paintover.sandbox.level_catalog import open_level
from paintover.sandbox.stage import Shot
from scenario_helpers import recorded, rewritten

SCENARIO = """
frames = 12
width = 224
height = 128
level = "yard"
pitch_deg = 20
size_px = 26
orbit_deg_s = {turn}
[[group]]
name = "raiders"
count = 5
schedule = [{{ at_s = 0.25, add = 2 }}]
"""


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return Clip(recorded(tmp_path_factory.mktemp("moving"), SCENARIO.format(turn=25)))


def shifted(items, by):
    items = list(items)
    return [items[min(max(n - by, 0), len(items) - 1)] for n in range(len(items))]


def errors(clip):
    return [(finding.subject, finding.message) for finding in validate(clip).findings if finding.severity == "error"]


def test_a_true_clip_is_proven(clip):
    report = validate(clip)
    assert report.passed and not report.findings
    assert set(report.proven) == {"color", "classes", "instances", "target", "records"}
    assert min(report.proven.values()) >= 6


@pytest.mark.parametrize("name", ["color", "depth_m", "instances", "classes", "target"])
@pytest.mark.parametrize("fault", ["late", "early", "upside down"])
def test_a_pass_of_another_tick_is_named(clip, tmp_path, name, fault):
    frames = list(clip.frames())
    images = list(clip.pictures(TARGET)) if name == "target" else [getattr(frame, name) for frame in frames]
    images = (
        [i[::-1].copy() for i in images] if fault == "upside down" else shifted(images, 1 if fault == "late" else -1)
    )
    if name != "target":
        frames = [replace(frame, **{name: image}) for frame, image in zip(frames, images, strict=True)]
    ((subject, message),) = errors(rewritten(clip, tmp_path / "bad", frames, images if name == "target" else None))
    assert subject == name.removesuffix("_m") and fault in message


def test_late_parts_are_named(clip, tmp_path):
    frames = list(clip.frames())
    late = shifted((frame.classes for frame in frames), 1)
    frames = [replace(f, parts=parts, part_names=["", *"abcdefghijkl"]) for f, parts in zip(frames, late, strict=True)]
    ((subject, message),) = errors(rewritten(clip, tmp_path / "bad", frames))
    assert subject == "parts" and "late" in message


def test_one_stale_frame_is_found(clip, tmp_path):
    frames = list(clip.frames())
    frames[8] = replace(frames[8], color=frames[7].color)
    ((subject, message),) = errors(rewritten(clip, tmp_path / "bad", frames))
    assert subject == "color" and "late" in message and "frame 8" in message


def test_late_records_are_named_and_miss_their_schedule(clip, tmp_path):
    frames = list(clip.frames())
    late = [
        replace(f, entities=old.entities, camera=old.camera) for f, old in zip(frames, shifted(frames, 1), strict=True)
    ]
    found = dict(errors(rewritten(clip, tmp_path / "bad", late)))
    assert "one frame late" in found["records"] and "no record" in found["instances"]
    assert "Frame 6 has 5 raiders, and the schedule says 7" in found["raiders"]


def test_depth_in_the_wrong_unit_is_refused(clip, tmp_path):
    frames = [replace(frame, depth_m=frame.depth_m * 1.1) for frame in clip.frames()]
    ((_, message),) = errors(rewritten(clip, tmp_path / "bad", frames))
    assert "depth's unit" in message


def test_a_late_target_is_found_under_a_still_camera(tmp_path):
    still = Clip(recorded(tmp_path, SCENARIO.format(turn=0)))
    assert validate(still).proven["target"] > 0
    ((subject, message),) = errors(rewritten(still, tmp_path / "bad", targets=shifted(still.pictures(TARGET), 1)))
    assert subject == "target" and "frame 6 one frame late" in message


def test_a_clip_in_which_nothing_moves_is_not_called_proven(clip, tmp_path):
    frames = [replace(next(clip.frames()), time_s=n / 24) for n in range(4)]
    report = validate(rewritten(clip, tmp_path / "still", frames, [frames[0].color] * 4, plan=[]))
    assert report.passed and not any(report.proven.values()) and "too little moves" in report.findings[0].message


def test_buried_entities_and_changes_off_screen_are_reported(clip, tmp_path, stage):
    def moved(entity):
        pose = entity.world_from_entity.copy()
        pose[:3, 3] += {1: (0, -0.8, 0), 2: (0, -2.0, 0), 7: (0, 90, 0)}.get(entity.id, 0)
        return replace(entity, world_from_entity=pose)

    stage.load(open_level(clip.manifest.level))
    frames = [
        stage.blockout(Shot(f.camera, f.size, [moved(e) for e in f.entities], f.index, f.time_s)) for f in clip.frames()
    ]
    plan = [
        PlannedCount(frame=0, group="raiders", count=5),
        PlannedCount(frame=6, group="raiders", count=7, how="spawn"),
    ]
    report = validate(rewritten(clip, tmp_path / "odd", frames, [np.copy(f.color) for f in frames], plan=plan))
    sunk, hidden, unseen = (finding.message for finding in report.findings)
    assert report.passed and "raiders 1 is sunk" in sunk and "raiders 2 is hidden" in hidden
    assert "1 of the 2 raiders that spawn on frame 6 are off screen" in unseen


@pytest.mark.parametrize(("blockout", "faults"), [((200, 200, 60, 60), 1), ((60, 200, 120, 120), 0)])
def test_a_neighbour_passing_over_a_death_is_no_early_target(blockout, faults):
    spawn_timing, ids = SpawnTimingCheck(), np.ones((10, 10), np.uint32)
    for index, (grey, paint) in enumerate(zip(blockout, (60, 200, 190, 190), strict=True)):
        alive = [Entity(1, "character", "red", np.eye(4), (1, 2, 1))] * (index < 2)
        color, target = (np.full((10, 10, 3), level, np.uint8) for level in (grey, paint))
        spawn_timing.add(Frame(index, index / 24, color, instances=ids * len(alive), entities=alive), target)
    assert len(list(spawn_timing.findings())) == faults
