"""Industrial steel."""

import numpy as np

from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    SIDE,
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
    bond,
    cells,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    from_corners,
    plating,
    scuff,
    studs,
)
from paintover.styles.materials.procedural.weathering import (
    grit,
    mottle,
    patches,
    runs,
    rust,
    scratches,
)
from paintover.styles.materials.relief import blur


@preset(
    "Steel diamond tread plate, a non-slip metal floor, ramp or stairs for a factory or ship",
    0.8,
    "steel #9a9da0, grime #45413a",
)
def tread_plate(m: TextureBuilder) -> None:
    x, y = repeat(X, 16), repeat(Y, 16)
    turn = np.sign(repeat(X + 0.01, 8) * repeat(Y + 0.01, 8))
    along, aside = (x + turn * y) * 0.707, (x - turn * y) * 0.707
    lugs = dome(4.6 * (1 - (along / 19) ** 2) - np.abs(aside), 3)
    m.paint("steel", rough=0.45, metal=0.9)
    m.paint("grime", (0.15 + blur(lugs, 3)) * (1 - lugs) * ramp(m.noise(5), -2, 2), rough=0.8, metal=0.2)
    m.shade(0.14 * lugs + 0.2 * scratches(m, 250))
    m.height_mm += 2.2 * lugs
    mottle(m, 0.04)


@preset(
    "Dark steel floor grating in frames, a catwalk or stairs for a space station, factory or sewer",
    1.2,
    "panel #6c7076, pit #101216, steel #b0b3b6",
)
def floor_grating(m: TextureBuilder) -> None:
    frames = bond(m.rng, 2, 2, stagger=0)
    plating(m, frames, metal=0.7, seam_px=1.3)
    holes = np.minimum(box(repeat(X, 32), repeat(Y + 16, 16), 5.2, 13, 2), frames.edge - 17)
    m.height_mm -= 9 * ramp(holes, -1, 1.5)
    studs(m, "steel", from_corners(frames, 10), 3.6, 2)
    scuff(m, 0.4)
    m.paint("pit", ramp(holes, -0.3, 1), rough=1, metal=0)


@preset(
    "Galvanised corrugated iron with rust, a tin roof, fence or wall for a shed or industrial yard",
    2.0,
    "zinc #9aa0a2, rust #82603f",
)
def corrugated_iron(m: TextureBuilder) -> None:
    sheets, wave = bond(m.rng, 3, 1, stagger=0).upright(), np.cos(X * (2 * np.pi * 24 / SIDE))
    m.paint("zinc", rough=0.5, metal=0.7)
    spangle = cells(m.rng, 60, 60).each()
    m.shade(0.06 * sheets.each() + 0.025 * spangle + 0.07 * wave - 0.4 * ramp(sheets.edge, 1.4, 0.3))
    m.height_mm += 9 * wave + 0.8 * m.noise(4, 14)
    screws = studs(m, "zinc", length(repeat(X + SIDE / 24, 12), repeat(Y + 110, 2)), 2.4, 3)
    rust(m, 0.9 * runs(m, screws, 35) + 0.6 * ramp(np.abs(sheets.y), 170, 256) - 0.3 * wave - 1.1)


@preset(
    "Ribbed painted steel of a shipping container, for a cargo crate, dock or industrial wall",
    2.4,
    "paint #2f6488, steel #8d8f90, rust #66493a",
)
def shipping_container(m: TextureBuilder) -> None:
    ribs = ramp(np.abs(repeat(X, 9)), 9, 19)
    m.paint("paint", rough=0.5)
    m.height_mm += 30 * ribs + 1.2 * m.noise(4, 16)
    m.shade(0.12 * ribs - 0.05 + 0.025 * m.noise(10, 160, tall=12))
    scuff(m, 0.35)
    rust(m, 0.3 * ribs - 2.2)


@preset(
    "Riveted iron plates, heavily rusted, for a ship hull, boiler, tank or abandoned factory wall",
    2.0,
    "panel #5f6462, rust #80502f",
)
def rusted_plates(m: TextureBuilder) -> None:
    plates = bond(m.rng, 4, 2)
    plating(m, plates, rough=0.55, metal=0.6)
    rows = length(repeat(X, 24), np.abs(plates.y) - plates.half_height + 9)
    ends = length(np.abs(plates.x) - plates.half_width + SIDE / 48, repeat(Y + SIDE / 48, 24))
    rivets = studs(m, "panel", np.minimum(rows, np.where(np.abs(plates.y) < 46, ends, 99)), 3.3, 6)
    mottle(m, 0.07)
    rust(m, 0.9 * ramp(plates.edge, 22, 0) + 0.2 * plates.tones() - 0.7 * rivets - 0.2)


@preset(
    "Painted steel girder with rows of rivets, a pillar, beam or gantry for an industrial yard",
    1.0,
    "paint #a8442c, steel #55524e, rust #5f3820",
)
def steel_girder(m: TextureBuilder) -> None:
    across = np.abs(repeat(X, 2))
    m.paint("paint", rough=0.5)
    flange = ramp(across, 72, 78)
    m.height_mm += 16 * flange
    m.shade(-0.16 * (1 - flange))
    studs(m, "paint", length(across - 102, repeat(Y, 8)), 8, 8)
    m.metallic[:] = 0
    scuff(m, 0.7)
    rust(m, 0.9 * band(across - 68, 6) - 1.5)


@preset(
    "Brushed stainless steel or aluminium, clean metal for a pillar, lift door, rail or kitchen",
    1.0,
    "steel #b7babd",
    regular=False,
)
def brushed_steel(m: TextureBuilder) -> None:
    lines = m.noise(30, 500, 0.3, wide=45)
    m.paint("steel", rough=0.36, metal=1)
    m.shade(0.025 * lines + 0.012 * m.noise(5, 50, wide=8) + 0.1 * scratches(m, 50, 25))
    m.roughness += 0.035 * lines
    m.height_mm += 0.025 * lines


@preset(
    "Yellow and black hazard stripes on scuffed steel, warning trim for stairs, barriers and doors",
    1.0,
    "paint #d9a91e, stripe #242426, steel #85868a",
)
def hazard_stripes(m: TextureBuilder) -> None:
    m.paint("paint", rough=0.55)
    m.paint("stripe", band(repeat(X + Y, 4), 32))
    chips = patches(m, 16, -1.85, 0.08)
    m.paint("steel", chips, rough=0.4, metal=0.9)
    m.height_mm -= 0.3 * chips
    scuff(m, 0.9)
    grit(m, 0.02, 0.03)


@preset(
    "Slatted steel roller shutter, the door of a garage, shop front or loading bay on a street",
    1.6,
    "paint #6f8478, steel #a5a7a8, rust #74482c",
)
def roller_shutter(m: TextureBuilder) -> None:
    slats = bond(m.rng, 16, 1)
    edge = 16 - np.abs(slats.y)
    m.paint("paint", rough=0.45)
    m.height_mm += 9 * dome(edge - 1, 9) + 0.5 * m.noise(4, 20, wide=2)
    m.shade(0.03 * slats.each() - 0.45 * ramp(edge, 2.2, 0.6))
    scuff(m, 0.45)
    rust(m, 0.9 * ramp(edge, 5, 0) - 2.2)
