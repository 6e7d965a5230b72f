"""The finished looks. The first is the base model's own; each of the others becomes a style."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from paintover.core.frame import Array
from paintover.core.surfaces import Surface as S
from paintover.sandbox import patterns as p
from paintover.sandbox.patterns import cells, courses, masonry, mottled, planks, shingles


@dataclass(frozen=True)
class Theme:
    """Colours are sRGB hex. `contour` is the strength of drawn outlines, and `haze_m` how far one sees."""

    surfaces: Callable[[], dict[S, Array]]
    zenith: str
    horizon: str
    cloud: str
    sun: str
    ambient: str
    line: str
    contour: float = 0.5
    haze_m: float = 260.0
    weathering: float = 0.05


def _village() -> dict[S, Array]:
    grass = p.sprinkled(mottled("4f8a2f", "93bd4c", 1, 34), "f4eeb0", 26, 1.1, 2)
    return {
        S.GROUND: grass,
        S.PAVING: masonry(cells(7, 3, 0.65), "8a8884", "b3ada0", "5f5c55"),
        S.WALL: masonry(courses(10, 5), "dcbd8c", "fae8c0", "a68f6c"),
        S.ROOF: shingles(courses(12, 10), "b5482c", "e07a48", "6a2a1e"),
        S.WOOD: planks("70462a", "99683c", "3d2616"),
        S.FOLIAGE: shingles(cells(11, 4), "3f8a36", "86bd48", "2a6230"),
        S.WATER: masonry(cells(5, 6), "2482a8", "3a9fbd", "a5dfe6", 0.005),
        S.STEP: masonry(courses(5, 3), "a5644a", "c98a68", "6a4030"),
        S.ROCK: masonry(cells(3, 9), "8b8a86", "b3aea2", "62625e", 0.005),
        S.GLOW: p.emitting(mottled("3d6488", "79a8c8", 21, 4), 0.45),
    }


def _desert() -> dict[S, Array]:
    return {
        S.GROUND: p.ripples("d9a860", "f2cf8e", 9),
        S.PAVING: masonry(courses(4, 4), "c9ab84", "e4cba4", "96754e"),
        S.WALL: masonry(courses(6, 3), "bd7446", "dc9a62", "8a5030"),
        S.ROOF: shingles(courses(10, 12), "1f8c92", "4cbab0", "12505c"),
        S.WOOD: planks("5a3422", "7d4e30", "2e1a10"),
        S.FOLIAGE: shingles(cells(13, 4), "6f8436", "a8ad52", "475a2a"),
        S.WATER: masonry(cells(5, 6), "17a5a0", "3fc4b4", "c4f3e2", 0.005),
        S.STEP: masonry(courses(5, 4), "e8dfcc", "fbf4e4", "ab9a7e"),
        S.ROCK: p.ripples("96492e", "cf8552", 5),
        S.GLOW: p.emitting(mottled("16303e", "2f5f6e", 21, 4), 0.3),
    }


def _winter() -> dict[S, Array]:
    drift = 0.45 + 0.55 * p.noise(17, 5)
    snow = mottled("dbe5f2", "ffffff", 1, 14)
    return {
        S.GROUND: snow,
        S.PAVING: p.mix(masonry(cells(7, 3, 0.65), "8592a4", "aab5c4", "eef3fa", 0.007), snow, drift * 0.7),
        S.WALL: masonry(courses(14, 6), "7c3a34", "a85646", "b4a9a6", 0.003),
        S.ROOF: shingles(courses(6, 5), "e6eef8", "ffffff", "a9bbd4"),
        S.WOOD: planks("3e302a", "5c483a", "1e1714"),
        S.FOLIAGE: shingles(cells(9, 4), "1f4a44", "35695a", "eef4fb"),
        S.WATER: masonry(cells(3, 6), "86bcd8", "b0dbec", "f2fbff", 0.003),
        S.STEP: masonry(courses(5, 3), "4f5b70", "6f7c90", "d5deea"),
        S.ROCK: masonry(cells(3, 9), "5c6678", "838da0", "d9e2ee", 0.005),
        S.GLOW: p.emitting(mottled("ffb347", "ffe08e", 21, 4), 1.0),
    }


def _neon() -> dict[S, Array]:
    return {
        S.GROUND: p.lit_seams(mottled("173846", "245866", 1, 30), cells(2, 2), "1fae9a", 0.005),
        S.PAVING: p.lit_seams(masonry(courses(4, 4, 0), "3a4062", "4c5480", "22253c"), courses(1, 1, 0), "2fd4f0"),
        S.WALL: masonry(courses(4, 3), "5c5896", "8078b8", "2a2750", 0.005),
        S.ROOF: p.lit_seams(shingles(courses(8, 6), "34305c", "4a4478", "1e1c38"), courses(2, 1, 0), "f03fb4"),
        S.WOOD: planks("20233a", "323650", "101220"),
        S.FOLIAGE: p.emitting(shingles(cells(11, 4), "a02cb0", "f060c8", "4a1a78"), 0.45),
        S.WATER: p.emitting(masonry(cells(5, 6), "0a70b0", "12a0d8", "9af4ff", 0.005), 0.8),
        S.STEP: p.emitting(masonry(courses(5, 3), "a8642c", "cf8838", "4a2a1c"), 0.25),
        S.ROCK: p.lit_seams(masonry(cells(3, 9), "5a5684", "7a74a8", "2a2848"), cells(3, 9), "d860f0", 0.004),
        S.GLOW: p.emitting(mottled("40e0ff", "c0faff", 21, 4), 1.0),
    }


def _ink() -> dict[S, Array]:
    return {
        S.GROUND: p.sprinkled(mottled("d3d4b0", "ebe8cc", 1, 8), "5c5a48", 150, 0.9, 2),
        S.PAVING: masonry(cells(5, 3, 0.65), "e2d9c4", "f0e9d8", "7a7162", 0.003),
        S.WALL: masonry(courses(8, 4), "f2ebda", "fdf9ee", "8a8070", 0.0028),
        S.ROOF: shingles(courses(10, 8), "c0786a", "d69a88", "54342e"),
        S.WOOD: planks("9c8668", "b8a384", "463a2e"),
        S.FOLIAGE: masonry(cells(9, 4), "94a688", "bcc6a4", "4c5644", 0.0035),
        S.WATER: p.ripples("8fb0bc", "dbe8e6", 12),
        S.STEP: masonry(courses(5, 3), "a9b0b4", "c4c8c6", "50545a", 0.003),
        S.ROCK: masonry(cells(3, 9), "c2baaa", "ddd6c4", "565046", 0.003),
        S.GLOW: p.emitting(mottled("3a3c48", "565a68", 21, 4), 0.6),
    }


THEMES = {
    "village": Theme(_village, "3f86dc", "c4e0f4", "ffffff", "dacca8", "a0a8c0", "2c2218"),
    "desert": Theme(_desert, "4f9cc4", "fadcae", "fff0d8", "e8cc9c", "a3949f", "3c2010", haze_m=190),
    "winter": Theme(_winter, "7f9cc4", "e6e4ec", "f6f4f8", "b8a898", "aebbda", "202838", haze_m=130, weathering=0.02),
    "neon": Theme(_neon, "0a0a2c", "5a2478", "8c3a94", "a4b4e0", "9488c0", "78c8f0", contour=0.42, haze_m=150),
    "ink": Theme(_ink, "e6e2d2", "f8f2e2", "fffdf6", "aaa08c", "c0bfc2", "1c1814", contour=0.95, weathering=0.025),
}


@cache
def textures_of(name: str) -> Array:
    """One RGBA uint8 layer per surface. The unknown surface's layer holds broad stains, and the sky's its clouds."""
    layers = THEMES[name].surfaces()
    stain = p.noise(31, 9)[..., None] * (1.0, 0.9, 0.8) + p.noise(32, 6)[..., None] * (0.45, 0.0, -0.3)
    layers[S.UNKNOWN] = 0.5 + 0.14 * stain
    layers[S.SKY] = np.repeat((p.noise(33, 4, octaves=4) * 0.7 - 0.1)[..., None], 3, axis=2)
    stack = [layers[s] if layers[s].shape[2] == 4 else p.emitting(layers[s]) for s in S]
    return np.asarray((np.clip(stack, 0, 1) * 255).round().astype(np.uint8))
