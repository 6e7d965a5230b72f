"""Visual odometry for a plain video over a level floor, so that the floor's pattern stays where it is."""

import math

import cv2
import numpy as np

from paintover.core.frame import Array, Camera

FARTHEST_M = 400.0
_FOCAL_OF_WIDTH, _TRACKED_WIDTH = 0.6, 640
_EYE_M = 5.0


def floor_depth(camera: Camera, rows: Array) -> Array:
    """The depth of the floor, which is at height 0, at these picture rows."""
    up = camera.world_from_camera[1]
    descent = -(up[1] * (rows - camera.cy) / camera.fy + up[2])
    return np.asarray(up[3] / np.maximum(descent, up[3] / FARTHEST_M))


class Odometer:
    """The lens and the scale are assumed; what matters is that the floor moves on screen as the scenery does."""

    def __init__(self, size: tuple[int, int], horizon_row: float, focal_px: float | None = None) -> None:
        self._size, self._focal = size, focal_px or _FOCAL_OF_WIDTH * max(size)
        self.yaw, self._pitch = 0.0, self._pitch_for(horizon_row)
        self.eye = np.array((0.0, _EYE_M, 0.0))
        self._shrink = min(1.0, _TRACKED_WIDTH / max(size))
        self._grey: Array | None = None
        self._points, self._depths = np.zeros((0, 2), np.float32), np.zeros(0)

    @property
    def camera(self) -> Camera:
        cy, sy, cp, sp = math.cos(self.yaw), math.sin(self.yaw), math.cos(self._pitch), math.sin(self._pitch)
        forward, right, pose = np.array((sy * cp, -sp, cy * cp)), np.array((-cy, 0, sy)), np.eye(4)
        pose[:3] = np.stack([right, np.cross(forward, right), forward, self.eye], axis=1)
        return Camera(self._focal, self._focal, self._size[0] / 2, self._size[1] / 2, pose)

    def advance(self, color: Array, horizon_row: float) -> bool:
        """Move the camera by what has changed since `mark`. False if it stood still, and the old marks still hold."""
        grey = cv2.cvtColor(
            cv2.resize(color, None, fx=self._shrink, fy=self._shrink, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY
        )
        if self._grey is not None and len(self._points) >= 6:
            found, tracked, _ = cv2.calcOpticalFlowPyrLK(
                self._grey, grey, self._points, None, winSize=(15, 15), maxLevel=4
            )
            kept = tracked.ravel() > 0
            flow = (found - self._points)[kept]
            if kept.sum() >= 6:
                if np.median(np.linalg.norm(flow, axis=1)) < 0.08:
                    return False
                self._move(self._points[kept] / self._shrink, flow / self._shrink, self._depths[kept])
                self._pitch += 0.04 * (self._pitch_for(horizon_row) - self._pitch)
        self._grey = grey
        return True

    def mark(self, depth: Array, scenery: Array) -> None:
        """Choose points of the scenery to follow from the frame last given to `advance`."""
        assert self._grey is not None
        mask = cv2.resize(scenery.view(np.uint8), self._grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        corners = cv2.goodFeaturesToTrack(self._grey, 300, 0.002, 7, mask=cv2.erode(mask, np.ones((9, 9), np.uint8)))
        self._points = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        columns, rows = np.minimum(self._points / self._shrink, np.subtract(self._size, 1)).astype(int).T
        # A corner on an outline belongs to the nearer side.
        self._depths = cv2.erode(depth, np.ones((7, 7), np.uint8))[rows, columns]

    def _pitch_for(self, horizon_row: float) -> float:
        # A floor ends a little short of the true horizon.
        return math.atan2(self._size[1] * 0.52 - horizon_row, self._focal)

    def _move(self, points: Array, flow: Array, depths: Array) -> None:
        """Fit the small translation, pitch and yaw that explain the flow, giving outliers less and less weight."""
        x, y = ((points - np.divide(self._size, 2)) / self._focal).T
        inverse_depth, zero, rotation = (
            1 / np.minimum(depths, FARTHEST_M),
            np.zeros_like(x),
            self.camera.world_from_camera[:3, :3],
        )
        translation = np.array([[-inverse_depth, zero, x * inverse_depth], [zero, -inverse_depth, y * inverse_depth]])
        rotational = np.array([[x * y, -1 - x * x, y], [1 + y * y, -x * y, -x]])
        jacobian = np.concatenate(
            [translation, -rotational[:, :1], np.einsum("akn,k->an", rotational, rotation[1])[:, None]], axis=1
        )
        a, b = jacobian.transpose(2, 0, 1).reshape(-1, 5) * self._focal, flow.ravel()
        weights, damping = np.ones(len(b)), np.diag(np.array([30, 30, 30, 3e5, 3e4]) * (self._focal / 768) ** 2)
        for _ in range(5):
            step = np.linalg.solve(a.T @ (a * weights[:, None]) + damping, a.T @ (b * weights))
            residual = np.abs(a @ step - b)
            weights = 1 / (1 + (residual / (2 * np.median(residual) + 0.02)) ** 2)
        self.eye += rotation @ step[:3]
        self.eye[1] = np.clip(self.eye[1], 0.8, 80)
        self._pitch, self.yaw = float(np.clip(self._pitch + step[3], -1.2, 1.55)), self.yaw + step[4]
