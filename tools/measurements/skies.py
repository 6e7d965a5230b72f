"""The times and weathers that the sandbox can show, against which instructions are judged."""

from collections.abc import Mapping
from itertools import product

from paintover.core.instructions import CHOICES, HOURS
from paintover.sandbox.atmosphere import Atmosphere

INSTRUCTIONS = [{"time": t, "weather": w} for t, w in product(("day", "dusk", "night"), CHOICES["weather"])]
"""The first is a style's own look."""


def atmosphere_of(instruction: Mapping[str, str]) -> Atmosphere:
    """Nothing falls, since what is painted in front of the lens would stick to the world in memory."""
    return Atmosphere(HOURS[instruction["time"]], instruction["weather"], falling=False)
