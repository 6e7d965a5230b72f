from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from paintover.core.frame import Class, images_of
from paintover.core.instructions import attackers
from paintover.sandbox.controls import SIZES, Action, Keys, MouseLook, Resize
from paintover.sandbox.culling import TriangleBatches
from paintover.sandbox.game import WAVE_COLORS, WAVE_SIZE, Game
from paintover.sandbox.level import Builder
from paintover.sandbox.tour import tour
from paintover.serving.page.sandbox_client import GameLoop
from paintover.serving.page.steered import ResolutionScaler


@pytest.fixture
def game():
    """The player stands at the origin and faces +Z. Ten metres on is a wall, with a doorway at x = 6."""
    b = Builder()
    b.box((0, -1, 0), (40, 1, 40), Class.GROUND)
    b.box((-7.5, 0, 10), (25, 4, 1), Class.WALL)
    b.box((13.5, 0, 10), (13, 4, 1), Class.WALL)
    game = Game(b.build("wall", 30, [np.array([(0.0, 0, 0), (0, 0, 5), (-1, 0, 4)])], []), 0)
    game._crowd.actors.clear()
    game.advance(Keys(), 0)
    return game


def hold(game, seconds, **keys):
    for _ in range(round(seconds * 10)):
        game.advance(Keys(**keys), 0.1)
    return game.position


def cast(game):
    return game.shot(0, (64, 36)).entities


def test_the_keys_move_the_player_as_the_camera_sees_it(game):
    start, pose = game.position, game.shot(0, (64, 36)).camera.world_from_camera
    np.testing.assert_allclose(hold(game, 1, right=1) - start, 3 * pose[:3, 0], atol=0.01)
    game.mouse_look(MouseLook(right=np.pi / 2))
    np.testing.assert_allclose(hold(game, 1, forward=1, run=True) - start, 9 * pose[:3, 0], atol=0.01)


def test_a_wall_stops_a_run_and_a_doorway_does_not(game):
    assert 8.5 < hold(game, 5, forward=1, run=True)[2] < 9.5
    assert hold(game, 6, forward=1, right=-0.5)[2] > 11


def test_a_wall_draws_the_camera_in(game):
    hold(game, 2.5, forward=1)
    game.mouse_look(MouseLook(right=np.pi))
    hold(game, 0.1)
    assert game.position[2] < game.shot(0, (64, 36)).camera.world_from_camera[2, 3] < 9.5


def test_a_parked_car_stands_in_the_way():
    b = Builder()
    b.box((0, -1, 0), (40, 1, 40), Class.GROUND)
    path = np.array([(0.0, 0, 0), (0, 0, 9), (-1, 0, 8)])
    game = Game(b.build("plain", 30, [path], [path]), 0)
    game._crowd.actors = [replace(game._crowd.actors[-1], speed_m_s=0.0, start_m=6.0)]
    assert 3 < hold(game, 3, forward=1)[2] < 6 - 3.8 / 2


def test_a_wave_appears_ahead_gives_chase_round_the_wall_and_goes(game):
    game.spawn_wave()
    places = np.array([e.world_from_entity[:3, 3] for e in cast(game)[1:]])
    assert len(places) == WAVE_SIZE and (places[:, 2] > 5).all() and (places[:, 2] < 10).all()
    hold(game, 2, right=-1), hold(game, 5, forward=1), hold(game, 3, right=1), hold(game, 15)
    places = np.array([e.world_from_entity[:3, 3] for e in cast(game)[1:]])
    assert game.position[2] > 14 and np.linalg.norm(places - game.position, axis=1).max() < 6
    game.remove_wave()
    assert [e.color for e in cast(game)] == ["blue"]


def test_waves_are_bounded_and_never_share_an_id(game):
    for _ in range(9):
        game.spawn_wave()
    assert Counter(e.color for e in cast(game)[1:]) == dict.fromkeys(WAVE_COLORS, WAVE_SIZE)
    assert len({e.id for e in cast(game)}) == len(cast(game))


def test_frames_carry_the_players_input(stage):
    game_loop = GameLoop(stage)
    inputs = [Resize(height=144), Keys(forward=1), MouseLook(right=0.25), MouseLook(right=0.25), Action(name="spawn")]
    first, second = game_loop.frame(0, inputs, 0.1), game_loop.frame(1, [Action(name="camera")], 0.1)
    held = {"forward": 1, "right": 0, "turn": 0, "run": 0, "attack": 0, "look_y": 0}
    assert first.player_input == held | {"look_x": 0.5, "spawn": 1} and first.size == (256, 144)
    assert second.player_input == held | {"look_x": 0, "camera": 1} and second.cut
    raiders = [e.id for e in first.entities if e.group == "red raiders"]
    assert np.isin(raiders, first.instances).sum() >= WAVE_SIZE // 2
    tapped, after = (
        game_loop.frame(2, [Action(name="camera"), Keys(attack=True), Keys()], 0.1),
        game_loop.frame(3, [], 0.1),
    )
    assert attackers(tapped) == {1} and not attackers(after)


@pytest.mark.parametrize(("pixel_s", "height"), [(1e-9, 720), (1.5e-7, 360), (1e-5, 216)])
def test_the_size_settles_on_the_largest_that_plays(pixel_s, height):
    scaler = ResolutionScaler()
    for _ in range(20 * len(SIZES)):
        scaler.note(pixel_s * np.prod(scaler.size))
    assert scaler.size[1] == height


def test_culling_changes_no_pixel(stage, monkeypatch):
    shot = next(tour(stage, 1, (160, 90), 1, 9.0))
    culled, drawn, in_view = images_of(stage.blockout(shot)), [], TriangleBatches.in_view
    monkeypatch.setattr(TriangleBatches, "in_view", lambda runs, clip: drawn.extend(in_view(runs, clip)) or [(0, -1)])
    np.testing.assert_equal(images_of(stage.blockout(shot)), culled)
    assert 0 < sum(count for _, count in drawn) < 0.7 * len(stage._level.proxy)
