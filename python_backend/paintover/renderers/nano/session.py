"""One stream's use of `nano`."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace

import cv2
import numpy as np

from paintover.core.camera import lens_of
from paintover.core.frame import Array, Frame, images_of
from paintover.core.instructions import attackers, understood
from paintover.core.threads import own_pool
from paintover.history.keyframes import History, with_pins
from paintover.renderers.interface import Painted, RendererSession
from paintover.renderers.inverse.completion import SceneCompleter
from paintover.renderers.nano.figures import has_figure
from paintover.renderers.nano.pipeline import Pipeline, Prepared, StyleModel
from paintover.renderers.nano.travel import TravelTracker
from paintover.renderers.stream import with_passthrough
from paintover.styles.style import Style


class NanoSession(RendererSession):
    def __init__(self, pipeline: Pipeline, model_of: Callable[[Style], StyleModel]) -> None:
        self._pipeline, self._model_of = pipeline, model_of
        self._completer, self._travel = SceneCompleter(), TravelTracker()
        self._last_given: Frame | None = None

    def set_style(self, style: Style) -> None:
        self._style, self._last_given = self._model_of(style), None
        self._pipeline.forget_light()

    def paint(self, frames: Sequence[Frame], history: History) -> Iterator[Painted]:
        """The next frame is prepared while this one is shaded, since neither stage fills the cores alone."""
        following: Future[Prepared | None] | None = None
        unfinished = len(frames)
        try:
            for i, frame in enumerate(frames):
                ready, following = following.result() if following else self._prepare(frame, 0), None
                if i + 1 < len(frames):
                    following = own_pool("preparing", 1).submit(self._prepare, frames[i + 1], (i + 1) % 2)
                if ready:
                    self._last_paint = self._finish(frame, ready, history)
                unfinished -= 1
                yield self._last_paint
        finally:
            wait([following] if following else [])
            if unfinished:
                self._last_given = None

    def _prepare(self, given: Frame, slot: int) -> Prepared | None:
        """None if nothing has changed since the last frame."""
        if self._last_given and _same(given, self._last_given):
            return None
        if given.cut:
            self._pipeline.forget_light()
        self._last_given, completed = given, self._completer.complete(given)
        frame, instructions = self._travel.with_travel(completed.frame), understood(given.instructions)[0]
        return self._pipeline.prepare(frame, completed.unsure, self._style, instructions, slot)

    def _finish(self, given: Frame, prepared: Prepared, history: History) -> Painted:
        frame, (color, matte) = prepared.frame, self._pipeline.finish(prepared, self._style)
        # Materials are the same on every visit, so only a pin has more to say.
        if history.pins and "unsure" not in prepared.layers:
            color = with_pins(color, frame, history.pins, ~_moving(frame, matte))
        moving = None if given.entities else _moving(frame, matte)  # With records, their ids say what moves.
        if frame.passthrough is not None and frame.passthrough.any():
            passthrough = cv2.multiply(frame.passthrough, 255 - matte, scale=1 / 255)
            color = with_passthrough(color, replace(frame, passthrough=passthrough))
            moving = None if moving is None else moving | (passthrough > 0)
        return Painted(color, matte, moving, frame)


def _moving(frame: Frame, matte: Array) -> Array:
    """The pixels of figures and their proxies, with a margin."""
    covered, figures = matte > 5, [entity.id for entity in frame.entities if has_figure(entity)]
    if frame.instances is not None and figures:
        covered |= frame.instances > 0 if len(figures) == len(frame.entities) else np.isin(frame.instances, figures)
    return np.asarray(cv2.dilate(covered.view(np.uint8), np.ones((3, 3), np.uint8))).view(np.bool_)


def _same(a: Frame, b: Frame) -> bool:
    def arrays(frame: Frame) -> Iterator[object]:
        yield from (lens_of(frame.camera), frame.camera.world_from_camera) if frame.camera else ()
        for entity in frame.entities:
            yield from vars(entity).values()
        yield from images_of(frame).values()

    def summary(frame: Frame) -> tuple[object, ...]:
        directions = frame.instructions, attackers(frame), tuple(frame.part_names)
        return list(images_of(frame)), frame.camera is None, len(frame.entities), frame.sun_direction, directions

    return summary(a) == summary(b) and all(map(np.array_equal, arrays(a), arrays(b)))  # type: ignore[arg-type]
