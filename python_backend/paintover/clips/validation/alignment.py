"""Checks that each image is of the same tick as depth, and the same way up.

Silhouettes in depth are exact. Where they have moved between two frames, a pass from the right tick has its edges at
the new places, and a late one at the old.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paintover.clips.validation.findings import ValidationFinding
from paintover.clips.validation.silhouettes import Edges, Fit, Silhouettes
from paintover.core.frame import Array, Frame

_MIN_SAMPLES, _PROOF_DEVIATIONS, _FAULT_DEVIATIONS = 24, 3, 4.5
_MAX_INDEPENDENT_FRAMES = 6
# Fainter edges than this may be the codec's.
_FAINTEST = 0.02
# How much better another tick must fit for one frame alone to be refused, and for the whole clip.
_FRAME_RATIO, _CLIP_RATIO = 2.5, 1.25
_REMEDY = "Capture every pass in one tick, and send it with that tick."
_FAULTS = {
    "late": ("is one frame late", _REMEDY),
    "early": ("is one frame early", _REMEDY),
    "flipped": ("is upside down", "Declare its row_order, which an image may set for itself."),
}


@dataclass(frozen=True, eq=False)
class _Tick:
    index: int
    images: Mapping[str, Array]
    silhouettes: Silhouettes
    near_entities: Array


@dataclass
class _Evidence:
    """Sums of edge strength on a pass's own silhouettes and on the others, and the variance of their difference."""

    own: float = 0.0
    other: float = 0.0
    variance: float = 0.0
    line_variance: float = 0.0
    samples: float = 0.0
    frames: int = 0

    def add(self, own: Fit, other: Fit) -> None:
        samples = min(own.samples, other.samples)
        self.own += own.mean * samples
        self.other += other.mean * samples
        self.variance += (own.variance + other.variance + 1e-6) * samples**2
        self.line_variance += (own.line_variance + other.line_variance + 1e-6) * samples**2
        self.samples += samples
        self.frames += 1

    @property
    def proves_own(self) -> bool:
        return bool(self.own - max(self.other, 0) > _PROOF_DEVIATIONS * self.variance**0.5)

    def proves_other(self, ratio: float) -> bool:
        """A pass that fits its own silhouettes worse than chance does not thereby fit any others."""
        own = max(self.own, 0)
        # The same lines stay in view, so a longer clip repeats a chance likeness more than it tests it.
        variance = self.line_variance * max(1, self.frames / _MAX_INDEPENDENT_FRAMES)
        margin = max(_FAULT_DEVIATIONS * variance**0.5, _FAINTEST * self.samples)
        return self.other > ratio * own and self.other - own > margin


def _finished_edges(last: _Tick, tick: _Tick) -> tuple[Edges, Edges]:
    """The new and old silhouettes by which a finished view can be judged.

    Its figures have outlines of their own. Anti-aliasing and drawn lines put its edges up to a pixel from depth's,
    which is just what a frame's delay looks like where the silhouette has moved a pixel.
    """
    scenery, now, before = ~(tick.near_entities | last.near_entities), tick.silhouettes, last.silhouettes
    new, old = now.missing_from(before, nearby=True), before.missing_from(now, nearby=True)
    return Edges(new & scenery), Edges(old & scenery)


class AlignmentCheck:
    def __init__(self) -> None:
        self.proven: Counter[str] = Counter()
        self._last: _Tick | None = None
        self._evidence: dict[tuple[str, str], _Evidence] = defaultdict(_Evidence)
        self._mismatches: dict[tuple[str, str], list[int]] = {}
        self._passes: set[str] = set()

    def add(self, frame: Frame, target: Array | None) -> None:
        if frame.depth_m is None:
            self._last = None
            return
        passes = {name: getattr(frame, name) for name in ("color", "instances", "classes", "parts")}
        passes["target"] = target
        images = {name: image for name, image in passes.items() if image is not None}
        self._passes |= {name for name, image in images.items() if image.any()}
        covered = (
            np.zeros(frame.depth_m.shape, np.uint8) if frame.instances is None else (frame.instances > 0).view(np.uint8)
        )
        tick = _Tick(frame.index, images, Silhouettes.of(frame.depth_m), cv2.dilate(covered, np.ones((5, 5))) > 0)
        last = None if frame.cut else self._last
        # Silhouettes that have not moved would count one chance likeness again in every frame.
        moved = tick.silhouettes.missing_from(last.silhouettes) if last else tick.silhouettes.marks
        edges = Edges(moved)
        for name, image in images.items():
            self._compare(name, "flipped", tick.index, edges.fit(image), edges.fit(image[::-1]))
        if last:
            self._compare_ticks(last, tick, (edges, Edges(last.silhouettes.missing_from(tick.silhouettes))))
        self._last = tick

    def _compare_ticks(self, last: _Tick, tick: _Tick, exact: tuple[Edges, Edges]) -> None:
        for name in tick.images.keys() & last.images.keys():
            new, old = _finished_edges(last, tick) if name == "target" else exact
            image, before = tick.images[name], last.images[name]
            self.proven[name] += self._compare(name, "late", tick.index, new.fit(image), old.fit(image))
            self._compare(name, "early", last.index, old.fit(before), new.fit(before))

    def _compare(self, name: str, fault: str, index: int, own: Fit, other: Fit) -> bool:
        """Record how well a pass fits its own depth and the other. True if it plainly fits its own."""
        if min(own.samples, other.samples) < _MIN_SAMPLES:
            return False
        if name == "instances":  # They have no edges but silhouettes, so no line can fit by lying along trim.
            own, other = (replace(fit, line_variance=fit.variance) for fit in (own, other))
        for evidence in (self._evidence[name, fault], alone := _Evidence()):
            evidence.add(own, other)
        if alone.proves_other(_FRAME_RATIO):
            self._mismatches.setdefault((name, fault), [index, 0])[1] += 1
        return alone.proves_own

    def findings(self) -> Iterator[ValidationFinding]:
        worst: dict[str, tuple[float, str]] = {}
        for (name, fault), evidence in self._evidence.items():
            if (name, fault) in self._mismatches or evidence.proves_other(_CLIP_RATIO):
                lead = (evidence.other - max(evidence.own, 0)) / evidence.samples
                worst[name] = max(worst.get(name, (-np.inf, "")), (lead, fault))
        faults = {name: fault for name, (_, fault) in worst.items()}
        if (
            len(faults) > 1
            and len(set(faults.values())) == 1
            and not any(self.proven[n] for n in self._passes - faults.keys())
        ):
            # They agree with one another, so depth is the odd one out.
            fault = faults.popitem()[1]
            faults = {"depth": {"late": "early", "early": "late"}.get(fault, fault)}
        for name, fault in sorted(faults.items()):
            first, count = self._mismatches.get((name, fault), (None, 0))
            where = f", plainly so in {count} frame{'s' * (count > 1)} from frame {first}" if count else ""
            message = f"{name} {_FAULTS[fault][0]}{where}. {_FAULTS[fault][1]}"
            yield ValidationFinding(severity="error", check="alignment", subject=name, frame=first, message=message)

    def unproven(self) -> list[str]:
        return sorted(name for name in self._passes if not self.proven[name])
