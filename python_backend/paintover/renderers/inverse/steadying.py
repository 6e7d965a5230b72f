"""Averages estimates along the picture's motion, so that they do not flicker."""

import cv2
import numpy as np

from paintover.clips.augment import flow_between
from paintover.core.frame import Array
from paintover.renderers.inverse.estimate import Estimate

_MEMORY_S, _MOST_FRAMES = 0.3, 30
_SAME_LEVELS = 12.0
"""A cell whose colour is this far from where the flow says it came from keeps about a third of its past."""


class Steadier:
    """One shot's running mean. Each cell counts the frames that it rests on, so what is newly seen is taken at once."""

    def __init__(self) -> None:
        self._past: tuple[Estimate, Array, Array] | None = None
        self._frames = 0.0

    def __call__(self, fresh: Estimate, picture: Array, elapsed_s: float) -> Estimate:
        """`picture` is a small copy of the frame, of one size throughout."""
        size = fresh.cells.shape[1::-1]
        steady, counts = fresh, np.ones(size[::-1], np.float32)
        most = min(_MEMORY_S / max(elapsed_s, 1e-3), _MOST_FRAMES)
        if self._past:
            past, past_counts, before = self._past
            flow = flow_between(picture, before)
            miss = cv2.absdiff(picture, _pulled(before, flow, cv2.BORDER_REPLICATE)).max(axis=2).astype(np.float32)
            trust = np.exp(-((cv2.resize(miss, size, interpolation=cv2.INTER_AREA) / _SAME_LEVELS) ** 2))
            flow = cv2.resize(flow, size) * np.float32(size[1] / len(picture))
            counts += trust * np.minimum(_pulled(past_counts, flow, cv2.BORDER_CONSTANT), most)
            cells = _pulled(past.cells, flow, cv2.BORDER_REPLICATE)
            self._frames = min(self._frames + 1, most)
            view = past.view + (fresh.view - past.view) / (self._frames + 1)
            steady = Estimate(cells + (fresh.cells - cells) / counts[..., None], view)
        self._past = steady, counts, picture
        return steady


def _pulled(image: Array, flow: Array, border: int) -> Array:
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in flow.shape[1::-1])))
    return np.asarray(cv2.remap(image, grid + flow, None, cv2.INTER_LINEAR, borderMode=border))
