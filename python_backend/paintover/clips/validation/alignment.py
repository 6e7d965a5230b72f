"""Checks that each image is of the same tick as depth, and the same way up.

Silhouettes in depth are exact. Where they have moved between two frames, a pass from the right tick has its edges at
the new places, and a late one at the old.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from paintover.clips.validation.findings import ValidationFinding
from paintover.core.frame import Array, Frame

_MIN_EDGES, _STRONG_STEP = 24, 64
# How much better another tick must fit for one frame alone to be refused, and for the whole clip.
_FRAME_RATIO, _CLIP_RATIO = 2.5, 1.25
_REMEDY = "Capture every pass in one tick, and send it with that tick."
_FAULTS = {
    "late": ("is one frame late", _REMEDY),
    "early": ("is one frame early", _REMEDY),
    "flipped": ("is upside down", "Declare its row_order, which an image may set for itself."),
}


def _silhouettes(depth: Array) -> Array:
    """2 x H x W: whether depth jumps from each pixel to the one on its right, and to the one below."""
    inverse, marks = 1 / depth, np.zeros((2, *depth.shape), bool)
    for axis, kernel in enumerate((np.array([[1.0, 0, 1]]), np.array([[1.0], [0], [1]]))):
        ahead = np.roll(inverse, -1, 1 - axis)
        step = cv2.absdiff(ahead, inverse)
        marks[axis] = step > 2 * cv2.filter2D(step, -1, kernel) + 0.01 * np.maximum(ahead, inverse)
    marks[0, :, -1] = marks[1, -1] = False
    return marks


def _strength(image: Array, edges: tuple[Array, ...]) -> Array:
    axis, rows, columns = edges
    here, there = image[rows, columns], image[rows + axis, columns + 1 - axis]
    if image.ndim == 2:
        return np.asarray(here != there, np.float32)
    return np.asarray(np.minimum(np.abs(here.astype(np.float32) - there).max(axis=1) / _STRONG_STEP, 1))


@dataclass(frozen=True, eq=False)
class _Tick:
    index: int
    images: Mapping[str, Array]
    silhouettes: Array
    near_entities: Array


class AlignmentCheck:
    def __init__(self) -> None:
        self.proven: Counter[str] = Counter()
        self._last: _Tick | None = None
        self._fits: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(2))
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
        tick = _Tick(frame.index, images, _silhouettes(frame.depth_m), cv2.dilate(covered, np.ones((5, 5))) > 0)
        upright = np.nonzero(tick.silhouettes)
        for name, image in images.items():
            self._compare(name, "flipped", tick.index, _strength(image, upright), _strength(image[::-1], upright))
        if (last := self._last) and not frame.cut:
            new, old = (
                np.nonzero(tick.silhouettes & ~last.silhouettes),
                np.nonzero(last.silhouettes & ~tick.silhouettes),
            )
            for name in images.keys() & last.images.keys():
                now, then = new, old
                if name == "target":  # A finished figure has an outline of its own.
                    scenery = ~(tick.near_entities | last.near_entities)
                    now, then = (tuple(part[scenery[edges[1:]]] for part in edges) for edges in (new, old))
                image, before = images[name], last.images[name]
                self.proven[name] += self._compare(
                    name, "late", tick.index, _strength(image, now), _strength(image, then)
                )
                self._compare(name, "early", last.index, _strength(before, then), _strength(before, now))
        self._last = tick

    def _compare(self, name: str, fault: str, index: int, own: Array, other: Array) -> bool:
        """Record how well a pass fits its own depth and the other. True if it plainly fits its own."""
        if min(len(own), len(other)) < _MIN_EDGES:
            return False
        fit = np.array((own.mean(), other.mean()))
        self._fits[name, fault] += fit * min(len(own), len(other))
        margin = (fit[0] - fit[1]) / np.sqrt(own.var() / len(own) + other.var() / len(other) + 1e-6)
        if margin < -6 and fit[1] > _FRAME_RATIO * fit[0]:
            self._mismatches.setdefault((name, fault), [index, 0])[1] += 1
        return bool(margin > 3)

    def findings(self) -> Iterator[ValidationFinding]:
        worst: dict[str, tuple[float, str]] = {}
        for (name, fault), (own, other) in self._fits.items():
            if (name, fault) in self._mismatches or other > _CLIP_RATIO * own + 20:
                worst[name] = max(worst.get(name, (0.0, "")), ((other + 1) / (own + 1), fault))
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
