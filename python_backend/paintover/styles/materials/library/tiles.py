"""Roofs, and tiled floors and walls."""

from dataclasses import replace

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    SIDE,
    X,
    Y,
    box,
    dome,
    ramp,
    repeat,
    shifted,
    step,
    warp,
)
from paintover.styles.materials.procedural.layouts import (
    BLADE,
    Pieces,
    bond,
    cells,
    strew,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    stonework,
)
from paintover.styles.materials.procedural.weathering import (
    grit,
    mottle,
    patches,
)
from paintover.styles.materials.relief import blur


@preset(
    "Terracotta barrel roof tiles, for a Mediterranean, Spanish, desert or village roof",
    2.0,
    "clay #b06a48, accent #8d5540, lichen #a8a582",
)
def clay_roof(m: TextureBuilder) -> None:
    tiles = bond(m.rng, 6, 10, stagger=0, wobble_px=0.5)
    sag = 9 * np.cos(repeat(X, 10) * (np.pi * 10 / SIDE)) ** 2 + 3 * bond(m.rng, 10, 1).upright().each()
    down = repeat(Y - sag, 6) * (12 / SIDE)
    row = np.floor((Y - sag) * (6 / SIDE)).astype(np.intp) % 6
    tiles = Pieces(m.rng, row * 10 + tiles.index % 10, tiles.edge, tiles.x, down, tiles.half_width, 1.0)
    barrel = np.sqrt(ramp(1 - (tiles.x / (22 + 2.5 * down)) ** 2, 0, 1))
    m.paint("clay", rough=0.75)
    m.paint("accent", step(tiles.tones() + 0.3 * tiles.shuffled(m.noise(7)), -0.4, 1.3))
    m.shade(0.08 * tiles.tones() + 0.07 * down - 0.5 * ramp(barrel, 0.55, 0) - 0.45 * ramp(down, -0.72, -1))
    m.height_mm += barrel * (45 + 3 * tiles.each()) + 10 * down
    m.paint("lichen", 0.45 * patches(m, 22, -1.7, 0.3) * barrel)
    mottle(m, 0.05)
    grit(m, 0.03, 0.25)


@preset(
    "Blue-grey slate shingles, the roof of a town house, church, castle or winter village",
    2.0,
    "slate #5c6570, accent #625e62, mortar #22252a",
)
def slate_roof(m: TextureBuilder) -> None:
    slates = bond(m.rng, 12, 9, uneven=0.2, wobble_px=0.7, corner_px=3)
    stonework(m, slates, joint_px=0.5, bevel_px=2, depth_mm=4, rugged_mm=0.9, chipped_px=1.1, body="slate")
    down = slates.y / slates.half_height
    m.height_mm += down * (5 + 1.5 * slates.each())
    m.shade(0.07 * down - 0.35 * ramp(down, -0.6, -1))
    m.roughness -= 0.25


@preset(
    "Golden straw thatch in layers, the roof of a village cottage, hut or barn; also hay and reeds",
    2.0,
    "straw #c0a160, accent #7f6c48",
)
def thatch(m: TextureBuilder) -> None:
    stalks = strew(m.rng, BLADE, 9000, (26, 0.7), heading=np.pi / 2 + 0.07 * m.noise(8, 20), spread=0.1)
    down = repeat(Y - stalks.x * 15 + 3 * m.noise(5, 30), 5) * (10 / SIDE)
    m.paint("straw", rough=0.8)
    m.paint("accent", 0.35 + 0.3 * stalks.each() + 0.13 * m.noise(6, 60, tall=3))
    m.shade(blur(0.14 * stalks.each() + 0.1 * stalks.x + 0.1 * down - 0.35 * ramp(down, -0.4, -1), 0.5))
    m.height_mm += 9 * blur(down, 1.5) + stalks.index.astype(np.float32) / 1500 + 1.5 * stalks.x


def _glazed(m: TextureBuilder, tiles: Pieces, bevel_px: float) -> None:
    """Grouts what has been painted."""
    grout = ramp(tiles.edge, 1.8, 0.7)
    m.shade(0.025 * tiles.tones() + 0.012 * tiles.shuffled(m.noise(6, 60)))
    m.height_mm += dome(tiles.edge - 1, bevel_px) * (2.2 + 0.5 * tiles.tilt() + 0.08 * m.noise(10, 30))
    m.paint("grout", grout, rough=0.9)
    m.shade(0.1 * grout * m.noise(6))


@preset(
    "Glossy white subway tiles, a ceramic wall for a metro, bathroom, kitchen or hospital",
    1.2,
    "glaze #e2e4de, grout #85827a",
)
def subway_tiles(m: TextureBuilder) -> None:
    m.paint("glaze", rough=0.15)
    _glazed(m, bond(m.rng, 12, 6, corner_px=2.5), 5)


@preset(
    "Blue and white zellige star tiles, a Moroccan mosaic for a desert palace floor, stairs or bath",
    1.2,
    "glaze #e4dcc6, star #24598c, accent #2f8c84, centre #c9922f, grout #a89f8a",
)
def star_mosaic(m: TextureBuilder) -> None:
    def star(x: Array, y: Array, radius: float) -> Array:
        return np.asarray(np.maximum(box(x, y, radius, radius), radius - (np.abs(x) + np.abs(y)) * 0.707))

    x, y = repeat(X, 4), repeat(Y, 4)
    big, middle, small = star(x, y, 45), star(x, y, 17), star(repeat(X + 64, 4), repeat(Y + 64, 4), 15)
    m.paint("glaze", rough=0.2)
    for color, inside in (("star", big), ("glaze", big - 15), ("centre", middle), ("accent", small)):
        m.paint(color, ramp(inside, -0.5, 0.5))
    outlines = np.abs([big, big - 15, middle, small]).min(0)
    zone = (big > 0).astype(np.intp) + (big > 15) + (middle > 0) + 4 * (small > 0)
    tiles = bond(m.rng, 8, 8, stagger=0)
    _glazed(m, Pieces(m.rng, tiles.index * 5 + zone, np.minimum(outlines, tiles.edge) + 0.5, x, y, 64, 64), 2.5)
    mottle(m, 0.03)


@preset(
    "Square terracotta floor tiles, unglazed and worn, for a villa, kitchen or desert courtyard",
    1.8,
    "clay #b9754d, accent #a05d40, mortar #a1947e",
)
def terracotta_tiles(m: TextureBuilder) -> None:
    tiles = bond(m.rng, 6, 6, stagger=0, wobble_px=0.5, corner_px=5)
    stonework(m, tiles, joint_px=1.6, bevel_px=4, depth_mm=4, rugged_mm=0.25, chipped_px=0.9, variety=0.07, body="clay")
    m.roughness -= 0.25 * ramp(tiles.edge, 2, 8)


def _veins(m: TextureBuilder) -> Array:
    """From 0 to 1. Veins are fractures that were dragged sideways and then healed."""
    drift = m.noise(2, 160, 2.1)
    veins = np.zeros_like(X)
    for count, width_px, strength in ((3, 1.8, 0.6), (7, 1.0, 0.35)):
        border = warp(cells(m.rng, count, 2 * count).edge, 12 * drift, X + 11 * shifted(drift, 210, 130))
        veins += (
            strength * (np.exp(-border / width_px) + 0.35 * np.exp(-border / 12)) * ramp(m.noise(2.5, 12), -1.8, 1.4)
        )
    return np.asarray(veins + 0.04 * m.noise(6) + 0.05)


@preset(
    "Polished white marble with grey veins, for a palace or temple pillar, stairs, wall or statue",
    2.0,
    "marble #e6e3dc, vein #77797e",
    regular=False,
)
def marble(m: TextureBuilder) -> None:
    veins = _veins(m)
    m.paint("marble", rough=0.16)
    m.paint("vein", veins, rough=0.3)
    m.height_mm -= 0.08 * veins


@preset(
    "Black and white chequered marble floor, for a mansion, ballroom, lobby or diner",
    2.4,
    "marble #dedad0, dark #2b2d31, vein #8a8b8c, grout #66635c",
)
def checker_marble(m: TextureBuilder) -> None:
    tiles = bond(m.rng, 6, 6, stagger=0)
    m.paint("marble", rough=0.16)
    m.paint("dark", (tiles.index // 6 + tiles.index) % 2)
    m.paint("vein", tiles.shuffled(_veins(m)))
    _glazed(m, replace(tiles, edge=tiles.edge + 0.6), 2)
