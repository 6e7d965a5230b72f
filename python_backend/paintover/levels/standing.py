"""Where a person can stand, and what they see from there."""

import numpy as np

from paintover.core.camera import look_at
from paintover.core.frame import Array
from paintover.levels import body
from paintover.levels.collision import UP, Collider

_SEARCH_RADII_M = (0.2, 0.4, 0.7, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)


def headings(yaws: Array | float) -> Array:
    """Level directions. A yaw of 0 faces +Z, and a greater one turns left."""
    return np.stack([np.sin(yaws), np.zeros_like(yaws), np.cos(yaws)], axis=-1)


def compass(count: int) -> Array:
    """Yaws all round, the first of them 0."""
    return np.arange(count) * (2 * np.pi / count)


def pose_of(eye: Array, yaw: float, pitch: float = 0.0) -> Array:
    pose = look_at(np.zeros(3), headings(yaw) * np.cos(pitch) + UP * np.sin(pitch))
    pose[:3, 3] = eye
    return pose


def yaw_of(pose: Array) -> float:
    """Taken from the camera's right, which holds when it looks straight down."""
    return float(np.arctan2(pose[2, 0], -pose[0, 0]))


def around_body(collider: Collider, feet: Array, margin_m: float) -> Array:
    """The solid triangles within a margin of a body, relative to its feet."""
    middle, wide = UP * body.HEIGHT_M / 2, body.RADIUS_M + margin_m
    return np.asarray(collider.near(feet + middle, (wide, middle[1] + body.STEP_M + margin_m, wide)) + middle)


def is_buried(collider: Collider, feet: Array) -> bool:
    """Whether the backs of faces are on every side, as inside a wall. So they are in a room that is inside out."""
    ways = np.vstack([headings(compass(8) + 0.1), UP])
    hits = collider.cast(feet + UP * body.STEP_M * 1.1, ways, solid=True)
    return bool((np.einsum("rk,rk->r", collider.normals(hits), ways) > 0).sum() >= len(ways) - 2)


def fitted(collider: Collider, feet: Array) -> Array | None:
    """The place, moved clear of walls that it touches, or None if a body does not fit."""
    x, z, clear = body.push_out(around_body(collider, feet, body.RADIUS_M), 0.0)
    return feet + np.array([x, 0, z]) if clear and np.hypot(x, z) <= body.RADIUS_M else None


def floor_under(collider: Collider, point: Array, reach_m: float = np.inf) -> Array | None:
    """Where a body that is dropped from the point stands, if it can."""
    hit = collider.cast(point, -UP, reach_m, solid=True)
    if abs(collider.normals(hit)[1]) < body.LEVEL_ENOUGH:
        return None
    return fitted(collider, point - UP * hit.distance_m)


def floor_near(collider: Collider, feet: Array) -> Array | None:
    """The nearest place to stand that is not inside something."""
    rings = [headings(compass(12)) * radius for radius in _SEARCH_RADII_M]
    for offset in np.vstack([np.zeros(3), *rings]):
        for lift_m in (body.STEP_M, body.HEIGHT_M):
            place = floor_under(collider, feet + offset + UP * lift_m, lift_m + 2.0)
            if place is not None and not is_buried(collider, place):
                return place
    return None


def view_quality(collider: Collider, eyes: Array, count: int) -> Array:
    """For each eye and each of `count` yaws, from 0 to 1: how deep the view is, of something rather than of nothing."""
    ways = headings(compass(count))
    ahead = collider.cast(eyes[..., None, :], ways, 200.0).distance_m
    low = collider.cast(eyes[..., None, :], ways * np.cos(0.1) - UP * np.sin(0.1), 200.0).distance_m
    depth = np.where(np.isfinite(ahead), np.sqrt(np.minimum(ahead, 20) / 20), np.where(np.isfinite(low), 0.2, 0.1))
    depth *= np.clip(ahead / 2.5, 0, 1)
    off_axis = np.abs((compass(count)[:, None] - compass(count) + np.pi) % (2 * np.pi) - np.pi)
    weights = np.exp(-0.5 * (off_axis / 0.4) ** 2)
    return np.asarray(0.7 * depth @ (weights / weights.sum(axis=0)) + 0.3 * depth)
