"""Estimates a camera for passes that came without one, so that paint stays on the world as the view moves."""

from dataclasses import replace

import cv2
import numpy as np

from paintover.clips.depth_geometry import surface_of, thinned
from paintover.core.camera import look_at, project, unproject
from paintover.core.frame import Array, Camera

_MIN_CORNERS, _STILL_PX, _EYE_M = 6, 0.02, 1.7


def levelled(camera: Camera, depth_m: Array) -> Camera:
    """Over the origin, and upright by the commonest surface that faces up the picture. Without one, it is level."""
    small, picked = thinned(camera, depth_m.shape)
    points, normals = (each.reshape(-1, 3) for each in surface_of(small, depth_m[picked]))
    # A camera is seldom rolled, and looks down more steeply than up.
    may_be_floor = (normals[:, 1] < -0.45) & (np.abs(normals[:, 0]) < 0.3)
    if may_be_floor.sum() < 0.03 * len(normals):
        return replace(camera, world_from_camera=look_at(np.array((0, _EYE_M, 0)), np.array((0, _EYE_M, -1))))
    every, points, normals = normals, points[may_be_floor], normals[may_be_floor]
    alike = normals[:: len(normals) // 64 + 1] @ normals.T > 0.995
    floor = alike[alike.sum(axis=1).argmax()]
    up = np.median(normals[floor], axis=0).astype(np.float64)
    up /= np.linalg.norm(up)
    right = np.cross((0, 0, 1), up) / np.hypot(up[0], up[1])
    pose = np.eye(4)
    pose[:3, :3], pose[1, 3] = [right, up, np.cross(right, up)], -np.median(points[floor] @ up)
    # Patterns are laid along the world's axes, and so are most walls.
    across, _, along = (every @ pose[:3, :3].T).T
    heading = np.angle(np.sum((along + 1j * across) ** 4)) / 4
    return replace(camera, world_from_camera=_motion(np.array((0, -heading, 0)), np.zeros(3)) @ pose)


def _corners(before: Array, after: Array) -> tuple[Array, Array]:
    """Corners of one picture, and where they are in the next, if they can be followed there and back."""
    # A path tracer's noise stays where it is on the screen, and must not be followed.
    before, after = (cv2.GaussianBlur(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY), (0, 0), 1.2) for each in (before, after))
    if (corners := cv2.goodFeaturesToTrack(before, 500, 0.05, max(2, before.shape[1] // 100))) is None:
        return np.zeros((0, 2)), np.zeros((0, 2))
    window = (max(7, min(21, before.shape[1] // 24)),) * 2
    there, found, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, None, winSize=window)
    back = cv2.calcOpticalFlowPyrLK(after, before, there, None, winSize=window)[0]
    corners, there, back = (each.reshape(-1, 2) for each in (corners, there, back))
    kept = (found.ravel() > 0) & (np.linalg.norm(back - corners, axis=1) < 0.5)
    return corners[kept].astype(np.float64), there[kept].astype(np.float64)


def _motion(turn: Array, shift: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(turn)[0], shift.ravel()
    return matrix


def _by_corners(camera: Camera, color: Array, depth_m: Array, next_color: Array) -> Array:
    here, there = _corners(color, next_color)
    # A corner on a silhouette belongs to the nearer surface.
    nearest = cv2.erode(depth_m.clip(max=1e9), np.ones((5, 5)))[here[:, 1].astype(int), here[:, 0].astype(int)]
    here, there, nearest = (each[nearest < 1e9] for each in (here, there, nearest))
    if len(here) < _MIN_CORNERS or np.median(np.linalg.norm(there - here, axis=1)) < _STILL_PX:
        return np.eye(4)
    points = unproject(camera, here[:, 0] + 0.5, here[:, 1] + 0.5, nearest)
    lens = np.array([[camera.fx, 0, camera.cx - 0.5], [0, camera.fy, camera.cy - 0.5], [0, 0, 1]])
    is_solved, turn, shift, _ = cv2.solvePnPRansac(
        points, there, lens, None, np.zeros((3, 1)), np.zeros((3, 1)), True, reprojectionError=1.0
    )
    return _motion(turn, shift) if is_solved and np.isfinite([turn, shift]).all() else np.eye(4)


def _by_surfaces(camera: Camera, depth_m: Array, next_depth_m: Array, motion: Array) -> Array:
    """Point-to-plane ICP. A slide that no surface resists, as along a corridor, stays as `motion` has it."""
    small, picked = thinned(camera, depth_m.shape, 128)
    (points, normals), (planes, facings) = (surface_of(small, each[picked]) for each in (depth_m, next_depth_m))
    points, normals = points[normals.any(axis=2)], normals[normals.any(axis=2)]
    for tolerance in np.geomspace(0.1, 0.003, 8) if len(points) else ():
        moved, reach = points @ motion[:3, :3].T + motion[:3, 3], np.median(points[:, 2])
        columns, rows = np.floor(project(small, moved)).clip(0, np.subtract(planes.shape[1::-1], 1)).astype(int).T
        alike = np.sum(normals @ motion[:3, :3].T * facings[rows, columns], axis=1) > 0.95
        moved, plane, facing = moved[alike], planes[rows, columns][alike], facings[rows, columns][alike]
        gaps = np.sum((plane - moved) * facing, axis=1) / plane[:, 2]
        slopes = np.hstack([np.cross(moved, facing), reach * facing]) / plane[:, 2:]
        weights = 1 / (1 + (gaps / tolerance) ** 2)
        step = np.linalg.solve(slopes.T * weights**2 @ slopes + np.eye(6), slopes.T @ (weights**2 * gaps))
        motion = _motion(step[:3], reach * step[3:]) @ motion
    return motion


def followed(camera: Camera, before: tuple[Array, Array], after: tuple[Array, Array]) -> Camera:
    """The camera of the next frame. Each frame is its colour and its depth."""
    motion = _by_surfaces(camera, before[1], after[1], _by_corners(camera, *before, after[0]))
    return replace(camera, world_from_camera=camera.world_from_camera @ np.linalg.inv(motion))
