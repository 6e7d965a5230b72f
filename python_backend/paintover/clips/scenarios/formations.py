"""Each member's place in a formation. A place depends only on its number, so a death leaves a gap."""

import math
from functools import lru_cache

import numpy as np

from paintover.clips.scenarios.spec import Formation
from paintover.core.frame import Array

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def place(formation: Formation, number: int, most: int, abreast: int) -> tuple[float, float]:
    """How far to the side and how far back, in spacings. `abreast` is how many fit side by side."""
    if formation == "ring":
        radius, angle = max(1.0, most / (2 * math.pi)), 2 * math.pi * _spread_out(number, most) / most
        return radius * math.sin(angle), radius * (1 - math.cos(angle))
    if formation == "wedge":
        rank = (number + 1) // 2
        return min(0.7 * rank, max(abreast - 1, 1) / 2) * (-1) ** number, 0.9 * rank
    columns = {"line": 1, "row": min(most, abreast)}.get(formation, min(math.ceil(math.sqrt(most)), abreast))
    rank, column = divmod(number, columns)
    side, back = column - (columns - 1) / 2, float(rank)
    if formation == "scatter":
        return side + 0.22 * math.sin(number * _GOLDEN_ANGLE), 1.2 * back + 0.35 * math.cos(number * _GOLDEN_ANGLE)
    return side, back


@lru_cache(maxsize=16)
def centred(formation: Formation, most: int) -> Array:
    """Every place of a formation that stands, from its middle."""
    places = np.array([place(formation, number, most, most) for number in range(most)])
    return np.asarray(places - (places.min(axis=0) + places.max(axis=0)) / 2)


def _spread_out(number: int, most: int) -> int:
    """An order in which a ring that is only part full is still evenly filled."""
    stride = next(step for step in range(max(1, round(0.382 * most)), most + 1) if math.gcd(step, most) == 1)
    return number * stride % most
