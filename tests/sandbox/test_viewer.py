from dataclasses import replace

import moderngl
import numpy as np
import pytest
from helpers import difference, open_stage
from level_files import BOX, BOX_TRIANGLES, GltfWriter, sphere, turn, yard_level
from paintover.core.camera import look_at, project, to_camera
from paintover.core.frame import Camera, Class, Entity
from paintover.levels.reading import read_level
from paintover.sandbox.atmosphere import Atmosphere
from paintover.sandbox.stage import Shot
from paintover.sandbox.tour import tour
from paintover.sandbox.viewer import lamps, meshes
from paintover.sandbox.viewer.viewer import OWN_LOOK, Viewer

SIZE = (128, 72)
QUAD = np.array([(-1, 0, 0), (1, 0, 0), (1, 2, 0), (-1, 2, 0)]), np.array([(0, 1, 2), (0, 2, 3)])
QUAD_UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]
DOWN = turn((1, 0, 0), -90)


@pytest.fixture(scope="module")
def viewer():
    with open_stage():  # Skips where there is no OpenGL.
        pass
    with Viewer() as opened:
        yield opened


@pytest.fixture
def show(viewer, tmp_path):
    def load(level):
        viewer.load(read_level(level.write(tmp_path / "level.glb"), scale=1, up="y"))
        return viewer

    return load


def shot_at(eye, target, focal=70.0, orthographic=False, **more):
    pose = look_at(np.array(eye, float), np.array(target, float))
    return Shot(Camera(focal, focal, SIZE[0] / 2, SIZE[1] / 2, pose, orthographic=orthographic), SIZE, **more)


def at(image, shot, point):
    column, row = project(shot.camera, to_camera(shot.camera, np.array(point, float))).astype(int)
    return image[row, column].astype(float)


def rooms():
    """Two closed rooms, either side of a wall at x = 0."""
    level = GltfWriter()
    level.box("Floor", (0, -0.2, 0), (16, 0.2, 8))
    level.box("Ceiling", (0, 3, 0), (16, 0.2, 8))
    for x in (-8, 0, 8):
        level.box("Wall", (x, 0, 0), (0.2, 3, 8))
    for z in (-4, 4):
        level.box("Wall", (0, 0, z), (16, 3, 0.2))
    return level


YARD = shot_at((9, 6, 9), (0, 0, 0))
LEFT_ROOM, RIGHT_ROOM = shot_at((-7, 1.6, 0), (0, 1, 0)), shot_at((7, 1.6, 0), (0, 1, 0))


def test_a_face_in_the_open_is_floor_from_above_and_ceiling_from_below(show):
    level = rooms()
    level.node("Plane", (-4, 1.5, -1), mesh=level.mesh(QUAD[0][:, [0, 2, 1]], QUAD[1]))
    viewer, names = show(level), []
    for shot in (shot_at((-6, y, 0), (-4, 1.5, 0)) for y in (2.8, 0.2)):
        frame = viewer.blockout(shot)
        names.append(frame.part_names[int(at(frame.parts, shot, (-4, 1.5, 0)))])
    assert names == ["Plane (floor)", "Plane (ceiling)"]


def test_a_frame_names_each_pixels_part_and_class(show):
    frame = show(yard_level()).blockout(YARD)
    for point, name in (((6, 3, 5), "Pillar7"), ((0, 0, 0), "Floor"), ((0, 2, -11.75), "Wall0")):
        assert frame.part_names[int(at(frame.parts, YARD, point))].startswith(name)
    assert at(frame.classes, YARD, (0, 2, -11.75)) == Class.WALL != at(frame.classes, YARD, (0, 0, 0))
    sky = np.isinf(frame.depth_m)
    assert sky.any() and np.array_equal(sky, frame.classes == Class.SKY) and np.array_equal(sky, frame.parts == 0)
    assert (frame.level, frame.parts.dtype, frame.instances.any()) == ("level", np.uint16, False)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("distance_m", [0.05, 6.0, 300.0, 5000.0])
def test_depth_is_precise_and_a_close_face_stays_in_front(show, distance_m, orthographic):
    level, gap_m = GltfWriter(), max(0.003, distance_m * 0.001)
    level.box("Door", (0, -distance_m, -1), (2 * distance_m, 2 * distance_m, 2), level.material("large"))
    level.box("Wall", (0, -distance_m, -1 - gap_m), (distance_m, distance_m, 2), level.material("small"))
    frame = show(level).blockout(shot_at((0, 0, distance_m), (0, 0, 0), 200 / distance_m**orthographic, orthographic))
    assert np.abs(frame.depth_m / distance_m - 1).max() < 1e-4
    assert len(np.unique(frame.parts)) == 1


def inside_out(level):
    primitive = level.json["meshes"][0]["primitives"][0]
    primitive["indices"] = level.accessor(BOX_TRIANGLES[:, ::-1].ravel(), np.uint32)
    return level


def test_a_far_level_an_inverted_one_and_one_on_a_vast_floor_look_like_the_plain_one(show):
    inside = shot_at((9, 3, 9), (2, -2, 2))
    plain = show(yard_level()).blockout(inside)
    for level in (inside_out(yard_level()), yard_level(floor_m=4000)):
        assert difference(show(level).blockout(inside).color, plain.color) < 0.3
    far = np.array((4e6, 0, -3e6))
    frame = show(yard_level().transformed(at=far)).blockout(
        shot_at(far + np.array((9, 3, 9)), far + np.array((2, -2, 2)))
    )
    assert difference(frame.color, plain.color) < 1 and np.mean(frame.parts == plain.parts) > 0.999
    assert np.median(np.abs(frame.depth_m - plain.depth_m)) < 1e-4


def test_faces_that_coincide_show_the_smaller_material_from_everywhere(show):
    level = GltfWriter()
    level.box("Road", (0, -0.5, 0), (60, 0.5, 60), level.material("a"), rotation=turn((0, 1, 0), 50))
    level.box("Floor", (0, -1, 0), (4000, 1, 4000), level.material("b"), rotation=turn((0, 1, 0), 17))
    viewer = show(level.transformed(rotation=turn((1, 0, 0.3), 9)))
    for eye in np.random.default_rng(0).uniform((-1, 2, -1), (1, 12, 1), (6, 3)):
        frame = viewer.blockout(shot_at(eye, (0, 0, 0)))
        assert {frame.part_names[part][:4] for part in np.unique(frame.parts)} == {"Road"}


def test_the_hidden_sides_of_abutting_boxes_never_show(show):
    level = GltfWriter()
    for x in range(-30, 30):
        level.box("Wall", (x / 2, -20, 0), (0.5, 40, 1))
    viewer = show(level)
    viewer.blockout(shot_at((1.3, 0.7, 5), (0, -1, 0)))
    assert viewer.blockout_normals(SIZE)[..., 2].min() > 0.99


def test_the_levels_own_sun_casts_shadows_wherever_the_view_goes(show):
    level = GltfWriter()
    level.box("Floor", (0, -1, 0), (4000, 1, 4000))
    for x in (0, 1500):
        level.box("Crate", (x, 3, 0), (2, 0.2, 2))
    level.light("Sun", (0, 9, 0), "directional", DOWN, color=(1, 0.6, 0.3), intensity=683)
    viewer = show(level)
    for x, away_m in ((0, 6), (1500, 6), (1500, 200)):
        shot = shot_at((x, away_m / 2, away_m), (x, 0, 0), focal=12 * away_m)
        frame = viewer.blockout(shot)
        shade, lit = (at(frame.color, shot, (x + side, 0, 0.4)) for side in (0.4, 2.5))
        assert shade[0] < 0.75 * lit[0] and lit[0] > 1.1 * lit[2]
    assert frame.sun_direction == pytest.approx((0, 1, 0), abs=1e-6)


def test_an_unlit_room_is_dark_but_its_faces_differ(show):
    outside = show(yard_level()).blockout(YARD)
    frame = show(rooms()).blockout(LEFT_ROOM)
    floor, far, side, ceiling = (
        at(frame.color, LEFT_ROOM, point)[0]
        for point in ((-2.5, 0, 0.5), (-0.1, 1.5, 0.5), (-1.5, 1.5, 3.9), (-2.5, 3, 0.5))
    )
    assert 45 < floor < 0.7 * at(outside.color, YARD, (0.5, 0, 0.5))[0]
    assert min(abs(far - side), abs(far - ceiling), abs(side - floor)) > 6


@pytest.mark.parametrize("intensity", [1, 54351])
@pytest.mark.parametrize("bulb", [False, True])
def test_a_lamp_lights_its_room_in_its_colour_and_not_the_next(show, intensity, bulb):
    level = rooms()
    dark = [show(level).blockout(shot).color for shot in (LEFT_ROOM, RIGHT_ROOM)]
    level.light("Lamp", (-1, 2, 0), color=(1, 0.3, 0.1), intensity=intensity)
    if bulb:
        level.node("Bulb", (-1, 2, 0), mesh=level.mesh(*sphere(0.15)))
    left, right = (show(level).blockout(shot).color for shot in (LEFT_ROOM, RIGHT_ROOM))
    gain = at(left, LEFT_ROOM, (-1.5, 0, 0.5)) - at(dark[0], LEFT_ROOM, (-1.5, 0, 0.5))
    assert gain[0] > 30 and gain[0] > 3 * gain[2]
    assert np.abs(right.astype(int) - dark[1]).max() <= 2


def test_a_spot_lights_only_its_cone(show):
    level = rooms()
    dark = show(level).blockout(LEFT_ROOM).color
    level.light("Spot", (-2, 2.8, 0), "spot", DOWN, spot={"outerConeAngle": 0.4})
    gain = show(level).blockout(LEFT_ROOM).color.astype(int) - dark
    assert at(gain, LEFT_ROOM, (-2, 0, 0))[0] > 30 and at(gain, LEFT_ROOM, (-2, 0, 2.5))[0] == 0


def test_a_view_does_not_depend_on_those_before_it(show, monkeypatch):
    monkeypatch.setattr(lamps, "MAX_LAMPS_IN_VIEW", 1)
    level = rooms()
    level.light("Left", (-2, 2, 0))
    level.light("Right", (2, 2, 1), color=(0, 0, 1))
    viewer = show(level)
    first = viewer.blockout(LEFT_ROOM).color
    viewer.blockout(RIGHT_ROOM)
    viewer.blockout(shot_at((200, 50, 0), (0, 0, 0)))
    assert np.array_equal(viewer.blockout(LEFT_ROOM).color, first)


def test_the_finished_view_has_textures_holes_glow_and_vertex_colours(show):
    level = GltfWriter()
    pixels = np.kron([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (9, 9, 9, 0)]], np.ones((8, 8, 1)))
    level.node("Sign", mesh=level.mesh(*QUAD, level.material(pixels=pixels, alphaMode="MASK"), TEXCOORD_0=QUAD_UVS))
    level.node(
        "Panel", (-2.5, 0, 0), mesh=level.mesh(*QUAD, level.material(color=(0, 0, 0, 1), emissiveFactor=(1, 1, 0)))
    )
    level.node("Wall", (2.5, 0, 0), mesh=level.mesh(*QUAD, level.material(), COLOR_0=[(1, 0, 1)] * 4))
    viewer, shot = show(level), shot_at((0, 1, 5), (0, 1, 0))
    finished, frame = viewer.finished(shot, materials=True), viewer.blockout(shot)
    color = finished.colors[OWN_LOOK]
    for point, channels in {
        (-0.5, 1.5): [0],
        (0.5, 1.5): [1],
        (-0.5, 0.5): [2],
        (-2.5, 1): [0, 1],
        (2.5, 1): [0, 2],
    }.items():
        assert np.flatnonzero(at(color, shot, (*point, 0)) > 100).tolist() == channels
    assert at(finished.materials["albedo"], shot, (-0.5, 1.5, 0)).tolist() == [255, 0, 0]
    assert np.isinf(at(finished.materials["depth_m"], shot, (0.5, 0.5, 0)))
    assert at(frame.depth_m, shot, (0.5, 0.5, 0)) == pytest.approx(5)
    assert np.ptp(frame.color[frame.parts > 0].astype(int), axis=1).max() <= 1


def test_the_finished_view_lies_on_the_blockout_and_is_smoother(show):
    viewer = show(yard_level())
    frame, finished = viewer.blockout(YARD), viewer.finished(YARD, materials=True)
    assert np.array_equal(finished.materials["depth_m"], frame.depth_m)
    assert np.array_equal(finished.materials["normals"], viewer.blockout_normals(SIZE))
    level = GltfWriter()
    level.node("Wall", mesh=level.mesh(*QUAD, level.material(color=(0, 0, 0, 1))), rotation=turn((0, 0, 1), 20))
    blue = show(level).finished(shot_at((0, 1, 4), (0, 1, 0))).colors[OWN_LOOK][..., 2]
    assert np.count_nonzero((blue > 40) & (blue < 200)) > 40


def test_entities_are_drawn_with_their_shadows_under_a_scenarios_sun(show):
    viewer, place, empty = show(yard_level(pillars=False)), np.eye(4), shot_at((0, 3, 5), (0, 0.5, 0))
    place[1, 3] = 0.9
    shot = replace(empty, entities=[Entity(3_000_000_001, "character", "red", place, (0.7, 1.8, 0.7))])
    viewer.light((1, 1, 0))
    frame, finished = viewer.blockout(shot), viewer.finished(shot)
    for ids in (frame.instances, finished.instances):
        assert at(ids, shot, (0, 1, 0)) == 3_000_000_001
    assert (at(frame.classes, shot, (0, 1, 0)), at(frame.parts, shot, (0, 1, 0))) == (Class.CHARACTER, 0)
    day = viewer.finished(empty).colors[OWN_LOOK]
    for picture, without in ((frame.color, viewer.blockout(empty).color), (finished.colors[OWN_LOOK], day)):
        assert at(picture, shot, (-1.1, 0, 0))[0] < 0.8 * at(without, shot, (-1.1, 0, 0))[0]
        assert at(picture, shot, (1.5, 0, 0))[0] == pytest.approx(at(without, shot, (1.5, 0, 0))[0], abs=4)
    assert viewer.finished(replace(empty, atmosphere=Atmosphere(hour=0))).colors[OWN_LOOK].mean() < 0.6 * day.mean()


def test_instances_share_their_triangles_and_far_ones_are_simplified(show, monkeypatch):
    level, (points, triangles) = GltfWriter(), sphere(rings=32)
    rock = level.mesh(points, triangles)
    for index in range(200):
        level.node(f"Rock{index}", (3 * (index % 2), 0, 4 * index - 400), mesh=rock, scale=(1 - 2 * (index % 2), 1, 1))
    uploaded, drawn, shot = [], [], shot_at((1.5, 3, 5), (1.5, 0, -10))

    class Counted(meshes.GpuMesh):
        def __init__(self, resources, batch):
            super().__init__(resources, batch)
            uploaded.append(len(batch.triangles))

        def place(self, world_from_batch, labels, origin):
            super().place(world_from_batch, labels, origin)
            drawn.append(self.runs[0][2] * len(labels))

    monkeypatch.setattr(meshes, "GpuMesh", Counted)
    viewer = show(level)
    viewer.blockout(shot)
    drawn.clear()
    frame = viewer.blockout(shot)
    assert sum(uploaded) < 3 * len(triangles) and 0 < sum(drawn) < 12 * len(triangles)
    for index in (100, 99):
        top = (3 * (index % 2), 0.9, 4 * index - 400)
        assert frame.part_names[int(at(frame.parts, shot, top))].startswith(f"Rock{index}")


def test_a_simplified_surface_has_no_cracks_between_its_chunks(show):
    points, triangles = sphere(rings=64)
    level = GltfWriter()
    level.node("Wall", mesh=level.mesh(points, triangles))
    level.node("Crate", (0, -0.3, 0), scale=(0.6,) * 3, mesh=level.mesh(BOX))
    viewer = show(level)
    for away_m in (4, 7, 12):
        frame = viewer.blockout(shot_at((0.3, 1, away_m), (0, 0, 0)))
        reach = round(0.55 * 70 / away_m)
        assert frame.depth_m[36 - reach : 36 + reach, 64 - reach : 64 + reach].max() < np.hypot(away_m, 1) - 0.4


def test_loading_again_shows_the_change_and_releases_the_last_level(show, viewer, monkeypatch):
    made = []
    for kind in ("buffer", "texture", "depth_texture", "framebuffer", "vertex_array"):
        make = getattr(viewer._gl, kind)
        monkeypatch.setattr(viewer._gl, kind, lambda *a, make=make, **k: made.append(make(*a, **k)) or made[-1])
    alive = []
    for x in (0, 1, 2):
        level = rooms()
        level.box("Crate", (-3 - x, 0, 0), (1, 2, 1))
        level.light("Lamp", (-6, 2, 0))
        assert show(level).blockout(LEFT_ROOM).depth_m[36, 64] == pytest.approx(3.5 - x, abs=0.05)
        viewer.finished(LEFT_ROOM)
        alive.append(sum(not isinstance(each.mglo, moderngl.InvalidObject) for each in made))
    assert 0 < alive[0] == alive[1] == alive[2] < len(made) and viewer._gl.error == "GL_NO_ERROR"


def test_a_stage_and_a_viewer_take_turns_on_one_thread(show, stage):
    town = next(iter(tour(stage, 1, SIZE, 1)))
    before = stage.blockout(town).color
    viewer = show(yard_level())
    level = viewer.blockout(YARD).color
    assert np.array_equal(stage.blockout(town).color, before)
    assert np.array_equal(viewer.blockout(YARD).color, level)
