"""Hangs a pattern on the solids of a plain video.

Their guessed depth jumps from frame to frame, and a pattern placed by it would shake. So points are pinned in the
guessed world once, and each pixel takes its pattern from the pin nearest to it on screen.
"""

import numpy as np

from paintover.core.camera import project, to_camera, to_world, unproject
from paintover.core.frame import Array, Camera
from paintover.core.kernels import kernel
from paintover.core.surfaces import TILE_M

_REACH_M, _MOST, _PATIENCE, _GRID = 3.0, 48, 12, 8


class Pins:
    def __init__(self) -> None:
        self._points, self._misses = np.zeros((0, 3)), np.zeros(0, int)

    def place(self, solid: Array, depth: Array, camera: Camera, place: Array) -> None:
        """Write the solids' pattern coordinates into `place`."""
        seen = self._projected(camera)
        columns, rows = (np.clip(seen[:, i], 0, solid.shape[1 - i] - 1).astype(int) for i in (0, 1))
        # A pin goes once it has slid off its solid, or a nearer one has covered it.
        holds = solid[rows, columns] & (seen[:, 2] > 0) & (seen[:, 2] < 1.8 * depth[rows, columns])
        self._misses = np.where(holds, 0, self._misses + 1)
        kept = (self._misses < _PATIENCE) & (seen[:, 2] > 0.1)
        self._points, self._misses = self._points[kept], self._misses[kept]
        self._pin_bare_solids(solid, depth, camera)
        if len(self._points):
            seen = self._projected(camera)
            pins = np.column_stack([seen[:, :2], seen[:, 2] / camera.fx / TILE_M, self._points[:, ::2]])
            _from_nearest(solid, pins.astype(np.float32), place)

    def _projected(self, camera: Camera) -> Array:
        """Column, row and depth of each pin."""
        local = to_camera(camera, self._points)
        return np.column_stack([project(camera, local, 0.1), local[:, 2]])

    def _pin_bare_solids(self, solid: Array, depth: Array, camera: Camera) -> None:
        samples = np.argwhere(solid[::_GRID, ::_GRID])[:, ::-1] * _GRID
        depths = depth[samples[:, 1], samples[:, 0]]
        bare = np.ones(len(samples), bool)
        for column, row, distance in self._projected(camera):
            near = np.hypot(*(samples - (column, row)).T) < _REACH_M * camera.fx / distance
            bare &= ~(near & (depths < 2 * distance))
        while bare.sum() >= 6 and len(self._points) < _MOST:
            first = np.flatnonzero(bare)[-1]
            group = bare & (np.hypot(*(samples - samples[first]).T) < _REACH_M * camera.fx / depths[first])
            bare &= ~group
            if group.sum() >= 4:
                members = samples[group]
                centre = members[np.hypot(*(members - members.mean(axis=0)).T).argmin()]
                point = unproject(camera, centre[0], centre[1], np.median(depths[group]))
                self._points = np.vstack([self._points, to_world(camera, point)])
                self._misses = np.append(self._misses, 0)


@kernel
def _from_nearest(solid: Array, pins: Array, place: Array) -> None:
    """A pin is its column, row, tiles per pixel, and two numbers that shift its pattern."""
    for y in range(solid.shape[0]):
        for x in range(solid.shape[1]):
            if not solid[y, x]:
                continue
            best, least = 0, np.float32(np.inf)
            for i in range(len(pins)):
                apart = ((np.float32(x) - pins[i, 0]) ** 2 + (np.float32(y) - pins[i, 1]) ** 2) * pins[i, 2] ** 2
                if apart < least:
                    best, least = i, apart
            column, row, scale, shift_u, shift_v = pins[best]
            place[0, y, x], place[1, y, x] = (x - column) * scale + shift_u, (row - y) * scale + shift_v
            place[2, y, x] = scale
