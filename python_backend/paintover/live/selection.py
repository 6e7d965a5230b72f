"""Chooses the few keyframes that a frame is drawn from, and changes that choice gently."""

from collections.abc import Sequence

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import brief
from paintover.history.packed import PackedKeyframe
from paintover.live.shading.passes import Layers, survey

MAX_LAYERS = 8
_PIN_STEP = 4
_MAX_FADING = 2
_SAME_VIEW = 255.0  # What a keyframe's score gains for having been painted from this very place.


def pins_in(view: PackedKeyframe, pins: Sequence[PackedKeyframe]) -> Layers:
    if not pins:
        return []
    return [(pin, 1.0) for pin, seen in zip(pins, survey(view, pins, _PIN_STEP), strict=True) if seen.any()]


def _qualities(view: PackedKeyframe, keyframes: Sequence[PackedKeyframe]) -> tuple[Array, list[float]]:
    """Keyframes x rows x columns of probes, and each keyframe's score."""
    qualities = np.ascontiguousarray(survey(view, keyframes))
    scores = _means(qualities).tolist()
    least = 0.3 * max(scores)
    return qualities, [
        score + _SAME_VIEW * (score > least and keyframe.same_view(view))
        for keyframe, score in zip(keyframes, scores, strict=True)
    ]


@brief
def _means(qualities: Array) -> Array:
    means = np.empty(len(qualities))
    for n in range(len(qualities)):
        means[n] = qualities[n].sum() / qualities[n].size
    return means


@brief
def _cover(qualities: Array, first: int, favour: Array) -> Array:
    """`first` unless it is -1, then in turn the keyframe that adds most, weighed by its `favour`, which this uses up.

    One that adds nothing at the probes may yet fill a sliver.
    """
    offers, means = qualities.reshape(len(qualities), -1), _means(qualities)
    taken, best = np.empty(MAX_LAYERS, np.int64), np.zeros(offers.shape[1], np.int32)
    for count in range(MAX_LAYERS):
        pick, most = first if count == 0 else -1, 0.0
        for n in range(len(offers) if pick < 0 else 0):
            if means[n] > 0 and favour[n] > 0:
                added = 0
                for i in range(len(best)):
                    added += max(offers[n, i] - best[i], 0)
                worth = (added + means[n] + 1) * favour[n]
                if worth > most:
                    pick, most = n, worth
        if pick < 0:
            return taken[:count]
        taken[count], favour[pick] = pick, 0
        for i in range(len(best)):
            best[i] = max(best[i], offers[pick, i])
    return taken


def best_layers(view: PackedKeyframe, keyframes: Sequence[PackedKeyframe], pins: Sequence[PackedKeyframe]) -> Layers:
    """The layers for a view that has no past. Of two equal keyframes, the earlier is in front."""
    if not keyframes:
        return pins_in(view, pins)
    qualities, scores = _qualities(view, keyframes)
    order = _cover(qualities, scores.index(max(scores)), np.ones(len(keyframes))).tolist()
    return [*pins_in(view, pins), *((keyframes[i], 1.0) for i in order)]


class KeyframeSelection:
    """New paint fades in over the rest and then goes to the front, as does a view's own keyframe on return to it."""

    def __init__(self) -> None:
        self._order: list[PackedKeyframe] = []
        self._fading: dict[PackedKeyframe, float] = {}
        self._met: set[PackedKeyframe] = set()

    def forget(self, known: Sequence[PackedKeyframe] = ()) -> None:
        """Drop every layer. The `known` keyframes will be shown at once."""
        self._order, self._fading, self._met = [], {}, set(known)

    def arrange(self, view: PackedKeyframe, offered: Sequence[PackedKeyframe], step: float) -> Layers:
        """`offered` is newest first. `step` is how much of a fade this frame makes."""
        keyframes = list(dict.fromkeys([*offered, *self._fading, *self._order]))
        if not keyframes:
            return []
        qualities, listed = _qualities(view, keyframes)
        scores = dict(zip(keyframes, listed, strict=True))
        self._fade(offered, scores, step)
        favour = [
            (keyframe in self._met) * (1.5 if keyframe in self._order else 1.0) * (1.0 if i < len(offered) else 0.5)
            for i, keyframe in enumerate(keyframes)
        ]
        front = keyframes.index(self._order[0]) if self._order and scores[self._order[0]] > 0 else -1
        picked = dict.fromkeys(keyframes[i] for i in _cover(qualities, front, np.array(favour)).tolist())
        self._order = list(dict.fromkeys([*(keyframe for keyframe in self._order if keyframe in picked), *picked]))
        fading = [(keyframe, shown * shown * (3 - 2 * shown)) for keyframe, shown in self._fading.items()]
        return [*((keyframe, 1.0) for keyframe in self._order), *fading]

    def _fade(self, offered: Sequence[PackedKeyframe], scores: dict[PackedKeyframe, float], step: float) -> None:
        self._met.intersection_update(scores)
        at_home = [keyframe for keyframe in (*self._order[:1], *self._fading) if scores[keyframe] > _SAME_VIEW]
        for keyframe in offered:
            home, met = scores[keyframe] > _SAME_VIEW, keyframe in self._met
            # A paint comes as two keyframes of one view, and the second waits for the first.
            if (met and (at_home or not home)) or any(keyframe.same_view(other) for other in self._fading):
                continue
            twin = (
                not met
                and self._order
                and self._order[0].index == keyframe.index
                and self._order[0].same_view(keyframe)
            )
            if twin or not scores[keyframe] or (at_home and not home):
                self._met.add(keyframe)
            elif len(self._fading) < _MAX_FADING:
                self._fading[keyframe] = 0.0
                at_home += [keyframe] * bool(home)
        self._fading = {keyframe: shown + step for keyframe, shown in self._fading.items()}
        for keyframe in [keyframe for keyframe, shown in self._fading.items() if shown > 0.999]:
            del self._fading[keyframe]
            self._met.add(keyframe)
            self._order.insert(0, keyframe)
