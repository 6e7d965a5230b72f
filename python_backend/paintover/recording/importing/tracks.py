"""Follows the entities of a piece, and steadies their boxes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import savgol_filter

from paintover.clips.manifest import Subject
from paintover.clips.tracking.detector import Detection, Detector
from paintover.clips.tracking.tracker import Tracked, tracked
from paintover.core.frame import Array

_MIN_FRAMES, _SMOOTHED_FRAMES = 6, 7


@dataclass(frozen=True, eq=False)
class Track:
    """`boxes` has a row for each frame from `first` on."""

    id: int
    subject: Subject
    first: int
    boxes: Array

    def box_at(self, frame: int) -> Array | None:
        return self.boxes[frame - self.first] if 0 <= frame - self.first < len(self.boxes) else None


def _colored(detection: Detection, subjects: Sequence[Subject]) -> Detection:
    """A detector that knows only kinds gives each to the first subject of that kind."""
    of_its_kind = (subject.color for subject in subjects if subject.kind == detection.kind)
    return replace(detection, color=detection.color or next(of_its_kind, subjects[0].color))


def tracks_in(pictures: Iterable[Array], width: int, detector: Detector, subjects: Sequence[Subject]) -> list[Track]:
    """A track of a colour that no subject has is taken for the first subject's kind, in that colour."""
    seen: dict[int, list[tuple[int, Tracked]]] = defaultdict(list)
    detections = ([_colored(d, subjects) for d in detector.detect(picture)] for picture in pictures)
    for frame, boxes in enumerate(tracked(detections, detector.sure, width / 50)):
        for box in boxes:
            seen[box.track].append((frame, box))
    tracks, by_color = list[Track](), {subject.color: subject for subject in subjects}
    for run in (run for run in seen.values() if len(run) >= _MIN_FRAMES):
        color = str(Counter(box.color for _, box in run).most_common(1)[0][0])
        subject = by_color.get(color) or Subject(name=color, kind=subjects[0].kind, color=color, shape="box")
        steadied = savgol_filter([box.box for _, box in run], min(_SMOOTHED_FRAMES, len(run)), 2, axis=0)
        steadied[:, 2:] = np.maximum(steadied[:, 2:], steadied[:, :2] + 2)
        tracks.append(Track(len(tracks) + 1, subject, run[0][0], steadied))
    return tracks
