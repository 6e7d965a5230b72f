"""The model's learned figures: small volumes of features, read along each pixel's ray in the entity's own space.

Reading them in local coordinates is what lets a figure turn and walk while its capsule stays the same.
A voxel holds density, a colour, and how much of the proxy colour is added to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from paintover.core.camera import lens_of, project
from paintover.core.frame import PROXY_COLORS, Array, Camera, Entity
from paintover.core.kernels import f32, kernel
from paintover.core.simd_filtering import blend
from paintover.core.surfaces import STRIDE_M
from paintover.renderers.nano.geometry import CX, CY, FX, FY, ORTHO

POSES = 10
GRID = (24, 44, 24)
VOXELS, FEATURES = GRID[0] * GRID[1] * GRID[2], 5
VOLUMES = POSES + 3
DENSITY = 30.0
# A figure may reach past its proxy: this is its volume's size as a multiple of the entity's.
_MARGINS = {"character": (1.2, 1.06, 1.5), "vehicle": (1.06, 1.08, 1.04), "pickup": (1.1, 1.1, 1.1)}
_STEP, _FAINTEST = 0.06, 0.02


def has_figure(entity: Entity) -> bool:
    return entity.kind in _MARGINS


def extent_of(entity: Entity) -> Array:
    """The size of its volume, in metres."""
    return np.asarray(np.multiply(entity.size_m, _MARGINS[entity.kind]))


def volume_of(entity: Entity) -> int:
    if entity.kind != "character":
        return POSES + (1 if entity.kind == "vehicle" else 2)
    return round(entity.travelled_m / STRIDE_M * POSES) % POSES if entity.travelled_m else POSES


def proxy_color_of(entity: Entity) -> Array:
    named = PROXY_COLORS.get(entity.color)
    return np.array(named or [byte / 255 for byte in bytes.fromhex(entity.color[1:])], np.float32)


@dataclass(frozen=True, eq=False)
class Rays:
    """The pixels that look into one entity's volume: N x 2 (row, column), and N x 6 (entry, exit) within -1 to 1.

    `proxy_color` is the entity's proxy colour.
    """

    id: int
    volume: int
    proxy_color: Array
    pixels: Array
    spans: Array


FigureKey = tuple[int, ...]
"""A kind (0 character, 1 vehicle, 2 pickup) and a proxy colour's three bytes."""


def figure_key(rays: Rays) -> FigureKey:
    return max(rays.volume - POSES, 0), *(round(255 * share) for share in rays.proxy_color.tolist())


@dataclass(frozen=True, eq=False)
class CustomFigures:
    """`figures` has a volume for each key."""

    figure_keys: list[FigureKey]
    figures: "Figures"


def cast(entities: list[Entity], camera: Camera, depth: Array, instances: Array) -> Iterator[Rays]:
    """Rays for each entity in view, farthest first. `depth` is the scenery's, which hides what lies behind it."""
    if not entities:
        return
    height, width = depth.shape
    sizes = np.array([(*extent_of(e) / 2, 1) for e in entities])
    poses = np.linalg.inv(camera.world_from_camera) @ np.array([e.world_from_entity for e in entities]) * sizes[:, None]
    corners = poses[:, :3] @ np.array([(*(2 * np.array(c) - 1), 1) for c in np.ndindex(2, 2, 2)]).T
    screen = project(camera, corners.transpose(0, 2, 1), 0.02)
    low = np.floor(screen.min(axis=1)).clip(0, (width, height)).astype(np.int64)
    high = np.ceil(screen.max(axis=1)).clip(0, (width, height)).astype(np.int64)
    seen = np.flatnonzero((high > low).all(axis=1) & (corners[:, 2].max(axis=1) > 0))
    lens = lens_of(camera)
    for i in seen[np.argsort(-poses[seen, 2, 3])]:
        entity, local = entities[i], np.linalg.inv(poses[i])[:3]
        if entity.kind == "vehicle":  # The grid's long axis goes along the vehicle.
            local = local[[0, 2, 1]]
        pixels, spans = _intersect(local.astype(np.float32), lens, low[i], high[i], depth, instances, entity.id)
        if len(pixels):
            yield Rays(entity.id, volume_of(entity), proxy_color_of(entity), pixels, spans)


@kernel
def _intersect(
    local: Array, lens: Array, low: Array, high: Array, depth: Array, instances: Array, own: int
) -> tuple[Array, Array]:
    most = (high[0] - low[0]) * (high[1] - low[1])
    pixels, spans, count = np.empty((most, 2), np.int32), np.empty((most, 6), np.float32), 0
    origin, direction = np.empty(3, np.float32), np.empty(3, np.float32)
    for y in range(low[1], high[1]):
        for x in range(low[0], high[0]):
            a, b = (x + 0.5 - lens[CX]) / lens[FX], (y + 0.5 - lens[CY]) / lens[FY]
            enter, leave = 0.1, 1e9 if instances[y, x] == own else min(depth[y, x], 1e9)
            for k in range(3):
                across = local[k, 0] * a + local[k, 1] * b
                origin[k] = local[k, 3] + (across if lens[ORTHO] > 0 else 0)
                direction[k] = local[k, 2] + (0 if lens[ORTHO] > 0 else across)
                per = 1 / (direction[k] if abs(direction[k]) > 1e-9 else 1e-9)
                first, second = (-1 - origin[k]) * per, (1 - origin[k]) * per
                enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
            if leave > enter:
                pixels[count, 0], pixels[count, 1] = y, x
                for k in range(3):
                    spans[count, k] = origin[k] + enter * direction[k]
                    spans[count, 3 + k] = origin[k] + leave * direction[k]
                count += 1
    return pixels[:count], spans[:count]


def _dilated(cells: Array, *, both_ways: bool) -> Array:
    """Dilate each volume by one cell along every axis: towards lower indices, or both ways."""
    for axis in (1, 2, 3):
        before, cells = cells.swapaxes(0, axis), cells.copy()
        cells.swapaxes(0, axis)[:-1] |= before[1:]
        if both_ways:
            cells.swapaxes(0, axis)[1:] |= before[:-1]
    return cells


class Figures:
    """Draws entities from a table of volumes x GRID x FEATURES, or as their custom figures."""

    def __init__(self, table: Array, custom: CustomFigures | None = None) -> None:
        volumes, self._custom = table.astype(np.float32).reshape(-1, VOXELS, FEATURES), custom
        self._density, self._colors = volumes[..., 0].copy(), volumes[..., 1:].copy()
        # For each cell, how many cells a ray can cross from it without meeting anything.
        near = _dilated((self._density > _FAINTEST).reshape(-1, *GRID), both_ways=False)
        clearance = np.zeros(near.shape, np.uint8)
        for _ in range(6):
            clearance, near = clearance + ~near, _dilated(near, both_ways=True)
        self._clearance = clearance.reshape(-1, VOXELS)

    def has_custom(self, rays: Rays) -> bool:
        return self._custom is not None and figure_key(rays) in self._custom.figure_keys

    def draw(self, rays: Rays, figure: Array, local: Array) -> None:
        """Lay one entity over `figure` (premultiplied RGBA planes), and put its coordinates in half-size `local`."""
        if self._custom and self.has_custom(rays):
            self._custom.figures.draw(
                replace(rays, volume=self._custom.figure_keys.index(figure_key(rays))), figure, local
            )
            return
        tables = self._density[rays.volume], self._colors[rays.volume], self._clearance[rays.volume]
        _march(*tables, rays.pixels, rays.spans, rays.proxy_color, figure, local)


class PosedFigures:
    """Draws the entities with these `ids` from other figures."""

    def __init__(self, default: Figures, posed_figures: Figures, ids: frozenset[int]) -> None:
        self._default, self._posed_figures, self._ids = default, posed_figures, ids

    def draw(self, rays: Rays, figure: Array, local: Array) -> None:
        posed = rays.id in self._ids and not self._default.has_custom(rays)
        (self._posed_figures if posed else self._default).draw(rays, figure, local)


@kernel
def _march(
    density: Array,
    colors: Array,
    clearance: Array,
    pixels: Array,
    spans: Array,
    proxy_color: Array,
    figure: Array,
    local: Array,
) -> None:
    sx, sy, sz = f32((GRID[0] - 1.001) / 2), f32((GRID[1] - 1.001) / 2), f32((GRID[2] - 1.001) / 2)
    one, next_y, next_x = f32(1), GRID[2], GRID[1] * GRID[2]
    for n in range(len(pixels)):
        x0, y0, z0 = spans[n, 0], spans[n, 1], spans[n, 2]
        dx, dy, dz = spans[n, 3] - x0, spans[n, 4] - y0, spans[n, 5] - z0
        length = np.sqrt(dx * dx + dy * dy + dz * dz)
        per = one / np.floor(length / f32(_STEP) + one)
        steps_per_cell = one / (per * max(abs(dx) * sx, abs(dy) * sy, abs(dz) * sz, f32(1e-3)))
        t, transmittance = f32(0.5) * per, one
        red = green = blue = share = hit = f32(0)
        while t < 1 and transmittance > 0.02:
            x, y, z = (x0 + t * dx + one) * sx, (y0 + t * dy + one) * sy, (z0 + t * dz + one) * sz
            i, j, k = (
                min(max(int(x), 0), GRID[0] - 2),
                min(max(int(y), 0), GRID[1] - 2),
                min(max(int(z), 0), GRID[2] - 2),
            )
            cell = i * next_x + j * next_y + k
            free = clearance[cell]
            if free > 0:
                t += per * np.floor(f32(free - 1) * steps_per_cell + one)
                continue
            fx, fy, fz = x - f32(i), y - f32(j), z - f32(k)
            a, b, c, d = (one - fy) * (one - fz), (one - fy) * fz, fy * (one - fz), fy * fz
            near, far = cell, cell + next_x
            low = (
                a * density[near] + b * density[near + 1] + c * density[near + next_y] + d * density[near + next_y + 1]
            )
            high = a * density[far] + b * density[far + 1] + c * density[far + next_y] + d * density[far + next_y + 1]
            amount = low + fx * (high - low)
            if amount > 0:
                weight = transmittance * (one - np.exp(-f32(DENSITY) * amount * length * per))
                for at, part in ((near, weight * (one - fx)), (far, weight * fx)):
                    f0, f1, f2, f3 = blend(colors, (at, at + 1, at + next_y, at + next_y + 1), (a, b, c, d))
                    red, green, blue, share = red + part * f0, green + part * f1, blue + part * f2, share + part * f3
                hit, transmittance = hit + weight * t, transmittance - weight
            t += per
        if transmittance == 1:
            continue
        row, column = pixels[n, 0], pixels[n, 1]
        for f, value in enumerate(
            (
                red + share * proxy_color[0],
                green + share * proxy_color[1],
                blue + share * proxy_color[2],
                f32(1) - transmittance,
            )
        ):
            figure[f, row, column] = value + transmittance * figure[f, row, column]
        if transmittance < 0.5 and row % 2 == 0 and column % 2 == 0:
            hit /= 1 - transmittance
            local[0, row // 2, column // 2] = x0 + hit * dx
            local[1, row // 2, column // 2] = y0 + hit * dy
            local[2, row // 2, column // 2] = z0 + hit * dz
