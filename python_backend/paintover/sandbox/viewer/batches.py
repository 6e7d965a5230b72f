"""Arranges a scene for drawing: what stands once is merged into compact chunks, and what repeats stays instanced."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from paintover.core.frame import Array
from paintover.levels.face_kinds import FaceKind
from paintover.levels.parts import Labels, MeshLabels
from paintover.levels.scene import Material, Mesh

ATTRIBUTES = np.dtype([("normal", "f4", 3), ("uv", "f4", 4), ("color", "f2", 4), ("label", "u4")])
CLASS_SHIFT = 16
"""A label is a part, plus a class shifted left by this."""
UNDERSIDE = 1 << 31
"""Added to the label of a face that the blockout shows only from below."""

# Small chunks are culled more closely, but each is a draw call.
_CHUNKS, _MIN_CHUNK_TRIANGLES, _MAX_CHUNK_TRIANGLES = 128, 512, 4096
_INSTANCED_CHUNK_TRIANGLES = 32768
_MERGED_TRIANGLES = 512
# Neighbouring chunks mostly share an origin, so that their common corners are rounded alike.
_ORIGIN_GRID_M = 512.0


@dataclass(frozen=True, eq=False)
class DrawBatch:
    """One draw call. Triangles are sorted by `material_ids`. An instance's label is added to those of its vertices.

    `cut` says that it is a piece of a larger surface, which its open edges must go on meeting.
    """

    positions: Array
    attributes: Array
    triangles: Array
    material_ids: Array
    world_from_batch: Array = field(default_factory=lambda: np.eye(4)[None])
    labels: Array = field(default_factory=lambda: np.zeros(1, np.uint32))
    cut: bool = False

    @cached_property
    def runs(self) -> list[tuple[int, int, int]]:
        """Each material, with its first triangle and how many it has."""
        ids, firsts, counts = np.unique(self.material_ids, return_index=True, return_counts=True)
        return list(zip(ids.tolist(), firsts.tolist(), counts.tolist(), strict=True))

    def typical_edge(self) -> float:
        sample = self.triangles[:: len(self.triangles) // 256 + 1]
        return float(np.median(np.linalg.norm(self.positions[sample[:, 0]] - self.positions[sample[:, 1]], axis=1)))

    def subset(self, chosen: Array) -> "DrawBatch":
        """These triangles, with only the vertices that they use."""
        used, triangles = np.unique(self.triangles[chosen], return_inverse=True)
        return replace(
            self,
            positions=self.positions[used],
            attributes=self.attributes[used],
            triangles=triangles.reshape(-1, 3).astype(np.uint32),
            material_ids=self.material_ids[chosen],
        )

    def simplified(self, cell: float) -> "DrawBatch":
        """By vertex clustering: all the corners in a cell of this size move onto one of them."""
        cells = np.floor((self.positions - self.positions.min(axis=0)) / cell).astype(np.int64)
        keys = np.ravel_multi_index(cells.T, (1 << 20,) * 3, mode="clip")
        if self.cut:
            keys = np.where(self._on_open_edge, -1 - np.arange(len(keys)), keys)
        _, firsts, clusters = np.unique(keys, return_index=True, return_inverse=True)
        a, b, c = clusters[self.triangles].T
        return replace(self, positions=self.positions[firsts][clusters]).subset((a != b) & (b != c) & (c != a))

    @cached_property
    def _on_open_edge(self) -> Array:
        _, welded = np.unique(np.ascontiguousarray(self.positions).view("V12").ravel(), return_inverse=True)
        ends = np.sort(welded[self.triangles][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
        edges, counts = np.unique(ends[:, 0] * len(welded) + ends[:, 1], return_counts=True)
        return np.isin(welded, np.divmod(edges[counts == 1], len(welded)))


def batches_of(meshes: Sequence[Mesh], labels: Labels) -> tuple[list[DrawBatch], dict[Material, float]]:
    """Also gives the area of each material. The smaller come later, since the last drawn wins where faces coincide."""
    areas: dict[Material, float] = {}
    for mesh in meshes:
        areas[mesh.material] = areas.get(mesh.material, 0.0) + _area(mesh)
    materials = sorted(areas, key=lambda material: -areas[material])
    ids = {material: index for index, material in enumerate(materials)}
    merged: list[DrawBatch] = []
    instanced: list[DrawBatch] = []
    for mesh, mesh_labels in zip(meshes, labels.meshes, strict=True):
        for batch in _labelled(mesh, mesh_labels, labels.classes, ids[mesh.material]):
            count = len(batch.world_from_batch)
            if count == 1 or count * len(batch.triangles) <= _MERGED_TRIANGLES:
                merged.append(_placed(batch))
            else:
                instanced += _chunks(batch, _INSTANCED_CHUNK_TRIANGLES)
    share = sum(len(batch.triangles) for batch in merged) // _CHUNKS
    most = min(max(share, _MIN_CHUNK_TRIANGLES), _MAX_CHUNK_TRIANGLES)
    chunks = [_near_origin(chunk) for chunk in _chunks(_joined(merged), most)] if merged else []
    return chunks + instanced, {material: areas[material] for material in materials}


def _area(mesh: Mesh) -> float:
    step = len(mesh.triangles) // 4096 + 1
    a, b, c = (mesh.positions[mesh.triangles[::step]] @ mesh.world_from_mesh[0, :3, :3].T).transpose(1, 0, 2)
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()) * step * len(mesh.world_from_mesh)


def _labelled(mesh: Mesh, labels: MeshLabels, classes: Array, material_id: int) -> Iterator[DrawBatch]:
    """Pieces of the mesh that are each of one part in any one instance."""
    attributes = np.zeros(len(mesh.positions), ATTRIBUTES)
    attributes["color"] = 1
    if mesh.normals is not None:
        attributes["normal"] = mesh.normals
    if mesh.uvs is not None:
        attributes["uv"] = np.tile(mesh.uvs, 2)
    if mesh.emission_uvs is not None:
        attributes["uv"][:, 2:] = mesh.emission_uvs
    if mesh.colors is not None:
        attributes["color"] = mesh.colors
    batch = DrawBatch(mesh.positions, attributes, mesh.triangles, np.full(len(mesh.triangles), material_id, np.int32))
    parts = labels.parts.astype(np.uint32)
    words = parts | classes[parts].astype(np.uint32) << CLASS_SHIFT
    for variant, surfaces in enumerate(labels.face_kinds):
        instances = np.flatnonzero(labels.variants == variant)
        for surface in np.unique(surfaces) if len(instances) else ():
            piece = batch.subset(surfaces == surface) if (surfaces != surface).any() else batch
            piece = replace(piece, world_from_batch=mesh.world_from_mesh[instances])
            yield replace(piece, labels=words[instances, surface])
            if surface == FaceKind.SHEET:
                yield replace(piece, labels=words[instances, FaceKind.CEILING] | np.uint32(UNDERSIDE))


def _placed(batch: DrawBatch) -> DrawBatch:
    """Every instance, in the world and in double precision."""
    linear, count = batch.world_from_batch[:, :3, :3], len(batch.world_from_batch)
    positions = batch.positions @ linear.transpose(0, 2, 1) + batch.world_from_batch[:, None, :3, 3]
    attributes = np.tile(batch.attributes, (count, 1))
    attributes["label"] += batch.labels[:, None]
    if batch.attributes["normal"].any():
        normals = batch.attributes["normal"] @ np.linalg.pinv(linear)
        attributes["normal"] = normals / np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-20)
    triangles = batch.triangles + (np.arange(count, dtype=np.uint32) * len(batch.positions))[:, None, None]
    return DrawBatch(
        positions.reshape(-1, 3), attributes.ravel(), triangles.reshape(-1, 3), np.tile(batch.material_ids, count)
    )


def _joined(batches: Sequence[DrawBatch]) -> DrawBatch:
    firsts = np.cumsum([0] + [len(batch.positions) for batch in batches[:-1]]).tolist()
    return DrawBatch(
        np.concatenate([batch.positions for batch in batches]),
        np.concatenate([batch.attributes for batch in batches]),
        np.concatenate([batch.triangles + first for batch, first in zip(batches, firsts, strict=True)]),
        np.concatenate([batch.material_ids for batch in batches]),
    )


def _chunks(batch: DrawBatch, most: int) -> Iterator[DrawBatch]:
    """Halves it across its longest side until no piece has more than `most` triangles."""
    centres = sum(batch.positions[batch.triangles[:, corner]] for corner in range(3))
    centres = np.ascontiguousarray((centres - centres[0]).T, np.float32)  # type: ignore[index]
    batch, pending = replace(batch, cut=len(batch.triangles) > most), [np.arange(len(batch.triangles))]
    while pending:
        chosen = pending.pop()
        if len(chosen) <= most:
            yield batch.subset(chosen[np.lexsort((chosen, batch.material_ids[chosen]))])
        else:
            points = centres.take(chosen, axis=1)
            order = np.argpartition(points[np.ptp(points, axis=1).argmax()], len(chosen) // 2)
            pending += np.split(chosen[order], [len(chosen) // 2])


def _near_origin(chunk: DrawBatch) -> DrawBatch:
    place = np.eye(4)
    place[:3, 3] = np.round(chunk.positions.mean(axis=0) / _ORIGIN_GRID_M) * _ORIGIN_GRID_M
    return replace(chunk, positions=(chunk.positions - place[:3, 3]).astype(np.float32), world_from_batch=place[None])
