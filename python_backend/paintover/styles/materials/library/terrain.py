"""Bare ground and rock."""

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    SIDE,
    X,
    Y,
    dome,
    length,
    ramp,
    scallops,
    step,
    terraces,
    warp,
)
from paintover.styles.materials.procedural.layouts import (
    cells,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    rock_face,
)
from paintover.styles.materials.procedural.weathering import (
    cracks,
    grit,
    mottle,
    pebbles,
)
from paintover.styles.materials.relief import blur


def _ripples(m: TextureBuilder, count: int) -> Array:
    """Wind ripples from 0 to 1, with a steep lee side."""
    # A crest forks wherever the complex envelope passes through 0.
    carrier = 2 * np.pi * (Y * count + X * 2) / SIDE + 1.5 * m.noise(2, 4)
    real, imaginary = m.noise(2, 5, 0) + 1, m.noise(2, 5, 0)
    phase = carrier + np.arctan2(imaginary, real)
    return np.asarray(0.5 + 0.5 * np.sin(phase + 0.4 * np.sin(phase)) * step(length(real, imaginary), 0, 1))


@preset(
    "Golden desert sand with wind ripples, the ground of dunes or a beach",
    2.5,
    "sand #d8b880, accent #bb935c",
    regular=False,
)
def sand(m: TextureBuilder) -> None:
    ripples = _ripples(m, 22)
    m.paint("sand", rough=0.92)
    m.paint("accent", 0.3 * (1 - ripples) + 0.07 * m.noise(5))
    m.height_mm += ripples * 6.5 + 2 * m.noise(3, 9)
    grit(m, 0.028, 0.2)


@preset(
    "Brown packed dirt with small stones, bare earth or mud for a path, farm, camp or cave floor",
    2.0,
    "earth #7d6347, stone #948873",
    regular=False,
)
def dirt(m: TextureBuilder) -> None:
    clods, loose = m.noise(6, 220, 1.4), step(m.noise(3.5, 40, 1.4), -0.9, 0.9)
    m.paint("earth", rough=0.95)
    m.height_mm += (1.5 + 0.9 * loose) * clods - 0.8 * scallops(m.rng, 60) * loose + 2 * m.noise(4, 12)
    m.shade(0.025 * clods + 0.03 - 0.06 * loose)
    mottle(m, 0.04)
    grit(m, 0.04, 0.25)
    pebbles(m, "stone", 1300, 1.6, 3)
    pebbles(m, "stone", 150, 5.5, 10)


@preset(
    "Loose grey gravel, crushed stone for an industrial yard, railway bed, drive or river bank",
    1.4,
    "stone #918e88, accent #8d7d68, earth #453f37",
    regular=False,
)
def gravel(m: TextureBuilder) -> None:
    m.paint("earth")
    pebbles(m, "accent", 4000, 5, 6)
    pebbles(m, "stone", 1500, 8.5, 9)
    pebbles(m, "stone", 260, 12, 11)
    grit(m, 0.045, 0.25)
    mottle(m, 0.04, 20)


@preset(
    "Dry cracked earth, the parched clay ground of a desert, wasteland or dried lake",
    2.0,
    "earth #b79a74, crack #54412e",
    regular=False,
)
def cracked_earth(m: TextureBuilder) -> None:
    plates = cells(m.rng, 9, 10, jitter=0.9, wobble_px=2.6, corner_px=3)
    edge = plates.edge - 1.2 - 0.55 * m.noise(8, 120, 1.2)
    m.paint("earth", rough=0.95)
    m.shade(0.04 * plates.each() + 0.07 * ramp(edge, 12, 1))
    m.height_mm += dome(edge, 2.5) * (9 + 4 * ramp(edge, 16, 0) ** 2 + 2 * plates.tilt()) + 0.5 * m.noise(15, 200, 1.3)
    cracks(m, 22, -0.1, 1.5, 0.6)
    m.paint("crack", ramp(edge, 0.8, -0.8))
    mottle(m, 0.035)
    grit(m, 0.025, 0.2)


def _crags(m: TextureBuilder, layers: tuple[tuple[int, int, float], ...]) -> None:
    """Tilted blocks within tilted blocks. Each layer has its columns, rows and height in millimetres."""
    m.paint("rock", rough=0.85)
    for columns, rows, height_mm in layers:
        blocks = cells(m.rng, columns, rows, jitter=0.95, wobble_px=7 / columns**0.7)
        fissure = ramp(blocks.edge, 2.2, 0) * ramp(m.noise(columns / 2, 20), 0, 1.2)
        m.height_mm += height_mm * (blur(blocks.tilt(), 1.6) - 0.15 * fissure)
        shoulder = ramp(blocks.edge * (1 + 0.5 * blocks.tilt()), 0, 0.4 * SIDE / max(rows, columns))
        m.height_mm += height_mm * shoulder * ramp(blocks.each(), -0.4, 1)
        m.paint("accent", 0.35 * ramp(blocks.each(), 0, 1))
        m.shade(0.04 * blocks.each() - 0.25 * fissure)
    face = rock_face(m, 13)
    m.height_mm += 5 * face
    m.shade(0.008 * (m.height_mm - blur(m.height_mm, 3)).clip(-12, 12))
    mottle(m, 0.06)
    grit(m, 0.03, 0.4)


@preset(
    "Grey fractured rock, for a cliff, mountain, boulder or cave wall and ceiling",
    4.0,
    "rock #83817c, accent #7d705e",
    regular=False,
)
def cliff_rock(m: TextureBuilder) -> None:
    _crags(m, ((6, 4, 70), (13, 8, 20)))


@preset(
    "Red layered sandstone strata, for a desert canyon, mesa or badlands cliff",
    4.0,
    "rock #b4734a, accent #d3a673",
    regular=False,
)
def canyon_rock(m: TextureBuilder) -> None:
    _crags(m, ((4, 14, 32),))
    beds = warp(m.noise(8, 140, 1.1, wide=16), 0, 3 * m.noise(3, 50, 1.8))
    m.paint("accent", 0.4 * step(beds, 0, 1.4))
    m.shade(0.03 * beds)
    m.height_mm += 6 * terraces(beds, 0.4)


@preset(
    "Fresh wind-blown snow in soft drifts, winter or arctic ground and roofs",
    3.0,
    "snow #f1f4f9, shadow #c3d2e8",
    regular=False,
)
def snow(m: TextureBuilder) -> None:
    drifts, crust = m.noise(3, 14, 2.1, wide=1.4), m.noise(10, 160, 1.5, wide=1.8)
    m.paint("snow", rough=0.65)
    m.paint("shadow", 0.2 - 0.04 * drifts)
    m.height_mm += 8 * drifts + 1.6 * blur(warp(scallops(m.rng, 9), 9 * drifts, 2 * crust), 1.5) + 0.55 * crust
    grit(m, 0.008, 0.3)
    m.roughness -= 0.45 * step(m.noise(150, 400, 0), 1.8, 2.3)
