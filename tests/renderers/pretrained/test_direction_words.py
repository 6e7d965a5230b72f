"""Instructions and attacks reach the pretrained renderers through their prompts."""

from dataclasses import replace

import pytest
import tiny_models
from helpers import difference, paint
from paintover.history.keyframes import GivenContext
from paintover.renderers.pretrained import prompts
from paintover.renderers.pretrained.h3.renderer import caption_for
from paintover.renderers.stream import Stream
from paintover.styles.style import Style
from yard import camera, shoot, walker

SIZE, STYLE, HELD = (32, 16), Style("moss", "Moss.", steps=1, guidance=1), {"attack": 1}


def still(count, first=0, **fields):
    frame = shoot(camera(size=SIZE), [walker(z=3, group="player")], size=SIZE, **fields)
    return [replace(frame, index=i, time_s=i / 24) for i in range(first, first + count)]


def test_known_instructions_are_worded_and_others_passed_on():
    frames = still(1, instructions={"Weather": "Fog", "season": "autumn", "time": "day", "mood": " "})
    frames += still(1, 1, player_input=HELD)
    words = "Fog hangs in the air and veils the distance. The season is autumn. The red character is attacking"
    assert prompts.prose_for(frames, STYLE).startswith(f"Moss. {words}") and words in caption_for(frames, STYLE)
    unseen = shoot(entities=[walker(z=-5, group="player")], player_input=HELD)
    assert prompts.action_of([unseen]) == prompts.action_of(frames[:1]) == []


@pytest.mark.parametrize("name", ["image", "wan", "wan-stream"])
def test_a_still_view_follows_a_change_and_an_attack(name):
    renderer = tiny_models.renderer(name, size="32x16")
    before = still(2)

    def after(opening, **fields):
        return paint(renderer, [*opening, *still(2, 2, **fields)], STYLE)[-1]

    night = after(before, instructions={"time": "night"})
    assert difference(night, after(before, instructions={"time": "dusk"})) > 0
    if name == "wan":  # No frame from before the change leads the window, or anchors it.
        other_past = [replace(frame, instructions={"weather": "snow"}) for frame in before]
        assert difference(night, after(other_past, instructions={"time": "night"})) == 0
    assert difference(after(before, player_input=HELD), after(before)) > 0


def test_an_attack_costs_the_stream_no_cut_and_no_cache():
    stream = Stream(tiny_models.renderer("wan-stream", size="32x16"), STYLE)
    list(stream.paint(still(12)))
    context = stream._session.context
    anchor, cache = context.anchor, dict(context.cache)
    list(stream.paint(still(12, 12, player_input=HELD)))
    assert context.anchor is anchor and cache and all(context.cache[chunk] is cache[chunk] for chunk in cache)


@pytest.mark.parametrize("live", [False, True])
def test_the_stream_eases_into_a_new_instruction_but_not_where_its_paint_is_remembered(live):
    stream = Stream(tiny_models.renderer("wan-stream", size="32x16"), STYLE)
    for frames in (still(12), still(12, 12, instructions={"time": "night"})):
        list(stream.paint(frames, GivenContext() if live else None))
    assert any(chunk.view.index < 12 for chunk in stream._session.context.cache) != live
