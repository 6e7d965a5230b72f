"""Divides a plain picture into sky, floor and solids.

The segmenter's votes are blotchy. A blockout is flat-shaded, though, so regions change only at its edges, each region
keeps to a few colours, and a level horizon separates sky from floor.
"""

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import f32, kernel
from paintover.core.surfaces import Surface
from paintover.renderers.inverse.edges import spread
from paintover.renderers.nano import segmenter

SKY, FLOOR, SOLID = range(3)
_FLOORS = [Surface.GROUND, Surface.PAVING, Surface.WATER]
_LONG_SIDE, _BINS = 320, 64


class Partition:
    """One shot's running estimate."""

    def __init__(self) -> None:
        self._colours = np.zeros((2, _BINS))
        self._horizon_scores: Array | None = None
        self._has_sky = True
        self._before: tuple[Array, Array] | None = None

    def divide(self, color: Array, probs: Array) -> tuple[Array, float | None]:
        """Each pixel's region, and the horizon's row if there is sky."""
        height, width = color.shape[:2]
        scale = min(1.0, _LONG_SIDE / max(height, width))
        size = max(2, round(width * scale)), max(2, round(height * scale))
        grey = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY)
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        sky, floor, figure = (
            cv2.resize(x, size)
            for x in (probs[..., Surface.SKY], probs[..., _FLOORS].sum(axis=2), probs[..., segmenter.FIGURE])
        )
        solid = self._solid(small, np.clip(1 - sky - floor - figure, 0, 1), 1 - figure, sky)
        row = self._horizon(small, solid, sky, floor)
        horizon, self._has_sky = row * height / size[1], row > 0.08 * size[1]
        regions = np.full((height, width), FLOOR, np.uint8)
        regions[: round(horizon)] = SKY
        mixed = cv2.morphologyEx((solid > 0.5).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        _snap(grey, small, solid, mixed, regions)
        return regions, horizon if self._has_sky else None

    def _solid(self, small: Array, votes: Array, weight: Array, sky: Array) -> Array:
        """Each cell's chance of being a solid, rather than sky or floor."""
        bins = (small * (_BINS / 256)).astype(np.intp)
        smoothed = spread(votes, small)
        counts = np.array([np.bincount(bins.ravel(), (weight * v**3).ravel(), _BINS) for v in (1 - smoothed, smoothed)])
        self._colours += (counts - self._colours) * (0.03 if self._before else 1.0)
        open_, solid = cv2.GaussianBlur(self._colours, (3, 1), 0) + 0.5
        odds = np.log((smoothed + 0.05) / (1.05 - smoothed)) + np.log(solid / open_).clip(-2.5, 2.5)[bins]
        # Far darker than the floor may be an unlit face or a shadow, and a lost wall is the worse error.
        darkness = 1 - (small + 1) / ((open_.argmax() + 0.5) * 256 / _BINS)
        odds += 20 * (darkness - 0.3).clip(0, 0.25) * (sky < 0.3)
        if not self._has_sky:  # Looking down, the commonest grey that is not nearly black is the floor's.
            commonest = ((open_ + solid) * np.minimum(np.arange(_BINS) / 12, 1) ** 3).argmax()
            odds -= 4 * (np.abs(bins - commonest) <= 2)
        prob = spread((1 / (1 + np.exp(-2 * odds))).astype(np.float32), small)
        # A curved solid passes through the floor's grey on its way into shade, but a floor has no such ramp.
        ramp = cv2.inRange(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), 3, 40)
        prob = np.where(ramp, cv2.morphologyEx(prob, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), prob)
        if self._before:
            # Where the picture has not changed, neither should the label.
            prob += 0.8 * np.exp(-np.abs(small - self._before[1]) / 2) * (self._before[0] - prob)
        self._before = prob, small
        return prob

    def _horizon(self, small: Array, solid: Array, sky: Array, floor: Array) -> float:
        """The row with most sky above and most floor below, drawn to a step in brightness; 0 with no sky."""
        clear = cv2.erode((solid < 0.5).view(np.uint8), np.ones((3, 3), np.uint8))
        edge = _floors_far_edge(small, solid > 0.5, clear)
        if edge and sky[:edge].mean() > 0.04:  # Whatever lies beyond it is a backdrop, however like a floor it looks.
            beyond = (np.arange(len(small)) < edge)[:, None]
            sky, floor = sky + floor * beyond, floor * ~beyond
        above = np.concatenate([[0], ((1.5 * sky - floor) * clear).mean(axis=1).cumsum()]) / len(small)
        steps = (np.diff(small, axis=0).clip(-8, 8) * clear[1:] * clear[:-1]).mean(axis=1)
        scores = above + 0.02 * np.pad(np.abs(steps), 1)
        if self._horizon_scores is not None:
            # Penalise jumps: a horizon moves gradually, unless the evidence is strong and lasting.
            leap = np.abs(np.arange(len(scores)) - self._horizon_scores.argmax()) / len(scores)
            scores = 0.85 * self._horizon_scores + 0.15 * (scores - np.minimum(1.5 * leap, 0.3))
        self._horizon_scores = scores
        sky_share = (sky * clear).mean(axis=1).cumsum() / np.maximum(clear.mean(axis=1).cumsum(), 1e-3)
        best = int(scores.argmax())
        if best == 0 or sky_share[best - 1] < 0.2:
            return 0.0
        near = np.arange(max(best - 2, 1), min(best + 3, len(small)))
        pull = np.abs(steps[near - 1]) ** 2 + 0.05 * (near == best)
        return float(near @ pull / pull.sum()) if pull.any() else float(best)


def _floors_far_edge(small: Array, solid: Array, clear: Array) -> int:
    """The lowest row with a step in brightness right across it and nothing standing beyond it, or 0."""
    both = clear[3:] * clear[:-3]
    rise = (small[3:] - small[:-3]) * both
    across = (
        np.maximum((rise > 3).sum(axis=1), (rise < -3).sum(axis=1)) > 0.75 * both.sum(axis=1) + 0.05 * small.shape[1]
    )
    empty = (solid[:-3] & ~solid[1:-2]).sum(axis=1).cumsum() < 0.12 * small.shape[1]
    rows = np.flatnonzero(across & empty)
    return int(rows[-1]) + 1 if len(rows) else 0


@kernel
def _snap(grey: Array, small: Array, solid: Array, mixed: Array, regions: Array) -> None:
    """Mark the solids. Near a border, each pixel follows the nearby cells that look like it."""
    height, width = grey.shape
    rows, columns = small.shape
    for y in range(height):
        v = f32((y + 0.5) * rows / height)
        for x in range(width):
            u = f32((x + 0.5) * columns / width)
            row, column = int(v), int(u)
            vote = solid[row, column] - f32(0.5)
            if mixed[row, column]:
                vote = f32(0)
                for j in range(max(row - 2, 0), min(row + 3, rows)):
                    for i in range(max(column - 2, 0), min(column + 3, columns)):
                        apart = (f32(i) + f32(0.5) - u) ** 2 + (f32(j) + f32(0.5) - v) ** 2
                        unlike = (f32(grey[y, x]) - small[j, i]) ** 2
                        vote += (solid[j, i] - f32(0.5)) * max(f32(6.25) - apart, f32(0)) / (f32(12) + unlike)
            if vote > 0:
                regions[y, x] = SOLID
