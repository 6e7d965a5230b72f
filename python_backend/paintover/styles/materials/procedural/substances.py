"""Stone, wood and metal, cut into pieces. Each function says which named colours it needs."""

import numpy as np

from paintover.core.frame import Array
from paintover.styles.materials.procedural import weathering
from paintover.styles.materials.procedural.builder import TextureBuilder
from paintover.styles.materials.procedural.fields import (
    SIDE,
    X,
    Y,
    dome,
    length,
    ramp,
    repeat,
    scallops,
    shifted,
    step,
    terraces,
    warp,
)
from paintover.styles.materials.procedural.layouts import Pieces
from paintover.styles.materials.relief import blur


def rock_face(m: TextureBuilder, count: int) -> Array:
    """A broken surface of about unit variance, with `count` fractures across the tile."""
    swell = m.noise(count / 3, 200, 2)
    chips = 0.85 * scallops(m.rng, count) + 0.22 * scallops(m.rng, int(2.3 * count))
    return np.asarray(
        warp(chips, 3 * swell, 3 * shifted(swell, 99, 222)) + 0.7 * terraces(0.5 * swell, 0.09) + 0.12 * swell
    )


def stonework(
    m: TextureBuilder,
    pieces: Pieces,
    *,
    joint_px: float,
    bevel_px: float,
    depth_mm: float,
    rugged_mm: float,
    chipped_px: float = 1.5,
    variety: float = 0.12,
    fractures: int = 11,
    body: str = "stone",
    accent: str = "accent",
) -> Array:
    """Needs `mortar`, and the colours that `body` and `accent` name. Returns the mask of the joints."""
    face, chips = pieces.shuffled(rock_face(m, fractures)), pieces.shuffled(m.noise(8, 110, 1.5))
    spall = chipped_px * ramp(chips, 0, 2)
    edge = pieces.edge - joint_px - 0.5 * spall
    joints = ramp(edge, 0.7, -0.7)
    rise = depth_mm * (1 + 0.2 * pieces.each() + 0.25 * pieces.tilt()) + rugged_mm * face
    m.height_mm += rise * dome(edge, bevel_px) * (1 - 0.5 * ramp(edge / (5 * spall + 0.1), 1, 0))
    stains = pieces.shuffled(m.noise(5, 260, 1.15))
    m.paint(body, rough=0.8)
    m.paint(accent, step(0.7 * pieces.tones() + 0.3 * stains, -0.6, 1.2))
    m.shade(variety * (0.8 * pieces.tones() + 0.45 * pieces.tilt()) + 0.02 * face + 0.11 * (face - blur(face, 2)))
    m.warm(0.1 * variety * pieces.each())
    worn = ramp(edge, bevel_px + 2, bevel_px / 2) * ramp(edge, 0, bevel_px / 2)
    m.shade(0.1 * worn * ramp(stains, -1, 1) - 0.1 * ramp(edge + 3 * stains, 2 * bevel_px + 3, 0) + 0.03)
    m.roughness += 0.06 * pieces.each()
    m.paint("mortar", joints, rough=0.95)
    weathering.mottle(m, 0.05, 7)
    weathering.grit(m, 0.028, 0.012 * depth_mm, 1 + 1.2 * joints)
    return joints


def wood(m: TextureBuilder, pieces: Pieces, *, axes: tuple[Array, Array] = (X, Y), worn: float = 0.5) -> None:
    """Needs `wood` and `grain`. `axes` are each pixel's position along the grain and across it."""
    knot = length(repeat(X, 2) / 2.2, repeat(Y + 51 * np.floor(X * 2 / SIDE), 3))
    swirl = 1.35 * m.noise(5, 26, 1.8, wide=7) + 0.07 * m.noise(30, 200, wide=8) + 2.4 * np.exp(-knot / 11)
    turns = swirl + Y * (44 / SIDE)
    late = turns - np.floor(turns)
    fibres = m.noise(40, 400, 0.5, wide=22)
    figure = step(late, 0.25, 0.85) * ramp(late, 1, 0.85) * 0.5 + 0.13 * fibres + 0.13 * m.noise(6, 60, wide=9)
    figure += ramp(knot, 6, 2.5) * 0.8 + 0.25 * np.exp(-knot / 12)
    splits = step(m.noise(25, 220, 0.7, wide=30), 2.9 - worn, 3.4 - worn)
    right, down = (to - at + np.rint(pieces.each() * SIDE / 2) for to, at in zip(axes, (X, Y), strict=True))
    figure, splits = warp(figure, right, down), warp(splits, right, down)
    m.paint("wood", rough=0.45 + 0.45 * worn)
    m.paint("grain", figure + 0.15 + 0.1 * pieces.tones())
    m.shade(0.09 * pieces.tones() + 0.04 * pieces.tilt() - 0.45 * worn * splits)
    m.warm(0.02 * pieces.each())
    m.roughness += 0.12 * figure
    m.height_mm -= worn * (1.1 * figure + 2 * splits)


def planks(
    m: TextureBuilder, pieces: Pieces, *, axes: tuple[Array, Array] = (X, Y), worn: float = 0.5, gap_px: float = 1
) -> None:
    """`wood`, with gaps."""
    wood(m, pieces, axes=axes, worn=worn)
    ragged = pieces.shuffled(m.noise(5, 90, 1.3))
    edge = pieces.edge - gap_px * (1 + 0.3 * worn * ragged)
    m.height_mm += dome(edge, 2.5) * (2 + worn * (5 + 1.5 * pieces.each() + 1.5 * pieces.tilt()))
    m.shade(-0.6 * ramp(edge, 0.7, -0.5) - 0.22 * worn * ramp(edge + 2.5 * ragged, 9, 0))
    weathering.mottle(m, 0.06 * worn)


def studs(m: TextureBuilder, color: str, distance: Array, radius_px: float, height_mm: float) -> Array:
    """Nails, rivets or bolts, wherever `distance` falls to 0. Returns their mask."""
    mask = ramp(distance, radius_px + 0.6, radius_px - 0.6)
    m.shade(-0.3 * ramp(distance, 2 * radius_px + 1, radius_px))
    m.paint(color, mask, rough=0.45, metal=0.8)
    m.height_mm += height_mm * dome(radius_px + 0.5 - distance, radius_px)
    return mask


def from_corners(pieces: Pieces, inset_px: float) -> Array:
    """The distance to a point just inside each corner."""
    return length(np.abs(pieces.x) - pieces.half_width + inset_px, np.abs(pieces.y) - pieces.half_height + inset_px)


def plating(m: TextureBuilder, pieces: Pieces, *, rough: float = 0.45, metal: float = 0, seam_px: float = 1) -> None:
    """Needs `panel`."""
    m.paint("panel", rough=rough, metal=metal)
    m.shade(0.05 * pieces.tones() + 0.02 * pieces.tilt() - 0.65 * ramp(pieces.edge, seam_px + 0.6, seam_px - 0.6))
    m.roughness += 0.07 * pieces.each()
    m.height_mm += ramp(pieces.edge, seam_px - 0.5, seam_px + 2.5) * (6 + 1.5 * pieces.each() + 0.8 * pieces.tilt())


def scuff(m: TextureBuilder, amount: float) -> None:
    """Needs `steel`. Paint leaves whatever stands proud, and grime gathers beside it."""
    proud, breakup = m.height_mm - blur(m.height_mm, 2), m.noise(9, 260, 0.8)
    bare = step(ramp(proud, 0.1, 1.2) * 2.1 + breakup, 3.3 - 1.4 * amount, 3.7 - 1.4 * amount)
    m.paint("steel", np.maximum(0.85 * bare, 0.6 * amount * weathering.scratches(m, 130)), rough=0.35, metal=0.9)
    hollow = blur(ramp(proud, -0.1, -1.5), 4)
    m.shade(-amount * (0.6 * hollow * ramp(breakup, 1.5, -1.5) + 0.12 * weathering.runs(m, hollow)))
    weathering.mottle(m, 0.04 * amount)
    m.roughness += 0.03 * breakup


def lamp(m: TextureBuilder, inside: Array, color: str = "light", halo_px: float = 5) -> None:
    """A light wherever the distance `inside` is positive, which spills onto what is round it."""
    mask = ramp(inside, -0.6, 0.6)
    m.shade(-0.5 * ramp(inside, -3, -1.8))
    m.paint(color, mask, rough=0.25, metal=0)
    m.level(blur(m.height_mm, 2) - 1, mask)
    m.emit(color, np.maximum(mask * (0.8 + 0.2 * ramp(inside, 0, 3)), 0.7 * blur(mask, halo_px)))
