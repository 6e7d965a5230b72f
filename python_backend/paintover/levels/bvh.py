"""Kernels over a two-level bounding volume hierarchy: a tree of instances, and one tree for each mesh's triangles.

A node's `links` are its first child and 0, or its first item and their count. Children are neighbours.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paintover.core.kernels import inline, kernel

Array = NDArray[Any]
Vector = tuple[float, float, float]

_LEAF_ITEMS = 4
_MAX_DEPTH = 60
_STACK = 2 * _MAX_DEPTH + 2 * _LEAF_ITEMS
_EDGE_SLACK = 1e-7
_NO_HIT = 1e300


class Forest(NamedTuple):
    """Tree 0 holds the instances, and tree 1 + m the triangles of mesh m. A tree's root has its number.

    `items` has the instance or the triangle at each place of a leaf. `corners` is T x 3 x 3, in each mesh's space.
    """

    boxes: Array
    links: Array
    items: Array
    corners: Array
    roots: Array
    world_from_mesh: Array
    mesh_from_world: Array


@kernel
def build(bounds: Array, starts: Array, order: Array, boxes: Array, links: Array) -> int:
    """One tree for each run of `bounds` (N x 6) between two `starts`. Sorts both it and `order`, and counts nodes."""
    count = len(starts) - 1
    pending = np.empty((_STACK, 4), np.int64)
    low, high = np.empty(3), np.empty(3)
    for tree in range(len(starts) - 1):
        pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = tree, starts[tree], starts[tree + 1], 0
        top = 1
        while top:
            top -= 1
            node, first, end, depth = pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3]
            axis = 0
            for k in range(3):
                least, most, low[k], high[k] = bounds[first, k], bounds[first, k + 3], _NO_HIT, -_NO_HIT
                for item in range(first, end):
                    least, most = min(least, bounds[item, k]), max(most, bounds[item, k + 3])
                    centre = bounds[item, k] + bounds[item, k + 3]
                    low[k], high[k] = min(low[k], centre), max(high[k], centre)
                boxes[node, k], boxes[node, k + 3] = least, most
                if high[k] - low[k] > high[axis] - low[axis]:
                    axis = k
            if end - first <= _LEAF_ITEMS:
                links[node, 0], links[node, 1] = first, end - first
                continue
            middle, split = (low[axis] + high[axis]) / 2, first
            for item in range(first, end):
                if bounds[item, axis] + bounds[item, axis + 3] < middle:
                    for k in range(6):
                        bounds[item, k], bounds[split, k] = bounds[split, k], bounds[item, k]
                    order[item], order[split] = order[split], order[item]
                    split += 1
            # Halving what is left keeps any tree within the depth that the stacks allow.
            if split in (first, end) or depth >= _MAX_DEPTH // 2:
                split = (first + end) // 2
            links[node, 0], links[node, 1] = count, 0
            pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3] = count, first, split, depth + 1
            top += 1
            pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3] = count + 1, split, end, depth + 1
            top += 1
            count += 2
    return count


@inline
def _moved(matrix: Array, at: int, v: Vector, w: float) -> Vector:
    return (
        matrix[at, 0, 0] * v[0] + matrix[at, 0, 1] * v[1] + matrix[at, 0, 2] * v[2] + matrix[at, 0, 3] * w,
        matrix[at, 1, 0] * v[0] + matrix[at, 1, 1] * v[1] + matrix[at, 1, 2] * v[2] + matrix[at, 1, 3] * w,
        matrix[at, 2, 0] * v[0] + matrix[at, 2, 1] * v[1] + matrix[at, 2, 2] * v[2] + matrix[at, 2, 3] * w,
    )


@inline
def _reciprocal(v: Vector) -> Vector:
    return 1 / v[0] if v[0] else 1e30, 1 / v[1] if v[1] else 1e30, 1 / v[2] if v[2] else 1e30


@inline
def _enters(boxes: Array, node: int, origin: Vector, reciprocal: Vector, reach: float) -> bool:
    near, far = 0.0, reach
    for k in range(3):
        a, b = (boxes[node, k] - origin[k]) * reciprocal[k], (boxes[node, k + 3] - origin[k]) * reciprocal[k]
        near, far = max(near, min(a, b)), min(far, max(a, b))
    return near <= far


@inline
def _from(corners: Array, at: int, corner: int, o: Vector) -> Vector:
    return corners[at, corner, 0] - o[0], corners[at, corner, 1] - o[1], corners[at, corner, 2] - o[2]


@inline
def _volume(a: Vector, b: Vector, c: Vector) -> float:
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])


@inline
def _distance(corners: Array, at: int, origin: Vector, direction: Vector) -> float:
    a, b, c = _from(corners, at, 0, origin), _from(corners, at, 1, origin), _from(corners, at, 2, origin)
    u, v, w = _volume(direction, b, c), _volume(direction, c, a), _volume(direction, a, b)
    total = u + v + w
    if abs(total) <= 1e-9 * (abs(u) + abs(v) + abs(w)) + 1e-18 or min(u / total, v / total, w / total) < -_EDGE_SLACK:
        return _NO_HIT
    distance = _volume(a, b, c) / total
    return distance if distance >= 0 else _NO_HIT


@kernel
def cast(forest: Forest, counted: Array, origins: Array, directions: Array, distances: Array, hits: Array) -> None:
    """Shortens `distances` to the first triangle of a `counted` instance, and notes the two in `hits`."""
    boxes, links, items, corners, roots, _, mesh_from_world = forest
    outer, inner = np.empty(_STACK, np.int64), np.empty(_STACK, np.int64)
    for ray in range(len(origins)):
        origin = origins[ray, 0], origins[ray, 1], origins[ray, 2]
        direction = directions[ray, 0], directions[ray, 1], directions[ray, 2]
        reciprocal, reach = _reciprocal(direction), distances[ray]
        outer[0], top = 0, 1
        while top:
            top -= 1
            node = outer[top]
            if not _enters(boxes, node, origin, reciprocal, reach):
                continue
            if not links[node, 1]:
                outer[top], outer[top + 1] = links[node, 0], links[node, 0] + 1
                top += 2
            for place in range(links[node, 0], links[node, 0] + links[node, 1]):
                instance = items[place]
                if not counted[instance]:
                    continue
                start, way = (
                    _moved(mesh_from_world, instance, origin, 1.0),
                    _moved(mesh_from_world, instance, direction, 0.0),
                )
                inverse = _reciprocal(way)
                inner[0], depth = roots[instance], 1
                while depth:
                    depth -= 1
                    branch = inner[depth]
                    if not _enters(boxes, branch, start, inverse, reach):
                        continue
                    if not links[branch, 1]:
                        inner[depth], inner[depth + 1] = links[branch, 0], links[branch, 0] + 1
                        depth += 2
                    for leaf in range(links[branch, 0], links[branch, 0] + links[branch, 1]):
                        distance = _distance(corners, items[leaf], start, way)
                        if distance < min(reach, _NO_HIT):
                            reach, hits[ray, 0], hits[ray, 1] = distance, instance, items[leaf]
        distances[ray] = reach


@inline
def _overlaps(boxes: Array, node: int, centre: Vector, half: Vector) -> bool:
    gap = 0.0
    for k in range(3):
        gap = max(gap, boxes[node, k] - centre[k] - half[k], centre[k] - half[k] - boxes[node, k + 3])
    return gap <= 0


@inline
def _reach(matrix: Array, at: int, row: int, half: Vector) -> float:
    return float(
        abs(matrix[at, row, 0]) * half[0] + abs(matrix[at, row, 1]) * half[1] + abs(matrix[at, row, 2]) * half[2]
    )


@kernel
def gather(forest: Forest, counted: Array, centre: Vector, half: Vector, found: Array) -> int:
    """Counts the triangles that may touch a box, and writes those that fit into `found`, relative to its centre."""
    boxes, links, items, corners, roots, world_from_mesh, mesh_from_world = forest
    outer, inner = np.empty(_STACK, np.int64), np.empty(_STACK, np.int64)
    outer[0], top, count = 0, 1, 0
    while top:
        top -= 1
        node = outer[top]
        if not _overlaps(boxes, node, centre, half):
            continue
        if not links[node, 1]:
            outer[top], outer[top + 1] = links[node, 0], links[node, 0] + 1
            top += 2
        for place in range(links[node, 0], links[node, 0] + links[node, 1]):
            instance = items[place]
            if not counted[instance]:
                continue
            middle = _moved(mesh_from_world, instance, centre, 1.0)
            extent = (
                _reach(mesh_from_world, instance, 0, half),
                _reach(mesh_from_world, instance, 1, half),
                _reach(mesh_from_world, instance, 2, half),
            )
            inner[0], depth = roots[instance], 1
            while depth:
                depth -= 1
                branch = inner[depth]
                if not _overlaps(boxes, branch, middle, extent):
                    continue
                if not links[branch, 1]:
                    inner[depth], inner[depth + 1] = links[branch, 0], links[branch, 0] + 1
                    depth += 2
                for leaf in range(links[branch, 0], links[branch, 0] + links[branch, 1]):
                    for corner in range(3 if count < len(found) else 0):
                        point = _moved(world_from_mesh, instance, _from(corners, items[leaf], corner, middle), 0.0)
                        found[count, corner, 0], found[count, corner, 1], found[count, corner, 2] = point
                    count += 1
    return count
