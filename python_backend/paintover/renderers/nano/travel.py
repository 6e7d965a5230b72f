"""How far entities have walked, which sets the stride of their figures."""

from dataclasses import replace

import numpy as np

from paintover.core.frame import Array, Entity, Frame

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
