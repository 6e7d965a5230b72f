from dataclasses import replace

import numpy as np
from helpers import difference
from paintover import Frame
from paintover.core.camera import look_at
from paintover.history import keyframes
from paintover.history.keyframes import History, with_pins
from paintover.sandbox.simulation import perspective


def before_wall(index, x, distance=4.0):
    """A camera that slides along a wall whose colour follows its position."""
    camera = perspective((64, 32), 90, look_at(np.array((x, 0, 0.0)), np.array((x, 0, 1.0))))
    along = x - (np.arange(64) - 31.5) / camera.fx * distance
    color = np.broadcast_to((127 + 120 * np.sin(along))[None, :, None], (32, 64, 3)).round().astype(np.uint8, order="C")
    return Frame(index, index, color, np.full((32, 64), distance, np.float32), camera=camera)


def seen(history, frame):
    """The context's paint as the frame sees it, and where there is any."""
    context = history.context(frame, jumped=True)
    black, white = (with_pins(np.full_like(frame.color, level), frame, context) for level in (0, 255))
    return black, (black == white).all(axis=2)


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
