"""Smooths the dither of a GIF, whose coloured specks would be taken for coloured things."""

import cv2
import numpy as np

from paintover.core.frame import Array

_DITHERED_LEVELS = 4


def undithered(picture: Array) -> Array:
    """A picture without dither is left as it is. Colour is smoothed more than brightness, which holds the detail."""
    planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)
    specks = cv2.absdiff(planes, cv2.blur(planes, (3, 3)))[::3, ::3, 1:].max(axis=2)
    if np.quantile(specks, 0.75) < _DITHERED_LEVELS:
        return picture
    smooth = cv2.bilateralFilter(cv2.GaussianBlur(planes, (0, 0), 0.8), 7, 25, 2)
    smooth[..., 0] = cv2.GaussianBlur(planes[..., 0], (0, 0), 0.7)
    return np.asarray(cv2.cvtColor(smooth, cv2.COLOR_YCrCb2RGB))
