"""Conditions one stream's frames. Serving and training share it, so that the network meets the same planes in both."""

from dataclasses import replace

import numpy as np

from paintover.core.frame import Array, Entity, Frame
from paintover.core.surfaces import Surface
from paintover.renderers.finishes import classes_of
from paintover.renderers.inverse.estimate import Inferred
from paintover.renderers.nano.conditioning import Conditions, LightMeter, condition
from paintover.renderers.nano.depth_estimate import DepthEstimator, has_labels
from paintover.renderers.nano.figures import Figures, PosedFigures
from paintover.renderers.nano.segmenter import Segmenter

_METERED_AS = np.array([Surface.GROUND if s in (Surface.PAVING, Surface.WATER) else s for s in Surface], np.uint8)
_STANDING_M_S, _TELEPORT_M_S = 0.25, 30.0


class TravelTracker:
    """Works out how far entities have walked, for senders that do not say."""

    def __init__(self) -> None:
        self._seen: dict[tuple[int, int], tuple[Array, float]] = {}
        self._time_s = 0.0

    def with_travel(self, frame: Frame) -> Frame:
        elapsed, seen, entities = frame.time_s - self._time_s, {}, list[Entity]()
        for entity in frame.entities:
            if entity.travelled_m is None:
                key, position = (entity.id, entity.generation), entity.world_from_entity[::2, 3][:2].copy()
                before, walked = self._seen.get(key, (position, 0.0))
                step = float(np.linalg.norm(position - before))
                walked = walked + step if _STANDING_M_S * elapsed < step < _TELEPORT_M_S * elapsed else 0.0
                seen[key], entity = (position, walked), replace(entity, travelled_m=walked)
            entities.append(entity)
        self._seen, self._time_s = seen, frame.time_s
        return replace(frame, entities=entities)


def is_measured(frame: Frame) -> bool:
    return frame.depth_m is not None and frame.camera is not None


class _SharedFloorMeter(LightMeter):
    """Meters all floors together. An estimated floor may be a scrap of bright caption, which would keep it dark."""

    def read(self, luma: Array, surface: Array) -> None:
        super().read(luma, _METERED_AS[surface])
        self.levels[:] = self.levels[_METERED_AS]


class Conditioner:
    def __init__(self, segmenter: Segmenter) -> None:
        self._meter, self._travel, self._depth_estimator = LightMeter(), TravelTracker(), DepthEstimator(segmenter)
        self._level: str | None = None

    def __call__(self, frame: Frame, figures: Figures | PosedFigures) -> tuple[Frame, Conditions]:
        """The frame with whatever had to be guessed, and its planes."""
        if frame.level != self._level:
            self._meter, self._level = LightMeter(), frame.level
        if isinstance(frame, Inferred) and not isinstance(self._meter, _SharedFloorMeter):
            self._meter = _SharedFloorMeter()
        measured = is_measured(frame)
        self._meter.quantile = LightMeter.MEASURED if measured else LightMeter.GUESSED
        named = classes_of(frame) if frame.classes is None else None
        labelled = has_labels(frame) or (named is not None and bool(named.any()))
        frame = self._depth_estimator.complete(frame) if measured else self._depth_estimator.estimate(frame)
        if named is not None:  # Only now, since names say nothing of proxies, which must still be looked for.
            frame = replace(frame, classes=named if frame.classes is None else np.where(named, named, frame.classes))
        planes = condition(self._travel.with_travel(frame), figures, self._meter)
        return frame if measured else self._depth_estimator.adjust(planes, frame, labelled), planes
