"""Links detections into tracks, without knowing where the entities really are."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from paintover.clips.tracking.detector import Detection
from paintover.clips.tracking.matching import assign, iou
from paintover.core.frame import Array

LONGEST_GAP, MIN_HITS, _DELAY = 2, 3, 10


@dataclass(frozen=True, eq=False)
class Tracked:
    """A box that is `bridged` was not detected, but lies between two that were."""

    track: int
    box: Array
    color: str | None
    bridged: bool = False


@dataclass(eq=False)
class _Track:
    number: int
    box: Array
    velocity: Array
    best: float
    color: str | None
    hits: int = 1
    gap: int = 0

    @property
    def expected(self) -> Array:
        return np.asarray(self.box + np.tile(self.velocity, 2) * (self.gap + 1))


def _centres(boxes: Array) -> Array:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def _link_costs(tracks: list[_Track], found: list[Detection], reach_px: float) -> Array:
    expected, boxes = np.reshape([t.expected for t in tracks], (-1, 4)), np.reshape([d.box for d in found], (-1, 4))
    reach = 0.5 * (expected[:, 2:] - expected[:, :2]).max(axis=1, initial=0) + reach_px
    apart = np.linalg.norm(_centres(expected)[:, None] - _centres(boxes), axis=2) / reach[:, None]
    unlike = np.reshape([t.color != d.color for t in tracks for d in found], apart.shape)
    return np.where(apart < 1, apart + 1 - iou(expected, boxes) + 0.3 * unlike, np.nan)


def tracked(frames: Iterable[list[Detection]], sure: float, reach_px: float) -> Iterator[list[Tracked]]:
    """Each frame's boxes, a few frames late. A track counts once it has three detections, of which one is `sure`."""
    numbers, live = count(), list[_Track]()
    pending: deque[list[tuple[_Track, Tracked]]] = deque()

    def proven() -> list[Tracked]:
        return [box for track, box in pending.popleft() if track.hits >= MIN_HITS and track.best >= sure]

    for found in frames:
        pending.append([])
        waiting = live
        # Sure detections choose their tracks first, so that a faint echo beside one cannot take its track.
        for batch in ([d for d in found if d.score >= sure], [d for d in found if d.score < sure]):
            pairs = dict(assign(_link_costs(waiting, batch, reach_px)))
            for row, column in pairs.items():
                _extend(waiting[row], batch[column], pending)
            waiting = [track for row, track in enumerate(waiting) if row not in pairs]
            # Most motion on screen is the camera's, which a new track shares with the others.
            usual = np.median([track.velocity for track in live], axis=0) if live else np.zeros(2)
            for d in (d for column, d in enumerate(batch) if column not in pairs.values()):
                track = _Track(next(numbers), np.array(d.box), usual, d.score, d.color)
                pending[-1].append((track, Tracked(track.number, track.box, d.color)))
        for track in waiting:
            track.gap += 1
        live = [track for track, _ in pending[-1]] + [track for track in waiting if track.gap <= LONGEST_GAP]
        if len(pending) > _DELAY:
            yield proven()
    while pending:
        yield proven()


def _extend(track: _Track, detection: Detection, pending: deque[list[tuple[_Track, Tracked]]]) -> None:
    box, steps = np.array(detection.box), track.gap + 1
    for back in range(1, steps):
        between = box + (track.box - box) * back / steps
        pending[-1 - back].append((track, Tracked(track.number, between, track.color, bridged=True)))
    track.velocity = track.velocity + (0.5 if track.hits > 1 else 0.8) * (
        _centres(box - track.box) / steps - track.velocity
    )
    track.box, track.color, track.best = box, detection.color, max(track.best, detection.score)
    track.hits, track.gap = track.hits + 1, 0
    pending[-1].append((track, Tracked(track.number, box, detection.color)))
