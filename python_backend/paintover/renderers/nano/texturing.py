"""Reads materials by position, so that they cannot swim.

A surface is projected along the nearest of 26 directions: a cube's faces, edges and corners. That stretches a texture
by an eighth at most, and unlike the exact normal it does not change with noise in the depth.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.core.shaders.maths import Vec, bilinear_weights, blended, ramp, unpacked
from paintover.core.shaders.pixels import Pixels, Wide
from paintover.renderers.nano.gbuffer import SPACE_SHIFT
from paintover.renderers.nano.surface import Surface, in_world, world_position
from paintover.renderers.nano.texture_atlas import MAX_SLOPE, METAL, SIDE_SHIFT, STOCHASTIC, WEATHERED
from paintover.styles.materials.choosing import FACING_LIMITS, Facing

NOISE_SIDE, NOISE_M = 256, 32.0
TURN_AT = 0.452
"""The tangent at which the next direction takes over: 24.3 degrees, at which no level is built."""

_EXPONENT, _MANTISSA, _ONE = 0x7F800000, 0x7FFFFF, 0x3F800000
_VARIANTS = 9.0


@cache
def noise_table() -> Array:
    """A tile of smooth noise, as words: broad stains, patches that each offset a tile, blotches, and clouds."""
    rng, along = np.random.default_rng(5), np.fft.fftfreq(NOISE_SIDE, 1 / NOISE_SIDE)
    cycles = np.hypot(*np.meshgrid(along, along))
    planes = []
    for lowest, highest, falloff in ((3, 30, 1.2), (3, 100, 1.7), (14, 70, 0.9), (3, 90, 1.75)):
        amplitude = (cycles >= lowest) * np.exp(-((cycles / highest) ** 2)) / np.maximum(cycles, 1) ** falloff
        plane = np.fft.ifft2(np.fft.fft2(rng.normal(size=cycles.shape)) * amplitude).real
        planes.append(127.5 + 42 * plane / plane.std())
    tile = cv2.copyMakeBorder(np.dstack(planes).clip(0, 255).astype(np.uint8), 0, 1, 0, 1, cv2.BORDER_WRAP)
    return np.asarray(tile).view(np.int32).ravel()


def noise_at(px: Pixels, u: Wide, v: Wide) -> list[Wide]:
    """The four noises, from 0 to 1. They repeat where `u` or `v` grows by 1."""
    x, y = u * float(NOISE_SIDE), v * float(NOISE_SIDE)
    left, top = x.floor(), y.floor()
    at = (top.int() & NOISE_SIDE - 1) * (NOISE_SIDE + 1) + (left.int() & NOISE_SIDE - 1)
    words = [*px.gather("noise", at, 2), *px.gather("noise", at + NOISE_SIDE + 1, 2)]
    return blended(words, bilinear_weights(x - left, y - top, at * 0 + 256))


def projection_axes(normal: Vec) -> tuple[Vec, Vec]:
    """The directions in which `u` and `v` grow: along a wall and up it, or on a floor east and south."""
    limit = normal.map(lambda part: part.abs()).greatest() * TURN_AT
    snapped = normal.map(lambda part: (part > limit).float() - (0.0 - part > limit).float())
    # Opposite faces share their axes, as they do under any triplanar material.
    sign = snapped.z.where(snapped.z.abs() > 0.5, 0.0 - snapped.x)
    outwards = snapped.x * snapped.x + snapped.z * snapped.z
    level, per_outwards = outwards < 0.5, (outwards * 0.0 + 0.70710678).where(outwards > 1.5, 1.0)
    x, z, slants = snapped.x * per_outwards, snapped.z * per_outwards, snapped.y.abs() > 0.5
    along = Vec((z * sign).where(outwards > 0.5, 1.0), limit * 0.0, 0.0 - x * sign)
    rise = per_outwards * 0.0 + (1.0 + (0.70710678 - 1.0) * slants.float())
    lean = snapped.y * -0.70710678
    return along, Vec(x * lean, rise.where(outwards > 0.5, 0.0), z * lean + level.float())


@dataclass(frozen=True)
class Texel:
    """`color` is sRGB, and `bump` is what relief adds to the normal, in the camera's space.

    `stain` and `blotch` are noise about 0, and `height` is about 0 too.
    """

    color: Vec
    glow: Wide
    bump: Vec
    roughness: Wide
    height: Wide
    stain: Wide
    blotch: Wide
    weathered: Wide
    metal: Wide

    @property
    def emitted(self) -> Vec:
        return self.color * (self.glow / self.color.greatest().clamp(min=self.glow).clamp(min=0.01))


def texel_at(px: Pixels, surface: Surface, word: Wide, label: Wide, blur: Wide | float) -> Texel:
    """`word` is the G-buffer's `surface`, `label` the class, and `blur` the width to average over, in pixels."""

    def moved() -> list[Wide]:
        rows = [px.gather("spaces", (word >> SPACE_SHIFT) * 12 + 4 * i, 4) for i in range(3)]
        return [*(surface.position.dot(r[:3]) + r[3] for r in rows), *(surface.normal.dot(r[:3]) for r in rows)]

    placed = px.when(word >> SPACE_SHIFT > 0, moved, [*world_position(px, surface), *in_world(px, surface.normal)])
    position, normal = Vec(*placed[:3]), Vec(*placed[3:])
    along, up = projection_axes(normal)
    u_m, v_m = position.dot(along), position.dot(up)
    facing = sum(((normal.y < limit).int() for limit in FACING_LIMITS), word * 0)
    part = word & 0xFFFF
    [row] = px.when(part > 0, lambda: px.gather("row_of_part", part, 1), [part])
    start, *scales, flags = px.gather("materials", (row.where(row > 0, label) * len(Facing) + facing) * 4, 4)
    u_scale, v_scale = map(px.as_floats, scales)

    # Between the pixel's two widths on the surface: the longer would blur floors, and the shorter make them shimmer.
    root = surface.facing.clamp(min=0.01).sqrt()
    footprint_m = surface.pixel_m * blur / (root * root.sqrt())
    across = (position.x + position.y + position.z) * 0.125  # So that parallel walls differ.
    shift = px.uniform("variation")
    stain, patch, blotch, _ = noise_at(px, (u_m + across) * (1 / NOISE_M) + shift, v_m * (1 / NOISE_M) + shift * 7.0)
    # Patches with ragged borders each offset the tile, which hides its repeat with no second lookup.
    variant = (patch * _VARIANTS).floor().where((flags & STOCHASTIC) > 0, 0.0)
    u, v = u_m * u_scale + variant * 0.381, variant * 0.617 - v_m * v_scale
    colors, relief = _trilinear(
        px, start, flags, u - u.floor(), v - v.floor(), footprint_m * u_scale.clamp(min=v_scale)
    )

    bump = along * (relief[0] * (2 * MAX_SLOPE) - MAX_SLOPE) + up * (relief[1] * (2 * MAX_SLOPE) - MAX_SLOPE)
    turned = Vec(*(bump.dot(px.uniform("world_from_camera", 3 * j + i) for j in range(3)) for i in range(3)))
    return Texel(
        Vec(*colors[:3]) * unpacked(flags) * (255 / 128), colors[3], turned, relief[2], relief[3] - 0.5,
        (stain - 0.5) * ramp(2.0, 0.5, footprint_m), (blotch - 0.5) * ramp(0.5, 0.15, footprint_m),
        ((flags & WEATHERED) > 0).float(), ((flags & METAL) > 0).float(),
    )  # fmt: skip


def _trilinear(
    px: Pixels, start: Wide, flags: Wide, u: Wide, v: Wide, footprint: Wide
) -> tuple[list[Wide], list[Wide]]:
    """The texel's first four bytes and its last four. `footprint` is in tiles."""
    finest = px.as_floats((((flags >> SIDE_SHIFT) & 15) << 23) + _ONE)
    wanted = px.as_ints((0.8 / footprint).clamp(min=1.0).clamp(max=finest * 0.999))
    coarser, finer_share = px.as_floats(wanted & _EXPONENT), (wanted & _MANTISSA) >> 15
    colors, relief, weights = [], [], []
    for side, share in ((coarser, 256 - finer_share), (coarser * 2.0, finer_share)):
        x, y, whole = u * side - 0.5, v * side - 0.5, side.int()
        left, top = x.floor(), y.floor()
        at = start + (whole * whole >> 1) + (whole << 2) + (top.int() & whole - 1) * (whole + 1)
        at = at + (left.int() & whole - 1)
        for row in (at, at + whole + 1):
            words = px.gather("texels", row << 1, 4)
            colors += words[::2]
            relief += words[1::2]
        weights += bilinear_weights(x - left, y - top, share)
    return blended(colors, weights), blended(relief, weights)
