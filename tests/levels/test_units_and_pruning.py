"""A level in other units, on its side, or with more in it than scenery, is the plain level or is refused."""

import numpy as np
import pytest
from blockouts import flight
from level_files import BOX, BOX_TRIANGLES, GltfWriter, grid_triangles, sphere, turn, world_triangles, yard_level
from numpy.testing import assert_allclose
from paintover import PaintoverError
from paintover.levels.reading import read_level
from paintover.levels.units import OptionNames

Z_UP = turn((1, 0, 0), 90)


@pytest.fixture
def read(tmp_path):
    return lambda level, **options: read_level(level.write(tmp_path / "a.glb"), **options)


def furnished():
    level = yard_level()
    level.camera("Main", (1, 2, 3))
    level.light("Lamp", (4, 5, 6), "spot")
    return level


def summary(scene):
    (lamp,) = scene.lights
    parts = world_triangles(scene), scene.markers["start"], scene.cameras["Main"].pose_at(0), scene.markers["Main"]
    return np.concatenate([np.ravel(part) for part in (*parts, lamp.position, lamp.direction)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scale": 0.01}, "2,450 m wide, 450 m high .* centimetres, and so 24.5 m across, give --scale 0.01"),
        ({"scale": 0.001}, "millimetres.* give --scale 0.001"),
        ({"scale": 1 / 32}, "784 m wide.* Quake units.* give --scale 0.03125"),
        ({"scale": 100}, "0.245 m wide.* give --scale 100"),
        ({"up": "z"}, "24.5 m high and 4.5 m deep.* give --up z"),
        ({"scale": 0.01, "up": "z"}, "give --up z and --scale 0.01. .* give --up y and --scale 1"),
    ],
)
def test_other_units_and_axes(read, options, message):
    turned = {"rotation": Z_UP} if "up" in options else {}
    level = furnished().transformed(scale=[1 / options.get("scale", 1)] * 3, **turned)
    assert_allclose(summary(read(level, **options)), summary(read(furnished())), atol=1e-9)
    with pytest.raises(PaintoverError, match=message):
        read(level)
    as_it_is = read(level, **{key: {"scale": 1, "up": "y"}[key] for key in options})
    assert np.ptp(as_it_is.bounds[:, 0]) == pytest.approx(24.5 / options.get("scale", 1))


def test_a_message_spells_the_options_as_its_caller_does(read):
    with pytest.raises(PaintoverError, match='give up = "z"'):
        read(yard_level().transformed(rotation=Z_UP), option_names=OptionNames("scale = {}", 'up = "{}"'))


@pytest.mark.parametrize("options", [{"scale": 0}, {"scale": -1}, {"scale": np.nan}, {"up": "x"}])
def test_an_option_that_makes_no_sense(read, options):
    with pytest.raises(PaintoverError, match=r"--(scale|up) \S+ is not"):
        read(yard_level(), **options)


def test_a_marker_made_with_z_up_stands_upright(read):
    level = yard_level().transformed(rotation=Z_UP)
    level.node("door", (1, 2, 3))
    assert_allclose(read(level, up="z").markers["door"][:3].T, [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 3, -2)])


def boxes(*placed):
    level = GltfWriter()
    for at, size in placed:
        level.box("Block", at, size)
    return level


def room(width, height, depth):
    walls = [((side * width / 2, 0, 0), (0.2, height, depth)) for side in (-1, 1)]
    walls += [((0, 0, side * depth / 2), (width, height, 0.2)) for side in (-1, 1)]
    return [*walls, *(((0, y, 0), (width, 0.2, depth)) for y in (-0.2, height))]


def terrain():
    x, z = np.mgrid[-2000:2000:21j, -2000:2000:21j].reshape(2, -1)
    level = GltfWriter()
    level.node(mesh=level.mesh(np.c_[x, 300 * np.sin(x / 500) * np.cos(z / 700), z], grid_triangles(21, 21)))
    return level


def started(level, at):
    level.node("start", at)
    return level


def stairwell():
    """It has more wall than floor, and many tiny triangles, so the shapes of its faces say little."""
    steps = [(at, size) for _, at, size in flight(0.23, 0.31, 8, z=0)]
    level = boxes(*room(9.1, 8.1, 11.1), *steps, *[((0.2 * x, 1, 5.4), (0.03, 0.03, 0.03)) for x in range(9)])
    return started(level, (-2, 0.75, -3))


SOUND = {
    "4 km of ground": lambda: yard_level(floor_m=4000),
    "only ground": lambda: boxes(((0, -1, 0), (4000, 1, 4000))),
    "terrain": terrain,
    "cell": lambda: boxes(*room(2, 2.2, 1.5)),
    "corridor": lambda: boxes(*room(60, 3, 2)),
    "shaft": lambda: boxes(*room(10, 30, 6)),
    "hangar": lambda: boxes(((0, 0, 0), (300, 100, 300)), *[((x, 0, 0), (1, 1, 1)) for x in range(9)]),
    "tower": lambda: boxes(*room(40, 400, 30), *[((0, y, 0), (40, 0.2, 30)) for y in range(4, 400, 4)]),
    "city": lambda: boxes(
        ((0, -1, 0), (900, 1, 900)), *[((90 * x, 0, 90 * z), (50, 120, 60)) for x in range(-4, 5) for z in range(-4, 5)]
    ),
    "side-scroller": lambda: boxes(
        ((0, 0, -2), (120, 25, 0.5)), *[((9 * x, x % 5 * 3, 0), (8, 0.5, 4)) for x in range(-6, 7)]
    ),
    "stairwell": stairwell,
    "side-scroller with stairs and a start": lambda: started(
        boxes(
            ((0, 0, -2), (120, 25, 0.5)),
            *[((3 * x, x % 5 * 3, 0), (2, 2, 3)) for x in range(-16, 17)],
            *[((-55 + 0.3 * step, 0, 0), (0.3, 0.2 * step, 3)) for step in range(1, 9)],
        ),
        (0, 2, -1),
    ),
    "far away": lambda: yard_level().transformed(translation=(500_000, 120, -4_000_000)),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_level_is_read_whole(read, name):
    level = SOUND[name]()
    scene = read(level)
    assert sum(len(mesh.nodes) for mesh in scene.meshes) == sum("mesh" in node for node in level.json["nodes"])
    assert not scene.notices


@pytest.mark.parametrize(
    ("change", "option"),
    [
        ({"scale": [32] * 3}, "--scale 0.03125"),
        ({"scale": [100] * 3}, "--scale 0.01"),
        ({"rotation": Z_UP}, "--up z"),
        ({"rotation": Z_UP, "scale": [32] * 3}, "--up z and --scale 0.03125"),
    ],
)
def test_stairs_and_a_start_tell_the_unit_and_the_up_axis(read, change, option):
    with pytest.raises(PaintoverError, match=f"give {option}[.] "):
        read(stairwell().transformed(**change))


def test_one_sign_gives_a_notice_until_the_user_has_said(read):
    level = started(boxes(*room(9, 9, 9)), (0, 0.75, 0)).transformed(rotation=Z_UP)
    assert read(level).notices == [
        "a is 9.2 m wide, 9.2 m high and 9.4 m deep, and may be on its side. "
        "If Z is up, give --up z. If it is right as it is, give --up y."
    ]
    assert not read(level, up="y").notices


def test_a_side_scroller_of_blocks_is_not_refused(read):
    level = boxes(((0, 0, -2), (120, 25, 0.5)), *[((3 * x, x % 5 * 3, 0), (2, 2, 3)) for x in range(-16, 17)])
    (notice,) = read(level).notices
    assert "may be on its side" in notice


def test_a_city_whose_roofs_rise_like_steps_is_not_refused(read):
    blocks = [((90 * x, 0, 20 * z), (50, 60 + 7 * z, 20)) for x in range(-3, 4) for z in range(6)]
    (notice,) = read(boxes(((0, -1, 0), (900, 1, 900)), *blocks)).notices
    assert "may be too large" in notice


@pytest.mark.parametrize(
    ("name", "shape", "floor_m"),
    [
        ("Sphere", sphere(300), 24),
        ("Sphere", sphere(300), 4000),
        ("Dome", sphere(300, to_degrees=90), 24),
        ("Cube", ((BOX - (0, 0.5, 0)) * 1000, BOX_TRIANGLES), 24),
        ("SM_SkySphere", sphere(30), 24),
        ("Skybox.001", (BOX * 60, BOX_TRIANGLES), 24),
    ],
)
def test_the_sky_is_left_out(read, name, shape, floor_m):
    level = yard_level(floor_m)
    level.node(name, mesh=level.mesh(*shape))
    scene = read(level)
    assert_allclose(scene.bounds, read(yard_level(floor_m)).bounds)
    assert scene.notices == [f"Left out of a, as sky, which the style paints: {name!r}."]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("Room", (BOX * (26, 9, 26) - (0, 0.5, 0), BOX_TRIANGLES)),
        ("Dome", sphere(40, to_degrees=90)),
        *[(name, (BOX * 30, BOX_TRIANGLES)) for name in ("Skyscraper", "Sky_Bridge", "Wall-col", "Pillar_col")],
        *[(name, (BOX, BOX_TRIANGLES)) for name in ("Skybox_Seat", "Rock_LOD1", "Trigger_Lever")],
    ],
)
def test_what_only_looks_like_sky_or_a_helper_stays(read, name, shape):
    level = yard_level()
    level.node(name, mesh=level.mesh(*shape))
    assert read(level).meshes[-1].nodes == [(name,)]


@pytest.mark.parametrize(
    ("name", "material"),
    [
        ("Zone", {"color": (1, 0, 0, 0), "alphaMode": "BLEND"}),
        ("Zone", {"color": (1, 0, 0, 0.4), "alphaMode": "MASK"}),
        ("brush7", {"name": "common/trigger"}),
        ("brush8", {"name": "sky4"}),
        *[(name, None) for name in ("UCX_Wall_01", "UBX_Wall", "Wall-colonly", "Wall-convcolonly.001", "Floor_LOD1")],
    ],
)
def test_helpers_are_left_out(read, name, material):
    level = yard_level()
    level.json["nodes"][0]["name"] = "Floor_LOD0"
    level.box(name, (0, 0, 0), (5, 9, 5), material and level.material(**material))
    assert_allclose(world_triangles(read(level)), world_triangles(read(yard_level())))


def test_a_level_of_nothing_but_collision_is_its_own_blockout(read):
    level = GltfWriter()
    level.box("UCX_Floor", (0, 0, 0), (9, 1, 9))
    assert len(world_triangles(read(level))) == 12


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(f"{name}.glb", {}) for name in ("camera-light", "draco", "far-utm", "gpu-instancing", "hidden-node")],
        *[(f"{name}.glb", {}) for name in ("meshopt", "quantized", "sky-dome-300m", "sparse")],
        ("external-spaces.gltf", {}),
        ("centimetres.glb", {"scale": 0.01}),
        ("hundredth.glb", {"scale": 100}),
        ("z-up.glb", {"up": "z"}),
    ],
)
def test_the_yard_as_exporters_write_it(real_inputs, name, options):
    folder = real_inputs / "ordinary" / "levels"
    scene, plain = read_level(folder / name, **options), world_triangles(read_level(folder / "plain.glb"))
    centres = world_triangles(scene).mean(axis=1) - scene.markers["start"][:3, 3]
    distances = np.linalg.norm(centres[:, None] - plain.mean(axis=1), axis=2)
    assert len(centres) == len(plain)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 0.002


def test_no_real_level_is_refused_or_loses_anything(real_inputs):
    paths = [*real_inputs.glob("levels/*.glb"), *real_inputs.glob("finished-levels/*.glb")]
    assert [list(read_level(path).notices) for path in paths] == [[]] * 12
