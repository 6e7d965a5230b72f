from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import pytest
from helpers import difference, paint
from paintover.core.frame import Class
from paintover.core.surfaces import Surface
from paintover.levels.names import FIGURE_CLASSES, KINDS
from paintover.live.backlog import unchanged
from paintover.renderers import sizing
from paintover.renderers.finishes import PartFinish, classes_of, finish_of
from paintover.renderers.nano.conditioning import LightMeter, condition
from paintover.renderers.pretrained import prompts
from paintover.renderers.pretrained.image.regions import regions_of
from paintover.serving.page.views import draw
from paintover.styles.style import Library
from yard import Game, shoot, walker, with_parts

YARD = shoot()
WALL, FLOOR = YARD.classes == Class.WALL, YARD.classes == Class.GROUND


def surfaces(nano, frame):
    return condition(frame, nano.merged_model(Library().get("village")).figures, LightMeter()).surface


def test_every_kind_of_scenery_has_a_finish():
    assert all(finish_of(kind) for kind, label in KINDS.items() if label not in FIGURE_CLASSES)


@pytest.mark.parametrize(("name", "finish"), [
    ("Wall_Brick", PartFinish.WALL), ("Wall_Plaster", PartFinish.PLASTER), ("Wall/MI_Rock_02", PartFinish.STONE),
    ("Floor/Grass", PartFinish.GROUND), ("Floor/Brick", PartFinish.FLOOR), ("Door/Plaster", PartFinish.DOOR),
    ("Cube", PartFinish.NONE),
])  # fmt: skip
def test_a_material_refines_only_a_wall_or_a_floor(name, finish):
    assert finish_of(name) == finish


@pytest.mark.parametrize("style", ["village", "desert", "winter", "neon", "ink"])
def test_doors_crates_and_stairs_stand_out_from_the_wall_and_the_floor(nano, style):
    (plain,) = paint(nano, [with_parts(YARD)], style)
    for name in ("Door_Metal", "Crate", "Stairs"):
        own = paint(nano, [with_parts(YARD, name)], style)[0][WALL].mean(axis=0)
        assert min(np.linalg.norm(own - plain[area].mean(axis=0)) for area in (WALL, FLOOR)) > 20, name


def test_a_rename_alone_is_painted_again(nano):
    wall, door = paint(nano, [with_parts(YARD), with_parts(YARD, "Door")], "village")
    assert difference(wall[WALL], door[WALL]) > 20


def test_stairs_are_not_guessed_where_there_are_parts(nano):
    kerb = shoot(walls=[((-5, 0, 4.5), (5, 0.3, 5.3))])
    assert (surfaces(nano, replace(kerb, classes=None)) == Surface.STEP).any()
    assert not (surfaces(nano, replace(with_parts(kerb, "Cube", "Plane"), classes=None)) == Surface.STEP).any()


def test_a_door_goes_on_behind_a_figure(nano):
    behind = surfaces(nano, with_parts(shoot(entities=[walker()]), "Door"))
    assert (behind[WALL] == Surface.WOOD).mean() > 0.99


def test_names_give_classes_where_there_are_none(nano):
    frame = replace(with_parts(YARD), classes=None)
    np.testing.assert_array_equal(classes_of(frame), YARD.classes)
    np.testing.assert_array_equal(paint(nano, [frame]), paint(nano, [with_parts(YARD)]))
    assert (classes_of(replace(frame, part_names=["", "Car", "Cube"]))[WALL] == Class.PROP).all()


def test_parts_count_without_depth_too(nano):
    flat = [replace(with_parts(YARD, name), depth_m=None, camera=None, classes=None) for name in ("Wall", "Door")]
    wall, door = (paint(nano, [frame])[0] for frame in flat)
    assert difference(wall[WALL], door[WALL]) > 20


def test_resized_parts_are_never_mixed(nano):
    frame = with_parts(YARD)
    frame = replace(frame, parts=frame.parts * 100, part_names=["", *["Wall"] * 200])
    spec = replace(nano.spec, max_pixels=3000)
    small = sizing.fitted(frame, sizing.fit_for(frame.size, spec), spec)
    assert small.size != frame.size and set(small.parts.flat) == {0, 100, 200}


def test_remembered_paint_goes_when_its_part_comes_to_mean_something_else():
    for before, after in [*permutations(("Wall", "Door", "Crate"), 2), ("Wall", "Wall_Plaster"), ("Pillar", "Railing")]:
        game = Game()
        game.settle(with_parts(YARD, before))
        game.show(with_parts(YARD, f"{before}_02"))
        assert game.shown.quality[WALL].all()
        game.show(with_parts(YARD, after))
        assert (game.shown.quality[WALL] > 0).mean() < 0.03 and game.shown.quality[FLOOR].all(), (before, after)


def test_only_a_rename_in_view_wakes_the_live_painter():
    frame = with_parts(YARD)
    assert unchanged(frame, replace(frame, part_names=[*frame.part_names, "Far door"]))
    assert not unchanged(frame, with_parts(YARD, "Door")) and not unchanged(YARD, frame)


def test_renderers_that_read_text_are_told_of_a_door():
    frame, style = with_parts(YARD, "SM_Door_02"), Library().get("village")
    assert "The scene has a door." in prompts.prose_for([frame], style)
    regions = regions_of(frame, style, 1)
    assert regions.prompts[1].startswith("a door.") and (regions.weights[1] == WALL).all()


def test_the_page_colours_a_part_by_its_name_and_not_its_id():
    def shown(frame):
        return cv2.imdecode(np.frombuffer(draw(frame, frame.color, {"parts"}).files["parts"], np.uint8), 1)

    frame = with_parts(YARD)
    renumbered = replace(frame, parts=-frame.parts.astype(int) % 3, part_names=["", "Floor", "Wall"])
    np.testing.assert_array_equal(shown(frame), shown(renumbered))
    assert len(np.unique(shown(frame).reshape(-1, 3), axis=0)) == 3
