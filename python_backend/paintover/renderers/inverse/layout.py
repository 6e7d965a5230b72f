"""Turns the network's soft depth into a floor and a few planes, which then stand still in the world.

A material is placed by world position, so it would warp over depth that undulates, and shake with depth that wavers.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.camera import rescaled, unproject_image
from paintover.core.frame import Array, Camera
from paintover.core.kernels import f32, kernel
from paintover.renderers.inverse import edges
from paintover.renderers.inverse import planes as p
from paintover.renderers.inverse.estimate import Estimate
from paintover.renderers.inverse.odometry import FARTHEST_M, floor_depth
from paintover.renderers.inverse.regions import Regions

SKY, FLOOR, _FIRST_PLANE = range(3)
_MAX_PLANES, _NEAREST_M = 14, 0.2
_UPRIGHT, _LEVEL = 0.6, 0.85
_DEPTH_TOLERANCE, _TURN_TOLERANCE = 0.5, 0.3
"""In log metres, and in one less the cosine. A plane that is this far from the estimate scores 1/e."""
_EXPLAINED, _SMALLEST_SHARE, _KEEP = 0.3, 0.002, 1.5
_SKY_ODDS, _FLOOR_ODDS = np.float32(3), np.float32(1.5)
"""What each needs against a solid, since a lost wall moves the level and an extra one hides little."""
_FLOOR_PLANE = np.array([(0, 1, 0, 0)], np.float32)


@dataclass(frozen=True, eq=False)
class Layout:
    """At the picture's size. `owners` is SKY, FLOOR or a plane's number. `unsure` runs from 0 to 1."""

    owners: Array
    depth_m: Array
    unsure: Array


class _Cells:
    """An estimate's cells in the world, as flat arrays. `rays` reach a depth of 1."""

    def __init__(self, estimate: Estimate, camera: Camera, size: tuple[int, int], scale: float) -> None:
        self.shape = rows, columns = estimate.cells.shape[:2]
        turn, self.eye = camera.world_from_camera[:3, :3], camera.world_from_camera[:3, 3].astype(np.float32)
        local = unproject_image(rescaled(camera, columns / size[0], rows / size[1]), np.ones(self.shape))
        self.rays = (local.reshape(-1, 3) @ turn.T).astype(np.float32)
        self.depth_m = (np.exp(estimate.cells[..., p.LOG_DEPTH].ravel()) * scale).clip(_NEAREST_M, FARTHEST_M)
        normals = (estimate.cells[..., p.NORMAL].reshape(-1, 3) @ turn.T).astype(np.float32)
        self.normals = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-6)

    def fit_of(self, planes: Array) -> Array:
        """Cells x planes, from 0 to 1. A plane is a unit normal, and its distance from the origin along that."""
        facing = np.minimum(self.rays @ planes[:, :3].T, -1e-4)
        depth_m = np.maximum((planes[:, 3] - planes[:, :3] @ self.eye) / facing, 1e-3)
        miss, turned = np.log(depth_m / self.depth_m[:, None]), 1 - self.normals @ planes[:, :3].T
        return np.asarray(np.exp(-np.minimum(np.square(miss / _DEPTH_TOLERANCE) + turned / _TURN_TOLERANCE, 20)))

    def plane_through(self, chosen: Array) -> Array:
        """Upright or level if it is nearly so, as most of a blockout is."""
        normal, ray = self.normals[chosen].mean(axis=0), self.rays[chosen].mean(axis=0)
        # A plane seen edge-on would stretch its material without end.
        ray /= np.linalg.norm(ray)
        normal -= ray * max(normal @ ray + 0.2, 0)
        rise = abs(normal[1]) / np.linalg.norm(normal)
        normal *= (1, 0, 1) if rise < _UPRIGHT else (0, 1, 0) if rise > _LEVEL else 1
        normal /= np.linalg.norm(normal)
        offset = np.median(self.rays[chosen] @ normal * self.depth_m[chosen]) + normal @ self.eye
        return np.array([(*normal, offset)], np.float32)


class LayoutTracker:
    """Lays out the frames of one shot. A plane is kept for as long as some face prefers it."""

    def __init__(self) -> None:
        self._planes = np.zeros((0, 4), np.float32)
        self._owners: Array | None = None
        self._scale: float | None = None

    def __call__(self, estimate: Estimate, regions: Regions, camera: Camera, color: Array) -> Layout:
        size, grid = color.shape[1::-1], regions.guide.shape[1::-1]
        floor_m = floor_depth(camera, (np.arange(grid[1]) + 0.5) * size[1] / grid[1])
        scale = estimate.scale_to(floor_m)
        self._scale = scale if self._scale is None else self._scale * (scale / self._scale) ** 0.2
        cells = _Cells(estimate, camera, size, self._scale)
        fits = self._fits(cells, cv2.resize(regions.solid, cells.shape[::-1], interpolation=cv2.INTER_AREA).ravel())
        fits = edges.spread_over_faces(np.atleast_3d(cv2.resize(fits, grid)), regions.guide)

        floor = regions.floor * (floor_m < 0.999 * FARTHEST_M)[:, None]
        scores = np.dstack([regions.sky / _SKY_ODDS, floor / _FLOOR_ODDS, fits])
        if self._owners is not None:
            rows, columns = np.nonzero(self._owners >= 0)
            scores[rows, columns, self._owners[rows, columns]] *= _KEEP
        best_fit = scores[..., _FIRST_PLANE:].max(axis=2)
        was_solid = 1.0 if self._owners is None else np.where(self._owners >= _FIRST_PLANE, _KEEP, 1)
        scores[..., _FIRST_PLANE:] *= ((1 - regions.sky - floor) * was_solid / best_fit)[..., None]
        owners = edges.likeliest(scores, color)
        depth_m = _depths(owners, _inverse_depths(np.vstack([_FLOOR_PLANE, _FLOOR_PLANE, self._planes]), camera))

        coarse = scores.argmax(axis=2)
        sure = np.choose(np.minimum(coarse, _FIRST_PLANE), [np.ones_like(floor), floor, regions.solid])
        sure = np.clip((sure - 0.5) / 0.4, 0, 1) * np.where(coarse < _FIRST_PLANE, 1, np.minimum(best_fit / 0.6, 1))
        # The cells on an outline mix two faces, which is no doubt about either.
        unsure = cv2.resize(cv2.blur(cv2.erode(1 - sure.astype(np.float32), np.ones((3, 3), np.uint8)), (3, 3)), size)
        unsure[owners == SKY] = 0
        self._forget_unused(coarse)
        return Layout(owners, depth_m, unsure.clip(0, 1))

    def _fits(self, cells: _Cells, solid: Array) -> Array:
        """How well each plane fits each cell, once planes have been added for the solids that none explains."""
        fits = cells.fit_of(self._planes)
        wanting = (solid > 0.5) & (fits.max(axis=1, initial=0) < _EXPLAINED)
        while len(self._planes) < _MAX_PLANES:
            room = cv2.distanceTransform(np.pad(wanting.reshape(cells.shape), 1).view(np.uint8), cv2.DIST_L2, 3)
            room = room[1:-1, 1:-1].ravel()
            if room.max() < 1.5 and len(self._planes):
                break
            near = cells.fit_of(cells.plane_through(room.argmax()[None]))[:, 0] > 0.5
            near &= wanting
            near[room.argmax()] = True
            self._planes = np.vstack([self._planes, plane := cells.plane_through(near)])
            fits = np.hstack([fits, fit := cells.fit_of(plane)])
            wanting &= ~near & (fit[:, 0] < _EXPLAINED)
        return fits.reshape(*cells.shape, -1).astype(np.float32)

    def _forget_unused(self, owners: Array) -> None:
        used = np.bincount(owners.ravel(), minlength=_FIRST_PLANE + len(self._planes)) > _SMALLEST_SHARE * owners.size
        used[:_FIRST_PLANE] = True
        self._planes, self._owners = self._planes[used[_FIRST_PLANE:]], np.where(used, used.cumsum() - 1, -1)[owners]


def _inverse_depths(planes: Array, camera: Camera) -> Array:
    """For each plane, the factors of column, row and 1 that give one over its depth at a pixel."""
    turn, eye = camera.world_from_camera[:3, :3], camera.world_from_camera[:3, 3]
    x, y, z = (planes[:, :3] @ turn / np.minimum(planes[:, 3] - planes[:, :3] @ eye, -1e-3)[:, None]).T
    x, y = x / camera.fx, y / camera.fy
    return np.column_stack([x, y, z + x * (0.5 - camera.cx) + y * (0.5 - camera.cy)]).astype(np.float32)


@kernel
def _depths(owners: Array, factors: Array) -> Array:
    depth_m = np.empty(owners.shape, np.float32)
    for y in range(owners.shape[0]):
        for x in range(owners.shape[1]):
            k = owners[y, x]
            inverse = factors[k, 0] * f32(x) + factors[k, 1] * f32(y) + factors[k, 2]
            depth_m[y, x] = np.inf if k == SKY else f32(1) / min(max(inverse, f32(1 / FARTHEST_M)), f32(1 / _NEAREST_M))
    return depth_m
