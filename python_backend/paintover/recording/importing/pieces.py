"""Cuts footage into pieces of one shot each, and says which are worth learning from."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from paintover.clips.augment import flow_between
from paintover.clips.cuts import WHOLE_VIDEO
from paintover.core.frame import Array

FLOW_SIZE = (160, 90)
_MOMENTS = 6
# In picture widths a second.
_STILL, _VIOLENT = 0.01, 1.5
_BLANK_LEVELS, _SAME_PICTURES, _SAME_CHANGES = 2.0, 0.95, 0.8


@dataclass(frozen=True, eq=False)
class MotionSurvey:
    """For each frame a thumbnail, and the median and near-largest optical flow since the last, in picture widths."""

    thumbs: Array
    usual_motion: Array
    fastest_motion: Array

    @staticmethod
    def of(pictures: Iterable[Array]) -> "MotionSurvey":
        thumbs, motions, before = [], [], None
        for picture in pictures:
            thumbs.append(WHOLE_VIDEO.thumbnail(picture))
            moved = 0.0 if before is None else np.linalg.norm(flow_between(picture, before), axis=2) / picture.shape[1]
            motions.append(np.quantile(moved, (0.5, 0.995)))
            before = picture
        return MotionSurvey(np.array(thumbs), *np.transpose(motions))

    def cuts(self) -> list[int]:
        """The frames that begin a new shot."""
        return [n for n in range(len(self.thumbs)) if WHOLE_VIDEO.starts_shot(self.thumbs, n)]


class Signature:
    """What a piece shows at a few moments, and how that changes. Exposure, size and compression hardly alter it."""

    def __init__(self, thumbs: Sequence[Array] | Array) -> None:
        chosen = np.array([thumbs[round(n)] for n in np.linspace(0, len(thumbs) - 1, _MOMENTS)], np.float32)
        grey = chosen.mean(axis=3) - chosen.mean(axis=(1, 2, 3))[:, None, None]
        self._pictures, self._changes = (
            v.ravel() / (np.linalg.norm(v) + 1e-6) for v in (grey, grey - grey.mean(axis=0))
        )

    def is_like(self, other: "Signature") -> bool:
        """Under a fixed camera all pieces have one background, so their changes must agree as well."""
        return bool(
            self._pictures @ other._pictures > _SAME_PICTURES and self._changes @ other._changes > _SAME_CHANGES
        )


@dataclass(frozen=True, eq=False)
class Piece:
    """Frames `start` up to `end`. `fault` says why it is dropped."""

    number: int
    start: int
    end: int
    signature: Signature
    camera_moves: bool
    fault: str | None


def _spans(survey: MotionSurvey, longest: int) -> Iterator[tuple[int, int]]:
    for start, end in pairwise([0, *survey.cuts(), len(survey.thumbs)]):
        yield from pairwise([*range(start, end, longest), end])


def pieces_of(survey: MotionSurvey, fps: float, shortest: int, longest: int) -> Iterator[Piece]:
    for number, (start, end) in enumerate(_spans(survey, longest)):
        thumbs, fault = survey.thumbs[start:end], None
        usual, fastest = (
            fps * float(np.mean(motion[start + 1 : end])) if end - start > 1 else math.nan
            for motion in (survey.usual_motion, survey.fastest_motion)
        )
        if end - start < shortest:
            fault = f"it has {end - start} frames, and --shortest is {shortest}"
        elif thumbs.std(axis=(1, 2)).mean() < _BLANK_LEVELS:
            fault = "it is blank"
        elif not fastest >= _STILL:
            fault = "nothing moves in it"
        elif usual > _VIOLENT:
            fault = f"it moves too fast to follow, at {usual:.1f} widths a second"
        yield Piece(number, start, end, Signature(thumbs), usual > _STILL, fault)
