"""Conditions one stream's frames. Serving and training share it, so that the network meets the same planes in both."""

import numpy as np

from paintover.core.frame import Array, Frame
from paintover.core.surfaces import Surface
from paintover.renderers.inverse.estimate import Inferred
from paintover.renderers.nano.conditioning import Conditions, LightMeter, condition
from paintover.renderers.nano.depth_estimate import DepthEstimator, has_labels
from paintover.renderers.nano.figures import Figures, Posed
from paintover.renderers.nano.gait import Gait
from paintover.renderers.nano.segmenter import Segmenter

_POOLS = np.array([Surface.GROUND if s in (Surface.PAVING, Surface.WATER) else s for s in Surface], np.uint8)


def is_measured(frame: Frame) -> bool:
    return frame.depth_m is not None and frame.camera is not None


class _PooledMeter(LightMeter):
    """Reads all floors as one. An estimated floor may be a scrap of a bright caption, and would stay dark for long."""

    def read(self, luma: Array, surface: Array) -> None:
        super().read(luma, _POOLS[surface])
        self.levels[:] = self.levels[_POOLS]


class Conditioner:
    def __init__(self, reader: Segmenter) -> None:
        self._meter, self._gait, self._lifter = LightMeter(), Gait(), DepthEstimator(reader)
        self._level: str | None = None

    def __call__(self, frame: Frame, figures: Figures | Posed) -> tuple[Frame, Conditions]:
        """The frame with whatever had to be guessed, and its planes."""
        if frame.level != self._level:
            self._meter, self._level = LightMeter(), frame.level
        if isinstance(frame, Inferred) and not isinstance(self._meter, _PooledMeter):
            self._meter = _PooledMeter()
        measured, labelled = is_measured(frame), has_labels(frame)
        self._meter.quantile = LightMeter.MEASURED if measured else LightMeter.GUESSED
        frame = self._lifter.complete(frame) if measured else self._lifter.lift(frame)
        planes = condition(self._gait.with_strides(frame), figures, self._meter)
        return frame if measured else self._lifter.adjust(planes, frame, labelled), planes
