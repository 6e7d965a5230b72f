from pathlib import Path

import pytest
from paintover import PaintoverError
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.schedule import steps_of
from paintover.clips.scenarios.spec import COLORS
from paintover.core.frame import PROXY_COLORS
from scenario_helpers import scenario_file

SAMPLES = Path(__file__).parents[3] / "sample_projects" / "scenarios"
GROUP = '\n[[group]]\nname = "raiders"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("frams = 3" + GROUP, ["frams", "Did you mean 'frames'"]),
        ('camera = "topdown"' + GROUP, ["camera", "Did you mean 'top_down'"]),
        ('camera = ["orbit", "folow"]' + GROUP, ["Did you mean 'follow'"]),
        (GROUP + 'colour = "red"', ["group[1].colour", "Did you mean 'color'"]),
        (GROUP + "frames = 10", ["group[1].frames", "above the first table"]),
        ("count = 3" + GROUP, ["count belongs to a group"]),
        (GROUP + 'count = "12"', ["group[1].count", "without quotes"]),
        (GROUP + "count = -1", ["group[1].count is -1"]),
        (GROUP + "count = [9, 3]", ["group[1].count", "[lowest, highest]"]),
        (GROUP + "count = [1, 5000]", ["group[1].count is 5000"]),
        (GROUP + "schedule = [{ at = 1, count = 2 }]", ["group[1].schedule[1].at", "Did you mean 'at_s'"]),
        (GROUP + "schedule = [{ at_s = 1 }]", ["schedule[1]", "exactly one of"]),
        (GROUP + "schedule = [{ at_s = 0, add = 900, every_s = 1 }]", ["limit is 4096"]),
        (GROUP + 'schedule = [{ at_s = 1, add = 1, how = "die" }]', ["schedule[1].how"]),
        (GROUP + 'move = "chase"\nformation = "grid"', ["group[1].formation"]),
        (GROUP + GROUP, ["group[2].name", "taken"]),
        ('camera = "follow"' + GROUP + 'color = "blue"', ["group[1].color", "Try 'red'"]),
        ('[group]\nname = "a"', ["double brackets"]),
        ("[[group]]\ncount = 2", ["group[1].name is missing"]),
        ('instructions = [{ at_s = 1, time = "nite" }]' + GROUP, ["instructions[1].time", "Did you mean 'night'"]),
        ("instructions = [{ at_s = 1, hour = 20 }]" + GROUP, ["instructions[1].hour is not a key", "time"]),
        ("instructions = [{ at_s = 1 }]" + GROUP, ["instructions[1] sets nothing"]),
        ('instructions = { time = "dusk" }' + GROUP, ["Write it as [{ at_s"]),
        ('hour = 9\ninstructions = [{ at_s = 1, time = "dusk" }]' + GROUP, ["Remove hour"]),
        ('weather = "fog"\ninstructions = [{ at_s = 1, weather = "snow" }]' + GROUP, ["Remove weather"]),
        ('time = "dusk"' + GROUP, ["time is an instruction"]),
        (GROUP + "attacks = [{ at_s = 1 }]", ["below a [player] line"]),
        ('[player]\nkind = "vehicle"\nattacks = [{ at_s = 1 }]', ["player.attacks[1] is for a character"]),
        ('[player]\nattacks = [{ at_s = 1, animation = "Slash" }]', ["needs player.animation"]),
        ("[player]\nattacks = [{ at_s = 1, every_s = 0.2 }]", ["for_s is 0.5"]),
        ("scale = 0.01", ["scale is for a level file"]),
        ("level = 'a.glb'\nup = 'x'", ["up is 'x'"]),
        ("focus = [1, 2]", ["focus is", "three numbers"]),
        ("focus = [1, 2, nan]", ["focus is", "three numbers"]),
        ("[[group]]\nname = 'a'\nvia = [1, 2, 3]", ["group[1].via[1] is 1", "three numbers"]),
        ("camera = 'tour'\n[player]", ["player would go unseen"]),
        ("frames = 100000", ["tour of 4,167 s"]),
        ("version = 2" + GROUP, ["version 2", "upgrade"]),
        ("fps = nan" + GROUP, ["fps"]),
        ("seed = [1, 2]" + GROUP, ["seed"]),
        ("seed = ", ["not valid TOML"]),
        ("", ["is empty"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_a_remedy(tmp_path, text, words):
    with pytest.raises(PaintoverError) as caught:
        read_scenario_file(scenario_file(tmp_path, text))
    assert all(word in str(caught.value) for word in ["scenario.toml", *words]), caught.value


def test_defaults_are_the_papers():
    s = read_scenario_file(SAMPLES / "raiders.toml").clip(0)
    assert (s.frames, s.fps, s.width, s.height) == (124, 24, 1344, 768)
    assert set(COLORS) == set(PROXY_COLORS)


def test_windows_saves_the_same_scenario(tmp_path):
    clean = SAMPLES / "shooter.toml"
    (odd := tmp_path / "сцена [1] 场景.toml").write_bytes(clean.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_scenario_file(odd).clip(3) == read_scenario_file(clean).clip(3)


def test_ranges_and_choices_vary_between_clips_and_not_with_other_keys(tmp_path):
    text = 'clips = 12\nsize_px = [20, 600]\nweather = ["fog", "rain", "snow"]' + GROUP + "count = [2, 20]"
    clips = [read_scenario_file(scenario_file(tmp_path, text)).clip(n) for n in range(12)]
    assert sorted(s.weather for s in clips) == ["fog"] * 4 + ["rain"] * 4 + ["snow"] * 4
    assert len({s.size_px for s in clips}) == 12 and all(20 <= s.size_px <= 600 for s in clips)
    assert len({s.group[0].count for s in clips}) > 5
    edited = read_scenario_file(scenario_file(tmp_path, "hour = [1, 9]\n" + text.replace("= 12", "= 50")))
    assert edited.clip(7).model_copy(update={"hour": None, "clips": 12}) == clips[7]


def test_waves_and_exact_times(tmp_path):
    text = "fps = 30\nframes = 100" + GROUP + "schedule = [{ at_s = 0.1, add = 2, every_s = 1.0, times = 3 }, "
    s = read_scenario_file(scenario_file(tmp_path, text + '{ at_s = 1.5, remove = 9, how = "exit" }]')).clip(0)
    steps = [(step.frame, step.after, step.how) for step in steps_of(s, s.group[0])]
    assert steps == [(3, 3, "spawn"), (33, 5, "spawn"), (45, 0, "exit"), (63, 2, "spawn")]


def test_negative_wording_and_late_changes_draw_warnings(tmp_path):
    text = 'description = "A noble town"' + GROUP + 'description = "An orc without a helmet"\n'
    late, negative = read_scenario_file(scenario_file(tmp_path, text + "schedule = [{ at_s = 9, add = 1 }]")).warnings()
    assert "group[1].schedule[1].at_s" in late and "group[1].description says 'without'" in negative


def test_the_samples_cover_five_genres_and_draw_no_warning():
    scripts = [read_scenario_file(path) for path in SAMPLES.glob("*.toml")]
    assert len({script.clip(0).genre for script in scripts} - {"other"}) == 5
    assert not [warning for script in scripts for warning in script.warnings()]
