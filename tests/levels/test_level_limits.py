"""A level that is damaged or too large is refused with its cause, before it takes any memory."""

import tracemalloc

import numpy as np
import pytest
from level_files import GltfWriter, sphere, yard_level
from paintover import PaintoverError
from paintover.levels.reading import level_files, read_level


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def zeros(level, count, type="VEC3", component=5126):
    return level.add("accessors", count=count, type=type, componentType=component)


def primitive(level):
    return level.json["meshes"][0]["primitives"][0]


def instanced(level, count):
    instancing = {"attributes": {"TRANSLATION": zeros(level, count)}}
    level.node(mesh=0, extensions={"EXT_mesh_gpu_instancing": instancing})


def large(level, corners):
    primitive(level)["indices"] = zeros(level, corners, "SCALAR", 5125)


def packed(level, count):
    layout = {"buffer": 0, "byteLength": 64, "mode": "ATTRIBUTES", "byteStride": 12, "count": count}
    level.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": layout}


def looped(level):
    level.node("Ring", children=[level.node("Link", children=[len(level.json["nodes"]) + 1])])


FAULTS = {
    "10,000,001 unique triangles, and the limit is 10,000,000": lambda level: large(level, 30_000_003),
    "with all their instances, and the limit is 500,000,000": lambda level: (
        large(level, 3000),
        instanced(level, 10**6),
    ),
    "instances, and the limit is 2,000,000": lambda level: instanced(level, 10**12),
    "vertices, and the limit is 50,000,000": lambda level: level.json["accessors"][0].update(count=10**8),
    "coordinate of 2e.09 m": lambda level: level.node("Stray", (2e9, 0, 0)),
    "extension 'ACME_teapots'": lambda level: level.json.update(extensionsRequired=["ACME_teapots"]),
    "form a cycle": looped,
    "'Floor' has two parents": lambda level: (level.node(children=[0]), level.node(children=[0])),
    "number -1 of its 1 meshes": lambda level: level.node(mesh=-1),
    "vertex 8, of 8": lambda level: primitive(level).update(indices=level.accessor([0, 1, 8], np.uint8)),
    "'Odd' has a position or transform that is NaN": lambda level: level.node(
        "Odd", mesh=level.mesh([(np.nan,) * 3] * 8)
    ),
    "'Odd' has a transform that is NaN or infinite": lambda level: level.node("Odd", (np.inf, 0, 0)),
    "9 elements does not fit": lambda level: level.json["accessors"][0].update(count=9),
    "'attributes' is missing": lambda level: primitive(level).pop("attributes"),
    "glTF '1.0'": lambda level: level.json.update(asset={"version": "1.0"}),
    "holds no triangles": lambda level: primitive(level).update(mode=1),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_at_once(tmp_path, message):
    FAULTS[message](level := yard_level())
    path = level.write(tmp_path / "a.glb")

    def refuse():
        with pytest.raises(PaintoverError, match=message):
            read_level(path)

    assert peak_bytes(refuse) < 1 << 20


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda level: level.json["nodes"].extend([{}] * 200_000), "nodes, and the limit is 200,000"),
        (lambda level: packed(level, 10**9), "12,000,000,000 decompressed bytes"),
    ],
)
def test_too_many_nodes_or_decompressed_bytes(tmp_path, change, message):
    change(level := yard_level())
    with pytest.raises(PaintoverError, match=message):
        read_level(level.write(tmp_path / "a.glb"))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("a.glb", lambda data: data[:-9], "cut off after"),
        ("a.glb", lambda data: data[:6], "Cannot read"),
        ("a.gltf", lambda data: b"[" * 100_000, "Cannot read"),
        ("a.glb", lambda data: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.fbx", bytes, r"does not read \.fbx files.* Export the level as glTF"),
    ],
)
def test_a_file_that_is_no_level(tmp_path, name, change, message):
    (path := tmp_path / name).write_bytes(change(yard_level().write(path).read_bytes()))
    assert level_files(path) == [path]
    with pytest.raises(PaintoverError, match=message):
        read_level(path)


@pytest.mark.parametrize("uri", ["../outside.bin", "..%2Foutside.bin", "..\\outside.bin", "{}/outside.bin", "gone.bin"])
def test_a_buffer_must_be_in_the_levels_folder(tmp_path, uri):
    level = yard_level()
    level.write(tmp_path / "a.gltf", "outside.bin")
    level.json["buffers"] = [{"uri": uri.format(tmp_path.as_posix()), "byteLength": len(level.data)}]
    (tmp_path / "level").mkdir()
    with pytest.raises(PaintoverError, match="not in its folder"):
        read_level(level.write(tmp_path / "level" / "a.gltf"))


def test_twenty_million_instanced_triangles_take_the_memory_of_one_rock(tmp_path):
    level = GltfWriter()
    rock = level.mesh(*sphere(rings=71))
    for index in range(1000):
        level.node("Rock", (index % 32 * 3, 0, index // 32 * 3), mesh=rock)
    path, scenes = level.write(tmp_path / "a.glb"), []
    assert peak_bytes(lambda: scenes.append(read_level(path))) < 30 << 20
    assert scenes[0].meshes[0].triangles.shape[0] * len(scenes[0].meshes[0].nodes) > 20_000_000
