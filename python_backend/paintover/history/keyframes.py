"""Painted frames, kept with their pose and depth."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paintover.core.camera import rescaled
from paintover.core.frame import Array, Camera, Frame
from paintover.history.reproject import correspond, resample, reusable_depth

RECENT, RETRIEVED = 2, 2
MAX_KEYFRAMES, MAX_BYTES = 24, 48 << 20
_NEW_VIEW_BELOW = 0.7
_RANK_EVERY = 4


@dataclass(frozen=True, eq=False)
class Keyframe:
    """`depth_m` is 0 wherever the paint is not scenery. Without geometry a keyframe is only a picture."""

    index: int
    color: Array
    depth_m: Array | None
    camera: Camera | None


def overlaps(frame: Frame, keyframes: list[Keyframe]) -> list[float]:
    """The share of the frame's scenery that each keyframe saw."""
    if frame.depth_m is None or frame.camera is None:
        return [0.0] * len(keyframes)
    step = max(1, min(frame.size) // 16) | 1
    depth = np.ascontiguousarray(frame.depth_m[step // 2 :: step, step // 2 :: step])
    camera, solid = rescaled(frame.camera, 1 / step, 1 / step), np.isfinite(depth)
    return [
        float(correspond(depth, camera, k.depth_m, k.camera, solid)[1].sum() / max(solid.sum(), 1))
        if k.depth_m is not None and k.camera
        else 0.0
        for k in keyframes
    ]


def with_pins(color: Array, frame: Frame, pins: Sequence[Keyframe], wanted: Array | None = None) -> Array:
    """A pin shows wherever the surface is still where it was."""
    todo = np.ones(color.shape[:2], bool) if wanted is None else wanted
    for pin in pins:
        assert frame.depth_m is not None and frame.camera and pin.depth_m is not None and pin.camera
        positions, found = correspond(frame.depth_m, frame.camera, pin.depth_m, pin.camera, todo)
        if found.any():
            color, todo = np.where(found[..., None], resample(pin.color, positions), color), todo & ~found
    return color


class History:
    """The first frame as an anchor, a bounded set of distinct views, and the most recent frames."""

    def __init__(self) -> None:
        self.anchor: Keyframe | None = None
        self.views: list[Keyframe] = []
        self.saved: list[Keyframe] = []
        self.pins: list[Keyframe] = []
        self.started = False
        self.recent: deque[Keyframe] = deque(maxlen=RECENT)
        self._ranked: list[tuple[float, Keyframe]] = []
        self._added = 0

    def clear(self) -> None:
        self.anchor, self.views, self._ranked, self._added = None, [], [], 0
        self.saved, self.pins, self.started = [], [], False
        self.recent.clear()

    def start_from(self, pins: list[Keyframe], views: list[Keyframe], frame: Frame) -> None:
        """Offer views that were painted on another day. They do not count against the bounds."""
        self.saved, self.pins, self.started = [*pins, *views], pins, True
        self._rank(frame)

    def add(self, frame: Frame, color: Array, moving: Array | None = None) -> None:
        if moving is None and frame.instances is not None:
            moving = frame.instances > 0
        depth = None if frame.depth_m is None else reusable_depth(frame.depth_m, moving)
        keyframe = Keyframe(frame.index, color.copy(), depth, frame.camera)
        self.recent.append(keyframe)
        self._added += 1
        if self.anchor is None:
            self.anchor = keyframe
        elif self._added % _RANK_EVERY == 0 and depth is not None and frame.camera:
            self._rank(frame)
            if max([share for share, _ in self._ranked] + overlaps(frame, [self.anchor])) < _NEW_VIEW_BELOW:
                room = min(MAX_KEYFRAMES, max(1, MAX_BYTES // (color.nbytes + depth.nbytes)))
                self.views = [*self.views, keyframe][-room:]

    def context(self, frame: Frame, *, jumped: bool = False) -> list[Keyframe]:
        """Recent frames (newest first), the older views that overlap this one most, and the anchor.

        Views are ranked every few frames, or at once if the camera has `jumped`.
        """
        if jumped:
            self._rank(frame)
        retrieved = [keyframe for share, keyframe in self._ranked if share > 0]
        return list(dict.fromkeys([*reversed(self.recent), *retrieved, *([self.anchor] if self.anchor else [])]))

    def _rank(self, frame: Frame) -> None:
        views = [*self.saved, *self.views]
        scored = zip(overlaps(frame, views), views, strict=True)
        self._ranked = sorted(scored, key=lambda pair: -pair[0])[:RETRIEVED]


class GivenContext(History):
    """A context that live mode chooses: the `views`, in their order."""

    def __init__(self, view: Keyframe | None = None) -> None:
        super().__init__()
        self.views = [view] if view else []

    def context(self, frame: Frame, *, jumped: bool = False) -> list[Keyframe]:
        return list(self.views)
