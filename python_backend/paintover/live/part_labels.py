"""The label that live paint is remembered under. Paint is reused only on a surface that still has the same one."""

import numpy as np

from paintover.core.frame import Array, Class, Frame
from paintover.core.kernels import kernel
from paintover.renderers.finishes import PartFinish, classes_of, finish_table
from paintover.wire.pixels import plain

# A keyframe has room for 16 labels, and the classes take 13. So plaster and metal share theirs with floors, which
# face another way and have colours of their own in the fill.
_LABELS = {
    PartFinish.NONE: Class.UNLABELLED, PartFinish.GROUND: Class.GROUND, PartFinish.FLOOR: Class.ROAD,
    PartFinish.WALL: Class.WALL, PartFinish.ROOF: Class.ROOF, PartFinish.BOARDS: Class.PROP,
    PartFinish.FOLIAGE: Class.VEGETATION, PartFinish.WATER: Class.WATER, PartFinish.GLOW: Class.EFFECT,
    PartFinish.DOOR: 13, PartFinish.STAIRS: 14, PartFinish.STONE: 15, PartFinish.PLASTER: Class.GROUND,
    PartFinish.METAL: Class.ROAD,
}  # fmt: skip
_LABEL_OF_FINISH = np.array([_LABELS[finish] for finish in PartFinish], np.uint8)
_IS_SCENERY = ~np.isin(np.arange(256), (Class.SKY, Class.CHARACTER, Class.VEHICLE, Class.PICKUP))


def labels_of(frame: Frame) -> Array:
    """H x W uint8: by the finish of a pixel's part, or else its class."""
    classes = classes_of(frame)
    if classes is None:
        return np.zeros(frame.color.shape[:2], np.uint8)
    if frame.parts is None:
        return plain(classes)
    return _relabelled(plain(classes), plain(frame.parts, np.uint16), finish_table(frame.part_names))


@kernel
def _relabelled(classes: Array, parts: Array, finishes: Array) -> Array:
    labels = np.empty_like(classes)
    for y in range(classes.shape[0]):
        for x in range(classes.shape[1]):
            label, finish = classes[y, x], finishes[parts[y, x]]
            labels[y, x] = _LABEL_OF_FINISH[finish] if finish and _IS_SCENERY[label] else label
    return labels
