"""Draws a frame's figures into a layer that the shader lights: in torch, or with a kernel that skips empty space."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from paintover.core.camera import lens_of
from paintover.core.frame import Array, Frame
from paintover.core.instructions import attackers
from paintover.core.kernels import f32, inline, kernel
from paintover.core.row_bands import in_bands
from paintover.core.simd_filtering import Four, blend
from paintover.renderers.nano.figures import COLOR, DENSITY, GRID, LIGHTING, Figures, Placement, placements
from paintover.renderers.nano.gbuffer import CX, CY, FX, FY, ORTHOGRAPHIC, GBuffer, on_device

_SAMPLES, _STEP, _NEAREST_M = 48, 0.06, 0.1
_ALPHA, _UP, _SUN, _DEPTH, _RAY_FIELDS = 3, 4, 5, 6, 8
"""What a ray has after its colour. All are multiplied by its alpha."""


class FigureLayer:
    """`words` is 2 x H x W, as `figures.COLOR` and `figures.LIGHTING` say."""

    def __init__(self, size: tuple[int, int], device: torch.device, *, in_torch: bool) -> None:
        self.words, self._in_torch = torch.zeros((2, *size[::-1]), dtype=torch.int32, device=device), in_torch
        self._drawn = slice(0, 0)

    def draw(self, frame: Frame, gbuffer: GBuffer, figures: Figures) -> None:
        self.words[COLOR, self._drawn] = 0
        placed, attacking, device = placements(frame), attackers(frame), self.words.device
        self._drawn = slice(min((p.low[1] for p in placed), default=0), max((p.high[1] for p in placed), default=0))
        ids = np.zeros(frame.size[::-1], np.uint32) if frame.instances is None else frame.instances
        lens, field = lens_of(gbuffer.camera), gbuffer.images["field"][0]
        ids_on_device = on_device(ids, device) if placed and self._in_torch else field
        for each in placed:
            volumes, at = figures.volume_for(each, attacks=each.id in attacking)
            if self._in_torch:
                table = np.concatenate([volumes.table[at], volumes.normals[at, :, :3]], axis=1)
                _draw_in_torch(torch.from_numpy(table).to(device), each, lens, field, ids_on_device, self.words)
                continue
            tables = (
                volumes.density[at],
                volumes.colors[at],
                volumes.normals[at],
                volumes.clearance[at],
                volumes.bounds[at],
            )
            light = each.proxy_color, each.up, each.sun, each.lighting
            view, (width, height) = (lens, field.numpy(), ids, each.id), (each.high - each.low).tolist()
            # A figure has no detail finer than a voxel, so a near one needs no ray for every pixel.
            voxel_px = max(width, height) / max(GRID)
            step = 1 if voxel_px < 2 else max(2, int(voxel_px / 2.2))
            draw = partial(_draw, *tables, each.local, each.low, each.high, *view, *light, self.words.numpy(), step)
            in_bands(draw, (height - 1) // step + 1, 8 * width // step, torch.get_num_threads())


def ray_spans(placed: Placement, lens: Array, farthest_m: Tensor) -> tuple[Tensor, Tensor]:
    """Where each pixel of its box enters and leaves the volume (rows x columns x 3). They coincide on a miss."""
    local, device = torch.from_numpy(placed.local).to(farthest_m.device), farthest_m.device
    x, y = (
        (torch.arange(placed.low[i], placed.high[i], device=device) + 0.5 - float(lens[centre])) / float(lens[focal])
        for i, (centre, focal) in enumerate(((CX, FX), (CY, FY)))
    )
    across = x[None, :, None] * local[:, 0] + y[:, None, None] * local[:, 1]
    origin, direction = (
        local[:, 3] + across * float(lens[ORTHOGRAPHIC]),
        local[:, 2] + across * float(1 - lens[ORTHOGRAPHIC]),
    )
    per = 1 / direction.where(direction.abs() > 1e-9, 1e-9)
    first, second = (-1 - origin) * per, (1 - origin) * per
    enter = first.minimum(second).amax(2).clamp(_NEAREST_M, 1e6)
    leave = first.maximum(second).amin(2).minimum(farthest_m).maximum(enter)
    return origin + enter[..., None] * direction, origin + leave[..., None] * direction


def render_rays(volume: Tensor, entry: Tensor, leave: Tensor, jitter: Tensor | float = 0.5) -> tuple[Tensor, Tensor]:
    """What N rays gather of a volume's features after its density (VOXELS x F), and their coverage."""
    along = (torch.arange(_SAMPLES, device=entry.device) + jitter) / _SAMPLES
    points = (entry[:, None] + along[..., None] * (leave - entry)[:, None]).clamp(-1, 1).flip(-1)
    read = functional.grid_sample(volume.T.reshape(1, -1, *GRID), points[None, None], align_corners=True)[0, :, 0]
    # The leak lets a voxel that has emptied fill again.
    density = functional.leaky_relu(read[0], 0.02)
    density = density + (density.relu() - density).detach()
    thickness = DENSITY * density * (leave - entry).norm(dim=1, keepdim=True) / _SAMPLES
    weights = torch.exp(thickness - thickness.cumsum(1)) * (1 - torch.exp(-thickness))
    return (weights * read[1:]).sum(-1).T, weights.sum(1)


def _draw_in_torch(volume: Tensor, placed: Placement, lens: Array, field: Tensor, ids: Tensor, words: Tensor) -> None:
    box = np.s_[placed.low[1] : placed.high[1], placed.low[0] : placed.high[0]]
    depth, own = -field[box] if lens[ORTHOGRAPHIC] else 1 / field[box], int(np.uint32(placed.id).view(np.int32))
    entry, leave = ray_spans(placed, lens, depth.where(ids[box] != own, 1e9))
    gathered, alpha = render_rays(volume, entry.flatten(0, 1), leave.flatten(0, 1))
    proxy_color, up, sun = (torch.from_numpy(x).to(words.device) for x in (placed.proxy_color, placed.up, placed.sun))
    fresh = torch.cat([gathered[:, :3] + gathered[:, 3:4] * proxy_color, alpha[:, None]], dim=1)
    normal = functional.normalize(gathered[:, 4:], dim=1, eps=1e-4)

    shifts, before = torch.arange(0, 32, 8, device=words.device, dtype=torch.int32), words[COLOR][box].flatten()
    behind = (before[:, None] >> shifts & 255) * (1 - alpha[:, None])
    color = ((255 * fresh + behind + 0.5).clamp(0, 255).int() << shifts).sum(1, dtype=torch.int32)
    lighting = (127.5 * (normal @ up) + 128).int().clamp(0, 255) | (255 * (normal @ sun).clamp(0, 1)).int() << 8
    in_front = (255 * alpha >= behind[:, 3]).view(depth.shape)
    words[LIGHTING][box] = (lighting | placed.lighting).view(depth.shape).where(in_front, words[LIGHTING][box])
    words[COLOR][box] = color.view(depth.shape)


@kernel
def _draw(
    density: Array, colors: Array, normals: Array, clearance: Array, bounds: Array, local: Array, low: Array,
    high: Array, lens: Array, field: Array, ids: Array, own: int, proxy_color: Array, up: Array, sun: Array,
    lighting: int, words: Array, step: int, top: int, bottom: int,
) -> None:  # fmt: skip
    """Rows `top` to `bottom` of a grid of rays that are `step` pixels apart. Pixels between them are interpolated."""
    flat, one, spare = lens[ORTHOGRAPHIC], f32(1), int(step > 1)
    columns = (high[0] - low[0] - 1) // step + 1
    rays = np.zeros((bottom - top + 1, columns + 1, _RAY_FIELDS), np.float32)
    for j in range(bottom - top + spare):
        y = low[1] + (top + j) * step
        b = (f32(y) + f32(0.5) - lens[CY]) / lens[FY]
        for i in range(columns + spare):
            x, enter, leave = low[0] + i * step, f32(_NEAREST_M), f32(1e9)
            a = (f32(x) + f32(0.5) - lens[CX]) / lens[FX]
            if step == 1 and ids[y, x] != own:
                leave = -field[y, x] if flat else one / field[y, x]
            x0, dx, enter, leave = _slab(local, bounds, 0, a, b, flat, enter, leave)
            y0, dy, enter, leave = _slab(local, bounds, 1, a, b, flat, enter, leave)
            z0, dz, enter, leave = _slab(local, bounds, 2, a, b, flat, enter, leave)
            if leave > enter:
                entry, reach, ray = (x0 + enter * dx, y0 + enter * dy, z0 + enter * dz), leave - enter, rays[j, i]
                span = reach * dx, reach * dy, reach * dz
                rgbs, (nx, ny, nz), alpha, hit = _march(density, colors, normals, clearance, entry, span)
                unit = alpha / max(np.sqrt(nx * nx + ny * ny + nz * nz), f32(1e-4))
                for c in range(3):
                    ray[c] = rgbs[c] + rgbs[3] * proxy_color[c]
                ray[_ALPHA], ray[_DEPTH] = alpha, alpha * (enter + hit * reach)
                ray[_UP] = (nx * up[0] + ny * up[1] + nz * up[2]) * unit
                ray[_SUN] = (nx * sun[0] + ny * sun[1] + nz * sun[2]) * unit
    quads, per_step = rays.reshape(-1, 4), one / f32(step)
    for j in range(bottom - top):
        for i in range(columns):
            right, below = i + spare, j + spare
            if rays[j, i, _ALPHA] + rays[j, right, _ALPHA] + rays[below, i, _ALPHA] + rays[below, right, _ALPHA] == 0:
                continue
            left, upper = low[0] + i * step, low[1] + (top + j) * step
            first, lower = 2 * (j * (columns + 1) + i), 2 * (below * (columns + 1) + i)
            for y in range(upper, min(upper + step, high[1])):
                for x in range(left, min(left + step, high[0])):
                    across, down = f32(x - left) * per_step, f32(y - upper) * per_step
                    weights = (one - across) * (one - down), across * (one - down), (one - across) * down, across * down
                    p, q, r, s = first, first + 2 * spare, lower, lower + 2 * spare
                    rgba, rest = (
                        blend(quads, (p, q, r, s), weights),
                        blend(quads, (p + 1, q + 1, r + 1, s + 1), weights),
                    )
                    scenery = -field[y, x] if flat else one / field[y, x]
                    if rgba[3] > 0 and (ids[y, x] == own or rest[2] <= scenery * rgba[3]):
                        _lay(rgba, rest[0], rest[1], lighting, words, y, x)


@inline
def _lay(rgba: Four, up: float, sun: float, lighting: int, words: Array, y: int, x: int) -> None:
    before, word, clear = words[COLOR, y, x], np.int64(0), f32(1) - rgba[3]
    for c in range(4):
        value = f32(255) * rgba[c] + f32(before >> 8 * c & 255) * clear + f32(0.5)
        word |= np.int64(min(max(value, f32(0)), f32(255))) << 8 * c
    words[COLOR, y, x] = word
    if f32(255) * rgba[3] >= f32(before >> 24 & 255) * clear:
        rise, facing = up / rgba[3], min(max(sun / rgba[3], f32(0)), f32(1))
        words[LIGHTING, y, x] = min(int(f32(127.5) * rise + f32(128)), 255) | int(f32(255) * facing) << 8 | lighting


@inline
def _slab(
    local: Array, bounds: Array, axis: int, a: float, b: float, flat: float, enter: float, leave: float
) -> tuple[float, float, float, float]:
    """The ray's origin and direction along one axis, and the depths between which it is still inside."""
    across = local[axis, 0] * a + local[axis, 1] * b
    origin, direction = local[axis, 3] + across * flat, local[axis, 2] + across * (f32(1) - flat)
    per = f32(1) / (direction if abs(direction) > f32(1e-9) else f32(1e-9))
    first, second = (bounds[axis, 0] - origin) * per, (bounds[axis, 1] - origin) * per
    return origin, direction, max(enter, min(first, second)), min(leave, max(first, second))


@inline
def _exp_of_minus(x: float) -> float:
    """Within 0.015, at a tenth of the cost."""
    return f32(1) / (f32(1) + x * (f32(1) + x * (f32(0.45) + x * f32(0.26))))


Three = tuple[float, float, float]


@inline
def _march(
    density: Array, colors: Array, normals: Array, clearance: Array, entry: Three, span: Three
) -> tuple[Four, Three, float, float]:
    """Colour and share of the proxy's, normal, alpha, and how far along the ray the figure is."""
    sx, sy, sz = f32((GRID[0] - 1.001) / 2), f32((GRID[1] - 1.001) / 2), f32((GRID[2] - 1.001) / 2)
    one, next_y, next_x, (x0, y0, z0), (dx, dy, dz) = f32(1), GRID[2], GRID[1] * GRID[2], entry, span
    length = np.sqrt(dx * dx + dy * dy + dz * dz)
    per = one / np.floor(length / f32(_STEP) + one)
    steps_per_cell = one / (per * max(abs(dx) * sx, abs(dy) * sy, abs(dz) * sz, f32(1e-3)))
    t, transmittance = f32(0.5) * per, one
    red = green = blue = share = nx = ny = nz = hit = f32(0)
    while t < 1 and transmittance > f32(0.02):
        x, y, z = (x0 + t * dx + one) * sx, (y0 + t * dy + one) * sy, (z0 + t * dz + one) * sz
        i, j, k = min(max(int(x), 0), GRID[0] - 2), min(max(int(y), 0), GRID[1] - 2), min(max(int(z), 0), GRID[2] - 2)
        cell = i * next_x + j * next_y + k
        free = clearance[np.uint32(cell)]
        if free > 0:
            t += per * np.floor(f32(free - 1) * steps_per_cell + one)
            continue
        fx, fy, fz = x - f32(i), y - f32(j), z - f32(k)
        a, b, c, d = (one - fy) * (one - fz), (one - fy) * fz, fy * (one - fz), fy * fz
        amount = f32(0)
        for at, part in ((cell, one - fx), (cell + next_x, fx)):
            near, far = np.int64(np.uint32(at)), np.int64(np.uint32(at + next_y))
            amount += part * (a * density[near] + b * density[near + 1] + c * density[far] + d * density[far + 1])
        if amount > 0:
            weight = transmittance * (one - _exp_of_minus(f32(DENSITY) * amount * length * per))
            for at, part in ((cell, weight * (one - fx)), (cell + next_x, weight * fx)):
                corners = at, at + 1, at + next_y, at + next_y + 1
                f0, f1, f2, f3 = blend(colors, corners, (a, b, c, d))
                red, green, blue, share = red + part * f0, green + part * f1, blue + part * f2, share + part * f3
                f0, f1, f2, _ = blend(normals, corners, (a, b, c, d))
                nx, ny, nz = nx + part * f0, ny + part * f1, nz + part * f2
            hit, transmittance = hit + weight * t, transmittance - weight
        t += per
    whole = one / (one - transmittance) if transmittance <= f32(0.02) else one
    color, alpha = (red * whole, green * whole, blue * whole, share * whole), one - transmittance
    return color, (nx, ny, nz), alpha * whole, hit / max(alpha, f32(1e-6))
