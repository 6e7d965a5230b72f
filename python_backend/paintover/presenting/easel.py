"""The painter's side of a live session: it paints chunks, keeps the worlds, and puts up a new canvas after each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from paintover.errors import PaintoverError
from paintover.frame import Frame
from paintover.history.keyframes import Keyframe, Recalled
from paintover.history.reproject import bordered
from paintover.history.saved import Label
from paintover.presenting import guard
from paintover.presenting.backlog import unchanged
from paintover.presenting.canvas import Canvas, Tick
from paintover.presenting.foresight import foreseen
from paintover.presenting.options import LiveOptions
from paintover.presenting.view import has_geometry, view_of
from paintover.presenting.world import World, black_paint
from paintover.presenting.worlds import Worlds, label_of
from paintover.renderers.following import followed
from paintover.renderers.interface import Painted, Renderer
from paintover.renderers.stream import Stream
from paintover.wire.messages import EditMemory


class Easel:
    """`restored` counts entities that the painter left out, and `tell` passes a notice to the user."""

    def __init__(
        self, renderer: Renderer, stream: Stream, seed: int, options: LiveOptions, tell: Callable[[str], None], *,
        reopen: bool = True,
    ) -> None:  # fmt: skip
        self._renderer, self._stream, self._seed, self._options = renderer, stream, seed, options
        self.canvas, self.restored = Canvas(style=stream.style.name), 0
        self._worlds = Worlds(options, tell, reopen=reopen)
        self._label: Label | None = None
        self._revision = self._edition = self._rerolls = 0
        self._current: Frame | None = None
        self._scout: Stream | None = None
        self._reroll_due = False

    @property
    def memory_bytes(self) -> int:
        return self._worlds.nbytes

    def canvas_for(self, frame: Frame) -> Canvas:
        """For any thread. Paint that the frame's instructions already have is shown without waiting for the painter."""
        canvas = self.canvas
        return canvas.others.get(followed(frame.instructions, self._renderer.spec), canvas)

    def restyled(self, revision: int) -> None:
        """The stream has a new style. The old paint stays up until there is some in the new."""
        self._revision, self._label, self._current, self._scout = revision, None, None, None

    def restarted(self, stream: Stream) -> None:
        """The painter was replaced, and the old stream may be half way through a chunk."""
        self._stream, self._scout = stream, None
        self.failed()

    def needs_paint(self, ticks: Sequence[Tick]) -> bool:
        """False if the newest paint already is these frames', in which case it is dated anew."""
        self._enter(ticks[-1].frame)
        if self._current is None or not all(unchanged(self._current, tick.frame) for tick in reversed(ticks)):
            return True
        self.canvas = replace(self.canvas, painted=max(ticks, key=lambda tick: tick.clock_s))
        return False

    def paint(self, ticks: Sequence[Tick], wanted: Callable[[], bool] = lambda: True) -> Iterator[Tick]:
        """Paint a chunk, and yield each frame once its paint is up. It stops as soon as that is no longer `wanted`."""
        yield from self._paint_seen([tick for tick in ticks if tick.travel_m is None], wanted)
        if ticks[-1].travel_m is not None and wanted():
            # On a stream of its own, so that the renderer's notion of time and of entities is not disturbed.
            self._scout = self._scout or Stream(self._renderer, self._stream.style, self._seed)
            world, frame = self._enter(ticks[-1].frame), foreseen(ticks[-1].frame, ticks[-1].travel_m)
            recalled, context = world.recall(view_of(frame)), Recalled()
            context.views = [keyframe] if (keyframe := recalled.keyframe()) else []
            world.foresee(recalled, next(self._scout.paint([frame], context)).color)
            self._put_up(world)
            yield ticks[-1]

    def _paint_seen(self, ticks: Sequence[Tick], wanted: Callable[[], bool]) -> Iterator[Tick]:
        frames, world = [tick.frame for tick in ticks], self._enter(ticks[-1].frame)
        stream, rerolled, whole = self._stream, self._reroll_due, self._stream.spec.whole_chunks
        if not all(map(has_geometry, frames)):
            yield from self._paint_pictures(ticks, world, wanted)
            return
        if rerolled:
            stream = Stream(self._renderer, stream.style, (self._seed + 7919 * self._rerolls) % (1 << 53))
        context = Recalled()
        results = stream.paint(frames, context)
        # A model that paints a whole chunk at once is told about both its ends, and only its last frame is kept.
        for tick in ticks[-1:] if whole else ticks:
            recalled = world.recall(view_of(tick.frame, lift_entities=self._options.guard))
            opening = [world.recall(view_of(frames[0]))] if whole and len(frames) > 1 else []
            context.views = [k for known in (*opening, recalled) if (k := known.keyframe())] + self._last_picture()
            painted = list(results)[-1] if whole else next(results)
            if not wanted():
                return
            self.restored += world.absorb(recalled, painted, rerolled=rerolled)
            self._put_up(world, tick, painted)
            yield tick
        self._reroll_due = False

    def failed(self) -> None:
        """Reprojected paint is still true to the scene, but a bare picture would freeze the game."""
        self.canvas = replace(self.canvas, picture=None)
        self._current = None

    def edit(self, request: EditMemory, frame: Frame | None) -> World:
        if frame is None or not has_geometry(frame):
            text = "Memory is kept by depth and camera, and the last frame had none. Send such a frame first."
            raise PaintoverError(text, code="memory")
        world = self._enter(frame)
        if request.action == "save":
            assert self._label is not None
            self._worlds.save(self._label)
        else:
            self._edit_region(world, request, frame)
        self._edition, self._current = self._edition + 1, None
        if world.fill:
            self._put_up(world)
        return world

    def _edit_region(self, world: World, request: EditMemory, frame: Frame) -> None:
        view, region = view_of(frame), np.zeros(frame.color.shape[:2], bool)
        left, top, right, bottom = request.region or (0, 0, *frame.size)
        region[top:bottom, left:right] = True
        if not region.any():
            text = "region: {} holds no pixel of the last frame, which is {}x{}. Give left, top, right and bottom."
            raise PaintoverError(text.format(request.region, *frame.size), code="memory", field="region")
        surfaces = view.scenery.without(~region)
        if request.action == "pin":
            world.pin(view, region)
        elif request.action == "unpin":
            world.unpin(surfaces if request.region else None)
        else:
            self._reroll_due = request.action == "reroll"
            self._rerolls += self._reroll_due
            world.clear(surfaces if request.region or self._reroll_due else None)

    def _paint_pictures(self, ticks: Sequence[Tick], world: World, wanted: Callable[[], bool]) -> Iterator[Tick]:
        *_, painted = self._stream.paint([tick.frame for tick in ticks])
        if self._options.guard and guard.is_black(painted.color, ticks[-1].frame.color):
            self._stream.history.clear()
            raise black_paint()
        if wanted():
            self._put_up(world, ticks[-1], painted)
            yield ticks[-1]

    def _last_picture(self) -> list[Keyframe]:
        """The newest paint with its entities, for a renderer that reads its context as pictures."""
        canvas = self.canvas
        if canvas.picture is None or canvas.painted is None or canvas.edition != self._edition:
            return []
        return [Keyframe(canvas.painted.frame.index, bordered(canvas.picture), None, None)]

    def _enter(self, frame: Frame) -> World:
        wishes = followed(frame.instructions, self._renderer.spec)
        if self._label is not None and (self._label.level, self._label.instructions) == (frame.level, wishes):
            return self._worlds[self._label]
        label = label_of(self._renderer, self._stream.style, self._seed, frame)
        self._label, world = label, self._worlds.enter(label)
        self._edition, self._current = self._edition + 1, None
        if world.fill:
            self._put_up(world)
        return world

    def _put_up(self, world: World, tick: Tick | None = None, painted: Painted | None = None) -> None:
        assert self._label is not None
        self._worlds.make_room()
        old, label, world.edition = self.canvas, self._label, self._edition
        carried = (old.level, old.revision, old.instructions) == (label.level, self._revision, label.instructions)
        self.canvas = replace(
            self._canvas_of(label, world),
            painted=tick or (old.painted if carried else None),
            picture=painted.color if painted else old.picture if old.edition == self._edition else None,
            others={k.instructions: self._canvas_of(k, other) for k, other in self._worlds.kin(label).items()},
        )
        if tick:
            self._current = tick.frame

    def _canvas_of(self, label: Label, world: World) -> Canvas:
        return Canvas(
            label.style, self._revision, label.level, world.edition, instructions=label.instructions,
            sheets=[*world.foreseen, *world.recent, *world.memory.sheets], pins=world.memory.pins, fill=world.fill,
            wardrobe=world.wardrobe,
        )  # fmt: skip
