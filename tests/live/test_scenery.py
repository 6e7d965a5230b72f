from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import difference
from paintover.live import warm_up
from paintover.live.shading.passes import ShaderPass, compose
from paintover.live.shading.torch_backend import TorchComposer
from paintover.live.view import view_of
from yard import WALL, Game, Muralist, camera, mural, shoot, walker


def painted_part(game, frame):
    color = game.show(frame)
    covered = game.shown.quality > 0
    return difference(color[covered], mural(frame)[covered]), covered.mean()


def test_a_still_view_is_its_paint_exactly():
    game, frame = Game(), shoot()
    np.testing.assert_array_equal(game.settle(frame), mural(frame))
    np.testing.assert_array_equal(game.show(frame, 60), mural(frame))


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({}, {"yaw_deg": 0.5}),
        ({}, {"x": 1.0, "z": 1.0, "yaw_deg": -12}),
        ({"overhead": True}, {"x": 2, "overhead": True}),
    ],
)
def test_paint_follows_the_camera_with_no_new_paint(first, then):
    game, moved = Game(), shoot(camera(**then))
    game.settle(shoot(camera(**first)))
    error, share = painted_part(game, moved)
    assert error < 1.5 and share > 0.7


def test_a_level_far_from_the_origin_does_not_swim():
    game = Game()
    game.settle(shoot(camera(20_000, 20_000), walls=()))
    assert painted_part(game, shoot(camera(20_000.3, 20_000.2, 3), walls=()))[0] < 1.5


@pytest.mark.parametrize("size", [(257, 143), (16, 225), (1, 1), (5, 2)])
def test_a_resized_view_is_answered_at_its_own_size(size):
    game, frame = Game(), shoot(size=size)
    game.settle(shoot())
    assert game.show(frame).shape == frame.color.shape
    assert difference(game.settle(frame), mural(frame)) < 3


def test_a_teleport_shows_the_styles_colours_and_no_ghost():
    game, elsewhere = Game(), shoot(camera(300, 0, 180), walls=[((296, 0, -7), (301, 2, -6))])
    game.settle(shoot())
    color = game.show(elsewhere)
    assert game.shown.coverage == 0 and color.max(axis=2).min() > 30
    assert difference(color, mural(elsewhere)) < 0.5 * difference(elsewhere.color, mural(elsewhere))


def test_a_grey_doorway_in_a_grey_wall_shows_in_the_fill():
    walls = [((295, 0, 5), (299.5, 3, 5.1)), ((300.5, 0, 5), (305, 3, 5.1)), ((295, 0, 9), (305, 6, 10))]
    game, frame = Game(), shoot(camera(300), walls=walls)
    game.settle(shoot(walls=[((-5, 0, 8), (0, 3, 9))]))
    row = game.show(frame)[20].astype(int).sum(axis=1)
    jambs = np.flatnonzero(np.abs(np.diff(frame.depth_m[20])) > 2)
    assert len(jambs) == 2 and all(np.ptp(row[x - 2 : x + 4]) > 25 for x in jambs)


def test_what_a_wall_hid_is_not_smeared_with_the_wall():
    pillar = ((-0.5, 0, 3), (0.5, 3, 4))
    game, moved = Game(), shoot(camera(1.2), walls=[pillar])
    game.settle(shoot(walls=[pillar]))
    color = game.show(moved)
    assert game.shown.coverage < 0.95
    assert (color[moved.classes == 2].argmax(axis=1) == 1).all()


def test_older_paint_fills_what_the_newest_did_not_see():
    game = Game()
    for yaw in (-25, 25):
        game.settle(shoot(camera(yaw_deg=yaw)))
    error, share = painted_part(game, shoot())
    assert error < 2 and share > 0.85


def test_fresh_paint_fades_in():
    game, near = Game(Muralist(fickle=True)), shoot(camera(z=5))
    game.settle(shoot())
    game.paint(near)
    pictures = [game.shown.color, *(game.show(near) for _ in range(8))]
    steps, whole = [difference(a, b) for a, b in pairwise(pictures)], difference(pictures[0], pictures[-1])
    assert whole > 8 and max(steps) < 0.55 * whole


def test_a_light_that_changes_shows_at_once():
    game, frame = Game(), shoot()
    game.settle(frame)
    dim = replace(frame, color=frame.color // 2)
    assert difference(game.show(dim), mural(dim)) < 0.2 * difference(mural(frame), mural(dim))


def test_a_hud_passes_through_and_is_not_remembered():
    frame, mask = shoot(), np.zeros((72, 128), np.uint8)
    mask[50:60, 10:90] = 255
    hud = replace(frame, color=np.where(mask[..., None], np.uint8((255, 255, 0)), frame.color), passthrough=mask)
    game = Game()
    np.testing.assert_array_equal(game.settle(hud)[mask > 0], hud.color[mask > 0])
    assert game.show(frame)[mask > 0][:, 0].max() < 150


def job():
    game = Game(Muralist(fickle=True))
    for x in (-1, 2):
        game.settle(shoot(camera(x), [walker()], [WALL, ((1, 0, 3), (2, 1, 4))]))
    view = view_of(shoot(camera(0.4, 1, 8, (150, 70)), [walker(x=-1)], size=(150, 70))).scenery
    return ShaderPass(view, list(zip(game.keyframes, (1, 1, 1, 0.4), strict=True)), game.painter.snapshot.fill)


def test_torch_composes_what_the_cpu_kernel_does():
    inputs = job()
    expected, apart = compose(inputs), np.abs(TorchComposer("cpu")(inputs).astype(int) - compose(inputs))
    assert 0.5 < (expected[..., 3] > 0).mean() < 1 and (apart > 1).mean() < 0.002


def test_a_device_that_is_wrong_or_fails_gives_way_to_the_cpu(caplog):
    inputs, calls = job(), []

    def fails_later(inputs):
        calls.append(inputs)
        if len(calls) > 3:
            raise RuntimeError("out of memory")
        return compose(inputs)

    assert warm_up.checked(lambda i: compose(i)[::-1], "cuda", inputs, if_faster=False) is compose
    assert warm_up.checked(lambda i: 1 / 0, "cuda", inputs, if_faster=False) is compose
    chosen = warm_up.checked(fails_later, "cuda", inputs, if_faster=False)
    np.testing.assert_array_equal([chosen(inputs), chosen(inputs)], [compose(inputs)] * 2)
    assert len(calls) == 4 and all(text in caplog.text for text in ("differs", "failed", "from now on"))
