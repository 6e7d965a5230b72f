"""The label that live paint is remembered under. Paint is reused only on a surface that still has the same one."""

from functools import lru_cache

import numpy as np

from paintover.core.frame import MAX_PARTS, Array, Class, Frame
from paintover.core.kernels import kernel
from paintover.renderers.part_classes import classes_of
from paintover.styles.materials.choosing import kind_of
from paintover.wire.pixels import plain

# A keyframe has room for 16 labels, and the classes take 13. So plaster and metal share theirs with floors, which
# face another way and have colours of their own in the fill.
_KINDS = {
    Class.GROUND: "ground plaster", Class.ROAD: "floor road railing pipe", Class.WALL: "wall building",
    Class.ROOF: "roof ceiling", Class.PROP: "crate barrel furniture prop", Class.VEGETATION: "vegetation",
    Class.WATER: "water", Class.EFFECT: "window lamp lava", 13: "door", 14: "stairs", 15: "pillar trim rock",
}  # fmt: skip
_LABEL_OF_KIND: dict[str | None, int] = {kind: label for label, kinds in _KINDS.items() for kind in kinds.split()}
_IS_SCENERY = ~np.isin(np.arange(256), (Class.SKY, Class.CHARACTER, Class.VEHICLE, Class.PICKUP))


@lru_cache(maxsize=4)
def _label_of_part(names: tuple[str, ...]) -> Array:
    table, named = np.zeros(MAX_PARTS, np.uint8), names[1:MAX_PARTS]
    table[1 : len(named) + 1] = [_LABEL_OF_KIND.get(kind_of(name), 0) for name in named]
    return table


def labels_of(frame: Frame) -> Array:
    """H x W uint8: by the kind of a pixel's part, or else its class."""
    classes = classes_of(frame)
    if classes is None:
        return np.zeros(frame.color.shape[:2], np.uint8)
    if frame.parts is None:
        return plain(classes)
    return _relabelled(plain(classes), plain(frame.parts, np.uint16), _label_of_part(tuple(frame.part_names)))


@kernel
def _relabelled(classes: Array, parts: Array, label_of_part: Array) -> Array:
    labels = np.empty_like(classes)
    for y in range(classes.shape[0]):
        for x in range(classes.shape[1]):
            label, own = classes[y, x], label_of_part[parts[y, x]]
            labels[y, x] = own if own and _IS_SCENERY[label] else label
    return labels
