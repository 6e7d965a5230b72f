"""What the names of a frame's parts say about each pixel: its class, and the finish that it is painted in."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np

from paintover.core.frame import MAX_PARTS, Array, Class, Frame
from paintover.levels.names import FIGURE_CLASSES, meaning_of, words_of


class PartFinish(IntEnum):
    """Kinds of part that are painted alike. `NONE` leaves the choice to class and slope."""

    NONE = 0
    GROUND = 1
    FLOOR = 2
    WALL = 3
    PLASTER = 4
    ROOF = 5
    STAIRS = 6
    STONE = 7
    DOOR = 8
    BOARDS = 9
    METAL = 10
    GLOW = 11
    FOLIAGE = 12
    WATER = 13


_OF_KIND = {
    kind: finish
    for finish, kinds in {
        PartFinish.GROUND: "ground", PartFinish.FLOOR: "floor road", PartFinish.WALL: "wall building",
        PartFinish.ROOF: "roof ceiling", PartFinish.STAIRS: "stairs", PartFinish.STONE: "pillar trim rock",
        PartFinish.DOOR: "door", PartFinish.BOARDS: "crate barrel furniture prop", PartFinish.METAL: "railing pipe",
        PartFinish.GLOW: "window lamp lava", PartFinish.FOLIAGE: "vegetation", PartFinish.WATER: "water",
    }.items()
    for kind in kinds.split()
}  # fmt: skip
# What a word for a material may make of a floor or a wall. It never makes one look like the other.
_MATERIALS = {
    PartFinish.FLOOR: (PartFinish.GROUND,),
    PartFinish.GROUND: (PartFinish.FLOOR,),
    PartFinish.WALL: (PartFinish.PLASTER, PartFinish.STONE, PartFinish.GLOW),
}
_PLASTERS = ("plaster", "stucco", "wallpaper")


@lru_cache(MAX_PARTS)
def finish_of(name: str) -> PartFinish:
    meaning = meaning_of(name)
    finish = _OF_KIND.get(meaning.kind, PartFinish.NONE) if meaning else PartFinish.NONE
    for word in map(meaning_of, reversed(words_of(name)) if finish in _MATERIALS else ()):
        if word and word.weak:
            material = PartFinish.PLASTER if word.word in _PLASTERS else _OF_KIND.get(word.kind, PartFinish.NONE)
            if material in _MATERIALS[finish]:
                return material
    return finish


def _class_of(name: str) -> Class:
    label = meaning.label if (meaning := meaning_of(name)) else Class.UNLABELLED
    return Class.PROP if label in FIGURE_CLASSES else label  # A part is scenery, so a car is a parked one.


@lru_cache(maxsize=4)
def _tables(names: tuple[str, ...]) -> Array:
    tables = np.zeros((2, MAX_PARTS), np.uint8)
    named = names[1:MAX_PARTS]
    tables[:, 1 : len(named) + 1] = list(map(finish_of, named)), list(map(_class_of, named))
    return tables


def finish_table(names: Sequence[str]) -> Array:
    """The finish of every possible part id."""
    return np.asarray(_tables(tuple(names))[0])


def classes_of(frame: Frame) -> Array | None:
    """The frame's classes, or else those that the names of its parts give."""
    if frame.classes is not None or frame.parts is None:
        return frame.classes
    classes = _tables(tuple(frame.part_names))[1].take(frame.parts)
    if frame.depth_m is not None:
        classes[np.isinf(frame.depth_m)] = Class.SKY
    return np.asarray(classes)
