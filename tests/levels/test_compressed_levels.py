"""Draco and meshopt. meshopt_streams.json is what meshoptimizer 1.3's own encoder makes of the values given here."""

import base64
import json
from pathlib import Path

import DracoPy
import numpy as np
import pytest
from level_files import BOX, BOX_TRIANGLES, GltfWriter, grid_triangles, world_triangles
from numpy.testing import assert_allclose, assert_array_equal
from paintover import PaintoverError
from paintover.levels.gltf.meshopt import decode
from paintover.levels.reading import read_level

STREAMS = json.loads(Path(__file__).with_name("meshopt_streams.json").read_bytes())
STREAMS = {name: base64.b64decode(text) for name, text in STREAMS.items()}
SCATTERED = [(70000, 5, 900), (0, 1, 2), (2, 1, 3), (3, 4, 5), (4, 6, 7), (6, 4, 899), (0, 1, 2)]
TRIANGLES = np.concatenate([grid_triangles(4, 20), SCATTERED])
VECTORS = np.array([(0.6, 0, -0.8, 0), (-0.48, 0.6, 0.64, 0), (0, -1, 0, 0)])


def from_lowest_corner(triangles):
    return [min(corners[turn:] + corners[:turn] for turn in range(3)) for corners in np.asarray(triangles).tolist()]


def meshopt_level(name="KHR_meshopt_compression"):
    level = GltfWriter()
    level.node("Box", scale=(4, 4, 4), mesh=level.mesh())
    level.json["accessors"][1]["componentType"] = 5123
    layouts = {
        "box": {"mode": "ATTRIBUTES", "count": 8, "byteStride": 12, "filter": "EXPONENTIAL"},
        "box_triangles": {"mode": "TRIANGLES", "count": 36, "byteStride": 2},
    }
    for index, (stream, layout) in enumerate(layouts.items()):
        packed = level.json["bufferViews"].pop(level.view(STREAMS[stream]))
        level.json["bufferViews"][index].update(buffer=1, extensions={name: packed | layout})
    level.json["extensionsRequired"] = [name]
    return level


def draco_level(change=bytes):
    level = GltfWriter()
    level.node("Box", scale=(4, 4, 4), mesh=level.mesh(COLOR_0=BOX))
    colors = np.uint8((BOX > 0) * 255)
    stream = DracoPy.encode(BOX, BOX_TRIANGLES, compression_level=7, colors=colors)
    ids = {item["attribute_type"]: item["unique_id"] for item in DracoPy.decode(stream).attributes}
    draco = {"bufferView": level.view(change(stream)), "attributes": {"POSITION": ids[0], "COLOR_0": ids[2]}}
    level.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    level.json["accessors"][1].update(componentType=5121, normalized=True)
    for accessor in level.json["accessors"]:
        del accessor["bufferView"]
    return level


@pytest.mark.parametrize("level", [draco_level, meshopt_level, lambda: meshopt_level("EXT_meshopt_compression")])
def test_a_compressed_box(tmp_path, level):
    scene = read_level(level().write(tmp_path / "a.glb"))
    found = from_lowest_corner(world_triangles(scene).round(2))
    assert sorted(found) == sorted(from_lowest_corner(4 * BOX[BOX_TRIANGLES]))
    if level is draco_level:
        assert_array_equal(scene.meshes[0].colors[:, :3], scene.meshes[0].positions > 0.1)


def test_damaged_draco(tmp_path):
    with pytest.raises(PaintoverError, match="Draco data could not be decoded"):
        read_level(draco_level(lambda stream: stream[:40]).write(tmp_path / "a.glb"))


@pytest.mark.parametrize("version", [0, 1])
def test_meshopt_attributes(version):
    i = np.arange(260)
    words = np.stack(
        [7 + i // 8, i * 300 % 65536, i % 4 << 15, np.where(i < 40, i * i * 37 % 256, i % 19 == 0)], axis=1
    )
    assert decode(STREAMS[f"words{version}"], "ATTRIBUTES", 260, 16) == words.astype("<u4").tobytes()


def test_meshopt_indices():
    triangles = np.frombuffer(decode(STREAMS["triangles"], "TRIANGLES", TRIANGLES.size, 4), "<u4").reshape(-1, 3)
    assert from_lowest_corner(triangles) == from_lowest_corner(TRIANGLES)
    assert decode(STREAMS["indices"], "INDICES", 30, 4) == TRIANGLES[-10:].astype("<u4").tobytes()


@pytest.mark.parametrize(
    ("name", "dtype", "expected"),
    [
        ("OCTAHEDRAL", "<i2", VECTORS),
        ("QUATERNION", "<i2", VECTORS * [[-1], [1], [-1]]),
        ("COLOR", "<u2", abs(VECTORS)),
    ],
)
def test_meshopt_filters(name, dtype, expected):
    values = np.frombuffer(decode(STREAMS[name], "ATTRIBUTES", 3, 8, name), dtype) / np.iinfo(dtype).max
    assert_allclose(values.reshape(3, 4), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "layout"),
    [("words1", ("ATTRIBUTES", 260, 16)), ("triangles", ("TRIANGLES", 363, 4)), ("indices", ("INDICES", 30, 4))],
)
def test_meshopt_that_is_cut_off_or_too_short_for_its_count(name, layout):
    mode, count, stride = layout
    cases = [(STREAMS[name][:length], count) for length in range(0, len(STREAMS[name]) // 2, 7)]
    for data, claimed in [*cases, (STREAMS[name], 300 * count)]:
        with pytest.raises(ValueError, match="damaged"):
            decode(data, mode, claimed, stride)
