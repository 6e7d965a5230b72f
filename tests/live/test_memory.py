from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import difference
from paintover import PaintoverError
from paintover.live.backlog import unchanged
from paintover.live.options import LiveOptions
from paintover.wire.messages import EditMemory
from yard import WALL, Game, Muralist, camera, mural, shoot, walker

from tools.benchmarks.replay import Replay

KEYFRAME_BYTES = 74 * 130 * 8
LEFT, RIGHT = np.s_[:, :50], np.s_[:, 78:]


def edit(game, action, region=None):
    return game.painter.edit(EditMemory(action=action, region=region), game.shown.timed.frame).memory


@pytest.mark.parametrize(("budget", "kept"), [(1 << 20, True), (0, False)])
def test_a_place_keeps_its_paint_under_a_fickle_painter(budget, kept):
    game = Game(Muralist(fickle=True), memory_bytes=budget)
    first = game.settle(shoot())
    for yaw in (40, 100, 180, 100, 40, 10):
        game.settle(shoot(camera(yaw_deg=yaw)))
    assert (difference(game.settle(shoot()), first) < 0.5) == kept


def test_remembered_paint_is_the_renderers_context():
    game, beside = Game(Muralist(fickle=True)), shoot(camera(0.5))
    game.settle(shoot())
    game.settle(shoot(camera(yaw_deg=180)))
    game.paint(beside)
    context = game.renderer.contexts[-1][0]
    known = context.depth_m > 0
    assert known.mean() > 0.8 and difference(context.color[known], mural(beside)[known]) < 1.5


def test_only_what_changed_is_repainted_when_a_wall_moves():
    game, before = Game(Muralist(fickle=True)), shoot(walls=[WALL, ((0, 0, 4), (1.5, 1, 5))])
    after, first = shoot(walls=[WALL, ((-2, 0, 5), (-0.5, 1, 6))]), game.settle(before)
    same = before.depth_m == after.depth_m
    game.show(after)
    assert (game.shown.quality[~same] == 0).mean() > 0.8
    color = game.settle(after)
    inside = cv2.erode(same.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    np.testing.assert_array_equal(color[inside], first[inside])
    assert (game.shown.quality > 0).all()


def test_paint_of_a_wall_that_moved_while_in_flight_is_not_shown():
    game, moved = Game(), shoot(walls=[((-5, 0, 6), (5, 3, 7))])
    game.paint(shoot())
    game.show(moved, 10)
    assert not game.shown.quality[moved.classes == 4].any() and game.shown.quality[moved.classes == 2].all()


def test_the_budget_holds_and_keeps_the_only_view_of_a_place():
    game = Game(memory_bytes=5 * KEYFRAME_BYTES)
    game.paint(shoot(camera(yaw_deg=180)))
    for step in range(12):
        game.paint(frame := shoot(camera(0.05 * step)))
        game.paint(frame)
    assert 3 * KEYFRAME_BYTES < game.painter.memory_bytes <= 5 * KEYFRAME_BYTES
    game.show(shoot(camera(yaw_deg=180)))
    assert game.shown.coverage == 1


def test_levels_have_their_own_memories():
    game = Game(Muralist(fickle=True))
    docks = game.settle(shoot(level="docks"))
    assert game.show(shoot(level="mine")) is None
    assert difference(game.settle(shoot(level="mine")), docks) > 10
    np.testing.assert_array_equal(game.settle(shoot(level="docks")), docks)


@pytest.mark.parametrize("action", ["reroll", "clear"])
def test_a_region_is_repainted_and_the_rest_stays(action):
    game = Game(Muralist(fickle=action == "clear"))
    game.settle(shoot(camera(0.4)))
    first = game.settle(shoot())
    edit(game, action, [0, 0, 64, 72])
    game.show(shoot())
    assert game.shown.quality[LEFT].any() == (action == "reroll")
    color = game.settle(shoot())
    assert difference(color[LEFT], first[LEFT]) > 8 and difference(color[RIGHT], first[RIGHT]) < 0.5


def test_a_reroll_fades_into_the_paint_beside_it():
    game = Game()
    first = game.settle(shoot())
    game.renderer.spoil = lambda color: 255 - color
    edit(game, "reroll", [0, 0, 64, 72])
    change = np.abs(game.show(shoot(), 10).astype(int) - first).mean(axis=(0, 2))
    assert change[63] < 0.3 * change[40] and change[40] > 40


def test_pinned_paint_outlasts_a_clear_and_a_closer_look_until_it_is_unpinned():
    game, near = Game(Muralist(fickle=True)), shoot(camera(z=4.5))
    first = game.settle(shoot())
    edit(game, "pin", [0, 0, 64, 72])
    edit(game, "clear")
    color = game.settle(shoot())
    assert difference(color[LEFT], first[LEFT]) < 0.5 and difference(color[RIGHT], first[RIGHT]) > 8
    assert difference(game.settle(near)[:50, :50], mural(near)[:50, :50]) < 3
    game.show(shoot())
    assert not edit(game, "unpin").pins
    assert not edit(game, "clear").keyframes


def test_pins_beyond_the_budget_are_refused():
    game = Game(memory_bytes=3 * KEYFRAME_BYTES)
    game.settle(shoot())
    edit(game, "pin")
    with pytest.raises(PaintoverError, match="no room for a pin"):
        edit(game, "pin")


def test_dropping_pins_is_notified_when_nothing_is_stored():
    game = Game(memory_bytes=2 * KEYFRAME_BYTES)
    game.settle(shoot(level="docks"))
    edit(game, "pin")
    game.settle(shoot(level="mine"))
    assert "pins of docks in village were dropped" in game.replay.notices[0]


def test_what_counts_as_a_change():
    frame, hud = shoot(entities=[walker(), walker(2, z=-5)]), np.zeros((72, 128), np.uint8)
    hud[:8] = 255
    dither = np.random.default_rng(0).integers(0, 2, frame.color.shape, np.uint8)
    assert unchanged(frame, replace(frame, color=frame.color + dither))
    assert unchanged(frame, replace(frame, entities=[walker(), walker(2, z=-6)]))
    assert unchanged(frame, replace(frame, color=frame.color // (1 + hud[..., None] // 255), passthrough=hud))
    assert not unchanged(replace(frame, passthrough=hud), frame)
    assert not unchanged(frame, replace(frame, entities=[walker(travelled_m=1.0)]))
    assert not unchanged(frame, replace(frame, depth_m=frame.depth_m * 1.1))
    assert not unchanged(frame, shoot(camera(yaw_deg=0.1), frame.entities))


@pytest.mark.parametrize("whole_chunks", [False, True])
def test_a_slow_painter_keeps_up_with_a_fast_turn(whole_chunks):
    renderer, views = Muralist(whole_chunks=whole_chunks), [shoot(camera(yaw_deg=yaw)) for yaw in range(0, 360, 12)]
    frames = [replace(views[i % 30], index=i, time_s=i / 10) for i in range(90)]
    shown = list(Replay(renderer, LiveOptions(paint_delay_s=1.5)).play(frames))
    assert max(s.timed.clock_s - snapshot.painted.clock_s for s, snapshot in shown if snapshot.painted) < 4.5
    if whole_chunks:
        assert all(np.ptp(chunk) <= 3 for chunk in renderer.chunks)
    else:
        assert np.mean([s.coverage for s, _ in shown[-20:]]) > 0.85
