"""Grass, leaves and bark."""

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    dome,
    ramp,
    scallops,
    shifted,
    step,
    terraces,
    warp,
)
from paintover.styles.materials.procedural.layouts import (
    BLADE,
    LEAF,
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
    pebbles,
    scratches,
)
from paintover.styles.materials.relief import blur


def _blades(m: TextureBuilder, count: int, layers: int, density: Array | None = None) -> None:
    """Needs `grass` and `dry`."""
    lean, dryness = 1.3 * m.noise(7, 20), m.noise(3.5, 30)
    for layer in range(layers):
        blades = strew(m.rng, BLADE, count, (8, 0.55), heading=lean - 1.2, spread=0.9, density=density)
        mask = blur(blades.edge, 0.5)
        m.shade(-0.25 * blur(blades.edge, 2))
        m.paint("grass", mask, rough=0.65)
        m.paint("dry", mask * ramp(blades.each() + 0.4 * dryness, 0, 1.8))
        m.shade(mask * (0.15 * blades.each() + 0.18 * blades.x))
        m.level(3 + 2.5 * layer + 2.5 * blades.x, mask)


@preset(
    "Lush green grass, the ground of a lawn, meadow, park or village green",
    1.6,
    "grass #618a35, dry #a5ab55, earth #3a4420",
    regular=False,
)
def grass(m: TextureBuilder) -> None:
    m.paint("earth")
    _blades(m, 6500, 2)
    m.height_mm += 2.5 * m.noise(8, 24)


@preset(
    "Patchy dry grass on bare earth, scrub for a savanna, steppe, wasteland or autumn field",
    2.0,
    "grass #8e8f4a, dry #c7b270, earth #7f6a4c",
    regular=False,
)
def dry_grass(m: TextureBuilder) -> None:
    m.paint("earth", rough=0.95)
    grit(m, 0.07, 0.5)
    pebbles(m, "earth", 500, 2.5, 4)
    _blades(m, 6000, 2, step(m.noise(4.5, 30, 1.3), -1.3, 0.5))


@preset(
    "Soft green cushions of moss, for a forest floor, swamp, rock or jungle ruin",
    1.2,
    "moss #5b7a2a, tips #a0b048, earth #2d3218",
    regular=False,
)
def moss_carpet(m: TextureBuilder) -> None:
    sway = m.noise(14, 120, 1.4)
    cushions = warp(-0.7 * scallops(m.rng, 11) - 0.5 * scallops(m.rng, 27), 3 * sway, 3 * shifted(sway, 150, 260))
    shoots = strew(m.rng, BLADE, 14000, (2.8, 0.5))
    m.paint("moss", rough=0.95)
    m.paint("tips", blur(shoots.edge * ramp(shoots.each() + 0.45 * cushions + 0.3 * m.noise(5, 30), -0.6, 2), 0.5))
    m.paint("earth", 0.5 * ramp(cushions + 0.4 * sway, 0.3, -2.2))
    m.height_mm += 3.5 * cushions + 0.9 * shoots.edge
    grit(m, 0.08, 0.3)


def _leaves(
    m: TextureBuilder,
    layers: int,
    count: int,
    half_size_px: tuple[float, float],
    *,
    spread: float = np.pi,
    density: Array | None = None,
) -> None:
    """Needs `leaf` and `accent`. Each layer casts a shadow on the last."""
    floor_mm, lift_mm = float(m.height_mm.max()), half_size_px[1]
    for layer in range(layers):
        leaves = strew(m.rng, LEAF, count, half_size_px, heading=np.pi / 2, spread=spread, density=density)
        mask, aside = blur(leaves.edge, 0.55), np.abs(leaves.y)
        ribs = np.cos((leaves.x - 0.45 * aside) * half_size_px[0] * 0.9)
        m.shade(-0.42 * blur(shifted(leaves.edge, 0, 2), 3))
        m.paint("leaf", mask, rough=0.5)
        m.paint("accent", mask * (ramp(leaves.each(), -0.4, 1.2) + 0.45 * ramp(aside, 0.16, 0.03)))
        m.shade(mask * (0.15 * leaves.each() + 0.1 * leaves.x + 0.06 * np.sign(leaves.y) + 0.035 * ribs))
        m.level(
            floor_mm + lift_mm * (0.6 * layer + 0.7 * leaves.tilt() + 0.7 * aside - 0.5 * aside**2 + 0.03 * ribs), mask
        )


@preset(
    "Dense small green leaves, foliage for a hedge, bush, shrub or tree canopy",
    1.4,
    "leaf #44702e, accent #7c9d3e, gaps #1b2c15",
    regular=False,
)
def hedge(m: TextureBuilder) -> None:
    m.paint("gaps")
    _leaves(m, 4, 750, (11, 6))


@preset(
    "Long glossy tropical leaves, dense jungle or rainforest foliage and undergrowth",
    2.0,
    "leaf #2c6a38, accent #6fa23c, gaps #10241a",
    regular=False,
)
def jungle_leaves(m: TextureBuilder) -> None:
    m.paint("gaps")
    _leaves(m, 5, 95, (42, 12), spread=1.5)


@preset(
    "Fallen autumn leaves and twigs on soil, a forest or jungle floor",
    1.6,
    "leaf #86552b, accent #c08d3c, earth #463524",
    regular=False,
)
def leaf_litter(m: TextureBuilder) -> None:
    m.paint("earth")
    grit(m, 0.12, 0.5)
    m.shade(1.2 * scratches(m, 300, 20))
    _leaves(m, 3, 420, (14, 7.5))
    mottle(m, 0.07, 16)
    m.roughness += 0.25


@preset(
    "Ivy climbing over old stone, an overgrown wall or pillar for a garden, castle or jungle ruin",
    2.4,
    "leaf #3b672f, accent #7e9250, stone #8f8c7e, mortar #4b483c",
)
def ivy_wall(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 8, 5, uneven=0.35, wobble_px=1.2, corner_px=6)
    stonework(m, blocks, joint_px=1.3, bevel_px=5, depth_mm=10, rugged_mm=2.5, accent="stone")
    growth = m.noise(3.5, 14, tall=1.8)
    m.paint("mortar", ramp(np.abs(growth + 0.1), 0.12, 0.04))
    _leaves(m, 3, 1000, (8.5, 6.5), spread=1, density=step(growth, -0.9, 0.5))


@preset(
    "Deeply furrowed brown bark, for a tree trunk, log, root or wooden pillar",
    1.0,
    "bark #77624b, furrow #2e2319",
    regular=False,
)
def bark(m: TextureBuilder) -> None:
    plates, fibres = cells(m.rng, 14, 4, jitter=0.95, wobble_px=1.6, corner_px=4), m.noise(25, 260, 0.9, tall=5)
    ridge = dome(plates.edge + 0.5 * fibres + 0.6, 13)
    flakes = terraces(plates.shuffled(m.noise(12, 160, 1.5, tall=2)) * 1.2, 0.2)
    m.paint("bark", rough=0.92)
    m.shade(0.07 * plates.each() + 0.05 * flakes + 0.05 * fibres)
    m.paint("furrow", ramp(ridge, 0.8, 0))
    m.height_mm += ridge * (11 + 2 * plates.each() + 1.1 * flakes) + 0.4 * fibres
    mottle(m, 0.06)
    grit(m, 0.04, 0.15)
