"""Decides what each face of a picture is. The network's borders wander, but a blockout changes only at its edges."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.frame import Array, Class
from paintover.renderers.inverse import edges
from paintover.renderers.inverse import planes as p

_SAME_LEVELS, _HOLD_S, _FACE_SHARE = 6.0, 0.7, 0.85
_STEP_WORTH, _HORIZON_HOLD_S, _SKY_KEPT = 0.04, 0.1, 0.45
_SOLIDS = [Class.WALL, Class.ROOF, Class.PROP, Class.VEGETATION, Class.EFFECT, p.ROCK, p.STEP]
# A wrong lawn or tree moves the level more than wrong paving or a wrong wall does, so they need more evidence.
_FLOOR_PRIOR, _SOLID_PRIOR = (
    np.array((0.5, 1, 0.08), np.float32),
    np.array((1, 0.7, 0.5, 0.4, 0.3, 0.7, 0.7), np.float32),
)
_KEEP = np.float32(1.6)
"""How much a cell favours the class that it had."""


@dataclass(frozen=True, eq=False)
class Regions:
    """At the size of `guide`, which is the picture without its grid lines.

    `sky`, `floor` and `solid` are chances that sum to 1. `floors` and `solids` score the classes of each.
    """

    guide: Array
    sky: Array
    floor: Array
    solid: Array
    floors: Array
    solids: Array

    def labels(self, color: Array, is_sky: Array, is_floor: Array) -> Array:
        """At the size of the picture and the masks."""
        labels = cv2.LUT(edges.likeliest(self.solids, color), np.resize(np.array(_SOLIDS, np.uint8), 256))
        floors = cv2.LUT(edges.likeliest(self.floors, color), np.resize(np.array(p.FLOORS, np.uint8), 256))
        np.copyto(labels, floors, where=is_floor)
        np.copyto(labels, np.uint8(Class.SKY), where=is_sky)
        return np.asarray(labels)

    def floor_top(self) -> float:
        """Where the floor begins, as a share of the height from the top; infinite if there is none."""
        rows = np.flatnonzero((self.floor > 0.7).mean(axis=1) > 0.1)
        return rows[0] / len(self.floor) if len(rows) else math.inf


class RegionFilter:
    """Labels the frames of one shot."""

    def __init__(self) -> None:
        self._before: tuple[Regions, Array] | None = None
        self._horizon_scores: Array | None = None
        self._horizon_row = 0

    def __call__(self, chances: Array, picture: Array, elapsed_s: float) -> Regions:
        """`chances` has a plane for each label, and `picture` is the network's input."""
        guide = cv2.medianBlur(picture, 3)
        fresh = votes = cv2.resize(chances, guide.shape[1::-1])
        if self._before:
            # Optical flow fails across a flat face, so a cell whose colour has not changed remembers its own votes.
            change = cv2.cvtColor(cv2.absdiff(guide, self._before[0].guide), cv2.COLOR_RGB2GRAY).astype(np.float32)
            kept = np.exp(-np.square(change / _SAME_LEVELS) - elapsed_s / _HOLD_S)
            votes = fresh + kept[..., None] * (self._before[1] - fresh)
        shared = cv2.addWeighted(edges.spread_over_faces(votes, guide), _FACE_SHARE, votes, 1 - _FACE_SHARE, 1e-6)
        floors, solids = np.ascontiguousarray(shared[..., p.FLOORS]), np.ascontiguousarray(shared[..., _SOLIDS])
        sky, floor, solid = shared[..., Class.SKY], floors @ np.ones(3, np.float32), solids @ np.ones(7, np.float32)
        total = sky + floor + solid
        floors, solids = floors * _FLOOR_PRIOR / floor[..., None], solids * _SOLID_PRIOR / solid[..., None]
        if self._before:
            floors, solids = favoured(floors, self._before[0].floors), favoured(solids, self._before[0].solids)
        sky, floor = self._parted_at_horizon(sky / total, floor / total, guide, elapsed_s)
        regions = Regions(guide, sky, floor, solid / total, floors, solids)
        self._before = regions, votes
        return regions

    def _parted_at_horizon(self, sky: Array, floor: Array, guide: Array, elapsed_s: float) -> tuple[Array, Array]:
        """An empty sky may be nearly as grey as the floor. Where the two meet, though, they do so along one row."""
        given, was_sky = (sky, floor), (np.arange(len(sky)) < self._horizon_row)[:, None] * np.float32(_SKY_KEPT)
        # The network may lose a blank sky for a moment, though the step in brightness is still there.
        sky, floor = sky + was_sky * floor, floor - was_sky * floor
        clear = cv2.erode((sky + floor > 0.5).view(np.uint8), None)
        grey = guide.mean(axis=2, dtype=np.float32)
        steps = np.abs((np.clip(grey[2:] - grey[:-2], -4, 4) * clear[2:] * clear[:-2]).mean(axis=1))
        scores = ((1.5 * sky - floor) * clear).mean(axis=1).cumsum() / len(grey) + _STEP_WORTH * np.pad(steps, (0, 2))
        if self._horizon_scores is not None:
            scores += math.exp(-elapsed_s / _HORIZON_HOLD_S) * (self._horizon_scores - scores)
        self._horizon_scores, row = scores, int(scores.argmax()) + 1
        above = (np.arange(len(grey)) < row)[:, None]
        if (sky * clear)[:row].sum() < 0.25 * clear[:row].sum() + 1 or np.pad(steps, 3)[row : row + 4].max() < 0.3:
            self._horizon_row = 0
            return given
        self._horizon_row = row
        return (sky + floor) * above, (sky + floor) * ~above


def favoured(scores: Array, before: Array) -> Array:
    """Each cell's scores with its last winner's raised, so that near ties do not flicker."""
    rows = scores.reshape(-1, scores.shape[2])
    rows[np.arange(len(rows)), before.argmax(axis=2).ravel()] *= _KEEP
    return rows.reshape(scores.shape)
