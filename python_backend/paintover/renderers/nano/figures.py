"""The model's learned figures: small volumes of features, read along each pixel's ray in the entity's own space.

Reading them in local coordinates is what lets a figure turn and walk while its capsule stays the same.
A voxel holds density, a colour, and how much of the proxy colour is added to it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy import ndimage

from paintover.core.camera import project
from paintover.core.frame import PROXY_COLORS, Array, Entity, Frame
from paintover.core.surfaces import STRIDE_M

POSES = 10
GRID = (24, 44, 24)
VOXELS, FEATURES = GRID[0] * GRID[1] * GRID[2], 5
VOLUMES = POSES + 3
DENSITY = 30.0
# A figure may reach past its proxy: this is its volume's size as a multiple of the entity's.
_MARGINS = {"character": (1.2, 1.06, 1.5), "vehicle": (1.06, 1.08, 1.04), "pickup": (1.1, 1.1, 1.1)}
_FAINTEST = 0.02
_CORNERS = np.array(list(product((-1, 1), (-1, 1), (-1, 1), (1,)))).T

COLOR, LIGHTING = range(2)
"""The words of the figures' layer. The first is premultiplied RGBA. The second has a byte each for the upward part of
the normal, its facing to the sun, the blockout's light on the proxy, and the square root of the depth."""

MAX_LEVEL, MAX_DEPTH_M = 1.25, 400.0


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


FigureKey = tuple[int, ...]
"""A kind (0 character, 1 vehicle, 2 pickup) and a proxy colour's three bytes."""


@dataclass(frozen=True, eq=False)
class Placement:
    """One entity in view. `local` (3 x 4) takes the camera's space to its volume's, which spans -1 to 1.

    `low` and `high` are the corners of its box in the picture, and `up` and `sun` directions in its volume.
    `level` is the blockout's light on its proxy, where 1 is full sun.
    """

    id: int
    volume: int
    proxy_color: Array
    local: Array
    low: Array
    high: Array
    up: Array
    sun: Array
    level: float
    depth_m: float

    @property
    def key(self) -> FigureKey:
        return max(self.volume - POSES, 0), *(round(255 * share) for share in self.proxy_color.tolist())

    @property
    def lighting(self) -> int:
        """The two high bytes of its `LIGHTING` words."""
        level, depth = min(self.level / MAX_LEVEL, 1), np.sqrt(min(max(self.depth_m, 0) / MAX_DEPTH_M, 1))
        return int.from_bytes([0, 0, round(255 * level), round(255 * depth)], "little", signed=True)


def placements(frame: Frame) -> list[Placement]:
    """Farthest first."""
    camera, entities = frame.camera, [entity for entity in frame.entities if has_figure(entity)]
    if not entities or camera is None:
        return []
    in_world = np.array([entity.world_from_entity for entity in entities])
    sizes = np.array([(*e.size_m, 2) for e in entities]) * [(*_MARGINS[e.kind], 1) for e in entities] / 2
    poses = np.linalg.inv(camera.world_from_camera) @ in_world * sizes[:, None]
    corners = poses[:, :3] @ _CORNERS
    screen = project(camera, corners.transpose(0, 2, 1), 0.02)
    low = np.floor(screen.min(axis=1)).clip(0, frame.size).astype(np.int64)
    high = np.ceil(screen.max(axis=1)).clip(0, frame.size).astype(np.int64)
    seen = np.flatnonzero((high > low).all(axis=1) & (corners[:, 2].max(axis=1) > 0))
    seen, found = seen[np.argsort(-poses[seen, 2, 3])], []
    directions = np.array([(0.0, 1.0, 0.0), frame.sun_direction or (0.0, 1.0, 0.0)]) @ in_world[seen, :3, :3]
    directions /= np.linalg.norm(directions, axis=2, keepdims=True) + 1e-9
    for i, local, (up, sun) in zip(seen, np.linalg.inv(poses[seen]).astype("f4"), directions.astype("f4"), strict=True):
        entity, color = entities[i], proxy_color_of(entities[i])
        axes = [0, 2, 1] if entity.kind == "vehicle" else [0, 1, 2]  # The grid's long axis goes along a vehicle.
        level = _light_on(frame, entity.id, low[i], high[i], int(color.argmax())) / max(float(color.max()), 0.1)
        box = local[axes], low[i], high[i], up[axes], sun[axes]
        found.append(Placement(entity.id, volume_of(entity), color, *box, level, poses[i, 2, 3]))
    return found


def _light_on(frame: Frame, id_: int, low: Array, high: Array, channel: int) -> float:
    """The brightness of the proxy's lighter side."""
    step = max(1, int(max(high - low)) // 12)
    box = np.s_[low[1] : high[1] : step, low[0] : high[0] : step]
    if frame.instances is None or not len(own := frame.color[box][frame.instances[box] == id_]):
        return 0.7
    values = np.sort(own[:, channel])
    return float(values[len(values) // 2 :].mean()) / 255


def _dilated(cells: Array, *, both_ways: bool) -> Array:
    """Dilate each volume by one cell along every axis: towards lower indices, or both ways."""
    for axis in (1, 2, 3):
        before, cells = cells.swapaxes(0, axis), cells.copy()
        cells.swapaxes(0, axis)[:-1] |= before[1:]
        if both_ways:
            cells.swapaxes(0, axis)[1:] |= before[:-1]
    return cells


class Volumes:
    """A table of volumes x GRID x FEATURES, and what drawing them needs."""

    def __init__(self, table: Array) -> None:
        self.table = table.astype(np.float32).reshape(-1, VOXELS, FEATURES)
        self.density, self.colors = self.table[..., 0].copy(), self.table[..., 1:].copy()

    @cached_property
    def normals(self) -> Array:
        """Volumes x VOXELS x 4, of which the last is padding."""
        solid = ndimage.gaussian_filter((self.density > 0.3).reshape(-1, *GRID).astype(np.float32), (0, 1.2, 1.2, 1.2))
        outwards = -np.stack([*np.gradient(solid, axis=(1, 2, 3)), np.zeros_like(solid)], axis=-1)
        return np.asarray(outwards / (np.linalg.norm(outwards, axis=-1, keepdims=True) + 0.02)).reshape(-1, VOXELS, 4)

    @cached_property
    def bounds(self) -> Array:
        """Volumes x 3 x 2: along each axis, where from -1 to 1 a volume is not empty."""
        filled, bounds = (self.density > _FAINTEST).reshape(-1, *GRID), np.empty((len(self.table), 3, 2), np.float32)
        for axis, side in enumerate(GRID):
            along = np.asarray(filled.any(axis=tuple({1, 2, 3} - {axis + 1})))
            cells = np.stack([along.argmax(axis=1) - 1, side - along[:, ::-1].argmax(axis=1)], axis=1)
            bounds[:, axis] = (2 * cells / (side - 1) - 1).clip(-1, 1)
        return bounds

    @cached_property
    def clearance(self) -> Array:
        """For each cell, how many cells a ray can cross from it without meeting anything."""
        near = _dilated((self.density > _FAINTEST).reshape(-1, *GRID), both_ways=False)
        clearance = np.zeros(near.shape, np.uint8)
        for _ in range(6):
            clearance, near = clearance + ~near, _dilated(near, both_ways=True)
        return clearance.reshape(-1, VOXELS)


@dataclass(frozen=True, eq=False)
class CustomFigures:
    """A style's own. `volumes` has one for each key."""

    figure_keys: list[FigureKey]
    volumes: Volumes


@dataclass(frozen=True, eq=False)
class Figures:
    """`attack` is a scale and a shift for each voxel, shared by every pose, so that the legs go on walking."""

    walking: Volumes
    attack: tuple[Array, Array]
    custom: CustomFigures | None = None

    @cached_property
    def attacking(self) -> Volumes:
        return Volumes(self.walking.table[: POSES + 1] * (1 + self.attack[0]) + self.attack[1])

    def volume_for(self, placed: Placement, *, attacks: bool) -> tuple[Volumes, int]:
        if self.custom and placed.key in self.custom.figure_keys:
            return self.custom.volumes, self.custom.figure_keys.index(placed.key)
        return self.attacking if attacks else self.walking, placed.volume
