"""The materials and the light that `train` recovers."""

import tomllib
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import difference, paint, plain_style
from paintover import Camera, Frame, PaintoverError, write_clip
from paintover.core.camera import look_at, to_world, unproject_image
from paintover.recording.importing.shapes import RayCastImage
from paintover.styles.look import MAX_MATERIALS, Haze, Look, Material, Sky
from paintover.styles.materials.choosing import choice_of_part
from paintover.styles.style import find_style, read_look
from paintover.training.nano.charts import Chart
from paintover.training.nano.look_file import Recovered, write_look
from paintover.training.nano.surfaces import Source
from paintover.training.nano.tiles import tile_of
from training_helpers import train

SIZE, PERIODS_M = (128, 96), (1.3, 0.9)
NAMES = ["", "Yard/Tiles", "*lava"]


def noise(shape, seed=0):
    """It tiles, and is from about -0.5 to 0.5."""
    field = cv2.GaussianBlur(np.tile(np.random.default_rng(seed).normal(size=shape), (3, 3)), (0, 0), 1.5)
    return (0.2 * field / field.std())[shape[0] : -shape[0], shape[1] : -shape[1]].astype(np.float32)


def floor(x, z, pitch=-1.6):
    """A plain grey floor, and each pixel's place on it."""
    eye = np.array((x, 2.5, z))
    camera = Camera(90, 90, SIZE[0] / 2, SIZE[1] / 2, look_at(eye, eye + np.array((0.3, pitch, 1))))
    canvas = RayCastImage(camera, SIZE)
    color = np.where(np.isinf(canvas.depth_m)[..., None], canvas.color, np.uint8(120))
    places = to_world(camera, unproject_image(camera, canvas.depth_m.clip(max=1e3)))
    return Frame(0, 0.0, color, canvas.depth_m, canvas.classes, camera=camera, cut=True), places


def tiled(x, z):
    """Patterned tiles, and lava to the east of x = 21."""
    frame, places = floor(x, z)
    columns, rows = (
        np.float32(places[..., axis] / period % 1 * 16) for axis, period in zip((0, 2), PERIODS_M, strict=True)
    )
    pattern = cv2.remap(noise((16, 16)), columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    lava = places[..., 0] > 21
    target = np.where(lava[..., None], (150, 50, 10), (1 + pattern[..., None]) * (70, 90, 110)).astype(np.uint8)
    return replace(frame, parts=(1 + lava).astype(np.uint16), part_names=NAMES), target


def trained(pairs, folder):
    write_clip(folder / "clip", [(replace(f, index=n, time_s=n), t) for n, (f, t) in enumerate(pairs)], fps=1)
    train(folder / "clip", folder / "style", steps=1, batch=1, rate=1e-6)
    return find_style(str(folder / "style"))


def test_each_part_gets_its_material_in_place_and_other_levels_get_the_commonest(nano, tmp_path):
    style = trained([tiled(x, z) for x, z in ((3, 1), (9, -14), (15, 6), (20, 20))], tmp_path)
    materials = tomllib.loads((tmp_path / "style" / "nano" / "look.toml").read_text())["materials"]
    assert materials["Tiles"]["size_m"] == pytest.approx(PERIODS_M[0], rel=0.002)
    frame, target = tiled(19.5, -5)
    tiles, (painted,) = frame.parts == 1, paint(nano, [frame], style)
    assert difference(painted[~tiles], target[~tiles]) < 6
    assert difference(painted[tiles], target[tiles]) < 0.6 * difference(target[tiles], target[tiles].mean(axis=0))
    (unnamed,) = paint(nano, [replace(frame, parts=None, part_names=())], style)
    assert difference(unnamed[~tiles].mean(axis=0), target[tiles].mean(axis=0)) < 6


def test_the_sky_and_the_haze_are_fitted(nano, tmp_path):
    frames = [floor(x, 0, pitch)[0] for x, pitch in enumerate((-0.3, 0.1, -0.1))]
    true = plain_style(
        Material(texture="lime_plaster", color="#305030", relief=0),
        sky=Sky(zenith="#502080", horizon="#e08040", clouds=0), haze=Haze(color="#e08040", distance_m=30),
    )  # fmt: skip
    style = trained(zip(frames, paint(nano, frames, true), strict=True), tmp_path)
    look, unseen = nano.merged_model(style).look, [floor(7, 7, 0)[0]]
    assert look.haze.distance_m == pytest.approx(30, rel=0.25) and look.sky.clouds == 0
    assert difference(paint(nano, unseen, style), paint(nano, unseen, true)) < 5


def test_clips_with_no_scenery_are_refused(tmp_path):
    with pytest.raises(PaintoverError, match="only sky"):
        trained([(frame := floor(0, 0, 9)[0], frame.color)], tmp_path)


def chart(pattern, origin):
    return Chart(np.array(origin), np.dstack([pattern] * 3), np.ones(pattern.shape, np.float32), pattern.size)


def test_faces_that_are_shifted_or_mirrored_do_not_blur_the_tile():
    texture = noise((24, 40))
    faces = [np.roll(texture, (5, 11), (0, 1)), texture, texture[:, ::-1], texture, np.roll(texture, 17, 1), texture]
    tile = tile_of([chart(np.tile(face, (3, 3)), (0, 400 * n)) for n, face in enumerate(faces)])
    assert tile.width == pytest.approx(40, abs=0.02) and tile.in_place
    assert np.corrcoef(cv2.resize(tile.pattern[..., 0], (40, 24)).ravel(), texture.ravel())[0, 1] > 0.9


def test_a_face_that_never_repeats_gives_a_seamless_patch():
    tile = tile_of([chart(noise((200, 200), seed)[:90, :120], (7, 500 * seed)) for seed in range(4)])
    assert tile.width > 80 and not tile.in_place and tile.pattern.std() > 0.15
    for lines in (tile.pattern, tile.pattern.swapaxes(0, 1)):
        steps = np.abs(lines - np.roll(lines, 1, 0)).mean(axis=(1, 2))
        assert steps.max() < 1.7 * np.median(steps)


def test_any_part_can_be_named_and_every_kind_has_a_material(tmp_path):
    names = ["steps", "wall", "*", "*water1", 'A "b".c/ü', "x" * 300, *(f"Beam{n}/Oak" for n in range(MAX_MATERIALS))]
    sources = [Source(name, ("floor", "ground"), is_upright=False) for name in names]
    groups = list(dict.fromkeys(source.group for source in sources))
    materials = [Recovered([group], np.zeros((4, 4, 3)), n + 1.0, in_place=True) for n, group in enumerate(groups)]
    write_look(tmp_path, Look(), {source: 9 if "/Oak" not in source.part else 1 for source in sources}, materials)
    read = read_look(tmp_path / "look.toml").materials
    sizes = [read[choice_of_part(name, read)[0]].size_m for name in (*names[:2], *names[3:5], "Unseen/Oak", "Street")]
    assert sizes == [1, 2, 4, 5, 7, 7] and choice_of_part("Zzz", read) is None and "wall" in read
