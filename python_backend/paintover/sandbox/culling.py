"""Leaves out the parts of a level that are out of view. Software OpenGL spends most of a small frame on vertices."""

import numpy as np

from paintover.core.frame import Array
from paintover.sandbox.shapes import POSITION

_BATCH_VERTICES = 3 * 128


def side_planes(clip: Array) -> Array:
    """The view's four sides. A point's product with one is its distance inside, in metres."""
    planes = np.array([clip[3] + clip[0], clip[3] - clip[0], clip[3] + clip[1], clip[3] - clip[1]])
    return np.asarray(planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True))


class TriangleBatches:
    """A mesh's triangles in batches, in their own order, since that decides between faces that coincide."""

    def __init__(self, vertices: Array) -> None:
        starts, points = np.arange(0, len(vertices), _BATCH_VERTICES), vertices[:, POSITION].astype(np.float64)
        low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        self._centres, self._reaches, self._count = (low + high) / 2, (high - low) / 2 + 0.1, len(vertices)

    def in_view(self, clip: Array) -> list[tuple[int, int]]:
        """The first vertex and the length of each stretch to draw."""
        planes = side_planes(clip)
        inside_m = self._centres @ planes[:, :3].T + planes[:, 3] + self._reaches @ np.abs(planes[:, :3]).T
        turns = np.flatnonzero(np.diff(np.r_[False, (inside_m >= 0).all(axis=1), False]))
        bounds = np.minimum(turns * _BATCH_VERTICES, self._count).reshape(-1, 2).tolist()
        return [(first, end - first) for first, end in bounds]
