"""Recording a level file: its own look, its floors, and the ways in which people export one."""

import tracemalloc

import numpy as np
import pytest
from level_files import BOX, BOX_TRIANGLES, GltfWriter, picture_bytes, sphere, turn, yard_level
from paintover import PaintoverError
from paintover.clips.clip import Clip
from paintover.clips.manifest import TARGET
from paintover.clips.scenarios import nearby_solids
from paintover.clips.scenarios.site import SurveyedLevel
from paintover.core.frame import Class
from paintover.levels.reading import read_level
from paintover.recording.planning import RecordOptions, jobs_of
from scenario_helpers import compiled, recorded, scenario_file, walled_site

SMALL = 'level = "level.glb"\nframes = 2\nwidth = 96\nheight = 64\n'
GROUP = '[[group]]\nname = "raiders"\ncount = 3\n'
MAGENTA = np.full((4, 4, 3), (200, 20, 200))


def room(pixels=None, level=None):
    """Closed and 12 m square, with a flat roof and no marker."""
    level = level or GltfWriter()
    material = None if pixels is None else level.material("Tiles", pixels=pixels)
    for name, height in (("Floor", -0.5), ("Slab", 4)):
        level.box(name, (0, height, 0), (12, 0.5, 12), material)
    for side in (-6, 6):
        level.box("Wall", (side, 0, 0), (0.5, 4, 12), material)
        level.box("Wall", (0, 0, side), (12, 4, 0.5), material)
    level.box("Pillar", (3, 0, 3), (1, 4, 1), material)
    return level


def site_of(level, folder):
    return SurveyedLevel.of(read_level(level.write(folder / "level.glb")))


def feet(moment):
    return np.array([a.entity.world_from_entity[:3, 3] - (0, a.entity.size_m[1] / 2, 0) for a in moment.cast])


def magenta_share(picture):
    return (picture[..., ::2].min(axis=2) > 1.5 * picture[..., 1]).mean()


def test_a_textured_level_is_its_own_target_and_its_grey_twin_the_blockout(tmp_path, caplog):
    room(MAGENTA).write(tmp_path / "level.glb")
    clip = Clip(recorded(tmp_path, SMALL))
    frame, target = next(clip.frames()), next(clip.pictures(TARGET))
    assert magenta_share(target) > 0.95 and np.ptp(frame.color, axis=2).max() < 12
    assert Class.WALL in frame.classes and "Wall/Tiles" in [frame.part_names[part] for part in np.unique(frame.parts)]
    assert clip.manifest.look is None and "village" not in (clip.folder / "caption.txt").read_text()
    assert "sandbox's look" not in caplog.text


@pytest.mark.parametrize(
    ("pixels", "keys", "words"),
    [(None, "", "'village', since it has no textures"), (MAGENTA, 'look = "desert"\n', "'desert', since look is set")],
)
def test_a_sandbox_look_is_the_target_of_a_grey_level_or_when_named(tmp_path, caplog, pixels, keys, words):
    room(pixels).transformed(at=(500_000, 0, 4_000_000)).write(tmp_path / "level.glb")
    clip = Clip(recorded(tmp_path, SMALL + keys + "materials = true\n" + GROUP))
    frame, target, depth = next(clip.frames()), next(clip.pictures(TARGET)), next(clip.images("target_depth_m"))
    assert words in caplog.text and clip.manifest.look in words
    assert magenta_share(target) < 0.05 and np.ptp(target, axis=2).mean() > 10
    assert frame.instances.any() and np.median(np.abs(depth / frame.depth_m - 1)) < 0.01


def test_a_changed_texture_is_noticed_and_a_missing_one_named(tmp_path):
    level = room(MAGENTA)
    level.json["images"][0] = {"uri": "tiles.png"}
    level.write(tmp_path / "level.glb")
    with pytest.raises(PaintoverError, match=r"tiles\.png.* is missing"):
        recorded(tmp_path, SMALL)
    (tmp_path / "tiles.png").write_bytes(picture_bytes(MAGENTA))
    recorded(tmp_path, SMALL)
    (tmp_path / "tiles.png").write_bytes(picture_bytes(MAGENTA // 2))
    with pytest.raises(PaintoverError, match=r"tiles\.png changed after"):
        recorded(tmp_path, SMALL)


@pytest.mark.parametrize(
    ("transform", "key"), [({"scale": (100,) * 3}, "scale = 0.01"), ({"rotation": turn((1, 0, 0), 90)}, 'up = "z"')]
)
def test_a_scenario_gives_a_levels_scale_and_up_axis(tmp_path, transform, key):
    def scene(keys):
        return jobs_of(scenario_file(tmp_path, SMALL + keys), RecordOptions(tmp_path / "clip"))[0].level_file.scene

    yard_level().transformed(**transform).write(tmp_path / "level.glb")
    with pytest.raises(PaintoverError, match=key):
        scene("")
    np.testing.assert_allclose(scene(key).bounds, [(-12.25, -0.5, -12.25), (12.25, 4, 12.25)], atol=1e-3)


def test_with_no_marker_the_action_is_indoors_and_not_on_the_roof(tmp_path):
    site = site_of(room(), tmp_path)
    for clip in range(3):
        (moment,) = compiled(tmp_path, "frames = 1\n" + GROUP, site, clip)
        assert np.abs(feet(moment)[:, 1]).max() < 0.05 and moment.camera.world_from_camera[1, 3] < 4


def test_a_level_alone_is_toured_from_its_start_and_later_clips_spread_out(tmp_path):
    site = site_of(yard_level(), tmp_path)
    tours = [compiled(tmp_path, "frames = 8\nfps = 2", site, clip) for clip in range(4)]
    eyes = np.array([[moment.camera.world_from_camera[:3, 3] for moment in tour] for tour in tours])
    assert np.abs(eyes[0, 0, ::2]).max() < 0.01 and np.abs(eyes[..., 1] - 1.7).max() < 0.3
    assert np.linalg.norm(np.diff(eyes, axis=1), axis=2).sum(axis=1).min() > 4 and np.abs(eyes).max() < 12
    assert np.sort(np.linalg.norm(eyes[:, None, 0] - eyes[:, 0], axis=2))[:, 1].min() > 8


@pytest.mark.parametrize("camera", ["orbit", "follow", "first_person", "top_down", "tour"])
def test_any_camera_needs_no_group_in_an_engines_level(tmp_path, camera):
    first, *_, last = compiled(
        tmp_path, f'frames = 3\nfps = 1\ncamera = "{camera}"\nfocus = [-10, 0, -5]', walled_site()
    )
    assert len(first.cast) == (camera == "follow") and first.camera.world_from_camera[1, 3] > 1
    assert np.allclose(first.camera.world_from_camera, last.camera.world_from_camera) == (
        camera in ("top_down", "follow")
    )


@pytest.mark.parametrize("keys", ["focus = {0}\n{2}", "{2}at = {0}", "{2}via = [{0}, {1}]", "{2}via = [{0}, 'east']"])
def test_coordinates_stand_for_markers(tmp_path, keys):
    site = walled_site()
    named, numbered = (
        compiled(tmp_path, "frames = 2\n" + keys.format(*places, GROUP), site)[-1]
        for places in (("'west'", "'east'"), ([-10, 0, -5], [10.0, 0, -5]))
    )
    np.testing.assert_array_equal(feet(named), feet(numbered))


def test_places_are_chosen_among_and_one_off_the_level_is_refused(tmp_path):
    site, text = walled_site(), "frames = 1\n" + GROUP + "spread_m = 2\nat = "
    sides = {np.sign(feet(compiled(tmp_path, text + "['west', [10, 0, -5]]", site, n)[0])[0, 0]) for n in range(2)}
    assert sides == {-1, 1}
    with pytest.raises(PaintoverError, match=r"at is \[1000.0, 0.0, -500.0\].* lies between \[-20.0, -1.0, -20.0\]"):
        compiled(tmp_path, text + "[1000, 0, -500]", site)


def inverted(level):
    level.json["meshes"][0] = level.json["meshes"][level.mesh(BOX, BOX_TRIANGLES[:, ::-1])]
    return level


def domed(level):
    level.node("Dome", mesh=level.mesh(*sphere(300, to_degrees=90)))
    return level


@pytest.mark.parametrize(
    ("level", "origin"),
    [
        (lambda: inverted(yard_level()), 0),
        (lambda: domed(yard_level()), 0),
        (lambda: yard_level(floor_m=4000), 0),
        (lambda: yard_level().transformed(at=(500_000, 300, 4_000_000)), (500_000, 300, 4_000_000)),
    ],
    ids=["inverted", "dome", "plain", "far"],
)
def test_the_yard_has_the_same_floor(tmp_path, level, origin):
    places = feet(compiled(tmp_path, "frames = 3\n" + GROUP + "spread_m = 5", site_of(level(), tmp_path))[-1]) - origin
    assert np.abs(places[:, 1]).max() < 0.005 and np.abs(places).max() < 7


def test_a_camera_node_is_a_marker(tmp_path):
    level = yard_level()
    level.camera("Hero shot", (8, 2, -8))
    (moment,) = compiled(tmp_path, f"frames = 1\n{GROUP}at = 'Hero shot'\nspread_m = 2", site_of(level, tmp_path))
    assert np.abs(feet(moment) - (8, 0, -8)).max() < 2.5


def test_instances_are_not_flattened(tmp_path, monkeypatch):
    level, rng = yard_level(floor_m=120), np.random.default_rng(0)
    rock = level.mesh(*sphere(0.6, rings=70))
    for x, z in rng.uniform(-50, 50, (1000, 2)):
        level.node("Rock", (x, 0, z), mesh=rock)
    scene = site_of(level, tmp_path).scene
    tracemalloc.start()
    solids = nearby_solids.solids_between(scene, *scene.bounds)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 20_000 < len(solids) < 200_000 and peak < 50e6  # Flattened, they are 20 million triangles and 1.4 GB.
    monkeypatch.setattr(nearby_solids, "MAX_NEARBY_TRIANGLES", 10_000)
    with pytest.raises(PaintoverError, match="over 10,000 triangles near the action"):
        nearby_solids.solids_between(scene, *scene.bounds)
