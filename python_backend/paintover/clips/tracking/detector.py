"""What every detector does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from paintover.clips.manifest import Subject
from paintover.core.frame import Array


@dataclass(frozen=True)
class Detection:
    """`box` is x0, y0, x1, y1 in pixels. `color` is the proxy colour of the group that it looks like, if known.

    A detector that cannot tell that may know its `kind`.
    """

    box: tuple[float, float, float, float]
    score: float
    color: str | None = None
    kind: str | None = None


class Detector(Protocol):
    """A detection scoring under `sure` may continue a track but not prove one."""

    name: str
    sure: float

    def look_for(self, subjects: Sequence[Subject]) -> None:
        """Be told which groups a clip has, though nothing of where or when."""

    def detect(self, picture: Array) -> list[Detection]: ...


def distinct(found: list[Detection], overlap: float) -> list[Detection]:
    """Without the weaker of any two whose IoU is over `overlap`."""
    boxes = np.reshape([detection.box for detection in found], (-1, 4))
    sized = np.c_[boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]
    return [found[n] for n in np.ravel(cv2.dnn.NMSBoxes(sized.tolist(), [d.score for d in found], 0, overlap))]
