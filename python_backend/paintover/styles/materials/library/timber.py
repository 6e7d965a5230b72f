"""Boards, beams, doors and crates of wood."""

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
    step,
)
from paintover.styles.materials.procedural.layouts import (
    Pieces,
    bond,
    whole,
)
from paintover.styles.materials.procedural.preset import preset
from paintover.styles.materials.procedural.substances import (
    from_corners,
    planks,
    studs,
    wood,
)
from paintover.styles.materials.procedural.weathering import (
    grit,
    mottle,
    patches,
    runs,
    scratches,
)
from paintover.styles.materials.relief import blur


def _full_length(m: TextureBuilder, count: int, uneven: float = 0.15) -> Pieces:
    """Level boards with no ends."""
    return bond(m.rng, count, 1, uneven_rows=uneven).endless()


def _joined(m: TextureBuilder, base: Pieces, *members: tuple[Array, Array]) -> Pieces:
    """Lays members over `base`, each given by the distance inside it and by a number for each of its pieces."""
    index, edge = base.index, base.edge
    for inside, number in members:
        index = np.where(inside > 0, index.max() + 1 + number.astype(np.intp), index)
        edge = np.where(inside > 0, inside, np.minimum(edge, -inside))
    return Pieces(m.rng, index, edge, 0 * X, 0 * Y, 1.0, 1.0)


@preset(
    "Varnished oak floorboards, a warm wooden floor or stairs for a house, tavern or hall",
    2.0,
    "wood #b0824f, grain #6f4526",
)
def floorboards(m: TextureBuilder) -> None:
    planks(m, bond(m.rng, 14, 2, stagger=0.38, uneven=0.25), worn=0.15, gap_px=0.6)
    m.shade(0.12 * scratches(m, 120))


@preset(
    "Grey weathered upright planks with nails, for a barn wall, fence, shack, pier or deck",
    2.0,
    "wood #999080, grain #554c41, nail #40342c",
)
def weathered_planks(m: TextureBuilder) -> None:
    boards = bond(m.rng, 10, 1, stagger=0.4, uneven=0.2, uneven_rows=0.2, wobble_px=0.4).upright()
    planks(m, boards, axes=(Y, X), worn=1, gap_px=1.3)
    nails = studs(m, "nail", length(np.abs(boards.x) - boards.half_width / 2, np.abs(boards.y) - 244), 1.8, 1)
    m.paint("nail", 0.35 * runs(m, nails, 18))


@preset(
    "Dark smoked boards, a wooden ceiling, loft or stairs for a tavern, cabin, mine or ship",
    2.0,
    "wood #6f4d31, grain #382416, nail #2c2825",
)
def dark_boards(m: TextureBuilder) -> None:
    boards = bond(m.rng, 8, 1, stagger=0.37, uneven=0.2, uneven_rows=0.2, wobble_px=0.4)
    planks(m, boards, worn=0.7, gap_px=1.2)
    studs(m, "nail", from_corners(boards, 13), 2, 1)


@preset(
    "Painted clapboard siding, peeling a little, the wall of a wooden house or winter cabin",
    2.0,
    "paint #86392f, wood #9d8f7a, grain #5d5142",
)
def painted_siding(m: TextureBuilder) -> None:
    boards = bond(m.rng, 12, 1, stagger=0.42, uneven=0.3)
    planks(m, boards, worn=0.6, gap_px=0.5)
    down = boards.y / boards.half_height
    coat = step(boards.shuffled(m.noise(14, 260, 0.8, wide=5)) + 2.1 - 1.1 * ramp(down, 0.4, 1), -0.15, 0.15)
    m.paint("paint", 0.88 * coat * ramp(boards.edge, 0, 1.2), rough=0.55)
    m.shade(0.05 * boards.each() - 0.35 * ramp(down, -0.6, -1))
    m.height_mm += 7 * down + 0.4 * coat
    mottle(m, 0.03)


@preset(
    "Round stacked logs with chinking, the wall of a log cabin, winter lodge or frontier fort",
    2.0,
    "wood #9b6e42, grain #53351e, chinking #8e8571",
)
def log_wall(m: TextureBuilder) -> None:
    logs = _full_length(m, 8, 0.14)
    wood(m, logs, worn=1)
    edge = logs.edge - 2.2 + 1.1 * logs.shuffled(m.noise(3, 30, 1.5, wide=2))
    m.height_mm += 70 * dome(edge, 32) + 1.5 * logs.shuffled(m.noise(14, 40, wide=4))
    m.shade(0.05 - 0.35 * ramp(edge, 14, 0))
    m.paint("chinking", ramp(edge, 0.7, -0.7), rough=0.95)
    mottle(m, 0.06)


@preset(
    "Rough-hewn upright oak with splits, for a wooden beam, post, pillar or mast",
    1.2,
    "wood #87623d, grain #46301c",
    regular=False,
)
def oak_beam(m: TextureBuilder) -> None:
    wood(m, whole(m.rng), axes=(Y, X), worn=1)
    m.height_mm += 0.7 * blur(scallops(m.rng, 9), 1)
    mottle(m, 0.05)


@preset(
    "Heavy plank door with studded iron straps, for a castle gate, dungeon, cellar or cottage",
    1.4,
    "wood #7d5432, grain #402816, iron #45464a, rust #6b4026",
)
def iron_bound_door(m: TextureBuilder) -> None:
    planks(m, _full_length(m, 8).upright(), axes=(Y, X), worn=0.8, gap_px=1.5)
    across = repeat(Y, 2)
    inside = 19 - np.abs(across) + 0.35 * m.noise(10, 70)
    strap = ramp(inside, -0.6, 0.6)
    m.shade(-0.3 * runs(m, strap, 25) - 0.3 * ramp(inside, -6, 0))
    m.paint("iron", strap, rough=0.55, metal=0.7)
    m.level(11 + 3 * dome(inside, 3) + 0.35 * scallops(m.rng, 36), strap)
    m.paint("rust", 0.7 * strap * patches(m, 12, -0.7, 0.6), rough=0.9, metal=0)
    m.shade(0.35 * band(inside - 1.5, 1))
    studs(m, "iron", length(repeat(X, 8), across), 6.5, 8)


@preset(
    "Painted door with raised panels, or wainscot, for a town house, shop, office or desert riad",
    1.0,
    "paint #2f6a78, wood #a08460, grain #5e4830",
)
def panelled_door(m: TextureBuilder) -> None:
    wood(m, _full_length(m, 4, 0).upright(), axes=(Y, X), worn=0.35)
    inside = box(repeat(X, 2), repeat(Y, 1), 88, 208)
    m.height_mm += 7 * step(inside, 16, 36) - 11 * step(inside, 0, 9) + 2.5 * band(inside + 3, 2.5)
    proud = ramp(m.height_mm - blur(m.height_mm, 3), 0.2, 1.2)
    m.paint("paint", 0.92 * step(m.noise(12, 260, 0.8, tall=4) + 2.8 - 2 * proud, -0.2, 0.2), rough=0.45)
    m.shade(0.12 * proud - 0.22 * band(inside - 11, 4) + 0.02 * m.noise(20, 300, 0.6, tall=16))
    mottle(m, 0.03)


@preset(
    "Wooden crate with a nailed frame and diagonal brace, a pine cargo box for docks or a warehouse",
    1.0,
    "wood #c09a62, grain #80592f, nail #4a4642",
)
def wooden_crate(m: TextureBuilder) -> None:
    x, y = repeat(X + 0.5, 1), repeat(Y + 0.5, 1)
    brace, posts, rails = 30 - np.abs(x + y) * 0.707, 30 - np.abs(np.abs(x) - 226), 30 - np.abs(np.abs(y) - 226)
    boards = _joined(m, _full_length(m, 6, 0.05), (brace, 0 * x), (posts, x > 0), (rails, y > 0))
    on_frame = np.maximum(posts, rails)
    # The grain turns to follow each member.
    along = np.where(rails > 0, X, np.where(posts > 0, Y, np.where(brace > 0, (X - Y) * 0.707, X)))
    aside = np.where(rails > 0, Y, np.where(posts > 0, X, np.where(brace > 0, (X + Y) * 0.707, Y)))
    planks(m, boards, worn=0.55, gap_px=1.3, axes=(along, aside))
    raised = ramp(np.maximum(on_frame, brace), -1, 1.5)
    m.height_mm += 10 * raised + 4 * ramp(on_frame, -1, 1.5)
    m.shade((raised - 1) * (0.14 + 0.5 * blur(raised, 7)))
    studs(m, "nail", length(np.abs(np.abs(x) - 226) - 11, np.abs(y) - 226), 3.5, 1)
    studs(m, "nail", length(np.abs(x + y) - 17, np.abs(x - y) - 330) * 0.707, 3.5, 1)


@preset(
    "Half-timbered wall of dark beams and cream plaster, for a medieval or Tudor village house",
    3.0,
    "plaster #ddd0b2, wood #65462c, grain #33220f",
)
def half_timber(m: TextureBuilder) -> None:
    sway = 0.9 * m.noise(5, 50, 1.7)
    x, y = repeat(X, 1), repeat(Y, 1)
    lean = (np.abs(x) - 170 - y * 0.33) * 0.95
    braces, posts = 10 - np.abs(lean) + sway, np.maximum(np.abs(x) - 242, 11 - np.abs(np.abs(x) - 85)) + sway
    rails = np.maximum(np.abs(y) - 241, np.minimum(10 - np.abs(y), 2 * (75 - np.abs(x)))) + sway
    beams = _joined(m, whole(m.rng), (braces, x > 0), (posts, np.abs(x) > 200), (rails, 0 * x))
    along, aside = np.where(rails > 0, X, Y), np.where(rails > 0, Y, np.where(posts > 0, X, lean))
    planks(m, beams, worn=0.9, gap_px=0.5, axes=(along, aside * 2))
    inside = np.maximum(np.maximum(braces, posts), rails)
    infill, daub = ramp(inside, 0, -1.2), m.noise(9, 200, 1.5)
    m.paint("plaster", infill, rough=0.9)
    m.level(0.7 * daub - 12, infill)
    m.shade(-infill * (0.2 * ramp(inside + 3 * daub, -12, 2) + 0.12 * runs(m, 1 - infill)))
    mottle(m, 0.03)
    grit(m, 0.015, 0.15)
