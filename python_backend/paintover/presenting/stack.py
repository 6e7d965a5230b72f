"""Chooses the few sheets that a frame is drawn from, and changes that choice gently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paintover.frame import Array
from paintover.history.sheets import Sheet
from paintover.presenting.scenery import Layers, survey

MOST_LAYERS = 8
_PIN_STEP = 4
# What a sheet's score gains, out of 255, for being in front already, the newest, or painted from this very place.
_IN_FRONT, _NEWEST, _SAME_VIEW = 4.0, 8.0, 40.0


def pins_in(view: Sheet, pins: Sequence[Sheet]) -> Layers:
    if not pins:
        return []
    return [(pin, 1.0) for pin, seen in zip(pins, survey(view, pins, _PIN_STEP), strict=True) if seen.any()]


def _qualities(view: Sheet, sheets: Sequence[Sheet]) -> tuple[Array, Array]:
    """Sheets x probes, and each sheet's score."""
    qualities = survey(view, sheets).reshape(len(sheets), -1)
    scores = qualities.mean(axis=1)
    for i in np.flatnonzero(scores > 0.7 * scores.max()).tolist():
        scores[i] += _SAME_VIEW * sheets[i].same_view(view)
    return qualities, scores


def _cover(qualities: Array, taken: list[int], favour: Array) -> list[int]:
    """`taken`, then in turn the sheet that adds most. One that adds nothing at the probes may yet fill a sliver."""
    rest = np.array([i for i in np.flatnonzero(qualities.any(axis=1)) if i not in taken], np.intp)
    offers, best, taken = qualities[rest], qualities[taken].max(axis=0, initial=0), list(taken)
    favour = favour[rest].astype(np.float64)
    ties = offers.mean(axis=1) + 1
    for _ in range(min(len(rest), MOST_LAYERS - len(taken))):
        pick = int(((np.maximum(offers - best, 0).sum(axis=1) + ties) * favour).argmax())
        taken.append(int(rest[pick]))
        best, favour[pick] = np.maximum(best, offers[pick]), 0
    return taken


def best_layers(view: Sheet, sheets: Sequence[Sheet], pins: Sequence[Sheet]) -> Layers:
    """The layers for a view that has no past. Of two equal sheets, the earlier is in front."""
    if not sheets:
        return pins_in(view, pins)
    qualities, scores = _qualities(view, sheets)
    order = _cover(qualities, [int(scores.argmax())], np.ones(len(sheets)))
    return [*pins_in(view, pins), *((sheets[i], 1.0) for i in order)]


@dataclass(eq=False)
class _Layer:
    sheet: Sheet
    shown: float


class Stack:
    """New paint fades in. So does a sheet that comes to the front; it also keeps its old place until it is opaque."""

    def __init__(self) -> None:
        self._front: list[_Layer] = []
        self._behind: list[Sheet] = []
        self._arrivals: dict[Sheet, float] = {}

    def forget(self, known: Sequence[Sheet] = ()) -> None:
        """Drop every layer. The `known` sheets will be shown at once."""
        self._front, self._behind, self._arrivals = [], [], dict.fromkeys(known, 1.0)

    def arrange(self, view: Sheet, offered: Sequence[Sheet], step: float) -> Layers:
        """`offered` is newest first. `step` is how much of a fade this frame makes."""
        sheets = list(dict.fromkeys([*offered, *(layer.sheet for layer in self._front), *self._behind]))
        self._arrivals = {sheet: min(1.0, self._arrivals.get(sheet, 0.0) + step) for sheet in sheets}
        if not sheets:
            return []
        (qualities, scores), at = _qualities(view, sheets), {sheet: i for i, sheet in enumerate(sheets)}
        self._advance(sheets, scores, at, step)
        favour = np.ones(len(sheets))
        favour[[at[sheet] for sheet in self._behind]] = 1.5
        favour[len(offered) :] *= 0.5
        opaque = [at[layer.sheet] for layer in self._front if layer.shown >= 1]
        picked = dict.fromkeys(sheets[i] for i in _cover(qualities, opaque, favour)[len(opaque) :])
        self._behind = list(dict.fromkeys([*(sheet for sheet in self._behind if sheet in picked), *picked]))
        layers = [*((f.sheet, f.shown) for f in self._front), *((s, self._arrivals[s]) for s in self._behind)]
        return [(sheet, shown * shown * (3 - 2 * shown)) for sheet, shown in layers]

    def _advance(self, sheets: list[Sheet], scores: Array, at: dict[Sheet, int], step: float) -> None:
        front = self._front = [layer for layer in self._front if scores[at[layer.sheet]] > 0]
        for layer in front:
            layer.shown = min(1.0, layer.shown + step)
        scores[0] += _NEWEST * (scores[0] > 0)
        if front:
            scores[at[front[0].sheet]] += _IN_FRONT
        best = sheets[int(scores.argmax())]
        if not front and scores.max() > 0:
            front.append(_Layer(best, self._arrivals[best]))
        elif front and best is not front[0].sheet and front[0].shown >= 1:
            front.insert(0, _Layer(best, step))
        if len(front) > 1 and front[0].shown >= 1:
            self._behind.insert(0, front.pop().sheet)
