"""The keyframes of one level and look. Over budget, those go first whose surfaces the others show best."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.history.packed import PackedKeyframe
from paintover.live.shading.passes import survey
from paintover.live.storage.probes import sampled

DEFAULT_BUDGET_BYTES = 256 << 20
MAX_KEYFRAMES, MAX_PINS = 128, 64


class Memory:
    """`keyframes` and `pins` are newest first. The lists are replaced and never changed, so they can be shared."""

    def __init__(self, budget_bytes: int) -> None:
        self.budget_bytes = budget_bytes
        self.keyframes: list[PackedKeyframe] = []
        self.pins: list[PackedKeyframe] = []

    @property
    def nbytes(self) -> int:
        return sum(keyframe.nbytes for keyframe in (*self.keyframes, *self.pins))

    def at(self, view: PackedKeyframe) -> PackedKeyframe | None:
        """The keyframe that was painted from this very place."""
        return next((keyframe for keyframe in self.keyframes if keyframe.same_view(view)), None)

    def add(self, keyframe: PackedKeyframe) -> None:
        self.keyframes = [keyframe, *(old for old in self.keyframes if not old.same_view(keyframe))]
        self._trim()

    def take(self, keyframes: Sequence[PackedKeyframe]) -> None:
        """Hold these instead."""
        self.pins, self.keyframes = (
            [keyframe for keyframe in keyframes if keyframe.pinned == kind] for kind in (True, False)
        )
        self._trim()

    def check_room_for_pin(self, keyframe: PackedKeyframe) -> None:
        room = self.budget_bytes // 2 - sum(pin.nbytes for pin in self.pins)
        if len(self.pins) >= MAX_PINS or keyframe.nbytes > room:
            text = f"There is no room for a pin beside these {len(self.pins)}. Unpin some, or raise --memory-mb."
            raise PaintoverError(text, code="memory")

    def _trim(self) -> None:
        def over() -> bool:
            return bool(self.keyframes) and (len(self.keyframes) > MAX_KEYFRAMES or self.nbytes > self.budget_bytes)

        if not over():
            return
        # Room is made for several at once, since the comparison of every pair is the slow part.
        keyframes, spare = self.keyframes, len(self.keyframes) // 16
        seen = [_seen_by(keyframe, keyframes) for keyframe in keyframes]
        alive = np.ones(len(keyframes), bool)
        while over() or spare > 0:
            spare -= not over()
            worths = [_worth(seen[i], i, alive) if alive[i] else np.inf for i in range(len(keyframes))]
            # The newest stays, and age settles near ties.
            alive[np.argmin(worths + np.append(1e3, np.linspace(0.15, 0, len(keyframes) - 1)))] = False
            self.keyframes = [keyframe for keyframe, kept in zip(keyframes, alive, strict=True) if kept]


def _seen_by(keyframe: PackedKeyframe, keyframes: Sequence[PackedKeyframe]) -> Array:
    """Keyframes x probes: how well each shows the points of this one that hold paint."""
    step = max(1, max(keyframe.size) // 16)
    return np.asarray(survey(keyframe, keyframes, step)[:, sampled(keyframe.inner_depths, step) > 0], np.uint8)


def _worth(seen: Array, own: int, alive: Array) -> float:
    others = seen[alive & (np.arange(len(alive)) != own)].max(axis=0, initial=0)
    return float(np.maximum(seen[own].astype(np.int32) - others, 0).sum()) / 255 / max(seen.shape[1], 1)


def shown_in(keyframe: PackedKeyframe, region: PackedKeyframe) -> Array:
    """The pixels of `keyframe` that show a surface which `region` holds, with a pixel to spare."""
    found = (survey(keyframe, [region], 1)[0] > 0).view(np.uint8)
    return np.asarray(cv2.dilate(found, np.ones((3, 3), np.uint8)).view(bool) & (keyframe.inner_depths > 0))


def erased(keyframes: Sequence[PackedKeyframe], region: PackedKeyframe) -> list[PackedKeyframe]:
    """The keyframes without the surfaces that `region` holds. One that is left empty goes."""
    kept = [
        keyframe.without(gone) if (gone := shown_in(keyframe, region)).any() else keyframe for keyframe in keyframes
    ]
    return [keyframe for keyframe in kept if keyframe.depths.any()]


def released(pins: Sequence[PackedKeyframe], region: PackedKeyframe | None) -> list[PackedKeyframe]:
    """What stays pinned outside the region, then the paint within it as ordinary memory."""
    parts = [(pin, pin.inner_depths > 0 if region is None else shown_in(pin, region)) for pin in pins]
    freed = [replace(pin.without(~part), pinned=False) for pin, part in parts if part.any()]
    return [*([] if region is None else erased(pins, region)), *freed]
