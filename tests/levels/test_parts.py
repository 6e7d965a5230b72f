from dataclasses import replace

import numpy as np
import pytest
from blockouts import HOUSE, boxes, flight, house_corners, one_mesh, placed
from level_files import sphere, world_triangles
from paintover.core.frame import Class
from paintover.levels import parts
from paintover.levels.collision import collider_of
from paintover.levels.names import meaning_of
from paintover.levels.parts import label_scene
from paintover.levels.scene import Material, Mesh, Scene
from scipy.spatial.transform import Rotation

DOWN, UP, AHEAD = (0, -1, 0), (0, 1, 0), (0, 0, 1)
GROUND = ("Cube", (0, -0.2, 0), (20, 0.2, 20))
NOT_STAIRS = [
    ("Cube", (4, 0, -4), (1, 0.15, 6)),
    *((name, (x - 1.2, y + 0.9, z), (0.1, *size[1:])) for name, (x, y, z), size in flight()),
]
SIGHTS = [
    ((-3, 1, -4), DOWN, "floor"),
    ((-3, 1, -4), UP, "ceiling"),
    ((-3, 1, -4), AHEAD, "wall"),
    ((0, 3, 2.75), DOWN, "stairs"),
    ((0, 0.6, 1), AHEAD, "stairs"),
    ((0, 0.1, 1), AHEAD, "stairs"),
    ((3, 3, 6), DOWN, "floor"),
    ((3, 0.1, 2.75), (-1, 0, 0), "wall"),
    ((4, 1, -4), DOWN, "floor"),
    ((0, 0.1, -4), (1, 0, 0), "wall"),
    ((-1.2, 3.5, 2.75), DOWN, "floor"),
]


def part_seen(scene, labels, origin, direction):
    hit = collider_of(scene).cast(origin, direction)
    assert hit.found
    return int(labels.meshes[hit.mesh].part_at(hit.instance, hit.triangle, from_below=direction[1] > 0))


def kinds_seen(scene, sights, at=(0, 0, 0)):
    labels = label_scene(scene)
    assert list(labels.classes[1:]) == [meaning_of(name).label for name in labels.part_names[1:]]
    ids = [part_seen(scene, labels, np.add(origin, at), direction) for origin, direction, *_ in sights]
    return [meaning_of(labels.part_names[part]).kind for part in ids]


@pytest.mark.parametrize("form", ["plain", "instances", "inverted", "two-sided", "far", "building", "wall texture"])
def test_geometry_finds_floor_wall_ceiling_and_stairs_but_no_stairs_in_a_kerb_or_railing(form):
    corners, at = house_corners(NOT_STAIRS), (5e5, 120, -4e6) if form == "far" else (0, 0, 0)
    scene = {
        "instances": lambda: boxes(HOUSE + NOT_STAIRS),
        "inverted": lambda: one_mesh(corners[:, ::-1]),
        "two-sided": lambda: one_mesh(np.concatenate([corners[:, ::-1], corners])),
        "building": lambda: one_mesh(corners, "Building"),
        "wall texture": lambda: one_mesh(corners, material="t_wall05"),
    }.get(form, lambda: one_mesh(corners, at=at))()
    sights = SIGHTS[:8] if form == "wall texture" else SIGHTS
    assert kinds_seen(scene, sights, at) == [kind for *_, kind in sights]


def test_a_building_has_a_roof_and_a_named_wall_keeps_its_top():
    assert kinds_seen(one_mesh(house_corners(), "Building"), [((1, 9, 2), DOWN)]) == ["roof"]
    assert kinds_seen(boxes([GROUND, ("Wall_Brick", (0, 0, 0), (4, 3, 4))]), [((1, 9, 0), DOWN)]) == ["wall"]


def test_a_box_around_the_level_is_a_room_and_a_thick_base_is_a_floor():
    room = boxes([("Cube", (0, 0, 0), (8, 3, 8))])
    assert kinds_seen(room, [((1, 1, 2), DOWN), ((1, 1, 2), UP)]) == ["floor", "ceiling"]
    base = boxes([("Cube", (0, -3, 0), (8, 3, 8)), ("Cube", (3, 0, 0), (0.2, 3, 8))])
    assert kinds_seen(base, [((1, 1, 2), DOWN)]) == ["floor"]


@pytest.mark.parametrize("fault", ["no top", "no bottom", "flipped top", "flipped bottom"])
def test_a_faulty_slab_is_floor_from_above_and_ceiling_from_below(fault):
    slab = world_triangles(boxes([("Cube", (-3, 2, -4), (3, 0.3, 3))]))
    face = np.isclose(slab[..., 1], 2.3 if "top" in fault else 2).all(axis=1)
    kept = [slab[~face], slab[face, ::-1]] if "flipped" in fault else [slab[~face]]
    sights = [((-3, 3.5, -4.2), DOWN), ((-3, 1, -4.2), UP)]
    assert kinds_seen(one_mesh(np.concatenate([house_corners(), *kept])), sights) == ["floor", "ceiling"]


def test_a_winding_stair_is_one_flight():
    turns = [Rotation.from_euler("y", 20 * step, degrees=True).as_matrix() for step in range(8)]
    steps = [world_triangles(boxes([("", (1.2, 0.2 * i, 0), (2, 0.2, 0.8))])) @ turn.T for i, turn in enumerate(turns)]
    scene = one_mesh(np.concatenate([world_triangles(boxes([GROUND])), *steps]))
    assert kinds_seen(scene, [(turn @ (1.6, 5, 0.3), DOWN) for turn in turns[1:-1]]) == ["stairs"] * 6


def test_copies_share_a_part_that_is_named_by_node_and_material():
    names = ["Crate", "Crate.001", "Crate (2)", "Crate(Clone)", ("Cube", "Doors"), "Car"]
    scene = boxes([(name, (3 * x, 0, 0), (1, 1, 1)) for x, name in enumerate(names)], "Pine.002")
    labels = label_scene(scene)
    assert labels.part_names == ["", "Crate/Pine", "Cube (door)/Pine", "Car (prop)/Pine"]
    assert [part_seen(scene, labels, (3 * x, 5, 0), DOWN) for x in range(6)] == [1, 1, 1, 1, 2, 3]
    assert labels.why(2) == 'This is classed as door because the name of its parent, "Doors", has the word "door".'


def test_parts_beyond_the_limit_merge_with_their_kind(monkeypatch):
    monkeypatch.setattr(parts, "MAX_PARTS", 40)
    labels = label_scene(boxes([(f"{('Wall', 'Door')[x % 2]}{x}", (x, 0, 0), (1, 1, 1)) for x in range(90)]))
    assert len(labels.part_names) <= 41
    assert list(labels.classes[labels.meshes[0].part_at(np.arange(90), 0)]) == [Class.WALL, Class.PROP] * 45


def test_scattered_instances_are_not_flattened():
    positions, triangles = sphere(rings=40)
    transforms = np.array([placed((3 * x, 0, 0)) for x in range(500)])
    turned = transforms.copy()
    turned[:, :3, :3] = Rotation.random(500, 1).as_matrix()
    upright = Mesh(np.float32(positions), triangles, Material(), transforms, [("Thing",)] * 500)
    labels = label_scene(Scene("", [upright, replace(upright, world_from_mesh=turned)]))
    assert [mesh.face_kinds.shape for mesh in labels.meshes] == [(1, len(triangles))] * 2
    assert labels.part_names[labels.meshes[1].part_at(77, 5)] == "Thing (prop)"
