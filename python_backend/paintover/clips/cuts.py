"""Finds the cuts in a video, from thumbnails of its frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.frame import Array

_TIMES_USUAL_CHANGE = 3.0


@dataclass(frozen=True)
class CutDetector:
    """A cut changes the thumbnail by more than `least_change` levels on average.

    It also stands out from the changes of `neighbours` frames on each side, and is still there `flash_frames` frames
    to each side, so that neither fast motion nor a flash is taken for one. With both at 0, no later frame is needed.
    """

    size: tuple[int, int]
    least_change: float
    neighbours: int = 0
    flash_frames: int = 0

    def thumbnail(self, picture: Array) -> Array:
        return np.asarray(cv2.resize(picture, self.size, interpolation=cv2.INTER_AREA))

    def starts_shot(self, thumbnails: Sequence[Array] | Array, index: int) -> bool:
        def change(earlier: int, later: int) -> float:
            return float(cv2.absdiff(thumbnails[earlier], thumbnails[later]).mean())

        if index == 0 or (step := change(index - 1, index)) <= self.least_change:
            return False
        count = len(thumbnails)
        nearby = range(max(index - self.neighbours, 1), min(index + 1 + self.neighbours, count))
        usual = float(np.median([change(n - 1, n) for n in nearby if n != index] or [0]))
        before = range(max(index - 1 - self.flash_frames, 0), index)
        after = range(index, min(index + 1 + self.flash_frames, count))
        return step > _TIMES_USUAL_CHANGE * usual and all(change(a, b) > step / 2 for a in before for b in after)


# Painting cannot wait for later frames, so it takes only a large change for a cut.
STREAMING = CutDetector((32, 18), 22)
WHOLE_VIDEO = CutDetector((16, 9), 9, neighbours=4, flash_frames=2)
