import json
import zlib
from dataclasses import replace

import numpy as np
import pytest
from helpers import difference, paint, quick_negative
from paintover import PaintoverError
from paintover.core.frame import images_of
from paintover.core.picture_encoding import write_png
from paintover.serving.snapshots import repainting
from paintover.serving.snapshots.looks import stored_look
from paintover.serving.snapshots.store import Provenance, SnapshotStore, StyleValues, read_snapshot
from paintover.styles.style import Library, read_reference
from yard import shoot, walker, with_parts

STYLE = Library().get("winter").adjusted(strength=0.6)
DIRECTED = {"instructions": {"time": "dusk"}, "player_input": {"attack": 1}}


@pytest.fixture
def store(tmp_path, nano, monkeypatch):
    renderers = {"nano": nano, "negative": quick_negative()}
    monkeypatch.setattr(repainting, "load_renderer", lambda name, **_: renderers[name])
    monkeypatch.chdir(tmp_path)
    store = SnapshotStore(tmp_path / "снимки [1]")
    origin = Provenance(client="", renderer="nano", base_sha256=nano.weights_hash, seed=5, style=StyleValues.of(STYLE))
    for level in ("docks", "<script>alert(1)</script>"):
        frame = with_parts(shoot(entities=[walker(group="player")], level=level, **DIRECTED), wall="Door")
        store.add(frame, paint(nano, [frame], STYLE, 5)[0], origin)
    return store


def first(store):
    return store.get(store.names()[0])


def repaint(store, renderer=None, style=None, seed=None):
    repainting.run_repaint(
        first(store).folder, output := store.folder.with_name("out.png"), renderer, style, seed, None
    )
    return read_reference(output)


def test_a_snapshot_keeps_its_frame_camera_seed_and_style(store):
    snapshot, sent = first(store), with_parts(shoot(entities=[walker()]))
    np.testing.assert_equal(images_of(snapshot.frame()), images_of(sent))
    np.testing.assert_equal(vars(snapshot.frame().camera), vars(sent.camera))
    assert (snapshot.record.seed, snapshot.style(Library()), len(store.names())) == (5, STYLE, 2)
    assert {name: getattr(snapshot.frame(), name) for name in DIRECTED} == DIRECTED


def test_it_repaints_to_the_same_picture_and_to_others_on_request(store):
    taken = first(store).picture()
    np.testing.assert_array_equal(repaint(store), taken)
    assert difference(repaint(store, style="desert"), taken) > 10 and difference(repaint(store, seed=6), taken) > 0.5
    np.testing.assert_array_equal(repaint(store, "negative"), 255 - first(store).frame().color)


def test_the_sheet_is_snapshots_times_styles(store, tmp_path, nano):
    repainting.run_sheet(store.folder, tmp_path / "a.html", "nano", [], None)
    text = (tmp_path / "a.html").read_text("utf-8")
    assert text.count("data:image/jpeg") == 2 * (2 + len(Library().paths())) and "<script>" not in text
    assert text.count("time: dusk  |  attacking") == 2
    repainting.run_sheet(store.folder, tmp_path / "a.png", "nano", ["ink", "neon"], None)
    last_cell = read_reference(tmp_path / "a.png")[-102:-30, -136:-8]
    np.testing.assert_array_equal(last_cell, paint(nano, [store.get(store.names()[1]).frame()], "neon", 5)[0])


@pytest.mark.parametrize(
    ("change", "told"),
    [({"version": 2}, "Upgrade Paintover"), ({"seed": -1}, "malformed seed"), ({"renderer": "image:a/b"}, "--renderer"),
     ({"style": {"name": "../ink", "prompt": "", "strength": 1}}, "--styles")],
)  # fmt: skip
def test_a_changed_record_is_refused_by_name(store, change, told):
    path = first(store).folder / "snapshot.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(PaintoverError, match=told):
        repaint(store)


def test_mistaken_paths_are_named(store, tmp_path):
    with pytest.raises(PaintoverError, match="not a snapshot"):
        read_snapshot(store.folder)
    with pytest.raises(PaintoverError, match="holds no snapshots"):
        repainting.run_sheet(tmp_path / "none", tmp_path / "a.html", "nano", [], None)
    with pytest.raises(PaintoverError, match="part of a snapshot"):
        repainting.run_repaint(first(store).folder, first(store).folder / "picture.png", None, None, None, None)


def test_reworded_styles_come_back_as_they_were():
    edited = replace(STYLE, prompt="a moon base", groups={"orcs": "green"}, guidance=3.0, own_text=True)
    assert StyleValues.of(edited).applied_to(Library().get("winter")) == edited


def test_it_keeps_a_styles_look_and_finds_its_textures_by_name(store, tmp_path):
    def taken_with(look):
        origin = Provenance(client="", renderer="nano", base_sha256="", seed=0, style=StyleValues.of(then), look=look)
        return read_snapshot(store.add(shoot(), shoot().color, origin).folder).style(Library(styles))

    (styles := tmp_path / "styles").mkdir()
    write_png(styles / "brick.png", np.zeros((8, 8, 3), np.uint8))
    (styles / "mine.toml").write_text('light.sun = "red"\nmaterials = { wall = "brick.png", ground = "sand" }')
    look = stored_look((then := Library(styles).get("mine")).look)
    (styles / "mine.toml").write_text('sky.stars = 1.0\nmaterials = { roof = "brick.png" }')
    assert taken_with(look).full_look() == then.full_look() and str(styles) not in json.dumps(look)
    assert taken_with(None).look.sky.stars == 1
    for wrong, told in (
        ("file:other.png", "no longer has"),
        (str(styles / "brick.png"), "not in the library"),
        (3, "look"),
    ):
        with pytest.raises(PaintoverError, match=told):
            taken_with({"materials": {"wall": wrong}})


@pytest.mark.parametrize("suffix", [".html", ".png"])
def test_damage_costs_the_sheet_only_its_own_cells(store, tmp_path, caplog, suffix):
    (first(store).folder / "snapshot.json").write_text("{")
    (styles := tmp_path / "styles").mkdir()
    (styles / "broken.toml").write_text("="), (styles / "slow.toml").write_text("steps = 12")
    repainting.run_sheet(store.folder, output := tmp_path / f"a{suffix}", "nano", ["broken", "slow", "ink"], styles)
    faults = "is not JSON", "not valid TOML", "12 steps"
    assert [caplog.text.count(fault) for fault in faults] == [1, 1, 1]
    if suffix == ".html":
        text = output.read_text("utf-8")
        assert text.count("data:image/jpeg") == 3 and all(fault in text for fault in faults)
    else:
        assert read_reference(output)[-102:-30, -136:-8].mean() > 100
    with pytest.raises(PaintoverError, match="Did you mean 'ink'"):
        repainting.run_sheet(store.folder, output, "nano", ["inc"], styles)


def test_a_snapshots_files_are_held_to_the_sizes_that_it_declares(store):
    folder = first(store).folder
    write_png(folder / "picture.png", np.zeros((72, 3000, 3), np.uint8))
    with pytest.raises(PaintoverError, match="3000x72"):
        first(store).picture()
    (folder / "color.zlib").write_bytes(zlib.compress(bytes(20 << 20)))
    with pytest.raises(PaintoverError, match="damaged color"):
        first(store).frame()
    (folder / "color.zlib").write_bytes(bytes(1 << 20))
    with pytest.raises(PaintoverError, match=r"1,048,576 bytes.*unpacks to 27,648"):
        first(store).frame()
    record = json.loads((folder / "snapshot.json").read_bytes())
    record["frame"] |= {"width": 4096, "height": 4096, "color": record["frame"]["color"] | {"format": "rgba32f"}}
    (folder / "snapshot.json").write_text(json.dumps(record))
    with pytest.raises(PaintoverError, match="may have 268,435,456"):
        first(store)
