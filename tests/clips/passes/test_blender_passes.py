"""Files that Blender 4.5 wrote, held against the scene in tools/blender_passes.py."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import difference
from paintover import PaintoverError
from paintover.cli.main import app
from paintover.clips.passes.sequence import PassSequence
from paintover.clips.video_in import VideoReader
from paintover.core.camera import look_at, unproject_image
from paintover.core.frame import Camera
from pass_files import write_settings

FILES = Path(__file__).parent / "blender"
CAMERA = str(FILES / "camera.glb")
# Centres and sizes, with Y up.
BOXES = {
    "Ground": ((0, -0.5, 0), (40, 1, 40)),
    "Wall_Brick": ((0, 1.5, -5.25), (8, 3, 0.5)),
    "Door_Metal": ((1, 1, -4.95), (1.2, 2, 0.1)),
    "Crate": ((-1.5, 0.5, -3), (1, 1, 1)),
    "Cube": ((3, 1.25, -2.5), (0.6, 2.5, 0.6)),
}


def truth(step):
    """The camera, and each pixel's depth, normal and box."""
    yaw, eye = np.radians(2 * step - 5), np.array((0.2 * step - 0.5, 1.6, 2))
    camera = Camera(32, 32, 24, 13.5, look_at(eye, eye - (np.sin(yaw), np.tan(np.radians(5)), np.cos(yaw))))
    rays = unproject_image(camera, np.ones((27, 48))) @ camera.world_from_camera[:3, :3].T
    centres, sizes = np.array(list(BOXES.values())).transpose(1, 0, 2)[:, :, None, None]
    enter, leave = np.sort([(centres + side * sizes - eye) / rays for side in (-0.5, 0.5)], axis=0)
    depths = np.where((enter.max(axis=3) < leave.min(axis=3)) & (enter.max(axis=3) > 0), enter.max(axis=3), np.inf)
    boxes = depths.argmin(axis=0)
    axes = np.take_along_axis(enter.argmax(axis=3), boxes[None], 0)[0]
    return camera, depths.min(axis=0), -np.eye(3)[axes] * np.sign(rays), boxes


@pytest.mark.parametrize(("layout", "names"), [("multilayer", list(BOXES)), ("folders", list("12345"))])
def test_passes_give_the_known_scene(layout, names, caplog):
    frames = list(PassSequence(FILES / layout, CAMERA).frames())
    assert [(frame.time_s, frame.cut) for frame in frames] == [(0, False), (1 / 24, False)] and not caplog.text
    for frame in frames:
        camera, depth, normals, boxes = truth(frame.index)
        solid = np.isfinite(depth)
        assert np.allclose(frame.camera.world_from_camera, camera.world_from_camera, atol=1e-5)
        assert (frame.camera.fx, frame.camera.cx, frame.camera.cy) == pytest.approx((32, 24, 13.5))
        assert np.allclose(frame.depth_m, depth, rtol=1e-3)
        assert np.mean(np.sum(frame.normals * normals, axis=2)[solid] > 0.98) > 0.85  # Edges are anti-aliased.
        assert np.mean((np.array(frame.part_names)[frame.parts] == np.array(names)[boxes])[solid]) > 0.98
        assert not frame.parts[~solid].any()


def test_linear_colour_equals_blenders_own_png():
    exr, png = (next(PassSequence(FILES / layout, CAMERA).frames()) for layout in ("multilayer", "folders"))
    assert difference(exr.color, png.color) < 1
    assert exr.albedo[-1, 24].tolist() == [118] * 3


def test_without_a_camera_the_stamped_lens_is_used_and_the_path_is_estimated(caplog):
    first, second = PassSequence(FILES / "multilayer").frames()
    assert "no camera" in caplog.text and "45.7 degrees" in caplog.text and not second.cut
    for frame in (first, second):
        wanted = truth(frame.index)[0].world_from_camera
        wanted[:3, 3] -= (-0.5, 0, 2)
        assert np.allclose(frame.camera.world_from_camera, wanted, atol=0.02)


def test_a_later_frame_alone_gets_its_own_camera(tmp_path):
    shutil.copy(CAMERA, tmp_path)
    (frame,) = PassSequence(Path(shutil.copy(FILES / "multilayer" / "yard_0002.exr", tmp_path)), usual_fps=60).frames()
    assert np.allclose(frame.camera.world_from_camera, truth(1)[0].world_from_camera, atol=1e-5)


def test_a_camera_is_never_chosen_by_chance(tmp_path):
    folder = shutil.copytree(FILES / "folders", tmp_path / "сцена [1]")
    for name in ("a.glb", "b.glb"):
        shutil.copy(CAMERA, folder / name)
    with pytest.raises(PaintoverError, match=r"a\.glb, b\.glb.*--camera"):
        PassSequence(folder)
    with pytest.raises(PaintoverError, match=r"no camera 'Camra'.*'Camera'"):
        PassSequence(folder, f"{CAMERA}#Camra")
    write_settings(folder, part_names={"3": "Door"})
    assert "Door" in next(PassSequence(folder, f"{folder / 'b.glb'}#Camera").frames()).part_names


def test_render_paints_a_sequence_and_a_still(tmp_path, nano, monkeypatch, capsys):
    monkeypatch.setattr("paintover.renderers.passes.load_renderer", lambda _: nano)

    def render(source, name, *more):
        app(["render", str(source), "-o", str(tmp_path / name), "--camera", CAMERA, *more], standalone_mode=False)

    render(FILES / "multilayer" / "yard_%04d.exr", "a.mp4")
    assert "ViewLayer.CryptoObject00 (rather than" in capsys.readouterr().out
    with VideoReader(tmp_path / "a.mp4") as video:
        assert [picture.color.shape for picture in video] == [(27, 48, 3)] * 2
    render(FILES / "multilayer" / "yard_0001.exr", "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(PaintoverError, match="2 frames"):
        render(FILES / "folders", "b.png")
    with pytest.raises(PaintoverError, match="--inverse does not apply"):
        render(FILES / "folders", "b.mp4", "--inverse")
