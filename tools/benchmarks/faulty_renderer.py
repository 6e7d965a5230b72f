"""Painters with faults put in on purpose, for the memory and the guard to be measured against."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from paintover.core.frame import Frame
from paintover.history.keyframes import History
from paintover.renderers.interface import Painted, Renderer, RendererSession
from paintover.styles.style import Style


class Faulty(Renderer):
    """Another renderer that is given no context. If `fickle`, each chunk has its own tint and blotches. With
    `drop_share`, each entity is left out of a chunk that often. `dropped` counts those that were plain to see.
    """

    def __init__(self, inner: Renderer, *, fickle: bool = False, drop_share: float = 0.0, matte: bool = True) -> None:
        self.spec, self.inner = inner.spec, inner
        self.fickle, self.drop_share, self.matte = fickle, drop_share, matte
        self.dropped = 0

    def open_session(self, seed: int) -> RendererSession:
        return _FaultySession(self, seed)

    def warm_up(self) -> None:
        self.inner.warm_up()


class _FaultySession(RendererSession):
    def __init__(self, owner: Faulty, seed: int) -> None:
        self._owner, self._inner, self._rng = owner, owner.inner.open_session(seed), np.random.default_rng(seed)

    def set_style(self, style: Style) -> None:
        self._inner.set_style(style)

    def paint(self, frames: Sequence[Frame], history: History) -> Iterator[Painted]:
        owner, rng = self._owner, self._rng
        left_out = [entity.id for entity in frames[-1].entities if rng.random() < owner.drop_share]
        light = np.exp(rng.normal(0, 0.12, 3) + rng.normal(0, 0.15, (9, 16, 3))).astype(np.float32)
        for frame in frames:
            painted = next(self._inner.paint([self._without(frame, left_out)], History()))
            color = painted.color
            if owner.fickle:
                color = (color * cv2.resize(light, frame.size, interpolation=cv2.INTER_CUBIC)).clip(0, 255)
            yield Painted(color.astype(np.uint8), painted.matte if owner.matte else None)

    def _without(self, frame: Frame, ids: list[int]) -> Frame:
        """nano paints the scenery behind a proxy whose figure is far away."""
        if not ids or frame.instances is None:
            return frame
        self._owner.dropped += int((np.bincount(frame.instances.ravel(), minlength=max(ids) + 1)[ids] >= 40).sum())
        below = np.zeros((4, 4))
        below[1, 3] = -1e4
        moved = [replace(e, world_from_entity=e.world_from_entity + below * (e.id in ids)) for e in frame.entities]
        return replace(frame, entities=moved)
