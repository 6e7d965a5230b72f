"""Draws a frame's figures into a layer that the shader lights: in torch, or with a kernel that skips empty space."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from paintover.core.camera import lens_of
from paintover.core.frame import Array, Frame
from paintover.core.instructions import attackers
from paintover.core.kernels import f32, inline, kernel
from paintover.core.simd_filtering import blend
from paintover.renderers.nano.figures import COLOR, DENSITY, GRID, LIGHTING, Figures, Placement, placements
from paintover.renderers.nano.gbuffer import CX, CY, FX, FY, ORTHOGRAPHIC, GBuffer, on_device

_SAMPLES, _STEP, _NEAREST_M = 48, 0.06, 0.1


class FigureLayer:
    """`words` is 2 x H x W, as `figures.COLOR` and `figures.LIGHTING` say."""

    def __init__(self, size: tuple[int, int], device: torch.device, *, in_torch: bool) -> None:
        self.words, self._in_torch = torch.zeros((2, *size[::-1]), dtype=torch.int32, device=device), in_torch
        self._drawn = np.s_[:0]

    def draw(self, frame: Frame, gbuffer: GBuffer, figures: Figures) -> None:
        self.words[COLOR, self._drawn] = 0
        placed, attacking, device = placements(frame), attackers(frame), self.words.device
        self._drawn = np.s_[min((p.low[1] for p in placed), default=0) : max((p.high[1] for p in placed), default=0)]
        ids = np.zeros(frame.size[::-1], np.uint32) if frame.instances is None else frame.instances
        lens, field = lens_of(gbuffer.camera), gbuffer.images["field"][0]
        ids_on_device = on_device(ids, device) if placed and self._in_torch else field
        for each in placed:
            volumes, at = figures.volume_for(each, attacks=each.id in attacking)
            if self._in_torch:
                table = np.concatenate([volumes.table[at], volumes.normals[at, :, :3]], axis=1)
                _draw_in_torch(torch.from_numpy(table).to(device), each, lens, field, ids_on_device, self.words)
                continue
            tables = volumes.density[at], volumes.colors[at], volumes.normals[at], volumes.clearance[at]
            light = each.proxy_color, each.up, each.sun, each.lighting
            _draw(
                *tables, each.local, each.low, each.high, lens, field.numpy(), ids, each.id, *light, self.words.numpy()
            )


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
    density: Array, colors: Array, normals: Array, clearance: Array, local: Array, low: Array, high: Array,
    lens: Array, field: Array, ids: Array, own: int, proxy_color: Array, up: Array, sun: Array, lighting: int,
    words: Array,
) -> None:  # fmt: skip
    flat, one = lens[ORTHOGRAPHIC], f32(1)
    for y in range(low[1], high[1]):
        b = (f32(y) + f32(0.5) - lens[CY]) / lens[FY]
        for x in range(low[0], high[0]):
            a = (f32(x) + f32(0.5) - lens[CX]) / lens[FX]
            enter, leave = (
                f32(_NEAREST_M),
                f32(1e9) if ids[y, x] == own else -field[y, x] if flat else one / field[y, x],
            )
            x0, dx, enter, leave = _slab(local, 0, a, b, flat, enter, leave)
            y0, dy, enter, leave = _slab(local, 1, a, b, flat, enter, leave)
            z0, dz, enter, leave = _slab(local, 2, a, b, flat, enter, leave)
            if leave <= enter:
                continue
            entry, reach = (x0 + enter * dx, y0 + enter * dy, z0 + enter * dz), leave - enter
            rgbs, (nx, ny, nz), alpha = _march(
                density, colors, normals, clearance, entry, (reach * dx, reach * dy, reach * dz)
            )
            if alpha == 0:
                continue
            before, word = words[COLOR, y, x], np.int64(0)
            for c in range(4):
                fresh = alpha if c == 3 else rgbs[c] + rgbs[3] * proxy_color[c]
                value = f32(255) * fresh + f32(before >> 8 * c & 255) * (one - alpha) + f32(0.5)
                word |= np.int64(min(max(value, f32(0)), f32(255))) << 8 * c
            words[COLOR, y, x] = word
            if f32(255) * alpha >= f32(before >> 24 & 255) * (one - alpha):
                unit = one / max(np.sqrt(nx * nx + ny * ny + nz * nz), f32(1e-4))
                rise, facing = (
                    (nx * up[0] + ny * up[1] + nz * up[2]) * unit,
                    (nx * sun[0] + ny * sun[1] + nz * sun[2]) * unit,
                )
                words[LIGHTING, y, x] = (
                    min(int(127.5 * rise + 128), 255) | int(255 * min(max(facing, 0), 1)) << 8 | lighting
                )


@inline
def _slab(
    local: Array, axis: int, a: float, b: float, flat: float, enter: float, leave: float
) -> tuple[float, float, float, float]:
    """The ray's origin and direction along one axis, and the depths between which it is still inside."""
    across = local[axis, 0] * a + local[axis, 1] * b
    origin, direction = local[axis, 3] + across * flat, local[axis, 2] + across * (f32(1) - flat)
    per = f32(1) / (direction if abs(direction) > f32(1e-9) else f32(1e-9))
    first, second = (f32(-1) - origin) * per, (f32(1) - origin) * per
    return origin, direction, max(enter, min(first, second)), min(leave, max(first, second))


Three = tuple[float, float, float]


@inline
def _march(
    density: Array, colors: Array, normals: Array, clearance: Array, entry: Three, span: Three
) -> tuple[tuple[float, float, float, float], Three, float]:
    sx, sy, sz = f32((GRID[0] - 1.001) / 2), f32((GRID[1] - 1.001) / 2), f32((GRID[2] - 1.001) / 2)
    one, next_y, next_x, (x0, y0, z0), (dx, dy, dz) = f32(1), GRID[2], GRID[1] * GRID[2], entry, span
    length = np.sqrt(dx * dx + dy * dy + dz * dz)
    per = one / np.floor(length / f32(_STEP) + one)
    steps_per_cell = one / (per * max(abs(dx) * sx, abs(dy) * sy, abs(dz) * sz, f32(1e-3)))
    t, transmittance = f32(0.5) * per, one
    red = green = blue = share = nx = ny = nz = f32(0)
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
            weight = transmittance * (one - np.exp(-f32(DENSITY) * amount * length * per))
            for at, part in ((cell, weight * (one - fx)), (cell + next_x, weight * fx)):
                corners = at, at + 1, at + next_y, at + next_y + 1
                f0, f1, f2, f3 = blend(colors, corners, (a, b, c, d))
                red, green, blue, share = red + part * f0, green + part * f1, blue + part * f2, share + part * f3
                f0, f1, f2, _ = blend(normals, corners, (a, b, c, d))
                nx, ny, nz = nx + part * f0, ny + part * f1, nz + part * f2
            transmittance -= weight
        t += per
    whole = one / (one - transmittance) if transmittance <= f32(0.02) else one
    return (red * whole, green * whole, blue * whole, share * whole), (nx, ny, nz), (one - transmittance) * whole
