"""Water, ice, lava and glass. All are opaque, so depth is painted in."""

from dataclasses import replace

import numpy as np

from paintover.core.frame import Array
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
    scallops,
    shifted,
    step,
    warp,
)
from paintover.styles.materials.procedural.layouts import (
    Pieces,
    bond,
    cells,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    rock_face,
)
from paintover.styles.materials.procedural.weathering import (
    mottle,
    patches,
    runs,
    scratches,
)
from paintover.styles.materials.relief import blur


@preset(
    "Blue-green rippling water, for a lake, river, sea, canal or pool",
    4.0,
    "water #1f5f74, shallows #4a9ca3",
    regular=False,
)
def water(m: TextureBuilder) -> None:
    swell = m.noise(4, 30, 1.8, wide=1.8)
    crests = warp(blur(scallops(m.rng, 9) + 0.45 * scallops(m.rng, 20), 1.6), 14 * shifted(swell, 99, 200), 7 * swell)
    m.paint("water", rough=0.08)
    m.paint("shallows", 0.2 + 0.06 * swell + 0.4 * ramp(crests, -0.3, 3.2))
    m.height_mm += 9 * swell + 6 * crests + 0.8 * m.noise(25, 70, wide=2)


@preset(
    "Blue ice with white cracks and trapped bubbles, a frozen lake, glacier or winter cave",
    3.0,
    "ice #8fbdd6, depths #4a83ad, frost #eef6fb",
    regular=False,
)
def ice(m: TextureBuilder) -> None:
    m.paint("ice", rough=0.12)
    m.paint("depths", 0.5 + 0.1 * m.noise(2.5, 40, 1.8))
    for count, strength in ((10, 0.35), (4, 0.85)):
        floes = cells(m.rng, count, count, jitter=0.95, wobble_px=1.2)
        fade = ramp(m.noise(count / 2, 20), -1.8, 0.8)
        # A crack is a sheet that slopes into the ice, so it shows on one side only.
        sheet = np.exp(-floes.edge / 11) * ramp(floes.tilt(), -0.1, 0.6)
        m.paint("frost", strength * fade * (ramp(floes.edge, 1.3, 0) + 0.7 * sheet))
        m.shade(0.04 * floes.tilt())
        m.height_mm += strength * (1.5 * floes.tilt() - 2 * fade * ramp(floes.edge, 2, 0))
    m.paint("frost", 0.5 * step(m.noise(90, 220, 0) + 0.5 * m.noise(6, 20), 2.4, 3.2))
    m.paint("frost", 0.14 * patches(m, 6, -1.2, 1) + 0.25 * scratches(m, 120, 22), rough=0.9)
    m.height_mm += 0.8 * m.noise(6, 30)


@preset(
    "Glowing molten lava between plates of black crust, magma for a volcano, forge or hell",
    4.0,
    "crust #2f2927, lava #e8420c, core #ffc83c",
    regular=False,
)
def lava(m: TextureBuilder) -> None:
    plates, face = cells(m.rng, 7, 8, jitter=0.9, wobble_px=4, corner_px=10), rock_face(m, 24)
    opening = m.noise(5, 24)
    edge = plates.edge - 2 - 2 * opening + 0.9 * face
    veins = ramp(cells(m.rng, 22, 22, wobble_px=2).edge, 1.4, 0) * ramp(edge - 3 * opening, 20, 0)
    heat = np.maximum(ramp(edge, 2.5, -1.5), 0.7 * veins) * (0.9 + 0.1 * m.noise(25, 120))
    m.paint("crust", rough=0.85)
    m.shade(0.13 * face + 0.12 * plates.each())
    m.height_mm += dome(edge, 9) * (30 + 5 * face + 8 * plates.tilt()) - 5 * veins
    m.paint("lava", 0.6 * heat, rough=0.5)
    m.emit("lava", heat + 0.3 * ramp(edge, 13, 0) ** 2)
    m.emit("core", ramp(edge + 0.8 * m.noise(20, 100), -0.5, -6))


def _glazing(m: TextureBuilder, panes: Pieces, frame_px: float) -> Array:
    """Needs `glass` and `frame`. Returns the mask of the glass."""
    glass = ramp(panes.edge, frame_px - 0.5, frame_px + 0.7)
    m.paint("frame", rough=0.5)
    m.paint("glass", glass, rough=0.07, metal=0.45)
    m.shade(
        glass * (0.05 * panes.tones() - 0.12 * panes.y / panes.half_height - 0.3 * ramp(panes.edge - frame_px, 4, 0))
    )
    m.height_mm += 14 * ramp(panes.edge, frame_px + 1, frame_px - 2) + glass * (2 * panes.tilt() + 0.3 * m.noise(4, 12))
    return glass


@preset(
    "Window panes between white glazing bars, glass for a house, shop, greenhouse or factory",
    1.6,
    "glass #66889a, frame #d8d5cb, dust #a7a696",
)
def window_panes(m: TextureBuilder) -> None:
    panes = bond(m.rng, 3, 4, stagger=0)
    glass = _glazing(m, panes, 6)
    m.paint("dust", glass * (0.16 * runs(m, 1 - glass) + 0.25 * ramp(panes.edge + 4 * m.noise(9), 16, 2)), rough=0.9)
    mottle(m, 0.015)


@preset(
    "Blue mirror glass curtain wall, the facade of a modern office tower or skyscraper",
    6.0,
    "glass #5e8cab, frame #3b4148",
)
def curtain_wall(m: TextureBuilder) -> None:
    panes = bond(m.rng, 2, 4, stagger=0)
    sill = panes.y - 66
    glass = _glazing(m, replace(panes, edge=np.minimum(panes.edge, np.abs(sill))), 3)
    m.paint("frame", 0.5 * glass * (sill > 0), rough=0.3)
    m.shade(0.03 * glass * panes.shuffled(m.noise(3, 14, 1.6)))


@preset(
    "City tower at night with lit and dark windows, a facade for a neon or cyberpunk skyline",
    18.0,
    "frame #30323d, glass #1b2434, light #ffcf85, screen #7fd6ff",
)
def night_windows(m: TextureBuilder) -> None:
    bays = bond(m.rng, 6, 10, stagger=0)
    inside = box(bays.x, bays.y, 22, 25)
    glass = _glazing(m, replace(bays, edge=np.minimum(inside, np.abs(bays.x) + 0.5) + 2), 3)
    m.shade(0.35 * band(np.abs(bays.y) - 39, 2.5))
    mottle(m, 0.05)
    blinds = 1 - 0.45 * (bays.y < 25 * bays.each() - 8) * band(repeat(Y, 128), 1.2)
    room = glass * blinds * (0.72 + 0.2 * bays.each() - 0.007 * bays.y)
    clutter = 1 - 0.55 * ramp(bays.y + 5 * bays.shuffled(bond(m.rng, 1, 64).each()), 16, 17)
    use = bays.tones()
    m.emit("light", room * clutter * (use > 0.1))
    m.emit("screen", 0.8 * room * clutter * (use < -0.7))


@preset(
    "Glowing stained glass in lead, a coloured window for a church, cathedral or magic shrine",
    1.2,
    "glass #2a58b8, ruby #b82838, amber #e6ac34, emerald #2c9462, lead #303034",
)
def stained_glass(m: TextureBuilder) -> None:
    x, y = repeat(X + 0.5, 2), repeat(Y + 0.5, 2)
    radius, corner = length(x, y), 128 * 2**0.5 - (np.abs(x) + np.abs(y)) * 0.707
    shards = cells(m.rng, 14, 14)
    petal = 46 + 36 * np.abs(np.cos(4 * np.arctan2(y, x))) ** 0.7 - radius
    shapes = (
        ("amber", 112 - radius),
        ("glass", 98 - radius),
        ("ruby", petal),
        ("amber", 22 - radius),
        ("emerald", 46 - corner),
    )
    leads = np.where((petal < 0) & (corner > 46), shards.edge + 0.5, 9)
    for _, inside in shapes:
        leads = np.minimum(leads, np.abs(inside))
    light = ramp(leads, 1.4, 2.6) * (0.6 + 0.15 * shards.each() + 0.05 * m.noise(14, 90) + 0.2 * ramp(leads, 2, 9))
    for color, inside in (("glass", radius + 1), *shapes):
        m.paint(color, inside > 0, rough=0.15)
        m.emit(color, (inside > 0).astype(np.float32))
    m.shade(0.6 * light - 0.7)
    m.dim_glow(light)
    m.paint("lead", ramp(leads, 2.6, 1.4), rough=0.55, metal=0.6)
    m.height_mm += 3 * ramp(leads, 3.2, 0.5) + 0.2 * m.noise(20, 60)
