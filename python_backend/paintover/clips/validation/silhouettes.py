"""Finds the silhouettes in depth, and measures how well an image's edges lie on them."""

from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.frame import Array

_STRONG_STEP, _BESIDE_PX, _MAX_OF_A_LINE = 64, 3, 16


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """Both are 2 x H x W, from each pixel to the one on its right and to the one below.

    `steps` is the change in inverse depth, and `marks` whether that is a jump.
    """

    steps: Array
    marks: Array

    @staticmethod
    def of(depth: Array) -> "Silhouettes":
        inverse = 1 / depth
        steps, marks = np.zeros((2, *depth.shape), inverse.dtype), np.zeros((2, *depth.shape), bool)
        for axis, kernel in enumerate((np.array([[1.0, 0, 1]]), np.array([[1.0], [0], [1]]))):
            ahead = np.roll(inverse, -1, 1 - axis)
            steps[axis] = cv2.absdiff(ahead, inverse)
            marks[axis] = steps[axis] > 2 * cv2.filter2D(steps[axis], -1, kernel) + 0.01 * np.maximum(ahead, inverse)
        marks[0, :, -1] = marks[1, -1] = False
        return Silhouettes(steps, marks)

    def missing_from(self, other: "Silhouettes", *, nearby: bool = False) -> Array:
        """The marks where `other` has no jump, nor with `nearby` has one a pixel away.

        A low ledge is marked in one frame and not the next without having moved, so the step must have gone too.
        """
        taken = other.marks
        if nearby:
            taken = np.stack([cv2.dilate(plane.view(np.uint8), np.ones((3, 3), np.uint8)) > 0 for plane in taken])
        return np.asarray(self.marks & ~taken & (other.steps < 0.5 * self.steps))


@dataclass(frozen=True)
class Fit:
    """The mean strength of an image's edges. Its variance is given by pixels, and by whole lines, which is more."""

    mean: float
    variance: float
    line_variance: float
    samples: float


class Edges:
    """Places between two pixels.

    Trim, planks and grids run parallel to edges, so a whole line of silhouette can lie on one of them by chance.
    However long a line is, it counts as only a few samples, and a fault must show in many lines.
    """

    def __init__(self, marks: Array) -> None:
        self._axis, self._rows, self._columns = np.unravel_index(np.flatnonzero(marks), marks.shape)
        self._lines = lines = np.concatenate(
            [2 * cv2.connectedComponents(plane.view(np.uint8))[1][plane] + axis for axis, plane in enumerate(marks)]
        )
        self._weights = np.minimum(_MAX_OF_A_LINE / np.bincount(lines)[lines], 1)

    def fit(self, image: Array) -> Fit:
        """An edge is as strong as it stands out from those beside it, so that busy texture fits nothing."""
        if not (samples := float(self._weights.sum())):
            return Fit(0, 0, 0, 0)
        beside = self._step(image, -_BESIDE_PX) + self._step(image, _BESIDE_PX)
        strengths = self._step(image, 0) - beside / 2
        mean = float(strengths @ self._weights / samples)
        by_pixels = float((strengths - mean) ** 2 @ self._weights)
        by_lines = float(np.square(np.bincount(self._lines, (strengths - mean) * self._weights)).sum())
        return Fit(mean, by_pixels / samples**2, max(by_pixels, by_lines) / samples**2, samples)

    def _step(self, image: Array, shift: int) -> Array:
        down, right = self._axis, 1 - self._axis
        rows = np.clip(self._rows + shift * down, 0, image.shape[0] - 1 - down)
        columns = np.clip(self._columns + shift * right, 0, image.shape[1] - 1 - right)
        here, there = image[rows, columns], image[rows + down, columns + right]
        if image.ndim == 2:
            return np.asarray(here != there, np.float32)
        return np.asarray(np.minimum(np.abs(here.astype(np.float32) - there).max(axis=1) / _STRONG_STEP, 1))
