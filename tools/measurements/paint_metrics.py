"""Flicker and lost edges in paint, which is uint8 RGB."""

import cv2
import numpy as np
from paintover.core.camera import unproject_image
from paintover.core.frame import Array, Frame
from paintover.history.reproject import correspond, resample
from paintover.scoring.picture_metrics import depth_edges
from scipy import ndimage

_ACROSS, _ALONG = np.arange(-8, 9), np.arange(-6, 7, 2)
_STEPS, _MARGIN = _ACROSS[1:-1], 12
_VISIBLE = 4.0


def reprojection_error(frame: Frame, paint: Array, before: Frame, earlier_paint: Array) -> float:
    """Mean difference, in levels, between this paint and the earlier one where both show the same scenery."""
    assert frame.depth_m is not None and before.depth_m is not None and frame.camera and before.camera
    old_depth = np.where(_near_entities(before), np.float32(0), before.depth_m)
    positions, found = correspond(frame.depth_m, frame.camera, old_depth, before.camera, ~_near_entities(frame))
    return float(np.abs(resample(earlier_paint.astype(np.float32), positions) - paint)[found].mean())


def _near_entities(frame: Frame) -> Array:
    if frame.instances is None:
        return np.zeros(frame.color.shape[:2], bool)
    return np.asarray(cv2.dilate((frame.instances > 0).view(np.uint8), np.ones((15, 15), np.uint8)) > 0)


class EdgeProbes:
    """A frame's silhouettes and creases. One survives where the paint has a stronger edge along it than beside it.

    Materials have edges everywhere, so merely finding one near would pass misplaced paint too.
    """

    def __init__(self, frame: Frame) -> None:
        edges = _geometric_edges(frame).astype(np.float32)
        soft = cv2.GaussianBlur(edges, (0, 0), 1)
        dx, dy = (cv2.Sobel(soft, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        xx, yy, xy = (cv2.GaussianBlur(product, (0, 0), 2) for product in (dx * dx, dy * dy, dx * dy))
        is_straight = np.hypot(xx - yy, 2 * xy) > 0.85 * (xx + yy)
        inside = np.pad(np.ones(np.subtract(edges.shape, 2 * _MARGIN), bool), _MARGIN)
        rows, columns = np.nonzero((edges > 0) & is_straight & inside & ~_near_entities(frame))
        angle = 0.5 * np.arctan2(2 * xy, xx - yy)[rows, columns, None, None]
        across, along = _ACROSS[:, None], _ALONG[None, :]
        self._x = (columns[:, None, None] + across * np.cos(angle) - along * np.sin(angle)).astype(np.float32)
        self._y = (rows[:, None, None] + across * np.sin(angle) + along * np.cos(angle)).astype(np.float32)
        # Another edge of the geometry beside this one is no rival.
        self._rivals = (np.abs(_STEPS) > 3) & (self._profiles(soft[..., None])[:, 1:-1, 0] < 0.05)

    def __len__(self) -> int:
        return len(self._x)

    def _profiles(self, picture: Array) -> Array:
        """Probes x steps across x channels, averaged along the edge."""
        planes = np.moveaxis(picture.astype(np.float32), 2, 0)
        return np.stack([ndimage.map_coordinates(x, (self._y, self._x), order=1).mean(axis=2) for x in planes], axis=2)

    def surviving(self, paint: Array) -> int:
        profiles = self._profiles(paint)
        contrast = np.abs(profiles[:, 2:] - profiles[:, :-2]).max(axis=2)
        on_edge = contrast[:, np.abs(_STEPS) <= 1].max(axis=1)
        return int((on_edge > np.maximum((contrast * self._rivals).max(axis=1), _VISIBLE)).sum())


def _geometric_edges(frame: Frame) -> Array:
    """Where the depth jumps, or the surface turns by more than 30 degrees."""
    assert frame.depth_m is not None and frame.camera
    points = unproject_image(frame.camera, np.minimum(frame.depth_m, 1e4))
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12
    turned = [
        (np.roll(normals, 2, axis) * np.roll(normals, -2, axis)).sum(axis=2) < np.cos(np.pi / 6) for axis in (0, 1)
    ]
    # Those bands are four pixels wide, and the edge is where inverse depth bends most.
    field, found = 1 / points[..., 2], depth_edges(frame.depth_m)
    for axis, band in enumerate(turned):
        bend = np.abs(np.roll(field, 1, axis) + np.roll(field, -1, axis) - 2 * field)
        is_peak = (bend >= ndimage.maximum_filter1d(bend, 3, axis)) & (bend > 0.2 * field / frame.camera.fx)
        found |= band & is_peak
    return np.asarray(found)
