"""Tells floor, wall, ceiling and stairs from geometry alone."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from paintover.core.frame import Array
from paintover.levels.body import LEVEL_ENOUGH
from paintover.levels.collision import UP, Collider, collider_of
from paintover.levels.facets import Facets
from paintover.levels.scene import Mesh, Scene
from paintover.levels.stairs import find_stairs

_SLAB_M = 1.0
_STOREY_M = 2.0
_WIDE_M = 1.5
_SAMPLES = 5
# The copies of one mesh are judged one by one up to this many triangles, and beyond it by how they lie.
_COPIED_TRIANGLES = 24_000
_FEW_VARIANTS = 4


class Surface(IntEnum):
    NAMED = 0
    FLOOR = 1
    WALL = 2
    CEILING = 3
    STAIRS = 4
    ROOF = 5
    PROP = 6


class Request(IntEnum):
    """How much of an instance is left to geometry: nothing, its stairs and wide faces, all, or all with a roof."""

    NONE = 0
    WIDE = 1
    ALL = 2
    BUILDING = 3


def _variants(mesh: Mesh, requests: Array) -> tuple[Array, Array, bool]:
    """Each instance's variant, an example of each variant, and whether they are few enough to be judged."""
    count, allowed = len(requests), max(_FEW_VARIANTS, _COPIED_TRIANGLES // len(mesh.triangles))
    if count == 1:
        return np.zeros(1, np.int32), np.zeros(1, np.int64), True
    asked = requests != Request.NONE
    tilts = mesh.world_from_mesh[:, 1, :3] / (np.linalg.norm(mesh.world_from_mesh[:, :3, :3], axis=1) + 1e-30)
    for likeness in (np.arange(count)[:, None], np.round(tilts * 8), np.round(tilts * 2), np.zeros((count, 1))):
        keys = np.column_stack([requests, likeness * asked[:, None]]).astype(np.int64)
        _, examples, variants = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        if len(examples) <= allowed:
            break
    return variants.astype(np.int32).ravel(), examples, likeness.any() or not np.round(tilts * 2).std(axis=0).any()


def _corners(mesh: Mesh, examples: Array) -> Array:
    """In the world, and wound as before a mirroring transform."""
    transforms = mesh.world_from_mesh[examples]
    points = mesh.positions @ transforms[:, :3, :3].transpose(0, 2, 1) + transforms[:, None, :3, 3]
    corners = points[:, mesh.triangles]
    mirrored = np.linalg.det(transforms[:, :3, :3]) < 0
    corners[mirrored] = corners[mirrored][:, :, ::-1]
    return np.asarray(corners.reshape(-1, 3, 3))


def _overhead(collider: Collider, facets: Facets, level: Array) -> tuple[Array, Array]:
    """For each level triangle: whether it is seen from below, and whether it is open to the sky.

    Its winding is believed unless the space above and below says otherwise.
    """
    chosen = facets.samples(level, _SAMPLES)
    points, owner = facets.centres[chosen], facets.ids[chosen]
    hits = [collider.cast(points + way * 0.005, way) for way in (UP, -UP)]
    above, below = (hit.distance_m for hit in hits)

    def share(holds: Array) -> Array:
        """Of each facet's samples."""
        return np.bincount(owner, holds, facets.count) / np.maximum(np.bincount(owner, minlength=facets.count), 1)

    down = facets.normals[chosen, 1] < 0
    # Nobody is under the lowest surface. Under a slab that is inside out, its other face looks back.
    lowest = share(np.isinf(below)) == 1
    looks_up, looks_down = collider.normals(hits[1])[:, 1] > 0, collider.normals(hits[0])[:, 1] < 0
    top_of_slab = share((below < _SLAB_M) & looks_up & (above > _STOREY_M)) == 1
    under_slab = share((above < _SLAB_M) & looks_down & (below > _STOREY_M)) == 1
    open_sky = share(np.isinf(above)) > 0.5
    # A lid over a floor that is itself upside down, or one that has both windings.
    lid = open_sky & (share((below > _STOREY_M) & np.isfinite(below)) == 1)
    inverted_room = lid & (share(~looks_up & np.isinf(_second_hit(collider, points, below))) == 1)
    inverted_room &= share(~down) == 1
    overhead = np.where(facets.two_sided, lid, (share(down) > 0.5) | inverted_room)
    overhead = (overhead | under_slab) & ~lowest & ~top_of_slab
    return overhead[facets.ids], open_sky[facets.ids]


def _second_hit(collider: Collider, points: Array, below: Array) -> Array:
    return collider.cast(points - UP * (np.nan_to_num(below, posinf=0)[:, None] + 0.01), -UP).distance_m


def _judge(scene: Scene, corners: Array, requests: Array, heights: Array) -> Array:
    collider, facets = collider_of(scene), Facets(corners)
    level = np.abs(facets.normals[:, 1]) >= LEVEL_ENOUGH
    overhead, open_sky = _overhead(collider, facets, level)
    surfaces = np.where(level, np.where(overhead, Surface.CEILING, Surface.FLOOR), Surface.WALL).astype(np.uint8)
    top = (requests == Request.BUILDING) & (heights > _STOREY_M) & open_sky & (surfaces == Surface.FLOOR)
    surfaces[top] = Surface.ROOF
    surfaces[(requests == Request.WIDE) & (facets.widths[facets.ids] < _WIDE_M)] = Surface.NAMED
    surfaces[find_stairs(collider, facets)] = Surface.STAIRS
    return surfaces


def classify(scene: Scene, requests: Sequence[Array]) -> list[tuple[Array, Array]]:
    """For each mesh, each instance's variant and each variant's `Surface` for every triangle."""
    results, judged = [], []
    for mesh, asked in zip(scene.meshes, requests, strict=True):
        variants, examples, few = _variants(mesh, asked)
        surfaces = np.zeros((len(examples), len(mesh.triangles)), np.uint8)
        results.append((variants, surfaces))
        rows = np.flatnonzero(asked[examples] != Request.NONE)
        if not few:
            surfaces[rows[asked[examples[rows]] != Request.WIDE]] = Surface.PROP
        elif len(rows):
            judged.append((mesh, examples[rows], asked[examples[rows]], surfaces, rows))
    if judged:
        corners = np.concatenate([_corners(mesh, examples) for mesh, examples, *_ in judged])
        wanted = np.concatenate([np.repeat(asked, len(mesh.triangles)) for mesh, _, asked, *_ in judged])
        bases = np.concatenate([np.repeat(mesh.bounds[each, 0, 1], len(mesh.triangles)) for mesh, each, *_ in judged])
        found, start = _judge(scene, corners, wanted, corners[:, :, 1].mean(axis=1) - bases), 0
        for mesh, _, _, surfaces, rows in judged:
            end = start + len(rows) * len(mesh.triangles)
            surfaces[rows], start = found[start:end].reshape(len(rows), -1), end
    return results
