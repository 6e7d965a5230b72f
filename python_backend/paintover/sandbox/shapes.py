"""Primitive meshes. A mesh is an N x 6 array of positions and normals, three rows to a triangle."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from paintover.core.frame import Array

Triple = Sequence[float] | Array

# A vertex's columns. `tagged` adds TAG, which is a class or a surface, and a colour after it.
POSITION, NORMAL = slice(0, 3), slice(3, 6)
NORMAL_Y, TAG = 4, 6


def flat(corners: Array) -> Array:
    """A mesh with face normals, from T x 3 x 3 corners that wind anticlockwise."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    return np.concatenate([corners.reshape(-1, 3), np.repeat(normals, 3, axis=0)], axis=1)


def _convex(points: Array, faces: Sequence[Sequence[int]]) -> Array:
    corners = np.array([points[[f[0], f[i], f[i + 1]]] for f in faces for i in range(1, len(f) - 1)])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    inward = (normals * (corners.mean(axis=1) - points.mean(axis=0))).sum(axis=1) < 0
    corners[inward] = corners[inward, ::-1]
    return flat(corners)


@cache
def box(top_x: float = 1.0, top_z: float = 1.0) -> Array:
    """A unit cube whose top face is scaled: (1, 0) is a gable, (0, 0) a pyramid."""
    levels = ((-0.5, 1.0, 1.0), (0.5, max(top_x, 1e-3), max(top_z, 1e-3)))
    ring = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    points = np.array([(x * sx, y, z * sz) for y, sx, sz in levels for x, z in ring])
    return _convex(points, [(0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)])


def _lathe(profile: Sequence[Sequence[float]] | Array, segments: int) -> Array:
    """Spin rows of (radius, height, normal's radius, normal's height) about Y."""
    radius, height, normal_r, normal_y = np.asarray(profile).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, segments + 1)
    cos, sin = np.cos(angle), np.sin(angle)
    grid = np.stack(
        np.broadcast_arrays(radius * cos, height, radius * sin, normal_r * cos, normal_y, normal_r * sin), -1
    )
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 6)


def _arc(start: float, stop: float, count: int, radius: float, centre: tuple[float, float] = (0, 0)) -> Array:
    angle = np.linspace(start, stop, count)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([centre[0] + radius * cos, centre[1] + radius * sin, cos, sin], axis=1)


@cache
def sphere(segments: int = 14) -> Array:
    return _lathe(_arc(-np.pi / 2, np.pi / 2, segments // 2 + 2, 0.5), segments)


@cache
def cylinder(top: float = 1.0, segments: int = 14) -> Array:
    """A unit cylinder whose top is scaled: 0 is a cone."""
    lean, r = 0.5 * (1 - top), 0.5 * top
    caps = [(0, -0.5, 0, -1), (0.5, -0.5, 0, -1), (r, 0.5, 0, 1), (0, 0.5, 0, 1)]
    return _lathe([*caps[:2], (0.5, -0.5, 1, lean), (r, 0.5, 1, lean), *caps[2:]], segments)


@cache
def capsule() -> Array:
    """A capsule that fills the unit cube, with round ends once scaled to a character's 0.7 x 1.8 m."""
    squash = 0.7 / 1.8
    shaft = 0.5 / squash - 0.5
    ends = [_arc(-np.pi / 2, 0, 6, 0.5, (0, -shaft)), _arc(0, np.pi / 2, 6, 0.5, (0, shaft))]
    return placed(_lathe(np.concatenate(ends), 18), size=(1, squash, 1))


@cache
def torus() -> Array:
    return _lathe(_arc(-np.pi, np.pi, 11, 0.1, (0.4, 0)), 22)


def rotation(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Array:
    """Roll about Z, then pitch about X, then yaw about Y."""
    (cy, cp, cr), (sy, sp, sr) = np.cos((yaw, pitch, roll)), np.sin((yaw, pitch, roll))
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_x = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    return np.asarray(about_y @ about_x @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]]))


def placed(mesh: Array, at: Triple = (0, 0, 0), size: Triple = (1, 1, 1), turn: Array | None = None) -> Array:
    """A copy that is scaled, turned and moved. Columns after the normal are kept."""
    out = mesh.astype(np.float64)
    out[:, POSITION] *= size
    out[:, NORMAL] /= size
    out[:, NORMAL] /= np.maximum(np.linalg.norm(out[:, NORMAL], axis=1, keepdims=True), 1e-12)
    if turn is not None:
        out[:, POSITION] = out[:, POSITION] @ turn.T
        out[:, NORMAL] = out[:, NORMAL] @ turn.T
    out[:, POSITION] += at
    return out


def tagged(mesh: Array, *values: float) -> Array:
    """The mesh with constant columns added."""
    return np.concatenate([mesh, np.broadcast_to(values, (len(mesh), len(values)))], axis=1)
