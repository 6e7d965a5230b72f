"""4 x 4 transforms, one or many at once."""

import numpy as np

from paintover.core.frame import Array

_FLAT = 1e-9


def composed(translation: Array, rotation: Array, scale: Array) -> Array:
    """From ... x 3, ... x 4 (quaternions as x, y, z, w) and ... x 3."""
    length = np.linalg.norm(rotation, axis=-1, keepdims=True)
    x, y, z, w = np.moveaxis(rotation / np.where(length > 0, length, 1), -1, 0)
    matrix = np.zeros((*np.shape(x), 4, 4))
    rows = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    for index, row in enumerate(rows):
        matrix[..., index, :3] = np.stack(row, axis=-1) * scale
    matrix[..., :3, 3], matrix[..., 3, 3] = translation, 1
    return matrix


def _unit(vector: Array, otherwise: Array) -> Array:
    length = float(np.sqrt(vector @ vector))
    return vector / length if length > _FLAT else otherwise


def rigid(matrix: Array) -> Array:
    """Without its scale, shear and mirroring. It keeps its place and its Z axis, and its Y axis as far as it can."""
    z = _unit(matrix[:3, 2], np.array([0.0, 0.0, 1.0]))
    y = matrix[:3, 1] - z * (matrix[:3, 1] @ z)
    spare = np.array([0.0, 1.0, 0.0] if abs(z[1]) < 0.9 else [0.0, 0.0, 1.0])
    y = _unit(y, _unit(spare - z * (spare @ z), spare))
    x = y[1] * z[2] - y[2] * z[1], y[2] * z[0] - y[0] * z[2], y[0] * z[1] - y[1] * z[0]
    result = np.eye(4)
    result[:3] = np.array([x, y, z, matrix[:3, 3]]).T
    return result


def invertible(matrices: Array) -> tuple[Array, Array]:
    """Those of N transforms that leave any surface, and their indices. One that flattens gets a trace of thickness."""
    linear = matrices[:, :3, :3]
    suspect = np.flatnonzero(np.abs(np.linalg.det(linear)) <= _FLAT * np.abs(linear).max(axis=(1, 2)) ** 3)
    if not len(suspect):
        return matrices, np.arange(len(matrices))
    left, stretch, right = np.linalg.svd(linear[suspect])
    matrices = matrices.copy()
    matrices[suspect, :3, :3] = left * np.maximum(stretch, stretch[:, 1:2] * 1e-6)[:, None] @ right
    kept = np.delete(np.arange(len(matrices)), suspect[stretch[:, 1] <= _FLAT * stretch[:, 0]])
    return matrices[kept], kept
