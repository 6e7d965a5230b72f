"""Plaster and concrete."""

import numpy as np

from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    X,
    band,
    length,
    ramp,
    repeat,
    shifted,
    step,
    warp,
)
from paintover.styles.materials.procedural.layouts import (
    PEBBLE,
    bond,
    strew,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    stonework,
)
from paintover.styles.materials.procedural.weathering import (
    cracks,
    grit,
    mottle,
    patches,
    pits,
    runs,
    scratches,
)
from paintover.styles.materials.relief import blur


def _trowelled(m: TextureBuilder, depth_mm: float) -> None:
    """Overlapping sweeps, each of which leaves a ridge on one side."""
    sweeps, bend = strew(m.rng, PEBBLE, 260, (48, 24), heading=-0.5, spread=0.9), m.noise(6, 120, 1.8)
    lap = warp(blur(sweeps.y * (1 - sweeps.x**2) + 0.3 * sweeps.each(), 0.8), 5 * bend, 5 * shifted(bend, 180, 77))
    m.height_mm += depth_mm * (lap + 0.35 * m.noise(6, 200, 1.6))
    m.shade(0.018 * lap)


@preset(
    "Off-white trowelled lime plaster, a stucco wall or ceiling for a village house or any interior",
    2.0,
    "plaster #ddd6c6",
    regular=False,
)
def lime_plaster(m: TextureBuilder) -> None:
    m.paint("plaster", rough=0.88)
    _trowelled(m, 1.1)
    mottle(m, 0.018)
    grit(m, 0.012, 0.12)
    pits(m, -2.9, 0.8, 0.5)


@preset(
    "Ochre adobe, hand-smoothed clay with straw and hairline cracks, a desert town wall",
    2.5,
    "clay #c59c70, straw #e2c890",
    regular=False,
)
def adobe(m: TextureBuilder) -> None:
    m.paint("clay", rough=0.95)
    _trowelled(m, 1.3)
    m.height_mm += 2.2 * m.noise(3, 12)
    m.paint("straw", 0.7 * scratches(m, 900, 4))
    mottle(m, 0.03)
    cracks(m, 8, -0.3, 1, 0.5)
    grit(m, 0.022, 0.25)


@preset(
    "Old cracked plaster falling away from brick, the wall of an abandoned house, slum or ruin",
    3.2,
    "plaster #bcad90, brick #b08f72, accent #a07f66, mortar #a59a84",
)
def crumbling_plaster(m: TextureBuilder) -> None:
    bricks = bond(m.rng, 36, 13, wobble_px=0.4)
    stonework(m, bricks, joint_px=1, bevel_px=2, depth_mm=4, rugged_mm=0.6, chipped_px=0.7, body="brick")
    thickness = m.noise(3, 200, 1.85) + 0.5
    m.paint("mortar", step(thickness, -0.1, 0), rough=0.95)
    coat = step(thickness, 0.2, 0.27)
    m.paint("plaster", coat)
    m.level(8 + 3 * coat + 0.4 * m.noise(8, 200, 1.4), step(thickness, -0.1, 0.02))
    m.shade(-0.12 * runs(m, 1 - coat) * coat)
    cracks(m, 8, -0.3, 1.5, 0.7 * coat)
    mottle(m, 0.035)
    grit(m, 0.015, 0.12)


def _cast(m: TextureBuilder) -> None:
    m.paint("concrete", rough=0.8)
    mottle(m, 0.04)
    mottle(m, 0.025, 18)
    grit(m, 0.025, 0.13)
    pits(m, -2.5, 1.5)


@preset(
    "Cast concrete panels with tie holes, a modern or brutalist wall or pillar, bunker or tunnel",
    2.4,
    "concrete #a3a29d",
)
def concrete_panels(m: TextureBuilder) -> None:
    _cast(m)
    forms = bond(m.rng, 4, 2, stagger=0)
    seams = ramp(forms.edge + 0.3 * m.noise(20, 150), 1.7, 0.4)
    holes = ramp(length(repeat(X, 6), np.abs(forms.y) - 34), 4.2, 2.8)
    clouds = forms.shuffled(m.noise(5, 200, 1.2, tall=2))
    m.shade(0.03 * forms.tones() + 0.02 * clouds - 0.25 * seams - 0.35 * holes - 0.16 * runs(m, holes + 0.3 * seams))
    m.height_mm += 1.2 * forms.tilt() - 4 * seams - 9 * holes


@preset(
    "Board-formed concrete with rain streaks, for an industrial wall, ceiling, silo, dam or bridge",
    2.4,
    "concrete #8c8a83, grime #45443c",
)
def stained_concrete(m: TextureBuilder) -> None:
    _cast(m)
    boards = bond(m.rng, 12, 1, stagger=0.42, uneven=0.3)
    print_of_grain, fins = boards.shuffled(m.noise(30, 260, 0.7, wide=8)), ramp(boards.edge, 1.6, 0.3)
    m.shade(0.06 * boards.tones() + 0.012 * print_of_grain - 0.2 * fins)
    m.height_mm += 1.6 * boards.each() + 0.15 * print_of_grain + fins * (1 + m.noise(15, 120))
    m.paint("grime", 0.4 * runs(m, fins * ramp(m.noise(3, 14), -0.3, 1.5), 90))


@preset(
    "Poured concrete floor, cracked and oil-stained, for a warehouse, garage or industrial yard",
    3.0,
    "concrete #8f8c85, grime #4d4941",
    regular=False,
)
def concrete_floor(m: TextureBuilder) -> None:
    _cast(m)
    _trowelled(m, 0.4)
    m.paint("grime", 0.25 * patches(m, 7, -1.4, 0.6), rough=0.3)
    m.shade(0.12 * scratches(m, 150, 18))
    cracks(m, 6, 0.3, 1.5, 0.6)


@preset(
    "Suspended acoustic ceiling tiles on a metal grid, for a modern office, school, shop or hospital",
    2.4,
    "tile #d6d4cb, grid #e8e8e6",
)
def ceiling_tiles(m: TextureBuilder) -> None:
    tiles = bond(m.rng, 4, 4, stagger=0)
    m.paint("tile", rough=0.95)
    fissures = step(m.noise(80, 240, 0.2, wide=1.6), 1.3, 2)
    m.shade(0.025 * tiles.each() - 0.16 * fissures - 0.3 * band(tiles.edge - 3.6, 0.7))
    m.paint("grid", ramp(tiles.edge, 3.4, 2.4), rough=0.4)
    m.height_mm += 5 * ramp(tiles.edge, 4, 2.5) - 0.7 * fissures * ramp(tiles.edge, 3, 5)
    mottle(m, 0.01)
