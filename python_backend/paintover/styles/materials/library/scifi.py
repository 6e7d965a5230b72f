"""Science-fiction panels, and surfaces that give light."""

from dataclasses import replace

import numpy as np

from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    X,
    Y,
    band,
    box,
    dome,
    length,
    ramp,
    repeat,
)
from paintover.styles.materials.procedural.layouts import (
    Pieces,
    bond,
    cells,
    panels,
    whole,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    from_corners,
    lamp,
    plating,
    scuff,
    studs,
)
from paintover.styles.materials.procedural.weathering import (
    mottle,
    runs,
    scratches,
)


def _fittings(m: TextureBuilder, plates: Pieces) -> None:
    """Needs `trim`. A plate may have a vent or a sunken hatch."""
    kind, small = plates.tones(), np.minimum(plates.half_width, plates.half_height) < 40
    inset = box(plates.x, plates.y, plates.half_width - 15, plates.half_height - 15, 7)
    vent = ramp(inset, -0.5, 0.8) * (small & (kind > 0.45))
    slots = band(repeat(Y, 64), 1.8) * vent * ramp(inset, 2, 3)
    hatch = ramp(inset, -1, 1.5) * (~small & (kind < 0))
    m.paint("trim", vent)
    m.shade(-0.55 * slots - 0.05 * hatch - 0.9 * hatch * (1 - hatch))
    m.height_mm -= 2 * vent + 4 * slots + 4 * hatch
    studs(m, "trim", from_corners(plates, 9), 1.9, -1.5)


@preset(
    "Clean white sci-fi hull panels with vents and hatches, a space station, spaceship or lab wall",
    2.4,
    "panel #cfd3d6, trim #8f97a0, steel #8b9096",
)
def hull_panels(m: TextureBuilder) -> None:
    plates = panels(m.rng, 4, 11, 5)
    plating(m, plates, rough=0.38)
    _fittings(m, plates)
    scuff(m, 0.25)


@preset(
    "Dark gunmetal tech panels with small glowing lights, a cyberpunk, neon or server room wall",
    2.4,
    "panel #3a3f4b, trim #23262e, steel #7c838f, light #35e0ff",
)
def tech_panels(m: TextureBuilder) -> None:
    plates = panels(m.rng, 4, 18, 7)
    plating(m, plates, rough=0.4, metal=0.5)
    _fittings(m, plates)
    scuff(m, 0.45)
    bar = box(plates.x, plates.y - plates.half_height + 9, plates.half_width * 0.4, 1.3)
    lamp(m, np.where(plates.tones() > 0.2, bar, -9))


@preset(
    "Grey deck plates with grip pads and bolts, the metal floor of a space station or hangar",
    2.0,
    "panel #737981, rubber #3c4046, steel #aeb2b6",
)
def deck_plates(m: TextureBuilder) -> None:
    plates = bond(m.rng, 4, 2)
    plating(m, plates, metal=0.6, seam_px=1.3)
    inset = box(np.abs(plates.x) - 58, plates.y, 52, 47, 14)
    pad, dots = ramp(inset, -0.6, 0.8), dome(3 - length(repeat(X, 64), repeat(Y, 64)), 2) * ramp(inset, 3, 5)
    m.height_mm -= 2.5 * pad
    studs(m, "steel", from_corners(plates, 11), 3, 1.5)
    scuff(m, 0.55)
    m.paint("rubber", 0.85 * pad, rough=0.75, metal=0)
    m.height_mm += 1.3 * dots
    m.shade(0.18 * dots)


@preset(
    "Armoured blast door with an interlocking seam and warning stripes, a sci-fi airlock or bunker",
    2.0,
    "panel #c2672b, trim #3b3f46, stripe #e0b428, steel #a2a5a8, light #7dffb0",
)
def blast_door(m: TextureBuilder) -> None:
    y = repeat(Y, 2)
    seam = np.abs(repeat(X, 1) - 28 * (ramp(np.abs(y), 50, 78) - 0.5))
    leaves = replace(whole(m.rng), edge=np.minimum(seam, np.abs(repeat(X + 256, 1))))
    plating(m, leaves, seam_px=2)
    inset = box(np.abs(repeat(X, 1)) - 147, y, 84, 104, 30)
    m.height_mm += 7 * ramp(inset, 14, 19) - 12 * ramp(inset, 0, 5)
    m.paint("trim", np.maximum(band(inset - 9, 7), band(seam - 17, 15)))
    m.paint("stripe", band(seam - 17, 10) * band(repeat(X + Y, 16), 8))
    studs(m, "steel", length(np.abs(np.abs(repeat(X, 1)) - 147) - 82, np.abs(y) - 108), 4, 4)
    m.height_mm -= 4 * band(repeat(Y, 16), 2) * ramp(inset, 40, 42)
    scuff(m, 0.6)
    lamp(m, box(np.abs(repeat(X, 1)) - 147, y + 75, 22, 2.5))


@preset(
    "Armoured cargo crate with ribs and corner guards, a sci-fi or military supply box",
    1.0,
    "panel #647048, trim #33373a, stripe #d8c060, steel #a0a3a3",
)
def cargo_crate(m: TextureBuilder) -> None:
    face = bond(m.rng, 1, 1)
    plating(m, face, seam_px=1.5)
    inset, guard = box(face.x, face.y, 208, 208, 56), np.minimum(np.abs(face.x), np.abs(face.y)) - 176
    guard = ramp(np.minimum(guard, -inset - 7), -1, 2)
    ribs = ramp(box(repeat(X + 32, 8), face.y - 34, 17, 112, 10), 0, 6) * (np.abs(face.x) < 160)
    handle = ramp(box(face.x, face.y + 140, 66, 20, 10), 0, 3)
    m.height_mm += 5 * guard - 12 * ramp(inset, 0, 9) + 7 * ribs - 8 * handle * (1 - band(face.y + 143, 5))
    m.paint("trim", np.maximum(guard, handle), metal=0.5)
    m.shade(0.07 * ribs - 0.13 * ramp(inset, 0, 9))
    m.paint("stripe", ramp(box(np.abs(face.x) - 115, face.y + 140, 28, 11), 0, 1) * band(repeat(X + Y, 24), 6))
    studs(m, "steel", from_corners(face, 30), 7, 3)
    scuff(m, 0.8)


@preset(
    "Upright pipes and conduits with clamps, a pillar, wall or ceiling for an engine room or station",
    1.6,
    "pipe #7e868c, accent #a5652f, trim #2a2d32, steel #b4b7b9",
)
def pipes(m: TextureBuilder) -> None:
    tubes = bond(m.rng, 10, 1, uneven_rows=0.55).upright()
    inside = 1 - (tubes.x / (tubes.half_width - 2.5)) ** 2
    collar = band(repeat(Y + np.rint(128 * tubes.each()), 2), 7)
    m.paint("pipe", rough=0.4, metal=0.6)
    m.paint("accent", ramp(tubes.each(), 0.45, 0.5), metal=0.1)
    m.paint("steel", collar, metal=0.9)
    m.shade(0.12 * tubes.each() - 0.4 * ramp(inside, 0.7, 0))
    m.height_mm += 2.4 * tubes.half_width * np.sqrt(ramp(inside, 0, 1)) + 4 * collar
    m.paint("trim", ramp(inside, 0.1, -0.1), rough=0.8, metal=0)
    m.paint("steel", 0.4 * scratches(m, 120))
    m.shade(-0.2 * runs(m, collar))
    mottle(m, 0.05)


@preset(
    "Black glossy tiles with a glowing grid, a neon, synthwave, arcade or holodeck floor",
    2.0,
    "panel #171826, light #ff3fb4",
)
def neon_grid(m: TextureBuilder) -> None:
    plating(m, bond(m.rng, 4, 4, stagger=0), rough=0.2)
    mottle(m, 0.08)
    lamp(m, np.maximum(np.abs(repeat(X + 0.5, 2)), np.abs(repeat(Y + 0.5, 2))) - 125.5, halo_px=7)


@preset(
    "Dark ribbed metal with upright glowing strips, a neon or sci-fi pillar, door frame or corridor",
    1.6,
    "panel #2b2e3a, steel #6a7080, light #3fe4ff",
)
def light_strips(m: TextureBuilder) -> None:
    plates = bond(m.rng, 2, 2, stagger=0)
    plating(m, plates, rough=0.35, metal=0.5)
    ribs = band(repeat(Y, 32), 4) * ramp(box(np.abs(plates.x) - 76, plates.y, 32, 112), 0, 2)
    m.height_mm -= 4 * ribs + 8 * ramp(np.abs(plates.x), 24, 16)
    m.shade(-0.3 * ribs)
    scuff(m, 0.4)
    lamp(m, box(plates.x, plates.y, 6, 112, 4), halo_px=9)


@preset(
    "Honeycomb of dark hexagons with glowing seams, an alien, reactor or neon floor or ceiling",
    2.0,
    "panel #2e2c40, light #9a5cff",
)
def glowing_hexagons(m: TextureBuilder) -> None:
    plates = cells(m.rng, 7, 8, jitter=0)
    plating(m, plates, rough=0.3, metal=0.4, seam_px=2)
    m.height_mm -= 2 * ramp(plates.edge, 9, 11)
    m.shade(0.12 * plates.each() + 0.3 * band(plates.edge - 4, 1))
    mottle(m, 0.05)
    m.emit("light", (band(plates.edge, 1.4) + 0.3 * ramp(plates.edge, 8, 0)) * ramp(m.noise(4, 8), -2, 1))


@preset(
    "Ceiling panels with recessed white lamps, for a space station, laboratory or subway",
    2.4,
    "panel #8e959d, trim #4b5159, steel #b4b8bc, light #e6f3ff",
)
def ceiling_lights(m: TextureBuilder) -> None:
    plates = bond(m.rng, 4, 2, stagger=0)
    plating(m, plates)
    inset, lit = box(plates.x, plates.y, 100, 30, 10), repeat(Y + 0.5, 2) < 0
    holes = ramp(length(repeat(X, 64), repeat(Y, 64)), 2.6, 1.4) * ramp(inset, -12, -11) * ~lit
    m.paint("trim", np.maximum(holes, ramp(inset, -1, 0) * lit))
    m.height_mm -= 6 * ramp(inset, -1, 3) * lit + 2 * holes
    studs(m, "trim", from_corners(plates, 10), 2.2, -1)
    scuff(m, 0.2)
    lamp(m, np.where(lit, box(plates.x, np.abs(plates.y) - 11, 88, 6.5, 3), -9))
