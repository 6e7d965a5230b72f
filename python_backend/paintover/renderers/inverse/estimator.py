"""Runs the inverse renderer over a video's frames."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from paintover.clips.augment import flow_between
from paintover.core.frame import Array, Class, Frame
from paintover.renderers.inverse import planes as p
from paintover.renderers.inverse import weights
from paintover.renderers.inverse.depth_model import DepthModel, aligned
from paintover.renderers.inverse.estimate import Estimate, Inferred
from paintover.renderers.inverse.network import SIZE

_MULTIPLE, _WIDTHS = 16, (80, 384)
_FINER_WITH_DEPTH_MODEL = 3
_MEMORY_S, _MAX_FRAMES = 0.3, 30
_SAME_LEVELS = 12.0
"""A cell whose colour differs by this much from its flow source keeps about a third of its history."""


class TemporalFilter:
    """Averages one shot's estimates along optical flow. Each cell counts its frames, so new content shows at once."""

    def __init__(self) -> None:
        self._past: tuple[Estimate, Array, Array] | None = None
        self._frames = 0.0

    def __call__(self, fresh: Estimate, picture: Array, elapsed_s: float) -> Estimate:
        """`picture` is a small copy of the frame, of one size throughout."""
        size = fresh.cells.shape[1::-1]
        steady, counts = fresh, np.ones(size[::-1], np.float32)
        max_count = min(_MEMORY_S / max(elapsed_s, 1e-3), _MAX_FRAMES)
        if self._past:
            past, past_counts, before = self._past
            flow = flow_between(picture, before)
            error = cv2.absdiff(picture, _warped(before, flow, cv2.BORDER_REPLICATE)).max(axis=2).astype(np.float32)
            confidence = np.exp(-((cv2.resize(error, size, interpolation=cv2.INTER_AREA) / _SAME_LEVELS) ** 2))
            flow = cv2.resize(flow, size) * np.float32(size[1] / len(picture))
            counts += confidence * np.minimum(_warped(past_counts, flow, cv2.BORDER_CONSTANT), max_count)
            cells = _warped(past.cells, flow, cv2.BORDER_REPLICATE)
            self._frames = min(self._frames + 1, max_count)
            view = past.view + (fresh.view - past.view) / (self._frames + 1)
            steady = Estimate(cells + (fresh.cells - cells) / counts[..., None], view)
        self._past = steady, counts, picture
        return steady


def _warped(image: Array, flow: Array, border: int) -> Array:
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in flow.shape[1::-1])))
    return np.asarray(cv2.remap(image, grid + flow, None, cv2.INTER_LINEAR, borderMode=border))


def network_input(color: Array) -> Array:
    """The picture at the size that the network reads."""
    width = np.clip(_MULTIPLE * round(SIZE[1] * color.shape[1] / color.shape[0] / _MULTIPLE), *_WIDTHS)
    return np.asarray(cv2.resize(color, (int(width), SIZE[1]), interpolation=cv2.INTER_AREA))


class Estimator:
    """The loaded models. A `depth_model`, by hub name or folder, gives depth its shape; the scale stays our own."""

    def __init__(self, depth_model: str | None = None, path: Path = weights.SHIPPED) -> None:
        self._depth_model = None if depth_model is None else DepthModel(depth_model)
        self._network = weights.read(path)

    def estimate(self, color: Array) -> Estimate:
        """The estimate of one picture (uint8 RGB, any size) by itself."""
        with torch.inference_mode():
            output, view = self._network(torch.from_numpy(network_input(color)).permute(2, 0, 1)[None] / 255)
            output[:, p.CHANCES] = output[:, p.CHANCES].softmax(dim=1)
            output[:, p.FINISH].sigmoid_()
        cells = np.ascontiguousarray(output[0].permute(1, 2, 0).numpy())
        if self._depth_model:
            cells = cv2.resize(cells, None, fx=_FINER_WITH_DEPTH_MODEL, fy=_FINER_WITH_DEPTH_MODEL)
            disparity = cv2.resize(self._depth_model.disparity(color), cells.shape[1::-1], interpolation=cv2.INTER_AREA)
            cells[..., p.LOG_DEPTH] = aligned(disparity, cells[..., p.LOG_DEPTH], cells[..., Class.SKY] < 0.5)
        return Estimate(cells, view[0].numpy())

    def follow(self, frames: Iterable[Frame]) -> Iterator[Inferred]:
        """Each frame with an estimate that is smoothed with those before it in its shot."""
        before: Inferred | None = None
        for frame in frames:
            if before is None or frame.cut or frame.size != before.size:
                temporal_filter, before = TemporalFilter(), None
            if before and np.array_equal(frame.color, before.color):
                estimate = before.estimate
            else:
                elapsed_s = frame.time_s - before.time_s if before else 0.0
                estimate = temporal_filter(self.estimate(frame.color), network_input(frame.color), elapsed_s)
            before = Inferred(**vars(frame), estimate=estimate)
            yield before


@cache
def shipped_estimator() -> Estimator:
    """One for the process. It keeps no state, so sessions can share it."""
    return Estimator()
