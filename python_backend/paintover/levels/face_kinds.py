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
_INSIDE_OUT = -0.3
# Copies of meshes are judged one by one up to this many triangles, and beyond it by how they lie.
_COPIED_TRIANGLES = 120_000
_BATCH_TRIANGLES = 250_000
_FEW_VARIANTS = 4
_FAN = np.array([(0.03, 1, 0.02), (0.5, 1, 0.1), (-0.1, 1, 0.5), (-0.5, 1, -0.1), (0.1, 1, -0.5)])


class FaceKind(IntEnum):
    NAMED = 0
    FLOOR = 1
    WALL = 2
    CEILING = 3
    STAIRS = 4
    ROOF = 5
    PROP = 6
    SHEET = 7
    """Level, and in the open on both sides: floor from above and ceiling from below."""


class FaceQuery(IntEnum):
    """How much of an instance is left to geometry: nothing, its stairs and wide faces, all, or all with a roof."""

    NONE = 0
    WIDE = 1
    ALL = 2
    BUILDING = 3


def _variants(mesh: Mesh, requests: Array, budget: int) -> tuple[Array, Array, bool]:
    """Each instance's variant, an example of each variant, and whether they are few enough to be judged."""
    count, allowed = len(requests), max(_FEW_VARIANTS, budget // len(mesh.triangles))
    if count == 1:
        return np.zeros(1, np.int32), np.zeros(1, np.int64), True
    asked = requests != FaceQuery.NONE
    tilts = mesh.world_from_mesh[:, 1, :3] / (np.linalg.norm(mesh.world_from_mesh[:, :3, :3], axis=1) + 1e-30)
    for likeness in (np.arange(count)[:, None], np.round(tilts * 8), np.round(tilts * 2), np.zeros((count, 1))):
        keys = np.column_stack([requests, likeness * asked[:, None]]).astype(np.int64)
        _, examples, variants = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        if len(examples) <= allowed:
            break
    few = likeness.any() or not np.round(tilts * 2).std(axis=0).any()
    return variants.astype(np.int32).ravel(), examples, bool(few)


def _corners(mesh: Mesh, examples: Array) -> Array:
    """In the world, and wound as before a mirroring transform."""
    transforms = mesh.world_from_mesh[examples]
    points = mesh.positions @ transforms[:, :3, :3].transpose(0, 2, 1) + transforms[:, None, :3, 3]
    corners = points[:, mesh.triangles]
    mirrored = np.linalg.det(transforms[:, :3, :3]) < 0
    corners[mirrored] = corners[mirrored][:, :, ::-1]
    return np.asarray(corners.reshape(-1, 3, 3))


def _in_open_air(collider: Collider, points: Array, signs: Array) -> Array:
    """Whether only fronts of faces, or nothing, are seen above (1) or below (-1) each point.

    One ray cannot tell: inside a solid it may meet the front of another that touches or overlaps it.
    """
    left = np.arange(len(points))
    for way in _FAN:
        ways = way * signs[left, None]
        hits = collider.cast(points[left] + ways * 0.005, ways)
        left = left[np.einsum("rk,rk->r", collider.normals(hits), ways) <= 0]
    return np.isin(np.arange(len(points)), left)


def _overhead(scene: Scene, facets: Facets, level: Array, owners: Array) -> tuple[Array, Array, Array]:
    """For each level triangle: whether it is seen from below, whether from its back too, and whether under the sky.

    Its winding is believed, unless the instance that owns it is inside out or two-sided, or nothing lies under it.
    """
    collider, (patches, chosen) = collider_of(scene), facets.patches(level, owners)
    points, ids = facets.centres[chosen], patches[chosen]
    hits = [collider.cast(points + way * 0.005, way) for way in (UP, -UP)]
    above, below = (hit.distance_m for hit in hits)
    over_faces_up, under_faces_up = (collider.normals(hit)[:, 1] > 0 for hit in hits)

    def share(holds: Array) -> Array:
        """Of the samples of each triangle's patch."""
        counts = np.maximum(np.bincount(ids, minlength=len(patches)), 1)
        return np.asarray((np.bincount(ids, holds, len(patches)) / counts)[patches])

    # The two faces of a slab look away from each other, or at each other if it is inside out.
    up = facets.normals[:, 1] > 0
    is_top, is_bottom = (below < _SLAB_M) & (above > _STOREY_M), (above < _SLAB_M) & (below > _STOREY_M)
    votes = np.where(up[chosen], 1, -1) * (
        1.0 * (is_top & (up[chosen] != under_faces_up)) - (is_bottom & (up[chosen] != over_faces_up))
    )
    tally = np.bincount(owners, share(votes) * facets.areas) / (np.bincount(owners, level * facets.areas) + 1e-30)
    overhead = up == (tally < _INSIDE_OUT)[owners]

    # A back is in the open where a face was flipped, or where an export left out the other side of a brush.
    behind, before = np.where(up[chosen], below, above), np.where(up[chosen], above, below)
    # With nothing behind it a face is the outside of a room, unless the rest of a slab lies just before it.
    exposed = (behind > _SLAB_M) & (before < np.where(np.isinf(behind), _SLAB_M, np.inf))
    exposed[exposed] = _in_open_air(collider, points[exposed], np.where(up[chosen[exposed]], -1, 1))

    lid = share(np.isinf(above) & np.isfinite(below) & (below > _STOREY_M)) == 1
    two_sided = (np.bincount(owners, facets.doubled(owners)) > 0.9 * np.bincount(owners))[owners]
    overhead = np.where(two_sided, lid | (share(is_bottom) > 0.5), overhead)

    # A box around the whole level is a room, whichever way it faces.
    low, high = scene.bounds
    footprint = facets.total(facets.areas)[facets.ids] / (np.prod((high - low)[::2]) + 1e-30)
    overhead |= (share(below > _STOREY_M) > 0.5) & (footprint > 0.6) & (facets.centres[:, 1] > high[1] - 0.01)
    grounded = share(np.isinf(below)) == 1
    return overhead & ~grounded, (two_sided | (share(exposed) > 0)) & ~grounded, share(np.isinf(above)) > 0.5


def _judge(scene: Scene, corners: Array, owners: Array, requests: Array, bases: Array) -> Array:
    """`owners` numbers each triangle's instance, and `requests` and `bases`, their lowest heights, follow that."""
    facets, asked = Facets(corners), requests[owners]
    level = np.abs(facets.normals[:, 1]) >= LEVEL_ENOUGH
    overhead, exposed, open_sky = _overhead(scene, facets, level, owners)
    kinds = np.where(level, np.where(overhead, FaceKind.CEILING, FaceKind.FLOOR), FaceKind.WALL).astype(np.uint8)
    high = facets.centres[:, 1] - bases[owners] > _STOREY_M
    kinds[(asked == FaceQuery.BUILDING) & high & open_sky & (kinds == FaceKind.FLOOR)] = FaceKind.ROOF
    narrow = (facets.widths < _WIDE_M) & (facets.tops - facets.bottoms < _SLAB_M)
    kinds[(asked == FaceQuery.WIDE) & narrow[facets.ids] & (kinds != FaceKind.CEILING)] = FaceKind.NAMED
    kinds[exposed & np.isin(kinds, (FaceKind.FLOOR, FaceKind.CEILING))] = FaceKind.SHEET
    kinds[find_stairs(collider_of(scene), facets)] = FaceKind.STAIRS
    return kinds


def _budget(scene: Scene, requests: Sequence[Array]) -> int:
    """The triangles that each mesh may have judged. What small meshes leave over goes to the larger ones."""
    wanted = sorted(
        len(mesh.triangles) * len(asked)
        for mesh, asked in zip(scene.meshes, requests, strict=True)
        if len(asked) > 1 and asked.any()
    )
    left = _COPIED_TRIANGLES
    for index, count in enumerate(wanted):
        if count > (share := left // (len(wanted) - index)):
            return share
        left -= count
    return _COPIED_TRIANGLES


def classify(scene: Scene, requests: Sequence[Array]) -> list[tuple[Array, Array]]:
    """For each mesh, each instance's variant and each variant's `FaceKind` for every triangle."""
    results, judged, budget = [], [], _budget(scene, requests)
    for mesh, asked in zip(scene.meshes, requests, strict=True):
        variants, examples, few = _variants(mesh, asked, budget)
        kinds = np.zeros((len(examples), len(mesh.triangles)), np.uint8)
        results.append((variants, kinds))
        rows = np.flatnonzero(asked[examples] != FaceQuery.NONE)
        if not few:
            kinds[rows[asked[examples[rows]] != FaceQuery.WIDE]] = FaceKind.PROP
        elif len(rows):
            judged.append((mesh, examples[rows], asked[examples[rows]], kinds, rows))
    if judged:
        corners = np.concatenate([_corners(mesh, examples) for mesh, examples, *_ in judged])
        sizes = np.concatenate([np.full(len(examples), len(mesh.triangles)) for mesh, examples, *_ in judged])
        wanted = np.concatenate([asked for _, _, asked, *_ in judged])
        bases = np.concatenate([mesh.bounds[examples, 0, 1] for mesh, examples, *_ in judged])
        owners = np.repeat(np.arange(len(sizes)), sizes)
        batches = [slice(first, first + _BATCH_TRIANGLES) for first in range(0, len(corners), _BATCH_TRIANGLES)]
        found = np.concatenate([_judge(scene, corners[batch], owners[batch], wanted, bases) for batch in batches])
        start = 0
        for mesh, _, _, kinds, rows in judged:
            end = start + len(rows) * len(mesh.triangles)
            kinds[rows], start = found[start:end].reshape(len(rows), -1), end
    return results
