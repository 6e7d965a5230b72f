"""Whatever a scenario, style, clip or snapshot holds, its reader gives a sound result or a PaintoverError."""

import json
import shutil
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
import tomlkit
from hypothesis import example, given
from hypothesis import strategies as st
from paintover import PaintoverError, read_clip
from paintover.clips.manifest import Origin
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.schedule import peak_of
from paintover.clips.writer import ClipWriter
from paintover.core.files import hash_of
from paintover.core.frame import MAX_ENTITIES, images_of
from paintover.serving.snapshots.store import Provenance, SnapshotStore, StyleValues, read_snapshot
from paintover.styles.editing import Saving, StyleEdit, StyleFolder
from paintover.styles.style import Library, read_style
from property_helpers import mutated, seeded, spoilt
from yard import shoot, walker

SCENARIOS = sorted((Path(__file__).parents[2] / "sample_projects" / "scenarios").glob("*.toml"))
STYLE = {"version": 1, "extends": "desert", "prompt": "A canyon", "strength": 0.8, "steps": 2, "reference": "a.png",
         "lora": {"nano": "lora"}, "colors": {"red": "raiders"}, "classes": {"wall": "mud"}}  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")
    (folder / "lora").mkdir(), (folder / "a.png").touch(), (folder / "clip").mkdir()
    frame = shoot(entities=[walker()], size=(32, 18))
    with ClipWriter(folder / "clip", Origin(source="play", engine="test", fps=30), {0}) as writer:
        writer.add(frame), writer.add(frame)
        writer.finish("")
    origin = Provenance(client="", renderer="nano", base_sha256="", seed=0, style=StyleValues.of(Library().get("ink")))
    SnapshotStore(folder).add(frame, frame.color, origin).folder.rename(folder / "snapshot")
    return folder


@contextmanager
def refusing(path):
    try:
        yield
    except PaintoverError as error:
        assert str(path) in str(error)


def as_toml(document):
    return mutated(document).map(lambda d: tomlkit.dumps(d).encode()) | spoilt(tomlkit.dumps(document).encode())


def as_json(document):
    return mutated(document, [None]).map(lambda d: json.dumps(d).encode()) | spoilt(json.dumps(document).encode())


def copied(folder):
    shutil.rmtree(copy := folder.with_name("copy"), ignore_errors=True)
    return shutil.copytree(folder, copy)


@seeded(80)
@given(st.sampled_from(SCENARIOS), st.data())
def test_a_scenario(folder, sample, data):
    (path := folder / "scenario.toml").write_bytes(data.draw(as_toml(tomllib.loads(sample.read_text("utf-8")))))
    with refusing(path):
        script = read_scenario_file(path)
        script.warnings()
        scenario = script.clip(script.clips - 1)
        assert sum(peak_of(scenario, group) for group in scenario.cast) <= MAX_ENTITIES
        assert len({group.color for group in scenario.cast}) == len(scenario.cast) > 0


@seeded(150)
@given(as_toml(STYLE))
@example(b'reference = "%s"' % (b"a" * 300))
def test_a_style(folder, text):
    (path := folder / "mine.toml").write_bytes(text)
    with refusing(path):
        style = read_style(path)
        assert 0 <= style.strength <= 2 and all(lora.exists() for lora in style.loras.values())


@seeded(40)
@given(st.text(), st.floats(0, 2), st.text(max_size=30))
def test_any_words_are_saved_to_a_style_as_they_are(folder, prompt, strength, wall):
    styles = StyleFolder(folder / "styles")
    styles.save(Saving(name="ink", edit=StyleEdit(prompt=prompt, strength=strength, classes={"wall": wall})))
    saved = styles.get("ink")
    assert (saved.prompt, saved.strength, saved.classes["wall"]) == (prompt, strength, wall)


@seeded(100)
@given(st.data())
def test_a_clip(folder, data):
    """The hashes are made good again, so that the damage reaches the readers behind them."""
    clip = copied(folder / "clip")
    manifest = json.loads((clip / "clip.json").read_text())
    path = clip / data.draw(st.sampled_from(["clip.json", *manifest["hashes"]]))
    if path.suffix == ".jsonl":
        first, rest = path.read_bytes().split(b"\n", 1)
        path.write_bytes(data.draw(as_json(json.loads(first))) + b"\n" + rest)
    else:
        path.write_bytes(data.draw(as_json(manifest) if path.suffix == ".json" else spoilt(path.read_bytes())))
    if path.name in manifest["hashes"]:
        manifest["hashes"][path.name] = hash_of(path)
        (clip / "clip.json").write_text(json.dumps(manifest))
    with refusing(clip):
        frames = list(read_clip(clip))
        assert len(frames) == 2 and all(i.shape[:2] == (18, 32) for f in frames for i in images_of(f).values())


@seeded(60)
@given(st.data())
def test_a_snapshot(folder, data):
    copy = copied(folder / "snapshot")
    path = data.draw(st.just(copy / "snapshot.json") | st.sampled_from(sorted(copy.iterdir())))
    old = path.read_bytes()
    path.write_bytes(data.draw(as_json(json.loads(old)) if path.suffix == ".json" else spoilt(old)))
    with refusing(copy):
        snapshot = read_snapshot(copy)
        assert snapshot.frame().size == (32, 18) and snapshot.picture().ndim == 3 and snapshot.style(Library()).name
