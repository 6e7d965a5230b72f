"""Flicker and lost edges in paint, which is uint8 RGB."""

import cv2
import numpy as np
from paintover.core.frame import Array, Frame
from paintover.history.reproject import correspond, resample
from paintover.scoring.picture_metrics import VISIBLE_STEP, depth_edges, picture_edges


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


def surviving_edges(frame: Frame, paint: Array, within_px: int = 2) -> tuple[int, int]:
    """How many of the depth edges that show in the blockout have an edge of the paint near them, and of how many."""
    assert frame.depth_m is not None
    wanted = depth_edges(frame.depth_m) & picture_edges(frame.color)
    # Canny thins each edge to one pixel, so that a soft ramp does not count as an edge everywhere along it.
    thin = cv2.Canny(paint, 4 * VISIBLE_STEP, 8 * VISIBLE_STEP, L2gradient=True)
    distance = cv2.distanceTransform(255 - thin, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return int((distance[wanted] <= within_px).sum()), int(wanted.sum())
