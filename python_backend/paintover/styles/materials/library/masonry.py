"""Walls and pillars of brick and stone."""

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    SIDE,
    X,
    Y,
    dome,
    ramp,
    repeat,
    smear_down,
    step,
    warp,
)
from paintover.styles.materials.procedural.layouts import (
    bond,
    cells,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    stonework,
)
from paintover.styles.materials.procedural.weathering import (
    cracks,
    moss,
    patches,
    pits,
    runs,
    scratches,
)
from paintover.styles.materials.relief import blur, slopes


def _brickwork(m: TextureBuilder) -> Array:
    bricks = bond(m.rng, 24, 8, uneven=0.05, wobble_px=0.45, corner_px=2.5)
    joints = stonework(
        m,
        bricks,
        joint_px=1.3,
        bevel_px=2,
        depth_mm=5,
        rugged_mm=0.7,
        chipped_px=0.9,
        variety=0.14,
        fractures=26,
        body="brick",
    )
    pits(m, -2, 1.5, 1 - joints)
    return joints


@preset(
    "Red clay brick wall in running bond, for a street, house, factory or warehouse",
    1.8,
    "brick #9c5b45, accent #76483e, mortar #c2b8a5",
)
def red_brick(m: TextureBuilder) -> None:
    _brickwork(m)
    m.paint("mortar", 0.22 * patches(m, 7, -1.1, 0.7))


@preset(
    "Whitewashed brick wall with flaking paint, for an alley, loft, cellar or workshop",
    1.8,
    "paint #dcd8cd, brick #8f6e5c, accent #7a6458, mortar #8f887b",
)
def painted_brick(m: TextureBuilder) -> None:
    joints = _brickwork(m)
    coat = patches(m, 9, 1.3 - 0.6 * blur(joints, 2), 0.9)
    m.paint("paint", 0.3 + 0.62 * coat, rough=0.6)
    m.height_mm += 0.5 * coat
    m.shade(-0.1 * runs(m, joints) - 0.08 * joints)


@preset(
    "Sun-dried mud brick wall, crumbling and sandy, for a desert town or ancient ruin",
    2.0,
    "brick #bb9264, accent #a17650, mortar #a3845d",
)
def mud_brick(m: TextureBuilder) -> None:
    bricks = bond(m.rng, 14, 5, uneven=0.2, uneven_rows=0.08, wobble_px=1.4, corner_px=7)
    stonework(m, bricks, joint_px=1.8, bevel_px=6, depth_mm=12, rugged_mm=1.6, variety=0.07, fractures=22, body="brick")
    pits(m, -1.9, 2)
    m.shade(0.25 * scratches(m, 900, 4))


@preset(
    "Grey concrete block wall, cinder or breeze block, for an industrial yard, garage or basement",
    2.0,
    "block #98978f, accent #85847e, mortar #aba89e",
)
def cinder_blocks(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 10, 5, wobble_px=0.25)
    joints = stonework(
        m, blocks, joint_px=1.4, bevel_px=2, depth_mm=5, rugged_mm=0.25, chipped_px=0.7, variety=0.05, body="block"
    )
    pits(m, -1.5, 1.2, 0.6 * (1 - joints))
    m.shade(-0.14 * runs(m, joints, 60))


@preset(
    "Warm yellow sandstone ashlar blocks, a wall for a desert town, temple, tomb or palace",
    2.4,
    "stone #d0b080, accent #c29f70, mortar #977c58",
)
def sandstone_blocks(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 6, 4, uneven=0.3, uneven_rows=0.15, wobble_px=0.6, corner_px=4)
    joints = stonework(m, blocks, joint_px=0.9, bevel_px=4, depth_mm=10, rugged_mm=1.3, chipped_px=2.2, variety=0.06)
    beds = blocks.shuffled(warp(m.noise(14, 170, 0.9, wide=12), 0, 3 * m.noise(3, 12))) * (1 - joints)
    m.shade(0.03 * beds)
    m.height_mm += 0.55 * beds
    pits(m, -2.3, 2)


@preset(
    "Grey dressed stone blocks in uneven courses, a medieval castle, church or tower wall",
    2.6,
    "stone #97958c, accent #827b6c, mortar #6b665b",
)
def castle_stone(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 8, 5, uneven=0.4, uneven_rows=0.25, wobble_px=1.1, corner_px=7)
    joints = stonework(m, blocks, joint_px=1.4, bevel_px=6, depth_mm=16, rugged_mm=4)
    m.shade(-0.12 * runs(m, joints))


@preset(
    "Dark, damp, rough-hewn stone wall, for a dungeon, crypt, sewer or prison",
    2.6,
    "stone #636463, accent #5a574f, mortar #2c2b28, moss #414d30",
)
def dungeon_stone(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 7, 4, uneven=0.45, uneven_rows=0.3, wobble_px=2.2, corner_px=13)
    joints = stonework(m, blocks, joint_px=1.6, bevel_px=10, depth_mm=28, rugged_mm=7, chipped_px=2.5, variety=0.1)
    damp = runs(m, joints, 60)
    m.paint("moss", 0.5 * damp, rough=0.15)


@preset(
    "Rustic fieldstone rubble wall in lime mortar, for a village cottage, farm or chimney",
    2.0,
    "stone #928d82, accent #987c5a, mortar #7f7766",
)
def fieldstone(m: TextureBuilder) -> None:
    stones = cells(m.rng, 6, 10, jitter=0.85, wobble_px=2, corner_px=9)
    stonework(m, stones, joint_px=1.6, bevel_px=9, depth_mm=24, rugged_mm=4.5, variety=0.16)


@preset(
    "Cold stone wall with snow on its ledges and frost in its joints, for winter or mountains",
    2.2,
    "stone #737b86, accent #69665f, mortar #3f444c, snow #eef3fa",
)
def snowy_stone(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 8, 5, uneven=0.4, uneven_rows=0.25, wobble_px=2, corner_px=11)
    stonework(m, blocks, joint_px=1.8, bevel_px=8, depth_mm=22, rugged_mm=4.5)
    ledges = -slopes(blur(m.height_mm, 2))[1]
    snow = step(ledges * (1 + 0.45 * m.noise(4, 40)), 0.8, 1.4) * (blur(m.height_mm, 2) < 20)
    m.paint("snow", 0.16 * patches(m, 9, -0.5, 0.8))
    m.level(blur(m.height_mm, 3) + 9, blur(snow, 1))
    m.paint("snow", snow, rough=0.7)


@preset(
    "Ancient overgrown stone blocks with moss and cracks, a jungle temple or ruin wall",
    3.0,
    "stone #8d8c78, accent #767460, mortar #34362a, moss #586c33",
)
def mossy_ruin(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 6, 4, uneven=0.4, uneven_rows=0.25, wobble_px=1.7, corner_px=11)
    joints = stonework(m, blocks, joint_px=1.4, bevel_px=8, depth_mm=28, rugged_mm=5.5, chipped_px=3)
    cracks(m, 6, -0.5, 7)
    moss(m, 3 * blur(smear_down(joints, 7), 4) - 0.65, 7)


@preset(
    "Stone carved with square spirals, an Aztec or Mayan frieze for a jungle temple door or pillar",
    1.6,
    "stone #a89b78, accent #8f8666, mortar #403c2e, moss #5c6e36",
)
def carved_stone(m: TextureBuilder) -> None:
    blocks = bond(m.rng, 4, 4, stagger=0, wobble_px=0.7, corner_px=6)
    stonework(m, blocks, joint_px=1.2, bevel_px=5, depth_mm=12, rugged_mm=1.4, chipped_px=2.2, variety=0.07)
    x, y = blocks.x * np.sign(repeat(X, 2)), blocks.y * np.sign(repeat(Y, 2))
    # Concentric squares become a spiral when one half is drawn half a pitch wider.
    radius = np.maximum(np.abs(x + np.where(y > 0, 5.5, -5.5).astype(np.float32)), np.abs(y)) + 11 * (y > 0)
    groove = step(np.abs(repeat(radius.astype(np.float32) + 2, SIDE / 22)) + 0.3 * m.noise(20, 90), 5.5, 3)
    groove = blur(groove * ramp(blocks.edge, 10, 13), 0.7)
    m.height_mm -= 9 * groove
    m.paint("mortar", 0.45 * groove)
    moss(m, 0.9 * groove - 1.35, 3)


@preset(
    "Pale fluted limestone in drums, a classical column or pillar for a temple, palace or ruin",
    1.6,
    "stone #cbc3b0, accent #c3baa5, mortar #6f6757",
)
def fluted_stone(m: TextureBuilder) -> None:
    drums = bond(m.rng, 2, 1, wobble_px=0.4).endless()
    joints = stonework(m, drums, joint_px=0.7, bevel_px=3, depth_mm=7, rugged_mm=0.7, chipped_px=2, variety=0.015)
    flute = dome(18.5 - np.abs(repeat(X, 12)) + 0.3 * m.noise(12, 90), 18.5)
    m.height_mm -= 20 * flute
    m.shade(-0.1 * flute - 0.16 * runs(m, joints + 0.03, 70))
    pits(m, -2.3, 2)
