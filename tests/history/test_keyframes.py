from dataclasses import replace

import numpy as np
from helpers import difference
from paintover import Frame
from paintover.core.camera import look_at
from paintover.history import keyframes
from paintover.history.keyframes import GivenContext, History
from paintover.sandbox.simulation import perspective
from yard import shoot, walker


def before_wall(index, x, distance=4.0):
    """A camera that slides along a wall whose colour follows its position."""
    camera = perspective((64, 32), 90, look_at(np.array((x, 0, 0.0)), np.array((x, 0, 1.0))))
    along = x - (np.arange(64) - 31.5) / camera.fx * distance
    color = np.broadcast_to((127 + 120 * np.sin(along))[None, :, None], (32, 64, 3)).round().astype(np.uint8, order="C")
    return Frame(index, index, color, np.full((32, 64), distance, np.float32), camera=camera)


def seen(history, frame):
    out = np.empty((4, *frame.color.shape[:2]), np.float32)
    history.reproject(frame, np.ones(out.shape[1:], bool), out)
    return (out[:3].transpose(1, 2, 0) + 1) * 127.5, out[3] > 0


def walked(steps):
    history = History()
    for index in range(steps):
        frame = before_wall(index, index * 0.5)
        history.add(frame, frame.color)
    return history


def test_a_place_seen_long_ago_is_retrieved_by_view():
    history, frame = walked(100), before_wall(100, 20.3)
    color, known = seen(history, frame)
    assert known.mean() > 0.9 and difference(color[known], frame.color[known]) < 1
    recent, older, *retrieved, anchor = (keyframe.index for keyframe in history.context(frame))
    assert (recent, older, anchor) == (99, 98, 0) and all(abs(index - 40) < 12 for index in retrieved)


def test_memory_is_bounded_and_the_anchor_stays():
    history = walked(600)
    assert len(history.views) == keyframes.MAX_KEYFRAMES
    assert seen(history, before_wall(600, 0))[1].all()


def test_a_moved_wall_is_not_reused():
    assert not seen(walked(1), before_wall(1, 0, distance=4.5))[1].any()


def test_entities_are_not_remembered_as_scenery():
    frame, ids, history = before_wall(0, 0), np.zeros((32, 64), np.uint32), History()
    ids[10:20, 10:20] = 5
    history.add(replace(frame, instances=ids), frame.color)
    np.testing.assert_array_equal(seen(history, frame)[1], ids == 0)


def test_paint_that_is_already_in_the_view_is_handed_over_as_reprojecting_it_would_be():
    frame, ordinary = shoot(entities=[walker()]), History()
    ordinary.add(frame, np.random.default_rng(0).integers(0, 256, frame.color.shape, np.uint8))
    expected, found = np.ones((2, 4, *frame.depth_m.shape), np.float32)
    ordinary.reproject(frame, frame.instances == 0, expected)
    GivenContext(ordinary.anchor).reproject(frame, frame.instances == 0, found)
    assert 0.5 < found[3].mean() < 1
    np.testing.assert_allclose(found, expected, atol=2e-3)
