from dataclasses import replace

import numpy as np
import pytest
import yard
from paintover import Client, write_clip
from paintover.clips import depth_units
from paintover.clips.depth_units import DepthUnitCheck
from paintover.core.camera import look_at
from paintover.renderers.passes import render_passes
from paintover.styles.style import DEFAULT_STYLE, find_style
from pass_files import write_plain
from polling import until

YARD = yard.shoot()
BOX = [((-2, 0, 2), (2, 3, 3)), ((-2, 0, -2), (-1, 3, 3)), ((1, 0, -2), (2, 3, 3)), ((-2, 2.2, -2), (2, 3, 3))]
ROOM = yard.shoot(walls=BOX)


def with_depth(frame, change):
    return replace(frame, depth_m=change(frame.depth_m).astype(np.float32))


def in_centimetres(frame):
    def moved(pose):
        return pose * np.where(np.arange(4) == 3, [[100], [100], [100], [1]], 1)

    entities = [
        replace(each, world_from_entity=moved(each.world_from_entity), size_m=tuple(np.multiply(each.size_m, 100)))
        for each in frame.entities
    ]
    camera = replace(frame.camera, world_from_camera=moved(frame.camera.world_from_camera))
    return replace(with_depth(frame, lambda z: 100 * z), camera=camera, entities=entities)


def vista(eye, target, walls=()):
    camera = replace(yard.camera(), world_from_camera=look_at(np.array(eye, float), np.array(target, float)))
    return yard.shoot(camera, walls=[((-9e3, -301, -9e3), (9e3, -300, 9e3)), *walls], shadows=False)


TOWERS = [((x, -300, 400), (x + 60, -100, 460)) for x in range(-400, 400, 100)]
CENTIMETRES, NORMALIZED = with_depth(YARD, lambda z: 100 * z), with_depth(YARD, lambda z: (z / 50).clip(0, 1))


@pytest.mark.parametrize(
    ("frame", "unit"),
    [
        (CENTIMETRES, "in centimetres"),
        (with_depth(YARD, lambda z: np.full_like(z, 500)), "in centimetres"),
        (with_depth(yard.shoot(walls=[]), lambda z: 100 * z), "in centimetres"),
        (in_centimetres(YARD), "in centimetres"),
        (in_centimetres(ROOM), "in centimetres"),
        (in_centimetres(yard.shoot(entities=[yard.walker()], walls=[])), "in centimetres"),
        (with_depth(YARD, lambda z: 1000 * z), "in millimetres"),
        (NORMALIZED, "0 to 1"),
        (with_depth(ROOM, lambda z: z / 100), "0 to 1"),
        (with_depth(YARD, lambda z: 1 - 0.1 / z), "0 to 1"),
        (with_depth(YARD, lambda z: np.where(np.isinf(z), z, 0.3 / z)), "0 to 1"),
        (with_depth(ROOM, lambda z: (z - z.min() + 1e-4) / np.ptp(z) * 0.99), "0 to 1"),
    ],
)
def test_the_likely_unit_is_named(frame, unit):
    assert unit in DepthUnitCheck().notice(frame)


@pytest.mark.parametrize(
    "frame",
    [
        YARD,
        ROOM,
        with_depth(ROOM, lambda z: z / 2.5),
        *(yard.shoot(yard.camera(z=8 - gap, yaw_deg=20)) for gap in (0.05, 0.3, 0.6)),
        with_depth(YARD, np.ones_like),
        with_depth(YARD, lambda z: z + np.inf),
        vista((0, -130, 0), (0, -200, 900)),
        vista((0, -130, 0), (0, -200, 900), TOWERS),
        vista((0, -10, 0), (0, -300, 1)),
        *(with_depth(yard.shoot(yard.camera(overhead=True)), lambda z, by=by: z * by) for by in (0.01, 100)),
    ],
)
def test_a_true_scene_gets_no_notice(frame):
    assert DepthUnitCheck().notice(frame) is None


def test_the_check_ends_once_the_unit_is_plain_and_else_grows_rare(monkeypatch):
    looks, view = [], depth_units._View
    monkeypatch.setattr(depth_units, "_View", lambda *given: looks.append(1) or view(*given))
    for frames, wanted in (([YARD, CENTIMETRES] * 50, 1), ([with_depth(YARD, np.ones_like)] * 100, 7)):
        looks.clear()
        assert not any(map(DepthUnitCheck().notice, frames)) and len(looks) == wanted


@pytest.mark.parametrize(("frame", "unit"), [(CENTIMETRES, "in centimetres"), (NORMALIZED, "0 to 1")])
@pytest.mark.parametrize("way", ["exact", "live", "clip", "passes"])
def test_the_notice_comes_by_every_way_in(way, frame, unit, nano, nano_address, tmp_path, caplog, monkeypatch):
    if way == "clip":
        write_clip(tmp_path / "clip", [(frame, frame.color)], fps=24)
    elif way == "passes":
        monkeypatch.setattr("paintover.renderers.passes.load_renderer", lambda _: nano)
        render_passes(write_plain(tmp_path, [frame]), tmp_path / "a.png", "nano", find_style(DEFAULT_STYLE), 0)
    else:
        with Client(nano_address, way) as client:
            frames = (replace(frame, index=n, time_s=n / 24) for n in range(10**6))
            until(lambda: client.send(next(frames)) or (client.receive() and unit in caplog.text))
    assert caplog.text.count("Depth is declared as metres") == 1 and unit in caplog.text
