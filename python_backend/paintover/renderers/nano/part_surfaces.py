"""Chooses among nano's surfaces by what each part is. Where that is not known, class and slope have chosen."""

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import kernel
from paintover.core.surfaces import Surface as S
from paintover.renderers.finishes import PartFinish
from paintover.renderers.nano.geometry import LEVEL, NO_PATTERN, UPRIGHT

# A pattern is a surface, how many times finer than usual it is drawn, and whether it is turned on its side.
# Fineness is whole, or the pattern would jump where world positions wrap. At 0, it shows only its mean colour.
_Pattern = tuple[S, int, bool]
_CEILING: _Pattern = (S.WOOD, 1, False)


def _usual(*surfaces: S) -> list[_Pattern]:
    return [(surface, 1, False) for surface in surfaces]


# Each finish's pattern when level, sloping, upright and overhead.
_PATTERNS: dict[PartFinish, list[_Pattern]] = {
    PartFinish.NONE: _usual(S.UNKNOWN) * 4,
    PartFinish.GROUND: _usual(S.GROUND, S.ROCK, S.ROCK, S.ROCK),
    PartFinish.FLOOR: [*_usual(S.PAVING, S.PAVING, S.ROCK), _CEILING],
    PartFinish.WALL: _usual(S.PAVING, S.WALL, S.WALL, S.WALL),
    PartFinish.PLASTER: [(S.WALL, 0, False)] * 4,
    PartFinish.ROOF: [*_usual(S.ROOF) * 3, _CEILING],
    PartFinish.STAIRS: _usual(S.STEP) * 4,
    PartFinish.STONE: _usual(S.ROCK) * 4,
    PartFinish.DOOR: [(S.WOOD, 1, False)] * 4,
    PartFinish.BOARDS: [(S.WOOD, 2, True)] * 4,
    PartFinish.METAL: [(S.WOOD, 0, False)] * 4,
    PartFinish.GLOW: _usual(S.GLOW) * 4,
    PartFinish.FOLIAGE: _usual(S.FOLIAGE) * 4,
    PartFinish.WATER: _usual(S.WATER) * 4,
}
_TABLE = np.array([_PATTERNS[finish] for finish in PartFinish], np.float32)
_SKY = int(S.SKY)


@kernel
def apply_finishes(finishes: Array, up: Array, surface: Array, place: Array) -> None:
    """Change `surface` and `place`, as `compute_surfaces` left them, wherever a pixel has a finish."""
    for y in range(surface.shape[0]):
        for x in range(surface.shape[1]):
            if not finishes[y, x] or surface[y, x] == _SKY:
                continue
            finish, rise = finishes[y, x], up[y, x]
            facing = 0 if rise > LEVEL else 1 if rise > UPRIGHT else 2 if rise > -UPRIGHT else 3
            surface[y, x], fineness = int(_TABLE[finish, facing, 0]), _TABLE[finish, facing, 1]
            if not fineness:
                place[2, y, x] = NO_PATTERN
                continue
            u, v = place[0, y, x] * fineness, place[1, y, x] * fineness
            place[0, y, x], place[1, y, x] = (v, u) if _TABLE[finish, facing, 2] else (u, v)
            place[2, y, x] *= fineness
