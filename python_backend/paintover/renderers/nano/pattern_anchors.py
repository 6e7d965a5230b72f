"""Anchors texture coordinates on the solids of a plain video.

Their estimated depth jumps from frame to frame, and a pattern placed by it would shake. So anchor points are fixed in
the estimated world once, and each pixel takes its texture coordinates from the anchor nearest to it on screen.
"""

import numpy as np

from paintover.core.camera import project, to_camera, to_world, unproject
from paintover.core.frame import Array, Camera
from paintover.core.kernels import kernel
from paintover.core.surfaces import TILE_M

_REACH_M, _MAX_ANCHORS, _MAX_MISSES, _GRID = 3.0, 48, 12, 8
_COLUMN, _ROW, _SCALE = range(3)


class PatternAnchors:
    def __init__(self) -> None:
        self._points, self._misses = np.zeros((0, 3)), np.zeros(0, int)

    def place(self, solid: Array, depth: Array, camera: Camera, place: Array) -> None:
        """Write the solids' pattern coordinates into `place`."""
        projected = self._projected(camera)
        columns, rows = (np.clip(projected[:, i], 0, solid.shape[1 - i] - 1).astype(int) for i in (0, 1))
        # An anchor is dropped once it has slid off its solid, or a nearer one has covered it.
        on_solid = solid[rows, columns] & (projected[:, 2] > 0) & (projected[:, 2] < 1.8 * depth[rows, columns])
        self._misses = np.where(on_solid, 0, self._misses + 1)
        kept = (self._misses < _MAX_MISSES) & (projected[:, 2] > 0.1)
        self._points, self._misses = self._points[kept], self._misses[kept]
        self._add_anchors(solid, depth, camera)
        if len(self._points):
            projected = self._projected(camera)
            anchors = np.column_stack([projected[:, :2], projected[:, 2] / camera.fx / TILE_M, self._points[:, ::2]])
            _from_nearest(solid, anchors.astype(np.float32), place)

    def _projected(self, camera: Camera) -> Array:
        """Column, row and depth of each anchor."""
        local = to_camera(camera, self._points)
        return np.column_stack([project(camera, local, 0.1), local[:, 2]])

    def _add_anchors(self, solid: Array, depth: Array, camera: Camera) -> None:
        samples = np.argwhere(solid[::_GRID, ::_GRID])[:, ::-1] * _GRID
        depths = depth[samples[:, 1], samples[:, 0]]
        unanchored = np.ones(len(samples), bool)
        for column, row, distance in self._projected(camera):
            near = np.hypot(*(samples - (column, row)).T) < _REACH_M * camera.fx / distance
            unanchored &= ~(near & (depths < 2 * distance))
        while unanchored.sum() >= 6 and len(self._points) < _MAX_ANCHORS:
            first = np.flatnonzero(unanchored)[-1]
            group = unanchored & (np.hypot(*(samples - samples[first]).T) < _REACH_M * camera.fx / depths[first])
            unanchored &= ~group
            if group.sum() >= 4:
                members = samples[group]
                centre = members[np.hypot(*(members - members.mean(axis=0)).T).argmin()]
                point = unproject(camera, centre[0], centre[1], np.median(depths[group]))
                self._points = np.vstack([self._points, to_world(camera, point)])
                self._misses = np.append(self._misses, 0)


@kernel
def _from_nearest(solid: Array, anchors: Array, place: Array) -> None:
    """An anchor's row holds its column, row, tiles per pixel, and texture offsets u and v."""
    for y in range(solid.shape[0]):
        for x in range(solid.shape[1]):
            if not solid[y, x]:
                continue
            best, least = 0, np.float32(np.inf)
            for i in range(len(anchors)):
                dx, dy = np.float32(x) - anchors[i, _COLUMN], np.float32(y) - anchors[i, _ROW]
                apart = (dx**2 + dy**2) * anchors[i, _SCALE] ** 2
                if apart < least:
                    best, least = i, apart
            column, row, scale, shift_u, shift_v = anchors[best]
            place[0, y, x], place[1, y, x] = (x - column) * scale + shift_u, (row - y) * scale + shift_v
            place[2, y, x] = scale
