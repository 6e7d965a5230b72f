"""Ray casts and overlap queries on a level. Instances stay instances, and both sides of a triangle count."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from paintover.core.frame import Array
from paintover.levels import bvh
from paintover.levels.names import deciding_name
from paintover.levels.scene import Mesh, Scene

UP = np.array([0.0, 1.0, 0.0])
_PADDING = 1e-5


@dataclass(frozen=True, eq=False)
class Hits:
    """One value for each ray. Where it hit nothing, `distance_m` is infinite and the rest are -1."""

    distance_m: Array
    mesh: Array
    instance: Array
    triangle: Array

    @property
    def found(self) -> Array:
        return np.asarray(self.mesh >= 0)


def _kinds(mesh: Mesh) -> list[str]:
    decided = {node: deciding_name(node, mesh.material.name) for node in set(mesh.nodes)}
    return [found[0].kind if (found := decided[node]) else "" for node in mesh.nodes]


class Collider:
    """Takes and gives world coordinates, in double precision.

    A body passes through what is not solid: doors, which a level file cannot open, and cut-out foliage.
    """

    def __init__(self, scene: Scene) -> None:
        meshes = scene.meshes
        instances = [len(mesh.world_from_mesh) for mesh in meshes]
        self._first_instance = np.cumsum([0, *instances])
        self._first_triangle = np.cumsum([0, *(len(mesh.triangles) for mesh in meshes)])
        self._mesh_of = np.repeat(np.arange(len(meshes)), instances)
        self._kinds = np.array([kind for mesh in meshes for kind in _kinds(mesh)])
        cut_out = np.array([mesh.material.alpha_cutoff is not None or mesh.material.blended for mesh in meshes])
        self._drawn = np.ones(len(self._kinds), bool)
        self._solid = (self._kinds != "door") & ~(
            np.isin(self._kinds, ("vegetation", "ground")) & cut_out[self._mesh_of] & self._upright(scene)
        )
        self._origin = np.median(np.concatenate([mesh.bounds.mean(axis=1) for mesh in meshes]), axis=0)
        self._forest = self._build(scene)

    @staticmethod
    def _upright(scene: Scene) -> Array:
        """Tells a tuft of grass from a lawn."""
        size = np.concatenate([mesh.bounds[:, 1] - mesh.bounds[:, 0] for mesh in scene.meshes])
        return np.asarray(size[:, 1] > 0.2 * size.max(axis=1))

    def _build(self, scene: Scene) -> bvh.Forest:
        corners = np.concatenate([mesh.positions[mesh.triangles] for mesh in scene.meshes], dtype=np.float32)
        placed = np.concatenate([mesh.bounds for mesh in scene.meshes]) - self._origin
        a, b, c = corners.transpose(1, 0, 2)
        own = np.hstack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])
        bounds = np.concatenate([placed.reshape(-1, 6), own], dtype=np.float32)
        starts = np.concatenate([[0], len(placed) + self._first_triangle])
        items = np.concatenate([np.arange(len(placed)), np.arange(len(corners))], dtype=np.int32)
        boxes, links = np.empty((2 * len(bounds), 6), np.float32), np.empty((2 * len(bounds), 2), np.int32)
        count = bvh.build(bounds, starts, items, boxes, links)
        # Rounding must not let a ray slip past a box that has no thickness.
        boxes = boxes[:count] + (np.abs(boxes[:count]) + 1) * np.repeat([-_PADDING, _PADDING], 3).astype(np.float32)
        transforms = np.concatenate([mesh.world_from_mesh for mesh in scene.meshes], dtype=np.float64)
        transforms[:, :3, 3] -= self._origin
        inverses = np.ascontiguousarray(np.linalg.inv(transforms))
        return bvh.Forest(boxes, links[:count].copy(), items, corners, self._mesh_of + 1, transforms, inverses)

    def cast(
        self, origins: ArrayLike, directions: ArrayLike, reach_m: ArrayLike = np.inf, *, solid: bool = False
    ) -> Hits:
        """The first hit of each ray. Origins and directions broadcast, and their last axis is x, y and z.

        Distances are in lengths of the direction. With `solid`, rays pass through what a body does.
        """
        starts, ways = np.broadcast_arrays(np.subtract(origins, self._origin), np.asarray(directions, np.float64))
        shape = starts.shape[:-1]
        distances = np.full(shape, reach_m, np.float64).reshape(-1)
        hits = np.full((len(distances), 2), -1, np.int64)
        starts, ways = (np.array(each, order="C").reshape(-1, 3) for each in (starts, ways))
        bvh.cast(self._forest, self._solid if solid else self._drawn, starts, ways, distances, hits)
        found, mesh = hits[:, 0] >= 0, self._mesh_of[hits[:, 0]]
        indices = mesh, hits[:, 0] - self._first_instance[mesh], hits[:, 1] - self._first_triangle[mesh]
        return Hits(
            np.where(found, distances, np.inf).reshape(shape),
            *(np.where(found, index, -1).reshape(shape) for index in indices),
        )

    def normals(self, hits: Hits) -> Array:
        """The unit normal on the front of each triangle that was hit, and 0 for a miss."""
        corners = self._forest.corners[np.where(hits.found, self._first_triangle[hits.mesh] + hits.triangle, 0)]
        own = np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])
        normals = np.einsum("...ji,...j->...i", self._forest.mesh_from_world[self._placed(hits), :3, :3], own)
        length = np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-300)
        return np.where(hits.found[..., None], normals / length, 0.0)

    def kinds(self, hits: Hits) -> Array:
        """What names say of each thing that was hit, or ""."""
        return np.where(hits.found, self._kinds[self._placed(hits)], "")

    def _placed(self, hits: Hits) -> Array:
        return np.where(hits.found, self._first_instance[hits.mesh] + hits.instance, 0)

    def near(self, centre: Array, half_m: ArrayLike) -> Array:
        """K x 3 x 3: the solid triangles that may touch a box, relative to its centre."""
        middle = tuple((centre - self._origin).tolist())
        x, y, z = np.full(3, half_m, np.float64).tolist()
        found = np.empty((256, 3, 3))
        while (count := bvh.gather(self._forest, self._solid, middle, (x, y, z), found)) > len(found):
            found = np.empty((count, 3, 3))
        return found[:count]


_COLLIDERS: WeakKeyDictionary[Scene, Collider] = WeakKeyDictionary()


def collider_of(scene: Scene) -> Collider:
    """Built once for a scene, and shared by labelling, walking and picking."""
    if scene not in _COLLIDERS:
        _COLLIDERS[scene] = Collider(scene)
    return _COLLIDERS[scene]
