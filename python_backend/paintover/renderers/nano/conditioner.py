"""Conditions one stream's frames. Serving and training share it, so that the network meets the same planes in both."""

from paintover.frame import Frame
from paintover.renderers.nano.conditioning import Conditions, LightMeter, condition
from paintover.renderers.nano.figures import Figures
from paintover.renderers.nano.gait import Gait
from paintover.renderers.nano.lifting import Lifter, has_labels
from paintover.renderers.nano.reader import Reader


def is_measured(frame: Frame) -> bool:
    return frame.depth_m is not None and frame.camera is not None


class Conditioner:
    def __init__(self, reader: Reader) -> None:
        self._meter, self._gait, self._lifter = LightMeter(), Gait(), Lifter(reader)
        self._level: str | None = None

    def __call__(self, frame: Frame, figures: Figures) -> tuple[Frame, Conditions]:
        """The frame with whatever had to be guessed, and its planes."""
        if frame.level != self._level:
            self._meter, self._level = LightMeter(), frame.level
        measured, labelled = is_measured(frame), has_labels(frame)
        self._meter.quantile = LightMeter.MEASURED if measured else LightMeter.GUESSED
        frame = self._lifter.complete(frame) if measured else self._lifter.lift(frame)
        planes = condition(self._gait.with_strides(frame), figures, self._meter)
        return frame if measured else self._lifter.adjust(planes, frame, labelled), planes
