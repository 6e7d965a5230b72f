import numpy as np
import pytest
from blockouts import HOUSE, boxes, house_corners, one_mesh, placed
from paintover.core.camera import look_at
from paintover.core.errors import PaintoverError
from paintover.levels.collision import collider_of
from paintover.levels.scene import SceneCamera
from paintover.levels.spawn import start_pose
from paintover.levels.standing import compass, headings
from paintover.levels.tours import automatic_tour
from paintover.levels.walking import Walker

PLAIN = ("Cube", (0, -0.3, 0), (4000, 0.1, 4000))


def view_m(scene, pose):
    return collider_of(scene).cast(pose[:3, 3], pose[:3, 2]).distance_m


@pytest.mark.parametrize("name", ["PlayerStart", "Spawn.001", "start-2", "info_player_start", "Player"])
def test_it_starts_on_the_floor_under_a_marker(name):
    markers = {"Enemy_Spawn": placed((1, 0, -2)), "start-10": placed((2, 0, -2)), name: placed((3, 0.75, -1))}
    if name == "Spawn.001":
        del markers["start-10"]
    scene = boxes(HOUSE, markers=markers)
    assert start_pose(scene)[:3, 3] == pytest.approx((3, 1.6, -1))
    assert view_m(scene, start_pose(scene)) > 5


def test_a_turned_marker_gives_the_direction():
    marker = look_at(np.array([3.0, 0, -4]), np.array([9.0, 0, -4]))
    assert start_pose(boxes(HOUSE, markers={"Start": marker}))[:3, 2] == pytest.approx((1, 0, 0))


def test_a_camera_in_the_air_is_kept_but_no_tour_starts_there():
    pose = look_at(np.array([20.0, 15, 20]), np.zeros(3))
    scene = boxes(HOUSE, cameras={"Shot": SceneCamera("Shot", lambda _: pose, fov_y=1.0)})
    assert Walker(scene).flying
    assert Walker(scene).pose == pytest.approx(pose)
    assert automatic_tour(scene, 1).pose_at(0)[1, 3] < 3.2


@pytest.mark.parametrize(
    ("extra", "order", "at"), [([], 1, (0, 0, 0)), ([PLAIN], 1, (0, 0, 0)), ([], -1, (5e5, 0, -4e6))]
)
def test_with_no_marker_it_starts_indoors_with_a_long_view(extra, order, at):
    scene = one_mesh(house_corners(extra)[:, ::order], at=at)
    pose = start_pose(scene)
    assert (np.abs(pose[:3, 3] - at) < (5.5, 3.2, 7.5)).all()
    assert 5 < view_m(scene, pose) < 20
    assert not Walker(scene).flying


def test_a_level_with_no_floor_is_seen_from_outside():
    scene = one_mesh([[(-2, 0, 0), (2, 0, 0), (0, 4, 0)]])
    assert np.isfinite(view_m(scene, start_pose(scene)))
    assert Walker(scene).flying
    assert np.isfinite(automatic_tour(scene, 1).pose_at(1)).all()


@pytest.mark.parametrize("x", [-3.0, -3.25])
def test_a_tour_goes_smoothly_through_the_doorway_and_upstairs_clear_of_the_walls(x):
    scene = boxes(HOUSE, markers={"Start": placed((x, 0, -5))})
    tour, collider = automatic_tour(scene, 20), collider_of(scene)
    poses = np.array([tour.pose_at(frame / 24) for frame in range(20 * 24 + 1)])
    eyes, forwards = poses[:, :3, 3], poses[:, :3, 2]
    assert poses[0] == pytest.approx(start_pose(scene), abs=0.01)
    assert eyes[:, 1].max() == pytest.approx(3.1, abs=0.05)
    assert not collider.cast(eyes[:-1], np.diff(eyes, axis=0), 1.0).found.any()
    assert collider.cast(eyes[:, None], headings(compass(16))).distance_m.min() > 0.25
    assert (collider.cast(eyes, forwards).distance_m < 1.5).mean() < 0.03
    assert np.linalg.norm(np.diff(eyes, 2, axis=0), axis=1).max() * 24**2 < 8
    assert np.degrees(np.linalg.norm(np.diff(forwards, axis=0), axis=1).max()) * 24 < 120


def test_a_tour_leaves_a_start_that_is_sealed_in_a_cell():
    scene = boxes([*HOUSE, ("Cube", (30, 0, 0), (3, 3, 3))], markers={"Start": placed((30, 0, 0))})
    assert start_pose(scene)[0, 3] == pytest.approx(30)
    assert abs(automatic_tour(scene, 1).pose_at(0)[0, 3]) < 6


def test_a_tour_of_no_length_is_refused():
    with pytest.raises(PaintoverError, match="0 s"):
        automatic_tour(boxes(HOUSE), 0)
