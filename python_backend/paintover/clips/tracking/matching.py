"""Pairs true boxes with detected ones, frame by frame. Boxes are N x 4: x0, y0, x1, y1."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from paintover.core.frame import Array

MIN_IOU = 0.3


def iou(a: Array, b: Array) -> Array:
    shared = (np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])).clip(0).prod(axis=2)
    area_a, area_b = ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (a, b))
    return np.asarray(shared / np.maximum(area_a[:, None] + area_b - shared, 1e-9))


def offsets(truth: Array, found: Array) -> Array:
    """The distance between centres, in halves of the true box's size, which is the root of its area."""
    apart = np.linalg.norm((truth[:, None, :2] + truth[:, None, 2:] - found[:, :2] - found[:, 2:]) / 2, axis=2)
    return np.asarray(apart / (0.5 * np.sqrt((truth[:, 2:] - truth[:, :2]).prod(axis=1)))[:, None])


def pair_costs(truth: Array, found: Array) -> Array:
    """NaN for a pair that may not match: one that neither overlaps enough nor is centred closely enough."""
    overlap, offset = iou(truth, found), offsets(truth, found)
    return np.where((overlap >= MIN_IOU) | (offset < 1), 1 - overlap + 0.25 * offset, np.nan)


def assign(costs: Array) -> list[tuple[int, int]]:
    """The Hungarian method: as many pairs as can be made, and of those sets the cheapest."""
    allowed = np.isfinite(costs)
    if not allowed.any():
        return []
    barred = 2 * min(costs.shape) * (np.abs(costs[allowed]).max() + 1)
    rows, columns = linear_sum_assignment(np.where(allowed, costs, barred))
    return [(int(row), int(column)) for row, column in zip(rows, columns, strict=True) if allowed[row, column]]


class Matcher:
    """As in the CLEAR MOT measures, an entity keeps its last track for as long as the two may still match."""

    def __init__(self) -> None:
        self.switches = 0
        self._tracks: dict[Hashable, int] = {}

    def match(self, entities: Sequence[Hashable], tracks: Sequence[int], costs: Array) -> list[tuple[int, int]]:
        costs, column_of, pairs = costs.copy(), {track: column for column, track in enumerate(tracks)}, []
        for row, entity in enumerate(entities):
            column = column_of.get(self._tracks.get(entity, -1))
            if column is not None and np.isfinite(costs[row, column]):
                pairs.append((row, column))
                costs[row], costs[:, column] = np.nan, np.nan
        for row, column in assign(costs):
            self.switches += self._tracks.get(entities[row], tracks[column]) != tracks[column]
            self._tracks[entities[row]] = tracks[column]
            pairs.append((row, column))
        return pairs

    def forget(self, entity: Hashable) -> None:
        self._tracks.pop(entity, None)
