"""How a seed and a reference picture change the colours of a look's materials."""

import zlib
from collections.abc import Mapping

import numpy as np

from paintover.core.frame import Array, Class
from paintover.renderers.inverse.completion import class_colors
from paintover.renderers.nano.texture_atlas import PackedMaterial
from paintover.styles.materials.choosing import Facing, choice_of_class

_SEED_SPREAD = 0.06
# The facing in which a class shows its own material.
_SHOWN = {Class.GROUND: Facing.LEVEL, Class.ROAD: Facing.LEVEL, Class.WALL: Facing.UPRIGHT, Class.ROOF: Facing.SLOPING}
_SHOWN |= dict.fromkeys((Class.PROP, Class.VEGETATION, Class.WATER), Facing.UPRIGHT)


def material_tints(materials: Mapping[str, PackedMaterial], seed: int, reference: Array | None) -> dict[str, Array]:
    """Seed 0 gives the style's own colours, and any other tints each material slightly."""
    tints = {
        key: np.exp(np.random.default_rng([seed, zlib.crc32(key.encode())]).normal(0, _SEED_SPREAD * bool(seed), 3))
        for key in materials
    }
    if reference is None:
        return tints
    colors = class_colors(reference)
    wanted = {
        choice_of_class(label, materials)[_SHOWN[label]]: colors[label] for label in colors.keys() & _SHOWN.keys()
    }
    # What the picture does not show moves as the whole does, so that materials stay apart.
    overall = np.array(colors[Class.UNLABELLED]) / np.mean([each.mean_color for each in materials.values()], axis=0)
    for key, material in materials.items():
        tints[key] *= np.array(wanted[key]) / (material.mean_color + 0.01) if key in wanted else overall**0.7
    return tints
