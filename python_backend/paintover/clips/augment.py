"""Motion blur and colour jitter, for training on more kinds of picture than were recorded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from paintover.core.frame import Array, Frame

SUB_FRAMES = 8
_FLOW_WIDTH, _SMALLEST_FLOW = 480, 32
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)


def srgb_encoded(light: Array) -> Array:
    light = light.clip(0, 1)
    levels = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** np.float32(1 / 2.4) - 0.055)
    return np.asarray((255 * levels).round(), np.uint8)


def flow_between(picture: Array, other: Array) -> Array:
    """Where each pixel of `picture` is in `other`, as an offset in pixels."""
    height, width = picture.shape[:2]
    scale = min(1.0, _FLOW_WIDTH / width)
    size = max(_SMALLEST_FLOW, round(width * scale)), max(_SMALLEST_FLOW, round(height * scale))
    here, there = (
        cv2.cvtColor(cv2.resize(p, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY) for p in (picture, other)
    )
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST).calc(here, there, None)
    return np.asarray(cv2.resize(flow, (width, height)) * (width / size[0], height / size[1]), np.float32)


def motion_blurred(picture: Array, flow: Array, shutter: float) -> Array:
    """The mean, in linear light, of sub-frames over a share of a frame's motion, centred on the frame's own time."""
    light, total = _LINEAR[picture], np.zeros(picture.shape, np.float32)
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in picture.shape[1::-1])))
    for offset in np.linspace(-0.5, 0.5, SUB_FRAMES).tolist():
        total += cv2.remap(
            light, grid + offset * shutter * flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
    return srgb_encoded(total / SUB_FRAMES)


@dataclass(frozen=True, eq=False)
class Jitter:
    """Exposure, white balance and saturation, the same for a whole clip. It is mild: a proxy's hue is its identity."""

    matrix: Array

    @staticmethod
    def drawn(rng: Generator) -> "Jitter":
        gains, saturation = np.exp(rng.uniform(-0.35, 0.35) + rng.uniform(-0.07, 0.07, 3)), rng.uniform(0.8, 1.15)
        grey = np.tile((0.2126, 0.7152, 0.0722), (3, 1))
        return Jitter(gains[:, None] * (grey + saturation * (np.eye(3) - grey)))

    def __call__(self, picture: Array) -> Array:
        return srgb_encoded(cv2.transform(_LINEAR[picture], self.matrix))


def augmented_pairs(
    pairs: Iterable[tuple[Frame, Array]], rng: Generator, *, jitter_target: bool = False
) -> Iterator[tuple[Frame, Array]]:
    """Both views get the same blur. The jitter is the blockout's, unless it is the look itself that is to vary."""
    shutter, jitter, before = rng.uniform(0.25, 1), Jitter.drawn(rng), None
    for frame, target in pairs:
        views = frame.color, target
        if before is not None and not frame.cut:
            flow = flow_between(target, before)
            views = motion_blurred(frame.color, flow, shutter), motion_blurred(target, flow, shutter)
        before = target
        grey, finished = (views[0], jitter(views[1])) if jitter_target else (jitter(views[0]), views[1])
        yield replace(frame, color=grey), finished
