"""Per-pixel facts about the static scene, worked out from depth, classes and the camera."""

import math

import numpy as np

from paintover.core.frame import Array, Class
from paintover.core.kernels import f32, inline, kernel
from paintover.core.surfaces import TILE_M, WEATHERING_TILES, Surface

PERIOD_M = TILE_M * WEATHERING_TILES
FAR_M = 5000.0
FX, FY, CX, CY, ORTHO = range(5)
"""The fields of the array that `lens_of` gives."""
NO_PATTERN = 99.0
"""A footprint so large that a surface shows only its mean colour."""

LEVEL, UPRIGHT = 0.92, 0.3
_S = Surface
# A row per class: its surface when level, sloping and upright.
_SURFACES = np.array(
    [
        (_S.PAVING, _S.ROCK, _S.WALL),
        (_S.SKY,) * 3,
        (_S.GROUND, _S.ROCK, _S.ROCK),
        (_S.PAVING, _S.PAVING, _S.STEP),
        (_S.PAVING, _S.WALL, _S.WALL),
        *[(s,) * 3 for s in (_S.ROOF, _S.WOOD, _S.FOLIAGE, _S.WATER, _S.WOOD, _S.WOOD, _S.WOOD, _S.GLOW)],
    ],
    np.uint8,
)
_SKY, _ROCK, _FOLIAGE, _STEP = int(_S.SKY), int(_S.ROCK), int(_S.FOLIAGE), int(_S.STEP)
_SKY_CLASS = int(Class.SKY)
_MAY_BE_STAIRS = np.isin(list(Class), (Class.UNLABELLED, Class.ROAD, Class.WALL))


@kernel
def fill_behind(proxy: Array, depth: Array, classes: Array, luma: Array) -> None:
    """Replace proxies, in place, by the scenery on either side: a figure is slimmer than its capsule."""
    height, width = proxy.shape
    for y in range(height):
        x = 0
        while x < width:
            if not proxy[y, x]:
                x += 1
                continue
            start = x
            while x < width and proxy[y, x]:
                x += 1
            # Colour is anti-aliased where ids are not, so the pixel next to a proxy is tainted by it.
            left = start - 2 if start > 1 and not proxy[y, start - 2] else start - 1
            right = x + 1 if x + 1 < width and not proxy[y, x + 1] else x
            if left < 0 and right >= width:
                for i in range(width):
                    classes[y, i] = 0
                continue
            if left < 0 or (right < width and depth[y, left] < min(0.9 * depth[y, start], 0.8 * depth[y, right])):
                left = right
            elif right >= width or depth[y, right] < min(0.9 * depth[y, x - 1], 0.8 * depth[y, left]):
                right = left
            a, b = 1 / min(depth[y, left], FAR_M), 1 / min(depth[y, right], FAR_M)
            joined = classes[y, left] == classes[y, right] and abs(a - b) < 0.3 * max(a, b) and min(a, b) > 1.5 / FAR_M
            for i in range(start, x):
                share = (i - left) / max(right - left, 1) if right > left else 0.0
                side = left if share < 0.5 else right
                depth[y, i] = 1 / (a + (b - a) * share) if joined else depth[y, side]
                classes[y, i] = classes[y, side]
                luma[y, i] = luma[y, left] + (luma[y, right] - luma[y, left]) * share if joined else luma[y, side]


@inline
def _slope(far_before: float, before: float, here: float, after: float, far_after: float) -> float:
    """The derivative on whichever side continues this pixel's plane."""
    return (
        here - before
        if abs(far_before - before - before + here) < abs(far_after - after - after + here)
        else after - here
    )


@kernel
def compute_normals(field: Array, lens: Array, normals: Array, edge: Array) -> None:
    """Camera-space normals (3 x H x W) and silhouette strength.

    `field` is linear across any plane (inverse depth, or minus depth when orthographic), padded by two pixels.
    """
    fx, fy, cx, cy, ortho = lens[FX], lens[FY], lens[CX] - f32(0.5), lens[CY] - f32(0.5), lens[ORTHO] > 0
    for y in range(edge.shape[0]):
        far_up, up, row, down, far_down = field[y], field[y + 1], field[y + 2], field[y + 3], field[y + 4]
        out_x, out_y, out_z, out_edge = normals[0, y], normals[1, y], normals[2, y], edge[y]
        for x in range(edge.shape[1]):
            here = row[x + 2]
            dx = _slope(row[x], row[x + 1], here, row[x + 3], row[x + 4])
            dy = _slope(far_up[x + 2], up[x + 2], here, down[x + 2], far_down[x + 2])
            nx, ny = -fx * dx, -fy * dy
            nz = f32(-1) if ortho else (f32(x) - cx) * dx + (f32(y) - cy) * dy - here
            scale = f32(1) / np.sqrt(nx * nx + ny * ny + nz * nz + f32(1e-30))
            out_x[x], out_y[x], out_z[x] = nx * scale, ny * scale, nz * scale
            bend = max(here + here - row[x + 1] - row[x + 3], here + here - up[x + 2] - down[x + 2], f32(0))
            bend *= fx if ortho else fx / here
            out_edge[x] = bend / (bend + f32(4))


@kernel
def compute_surfaces(
    depth: Array, classes: Array, normals: Array, lens: Array, pose: Array, sun: Array,
    surface: Array, place: Array, light: Array, heights: Array,
) -> None:  # fmt: skip
    """Fill `surface`, `place` (u and v in tiles, and a pixel's footprint in tiles), `light` (up, sun) and `heights`."""
    ortho = lens[ORTHO] > 0
    per_fx, per_fy, per_tile = f32(1) / lens[FX], f32(1) / lens[FY], f32(1 / TILE_M)
    r00, r01, r02, tx = pose[0, 0], pose[0, 1], pose[0, 2], pose[0, 3]
    r10, r11, r12, ty = pose[1, 0], pose[1, 1], pose[1, 2], pose[1, 3]
    r20, r21, r22, tz = pose[2, 0], pose[2, 1], pose[2, 2], pose[2, 3]
    for y in range(depth.shape[0]):
        b = (f32(y) + f32(0.5) - lens[CY]) * per_fy
        for x in range(depth.shape[1]):
            a, z = (f32(x) + f32(0.5) - lens[CX]) * per_fx, depth[y, x]
            ray_a, ray_b = (f32(0), f32(0)) if ortho else (a, b)
            unit = f32(1) / np.sqrt(ray_a * ray_a + ray_b * ray_b + f32(1))
            if z >= FAR_M or classes[y, x] == _SKY_CLASS:
                rise = (r10 * ray_a + r11 * ray_b + r12) * unit
                spread = f32(0.3) * unit / (max(rise, f32(0)) + f32(0.3))
                place[0, y, x] = (r00 * ray_a + r01 * ray_b + r02) * spread
                place[1, y, x] = (r20 * ray_a + r21 * ray_b + r22) * spread
                place[2, y, x] = 0 if rise > 0.05 else min(f32(0.05) - rise, f32(0.05)) ** 2 * f32(100)
                surface[y, x], light[0, y, x], light[1, y, x], heights[y, x] = _SKY, rise, 0, FAR_M
                continue
            reach = f32(1) if ortho else z
            px, py = a * reach, b * reach
            wx, wy = r00 * px + r01 * py + r02 * z + tx, r10 * px + r11 * py + r12 * z + ty
            wz = r20 * px + r21 * py + r22 * z + tz
            cx, cy, cz = normals[0, y, x], normals[1, y, x], normals[2, y, x]
            nx, ny, nz = r00 * cx + r01 * cy + r02 * cz, r10 * cx + r11 * cy + r12 * cz, r20 * cx + r21 * cy + r22 * cz
            kind = _SURFACES[classes[y, x], 0 if ny > LEVEL else 2 if abs(ny) < UPRIGHT else 1]
            if abs(ny) > (0.62 if kind in (_ROCK, _FOLIAGE) else LEVEL):
                u, v = wx, wz
            else:
                u, v = (wz if abs(nx) > f32(1.1) * abs(nz) else wx), wy
            facing = max(abs(cx * ray_a + cy * ray_b + cz) * unit, f32(0.02))
            place[0, y, x], place[1, y, x] = u * per_tile, v * per_tile
            place[2, y, x] = reach * per_fx * per_tile / np.sqrt(facing)
            surface[y, x], light[0, y, x], heights[y, x] = kind, ny, wy
            light[1, y, x] = max(nx * sun[0] + ny * sun[1] + nz * sun[2], f32(0))


@kernel
def mark_stairs(surface: Array, classes: Array, up: Array, heights: Array, place: Array, depth: Array) -> None:
    """Find flights in each column: short risers between level strips, and the narrow treads behind them.

    No class says "stairs", and a designer needs to tell them from floors and walls.
    """
    height, width = surface.shape
    for x in range(width):
        y, floor_y, tread_start, tread_end = height - 1, math.nan, -1, -1
        while y >= 0:
            if surface[y, x] == _SKY or not _MAY_BE_STAIRS[classes[y, x]] or up[y, x] <= LEVEL:
                y -= 1
                continue
            start, level = y, heights[y, x]
            while y >= 0 and up[y, x] > LEVEL and abs(heights[y, x] - level) < 0.04 and surface[y, x] != _SKY:
                y -= 1
            end = y + 1
            run = math.hypot(place[0, start, x] - place[0, end, x], place[1, start, x] - place[1, end, x]) * TILE_M
            if 0.08 < abs(level - floor_y) < 0.56 and run < 1.3 and _MAY_BE_STAIRS[classes[start, x]]:
                for i in range(end, start + 1):
                    surface[i, x] = _STEP
            if 0.08 < level - floor_y < 0.56 and tread_start >= 0:
                for i in range(start + 1, tread_end):
                    if _MAY_BE_STAIRS[classes[i, x]] and floor_y - 0.04 < heights[i, x] < level + 0.04:
                        surface[i, x] = _STEP
            floor_y, tread_start, tread_end = level, start, end
        _mark_risers(surface, classes, up, heights, depth, x)


@inline
def _mark_risers(surface: Array, classes: Array, up: Array, heights: Array, depth: Array, x: int) -> None:
    """Above eye level the treads are hidden, and a flight shows only as short upright strips, each behind the last."""
    y, stacked, first, top, reached = surface.shape[0] - 1, 0, 0, f32(0), f32(0)
    while y > 0:
        if abs(up[y, x]) >= UPRIGHT or not _MAY_BE_STAIRS[classes[y, x]] or surface[y, x] == _SKY:
            y -= 1
            continue
        start = y
        while y > 0 and abs(up[y - 1, x]) < UPRIGHT and abs(depth[y - 1, x] - depth[y, x]) < 0.1:
            y -= 1
        if heights[y, x] - heights[start, x] > 0.56:
            stacked = 0
        elif y < start:
            climb, behind = heights[y, x] - top, depth[start, x] - reached
            if stacked and 0.08 < climb < 0.6 and 0.1 < behind < 1.5:
                stacked += 1
            elif not (stacked and abs(behind) <= 0.1 and climb < 0.25):  # A nosing belongs to the step below it.
                stacked, first = 1, start
            top, reached = heights[y, x], depth[y, x]
            if stacked >= 3:
                for i in range(y, first + 1):
                    if _MAY_BE_STAIRS[classes[i, x]] and surface[i, x] != _SKY:
                        surface[i, x] = _STEP
        y -= 1
