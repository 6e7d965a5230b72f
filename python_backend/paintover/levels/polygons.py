"""Cuts polygons into triangles."""

import mapbox_earcut
import numpy as np

from paintover.core.frame import Array


def _clipped(points: Array, normal: Array) -> Array:
    """The triangles of one polygon that is not convex, facing as it does."""
    flat = np.delete(points, np.abs(normal).argmax(), axis=1)
    ears = mapbox_earcut.triangulate_float64(np.ascontiguousarray(flat), np.array([len(flat)], np.uint32))
    triangles = np.array(ears, np.int64).reshape(-1, 3)
    a, b, c = points[triangles.T]
    return triangles if np.cross(b - a, c - a).sum(axis=0) @ normal >= 0 else triangles[:, ::-1]


def triangulate(positions: Array, vertices: Array, sizes: Array) -> tuple[Array, Array]:
    """Polygons of `sizes` corners follow each other in `vertices`. Gives T x 3 corners, and each triangle's polygon."""
    starts = np.cumsum(sizes) - sizes
    triangles, owners = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for size in np.unique(sizes[sizes >= 3]):
        polygons = np.flatnonzero(sizes == size)
        if size > 3:
            points = positions[vertices[starts[polygons, None] + np.arange(size)]]
            points -= points[:, :1].copy()
            fans = np.cross(points[:, 1:-1], points[:, 2:])
            normals = fans.sum(axis=1)
            folds = (np.einsum("pti,pi->pt", fans, normals) < 0).any(axis=1)
            for index in np.flatnonzero(folds):
                triangles.append(_clipped(points[index], normals[index]) + starts[polygons[index]])
                owners.append(np.full(len(triangles[-1]), polygons[index]))
            polygons = polygons[~folds]
        fan = (np.arange(size - 2)[:, None] + [0, 1, 2]) * [0, 1, 1]
        triangles.append((starts[polygons, None, None] + fan).reshape(-1, 3))
        owners.append(np.repeat(polygons, size - 2))
    return np.concatenate(triangles), np.concatenate(owners)
