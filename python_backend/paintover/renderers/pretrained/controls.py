"""The control images that keep a pretrained model's paint on the blockout."""

import math

import cv2
import numpy as np

from paintover.core.frame import Array, Frame

_SETTLING_S = 1.5
_MIN_SPAN = 0.15


class DepthScale:
    """Inverse depth as these models know it: near is white and sky is black, with the view's range spread between.

    That range follows the view slowly. Scaled frame by frame, a wall would flash whenever someone walked past the
    camera. Sky has no part in it, so nothing jumps when sky appears.
    """

    def __init__(self) -> None:
        self._log_range: Array | None = None
        self._time_s = 0.0

    def __call__(self, frame: Frame) -> Array:
        """H x W, uint8."""
        assert frame.depth_m is not None
        inverse = np.float32(1) / np.maximum(frame.depth_m, np.float32(1e-3))
        sample = inverse[::4, ::4]
        if (solid := sample[sample > 0]).size:
            far, near = np.quantile(solid, (0.02, 0.98))
            seen = np.log([min(far, near * (1 - _MIN_SPAN)), near])
            if self._log_range is None or frame.cut:
                self._log_range = seen
            pull = 1 - math.exp(-min(max(frame.time_s - self._time_s, 0), _SETTLING_S) / _SETTLING_S)
            self._log_range = self._log_range + pull * (seen - self._log_range)
        self._time_s = frame.time_s
        far, near = map(float, (0.01, 1.0) if self._log_range is None else np.exp(self._log_range))
        # What leaves the range is squeezed and not clipped, so that it keeps its shape.
        grey = np.minimum(inverse, far) * (25 / far) + np.clip(inverse - far, 0, near - far) * (205 / (near - far))
        grey += np.clip(inverse - near, 0, 2 * near) * (12.5 / near)
        return np.asarray(cv2.convertScaleAbs(grey))


def _rgb(grey: Array) -> Array:
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))


def edges(frame: Frame) -> Array:
    """White lines on black. The thresholds are low, since a grey doorway differs little from its grey wall."""
    lines = cv2.Canny(cv2.GaussianBlur(frame.color, (3, 3), 0), 8, 20)
    if frame.instances is not None:
        lines[:, 1:][frame.instances[:, 1:] != frame.instances[:, :-1]] = 255
        lines[1:][frame.instances[1:] != frame.instances[:-1]] = 255
    return _rgb(lines)


def depth(frame: Frame, scale: DepthScale) -> Array:
    return _rgb(scale(frame))


def video_control(frame: Frame, kind: str, scale: DepthScale) -> Array:
    """What VACE follows. `colors` is depth with the blockout's hues, so that grey scenery stays the task it knows."""
    if kind == "colors" and frame.depth_m is None:
        return frame.color
    if kind == "edges" or frame.depth_m is None:
        return 255 - edges(frame)
    if kind == "depth":
        return depth(frame, scale)
    hues = cv2.subtract(frame.color, _rgb(cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)), dtype=cv2.CV_16S)
    return np.asarray(cv2.add(depth(frame, scale), hues, dtype=cv2.CV_8U))
