"""The input to inpainting: what history, reprojected to the new camera, already knows of a frame's paint."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paintover.core.camera import same_camera
from paintover.core.frame import Array, Frame
from paintover.history.keyframes import History, Keyframe, overlaps
from paintover.history.reproject import correspond

KEPT, DRAFT, UNKNOWN = 0, 1, 2
"""A pixel's paint is final, or a draft to be refined, or unknown."""

TOO_SOFT = 0.6
"""Softness is log2 of how much paint has been enlarged since it was made, plus a little for each resampling."""

_RESAMPLING = 0.04
_ROW = 1024


@dataclass(frozen=True, eq=False)
class InpaintingInput:
    """`color` is the blockout wherever `state` is FREE."""

    color: Array
    state: Array
    softness: Array

    @staticmethod
    def empty(frame: Frame) -> "InpaintingInput":
        shape = frame.color.shape[:2]
        return InpaintingInput(frame.color.copy(), np.full(shape, UNKNOWN, np.uint8), np.zeros(shape, np.float32))

    def fill(self, color: Array, where: Array, state: int) -> None:
        cv2.copyTo(color, where.view(np.uint8), self.color)
        self.state[where] = state


def _sampled(image: Array, source_xy: Array, interpolation: int) -> Array:
    """The image at N x 2 positions. Most views are asked for few pixels, so no whole picture is resampled."""
    rows = np.zeros((-(-len(source_xy) // _ROW), _ROW, 2), np.float32)
    rows.reshape(-1, 2)[: len(source_xy)] = source_xy
    values = cv2.remap(image, rows, None, interpolation, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values).reshape(-1, *image.shape[2:])[: len(source_xy)]


def _added_softness(frame: Frame, keyframe: Keyframe, pixels: Array, source_xy: Array) -> Array:
    assert frame.camera and keyframe.camera and frame.depth_m is not None and keyframe.depth_m is not None
    if same_camera(frame.camera, keyframe.camera):
        return np.zeros(len(pixels), np.float32)
    growth = np.full(len(pixels), frame.camera.fx / keyframe.camera.fx, np.float32)
    if not frame.camera.orthographic:
        then, now = _sampled(keyframe.depth_m, source_xy, cv2.INTER_NEAREST), frame.depth_m.take(pixels)
        growth *= np.minimum(then, 1e6) / np.clip(now, 1e-3, 1e6)
    return np.asarray(np.log2(np.maximum(growth, 1)) + _RESAMPLING)


def from_history(frame: Frame, history: History, softness_of: Mapping[Keyframe, Array]) -> InpaintingInput:
    """The scenery that earlier views painted. The oldest are read first, as their paint is least resampled."""
    prior = InpaintingInput.empty(frame)
    if frame.depth_m is None or frame.camera is None:
        return prior
    todo = np.ones(frame.depth_m.shape, bool) if frame.instances is None else frame.instances == 0
    jumped = not history.recent or overlaps(frame, [history.recent[-1]])[0] < 0.5
    texels = cv2.cvtColor(frame.color, cv2.COLOR_RGB2RGBA)
    for keyframe in reversed(history.context(frame, jumped=jumped)):
        if keyframe.depth_m is None or keyframe.camera is None or not todo.any():
            continue
        positions, found = correspond(frame.depth_m, frame.camera, keyframe.depth_m, keyframe.camera, todo)
        if not len(pixels := np.flatnonzero(found)):
            continue
        source_xy = positions.reshape(-1, 2).take(pixels, axis=0)
        softness = _added_softness(frame, keyframe, pixels, source_xy)
        if keyframe in softness_of:
            softness += _sampled(softness_of[keyframe], source_xy, cv2.INTER_NEAREST)
        texels.reshape(-1, 4)[pixels, :3] = _sampled(keyframe.color, source_xy, cv2.INTER_CUBIC)
        prior.state.ravel()[pixels] = np.where(softness < TOO_SOFT, np.uint8(KEPT), np.uint8(DRAFT))
        prior.softness.ravel()[pixels] = softness
        todo &= prior.state != KEPT
    return replace(prior, color=np.asarray(cv2.cvtColor(texels, cv2.COLOR_RGBA2RGB)))
