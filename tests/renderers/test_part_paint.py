from dataclasses import replace
from itertools import combinations, permutations

import cv2
import numpy as np
import pytest
from helpers import difference, paint
from paintover.core.frame import Class
from paintover.levels.names import FIGURE_CLASSES, KINDS
from paintover.live.backlog import unchanged
from paintover.renderers import sizing
from paintover.renderers.nano.texture_atlas import load_materials
from paintover.renderers.part_classes import classes_of
from paintover.renderers.pretrained import prompts
from paintover.renderers.pretrained.image.regions import regions_of
from paintover.renderers.stream import Stream
from paintover.serving.page.views import draw
from paintover.styles.materials.choosing import choice_of_part, kind_of
from paintover.styles.style import Library
from yard import Game, shoot, walker, with_parts

YARD = shoot()
WALL, FLOOR = YARD.classes == Class.WALL, YARD.classes == Class.GROUND


@pytest.mark.parametrize(("name", "kind"), [
    ("Wall_Brick", "wall"), ("Wall_Plaster", "plaster"), ("Wall/MI_Rock_02", "rock"), ("Floor/Grass", "ground"),
    ("Floor/Brick", "floor"), ("Door/Plaster", "door"), ("Car", "prop"), ("Cube", None),
    *((kind, kind) for kind, label in KINDS.items() if label not in FIGURE_CLASSES),
])  # fmt: skip
def test_a_name_gives_a_kind_and_a_material_refines_only_a_wall_or_a_floor(name, kind):
    assert kind_of(name) == kind


@pytest.mark.parametrize("style", Library().paths())
def test_seven_kinds_of_part_are_told_apart(style):
    materials = Library().get(style).full_look().materials
    kinds = {"Floor": 0, "Wall": 2, "Ceiling": 3, "Stairs": 0, "Door": 2, "Pillar": 2, "Crate": 2}
    chosen = {name: choice_of_part(name, materials)[facing] for name, facing in kinds.items()}
    loaded = load_materials({name: materials[key] for name, key in chosen.items()})
    for a, b in combinations(kinds, 2):
        apart = 255 * np.linalg.norm(loaded[a].mean_color - loaded[b].mean_color)
        assert apart > (10 if materials[chosen[a]].texture != materials[chosen[b]].texture else 30), (a, b)


def test_a_rename_alone_is_painted_again(nano):
    wall, door = paint(nano, [with_parts(YARD), with_parts(YARD, "Door")], "village")
    assert difference(wall[WALL], door[WALL]) > 20


def test_a_door_goes_on_behind_a_figure(nano):
    frame = with_parts(shoot(entities=[walker()]), "Door")
    (painted,), (empty,) = Stream(nano, Library().get(None)).paint([frame]), paint(nano, [with_parts(YARD, "Door")])
    beside = WALL & (frame.instances > 0) & (painted.matte == 0)
    assert beside.sum() > 10 and difference(painted.color[beside], empty[beside]) < 6


def test_names_give_classes_where_there_are_none(nano):
    named = with_parts(YARD, floor="Ground")
    frame = replace(named, classes=None)
    np.testing.assert_array_equal(classes_of(frame), YARD.classes)
    np.testing.assert_array_equal(paint(nano, [frame]), paint(nano, [named]))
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
