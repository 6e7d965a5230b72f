"""The lasting paint of one level in one style, kept within a budget by how much of the world each sheet alone shows."""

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
MOST_SHEETS, MOST_PINS = 128, 64


class Memory:
    """`sheets` and `pins` are newest first. The lists are replaced and never changed, so they can be shared."""

    def __init__(self, budget_bytes: int) -> None:
        self.budget_bytes = budget_bytes
        self.sheets: list[PackedKeyframe] = []
        self.pins: list[PackedKeyframe] = []

    @property
    def nbytes(self) -> int:
        return sum(sheet.nbytes for sheet in (*self.sheets, *self.pins))

    def at(self, view: PackedKeyframe) -> PackedKeyframe | None:
        """The sheet that was painted from this very place."""
        return next((sheet for sheet in self.sheets if sheet.same_view(view)), None)

    def add(self, sheet: PackedKeyframe) -> None:
        self.sheets = [sheet, *(old for old in self.sheets if not old.same_view(sheet))]
        self._trim()

    def take(self, sheets: Sequence[PackedKeyframe]) -> None:
        """Hold these instead."""
        self.pins, self.sheets = ([sheet for sheet in sheets if sheet.pinned == kind] for kind in (True, False))
        self._trim()

    def check_room_for_pin(self, sheet: PackedKeyframe) -> None:
        room = self.budget_bytes // 2 - sum(pin.nbytes for pin in self.pins)
        if len(self.pins) >= MOST_PINS or sheet.nbytes > room:
            text = f"There is no room for a pin beside these {len(self.pins)}. Unpin some, or raise --memory-mb."
            raise PaintoverError(text, code="memory")

    def _trim(self) -> None:
        def over() -> bool:
            return bool(self.sheets) and (len(self.sheets) > MOST_SHEETS or self.nbytes > self.budget_bytes)

        if not over():
            return
        # Room is made for several at once, since the comparison of every pair is the dear part.
        sheets, spare = self.sheets, len(self.sheets) // 16
        seen = [_seen_by(sheet, sheets) for sheet in sheets]
        alive = np.ones(len(sheets), bool)
        while over() or spare > 0:
            spare -= not over()
            worths = [_worth(seen[i], i, alive) if alive[i] else np.inf for i in range(len(sheets))]
            # The newest stays, and age settles near ties.
            alive[np.argmin(worths + np.append(1e3, np.linspace(0.15, 0, len(sheets) - 1)))] = False
            self.sheets = [sheet for sheet, kept in zip(sheets, alive, strict=True) if kept]


def _seen_by(sheet: PackedKeyframe, sheets: Sequence[PackedKeyframe]) -> Array:
    """Sheets x probes: how well each shows the points of this one that hold paint."""
    step = max(1, max(sheet.size) // 16)
    return np.asarray(survey(sheet, sheets, step)[:, sampled(sheet.inner_depths, step) > 0], np.uint8)


def _worth(seen: Array, own: int, alive: Array) -> float:
    others = seen[alive & (np.arange(len(alive)) != own)].max(axis=0, initial=0)
    return float(np.maximum(seen[own].astype(np.int32) - others, 0).sum()) / 255 / max(seen.shape[1], 1)


def shown_in(sheet: PackedKeyframe, region: PackedKeyframe) -> Array:
    """The pixels of `sheet` that show a surface which `region` holds, with a pixel to spare."""
    found = (survey(sheet, [region], 1)[0] > 0).view(np.uint8)
    return np.asarray(cv2.dilate(found, np.ones((3, 3), np.uint8)).view(bool) & (sheet.inner_depths > 0))


def erased(sheets: Sequence[PackedKeyframe], region: PackedKeyframe) -> list[PackedKeyframe]:
    """The sheets without the surfaces that `region` holds. One that is left empty goes."""
    kept = [sheet.without(gone) if (gone := shown_in(sheet, region)).any() else sheet for sheet in sheets]
    return [sheet for sheet in kept if sheet.depths.any()]


def released(pins: Sequence[PackedKeyframe], region: PackedKeyframe | None) -> list[PackedKeyframe]:
    """What stays pinned outside the region, then the paint within it as ordinary memory."""
    parts = [(pin, pin.inner_depths > 0 if region is None else shown_in(pin, region)) for pin in pins]
    freed = [replace(pin.without(~part), pinned=False) for pin, part in parts if part.any()]
    return [*([] if region is None else erased(pins, region)), *freed]
