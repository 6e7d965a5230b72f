"""Finds letterbox and pillarbox bars.

Darkness alone is no bar. Bars come as an opposite pair of one thickness, and each ends in a straight, lit edge.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.frame import Array

_BRIGHTEST_BLACK = 20  # Limited range, taken for full, makes black 16.
_ABOVE_BLACK = 6
_RINGING_PX = 4
_MIN_LIT, _MIN_SIDE, _MIN_AREA = 0.4, 0.28, 0.5


def _brightest(picture: Array) -> Array:
    red, green, blue = cv2.split(picture)
    return np.asarray(cv2.max(cv2.max(red, green), blue))


def lit_shares(picture: Array) -> Array:
    """For each row, and then each column, the share that is brighter than a bar would be."""
    value = _brightest(picture)
    black = min(int(np.median(value[[0, 0, -1, -1], [0, -1, 0, -1]])), _BRIGHTEST_BLACK)
    lit = value > black + _ABOVE_BLACK
    return np.concatenate([lit.mean(axis=1), lit.mean(axis=0)])


def _thickness(lit: Array) -> int:
    """Of the bar at the start, which may hold subtitles or a logo."""
    edge = int(np.argmax(lit >= _MIN_LIT))
    return edge if edge > 1 and lit[max(edge - _RINGING_PX, 0)] < 0.02 and np.median(lit[:edge]) < 0.1 else 0


def _pair(lit: Array) -> tuple[int, int]:
    near, far = _thickness(lit), _thickness(lit[::-1])
    is_pair = near and far and abs(near - far) <= max(2, 0.02 * len(lit))
    return (near, far) if is_pair and len(lit) - near - far >= _MIN_SIDE * len(lit) else (0, 0)


@dataclass(frozen=True)
class Bars:
    """Thicknesses in pixels."""

    top: int = 0
    bottom: int = 0
    left: int = 0
    right: int = 0

    @staticmethod
    def found(shares: list[Array], height: int) -> "Bars":
        """From the `lit_shares` of frames that are not blank."""
        rows, columns = np.split(np.median(shares, axis=0), [height])
        across, upright = _pair(rows), _pair(columns)
        area = (rows > 0.02).mean() * (columns > 0.02).mean()
        # A small lit rectangle with darkness all round is more likely a doorway.
        is_enclosed = max(rows[0], rows[-1], columns[0], columns[-1]) < 0.02
        return Bars() if is_enclosed and area < _MIN_AREA else Bars(*across, *upright)

    def __bool__(self) -> bool:
        return bool(self.top or self.left)

    def inside(self, picture: Array) -> Array:
        """A view, and no copy."""
        height, width = picture.shape[:2]
        return picture[self.top : height - self.bottom, self.left : width - self.right]

    def around(self, inside: Array) -> Array:
        return np.pad(inside, [(self.top, self.bottom), (self.left, self.right), (0, 0)][: inside.ndim])

    def are_in(self, picture: Array) -> bool:
        """Not if the scene reaches across their edges, as it does once a cutscene ends."""
        sides = (picture, picture[::-1], picture.swapaxes(0, 1), picture.swapaxes(0, 1)[::-1])
        return all(
            (side[max(thickness - _RINGING_PX, 0)].max(axis=1) > 2 * _BRIGHTEST_BLACK).mean() < 0.02
            for side, thickness in zip(sides, (self.top, self.bottom, self.left, self.right), strict=True)
            if thickness
        )
