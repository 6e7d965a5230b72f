"""What is known of a frame's paint before a model is asked: history, seen from the new camera."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paintover.core.camera import same_camera
from paintover.core.frame import Array, Frame
from paintover.history.keyframes import History, Keyframe, overlaps
from paintover.history.reproject import correspond

KEPT, LOOSE, FREE = 0, 1, 2
"""A pixel's paint is final, or a draft to be refined, or unknown."""

WORN = 0.6
"""Wear counts the doublings by which paint has been enlarged since it was made, and a little for each resampling."""

_RESAMPLING = 0.04
_ROW, _BORDER = 1024, 2


@dataclass(frozen=True, eq=False)
class Underpainting:
    """`color` is the blockout wherever `state` is FREE."""

    color: Array
    state: Array
    wear: Array

    @staticmethod
    def bare(frame: Frame) -> "Underpainting":
        shape = frame.color.shape[:2]
        return Underpainting(frame.color.copy(), np.full(shape, FREE, np.uint8), np.zeros(shape, np.float32))

    def lay(self, color: Array, where: Array, state: int) -> None:
        cv2.copyTo(color, where.view(np.uint8), self.color)
        self.state[where] = state


def _sampled(image: Array, spots: Array, interpolation: int) -> Array:
    """The image at N x 2 positions. Most views are asked for few pixels, so no whole picture is resampled."""
    rows = np.zeros((-(-len(spots) // _ROW), _ROW, 2), np.float32)
    rows.reshape(-1, 2)[: len(spots)] = spots
    values = cv2.remap(image, rows, None, interpolation, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values).reshape(-1, *image.shape[2:])[: len(spots)]


def _added_wear(frame: Frame, keyframe: Keyframe, pixels: Array, spots: Array) -> Array:
    assert frame.camera and keyframe.camera and frame.depth_m is not None and keyframe.depth_m is not None
    if same_camera(frame.camera, keyframe.camera):
        return np.zeros(len(pixels), np.float32)
    growth = np.full(len(pixels), frame.camera.fx / keyframe.camera.fx, np.float32)
    if not frame.camera.orthographic:
        then, now = _sampled(keyframe.depth_m, spots, cv2.INTER_NEAREST), frame.depth_m.take(pixels)
        growth *= np.minimum(then, 1e6) / np.clip(now, 1e-3, 1e6)
    return np.asarray(np.log2(np.maximum(growth, 1)) + _RESAMPLING)


def from_history(frame: Frame, history: History, wear_of: Mapping[Keyframe, Array]) -> Underpainting:
    """The scenery that earlier views painted. The oldest of them are asked first, as their paint is least worn."""
    under = Underpainting.bare(frame)
    if frame.depth_m is None or frame.camera is None:
        return under
    todo = np.ones(frame.depth_m.shape, bool) if frame.instances is None else frame.instances == 0
    jumped = not history.recent or overlaps(frame, [history.recent[-1]])[0] < 0.5
    texels = cv2.cvtColor(frame.color, cv2.COLOR_RGB2RGBA)
    for keyframe in reversed(history.context(frame, jumped=jumped)):
        if keyframe.depth_m is None or keyframe.camera is None or not todo.any():
            continue
        positions, found = correspond(frame.depth_m, frame.camera, keyframe.depth_m, keyframe.camera, todo)
        if not len(pixels := np.flatnonzero(found)):
            continue
        spots = positions.reshape(-1, 2).take(pixels, axis=0)
        wear = _added_wear(frame, keyframe, pixels, spots)
        if keyframe in wear_of:
            wear += _sampled(wear_of[keyframe], spots, cv2.INTER_NEAREST)
        colors = _sampled(keyframe.texels, spots + _BORDER, cv2.INTER_CUBIC)
        texels.view(np.int32).ravel()[pixels] = colors.view(np.int32)[:, 0]
        under.state.ravel()[pixels] = np.where(wear < WORN, np.uint8(KEPT), np.uint8(LOOSE))
        under.wear.ravel()[pixels] = wear
        todo &= under.state != KEPT
    return replace(under, color=np.asarray(cv2.cvtColor(texels, cv2.COLOR_RGBA2RGB)))
