import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import difference
from paintover import Camera, Entity, Frame, PaintoverError, read_clip
from paintover.clips.caption import caption, with_absent_cast
from paintover.clips.clip import Clip
from paintover.clips.manifest import Origin, Subject
from paintover.clips.writer import ClipWriter

SECTIONS = ["subject_definitions", "summary", "retention_analysis", "detailed_description", "overall_soundscape",
            "non_diegetic_music"]  # fmt: skip
SUBJECTS = [
    Subject(name="orcs", kind="character", color="red", shape="capsule", description="an orc in red\n\nplate."),
    Subject(name="karts", kind="vehicle", color="green", shape="box"),
]


def sample_frame(index):
    rng, ids = np.random.default_rng(index), np.zeros((33, 47), np.uint32)
    ids[5:20, 10 + index : 16 + index] = 2**32 - 1
    depth = np.where(rng.random(ids.shape) < 0.1, np.inf, rng.uniform(1e-3, 1e4, ids.shape)).astype(np.float32)
    pose = np.eye(4)
    pose[:3, 3] = 20_000.125, 1, 5
    entities = [Entity(n, "character", "#ff0011", pose, (1, 2, 1), group="a") for n in (3, 2**32 - 1)]
    color = np.broadcast_to(np.arange(47, dtype=np.uint8)[:, None] * 5, (33, 47, 3)).copy()
    return Frame(
        index,
        7 + index * 0.031,
        color,
        depth,
        rng.integers(0, 13, ids.shape, np.uint8),
        ids,
        Camera(40, 40, 23, 16, pose),
        entities,
        normals=rng.normal(size=(33, 47, 3)).astype(np.float32) if index else None,
        player_input={"x": index / 2},
    )


@pytest.fixture
def folder(tmp_path):
    with ClipWriter(tmp_path, Origin(source="play", engine="test", fps=30), {0}) as writer:
        for index in range(3):
            writer.add(sample_frame(index))
        writer.finish("")
    return tmp_path


def test_geometry_comes_back_bit_for_bit(folder):
    frames = list(read_clip(str(folder)))
    assert len(frames) == 3
    for index, frame in enumerate(frames):
        sent = sample_frame(index)
        for name in ("depth_m", "classes", "instances", "normals"):
            np.testing.assert_array_equal(getattr(frame, name), getattr(sent, name), strict=True)
        np.testing.assert_array_equal(frame.camera.world_from_camera, sent.camera.world_from_camera)
        assert difference(frame.color, sent.color) < 1.5 and frame.player_input == sent.player_input
        assert frame.time_s == pytest.approx(index * 0.031)


def test_entities_jsonl_lists_every_live_entity(folder):
    line = json.loads((folder / "entities.jsonl").read_text().splitlines()[2])
    assert line["frame"] == 2
    assert [(e["id"], e["group"], e["box"]) for e in line["entities"]] == [
        (3, "a", None),
        (2**32 - 1, "a", [12, 5, 18, 20]),
    ]


def test_a_renderer_is_not_given_the_finished_scenes_buffers(tmp_path):
    with ClipWriter(tmp_path, Origin(source="scenario", engine="test", fps=24), {0}) as writer:
        writer.add(replace(sample_frame(1), time_s=0), sample_frame(1).color)
        writer.finish("")
    assert next(read_clip(tmp_path)).normals is None and next(Clip(tmp_path).frames(labels=True)).normals is not None


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("depth_m.stream", lambda data: data[:-9], "depth_m.stream has changed"),
        ("entities.jsonl", None, "entities.jsonl is missing"),
        ("clip.json", lambda data: data[:50], "clip.json is damaged"),
        ("clip.json", lambda data: data.replace(b'"version": 1', b'"version": 2'), "Upgrade Paintover"),
        ("clip.json", lambda data: data.replace(b'"frames": 3', b'"frames": 4'), "has 3 frames"),
        ("clip.json", lambda data: data.replace(b'"classes.stream"', b'"../x.stream"'), "clip.json is damaged"),
        ("clip.json", None, "holds no clip"),
    ],
)
def test_a_damaged_clip_is_named(folder, name, change, words):
    (folder / name).write_bytes(change((folder / name).read_bytes())) if change else (folder / name).unlink()
    with pytest.raises(PaintoverError, match=words):
        list(read_clip(folder))


def test_a_clip_survives_being_moved_and_recaptioned(folder, tmp_path_factory):
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("elsewhere") / "клип [1] 片段")
    (moved / "caption.txt").write_text("Mine.")
    assert len(list(read_clip(moved))) == 3


def test_the_caption_keeps_its_contract():
    text = caption(SUBJECTS, "a ruined fort", "Oil paint.", ["Rain is falling"])
    blocks = [block.splitlines() for block in text.split("\n\n")]
    assert [block[0] for block in blocks] == [f"{name}:" for name in SECTIONS]
    definitions, summary, retention, detail, _, music = (block[1:] for block in blocks)
    assert (
        definitions[0].startswith("<Subject 1> is an orc in red plate") and "red capsule in <Video 1>" in definitions[0]
    )
    assert len(definitions) == len(retention) == 3 and all("partially_preserved" in line for line in retention)
    assert summary[0].startswith("[video editing]") and "A ruined fort." in summary[0]
    assert detail[0] == "Oil paint." and detail[1].startswith("[Shot 1]") and music == ["N/A"]
    assert not re.search(r"\d|\b(no|not|never|without)\b", re.sub(r"(Subject|Video|Shot) \d", "", text))


def test_absent_cast_takes_spare_colours_and_any_place_in_the_list():
    casts = [with_absent_cast(SUBJECTS, 2, np.random.default_rng(seed)) for seed in range(20)]
    assert all(len({s.color for s in cast}) == len(cast) and all(s in cast for s in SUBJECTS) for cast in casts)
    assert {len(cast) for cast in casts} == {3, 4} and any(cast[0] not in SUBJECTS for cast in casts)
    assert len(with_absent_cast(SUBJECTS, 0, np.random.default_rng(0))) == 2
