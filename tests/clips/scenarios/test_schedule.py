from typing import get_args

import numpy as np
from helpers import difference
from paintover.clips import instruction_phrases
from paintover.clips.clip import Clip
from paintover.clips.manifest import CAPTION, TARGET
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.spec import Time
from paintover.core.instructions import CHOICES, HOURS, attackers
from paintover.wire.recording_messages import Weather
from scenario_helpers import compiled, recorded, scenario_file, walled_site

DIRECTED = """
frames = 8
fps = 4
instructions = [
  { at_s = 1.5, time = "day" }, { at_s = 0.4, time = "night" },
  { at_s = 1.0, weather = "fog" }, { at_s = 9, time = "dusk" }
]
"""


def test_one_vocabulary():
    assert {"time": get_args(Time), "weather": get_args(Weather)} == CHOICES
    assert {key: tuple(words) for key, words in instruction_phrases.WORDS.items()} == CHOICES


def test_instructions_hold_until_changed_and_attacks_repeat(tmp_path):
    text = (
        DIRECTED
        + '[player]\nanimation = "Run"\nattacks = [{ at_s = 0.25, every_s = 0.75, times = 2, animation = "Cut" }]'
    )
    moments = compiled(tmp_path, text, walled_site())
    night, fog = {"time": "night"}, {"weather": "fog"}
    assert [m.instructions for m in moments[::2]] == [{}, night, night | fog, {"time": "day"} | fog]
    shown = [(m.hour, m.weather, m.sun_direction) for m in moments[::2]]
    assert shown == [
        (None, None, None),
        (HOURS["night"], None, None),
        (HOURS["night"], "fog", None),
        (None, "fog", None),
    ]
    assert [m.index for m in moments if m.player_input == {"attack": 1}] == [1, 2, 4, 5]
    poses = [(m.cast[0].animation, m.cast[0].age_s) for m in moments[2:5]]
    assert poses == [("Cut", 0.25), ("Run", 0.75), ("Cut", 0.0)]
    assert (
        "instructions[4].at_s is 9, after the last frame"
        in read_scenario_file(scenario_file(tmp_path, text)).warnings()[0]
    )


def test_a_clip_carries_them_in_its_frames_target_and_caption_and_not_in_its_blockout(tmp_path):
    still = 'width = 96\nheight = 64\nlevel = "yard"\ncamera = "follow"\nsize_px = 40\n[player]\nspeed_m_s = 0\n'
    clip = Clip(recorded(tmp_path, DIRECTED + still + "attacks = [{ at_s = 0.25, for_s = 0.01 }]"))
    frames, targets = list(clip.frames()), list(clip.pictures(TARGET))
    assert [frame.instructions.get("time") for frame in frames] == [None] * 2 + ["night"] * 4 + ["day"] * 2
    assert [bool(attackers(frame)) for frame in frames] == [False, True] + [False] * 6
    assert max(difference(frame.color, frames[0].color) for frame in frames) < 1
    player = frames[0].instances > 0
    assert difference(targets[1][player], targets[0][player]) > 3 > difference(targets[3][player], targets[2][player])
    assert np.mean(targets[2]) < 0.7 * np.mean(targets[0]) and difference(targets[4], targets[3]) > 2
    story = (
        "Then it is night, with dim blue moonlight. Then fog hangs in the air and veils the distance. Then it is day."
    )
    assert f"{story} The blue character is attacking" in (clip.folder / CAPTION).read_text()
