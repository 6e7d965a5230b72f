"""The frames that wait for a live painter, and whether they are worth painting."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from paintover.core.camera import same_camera
from paintover.core.frame import Array, Camera, Frame
from paintover.core.instructions import attackers
from paintover.live import view_prediction
from paintover.live.presenter import Shown
from paintover.live.snapshot import TimedFrame
from paintover.renderers.following import redirected
from paintover.renderers.interface import RendererSpec

MOST_GLANCES = 4
_MOST_LEAD_S = 3.0
_FACING = math.cos(math.radians(15))
_BARE_BELOW, _GLANCE_FIELDS = 0.85, 0.7


class Backlog:
    """The newest frames. A renderer that can paint frames one by one is also given a few glances: views that were
    mostly unpainted when the camera swept past them, which would otherwise be just as bare the next time. The end of an
    attack is one too, or a tap of the key would never be painted. And if the camera is walking, it is given the view
    ahead, made from the last frame that faced that way.
    """

    def __init__(self, spec: RendererSpec) -> None:
        self._spec, self._room = spec, spec.chunk_frames if spec.whole_chunks else 1
        self._glance_room = 0 if spec.whole_chunks else min(MOST_GLANCES, spec.chunk_frames - 1)
        self._newest: list[Shown] = []
        self._glances: list[TimedFrame] = []
        self._taken: list[TimedFrame] = []
        self._last: TimedFrame | None = None
        self._facing: TimedFrame | None = None
        self._velocity = np.zeros(3)
        self.passed_over = 0

    def offer(self, shown: Shown) -> None:
        self._note_travel(shown.tick)
        waiting = len(self._newest) + len(self._glances)
        if self._newest and not self._share_a_chunk(self._newest[-1].tick, shown.tick):
            self._newest, self._glances, self._facing = [], [], None
        self._newest.append(shown)
        if len(self._newest) > self._room:
            self._pass_over(self._newest.pop(0), shown.tick)
        self.passed_over += waiting + 1 - len(self._newest) - len(self._glances)

    def take(self) -> list[TimedFrame]:
        ticks = [*self._glances, *(shown.tick for shown in self._newest)]
        before, self._taken, self._glances, self._newest = self._taken, ticks, [], []
        facing, self._facing = self._facing, None
        if not (self._glance_room and ticks and before):
            return ticks
        # This paint will come up after as long as the last chunk took, and stay for as long again.
        lead_s = min(1.5 * (ticks[-1].clock_s - before[-1].clock_s), _MOST_LEAD_S)
        facing = facing or ticks[-1]
        lead_s += ticks[-1].clock_s - facing.clock_s
        travel_m = view_prediction.worthwhile(facing.frame, self._velocity * lead_s)
        return ticks if travel_m is None else [*ticks, replace(facing, travel_m=travel_m)]

    def _share_a_chunk(self, earlier: TimedFrame, later: TimedFrame) -> bool:
        # A whole chunk has one prompt, which would give every frame of it the pose.
        if self._spec.whole_chunks and attackers(earlier.frame) != attackers(later.frame):
            return False
        return earlier.shot == later.shot and not redirected(earlier.frame, later.frame, self._spec)

    def _pass_over(self, leaving: Shown, newest: TimedFrame) -> None:
        if self._glance_room and attackers(leaving.tick.frame) and not attackers(newest.frame):
            self._glances = [tick for tick in self._glances if not attackers(tick.frame)]
        elif not self._is_glance(leaving):
            return
        self._glances = [*self._glances, leaving.tick][-self._glance_room :]

    def _note_travel(self, tick: TimedFrame) -> None:
        last, self._last = self._last or tick, tick
        if last.shot != tick.shot or not (last.frame.camera and tick.frame.camera):
            self._velocity, self._facing = np.zeros(3), None
        elif (elapsed_s := tick.clock_s - last.clock_s) > 0:
            step = (tick.frame.camera.world_from_camera - last.frame.camera.world_from_camera)[:3, 3]
            self._velocity += min(1.0, elapsed_s / 0.15) * (step / elapsed_s - self._velocity)
            (x, _, z), (ahead_x, _, ahead_z) = self._velocity, tick.frame.camera.world_from_camera[:3, 2]
            if x * ahead_x + z * ahead_z > _FACING * math.hypot(x, z) * math.hypot(ahead_x, ahead_z):
                self._facing = tick

    def _is_glance(self, shown: Shown) -> bool:
        frame = shown.tick.frame
        if not self._glance_room or frame.depth_m is None or frame.camera is None:
            return False
        others = (tick.frame.camera for tick in (*self._taken, *self._glances))
        return all(_apart(frame.camera, other) for other in others if other) and (shown.coverage or 0) < _BARE_BELOW


def _apart(camera: Camera, other: Camera) -> bool:
    """Whether one has turned, or slid if orthographic, most of a field of view from the other."""
    a, b = camera.world_from_camera, other.world_from_camera
    if camera.orthographic:
        slide = np.abs((a[:3, 3] - b[:3, 3]) @ a[:3, :2]) * (camera.fx, camera.fy)
        return bool((slide > 2 * _GLANCE_FIELDS * np.abs((camera.cx, camera.cy))).any())
    return float(a[:3, 2] @ b[:3, 2]) < math.cos(2 * _GLANCE_FIELDS * math.atan(abs(camera.cx) / camera.fx))


def unchanged(before: Frame, now: Frame) -> bool:
    """Whether `now` would be painted as `before` was. Dither, the HUD and entities out of sight do not count."""
    return all(_alike(before, now))


def _alike(a: Frame, b: Frame) -> Iterator[bool]:
    yield (a.size, a.level, a.sun_direction, a.instructions) == (b.size, b.level, b.sun_direction, b.instructions)
    yield attackers(a) == attackers(b)
    yield same_camera(a.camera, b.camera) if a.camera and b.camera else a.camera is b.camera
    yield all((getattr(a, name) is None) == (getattr(b, name) is None) for name in ("depth_m", "classes", "instances"))
    masks = [np.zeros(a.color.shape[:2], bool) if f.passthrough is None else f.passthrough > 0 for f in (a, b)]
    yield not (masks[0] & ~masks[1]).any()
    apart = cv2.absdiff(a.color, b.color)
    apart[masks[1]] = 0
    yield bool(apart.max() <= 8 and apart.mean() < 1.5)
    for first, second in ((a.classes, b.classes), (a.instances, b.instances)):
        yield first is None or second is None or np.array_equal(first, second)
    yield a.depth_m is None or b.depth_m is None or bool(np.allclose(a.depth_m, b.depth_m, rtol=2e-3))
    seen = None if b.instances is None else set(np.unique(b.instances[b.instances > 0]).tolist())
    old, new = ({e.id: e for e in f.entities if seen is None or e.id in seen} for f in (a, b))
    yield old.keys() == new.keys()
    for key, entity in new.items():
        yield all(_equal(value, vars(old[key])[name]) for name, value in vars(entity).items())


def _equal(a: Array | object, b: Array | object) -> bool:
    return bool(np.abs(a - b).max() < 1e-4 if isinstance(a, np.ndarray) else a == b)
