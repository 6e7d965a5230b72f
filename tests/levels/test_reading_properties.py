"""Any hierarchy in any encoding reads back as it was written, and no change to a file gets past as a traceback."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from level_files import GltfWriter, world_triangles, yard_level
from numpy.testing import assert_allclose
from paintover import PaintoverError
from paintover.levels.reading import read_level
from scipy.spatial.transform import Rotation

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=60)
ENCODINGS = st.fixed_dictionaries(
    {
        "dtype": st.sampled_from([np.float32, np.int8, np.uint8, np.int16, np.uint16]),
        "normalized": st.booleans(),
        "padding": st.sampled_from([0, 1, 5]),
        "sparse": st.booleans(),
        "indices": st.sampled_from([None, np.uint8, np.uint16, np.uint32]),
    }
)
NODES = st.lists(
    st.tuples(st.integers(0, 99), st.sampled_from(["parts", "matrix", "instances"])), min_size=1, max_size=8
)
RUBBISH = st.sampled_from([None, -1, 0, 1, 3, 2**40, 0.5, 1e308, float("nan"), "", "x", [], [0], [[]], {}, True])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("levels")


def encoded_mesh(level, rng, dtype, normalized, padding, sparse, indices):
    """Adds a mesh, and returns the corners of its triangles."""
    stored = rng.integers(0 if np.dtype(dtype).kind == "u" else -127, 128, (9, 3))
    normalized &= dtype is not np.float32
    base, more = stored.copy(), {"normalized": normalized}
    if sparse:
        base[[2, 7]] = 0
        where = {"bufferView": level.view(bytes([2, 7])), "componentType": 5121}
        values = {"bufferView": level.view(stored[[2, 7]].astype(dtype).tobytes())}
        more["sparse"] = {"count": 2, "indices": where, "values": values}
    order = np.arange(9) if indices is None else rng.integers(9, size=12)
    primitive = {"attributes": {"POSITION": level.accessor(base, dtype, padding=padding, **more)}}
    level.add("meshes", primitives=[primitive | ({"indices": level.accessor(order, indices)} if indices else {})])
    return stored[order] / (np.iinfo(dtype).max if normalized else 1)


def random_transform(rng):
    at, rotation = rng.uniform(-9, 9, 3), Rotation.from_quat(rng.normal(size=4))
    scale = rng.uniform(0.5, 2, 3) * rng.choice([-1, 1], 3)
    matrix = np.block([[rotation.as_matrix() * scale, at[:, None]], [np.zeros(3), 1]])
    return {"at": at, "rotation": rotation.as_quat(), "scale": scale}, matrix


@SEEDED
@given(ENCODINGS, NODES, st.sampled_from(["a.glb", "a.gltf"]), st.integers(0, 2**32))
def test_what_is_written_is_read(folder, encoding, nodes, name, seed):
    level, rng = GltfWriter(), np.random.default_rng(seed)
    corners = encoded_mesh(level, rng, **encoding)
    worlds, expected = [], []
    for index, (choice, form) in enumerate(nodes):
        (parts, matrix), instances = random_transform(rng), [np.eye(4)]
        if form == "instances":
            each, instances = zip(*(random_transform(rng) for _ in range(2)), strict=True)
            keys = {"TRANSLATION": "at", "ROTATION": "rotation", "SCALE": "scale"}
            attributes = {name: level.accessor([one[key] for one in each]) for name, key in keys.items()}
            parts["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        level.node(mesh=0, **({"matrix": matrix.T.ravel()} if form == "matrix" else parts))
        if (parent := choice % (index + 1) - 1) >= 0:
            level.json["nodes"][parent].setdefault("children", []).append(index)
        worlds.append(worlds[parent] @ matrix if parent >= 0 else matrix)
        expected += [np.c_[corners, np.ones(len(corners))] @ (worlds[-1] @ instance)[:3].T for instance in instances]
    scene = read_level(level.write(folder / name), scale=1, up="y")
    assert_allclose(
        world_triangles(scene).reshape(-1, 3), expected := np.vstack(expected), atol=1e-6 * abs(expected).max()
    )


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(SEEDED, max_examples=200)
@given(st.integers(0, 10**6), RUBBISH)
def test_any_value_in_any_place_is_refused_or_gives_a_sound_scene(folder, choice, rubbish):
    level = yard_level(pillars=False)
    level.box("Crate", (0, 0, 0), (1, 1, 1), level.material(pixels=[[0]], alphaMode="MASK"))
    level.animate(level.camera("Fly", (0, 2, 0)), "translation", [0, 1], np.eye(3)[:2])
    level.light("Lamp", (0, 3, 0), range=5)
    document = json.loads(level.write(path := folder / "changed.gltf").read_bytes())
    holder, key = (found := list(places(document)))[choice % len(found)]
    holder[key] = rubbish
    path.write_text(json.dumps(document))
    try:
        scene = read_level(path)
    except PaintoverError as error:
        assert str(path) in str(error)
    else:
        poses = [camera.pose_at(0.5) for camera in scene.cameras.values()]
        assert np.isfinite(world_triangles(scene)).all() and np.isfinite([*poses, *scene.markers.values()]).all()
