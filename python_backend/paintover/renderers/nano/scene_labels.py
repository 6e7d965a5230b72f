"""Labels a plain blockout's scenery from the inverse renderer's estimate.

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
_TO_SEGMENTER_LABELS = np.eye(FIGURE + 1, dtype=np.float32)[_SURFACES]
_FLOORS = np.array([S.GROUND, S.PAVING, S.WATER], np.uint8)
_SOLIDS = np.array([S.ROCK, S.WALL, S.ROOF, S.WOOD, S.FOLIAGE, S.STEP, S.GLOW], np.uint8)
_FLOOR_CLASSES = np.array(p.FLOORS, np.uint8)
CLASS_OF_REGION = np.array([Class.SKY, Class.GROUND, Class.PROP], np.uint8)
_LONG_SIDE = 320
_FACE_STEP, _FACE_SHARE = 4, 0.8
_SAME_LEVELS, _HOLD_S = 6.0, 1.5


@dataclass(frozen=True, eq=False)
class SceneLabels:
    """`proxy_probs` is each pixel's probability of being a proxy. `surfaces` is each solid's material, if known."""

    regions: Array
    classes: Array
    horizon: float | None
    proxy_probs: Array
    surfaces: Array | None = None


class SceneLabeller:
    """Labels the frames of one shot, smoothing over time."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter, self._partition = segmenter, Partition()
        self._before: tuple[Array, float, list[Array]] | None = None

    def __call__(self, frame: Inferred) -> SceneLabels:
        assert frame.camera is not None
        # A stream pads frames on the right and below, and the camera still says where the picture ended.
        width, height = round(2 * frame.camera.cx), round(2 * frame.camera.cy)
        color, scale = np.ascontiguousarray(frame.color[:height, :width]), min(1, _LONG_SIDE / max(width, height))
        size = max(2, round(width * scale)), max(2, round(height * scale))
        small = cv2.resize(color, size, interpolation=cv2.INTER_AREA)
        estimated = cv2.resize(frame.estimate.cells[..., p.CHANCES] @ _TO_SEGMENTER_LABELS, size)
        segmented = cv2.resize(self._segmenter.probs(color), size)
        # The segmenter never saw a room from above.
        trust = float(np.interp(frame.estimate.view[p.PITCH], (0.5, 0.9), (0.5, 1)))
        faces = _faces(small)
        votes = [
            segmented + trust * (estimated - segmented),
            _renormalised(_spread_across_lines(estimated[..., _FLOORS], small), 1),
            _renormalised(estimated[..., _SOLIDS], 0.15),
        ]
        votes = self._smoothed([_by_face(probs, faces) for probs in votes], small, frame.time_s)
        regions, horizon = self._partition.divide(color, votes[0])
        floors, solids = (edges.likeliest(probs, color) for probs in votes[1:])
        classes = np.where(regions == FLOOR, _FLOOR_CLASSES[floors], CLASS_OF_REGION[regions])
        proxy_probs = cv2.resize(np.maximum(estimated[..., FIGURE], segmented[..., FIGURE]), (width, height))
        margins = (0, frame.size[1] - height), (0, frame.size[0] - width)
        regions, classes, proxy_probs, solids = (
            np.pad(x, margins, "edge") for x in (regions, classes, proxy_probs, solids)
        )
        horizon = frame.estimate.horizon(height) if horizon is None else horizon
        return SceneLabels(regions, classes, horizon, proxy_probs, _SOLIDS[solids])

    def _smoothed(self, votes: list[Array], small: Array, time_s: float) -> list[Array]:
        """Smooth the votes over time where the picture is unchanged. Optical flow fails across a flat face."""
        small = cv2.medianBlur(small, 3)
        if self._before:
            before, then_s, old_votes = self._before
            alike = np.exp(-((cv2.absdiff(small, before).max(axis=2, keepdims=True) / np.float32(_SAME_LEVELS)) ** 2))
            kept = alike * math.exp(-max(time_s - then_s, 0) / _HOLD_S)
            votes = [new + kept * (old - new) for new, old in zip(votes, old_votes, strict=True)]
        self._before = small, time_s, votes
        return votes


def _spread_across_lines(probs: Array, small: Array) -> Array:
    """A grid cuts a floor into many faces, so its chances are also spread across faint lines."""
    grey = cv2.medianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), 5).astype(np.float32)
    return np.dstack([edges.spread(plane, grey) for plane in cv2.split(np.ascontiguousarray(probs))])


def _renormalised(values: Array, prior_power: float) -> Array:
    """Renormalise over these surfaces, with a prior towards whichever the picture has most of."""
    prior = values.mean(axis=(0, 1)) + 1e-6
    prior /= prior.sum()
    values = (values + 0.1 * prior) * prior**prior_power
    return np.ascontiguousarray(values / values.sum(axis=2, keepdims=True))


def _faces(small: Array) -> Array:
    """A label for each area of even colour, and 0 on the edges between. The median removes grid lines."""
    steps = cv2.morphologyEx(cv2.medianBlur(small, 3), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    return np.asarray(cv2.connectedComponents((steps <= _FACE_STEP).view(np.uint8), connectivity=4)[1])


def _by_face(probs: Array, faces: Array) -> Array:
    """Probabilities pulled towards the mean over their face."""
    numbers, rows = faces.ravel(), probs.reshape(faces.size, -1)
    members = csr_array((np.ones(faces.size, np.float32), (numbers, np.arange(faces.size))))
    means = (members @ rows) / np.maximum(members.sum(axis=1), 1)[:, None]
    drawn = rows + (numbers > 0)[:, None] * np.float32(_FACE_SHARE) * (means[numbers] - rows)
    return np.asarray(drawn.reshape(probs.shape), np.float32)


def with_estimated_solids(estimate: Estimate, depth: Array, solid: Array, floor_m: Array) -> Array:
    """A pop-up scene's depth, with the estimate's on its solids."""
    values = cv2.resize(np.exp(estimate.cells[..., p.LOG_DEPTH]) * estimate.scale_to(floor_m), depth.shape[::-1])
    return np.where(solid, np.minimum(values, floor_m[:, None].astype(np.float32)), depth)
