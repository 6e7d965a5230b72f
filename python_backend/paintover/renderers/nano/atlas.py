"""The model's learned surface patterns, looked up by world position so that they stay on their surface.

A table has a TEXELS x TEXELS tile of four features for each surface, and one more tile of broad stains. The first
three features start as colours. Far surfaces read averaged levels, so they do not shimmer.
"""

import numpy as np
import torch
from torch.nn import functional

from paintover.core.frame import Array
from paintover.core.kernels import f32, inline, kernel
from paintover.core.simd_filtering import blend
from paintover.core.surfaces import WEATHERING_TILES, Surface

TEXELS, FEATURES = 128, 4
TILES = len(Surface) + 1
ROWS = TILES * TEXELS**2
_LEVELS = 8
_STARTS = np.cumsum([0] + [TILES * (TEXELS >> level) ** 2 for level in range(_LEVELS)])
_STAINS, _SKY = TILES - 1, int(Surface.SKY)


def pyramid(table: torch.Tensor) -> torch.Tensor:
    """The table (ROWS x FEATURES) followed by its averaged levels, down to one texel a tile."""
    levels = [table.view(TILES, TEXELS, TEXELS, FEATURES).permute(0, 3, 1, 2)]
    for _ in range(_LEVELS - 1):
        levels.append(functional.avg_pool2d(levels[-1], 2))
    return torch.cat([level.permute(0, 2, 3, 1).reshape(-1, FEATURES) for level in levels])


def mean_colors(levels: Array) -> Array:
    """Each surface's mean colour, from a pyramid, in the model's -1 to 1 range."""
    return np.asarray(levels[-TILES:-1, :3] + levels[-1, :3])


@inline
def _corners(tile: int, level: int, u: float, v: float) -> tuple[int, int, int, int, float, float]:
    """The four rows around a point, and the point's place between them."""
    side = TEXELS >> level
    x, y = u * f32(side) - f32(0.5), v * f32(side) - f32(0.5)
    left, top = np.floor(x), np.floor(y)
    x0, y0, wrap = int(left), int(top), side - 1
    upper = _STARTS[level] + (tile * side + (y0 & wrap)) * side
    lower = _STARTS[level] + (tile * side + ((y0 + 1) & wrap)) * side
    x0, x1 = x0 & wrap, (x0 + 1) & wrap
    return upper + x0, upper + x1, lower + x0, lower + x1, x - left, y - top


@inline
def _levels(footprint: float) -> tuple[int, float]:
    """The finer of the two levels to read, and the coarser one's share."""
    texels = min(max(footprint * f32(TEXELS), f32(1)), f32(TEXELS - 0.01))
    level = 0
    while texels >= 2:
        texels, level = texels * f32(0.5), level + 1
    return level, texels - f32(1)


@inline
def _layer(
    n: int, tile: int, level: int, coarser: float, u: float, v: float
) -> tuple[int, int, int, int, float, float, float]:
    """The corners and weight of a pixel's n-th lookup: two levels of its tile, then the stains."""
    if n < 2:
        a, b, c, d, fx, fy = _corners(tile, level + n, u, v)
        return a, b, c, d, fx, fy, coarser if n else f32(1) - coarser
    a, b, c, d, fx, fy = _corners(_STAINS, 1, u * f32(1 / WEATHERING_TILES), v * f32(1 / WEATHERING_TILES))
    return a, b, c, d, fx, fy, min((f32(_LEVELS - 1.01) - f32(level) - coarser) * f32(0.5), f32(1))


@kernel
def sample(levels: Array, surface: Array, place: Array, tint: Array, out: Array) -> None:
    """Write FEATURES x H x W into `out`. `tint` scales each surface's colour."""
    for y in range(surface.shape[0]):
        for x in range(surface.shape[1]):
            tile, u, v = surface[y, x], place[0, y, x], place[1, y, x]
            level, coarser = _levels(place[2, y, x])
            f0 = f1 = f2 = f3 = f32(0)
            for n in range(2 if tile == _SKY else 3):
                if n == 1 and coarser == 0:
                    continue
                a, b, c, d, fx, fy, weight = _layer(n, tile, level, coarser, u, v)
                low = weight * fy
                wd, wb = low * fx, (weight - low) * fx
                wc, wa = low - wd, weight - low - wb
                g0, g1, g2, g3 = blend(levels, (a, b, c, d), (wa, wb, wc, wd))
                f0, f1, f2, f3 = f0 + g0, f1 + g1, f2 + g2, f3 + g3
            out[0, y, x] = (f0 + f32(1)) * tint[tile, 0] - f32(1)
            out[1, y, x] = (f1 + f32(1)) * tint[tile, 1] - f32(1)
            out[2, y, x] = (f2 + f32(1)) * tint[tile, 2] - f32(1)
            out[3, y, x] = f3


@kernel
def scatter(gradient: Array, surface: Array, place: Array, tint: Array, levels: Array) -> None:
    """The adjoint of `sample`: add each pixel's gradient to the rows that it read."""
    for y in range(surface.shape[0]):
        for x in range(surface.shape[1]):
            tile, u, v = surface[y, x], place[0, y, x], place[1, y, x]
            level, coarser = _levels(place[2, y, x])
            for n in range(2 if tile == _SKY else 3):
                a, b, c, d, fx, fy, weight = _layer(n, tile, level, coarser, u, v)
                for f in range(FEATURES):
                    share = weight * gradient[f, y, x] * (tint[tile, f] if f < 3 else 1)
                    levels[a, f] += share * (1 - fx) * (1 - fy)
                    levels[b, f] += share * fx * (1 - fy)
                    levels[c, f] += share * (1 - fx) * fy
                    levels[d, f] += share * fx * fy
