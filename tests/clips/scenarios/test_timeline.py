from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from paintover import PaintoverError
from paintover.clips.clip import Clip
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.schedule import steps_of
from paintover.clips.scenarios.timeline import timeline
from paintover.clips.visibility import entity_visibility
from paintover.sandbox.level_catalog import open_level, survey_level
from paintover.sandbox.playback import shot_of
from scenario_helpers import compiled, recorded, walled_site

SAMPLES = Path(__file__).parents[3] / "sample_projects" / "scenarios"
SITE = walled_site()
GROUP = '\n[[group]]\nname = "a"\n'


@pytest.fixture(scope="module")
def town():
    return survey_level(open_level("town-2001"))


def places(moment):
    return {actor.entity.id: actor.entity.world_from_entity[:3, 3] for actor in moment.cast}


def on_screen(moment, point):
    camera = moment.camera
    x, y, z, _ = np.linalg.inv(camera.world_from_camera) @ (*point, 1)
    return z > 0 and abs(x * camera.fx / z) < camera.cx and abs(y * camera.fy / z) < camera.cy


def test_the_smallest_scenario_keeps_its_schedule_and_repeats(town):
    scenario = read_scenario_file(SAMPLES / "raiders.toml").clip(0)
    first, again = (list(timeline(scenario, replace(town))) for _ in range(2))
    assert [len(moment.cast) for moment in first] == [12] * 48 + [9] * 53 + [15] * 23
    np.testing.assert_equal([places(m) for m in first], [places(m) for m in again])
    other = next(timeline(scenario.model_copy(update={"seed": 8}), town))
    assert not np.allclose(places(other)[1], places(first[0])[1])
    for frame, changed in ((47, 3), (101, 6)):
        ids = places(first[frame]).keys() - places(first[48 if frame == 47 else 100]).keys()
        assert len(ids) == changed and all(on_screen(first[frame], places(first[frame])[n]) for n in ids)


@pytest.mark.parametrize("name", ["tower-defence", "top-down-survival", "crowd-runner", "kart-race", "shooter"])
def test_every_genre_keeps_its_counts_and_moves_smoothly(town, name):
    scenario = read_scenario_file(SAMPLES / f"{name}.toml").clip(1)
    moments = list(timeline(scenario, town, 1))
    for group in scenario.group:
        counts = [Counter(actor.entity.group for actor in moment.cast)[group.name] for moment in moments]
        changes = {n: after for n, (before, after) in enumerate(pairwise(counts), 1) if after != before}
        assert counts[0] == group.count and changes == {step.frame: step.after for step in steps_of(scenario, group)}
    for before, after in pairwise(moments):
        assert all(np.linalg.norm(at - places(before).get(n, at)) < 0.7 for n, at in places(after).items())
        assert np.linalg.norm((after.camera.world_from_camera - before.camera.world_from_camera)[:3, 3]) < 1.5


@pytest.mark.parametrize("how", ['via = ["west", "east"]', 'move = "chase"\nat = "east"\nspread_m = 22\ncount = 6'])
def test_walkers_go_round_by_the_doorway(tmp_path, how):
    moments = compiled(tmp_path, "frames = 200\nfps = 12" + GROUP + f"speed_m_s = 4\n{how}", SITE)
    tracks = np.array([list(places(moment).values()) for moment in moments])
    assert (tracks[0, :, 0] < -1).any() and np.abs(tracks[-1, :, ::2] - (10, -5)).max() < 4
    in_wall = np.abs(tracks[..., 0]) < 0.7
    assert in_wall.any() and np.abs(tracks[in_wall, 2] - 10).max() < 1.5
    np.testing.assert_allclose(tracks[..., 1], 0.9, atol=0.01)


def test_a_formation_keeps_its_shape_on_a_spline_and_stands_on_the_floor(tmp_path):
    text = "frames = 20" + GROUP + 'path = "lane"\nformation = "row"\ncount = 3\ngap_m = 1.0\nspeed_m_s = 2.4'
    moments = compiled(tmp_path, text, SITE)
    start, end = (np.array(list(places(moment).values())) for moment in (moments[0], moments[-1]))
    np.testing.assert_allclose(end - start, [(1.9, 0, 0)] * 3, atol=0.15)
    np.testing.assert_allclose(np.sort(end[:, 2]), (-16.7, -15, -13.3), atol=0.05)
    np.testing.assert_allclose(end[:, 1], 0.9, atol=0.01)
    np.testing.assert_allclose(moments[-1].cast[0].entity.world_from_entity[:3, 2], (1, 0, 0), atol=0.1)


def test_wanderers_keep_apart(tmp_path):
    for moment in compiled(tmp_path, 'focus = "west"' + GROUP + "count = 20", SITE)[::10]:
        assert min(np.linalg.norm(a - b) for a, b in combinations(places(moment).values(), 2)) > 0.7


def test_entries_and_exits_happen_out_of_sight_on_their_frames(tmp_path):
    schedule = '[{ at_s = 0.5, add = 2, how = "enter" }, { at_s = 6, count = 0, how = "exit" }]'
    text = 'frames = 150\nfocus = "west"\nsize_px = 200\norbit_deg_s = 0' + GROUP + f"count = 0\nschedule = {schedule}"
    moments = compiled(tmp_path, text + "\nspeed_m_s = 3", SITE)
    assert [len(moment.cast) for moment in moments] == [0] * 12 + [2] * 132 + [0] * 6
    seen = [[on_screen(moments[n], at) for at in places(moments[n]).values()] for n in (12, 80, 143)]
    assert seen == [[False, False], [True, True], [False, False]]


@pytest.mark.parametrize(
    ("camera", "size_px"),
    [('"orbit"', 20), ('"orbit"', 600), ('"top_down"\northographic = true', 60), ('"follow"', 200)],
)
def test_the_subject_has_the_size_asked_for(tmp_path, stage, camera, size_px):
    cast = "\n[player]" if "follow" in camera else GROUP + 'move = "stand"\nformation = "line"'
    level = open_level("yard-2001")
    (moment,) = compiled(tmp_path, f"frames = 1\nsize_px = {size_px}\ncamera = {camera}{cast}", survey_level(level))
    stage.load(level)
    (seen,) = entity_visibility(stage.blockout(shot_of(moment, (1344, 768))))
    assert seen.box[3] - seen.box[1] == pytest.approx(size_px, rel=0.12) and seen.visible > 0.9


def test_first_person_looks_from_the_players_eyes(tmp_path):
    moments = compiled(tmp_path, 'frames = 25\ncamera = "first_person"\n[player]\npath = "lane"' + GROUP, SITE)
    start, end = (moment.camera.world_from_camera[:3, 3] for moment in (moments[0], moments[-1]))
    np.testing.assert_allclose(end - start, (1.6, 0, 0), atol=0.1)
    assert 1.5 < start[1] < 1.8 and [actor.entity.group for actor in moments[0].cast] == ["a"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('path = "lan"', "group[1].path is 'lan'.*Did you mean 'lane'"),
        ('at = "wset"', "group[1].at is 'wset'.*Did you mean 'west'"),
        ('via = ["west", "vault"]', "cannot walk from 'west' to 'vault'"),
        ('at = "cloud"', "m from any floor"),
    ],
)
def test_what_the_level_lacks_is_named(tmp_path, keys, words):
    with pytest.raises(PaintoverError, match=words.replace("[1]", r"\[1\]")):
        compiled(tmp_path, GROUP + keys, SITE)


@pytest.mark.parametrize("missing", ["walkable", "solids"])
def test_either_set_of_triangles_is_enough(tmp_path, missing):
    site = replace(SITE, **{missing: np.zeros((0, 3, 3))})
    last = compiled(tmp_path, 'frames = 10\nfocus = "west"' + GROUP + "count = 5", site)[-1]
    assert all(abs(y - 0.9) < 0.01 and abs(x + 10) < 10 for x, y, _ in places(last).values())


def test_light_and_weather_reach_the_picture(tmp_path, stage):
    level = open_level("yard-2001")
    site, pictures = survey_level(level), {}
    stage.load(level)
    for keys in ("hour = 12", "hour = 18", "hour = 23", 'weather = "fog"', 'weather = "snow"', 'weather = "rain"'):
        (moment,) = compiled(tmp_path, f"frames = 1\nwidth = 96\nheight = 64\n{keys}{GROUP}", site)
        pictures[keys[-3:].strip('" ')] = (
            stage.finished(shot_of(moment, (96, 64)), ["village"]).colors["village"],
            moment,
        )
    (noon, at_noon), (dusk, at_dusk), (night, _), (fog, _), (snow, _), (rain, _) = pictures.values()
    assert night.mean() < 0.6 * noon.mean() and rain.mean() < noon.mean() < 0.8 * snow.mean()
    assert dusk[..., 0].mean() / dusk[..., 1].mean() > 1.1 * noon[..., 0].mean() / noon[..., 1].mean()
    assert np.ptp(fog, axis=2).mean() < 0.8 * np.ptp(noon, axis=2).mean()
    assert at_dusk.sun_direction[1] < 0.2 < 0.8 < at_noon.sun_direction[1]


def test_a_scenario_fits_a_third_party_level(tmp_path, real_inputs):
    level = (real_inputs / "levels" / "zdm2.glb").as_posix()
    clip = Clip(recorded(tmp_path, f"level = '{level}'\nframes = 2\nwidth = 336\nheight = 192" + GROUP + "count = 12"))
    assert sum(seen.clear for seen in entity_visibility(next(clip.frames()))) > 6
