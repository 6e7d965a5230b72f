"""The triangles of a level file that are near the action, no finer than a map of its floors can use."""

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.levels.scene import Mesh, Scene

MAX_NEARBY_TRIANGLES = 3_000_000
_MAX_KEPT_WHOLE, _DETAIL_M = 100_000, 0.4


def _coarse(mesh: Mesh, cell: float) -> Array:
    """Its triangles, once all the corners in a cell of this size have moved onto one of them."""
    cells = np.floor((mesh.positions - mesh.positions.min(axis=0)) / cell).astype(np.int64)
    keys = np.ravel_multi_index(cells.T, (1 << 20,) * 3, mode="clip")
    _, firsts, clusters = np.unique(keys, return_index=True, return_inverse=True)
    triangles = firsts[clusters][mesh.triangles]
    return np.asarray(triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])


def _touches(lows: Array, highs: Array, low: Array, high: Array) -> Array:
    return np.asarray(((lows <= high) & (highs >= low)).all(axis=1))


def solids_between(scene: Scene, low: Array, high: Array) -> Array:
    """N x 3 x 3, to the millimetre: those that may touch the box between two corners."""
    nearby = [(m, m.world_from_mesh[_touches(m.bounds[:, 0], m.bounds[:, 1], low, high)]) for m in scene.meshes]
    is_dense = sum(len(mesh.triangles) * len(places) for mesh, places in nearby) > _MAX_KEPT_WHOLE
    found, count = [np.zeros((0, 3, 3))], 0
    for mesh, places in (pair for pair in nearby if len(pair[1])):
        scale = np.linalg.norm(places[:, :3, :3], axis=1).max()
        corners = mesh.positions[_coarse(mesh, _DETAIL_M / scale) if is_dense else mesh.triangles]
        step = 1 + _MAX_KEPT_WHOLE // (len(corners) + 1)
        for some in np.split(places, range(step, len(places), step)):
            placed = corners.reshape(-1, 3) @ some[:, :3, :3].swapaxes(1, 2) + some[:, None, :3, 3]
            placed = placed.reshape(-1, 3, 3).round(3)
            found.append(placed[_touches(placed.min(axis=1), placed.max(axis=1), low, high)])
            if (count := count + len(found[-1])) > MAX_NEARBY_TRIANGLES:
                raise PaintoverError(
                    f"The level {scene.name} has over {MAX_NEARBY_TRIANGLES:,} triangles near the action, even "
                    f"without details under {_DETAIL_M} m. Hide its foliage or clutter, or record a tour with no group."
                )
    return np.concatenate(found)
