"""The painter's side of a live session: it paints chunks, keeps the worlds, and puts up a new canvas after each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from paintover.core.camera import same_camera
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera, Frame
from paintover.history.keyframes import Keyframe, Recalled
from paintover.history.packed import LOOSE, PackedKeyframe
from paintover.history.reproject import bordered
from paintover.live import paint_checks
from paintover.live.backlog import unchanged
from paintover.live.options import LiveOptions
from paintover.live.snapshot import MemorySnapshot, TimedFrame
from paintover.live.storage.key import MemoryKey
from paintover.live.storage.sync import Persistence
from paintover.live.view import View, has_geometry, view_of
from paintover.live.view_prediction import foreseen
from paintover.live.world import Recollection, World, black_paint
from paintover.live.worlds import Worlds, memory_key
from paintover.renderers.following import followed
from paintover.renderers.interface import Painted, Renderer
from paintover.renderers.stream import Stream
from paintover.wire.messages import EditMemory


class SessionPainter:
    """`restored` counts entities that the painter left out, and `tell` passes a notice to the user."""

    def __init__(
        self, renderer: Renderer, stream: Stream, seed: int, options: LiveOptions, tell: Callable[[str], None], *,
        project: str | None = None, shared: bool = True,
    ) -> None:  # fmt: skip
        self._renderer, self._stream, self._seed, self._options = renderer, stream, seed, options
        self.canvas, self.restored = MemorySnapshot(style=stream.style.name), 0
        self._worlds = Worlds(options, tell, shared=shared)
        self._project = project
        self._key: MemoryKey | None = None
        self._revision = self._edition = self._rerolls = 0
        self._current: Frame | None = None
        self._scout: Stream | None = None
        self._synced_at: Camera | None = None

    @property
    def memory_bytes(self) -> int:
        return self._worlds.nbytes

    def canvas_for(self, frame: Frame) -> MemorySnapshot:
        """For any thread. Paint that the frame's instructions already have is shown without waiting for the painter."""
        canvas = self.canvas
        return canvas.others.get(followed(frame.instructions, self._renderer.spec), canvas)

    def restyled(self, revision: int) -> None:
        """The stream has a new style. The old paint stays up until there is some in the new."""
        self._revision, self._key, self._current, self._scout = revision, None, None, None

    def restarted(self, stream: Stream) -> None:
        """The painter was replaced, and the old stream may be half way through a chunk."""
        self._stream, self._scout = stream, None
        self.failed()

    def needs_paint(self, ticks: Sequence[TimedFrame]) -> bool:
        """False if the newest paint already is these frames', in which case it is dated anew."""
        self._enter(ticks[-1].frame)
        if self._current is None or not all(unchanged(self._current, tick.frame) for tick in reversed(ticks)):
            return True
        self.canvas = replace(self.canvas, painted=max(ticks, key=lambda tick: tick.clock_s))
        return False

    def paint(self, ticks: Sequence[TimedFrame], wanted: Callable[[], bool] = lambda: True) -> Iterator[TimedFrame]:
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

    def _paint_seen(self, ticks: Sequence[TimedFrame], wanted: Callable[[], bool]) -> Iterator[TimedFrame]:
        frames, world = [tick.frame for tick in ticks], self._enter(ticks[-1].frame)
        whole = self._stream.spec.whole_chunks
        if not all(map(has_geometry, frames)):
            yield from self._paint_pictures(ticks, world, wanted)
            return
        context = Recalled()
        results = self._stream.paint(frames, context)
        # A model that paints a whole chunk at once is told about both its ends, and only its last frame is kept.
        for tick in ticks[-1:] if whole else ticks:
            recalled = self._recall(world, view_of(tick.frame, lift_entities=self._options.guard))
            opening = [world.recall(view_of(frames[0]))] if whole and len(frames) > 1 else []
            context.views = [k for known in (*opening, recalled) if (k := known.keyframe())] + self._last_picture()
            painted = list(results)[-1] if whole else next(results)
            if not wanted():
                return
            self.restored += world.absorb(recalled, painted)
            self._put_up(world, tick, painted)
            yield tick

    def _recall(self, world: World, view: View) -> Recollection:
        if self._persistence:
            self._persistence.page_in(lambda: view.scenery)
        return world.recall(view)

    def failed(self) -> None:
        """Reprojected paint is still true to the scene, but a bare picture would freeze the game."""
        self.canvas = replace(self.canvas, picture=None)
        self._current = None

    def edit(self, request: EditMemory, frame: Frame | None) -> World:
        if frame is None or not has_geometry(frame):
            text = "Memory is kept by depth and camera, and the last frame had none. Send such a frame first."
            raise PaintoverError(text, code="memory")
        world = self._enter(frame)
        try:
            if request.action != "save":
                self._edit_region(world, request, view_of(frame))
            elif self._persistence:
                self._worlds.save()
            else:
                raise PaintoverError("This backend stores no memory. Start it without --memory off.", code="memory")
        finally:
            self._start_edition(world)
        return world

    def _edit_region(self, world: World, request: EditMemory, view: View) -> None:
        region, size = np.zeros(view.ids.shape, bool), view.frame.size
        left, top, right, bottom = request.region or (0, 0, *size)
        region[top:bottom, left:right] = True
        if not region.any():
            text = "region: {} holds no pixel of the last frame, which is {}x{}. Give left, top, right and bottom."
            raise PaintoverError(text.format(request.region, *size), code="memory", field="region")
        surfaces = view.scenery.without(~region) if request.region or request.action == "reroll" else None
        rerolled = self._rerolled(world, view, region) if request.action == "reroll" else None
        persistence = self._persistence
        with persistence.editing(view.scenery) if persistence else nullcontext():
            target = persistence or world
            if request.action == "pin":
                target.add(world.pin_of(view, region))
            elif request.action == "unpin":
                target.unpin(surfaces)
            else:
                target.clear(surfaces, rerolled)

    def _rerolled(self, world: World, view: View, region: Array) -> PackedKeyframe:
        """The region painted with a seed that it has not had, to fit the paint around it. The world is not changed."""
        if not self._options.memory_bytes:
            raise PaintoverError("A reroll must be remembered, and --memory-mb is 0. Raise it.", code="memory")
        self._rerolls = max(self._rerolls, self._persistence.clears if self._persistence else 0) + 1
        stream = Stream(self._renderer, self._stream.style, (self._seed + 7919 * self._rerolls) % (1 << 53))
        trial, context = world.copy(), Recalled()
        trial.clear(view.scenery.without(~region))
        recalled = trial.recall(view)
        context.views = [keyframe] if (keyframe := recalled.keyframe()) else []
        trial.absorb(recalled, next(stream.paint([view.frame], context)), rerolled=True)
        # A pixel to spare, as a clear has.
        region = cv2.dilate(region.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        return trial.recent[0].without(~region | (trial.recent[0].inner_depths & LOOSE > 0))

    def _paint_pictures(
        self, ticks: Sequence[TimedFrame], world: World, wanted: Callable[[], bool]
    ) -> Iterator[TimedFrame]:
        *_, painted = self._stream.paint([tick.frame for tick in ticks])
        if self._options.guard and paint_checks.is_black(painted.color, ticks[-1].frame.color):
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

    @property
    def _persistence(self) -> Persistence | None:
        return self._worlds.persistence.get(self._key) if self._key else None

    def _enter(self, frame: Frame) -> World:
        """The frame's world, with whatever has been stored for it."""
        key, wishes = self._key, followed(frame.instructions, self._renderer.spec)
        if entered := key is None or (key.level, key.instructions) != (frame.level, wishes):
            key = memory_key(self._renderer, self._stream.style, self._seed, self._project, frame)
            self._worlds.enter(key)
        assert key is not None
        self._key, world = key, self._worlds[key]
        before, edited = world.memory.sheets, False
        if self._persistence and frame.camera and has_geometry(frame):
            moved = entered or not (self._synced_at and same_camera(self._synced_at, frame.camera))
            self._synced_at, scenery = frame.camera, cache(lambda: view_of(frame).scenery)
            edited = self._persistence.sync(scenery, moved=moved)
            if moved or edited:
                self._persistence.page_in(scenery)
        if entered or edited:
            self._start_edition(world)
        elif world.fill and world.memory.sheets is not before:
            self._put_up(world)
        return world

    def _start_edition(self, world: World) -> None:
        self._edition, self._current = self._edition + 1, None
        if world.fill:
            self._put_up(world)

    def _put_up(self, world: World, tick: TimedFrame | None = None, painted: Painted | None = None) -> None:
        assert self._key is not None
        self._worlds.make_room()
        old, key, world.edition = self.canvas, self._key, self._edition
        carried = (old.level, old.revision, old.instructions) == (key.level, self._revision, key.instructions)
        self.canvas = replace(
            self._canvas_of(key, world),
            painted=tick or (old.painted if carried else None),
            picture=painted.color if painted else old.picture if old.edition == self._edition else None,
            others={k.instructions: self._canvas_of(k, other) for k, other in self._worlds.kin(key).items()},
        )
        if tick:
            self._current = tick.frame

    def _canvas_of(self, key: MemoryKey, world: World) -> MemorySnapshot:
        return MemorySnapshot(
            key.style, self._revision, key.level, world.edition, instructions=key.instructions,
            sheets=[*world.foreseen, *world.recent, *world.memory.sheets], pins=world.memory.pins, fill=world.fill,
            wardrobe=world.wardrobe,
        )  # fmt: skip
