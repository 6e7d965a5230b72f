"""What time does to a surface. `cover` is in standard deviations of noise: -1 covers a sixth, and 0 a half."""

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import length, ramp, shifted, smear_down, step, warp
from paintover.styles.materials.procedural.layouts import BLADE, PEBBLE, cells, strew
from paintover.styles.materials.relief import blur


def patches(m: TextureBuilder, cycles: float, cover: Array | float, softness: float = 0.15) -> Array:
    """Islands with torn shores."""
    return step(m.noise(0.6 * cycles, 260, 1.1) + cover, -softness, softness)


def mottle(m: TextureBuilder, amount: float, cycles: float = 5) -> None:
    """Stains over stains, each with a definite rim, which plain noise lacks."""
    field = m.noise(0.6 * cycles, 260, 1.05)
    other, third = shifted(field.T, 131, 277), shifted(field[::-1], 340, 90)
    stains = step(field, 0.3, 0.7) - step(other, 0.4, 0.9) + 0.35 * third
    m.shade(amount * stains)
    m.warm(0.15 * amount * other)
    m.roughness -= 0.6 * amount * stains


def grit(m: TextureBuilder, amount: float, depth_mm: float, mask: Array | float = 1.0) -> None:
    grains = m.noise(70, 300, 0.4) * mask
    m.shade(amount * grains)
    m.height_mm += depth_mm * grains


def pits(m: TextureBuilder, cover: float, depth_mm: float, mask: Array | float = 1.0) -> None:
    holes = step(m.noise(45, 130, 0.6) + 0.4 * m.noise(6, 20) + cover, 0, 0.5) * mask
    m.height_mm -= depth_mm * holes
    m.shade(-0.28 * holes)


def cracks(m: TextureBuilder, count: int, cover: float, depth_mm: float, mask: Array | float = 1.0) -> Array:
    """They follow the borders of `count` cells a side, so they fork, and they taper out."""
    jag = m.noise(0.8 * count, 160, 1.75) * 4
    border = warp(cells(m.rng, count, count).edge, jag, shifted(jag, 200, 111))
    opening = ramp(m.noise(0.45 * count + 0.5, count) + cover + 0.4, 0, 1.2) * mask
    lines = ramp(border - 0.6 * opening, 0.8, -0.3) * ramp(opening, 0, 0.5)
    m.height_mm -= depth_mm * (lines + 0.3 * opening * ramp(border, 5, 0))
    m.shade(-0.42 * lines)
    return lines


def runs(m: TextureBuilder, source: Array, reach_px: float = 40) -> Array:
    """Streaks down a wall from `source`, up to about 1."""
    trails = smear_down(source, reach_px) * ramp(m.noise(20, 160, 0.9, tall=14), -0.9, 1.6)
    return ramp(trails, 0, float(trails.mean() + 3 * trails.std()))


def scratches(m: TextureBuilder, count: int, half_length_px: float = 14) -> Array:
    marks = strew(m.rng, BLADE, count, (half_length_px, 0.15))
    return blur(marks.edge * (1 - marks.x**2) * (0.6 + 0.4 * marks.each()), 0.5)


def pebbles(m: TextureBuilder, color: str, count: int, radius_px: float, height_mm: float) -> None:
    stones = strew(m.rng, PEBBLE, count, (radius_px, 0.75 * radius_px), ragged=0.3)
    mask, bulge = blur(stones.edge, 0.55), 1 - length(stones.x, stones.y).clip(0, 1) ** 3
    m.paint(color, mask * (0.75 + 0.25 * stones.each()), rough=0.7)
    m.shade(mask * 0.2 * stones.each())
    m.warm(mask * 0.05 * stones.each())
    m.level(blur(m.height_mm, 3) + height_mm * (0.3 + 0.6 * bulge + 0.3 * stones.tilt()), mask)


def moss(m: TextureBuilder, cover: Array | float, depth_mm: float = 5) -> None:
    """Needs the colour `moss`."""
    tufts, thickness = m.noise(60, 240, 0.5), 0.8 * m.noise(2.6, 70, 1.35) + cover
    mask = step(thickness + 0.16 * tufts, -0.2, 0.4)
    m.paint("moss", 0.35 * step(thickness, -0.9, 0.2))
    m.paint("moss", mask, rough=0.95, metal=0)
    m.shade(mask * (0.09 * tufts + 0.3 * ramp(thickness, 0, 1.5) - 0.17))
    m.warm(mask * 0.05 * m.noise(5, 50))
    m.level(np.maximum(m.height_mm, blur(m.height_mm, 3)) + depth_mm * (0.6 + 0.2 * tufts), mask)


def rust(m: TextureBuilder, cover: Array | float) -> None:
    """Needs the colour `rust`. It bleeds down from where it has eaten in."""
    flakes, depth = m.noise(25, 300, 0.6), 0.85 * m.noise(3.5, 200, 1.15, tall=1.5) + cover
    mask = step(depth + 0.2 * flakes, -0.3, 0.5)
    m.paint("rust", 0.5 * runs(m, mask, 45) + 0.4 * step(depth, -1.2, 0.2), rough=0.8, metal=0)
    m.paint("rust", mask, rough=0.92, metal=0)
    scale = step(depth + 0.35 * flakes, 0.6, 1.1)
    m.shade(0.05 * mask * flakes - 0.24 * scale)
    m.warm(-0.1 * scale)
    m.height_mm += 0.12 * mask * flakes + 0.4 * scale
