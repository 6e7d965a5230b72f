from dataclasses import replace

import numpy as np
import pytest
from helpers import difference
from paintover import Entity
from paintover.core.camera import look_at
from paintover.core.frame import PROXY_COLORS, Class
from paintover.core.surfaces import Surface
from paintover.sandbox.generate import town, yard
from paintover.sandbox.level import Builder
from paintover.sandbox.simulation import perspective
from paintover.sandbox.stage import Shot

from tools.recipes.blockout_looks import random_look

SIZE = (160, 90)
CAMERA = perspective(SIZE, 60, look_at(np.array((0, 1, 6.0)), np.array((0, 1, 0.0))))


def guard(color="red", walked=0.0):
    pose = np.eye(4)
    pose[:3, 3] = 1, 0.9, 2
    return Entity(70_000, "character", color, pose, (0.7, 1.8, 0.7), travelled_m=walked)


@pytest.fixture
def walled(stage):
    builder = Builder()
    builder.box((0, -1, 0), (50, 1, 50), Class.ROAD)
    builder.box((0, 0, -0.5), (50, 2.5, 1), Class.WALL)
    stage.load(builder.build("wall", 20, [], []))
    return stage


@pytest.mark.parametrize("camera", [CAMERA, replace(CAMERA, fx=23.0, fy=23.0, orthographic=True)])
def test_streams_agree_with_the_camera(walled, camera):
    frame = walled.blockout(Shot(camera, SIZE, [guard()]))
    np.testing.assert_allclose(frame.depth_m[frame.classes == Class.WALL], 6, atol=1e-3)
    assert np.isinf(frame.depth_m[0]).all() and (frame.classes[0] == Class.SKY).all()
    rows, columns = np.nonzero(frame.instances == 70_000)
    assert columns.mean() + 0.5 == pytest.approx(80 + camera.fx / (1 if camera.orthographic else 4), abs=1)
    assert (frame.classes[rows, columns] == Class.CHARACTER).all()


def test_a_capsule_becomes_a_walking_figure_in_its_colour(walled):
    def finished(*args):
        return walled.finished(Shot(CAMERA, SIZE, [guard(*args)]), ["village"], materials=True)

    red, green, striding = finished("red"), finished("green"), finished("red", 0.37)
    for look, name in ((red, "red"), (green, "green")):
        assert (np.abs(look.materials["albedo"] / 255 - PROXY_COLORS[name]).max(axis=2) < 0.02).sum() > 50
    proxy = walled.blockout(Shot(CAMERA, SIZE, [guard()])).instances
    assert set(np.unique(red.instances)) == {0, 70_000}
    assert (red.instances != proxy).sum() > 100 and (red.instances != striding.instances).sum() > 30
    assert ((red.matte > 0) & (red.matte < 1)).any()
    np.testing.assert_allclose(red.materials["normals"][30, 10], (0, 0, 1), atol=1e-4)
    assert red.materials["depth_m"][30, 10] == pytest.approx(6, abs=1e-3)
    assert red.materials["metallic"].max() == 1 and 0.8 < red.materials["roughness"][30, 10] < 0.9


def test_the_sun_casts_shadows(walled):
    lit, shadowed = (
        walled.finished(Shot(CAMERA, SIZE, [guard()]), ["village"], shadows=on).colors["village"]
        for on in (False, True)
    )
    assert (lit.astype(int) - shadowed > 20).all(axis=2).sum() > 20


def test_looks_change_the_colour_and_nothing_else(walled):
    rng = np.random.default_rng(0)
    a, b = (walled.blockout(Shot(CAMERA, SIZE), random_look(rng)) for _ in range(2))
    assert difference(a.color, b.color) > 5
    np.testing.assert_array_equal(a.depth_m, b.depth_m)


def test_levels_are_seeded_and_varied():
    np.testing.assert_array_equal(yard(3).finished, yard(3).finished)
    first, second = town(3), town(4)
    assert first.proxy.shape != second.proxy.shape
    wanted = {Surface.PAVING, Surface.WALL, Surface.ROOF, Surface.STEP, Surface.FOLIAGE, Surface.WATER}
    assert wanted <= set(np.unique(first.finished[:, 6]))
