"""Measures of one picture or one pair of frames. Pictures are uint8 RGB."""

import math

import cv2
import numpy as np

from paintover.core.frame import Array, Frame
from paintover.history.reproject import correspond, resample

VISIBLE_STEP = 12
"""The step in colour, over two pixels, that counts as a visible edge."""

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def psnr(picture: Array, truth: Array) -> float:
    error = float(np.mean((picture.astype(np.float32) - truth) ** 2))
    return 10 * math.log10(255**2 / error) if error else math.inf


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


def picture_edges(picture: Array) -> Array:
    return np.asarray(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _CROSS).max(axis=2) >= VISIBLE_STEP)


def depth_edges(depth: Array) -> Array:
    """The near side of each silhouette: where inverse depth breaks from its plane by more than 5%."""
    inverse = np.pad(1 / depth, 1, "edge")
    here = inverse[1:-1, 1:-1]
    bend = np.maximum(
        2 * here - inverse[:-2, 1:-1] - inverse[2:, 1:-1], 2 * here - inverse[1:-1, :-2] - inverse[1:-1, 2:]
    )
    return np.pad((bend > 0.05 * here)[1:-1, 1:-1], 1)


def surviving_edges(frame: Frame, paint: Array, within_px: int = 2) -> tuple[int, int]:
    """How many of the depth edges that show in the blockout have an edge of the paint near them, and of how many."""
    assert frame.depth_m is not None
    wanted = depth_edges(frame.depth_m) & picture_edges(frame.color)
    # Canny thins each edge to one pixel, so that a soft ramp does not count as an edge everywhere along it.
    thin = cv2.Canny(paint, 4 * VISIBLE_STEP, 8 * VISIBLE_STEP, L2gradient=True)
    distance = cv2.distanceTransform(255 - thin, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return int((distance[wanted] <= within_px).sum()), int(wanted.sum())


class Perceptual:
    """One minus the cosine between two pictures' ResNet-50 features, averaged over places and three early stages."""

    def __init__(self) -> None:
        from transformers import ResNetForImageClassification

        self._model = ResNetForImageClassification.from_pretrained("microsoft/resnet-50").resnet.eval()

    def distances(self, truth: Array, *pictures: Array) -> list[float]:
        import torch

        batch = (np.stack([truth, *pictures]) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        with torch.inference_mode():
            stages = self._model(
                torch.from_numpy(batch).permute(0, 3, 1, 2).float(), output_hidden_states=True
            ).hidden_states
            apart = [1 - torch.cosine_similarity(stage[:1], stage[1:], dim=1).mean(dim=(1, 2)) for stage in stages[1:4]]
        return [float(value) for value in torch.stack(apart).mean(dim=0)]
