"""Chooses the few sheets that a frame is drawn from, and changes that choice gently."""

from collections.abc import Sequence

import numpy as np

from paintover.frame import Array
from paintover.history.sheets import Sheet
from paintover.presenting.scenery import Layers, survey

MOST_LAYERS = 8
_PIN_STEP = 4
_MOST_FADING = 2
_SAME_VIEW = 255.0  # What a sheet's score gains for having been painted from this very place.


def pins_in(view: Sheet, pins: Sequence[Sheet]) -> Layers:
    if not pins:
        return []
    return [(pin, 1.0) for pin, seen in zip(pins, survey(view, pins, _PIN_STEP), strict=True) if seen.any()]


def _qualities(view: Sheet, sheets: Sequence[Sheet]) -> tuple[Array, Array]:
    """Sheets x probes, and each sheet's score."""
    qualities = survey(view, sheets).reshape(len(sheets), -1)
    scores = qualities.mean(axis=1)
    for i in np.flatnonzero(scores > 0.3 * scores.max()).tolist():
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


class Stack:
    """New paint fades in over the rest and then goes to the front, as does a view's own sheet on return to it."""

    def __init__(self) -> None:
        self._order: list[Sheet] = []
        self._fading: dict[Sheet, float] = {}
        self._met: set[Sheet] = set()

    def forget(self, known: Sequence[Sheet] = ()) -> None:
        """Drop every layer. The `known` sheets will be shown at once."""
        self._order, self._fading, self._met = [], {}, set(known)

    def arrange(self, view: Sheet, offered: Sequence[Sheet], step: float) -> Layers:
        """`offered` is newest first. `step` is how much of a fade this frame makes."""
        sheets = list(dict.fromkeys([*offered, *self._fading, *self._order]))
        if not sheets:
            return []
        (qualities, scores), at = _qualities(view, sheets), {sheet: i for i, sheet in enumerate(sheets)}
        self._fade(offered, {sheet: scores[i] for sheet, i in at.items()}, step)
        qualities[[i for sheet, i in at.items() if sheet not in self._met]] = 0
        favour = np.ones(len(sheets))
        favour[[at[sheet] for sheet in self._order]] = 1.5
        favour[len(offered) :] *= 0.5
        front = [at[sheet] for sheet in self._order[:1] if scores[at[sheet]] > 0]
        picked = dict.fromkeys(sheets[i] for i in _cover(qualities, front, favour))
        self._order = list(dict.fromkeys([*(sheet for sheet in self._order if sheet in picked), *picked]))
        fading = [(sheet, shown * shown * (3 - 2 * shown)) for sheet, shown in self._fading.items()]
        return [*((sheet, 1.0) for sheet in self._order), *fading]

    def _fade(self, offered: Sequence[Sheet], scores: dict[Sheet, float], step: float) -> None:
        self._met.intersection_update(scores)
        at_home = [sheet for sheet in (*self._order[:1], *self._fading) if scores[sheet] > _SAME_VIEW]
        for sheet in offered:
            home, met = scores[sheet] > _SAME_VIEW, sheet in self._met
            # A paint comes as two sheets of one view, and the second waits for the first.
            if (met and (at_home or not home)) or any(sheet.same_view(other) for other in self._fading):
                continue
            twin = not met and self._order and self._order[0].index == sheet.index and self._order[0].same_view(sheet)
            if twin or not scores[sheet] or (at_home and not home):
                self._met.add(sheet)
            elif len(self._fading) < _MOST_FADING:
                self._fading[sheet] = 0.0
                at_home += [sheet] * bool(home)
        self._fading = {sheet: shown + step for sheet, shown in self._fading.items()}
        for sheet in [sheet for sheet, shown in self._fading.items() if shown > 0.999]:
            del self._fading[sheet]
            self._met.add(sheet)
            self._order.insert(0, sheet)
