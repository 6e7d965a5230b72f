"""Entities' boxes in a view: which pixels are inside one, and which may be in its shadow."""

from collections.abc import Sequence

import numpy as np

from paintover.core.entity_table import EntityTable
from paintover.core.frame import Array, Entity, Vec3
from paintover.core.kernels import brief, f32, inline, kernel
from paintover.history.packed import PackedKeyframe
from paintover.wire.pixels import plain

_CORNERS = np.array([(*(2 * np.array(corner) - 1), 1) for corner in np.ndindex(2, 2, 2)], np.float64).T
_CONTACT_M, _PENUMBRA_M = 0.25, 0.1


class Boxes:
    def __init__(self, entities: Sequence[Entity], view: PackedKeyframe) -> None:
        self._entities, self._view = EntityTable.of(entities), view
        self.poses, self.halves = self._entities.poses, self._entities.sizes_m / 2

    def sightlines(self) -> tuple[Array, Array]:
        """The direction from each entity to the camera, in the entity's own axes, and its pixels to a metre."""
        camera = self._view.camera
        return _sightlines(
            self.poses, plain(camera.world_from_camera, np.float64), float(camera.fx), camera.orthographic
        )

    def windows(self, halves: Array, sweeps: Array | None = None) -> Array:
        """Left, top, right and bottom of boxes of these half sizes, each dragged along its sweep in the world."""
        corners = self._world_from_box(halves) @ _CORNERS
        if sweeps is not None:
            corners = np.concatenate([corners, corners + np.pad(sweeps, ((0, 0), (0, 1)))[..., None]], axis=2)
        seen, size = self._view.projection @ corners, self._view.size
        screen, nearest = seen[:, :2], seen[:, 2].min(axis=1, keepdims=True)
        if not self._view.camera.orthographic:
            screen = screen / np.maximum(seen[:, 2:3], 1e-3)
        low, high = np.floor(screen.min(axis=2)), np.ceil(screen.max(axis=2))
        if not self._view.camera.orthographic:
            low, high = np.where(nearest < 1e-3, 0, low), np.where(nearest < 1e-3, size, high)
        windows = np.concatenate([low.clip(0, size), high.clip(0, size)], axis=1)
        reach = 1.0 if self._view.camera.orthographic else seen[:, 2]
        sides = [seen[:, 2], seen[:, 0], seen[:, 1], size[0] * reach - seen[:, 0], size[1] * reach - seen[:, 1]]
        return np.asarray(windows * (np.array(sides).max(axis=2) > 0).all(axis=0)[:, None], np.int64)

    def ids(self, depth_m: Array) -> Array:
        """For a frame without instances: whatever the depth shows inside each box, clear of the floor."""
        ids = np.zeros(depth_m.shape, np.uint32)
        if self._entities:
            labels = self._entities.ids
            self._mark(depth_m, self.halves * 1.02 + 0.01, np.zeros_like(self.halves), -0.93, labels, ids)
        return ids

    def shadows(self, depth_m: Array, sun: Vec3 | None) -> Array:
        """The pixels that an entity touches or may shade. With no sun given, that is anywhere close to it."""
        marks = np.zeros(depth_m.shape, np.uint32)
        if self._entities:
            halves, ones = self.halves + _CONTACT_M, np.ones(len(self.halves), np.uint32)
            if sun is None:
                halves[:, ::2] += 1.5 * self.halves[:, 1:2]
            else:
                sweeps = -np.array(sun) * (2 * self.halves[:, 1:2] + 2.0) / max(sun[1], 0.15)
                self._mark(depth_m, self.halves + _PENUMBRA_M, sweeps, -np.inf, ones, marks)
            self._mark(depth_m, halves, np.zeros_like(halves), -np.inf, ones, marks)
        return marks > 0

    def _world_from_box(self, halves: Array) -> Array:
        return np.asarray(self.poses * np.concatenate([halves, np.ones((len(halves), 1))], axis=1)[:, None])

    def _mark(self, depth_m: Array, halves: Array, sweeps: Array, floor: float, labels: Array, out: Array) -> None:
        box_from_world = np.linalg.inv(self._world_from_box(halves))
        matrices = (box_from_world @ self._view.unprojection).astype(np.float32)
        rays = (box_from_world[:, :3, :3] @ -sweeps[..., None])[..., 0].astype(np.float32)
        _mark(depth_m, self._view.camera.orthographic, self.windows(halves, sweeps), matrices, rays, floor, labels, out)


@brief
def _sightlines(poses: Array, camera: Array, focal: float, orthographic: bool) -> tuple[Array, Array]:
    eyes, scales, towards = np.empty((len(poses), 3)), np.empty(len(poses)), np.empty(3)
    for n, pose in enumerate(poses):
        for i in range(3):
            towards[i] = -camera[i, 2] if orthographic else camera[i, 3] - pose[i, 3]
        distance = max(np.sqrt(towards[0] ** 2 + towards[1] ** 2 + towards[2] ** 2), 1e-3)
        for i in range(3):
            eyes[n, i] = (towards[0] * pose[0, i] + towards[1] * pose[1, i] + towards[2] * pose[2, i]) / distance
        scales[n] = focal / distance
    return eyes, scales


@kernel
def _mark(
    depth: Array,
    orthographic: bool,
    windows: Array,
    matrices: Array,
    rays: Array,
    floor: float,
    labels: Array,
    out: Array,
) -> None:
    """Label each pixel whose point, moved along its box's ray, passes through that box above `floor`."""
    for n in range(len(windows)):
        m, per = matrices[n], f32(1) / np.where(np.abs(rays[n]) < 1e-6, f32(1e-6), rays[n])
        (ax, ay, az, a), (bx, by, bz, b), (cx, cy, cz, c) = m[0], m[1], m[2]
        per_a, per_b, per_c = per
        left, top, right, bottom = windows[n]
        for y in range(top, bottom):
            depths, marks, label, row = depth[y, left:right], out[y, left:right], labels[n], f32(y) + f32(0.5)
            for x in range(len(depths)):
                z = min(depths[x], f32(1e6))
                reach = f32(1) if orthographic else z
                across, down = (f32(np.int32(x + left)) + f32(0.5)) * reach, row * reach
                height = bx * across + by * down + bz * z + b
                enter, leave = _clipped(f32(0), f32(1), ax * across + ay * down + az * z + a, per_a)
                enter, leave = _clipped(enter, leave, height, per_b)
                enter, leave = _clipped(enter, leave, cx * across + cy * down + cz * z + c, per_c)
                marks[x] = label if (enter <= leave) & (height >= f32(floor)) else marks[x]


@inline
def _clipped(enter: float, leave: float, at: float, per: float) -> tuple[float, float]:
    """The part of a ray that lies between -1 and 1 on one axis."""
    middle, half = -at * per, abs(per)
    return max(enter, middle - half), min(leave, middle + half)
