"""Materials in a drawn manner: hand-painted, with light from above brushed in, and pen and ink."""

from dataclasses import replace

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    X,
    Y,
    band,
    dome,
    length,
    ramp,
    repeat,
    shifted,
    step,
)
from paintover.styles.materials.procedural.layouts import (
    LEAF,
    PEBBLE,
    Pieces,
    bond,
    cells,
    strew,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    from_corners,
    studs,
)
from paintover.styles.materials.procedural.weathering import (
    grit,
    mottle,
    scratches,
)
from paintover.styles.materials.relief import blur, slopes


def _dabs(
    m: TextureBuilder, count: int, half_size_px: tuple[float, float], heading: float, spread: float = 0.4
) -> Array:
    """Flat overlapping brush marks, from -1 to 1."""
    marks = strew(m.rng, PEBBLE, count, half_size_px, heading=heading, spread=spread, ragged=0.2)
    return blur(marks.each() * marks.edge * (0.75 + 0.25 * marks.x), 0.9)


def _brush_in_light(m: TextureBuilder, pieces: Pieces, form: Array, edge: Array, body: str, dabs: Array) -> None:
    """Needs `body`, `highlight` and `shadow`. `form` is a height in pixels."""
    right, up = slopes(blur(form, 1))
    light = 0.3 * right - up
    m.paint(body, rough=0.85)
    m.shade(0.08 * pieces.tones() + 0.04 * dabs)
    m.warm(0.03 * pieces.each() + 0.015 * dabs)
    fall = pieces.y / pieces.half_height + 0.3 * dabs
    m.paint("highlight", 0.2 * ramp(fall, 0.1, -1) + 0.7 * step(light + 0.06 * dabs, 0.08, 0.65))
    m.paint("shadow", 0.22 * ramp(fall, 0, 1) + 0.55 * step(0.06 * dabs - light, 0.08, 0.7))
    m.paint("shadow", ramp(edge, 1, -0.8))
    m.height_mm += 2 * form


def _chunky(m: TextureBuilder, stones: Pieces, bevel_px: float) -> None:
    facets = cells(m.rng, 10, 10, jitter=0.95)
    planes = blur(stones.shuffled(facets.tilt()), 1.2)
    edge = stones.edge - 2.2 - 2 * ramp(planes, 0.1, 0.8)
    form = ramp(edge / (1 + 0.4 * planes), 0, bevel_px) * (0.6 * bevel_px + 1.1 * planes)
    nicks = strew(m.rng, LEAF, 46, (9, 1.8), spread=0.8).edge
    _brush_in_light(m, stones, form - 1.8 * nicks * (edge > bevel_px), edge, "stone", _dabs(m, 1100, (17, 8), -0.5))
    m.shade(0.06 * blur(stones.shuffled(facets.each()), 0.8))


@preset(
    "Hand-painted chunky stone blocks, a stylised cartoon fantasy castle or dungeon wall",
    2.4,
    "stone #8790a0, highlight #dcdcd0, shadow #34344e",
)
def cartoon_stone(m: TextureBuilder) -> None:
    _chunky(m, bond(m.rng, 6, 4, uneven=0.35, uneven_rows=0.2, wobble_px=1.3, corner_px=13), 9)


@preset(
    "Hand-painted rounded paving stones, a stylised cartoon fantasy path or village floor",
    2.4,
    "stone #b59c78, highlight #f2e2b8, shadow #54403c",
)
def cartoon_cobbles(m: TextureBuilder) -> None:
    _chunky(m, cells(m.rng, 6, 6, corner_px=14), 10)


@preset(
    "Hand-painted wide planks with bold grain, a stylised cartoon floor, door, crate or ship",
    2.0,
    "wood #b0733a, highlight #eec07a, shadow #47261e, nail #77808e",
)
def cartoon_planks(m: TextureBuilder) -> None:
    boards = bond(m.rng, 6, 1, stagger=0.37, uneven=0.2, uneven_rows=0.15, wobble_px=0.9, corner_px=7)
    lines = repeat(Y + 9 * m.noise(3, 9, wide=2), 26)
    grain = boards.shuffled(ramp(np.abs(lines), 2.6, 0) * step(m.noise(10, 30, wide=5), -0.4, 1))
    edge = boards.edge - 2 - 1.5 * grain
    _brush_in_light(
        m, boards, 4 * ramp(edge, 0, 6) - 1.1 * grain, edge, "wood", boards.shuffled(_dabs(m, 900, (50, 4), 0, 0.05))
    )
    m.paint("shadow", 0.35 * grain)
    studs(m, "nail", from_corners(boards, 21), 4.5, 5)


@preset(
    "Hand-painted fish-scale shingles, a stylised cartoon fairy-tale roof",
    2.0,
    "tile #3f7f96, highlight #a9dcd2, shadow #1f2c4c",
)
def cartoon_shingles(m: TextureBuilder) -> None:
    upper = bond(m.rng, 10, 8, wobble_px=0.8)
    # Below the rounded tip of one scale is the top of one in the next course.
    tip = 33 - length(upper.x, np.maximum(upper.y + 8, 0))
    lower = shifted(upper.index, 0, -26)
    under = tip < 0
    x, y = np.where(under, upper.x - 32 * np.sign(upper.x), upper.x), np.where(under, upper.y - 51, upper.y)
    index = np.where(under & (upper.y > 0), lower, upper.index)
    edge = np.where(under, -tip, tip) - 1.3
    scales = Pieces(m.rng, index, edge, x, -y, 32, 38)
    form = np.where(under, 0, 3 * ramp(edge, 0, 5)) + 0.06 * y
    _brush_in_light(m, scales, form, edge, "tile", _dabs(m, 1300, (16, 5), np.pi / 2, 0.2))
    m.paint("shadow", 0.55 * under * ramp(edge, 13, 0))
    m.paint("highlight", 0.55 * ~under * band(edge - 3, 1.2) * ramp(y, -10, 15))


@preset(
    "Hand-painted tufts of bright grass, stylised cartoon ground for a meadow or fairy-tale village",
    2.5,
    "grass #6aa53c, highlight #bcd85e, shadow #2f6b40",
    regular=False,
)
def cartoon_grass(m: TextureBuilder) -> None:
    dabs, clumps = _dabs(m, 700, (26, 13), 0), m.noise(10, 22, wide=1.6)
    m.paint("grass", rough=0.9)
    m.paint("shadow", 0.25 + 0.18 * dabs)
    for color, side in (("shadow", -1), ("grass", 0), ("highlight", 1)):
        blades = strew(
            m.rng, LEAF, 2200, (11, 2.6), heading=-np.pi / 2, spread=0.55, density=step(side * clumps, -0.2, 1.4)
        )
        stroke = blur(blades.edge * ramp(blades.x, -1, 0.5), 0.6)
        m.paint(color, stroke * (0.6 + 0.2 * blades.each()))
        m.height_mm += 2 * stroke


def _paper(m: TextureBuilder) -> None:
    m.paint("paper", rough=0.95)
    m.shade(0.04 * scratches(m, 900, 6))
    grit(m, 0.01, 0.12)
    mottle(m, 0.008)


def _hatch(m: TextureBuilder, across: Array, count: int, weight: Array | float) -> None:
    """Pen lines along the contours of `across`, which swell with `weight` and break where it is near 0."""
    half_width = weight * (1 + 0.2 * m.noise(14, 70))
    distance = np.abs(repeat(across + 0.6 * m.noise(4, 25, 1.7), count))
    m.paint("ink", 0.9 * ramp(distance - half_width, 0.6, -0.6) * ramp(half_width, 0.05, 0.4))


def _outline(m: TextureBuilder, pieces: Pieces) -> None:
    m.paint("ink", ramp(pieces.edge - 0.35 * m.noise(10, 60), 2, 0.9))
    m.height_mm += 2 * dome(pieces.edge, 4)


@preset(
    "Cream paper with soft grey ink wash, a sumi-e or watercolour ceiling, ground or plain wall",
    2.5,
    "paper #ece5d4, ink #3c4048",
    regular=False,
)
def ink_wash(m: TextureBuilder) -> None:
    _paper(m)
    bristles = m.noise(30, 220, 0.7, wide=18)
    for _ in range(3):
        strokes = strew(m.rng, LEAF, 36, (110, 17), spread=0.05)
        wash = step(blur(strokes.edge, 4) * (1 - 0.4 * strokes.x) + 0.12 * strokes.shuffled(bristles), 0.4, 0.6)
        # Pigment dries darkest at the rim of a wash.
        m.paint("ink", wash * (0.04 + 0.06 * (1 - blur(wash, 4))))


@preset(
    "Black pen cross-hatching on paper, an etching, engraving or comic shade for stairs and rock",
    1.6,
    "paper #d2cab6, ink #25242a",
    regular=False,
)
def ink_hatching(m: TextureBuilder) -> None:
    _paper(m)
    _hatch(m, X + Y, 36, 1.9 + 0.12 * m.noise(3, 8))
    _hatch(m, X - Y, 32, 0.4 + ramp(m.noise(3, 7), -2.5, 1.5))


@preset(
    "Stone blocks drawn in pen and ink with hatched shade, an etched, sketched or manga wall",
    2.4,
    "paper #ebe4d2, ink #25242a",
)
def ink_masonry(m: TextureBuilder) -> None:
    _paper(m)
    blocks = bond(m.rng, 8, 4, uneven=0.3, uneven_rows=0.15, wobble_px=1, corner_px=6)
    tone = 0.7 * blocks.y / blocks.half_height + 0.4 * blocks.x / blocks.half_width + 0.5 * blocks.tones()
    m.paint("ink", 0.08 * ramp(blocks.each(), -0.5, 1))
    _hatch(m, X + Y, 64, ramp(tone + 0.15 * m.noise(15, 60), 0.1, 1.3) * 1.3)
    _outline(m, blocks)


@preset(
    "Paving drawn in pen and ink with stippling, an etched or sketched floor or street",
    2.6,
    "paper #d9d2c0, ink #25242a",
)
def ink_paving(m: TextureBuilder) -> None:
    _paper(m)
    stones = cells(m.rng, 6, 6, wobble_px=1.3, corner_px=8)
    m.paint("ink", 0.14 * ramp(stones.tones(), -1, 1))
    m.paint("ink", 0.8 * step(m.noise(90, 200, 0) + 1.7 * ramp(stones.edge, 16, 0), 1.9, 2.4))
    _outline(m, stones)


@preset(
    "Upright planks drawn in pen and ink, a woodcut or etched door, crate or fence", 1.6, "paper #b5a78c, ink #25242a"
)
def ink_planks(m: TextureBuilder) -> None:
    _paper(m)
    boards = bond(m.rng, 7, 1, stagger=0.43, uneven=0.2, uneven_rows=0.15, wobble_px=0.6).upright()
    sway, weight = boards.shuffled(m.noise(4, 12, tall=4)), boards.shuffled(m.noise(8, 40, tall=6))
    _hatch(m, X + 3.6 * sway, 56, ramp(weight, -1, 2) * 1.15)
    m.paint("ink", ramp(from_corners(boards, 17), 3.4, 2.2))
    _outline(m, boards)


@preset("Fluted column drawn in pen and ink, an etched or engraved classical pillar", 1.6, "paper #f0eadb, ink #25242a")
def ink_flutes(m: TextureBuilder) -> None:
    _paper(m)
    flutes = bond(m.rng, 10, 1, wobble_px=0.4).endless().upright()
    _hatch(m, Y + 0.012 * flutes.x**2, 56, 1.6 * ramp(flutes.x + 2 * m.noise(5, 30), 4, -24))
    _outline(m, flutes)


@preset("Cross-braced crate drawn in pen and ink, an etched, sketched or comic box", 1.0, "paper #dcd0b4, ink #25242a")
def ink_crate(m: TextureBuilder) -> None:
    _paper(m)
    face = bond(m.rng, 1, 1, wobble_px=0.7)
    members = np.maximum(58 - face.edge, 26 - np.abs(np.abs(face.x) - np.abs(face.y)) * 0.707)
    _hatch(m, X, 40, (members < 0) * (1.3 + 2.5 * ramp(members, -26, 0)))
    m.paint("ink", ramp(from_corners(face, 30), 6, 4.5))
    _outline(m, replace(face, edge=0.55 * np.abs([members, face.edge, face.edge - 58]).min(0)))
    m.height_mm += 6 * ramp(members, -2, 2)
