"""OBJ files as editors and scanners write them."""

import numpy as np
import pytest
from level_files import picture_bytes, sphere, world_triangles
from numpy.testing import assert_allclose, assert_array_equal
from paintover import PaintoverError
from paintover.levels import obj
from paintover.levels.reading import level_files, read_level

SQUARE = "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\n"


@pytest.fixture
def read(tmp_path):
    def run(text, **saving):
        (tmp_path / "a.obj").write_text(text, **{"encoding": "utf-8"} | saving)
        return read_level(tmp_path / "a.obj")

    return run


def upward_areas(scene):
    a, b, c = world_triangles(scene).transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 1] / 2


@pytest.mark.parametrize(
    "faces",
    [
        "f 1 2 3 4",
        "f -4 -3 -2 -1\nv 9 9 9",
        "\tf  1 2 3 # a comment\nf 1 3\\\n4\nl 1 2\np 1\ns off",
        "vn 0 2 0\nf 1//1 2//1 3//1 4//-1",
        "vt 0\nf 1/1 2/1/ 3// 4",
    ],
)
@pytest.mark.parametrize("saving", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
@pytest.mark.parametrize("block", [1, 1000])
def test_the_ways_to_write_a_square(read, monkeypatch, faces, saving, block):
    monkeypatch.setattr(obj, "_BLOCK", block)
    scene = read(SQUARE + faces, **saving)
    assert (upward_areas(scene).tolist(), scene.bounds.tolist()) == ([8, 8], [[0, 0, 0], [4, 0, 4]])


@pytest.mark.parametrize("start", range(6))
@pytest.mark.parametrize("way", [1, -1])
def test_a_polygon_that_is_not_convex(read, start, way):
    corners = np.roll([(0, 0), (0, 4), (1, 4), (1, 1), (4, 1), (4, 0)], start, axis=0)[::way]
    areas = way * upward_areas(read("".join(f"v {x} 0 {z}\n" for x, z in corners) + "f 1 2 3 4 5 6"))
    assert (areas.sum(), areas.min() >= 0) == (7, True)


def test_objects_groups_and_materials(read, tmp_path, monkeypatch):
    monkeypatch.setattr(obj, "_BATCH_CORNERS", 2)
    monkeypatch.setattr(obj, "_BLOCK", 1)
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/red brick.png").write_bytes(picture_bytes([[(200, 0, 0)]]))
    (tmp_path / "my level.mtl").write_text(
        "newmtl Brick\nKd 0 0 0\nTr 1\nmap_Kd -s 2 2 1 -clamp on maps\\red brick.png\n"
        "newmtl Glass é\nKd 0.5 0.25 1\nKe 3\nd 0.5\nNs 250\nnewmtl Zone\nd 0\n",
        "utf-8",
    )
    scene = read(
        f"mtllib my level.mtl\n{SQUARE}vt 0 0\nvt 0.5 0.125\no House\ng Wall 1\nusemtl Brick\nf 1/1 2/1 3/1\n"
        "o Window\nusemtl Glass é\nf 1 2 3\nusemtl Zone\nf 1 2 3\no House\ng Wall 1\nusemtl Brick\nf 1/2 3/1 4/1\n"
    )
    wall, window = scene.meshes
    assert (wall.nodes, window.nodes) == ([("Wall 1", "House")], [("Window",)])
    assert wall.uvs[wall.triangles[:, 0]].tolist() == [[0, 1], [1, 0.75]]
    brick, glass = wall.material, window.material
    assert (brick.color, brick.color_texture.repeats) == ((1, 1, 1, 1), False)
    assert_array_equal(brick.color_texture.load(), [[(200, 0, 0, 255)]])
    assert (glass.name, glass.color, glass.emission, glass.roughness) == (
        "Glass é",
        (0.5, 0.25, 1, 0.5),
        (3, 3, 3),
        0.5,
    )
    assert scene.files == level_files(tmp_path / "a.obj")
    assert [file.name for file in scene.files] == ["a.obj", "my level.mtl", "red brick.png"]


def test_a_file_of_many_blocks(read):
    points, triangles = sphere(9, rings=24)
    text = "# from C:\\levels\\\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in points)
    scene = read(text + "".join(f"f {a} {b} {c}\n" for a, b, c in triangles - len(points)))
    assert_allclose(world_triangles(scene), points[triangles], atol=1e-6)


def test_without_its_library_a_material_keeps_its_name(read):
    scene = read(f"mtllib gone.mtl\n{SQUARE}usemtl Brick\nf 1 2 3")
    assert (scene.meshes[0].material.name, "'gone.mtl'" in scene.notices[0]) == ("Brick", True)


def test_a_scan_far_from_the_origin_keeps_its_millimetres_and_colours(read):
    points = np.array([(0.001, 0, 0), (0, 0, 4.002), (4, 0, 4)]) + np.array([500_000, 120, -4_000_000])
    scene = read("".join(f"v {x} {y} {z} 1 0.5 0\n" for x, y, z in points) + "f 1 2 3")
    assert_allclose(world_triangles(scene)[0], points, rtol=0, atol=1e-5)
    assert_allclose(scene.meshes[0].colors[0], (1, 0.214, 0, 1), atol=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f 1 2 5", "vertex 5, of 4"),
        ("f 1 2 -5", "index -5"),
        ("f 0 1 2", "counted from 1"),
        ("f 1 2 x", "counted from 1"),
        ("f 1 2", "line 5 is 'f 1 2'"),
        ("v 1,5 0 0", "line 5 is 'v 1,5 0 0'"),
        ("v nan 0 0\nf 1 2 5", "vertex 5 is NaN"),
        ("vt 0 0\nf 1/1 2/1 3/2", "texture coordinate 2, of 1"),
        ("f" + " 1" * 10_001, "to 10,000 corners"),
        ("", "holds no triangles"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file(read, text, message):
    with pytest.raises(PaintoverError, match=message):
        read(SQUARE + text)
