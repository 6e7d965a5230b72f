from pathlib import Path

import cv2
import numpy as np
import OpenEXR
import pytest
from paintover.core.errors import PaintoverError
from paintover.styles.materials import estimates, map_files
from paintover.styles.materials.map_files import find_texture_set, find_texture_sets
from paintover.styles.materials.preview import lit
from paintover.styles.materials.reading import read_texture_set
from PIL import Image

from tools import materials

SLOTS = ("color", "normal", "height", "roughness", "metallic", "occlusion", "glow")
Y, X = np.mgrid[:64, :512] * (2 * np.pi / 64)
HEIGHT_PX = 2 * np.sin(X + Y) + np.cos(X - 2 * Y)
DOWN, RIGHT = np.array([2 * np.cos(X + Y) + 2 * np.sin(X - 2 * Y), 2 * np.cos(X + Y) - np.sin(X - 2 * Y)]) * np.pi / 32
NORMAL = np.dstack([-RIGHT, DOWN, np.ones_like(X)]) / np.sqrt(1 + RIGHT**2 + DOWN**2)[..., None]
OPENGL, DIRECTX, HEIGHT = NORMAL / 2 + 0.5, NORMAL * (1, -1, 1) / 2 + 0.5, HEIGHT_PX / 6 + 0.5


def flat(*values):
    return np.tile(values, (64, 512, 1))


def saved(folder, dtype=np.uint8, suffix=".png", **maps):
    for name, values in ({"color": flat(0.6, 0.4, 0.2)} | maps).items():
        path, values = folder / f"wall_{name}{suffix}", np.atleast_3d(values)
        if suffix == ".exr":
            names = "RGB" if values.shape[2] == 3 else "Y"
            channels = {name: values[..., n].astype(np.float32) for n, name in enumerate(names)}
            OpenEXR.File({"type": OpenEXR.scanlineimage}, channels).write(str(path))
        else:
            order = [2, 1, 0, 3][: values.shape[2]] if values.shape[2] > 1 else [0]
            cv2.imwrite(str(path), np.rint(values[..., order] * np.iinfo(dtype).max).astype(dtype))
    return folder


def touched(folder, names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("pattern", "wanted", "others"),
    [
        ("Metal002{}", "_1K-JPG_Color.jpg _1K-JPG_NormalGL.jpg _1K-JPG_Displacement.jpg _1K-JPG_Roughness.jpg "
         "_1K-JPG_Metalness.jpg _1K-JPG_AmbientOcclusion.jpg _1K-JPG_Emission.jpg",
         ".png _PREVIEW.jpg _1K-JPG_NormalDX.jpg _1K-JPG_Opacity.jpg _1K-JPG.usdc"),
        ("textures/rough_metal_04_{}_2k.exr", "diff nor_gl disp rough arm arm -", "nor_dx bump spec rough_ao"),
        ("Door_{}.png", "Base_Color Normal_OpenGL Height Roughness Metallic Mixed_AO Emissive", "Normal diffuse"),
        ("Door_{}.tga", "BaseColor Normal - " + "OcclusionRoughnessMetallic " * 3 + "-", ""),
        ("Door_{}.png", "AlbedoTransparency Normal - MetallicSmoothness MetallicSmoothness - -", ""),
        ("Tiles01_{}_3K_METALNESS.png", "COL_VAR1 NRM16 DISP16 ROUGHNESS METALNESS AO -", "NRM DISP"),
        ("T_Rock_{}.PNG", "D N - ORM ORM ORM E", ""),
        ("{}.jpg", "diffus normal - specular - - -", "preview ._diffus"),
        ("sheet_metal{}.png", "@ _n - _s - - -", ""),
        ("{}.png", "mur_ébréché normal height - - - -", "thumbnail"),
    ],
)  # fmt: skip
def test_makers_names_are_understood(tmp_path, pattern, wanted, others):
    names = [None if word == "-" else pattern.format(word.strip("@")) for word in wanted.split()]
    files = find_texture_set(touched(tmp_path, [*filter(None, names), *map(pattern.format, others.split())]))
    chosen = [files.chosen(slot) for slot in SLOTS]
    assert [choice and choice[0].name for choice in chosen] == [name and Path(name).name for name in names]


def test_a_folder_of_textures_is_sorted_into_sets_and_lone_pictures(tmp_path):
    names = "Wall_C.png Wall_D.png Wall_E.png rusty_metal.jpg oak_diff.jpg oak_nor.jpg Slate/albedo.png Slate/ao.png"
    found = find_texture_sets(touched(tmp_path, names.split()))
    sizes = {files.name: len(files.files) for files in found}
    assert sizes == {"Wall_C": 1, "Wall_D": 1, "Wall_E": 1, "rusty_metal": 1, "oak": 2, "Slate": 2}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("a_col_01.png a_col_02.png a_nor.png", "2 candidates for one color map: a_col_01.png, a_col_02.png"),
        ("a_1K_Color.png a_2K_Color.png", "a_1K_Color.png, a_2K_Color.png"),
        ("a_color.png b_color.png", "2 materials: a_color.png, b_color.png"),
        ("Rock01.png Rock01_1K_Normal.png", "no colour map to go with Rock01_1K_Normal.png"),
        ("notes.txt", "holds no textures"),
        ("a_color.png", "not a picture"),
    ],
)
def test_doubt_is_named_and_not_guessed_at(tmp_path, names, message):
    with pytest.raises(PaintoverError, match=message):
        read_texture_set(touched(tmp_path, names.split()))


@pytest.mark.parametrize(
    "maps",
    [
        {"normal": OPENGL},
        {"normal": DIRECTX},
        {"nor_dx": DIRECTX},
        {"normal": DIRECTX * (1, 1, 0)},
        {"normal": DIRECTX, "height": HEIGHT},
        {"normal": OPENGL, "height": 1 - HEIGHT},
        {"normal": DIRECTX, "height": flat(0.5)},
        {"normal": DIRECTX, "height": HEIGHT, "suffix": ".exr"},
        {"normal": NORMAL, "suffix": ".exr"},
    ],
)
def test_any_convention_gives_the_same_relief(tmp_path, maps):
    read = read_texture_set(saved(tmp_path, **maps), width_m=4)
    assert read.size_m == (4, 0.5)
    assert np.abs(read.normal - NORMAL).max() < 0.01
    assert np.abs(read.height_m * 512 / 4 - HEIGHT_PX).max() < 0.05


def test_a_name_outweighs_the_curl(tmp_path):
    assert np.abs(read_texture_set(saved(tmp_path, NormalGL=DIRECTX)).normal - NORMAL * (1, -1, 1)).max() < 0.01


def test_heights_decide_for_level_ridges_which_have_no_curl():
    height, up = np.sin(Y).astype(np.float32), -np.cos(Y).astype(np.float32)
    assert [estimates.is_directx(0 * up, slope, height) for slope in (up, -up)] == [False, True]


@pytest.mark.parametrize(("channels", "suffix"), [(1, ".png"), (3, ".png"), (3, ".tif")])
def test_heights_keep_their_sixteen_bits(tmp_path, channels, suffix):
    faint = np.dstack([0.5 + HEIGHT / 400] * channels)
    read = read_texture_set(saved(tmp_path, np.uint16, suffix, disp=faint))
    assert np.corrcoef(read.height_m.ravel(), HEIGHT.ravel())[0, 1] > 0.999
    assert read.color[0, 0].tolist() == [153, 102, 51]


@pytest.mark.parametrize(
    "maps",
    [
        {"rough": flat(0.2), "metal": np.full((4, 4), 0.6), "ao": flat(0.8)},
        {"gloss": flat(0.8), "metalness": flat(0.6, 0.6, 0.6), "occlusion": flat(0.8), "spec": flat(0.0)},
        {"arm": flat(0.8, 0.2, 0.6)},
        {"MaskMap": flat(0.6, 0.8, 0, 0.8)},
    ],
)
def test_separate_and_packed_maps_agree(tmp_path, maps):
    read = read_texture_set(saved(tmp_path, emissive=flat(0, 1.0, 0), **maps))
    assert [read.roughness.mean(), read.metallic.mean(), read.occlusion.mean()] == pytest.approx([0.2, 0.6, 0.8], 0.01)
    assert read.glow[5, 5].tolist() == [0, 255, 0] and lit(read, 64)[..., 1].min() == 255


@pytest.mark.parametrize("mortar", [30, 230])
def test_a_lone_picture_of_bricks_has_sunken_rough_joints(tmp_path, mortar):
    picture = np.full((32, 256), 120, np.uint8)
    picture[::16] = picture[:, ::32] = mortar
    Image.fromarray(picture).save(tmp_path / "bricks.png")
    read = read_texture_set(tmp_path / "bricks.png")
    assert read.color.shape == (64, 512, 3) and read.regular and not read.metallic.any()
    assert -0.02 < read.height_m[32, 32] - read.height_m[16, 32] < -0.002
    assert read.roughness.min() >= 0.5 and np.ptp(read.roughness) > 0.05


def test_a_large_picture_of_grains_is_reduced_and_stochastic(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (128, 2048), np.uint8)).save(tmp_path / "sand.bmp")
    read = read_texture_set(tmp_path)
    assert (read.name, read.height_m.shape, read.regular) == ("sand", (64, 1024), False)


@pytest.mark.parametrize(
    ("maps", "options", "message"),
    [
        ({"normal": HEIGHT}, {}, "wall_normal.png is grey"),
        ({"height": HEIGHT[:, :64]}, {}, "wall_height.png is 64x64"),
        ({"MaskMap": flat(0, 0, 0.5)}, {}, "alpha, and has none"),
        ({"height": flat(np.nan), "suffix": ".exr"}, {}, "not numbers"),
        ({"color": HEIGHT[:2]}, {}, "is 512x2"),
        ({}, {"width_m": float("nan")}, "nan m wide"),
        ({}, {"max_side_px": 8192}, "8192 px"),
    ],
)
def test_bad_maps_are_refused_by_name(tmp_path, maps, options, message):
    with pytest.raises(PaintoverError, match=message):
        read_texture_set(saved(tmp_path, **maps), **options)


def test_wrong_paths_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(map_files, "MAX_ENTRIES", 1)
    saved(tmp_path, normal=OPENGL)
    for name, message in [
        ("wall_normal.png", "named as a normal map"),
        ("gone", "Check the path"),
        ("", "over 1 files"),
    ]:
        with pytest.raises(PaintoverError, match=message):
            read_texture_set(tmp_path / name)


@pytest.mark.parametrize(("name", "regular"), [("Bricks008", True), ("nobiax-104", False)])
def test_real_sets_of_both_conventions_come_out_as_one(real_inputs, name, regular):
    read = read_texture_set(real_inputs / "materials" / name)
    assert (read.name, read.regular) == (name, regular)
    assert np.corrcoef(np.gradient(read.height_m, axis=0).ravel(), read.normal[..., 1].ravel())[0, 1] > 0.7


def test_the_sheet_has_a_card_for_each_material_and_replaces_only_its_own(tmp_path):
    sheet = tmp_path / "sheet.png"
    materials.main(sheet, only="brushed", side=64)
    assert cv2.imread(str(sheet)).shape == (86, 70, 3)
    (tmp_path / "maps").mkdir()
    materials.main(sheet, saved(tmp_path / "maps", normal=OPENGL), side=256)
    assert np.ptp(cv2.imread(str(sheet))[:32, :256, 2]) > 20
    sheet.write_bytes(b"mine")
    with pytest.raises(PaintoverError, match="--force"):
        materials.main(sheet, only="brushed")
