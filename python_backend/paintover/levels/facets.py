"""Groups triangles into facets: flat faces, however an exporter cut them up."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from paintover.core.frame import Array

_WELD_M = 0.002
_SMALL_M2 = 1.0
_PATCH_M = (2.0, 0.5, 2.0)
_SAMPLES = 5
_MIXERS = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9], np.int64)


def _hashed(cells: Array) -> Array:
    mixed = np.rint(cells).astype(np.int64) @ _MIXERS
    return np.asarray((mixed ^ (mixed >> 29)) * _MIXERS[0])


class Facets:
    """`corners`, `centres`, `normals`, `areas` and `ids` are by triangle, and the rest by facet.

    A facet's width is that of the strip with its area and outline, so a long ledge is narrow.
    """

    def __init__(self, corners: Array) -> None:
        self.corners, self.centres = corners, (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
        edges = np.roll(corners, -1, axis=1) - corners
        cross = np.cross(edges[:, 0], edges[:, 1])
        self.areas = np.linalg.norm(cross, axis=1) / 2
        self.normals = cross / np.maximum(2 * self.areas, 1e-30)[:, None]
        plane = _hashed(self.normals * 32)
        points = _hashed((corners - corners[0, 0]) / _WELD_M)
        keys = (points + np.roll(points, -1, axis=1) + 3 * plane[:, None]).ravel()
        order = np.argsort(keys)
        shared = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        first, second = order[shared], order[shared + 1]
        graph = coo_array((np.ones(len(shared), bool), (first // 3, second // 3)), shape=(len(corners),) * 2)
        self.count, self.ids = connected_components(graph, directed=False)

        outline = np.sqrt(np.einsum("tck,tck->tc", edges, edges)).ravel()
        outline[first] = outline[second] = 0
        area, half = self.total(self.areas), self.total(outline.reshape(-1, 3).sum(axis=1)) / 2
        self.widths = 2 * area / np.maximum(half + np.sqrt(np.maximum(half**2 - 4 * area, 0)), 2 * area**0.5 + 1e-30)
        self.bottoms, self.tops = np.full(self.count, np.inf), np.full(self.count, -np.inf)
        for heights in corners[:, :, 1].T:
            np.minimum.at(self.bottoms, self.ids, heights)
            np.maximum.at(self.tops, self.ids, heights)
        self._places = points.sum(axis=1)

    def total(self, values: Array) -> Array:
        return np.bincount(self.ids, values, self.count)

    def doubled(self, owners: Array) -> Array:
        """Whether each triangle's owner has another in the same place, as two-sided exports do."""
        _, same, counts = np.unique(self._places + owners, return_inverse=True, return_counts=True)
        return np.asarray(counts[same] > 1)

    def patches(self, among: Array, owners: Array) -> tuple[Array, Array]:
        """Each triangle's patch, and the largest few triangles of each patch that are `among` those wanted.

        A patch is a facet, or the small facets of one owner that lie together and face the same way.
        """
        small = self.total(self.areas)[self.ids] < _SMALL_M2
        cells = _hashed((self.centres - self.centres[0]) / _PATCH_M) + 2 * owners + (self.normals[:, 1] > 0)
        _, patches = np.unique(np.where(small, cells | 1 << 62, self.ids), return_inverse=True)
        chosen = np.flatnonzero(among)
        chosen = chosen[np.argsort(patches[chosen] + 1 / (2 + self.areas[chosen]))]
        ids = patches[chosen]
        return patches, chosen[np.arange(len(ids)) - np.searchsorted(ids, ids) < np.where(small[chosen], 1, _SAMPLES)]
