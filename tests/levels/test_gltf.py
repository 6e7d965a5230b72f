"""Valid glTF is read as its specification says, however it is encoded."""

import base64
import subprocess
import sys

import numpy as np
import pytest
from level_files import BOX, BOX_TRIANGLES, PILLARS, GltfWriter, picture_bytes, turn, world_triangles, yard_level
from numpy.testing import assert_allclose, assert_array_equal
from paintover import PaintoverError
from paintover.levels.reading import level_files, read_level

PIXELS = np.array([[(255, 0, 0, 255), (0, 255, 0, 128)], [(0, 0, 255, 255), (9, 9, 9, 255)]])
SQUARE = np.array([(0, 0, 0), (0, 0, 4), (4, 0, 4), (4, 0, 0)])


@pytest.fixture
def read(tmp_path):
    return lambda level, name="a.glb", **more: read_level(level.write(tmp_path / name, **more), scale=1, up="y")


def boxed(material=None, **attributes):
    level = GltfWriter()
    level.node("Box", mesh=level.mesh(material=material, **attributes))
    return level


@pytest.mark.parametrize(("name", "buffer"), [("a.gltf", None), ("a.gltf", "my level é [1] 100%.bin"), ("A.GLB", None)])
def test_every_container_holds_the_same(read, tmp_path, name, buffer):
    scene = read(yard_level(), name, buffer_name=buffer)
    assert_array_equal(world_triangles(scene), world_triangles(read(yard_level(), "plain.glb")))
    assert scene.files == level_files(tmp_path / name) == [tmp_path / file for file in (name, buffer) if file]


def test_a_byte_order_mark_and_a_name_that_is_not_escaped(tmp_path):
    path = yard_level().write(tmp_path / "a.gltf", "é 1.bin")
    path.write_text(path.read_text().replace("%C3%A9%201", "é 1"), "utf-8-sig")
    assert len(world_triangles(read_level(path))) == 168


def test_instances_stay_instances(read):
    level = yard_level(pillars=False)
    attributes = {"TRANSLATION": level.accessor(PILLARS), "SCALE": level.accessor([(1, 3, 1)] * 8)}
    level.box("Pillars", (0, 0, 0), (1, 1, 1), extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    (mesh,) = (scene := read(level)).meshes
    assert (len(mesh.triangles), mesh.nodes[6:]) == (12, [("Pillars",)] * 8)
    assert_array_equal(world_triangles(scene), world_triangles(read(yard_level())))


@pytest.mark.parametrize(("mode", "order"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_lists_strips_and_fans_face_the_same_way(read, mode, order):
    level = GltfWriter()
    for primitive_mode in (mode, 0, 1, 3):
        level.node(mesh=level.mesh(SQUARE[order], None, mode=primitive_mode))
    a, b, c = world_triangles(read(level)).transpose(1, 0, 2)
    assert np.cross(b - a, c - a).tolist() == [[0, 16, 0]] * 2


def test_only_the_default_scene_and_its_visible_nodes(read):
    level, hide = GltfWriter(), {"KHR_node_visibility": {"visible": False}}
    shown, other = level.box("Shown", (0, 0, 0), (1, 1, 1)), level.box("Other", (0, 0, 0), (1, 1, 1))
    children = [level.box("Child", (0, 0, 0), (1, 1, 1)), level.light("Lamp", (0, 1, 0)), level.node("start")]
    hidden = level.box("Hidden", (0, 0, 0), (1, 1, 1), children=children, extensions=hide)
    shrunk = level.box("Shrunk", (0, 0, 0), (0, 0, 0))
    level.json.update(scene=1, scenes=[{"nodes": [other]}, {"nodes": [shown, hidden, shrunk]}])
    scene = read(level)
    assert (scene.meshes[0].nodes, scene.lights, list(scene.markers)) == ([("Shown",)], [], ["start"])


def test_a_flattened_box_is_kept_and_has_an_inverse(read):
    level = GltfWriter()
    level.box("Floor", (0, 0, 0), (8, 0, 8))
    (mesh,) = read(level).meshes
    assert_allclose(mesh.bounds[0], [(-4, 0, -4), (4, 0, 4)], atol=1e-4)
    assert np.isfinite(np.linalg.inv(mesh.world_from_mesh)).all()


def test_a_primitive_keeps_only_its_own_vertices(read):
    level = GltfWriter()
    level.node(mesh=level.mesh(np.arange(300).reshape(100, 3), [(97, 2, 50)]))
    level.node(mesh=level.mesh(np.arange(300).reshape(100, 3), [(7, 2, 5)]))
    scene = read(level)
    assert [len(mesh.positions) for mesh in scene.meshes] == [3, 3]
    assert world_triangles(scene)[..., 0].tolist() == [[291, 6, 150], [21, 6, 15]]


def test_morph_targets_have_their_default_weights(read):
    level = boxed()
    level.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": level.accessor(BOX * (0, 4, 0))}]
    level.json["meshes"][0]["weights"] = [0.5]
    level.node("Taller", mesh=0, weights=[1])
    assert [mesh.bounds[0, 1, 1] for mesh in read(level).meshes] == [3, 5]


def test_a_skin_stands_where_its_joints_do(read):
    level = boxed(WEIGHTS_0=[(1, 0, 0, 0)] * 8)
    joints = level.accessor(BOX[:, 1:2] * (1, 0, 0, 0), np.uint8)
    level.json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = joints
    top = level.node("Top", (0, 3, 0))
    unbind = np.eye(4)
    unbind[3, 1] = -1
    skin = {"joints": [level.node("Foot", (5, 0, 0), children=[top]), top]}
    level.add("skins", **skin, inverseBindMatrices=level.accessor([np.eye(4), unbind]))
    level.json["nodes"][0].update(skin=0, translation=(99, 99, 99))
    scene = read(level)
    assert (scene.bounds.tolist(), scene.markers) == ([[4.5, 0, -0.5], [5.5, 3, 0.5]], {})


def test_names_are_never_empty_and_those_to_look_up_are_unique(read):
    level = boxed()
    for x, name in enumerate(["spawn", "spawn", "spawn_1", "", "\ud800"]):
        level.node(name, (x, 0, 0))
    level.node("Door", children=[level.node(mesh=0)])
    scene = read(level)
    places = {name: pose[0, 3] for name, pose in scene.markers.items()}
    assert places == {"spawn": 0, "spawn_2": 1, "spawn_1": 2, "node_4": 3, "?": 4, "Door": 0}
    assert scene.meshes[0].nodes == [("Box",), ("Door", "Door")]


def test_lights(read):
    level = boxed()
    level.light("Sun", (0, 0, 0), "directional", turn((1, 0, 0), -90), intensity=3)
    level.light("Spot", (1, 2, 3), "spot", color=(1, 0.5, 0), range=7, spot={"outerConeAngle": 0.5})
    sun, spot = read(level.transformed(scale=(2, 2, 2))).lights
    assert (sun.name, sun.kind, sun.intensity, sun.range_m) == ("Sun", "directional", 3, None)
    assert (spot.color, spot.range_m, spot.cone, spot.position.tolist()) == ((1, 0.5, 0), 7, (0, 0.5), [2, 4, 6])
    assert_allclose([sun.direction, spot.direction], [(0, -1, 0), (0, 0, -1)], atol=1e-9)


def test_a_camera_is_also_an_upright_marker_that_faces_its_way(read):
    level = boxed()
    level.camera("Main", (0, 1.7, 0), rotation=turn((0, 1, 0), -90), scale=(3, 3, 3))
    level.node("Map", camera=level.add("cameras", type="orthographic", orthographic={"xmag": 8, "ymag": 4}))
    scene = read(level)
    main, top = scene.cameras["Main"], scene.cameras["Map"]
    assert (main.fov_y, main.duration_s, top.fov_y, top.height_m, top.aspect) == (0.8, 0, None, 8, 2)
    assert_allclose(main.pose_at(0)[:3].T, [(0, 0, 1), (0, -1, 0), (1, 0, 0), (0, 1.7, 0)], atol=1e-9)
    assert_allclose(scene.markers["Main"][:3].T, [(0, 0, -1), (0, 1, 0), (1, 0, 0), (0, 1.7, 0)], atol=1e-9)


@pytest.mark.parametrize(
    ("interpolation", "xs", "expected"),
    [("LINEAR", [0, 8], 2), ("STEP", [0, 8], 0), ("CUBICSPLINE", [9, 0, 4, 2, 8, 9], 1.25 + 1.125 - 0.1875)],
)
def test_a_moving_camera(read, interpolation, xs, expected):
    level = boxed()
    level.animate(level.camera("Fly", (0, 0, 0)), "translation", [1, 3], np.outer(xs, (1, 0, 0)), interpolation)
    camera = read(level).cameras["Fly"]
    assert (camera.duration_s, [camera.pose_at(time_s)[0, 3] for time_s in (0, 0.5, 9)]) == (2, [0, expected, 8])


def test_a_camera_on_a_turning_rig_takes_the_short_way_at_an_even_pace(read):
    level = boxed()
    rig = level.node("Rig", children=[level.node("Arm", (0, 0, 4), children=[level.camera("Fly", (0, 2, 6))])])
    level.animate(rig, "rotation", [0, 4], [turn((0, 1, 0), 0), turn((0, 1, 0), 120 + 360)])
    camera = read(level.transformed(translation=(100, 0, 0))).cameras["Fly"]
    assert_allclose(camera.pose_at(1)[:3, 3], (105, 2, 10 * np.cos(np.pi / 6)), atol=1e-5)


def test_materials(read):
    level = boxed(0, COLOR_0=np.full((8, 3), 0.25), NORMAL=BOX * (4, 0, 0))
    extensions = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_unlit": {}}
    level.material("Lamp", (0.5, 0.25, 1, 0), PIXELS, emissiveFactor=(1, 0.5, 0), extensions=extensions)
    (mesh,) = read(level).meshes
    lamp = mesh.material
    assert (lamp.name, lamp.color, lamp.emission, lamp.unlit) == ("Lamp", (0.5, 0.25, 1, 1), (4, 2, 0), True)
    assert_array_equal(lamp.color_texture.load(), PIXELS)
    assert (mesh.colors[0].tolist(), mesh.normals[0].tolist()) == ([0.25, 0.25, 0.25, 1], [-1, 0, 0])


def test_each_texture_takes_its_own_coordinates_and_transform(read):
    level = boxed(0, TEXCOORD_0=[(0.25, 0.5)] * 8, TEXCOORD_1=[(1, 0)] * 8)
    webp = level.texture(PIXELS, "WEBP", sampler=level.add("samplers", wrapS=33648, magFilter=9728))
    level.json["textures"][webp]["extensions"] = {
        "EXT_texture_webp": {"source": level.json["textures"][webp].pop("source")}
    }
    level.material(pixels=PIXELS, emissiveTexture={"index": webp})
    moved = {"KHR_texture_transform": {"texCoord": 1, "offset": (10, 20), "scale": (3, 5), "rotation": np.pi / 2}}
    level.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = moved
    (mesh,) = read(level).meshes
    assert_allclose([mesh.uvs[0], mesh.emission_uvs[0]], [(10, 17), (0.125, 0.5)])
    assert_array_equal(mesh.material.emission_texture.load(), PIXELS[:, [0, 1, 1, 0]])
    assert mesh.material.emission_texture.nearest


@pytest.mark.parametrize("uri", ["../art/a%20b.png", "C:\\Users\\artist\\maps\\c.png", "data:"])
def test_where_a_texture_may_be(read, tmp_path, uri):
    data = picture_bytes(PIXELS)
    for name in ("art/a b.png", "level/maps/c.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(data)
    (level := boxed(0)).material(pixels=PIXELS * 0)
    level.json["images"] = [
        {"uri": f"data:image/png;base64,{base64.b64encode(data).decode()}" if uri == "data:" else uri}
    ]
    scene = read(level, "level/a.glb")
    assert_array_equal(scene.meshes[0].material.color_texture.load(), PIXELS)
    assert len(scene.files) == (1 if uri == "data:" else 2)


@pytest.mark.parametrize(
    ("image", "message"),
    [
        ({"uri": "gone.png"}, "'gone.png' of .* is missing"),
        ({"uri": "../notes.txt"}, "is missing"),
        ({"bufferView": 0}, "is damaged"),
        ({"uri": "wide.png"}, "16385x1, and a picture may have 16,384"),
    ],
)
def test_a_bad_texture_stops_only_whoever_asks_for_it(read, tmp_path, image, message):
    (tmp_path / "level").mkdir()
    (tmp_path / "notes.txt").write_bytes(picture_bytes(PIXELS))
    (tmp_path / "level/wide.png").write_bytes(picture_bytes(np.zeros((1, 16385))))
    (level := boxed(0)).material(pixels=PIXELS)
    level.json["images"] = [image]
    scene = read(level, "level/a.glb")
    assert len(scene.notices) == ("missing" in message)
    assert_array_equal(world_triangles(scene), BOX[BOX_TRIANGLES])
    with pytest.raises(PaintoverError, match=message):
        scene.meshes[0].material.color_texture.load()


def test_reading_imports_no_slow_library(tmp_path):
    program = (
        "import pathlib, sys; from paintover.levels.reading import read_level; read_level(pathlib.Path(sys.argv[1])); "
        "sys.exit(str({'torch', 'numba', 'scipy'} & set(sys.modules) or '') or 0)"
    )
    subprocess.run([sys.executable, "-c", program, yard_level().write(tmp_path / "a.glb")], check=True)
