"""Runs the inverse renderer over a video's frames."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch

from paintover.core.frame import Array, Class, Frame
from paintover.renderers.inverse import planes as p
from paintover.renderers.inverse import weights
from paintover.renderers.inverse.depth_model import DepthModel, aligned
from paintover.renderers.inverse.estimate import Estimate, Inferred
from paintover.renderers.inverse.network import SIZE
from paintover.renderers.inverse.steadying import Steadier

_MULTIPLE, _WIDTHS = 16, (80, 384)
_FINER_WITH_DEPTH_MODEL = 3


def _glance(color: Array) -> Array:
    width = np.clip(_MULTIPLE * round(SIZE[1] * color.shape[1] / color.shape[0] / _MULTIPLE), *_WIDTHS)
    return np.asarray(cv2.resize(color, (int(width), SIZE[1]), interpolation=cv2.INTER_AREA))


class Estimator:
    """The loaded models. A `depth_model`, by hub name or folder, gives depth its shape; the scale stays our own."""

    def __init__(self, depth_model: str | None = None, path: Path = weights.SHIPPED) -> None:
        self._depth_model = None if depth_model is None else DepthModel(depth_model)
        self._network = weights.read(path)

    def look(self, color: Array) -> Estimate:
        """The estimate of one picture (uint8 RGB, any size) by itself."""
        with torch.inference_mode():
            answer, view = self._network(torch.from_numpy(_glance(color)).permute(2, 0, 1)[None] / 255)
            answer[:, Class.UNLABELLED] = -torch.inf
            answer[:, p.CHANCES] = answer[:, p.CHANCES].softmax(dim=1)
            answer[:, p.FINISH].sigmoid_()
        cells = np.ascontiguousarray(answer[0].permute(1, 2, 0).numpy())
        if self._depth_model:
            cells = cv2.resize(cells, None, fx=_FINER_WITH_DEPTH_MODEL, fy=_FINER_WITH_DEPTH_MODEL)
            nearness = cv2.resize(self._depth_model.nearness(color), cells.shape[1::-1], interpolation=cv2.INTER_AREA)
            cells[..., p.LOG_DEPTH] = aligned(nearness, cells[..., p.LOG_DEPTH], cells[..., Class.SKY] < 0.5)
        return Estimate(cells, view[0].numpy())

    def follow(self, frames: Iterable[Frame]) -> Iterator[Inferred]:
        """Each frame with an estimate that is steadied by those before it in its shot."""
        before: Inferred | None = None
        for frame in frames:
            if before is None or frame.cut or frame.size != before.size:
                steadier, before = Steadier(), None
            if before and np.array_equal(frame.color, before.color):
                estimate = before.estimate
            else:
                elapsed_s = frame.time_s - before.time_s if before else 0.0
                estimate = steadier(self.look(frame.color), _glance(frame.color), elapsed_s)
            before = Inferred(**vars(frame), estimate=estimate)
            yield before
