"""Reads a plain blockout's scenery from the inverse renderer's estimate.

The model names materials well, but its borders wander. So its votes join the segmenter's in the partition, which knows
how a blockout is drawn, and each face of the picture then takes one material.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csr_array

from paintover.core.frame import Array, Class
from paintover.core.surfaces import Surface as S
from paintover.renderers.inverse import edges
from paintover.renderers.inverse import planes as p
from paintover.renderers.inverse.estimate import Estimate, Inferred
from paintover.renderers.nano.partition import FLOOR, Partition
from paintover.renderers.nano.segmenter import FIGURE, Segmenter

_SURFACES = np.array(
    [S.UNKNOWN, S.SKY, S.GROUND, S.PAVING, S.WALL, S.ROOF, S.WOOD, S.FOLIAGE, S.WATER, *[FIGURE] * 3,
     S.GLOW, S.ROCK, S.STEP]
)  # fmt: skip
_AS_SEGMENTERS = np.eye(FIGURE + 1, dtype=np.float32)[_SURFACES]
_FLOORS = np.array([S.GROUND, S.PAVING, S.WATER], np.uint8)
_SOLIDS = np.array([S.ROCK, S.WALL, S.ROOF, S.WOOD, S.FOLIAGE, S.STEP, S.GLOW], np.uint8)
_FLOOR_CLASSES = np.array(p.FLOORS, np.uint8)
CLASS_OF_PART = np.array([Class.SKY, Class.GROUND, Class.PROP], np.uint8)
_LONG_SIDE = 320
_FACE_STEP, _FACE_SHARE = 4, 0.8
_SAME_LEVELS, _HOLD_S = 6.0, 1.5


@dataclass(frozen=True, eq=False)
class Sight:
    """`likely` is each pixel's chance of being a proxy, and `surfaces` what each solid is made of, if that is known."""

    parts: Array
    classes: Array
    horizon: float | None
    likely: Array
    surfaces: Array | None = None


class Seer:
    """One shot's running verdicts."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter, self._partition = segmenter, Partition()
        self._before: tuple[Array, float, list[Array]] | None = None

    def __call__(self, frame: Inferred) -> Sight:
        assert frame.camera is not None
        # A stream pads frames on the right and below, and the camera still says where the picture ended.
        width, height = round(2 * frame.camera.cx), round(2 * frame.camera.cy)
        color, scale = np.ascontiguousarray(frame.color[:height, :width]), min(1, _LONG_SIDE / max(width, height))
        size = max(2, round(width * scale)), max(2, round(height * scale))
        small = cv2.resize(color, size, interpolation=cv2.INTER_AREA)
        ours = cv2.resize(frame.estimate.cells[..., p.CHANCES] @ _AS_SEGMENTERS, size)
        theirs = cv2.resize(self._segmenter.chances(color), size)
        # The segmenter never saw a room from above.
        trust = float(np.interp(frame.estimate.view[p.PITCH], (0.5, 0.9), (0.5, 1)))
        faces = _faces(small)
        votes = [
            theirs + trust * (ours - theirs),
            _among(_evened(ours[..., _FLOORS], small), 1),
            _among(ours[..., _SOLIDS], 0.15),
        ]
        votes = self._held([_by_face(chances, faces) for chances in votes], small, frame.time_s)
        parts, horizon = self._partition.divide(color, votes[0])
        floors, solids = (edges.likeliest(chances, color) for chances in votes[1:])
        classes = np.where(parts == FLOOR, _FLOOR_CLASSES[floors], CLASS_OF_PART[parts])
        likely = cv2.resize(np.maximum(ours[..., FIGURE], theirs[..., FIGURE]), (width, height))
        margins = (0, frame.size[1] - height), (0, frame.size[0] - width)
        parts, classes, likely, solids = (np.pad(x, margins, "edge") for x in (parts, classes, likely, solids))
        horizon = frame.estimate.horizon(height) if horizon is None else horizon
        return Sight(parts, classes, horizon, likely, _SOLIDS[solids])

    def _held(self, votes: list[Array], small: Array, time_s: float) -> list[Array]:
        """Where the picture has not changed, a verdict changes slowly. Across a bare face, flow can tell nothing."""
        small = cv2.medianBlur(small, 3)
        if self._before:
            before, then_s, old_votes = self._before
            alike = np.exp(-((cv2.absdiff(small, before).max(axis=2, keepdims=True) / np.float32(_SAME_LEVELS)) ** 2))
            kept = alike * math.exp(-max(time_s - then_s, 0) / _HOLD_S)
            votes = [new + kept * (old - new) for new, old in zip(votes, old_votes, strict=True)]
        self._before = small, time_s, votes
        return votes


def _evened(chances: Array, small: Array) -> Array:
    """A grid cuts a floor into many faces, so its chances are also spread across faint lines."""
    grey = cv2.medianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), 5).astype(np.float32)
    return np.dstack([edges.spread(plane, grey) for plane in cv2.split(np.ascontiguousarray(chances))])


def _among(own: Array, conformity: float) -> Array:
    """The chances of these surfaces, if it is one of them. In doubt, it is whichever the picture has most of."""
    usual = own.mean(axis=(0, 1)) + 1e-6
    usual /= usual.sum()
    own = (own + 0.1 * usual) * usual**conformity
    return np.ascontiguousarray(own / own.sum(axis=2, keepdims=True))


def _faces(small: Array) -> Array:
    """A number for each stretch of even colour, and 0 on the edges between. The median removes grid lines."""
    steps = cv2.morphologyEx(cv2.medianBlur(small, 3), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    return np.asarray(cv2.connectedComponents((steps <= _FACE_STEP).view(np.uint8), connectivity=4)[1])


def _by_face(chances: Array, faces: Array) -> Array:
    """Chances drawn towards their face's mean."""
    numbers, rows = faces.ravel(), chances.reshape(faces.size, -1)
    members = csr_array((np.ones(faces.size, np.float32), (numbers, np.arange(faces.size))))
    means = (members @ rows) / np.maximum(members.sum(axis=1), 1)[:, None]
    drawn = rows + (numbers > 0)[:, None] * np.float32(_FACE_SHARE) * (means[numbers] - rows)
    return np.asarray(drawn.reshape(chances.shape), np.float32)


def stood_up(estimate: Estimate, depth: Array, solid: Array, floor_m: Array) -> Array:
    """A pop-up scene's depth, with the estimate's on its solids."""
    own = cv2.resize(np.exp(estimate.cells[..., p.LOG_DEPTH]) * estimate.scale_to(floor_m), depth.shape[::-1])
    return np.where(solid, np.minimum(own, floor_m[:, None].astype(np.float32)), depth)
