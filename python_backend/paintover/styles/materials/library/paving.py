"""Streets, floors and steps."""

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import ramp, step, terraces
from paintover.styles.materials.procedural.layouts import bond, cells, herringbone
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import stonework
from paintover.styles.materials.procedural.weathering import cracks, grit, moss, mottle, pits
from paintover.styles.materials.relief import blur


def _cobbles(m: TextureBuilder) -> Array:
    stones = cells(m.rng, 12, 14, jitter=0.7, wobble_px=1.2, corner_px=9)
    joints = stonework(m, stones, joint_px=1, bevel_px=11, depth_mm=22, rugged_mm=1.7, chipped_px=0.7, variety=0.15)
    m.roughness -= 0.25 * ramp(stones.edge, 3, 12)
    return joints


@preset(
    "Rounded cobblestones set in earth, the ground of a medieval village street or courtyard",
    2.0,
    "stone #8f8b84, accent #8d7a63, mortar #544a3c",
)
def cobblestones(m: TextureBuilder) -> None:
    _cobbles(m)


@preset(
    "Mossy cobbles, old overgrown paving for a garden path, forest road or jungle ruin floor",
    2.0,
    "stone #83857c, accent #736c5b, mortar #38382a, moss #546832",
)
def mossy_cobbles(m: TextureBuilder) -> None:
    moss(m, 2.8 * blur(_cobbles(m), 3) - 0.95)


@preset(
    "Irregular sandy flagstones, crazy paving for a desert courtyard, terrace or plaza floor",
    3.0,
    "stone #bda684, accent #a58566, mortar #7f6e54",
)
def flagstones(m: TextureBuilder) -> None:
    stones = cells(m.rng, 6, 6, jitter=0.9, wobble_px=2, corner_px=5)
    stonework(m, stones, joint_px=1.5, bevel_px=4, depth_mm=12, rugged_mm=1.5, chipped_px=2, variety=0.09, fractures=9)
    m.height_mm += 1.6 * terraces(stones.shuffled(m.noise(4, 120, 1.8)), 0.1) * ramp(stones.edge, 2, 6)


@preset(
    "Worn and cracked dark stone slabs, the floor of a dungeon, crypt, castle hall or cathedral",
    3.0,
    "stone #867e6f, accent #777266, mortar #322e28",
)
def stone_slabs(m: TextureBuilder) -> None:
    slabs = bond(m.rng, 4, 4, stagger=0, wobble_px=0.9, corner_px=8)
    stonework(m, slabs, joint_px=1.2, bevel_px=5, depth_mm=12, rugged_mm=2, chipped_px=2.6, variety=0.07, fractures=10)
    cracks(m, 6, 0.3, 5, ramp(slabs.tones(), -0.5, -0.3))
    m.roughness -= 0.2 * ramp(slabs.edge, 5, 30)


@preset(
    "Long pale granite blocks with worn edges, for stairs, steps, kerbs and ledges",
    2.0,
    "stone #aeaaa0, accent #9c968a, mortar #57534b",
)
def granite_steps(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 6, 2, stagger=0.37, uneven=0.2, wobble_px=0.5, corner_px=4)
    stonework(m, blocks, joint_px=0.9, bevel_px=5, depth_mm=9, rugged_mm=0.9, chipped_px=2, variety=0.06)
    crystals = m.noise(70, 220, 0.2)
    m.shade(0.12 * step(crystals, 0.8, 1.3) - 0.2 * step(crystals, -1, -1.5))


@preset(
    "Concrete sidewalk slabs, the pavement of a modern city street or plaza",
    2.4,
    "concrete #aaa79f, accent #9a968c, mortar #55524a",
)
def sidewalk(m: TextureBuilder) -> None:
    slabs = bond(m.rng, 4, 4, stagger=0, corner_px=2)
    stonework(
        m, slabs, joint_px=0.9, bevel_px=2.5, depth_mm=6, rugged_mm=0.2, chipped_px=0.9, variety=0.04, body="concrete"
    )
    m.shade(0.02 * slabs.shuffled(m.noise(80, 300, 0.3, wide=14)) * ramp(slabs.edge, 8, 10))
    cracks(m, 4, -0.6, 2, ramp(slabs.each(), -0.1, 0.1))
    pits(m, -2.6, 1)


@preset(
    "Brick pavers in herringbone, the ground of a town square, driveway or pedestrian street",
    1.7,
    "brick #9a6a55, accent #756660, mortar #554c40",
)
def herringbone_pavers(m: TextureBuilder) -> None:
    stonework(
        m,
        herringbone(m.rng, 16),
        joint_px=0.8,
        bevel_px=3,
        depth_mm=5,
        rugged_mm=0.4,
        chipped_px=0.8,
        variety=0.1,
        body="brick",
    )
    pits(m, -2.1, 1)


def _asphalt(m: TextureBuilder) -> None:
    m.paint("tar", rough=0.85)
    chips = m.noise(70, 200, 0.1)
    m.paint("chips", step(chips + 0.2 * m.noise(6, 40), 0.6, 1.9) * 0.7)
    m.height_mm += 0.6 * chips
    grit(m, 0.07, 0.2)
    mottle(m, 0.06)
    cracks(m, 8, 0, 1.6, 0.65)


@preset(
    "Worn grey asphalt with fine cracks, tarmac for a modern road, street, car park or yard",
    2.5,
    "tar #48484a, chips #8b8983",
    regular=False,
)
def asphalt(m: TextureBuilder) -> None:
    _asphalt(m)


@preset(
    "Wet black asphalt with puddles, the ground of a rainy night street or neon cyberpunk alley",
    3.0,
    "tar #303238, chips #6c6f78",
    regular=False,
)
def wet_asphalt(m: TextureBuilder) -> None:
    _asphalt(m)
    depth = m.noise(2.4, 120, 1.7)
    puddles = step(depth, 0.3, 1)
    m.roughness[:] = 0.45 - 0.15 * step(depth, -0.6, 0.5)
    m.paint("tar", 0.75 * puddles)
    m.roughness *= 1 - 0.75 * puddles
    m.shade(-0.2 * step(depth, -0.2, 0.8))
    m.level(-0.5, puddles)
