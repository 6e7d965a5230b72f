import numpy as np
import pytest
from blockouts import HOUSE, boxes, flight, house_corners, one_mesh
from level_files import world_triangles
from paintover.core.errors import PaintoverError
from paintover.levels.standing import pose_of
from paintover.levels.walking import Movement, Walker

GROUND = ("Floor", (0, -0.2, 0), (40, 0.2, 40))


def walker_at(scene, x=0.0, z=0.0, yaw=0.0, y=0.0):
    return Walker(scene, pose_of(np.array([x, y + 1.6, z]), yaw))


def walk(walker, seconds, fps=20, **movement):
    """The eye after each frame."""
    return np.array([walker.step(1 / fps, Movement(**movement))[:3, 3] for _ in range(round(seconds * fps))])


@pytest.mark.parametrize(("fps", "inverted", "at"), [(60, 0, (0, 0, 0)), (1, 1, (0, 0, 0)), (7, 0, (5e5, 120, -4e6))])
def test_it_finds_a_narrow_doorway_climbs_stairs_and_is_stopped_by_a_wall(fps, inverted, at):
    walker = walker_at(one_mesh(house_corners()[:, :: -1 if inverted else 1], at=at), at[0] + 0.2, at[2] - 3, y=at[1])
    walk(walker, 3, fps, forward=1, run=True)
    assert (walker.feet - at)[1:] == pytest.approx((1.5, 7.6), abs=0.01)


def test_it_slides_along_a_wall_of_many_pieces_at_full_speed():
    walker = walker_at(boxes([GROUND, *(("Wall", (x / 2, 0, 0.4), (0.5, 3, 0.2)) for x in range(20))]), yaw=np.pi / 4)
    walk(walker, 2, forward=1)
    assert walker.feet == pytest.approx((8 * np.sin(np.pi / 4), 0, 0), abs=0.02)


def test_tall_steps_are_smooth_both_ways():
    walker = walker_at(boxes([GROUND, *flight(0.5, 0.5, 4), ("Floor", (0, 0, 6), (2, 2, 4))]))
    up = walk(walker, 1.5, 60, forward=1)
    down = walk(walker, 1.5, 60, forward=-1)
    assert (up[-1, 1], down[-1, 1]) == pytest.approx((3.6, 1.6), abs=0.02)
    assert np.abs(np.diff(np.concatenate([up, down])[:, 1])).max() < 0.2


@pytest.mark.parametrize(("degrees", "climbs"), [(40, True), (60, False)])
def test_slopes(degrees, climbs):
    a, b, c, d = [(x, run * np.tan(np.radians(degrees)), 1 + run) for run in (0, 9) for x in (-3, 3)]
    walker = walker_at(one_mesh([*world_triangles(boxes([GROUND])), (a, b, c), (b, d, c)]))
    walk(walker, 2, forward=1, jump=not climbs)
    walk(walker, 2)
    assert walker.feet[1] == pytest.approx(7 * np.tan(np.radians(degrees)) if climbs else 0, abs=0.2)


@pytest.mark.parametrize(
    ("thing", "jump", "passes"),
    [
        (("Door_Metal", (0, 0, 2), (9, 3, 0.2)), False, True),
        (("Wall_Door", (0, 0, 2), (9, 3, 0.001)), True, False),
        (("Cube", (0, 1.4, 2), (9, 0.1, 1)), False, False),
        (("Cube", (0, 1.8, 2), (9, 0.1, 1)), False, True),
        (("Cube", (0, 0, 2), (9, 0.9, 1)), False, False),
        (("Cube", (0, 0, 2), (9, 0.9, 1)), True, True),
    ],
)
def test_what_stops_it(thing, jump, passes):
    walker = walker_at(boxes([GROUND, thing]))
    walk(walker, 2, forward=1, jump=jump)
    assert (walker.feet[2] > 2) == passes


def test_a_low_ceiling_ends_a_jump_and_bars_a_step():
    walker = walker_at(boxes([GROUND, ("Cube", (0, 2, 0), (9, 0.01, 9)), ("Cube", (0, 0, 3), (9, 0.4, 2))]))
    assert 1.8 < walk(walker, 1, jump=True)[:, 1].max() < 1.9
    walk(walker, 2, forward=1)
    assert walker.feet[1] == pytest.approx(0, abs=1e-6)
    assert walker.feet[2] < 2


def test_a_long_fall_lands_on_a_thin_floor_and_a_fall_from_the_world_starts_again():
    walker = walker_at(boxes([("Floor", (0, -0.001, 0), (4, 0.001, 4))]))
    walker.place(pose_of(np.array([1.0, 150, 0]), 0))
    assert walker.flying
    walker.flying = False
    assert walk(walker, 8, 1)[-1] == pytest.approx((1, 1.6, 0), abs=0.001)
    assert walk(walker, 1, forward=1)[-1, 1] < 1
    assert walk(walker, 3)[-1] == pytest.approx((0, 1.6, 0), abs=0.001)


def test_it_flies_through_walls_and_turns_to_its_right():
    walker = walker_at(boxes(HOUSE), z=-3)
    right = walker.pose[:3, 0]
    assert walker.step(0, Movement(turn_right=np.pi / 2))[:3, 2] == pytest.approx(right)
    walker.flying = True
    assert walk(walker, 1, forward=1)[-1] == pytest.approx(np.array([0, 1.6, -3]) + 8 * right)
    assert walk(walker, 1, up=1)[-1, 1] == pytest.approx(9.6)


@pytest.mark.parametrize(("size", "moves_m"), [(None, (0, 0)), ((5, 3, 0.2), (0.3, 1)), ((3, 3, 3), (1.7, 3))])
def test_a_reload_keeps_its_place_unless_something_was_built_there(size, moves_m):
    walker = walker_at(boxes([GROUND]), yaw=1.0)
    before = walk(walker, 1, forward=1)[-1]
    walker.reload(boxes([GROUND, *([("Wall", before * (1, 0, 1), size)] if size else [])]))
    assert moves_m[0] <= round(np.linalg.norm(walk(walker, 1)[-1] - before), 6) <= moves_m[1]
    assert walker.yaw == pytest.approx(1.0)


def test_random_play_repeats_exactly_and_never_leaves_the_house():
    def play():
        walker, random = walker_at(boxes(HOUSE), z=-3), np.random.default_rng(1)
        moves = [Movement(1, 0, 0, random.normal(), 0, random.random() < 0.3, True) for _ in range(150)]
        return np.array([walker.step(random.uniform(0, 0.5), move)[:3, 3] for move in moves])

    eyes = play()
    assert np.array_equal(eyes, play())
    assert (eyes > (-5.61, 1, -7.61)).all()
    assert (eyes < (5.61, 3.9, 7.61)).all()


def test_a_number_that_is_not_finite_is_refused():
    with pytest.raises(PaintoverError, match="nan"):
        walker_at(boxes([GROUND])).step(0.1, Movement(turn_right=float("nan")))
