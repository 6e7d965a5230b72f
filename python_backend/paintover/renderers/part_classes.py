"""The class of each pixel, from the names of a frame's parts where the frame gives none."""

from functools import lru_cache

import numpy as np

from paintover.core.frame import MAX_PARTS, Array, Class, Frame
from paintover.levels.names import FIGURE_CLASSES, meaning_of


def _class_of(name: str) -> Class:
    label = meaning.label if (meaning := meaning_of(name)) else Class.UNLABELLED
    return Class.PROP if label in FIGURE_CLASSES else label  # A part is scenery, so a car is a parked one.


@lru_cache(maxsize=4)
def _table(names: tuple[str, ...]) -> Array:
    table, named = np.zeros(MAX_PARTS, np.uint8), names[1:MAX_PARTS]
    table[1 : len(named) + 1] = list(map(_class_of, named))
    return table


def classes_of(frame: Frame) -> Array | None:
    """The frame's classes, or else those that the names of its parts give."""
    if frame.classes is not None or frame.parts is None:
        return frame.classes
    classes = _table(tuple(frame.part_names)).take(frame.parts)
    if frame.depth_m is not None:
        classes[np.isinf(frame.depth_m)] = Class.SKY
    return np.asarray(classes)
