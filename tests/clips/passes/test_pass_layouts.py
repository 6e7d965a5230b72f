from dataclasses import replace

import cv2
import numpy as np
import pytest
import yard
from helpers import difference, paint
from paintover import PaintoverError
from paintover.clips.passes import exr
from paintover.clips.passes.cameras import unreal_camera
from paintover.clips.passes.layers import holds_passes
from paintover.clips.passes.roles import naming_of_file
from paintover.clips.passes.sequence import PassSequence
from paintover.core.camera import unproject_image
from paintover.core.frame import Class
from pass_files import channels, normals_of, walk, write_exr, write_plain, write_settings, write_unity, write_unreal

WALK = walk(4)


def read(folder):
    return list(PassSequence(folder).frames())


def assert_is_the_yard(frames, rtol=2e-3):
    for frame, true in zip(frames, WALK, strict=False):
        assert difference(frame.color, true.color) < 0.1 and not frame.cut
        assert np.allclose(frame.depth_m, true.depth_m, rtol=rtol)
        assert np.allclose(frame.camera.world_from_camera, true.camera.world_from_camera, atol=1e-5)
        assert frame.camera.fx == pytest.approx(true.camera.fx)
        assert frame.normals is None or np.mean(np.abs(frame.normals - normals_of(true)) < 0.02) > 0.998


def write_pngs(folder, name, images):
    (folder / name).parent.mkdir(exist_ok=True)
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / name.format(number)), image[..., ::-1] if image.ndim == 3 else image)


def test_unreal(tmp_path, caplog):
    frames = read(write_unreal(tmp_path, WALK[:2]))
    assert_is_the_yard(frames)
    assert frames[1].time_s == 1 / 30 and frames[1].normals is not None and not caplog.text
    names = {Class.SKY: "", Class.GROUND: "Floor", Class.WALL: "SM_Door2"}
    assert (np.array(frames[1].part_names)[frames[1].parts] == np.vectorize(names.get)(WALK[1].classes)).all()


def test_unreals_positive_roll_lowers_the_right_side():
    values = {"curPos/x": 100, "curPos/y": 200, "curPos/z": 300, "curRot/pitch": 0, "curRot/yaw": 0, "curRot/roll": 90}
    camera = unreal_camera({f"unreal/layerData/rgba/{k}": str(v) for k, v in (values | {"fov": 90}).items()}, (64, 32))
    assert np.allclose(camera.world_from_camera[:3].T, [(0, -1, 0), (-1, 0, 0), (0, 0, -1), (2, 3, -1)])
    assert camera.fx == pytest.approx(32)


@pytest.mark.parametrize("multipart", [True, False])
def test_unity(tmp_path, multipart, caplog):
    write_settings(write_unity(tmp_path, WALK[:2], multipart=multipart), WALK[:2])
    assert_is_the_yard(frames := read(tmp_path))
    assert "0.3 and 1000 m" in caplog.text and frames[0].normals is not None
    assert (frames[0].roughness == 0.75).all() and (frames[0].metallic == 1).all() and (frames[0].albedo == 118).all()


@pytest.mark.parametrize(
    ("folder", "stem", "role"),
    [
        ("", "Diffuse Color#", "albedo"), ("", "Object Index#", "ids"), ("", "Glossy Color#", None),
        ("Depth", "Image#", "depth"), ("depth_test", "shot.FinalImage.#", "color"), ("", "depth_shot_#", "depth"),
        ("Mist", "Image#", None), ("", "Seq.FinalImagePPM_BaseColor.#", "albedo"),
    ],
)  # fmt: skip
def test_names(folder, stem, role):
    assert naming_of_file(folder, stem).role == role


def test_a_folder_of_pngs_needs_its_depth_declared(tmp_path):
    write_pngs(tmp_path, "shot/{:03}.png", [frame.color for frame in WALK])
    write_pngs(tmp_path, "depth/{:03}.png", [(1000 * f.depth_m).clip(0, 65535).round().astype(np.uint16) for f in WALK])
    in_view = [normals_of(frame) @ frame.camera.world_from_camera[:3, :3] * (1, -1, -1) for frame in WALK]
    write_pngs(tmp_path, "normals/{:03}.png", [(127.5 * each + 127.5).round().astype(np.uint8) for each in in_view])
    write_pngs(tmp_path, "ids/{:03}.png", [np.uint8((0, 0, 40)) * frame.classes[..., None] for frame in WALK])
    with pytest.raises(PaintoverError, match=r"16-bit.*depth_unit_m"):
        read(tmp_path)
    write_settings(tmp_path, WALK, depth_unit_m=0.001, part_names={"#0000a0": "Door"})
    assert_is_the_yard(frames := read(tmp_path))
    assert ((frames[3].parts == frames[3].part_names.index("Door")) == (WALK[3].classes == Class.WALL)).all()
    assert frames[3].normals is not None


@pytest.mark.parametrize(
    ("unit_m", "sky", "dtype"),
    [(1, 1e10, "f4"), (1, 0, "f4"), (1, np.nan, "f4"), (0.01, 65504, "f4"), (0.01, np.inf, "f2"), (1, 65504, "f2")],
)
def test_any_unit_and_any_sky_give_the_same_metres_and_paint(tmp_path, nano, unit_m, sky, dtype):
    def stored(frame):
        return np.where(np.isinf(frame.depth_m), sky, frame.depth_m / unit_m)

    assert_is_the_yard(frames := read(write_plain(tmp_path, WALK[:1], stored, dtype, depth_unit_m=unit_m)))
    plain = replace(WALK[0], classes=None, instances=None, sun_direction=None)
    assert difference(paint(nano, frames), paint(nano, [plain])) < 1


def test_a_wall_keeps_its_depth_when_sky_appears(tmp_path):
    wall = np.full((72, 128), 5.0)
    frames = [replace(WALK[0], depth_m=depth) for depth in (wall, np.where(np.arange(72)[:, None] < 9, np.inf, wall))]
    write_plain(tmp_path, frames, lambda frame: np.minimum(100 * frame.depth_m, 65504), "f2", depth_unit_m=0.01)
    assert np.allclose([frame.depth_m[9:] for frame in read(tmp_path)], 5, rtol=1e-3)


@pytest.mark.parametrize(
    ("encoding", "encode"), [("linear", lambda z: (z - 1) / 99), ("z_buffer", lambda z: (1 - 1 / z) / 0.99)]
)
def test_a_declared_range(tmp_path, encoding, encode):
    span = {"encoding": encoding, "near_m": 1, "far_m": 100}
    assert_is_the_yard(read(write_plain(tmp_path, WALK[:1], lambda f: encode(f.depth_m).clip(0, 1), depth_range=span)))


def test_radial_depth_is_recognised(tmp_path, caplog):
    def radial(frame):
        return frame.depth_m * np.linalg.norm(unproject_image(frame.camera, np.ones(frame.depth_m.shape)), axis=2)

    assert_is_the_yard(read(write_plain(tmp_path, WALK[:2], radial)))
    assert "distance to the eye" in caplog.text


def test_a_cut_is_marked_and_a_wrong_camera_is_named(tmp_path, caplog):
    elsewhere = yard.shoot(yard.camera(0, 3), walls=[((-9, 0, 5), (9, 9, 6))])
    assert [frame.cut for frame in read(write_plain(tmp_path, [*WALK[:2], elsewhere]))] == [False, False, True]
    assert not caplog.text
    write_settings(write_plain(tmp_path, WALK), [WALK[0], elsewhere] * 2)
    read(tmp_path)
    assert "does not move as the depth" in caplog.text


def test_normals_that_fit_nothing_are_left_out(tmp_path, caplog):
    write_pngs(
        write_plain(tmp_path, WALK[:1]), "normal{}.png", [np.random.default_rng(0).integers(0, 255, (72, 128, 3), "u1")]
    )
    assert read(tmp_path)[0].normals is None and "normal#.png does not fit" in caplog.text


def test_depth_alone_is_drawn_as_a_blockout(tmp_path):
    write_exr(tmp_path / "depth.exr", channels("", WALK[0].depth_m, "Z", "f4"))
    (frame,) = read(tmp_path)
    assert np.mean(frame.classes == WALK[0].classes) > 0.95 and frame.color.std() > 10


def test_a_transparent_film_gets_a_sky_without_a_dark_fringe(tmp_path):
    alpha = np.repeat([0, 0.5, 1], [4, 1, 11])[:, None] * np.ones(16)
    planes = channels("", np.dstack([0.618 * alpha] * 3 + [alpha])) | channels("", 5 * (alpha > 0.6), "Z")
    write_exr(tmp_path / "a.exr", planes)
    assert np.abs(read(tmp_path)[0].color[..., 0] - 205.0).max() <= 1


def test_a_wide_gamut_is_brought_to_srgb(tmp_path):
    red_in_acescg = np.full((8, 8, 3), (0.6131, 0.0702, 0.0206))
    acescg = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)
    write_exr(
        tmp_path / "a.exr", channels("", red_in_acescg) | channels("", np.ones((8, 8)), "Z"), chromaticities=acescg
    )
    assert np.abs(read(tmp_path)[0].color[0, 0] - (255.0, 0, 0)).max() < 16


@pytest.mark.parametrize(("corner", "shown"), [((-1, -1), np.s_[:3, :3]), ((2, 1), np.s_[1:5, 2:6])])
def test_the_data_window_is_placed_in_the_display_window(tmp_path, corner, shown):
    data, display = np.array([corner, np.add(corner, 3)], np.int32), np.array([(0, 0), (7, 5)], np.int32)
    write_exr(tmp_path / "a.exr", {"R": np.ones((4, 4), "f4")}, dataWindow=tuple(data), displayWindow=tuple(display))
    wanted = np.zeros((6, 8))
    wanted[shown] = 1
    assert np.array_equal(exr.read_exr(tmp_path / "a.exr")["R"], wanted)


def test_two_candidates_are_named_and_one_can_be_chosen(tmp_path):
    planes = channels("Near.Depth.", np.full((8, 8), 2), "Z") | channels("Far.Depth.", np.full((8, 8), 9), "Z")
    write_exr(tmp_path / "a1.exr", planes)
    with pytest.raises(PaintoverError, match=r"could be depth: a#\.exr:Far\.Depth, a#\.exr:Near\.Depth"):
        read(tmp_path)
    write_settings(tmp_path, passes={"depth": "Far.Depth"})
    assert np.allclose(read(tmp_path)[0].depth_m, 9, rtol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda at: (at / "shot.0002.exr").unlink(), "jump from 1 to 3"),
        (lambda at: write_pngs(at, "albedo_{}.png", [WALK[0].color] * 2), r"_#\.png has 2 of the 4.*lacks 2 to 3"),
        (lambda at: write_pngs(at, "albedo_{}.png", [WALK[0].color[:9]] * 4), r"albedo_0\.png is 128x9, and.*128x72"),
        (lambda at: (at / "shot.0002.exr").write_bytes((at / "shot.0001.exr").read_bytes()[:-99]), "0002.*cut off"),
        (lambda at: (at / "shot.0000.exr").write_bytes(b""), r"shot\.0000\.exr"),
        (lambda at: write_exr(at / "shot.0002.exr", channels("", WALK[0].color)), r"0002\.exr lacks depth\.Z"),
        (lambda at: write_exr(at / "shot.0002.exr", channels("", np.ones((1, 4097)))), "4097x1.*4,096"),
        (lambda at: write_settings(at, WALK[:3]), "3 cameras for 4 frames"),
        (lambda at: write_settings(at, world_from_camera=[[1] * 16]), "not a rotation"),
        (lambda at: write_settings(at, fov=50), "wrong at fov.*fov_y_deg"),
        (lambda at: write_settings(at, passes={"depth": "Z"}), "no pass 'Z'"),
    ],
)  # fmt: skip
def test_faults_are_named(tmp_path, spoil, message):
    spoil(write_plain(tmp_path, WALK))
    with pytest.raises(PaintoverError, match=message):
        read(tmp_path)


def test_plain_pictures_are_no_passes(tmp_path):
    write_pngs(tmp_path, "shot_{}.png", [WALK[0].color] * 2)
    assert not holds_passes(tmp_path)
    write_pngs(tmp_path, "brick_normal.png", [WALK[0].color])
    write_exr(tmp_path / "linear.exr", channels("", WALK[0].color))
    assert not holds_passes(tmp_path) and not holds_passes(tmp_path / "linear.exr")
    assert holds_passes(write_plain(tmp_path / "shot", WALK[:1]))
