"""Each way in which a true clip can look like a faulty one, beside the fault that it looks like."""

import numpy as np
import pytest
from paintover import Entity, Frame
from paintover.clips.validation.alignment import AlignmentCheck
from paintover.clips.validation.spawn_timing import SpawnTimingCheck
from paintover.core.frame import Camera

HEIGHT, WIDTH = 144, 256


def posts(shift, *, count=8, rows=(20, 120), width=12):
    mask = np.zeros((HEIGHT, WIDTH), bool)
    for n in range(count):
        mask[rows[0] : rows[1], 10 + 28 * n + shift : 10 + 28 * n + shift + width] = True
    return mask


def depth_of(mask, near_m=4.0):
    return np.where(mask, near_m, 10).astype(np.float32)


def grey(levels):
    return np.repeat(np.asarray(levels, np.uint8)[..., None], 3, axis=2)


def faults(depths, targets=None, **passes):
    check, blank = AlignmentCheck(), np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    for n, depth in enumerate(depths):
        images = {"color": blank} | {name: images[n] for name, images in passes.items()}
        check.add(Frame(n, n / 24, depth_m=depth, **images), targets and targets[n])
    return [finding.message.split(",")[0].split(".")[0] for finding in check.findings()]


def test_a_line_drawn_inside_a_slow_edge_is_no_late_target():
    def outlined(shift):
        """The line is as dark as the background, so a post's left edge seems a pixel further right."""
        return grey(40 + 100 * posts(shift + 1, width=12))

    assert not faults([depth_of(posts(-n)) for n in range(6)], [outlined(-n) for n in range(6)])
    late = [outlined(4 * max(n - 1, 0) - 1) for n in range(4)]
    assert faults([depth_of(posts(4 * n)) for n in range(4)], late) == ["target is one frame late"]


@pytest.mark.parametrize(("count", "found"), [(1, []), (8, ["target is one frame late"])])
def test_trim_beside_one_edge_is_chance_and_beside_every_edge_a_fault(count, found):
    depths = [depth_of(posts(4 * n)) for n in range(4)]
    noise = np.random.default_rng(0).integers(0, 24, (4, HEIGHT, WIDTH))
    assert faults(depths, [grey(noise[n] + 100 * posts(4 * n - 4, count=count)) for n in range(4)]) == found


def test_a_busy_floor_under_a_plain_ceiling_is_not_upside_down():
    picture = np.zeros((HEIGHT, WIDTH))
    picture[HEIGHT // 2 :] = np.random.default_rng(0).integers(0, 200, (HEIGHT // 2, WIDTH))
    depths = [depth_of(posts(4 * n, rows=(5, 60))) for n in range(4)]
    assert not faults(depths, [grey(picture)] * 4)
    flipped = [grey(picture // 8 + 100 * (depth < 5)[::-1]) for depth in depths]
    assert faults(depths, flipped) == ["target is upside down"]


def test_a_still_likeness_to_the_mirror_image_counts_once():
    depth, grid = depth_of(posts(0, rows=(5, 60))), posts(0, count=2, rows=(84, 139))
    assert not faults([depth] * 40, color=[grey(40 * grid)] * 40)


def test_a_ledge_that_is_barely_a_silhouette_makes_no_late_classes():
    ledges, wall = posts(0, rows=(5, 60)), [posts(4 * n, rows=(80, 135)) for n in range(2)]
    depths = [np.where(ledges, near_m, depth_of(wall[n])).astype(np.float32) for n, near_m in enumerate((9.88, 9.92))]
    assert not faults(depths, classes=[(2 + ledges).astype(np.uint8)] * 2)


@pytest.mark.parametrize(("stride_m", "found"), [(0.0, 1), (1.0, 0)])
def test_a_lamp_sliding_past_a_death_is_no_late_target(stride_m, found):
    check, ids = SpawnTimingCheck(), np.ones((10, 10), np.uint32)
    for index, (blockout, paint) in enumerate(zip((200, 200, 60, 60), (30, 30, 40, 220), strict=True)):
        alive, pose = [Entity(1, "character", "red", np.eye(4), (1, 2, 1))] * (index < 2), np.eye(4)
        pose[0, 3] = stride_m * index
        view = {"depth_m": np.full((10, 10), 5, np.float32), "camera": Camera(50, 50, 5, 5, pose)}
        frame = Frame(index, index / 4, grey(ids * blockout), instances=ids * len(alive), entities=alive, **view)
        check.add(frame, grey(ids * paint))
    assert len(list(check.findings())) == found
