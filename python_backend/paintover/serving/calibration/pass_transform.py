"""Finds how one pass shows the scene from its outlines alone, so that wrong values do not hide a wrong layout."""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.serving.calibration.scene import HEIGHT, WIDTH, true_view

_MIN_OVERLAP = 0.93
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class PassTransform:
    """What was done to the true picture, about its centre."""

    upside_down: bool = False
    mirrored: bool = False
    zoom_x: float = 1.0
    zoom_y: float = 1.0

    def applied_to(self, image: Array, step: int = 1) -> Array:
        """A true image as the pass shows it, at every `step`th pixel."""
        rows = _sources(HEIGHT, -self.zoom_y if self.upside_down else self.zoom_y)
        columns = _sources(WIDTH, -self.zoom_x if self.mirrored else self.zoom_x)
        return image[rows[::step]][:, columns[::step]]

    def inside(self, box_id: int) -> Array:
        """The pixels of a box, or of the sky, that are too far from an edge for anti-aliasing to reach."""
        mask = (self.applied_to(true_view().ids) == box_id).astype(np.uint8)
        return np.asarray(cv2.erode(mask, _SQUARE, iterations=4) > 0)


def _sources(length: int, zoom: float) -> Array:
    return np.asarray(((np.arange(length) + 0.5 - length / 2) / zoom + length / 2).astype(int).clip(0, length - 1))


def outline(name: str, pixels: Array) -> Array:
    """True where a pass shows something other than its background."""
    values = np.nan_to_num(pixels.astype(np.float32), nan=0, posinf=0, neginf=0)
    if name == "color":
        return _enclosed(values if pixels.dtype == np.uint8 else values.clip(0, 1) * 255)
    mask = values != np.median(values)
    if name == "depth" and mask.any():
        # A sky dome has many depths, all far beyond the boxes'.
        mask &= values / 8 < np.quantile(values[mask], 0.01)
    return np.asarray(mask)


def _enclosed(color: Array) -> Array:
    """What cannot be reached from the border without crossing an edge. The sky may have any smooth colour."""
    smooth = cv2.morphologyEx(color, cv2.MORPH_GRADIENT, _SQUARE).max(axis=2) <= 6
    _, patches = cv2.connectedComponents(smooth.astype(np.uint8), connectivity=4)
    border = np.concatenate([patches[0], patches[-1], patches[:, 0], patches[:, -1]])
    mask = ~np.isin(patches, border[border > 0])
    # Opening removes lines such as a horizon, and the last erosion the outer half of each edge.
    return np.asarray(cv2.erode(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, _SQUARE), _SQUARE) > 0)


def find_transform(mask: Array, *, any_zoom: bool = True) -> PassTransform | None:
    """The flip and zoom that explain an outline, if any do."""
    truth = true_view().ids > 0

    def overlap(transform: PassTransform, step: int = 1) -> float:
        ours, theirs = transform.applied_to(truth, step), mask[::step, ::step]
        return int(np.count_nonzero(ours & theirs)) / max(int(np.count_nonzero(ours | theirs)), 1)

    if overlap(PassTransform()) > 0.995:
        return PassTransform()
    zooms = (1.06 ** np.arange(-20, 15)).tolist() if any_zoom else [1.0]
    guesses = (PassTransform(y, x, zoom, zoom) for y, x, zoom in product((False, True), (False, True), zooms))
    best = max(guesses, key=lambda guess: overlap(guess, 6))
    for ratio, step in ((1.08, 4), (1.03, 4), (1.01, 2), (1.003, 1)) if any_zoom else ():
        for _ in range(3):
            factors = product((1, ratio, 1 / ratio), repeat=2)
            nearby = [replace(best, zoom_x=best.zoom_x * x, zoom_y=best.zoom_y * y) for x, y in factors]
            if (better := max(nearby, key=lambda guess: overlap(guess, step))) == best:
                break
            best = better
    return best if overlap(best) >= _MIN_OVERLAP else None
