"""What is known of a frame's paint before a model is asked: history, seen from the new camera."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from paintover.frame import Array, Frame
from paintover.history.keyframes import History, Keyframe, overlaps
from paintover.history.reproject import correspond, resample
from paintover.history.sheets import same_camera

KEPT, LOOSE, FREE = 0, 1, 2
"""A pixel's paint is final, or a draft to be refined, or unknown."""

WORN = 0.6
"""Wear counts the doublings by which paint has been enlarged since it was made, and a little for each resampling."""

_RESAMPLING = 0.04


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
        np.copyto(self.color, color, where=where[..., None])
        self.state[where] = state


def _nearest(image: Array, positions: Array) -> Array:
    return np.asarray(cv2.remap(image, positions, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))


def _added_wear(frame: Frame, keyframe: Keyframe, positions: Array) -> Array:
    assert frame.camera and keyframe.camera and frame.depth_m is not None and keyframe.depth_m is not None
    if same_camera(frame.camera, keyframe.camera):
        return np.zeros_like(frame.depth_m)
    growth = np.full_like(frame.depth_m, frame.camera.fx / keyframe.camera.fx)
    if not frame.camera.orthographic:
        growth *= np.minimum(_nearest(keyframe.depth_m, positions), 1e6) / np.clip(frame.depth_m, 1e-3, 1e6)
    return np.asarray(np.log2(np.maximum(growth, 1)) + _RESAMPLING)


def from_history(frame: Frame, history: History, wear_of: Mapping[Keyframe, Array]) -> Underpainting:
    """The scenery that earlier views painted. The oldest of them are asked first, as their paint is least worn."""
    under = Underpainting.bare(frame)
    if frame.depth_m is None or frame.camera is None:
        return under
    todo = np.ones(frame.depth_m.shape, bool) if frame.instances is None else frame.instances == 0
    jumped = not history.recent or overlaps(frame, [history.recent[-1]])[0] < 0.5
    for keyframe in reversed(history.context(frame, jumped=jumped)):
        if keyframe.depth_m is None or keyframe.camera is None or not todo.any():
            continue
        positions, found = correspond(frame.depth_m, frame.camera, keyframe.depth_m, keyframe.camera, todo)
        if not found.any():
            continue
        wear = _added_wear(frame, keyframe, positions)
        if keyframe in wear_of:
            wear += _nearest(wear_of[keyframe], positions)
        under.lay(resample(np.ascontiguousarray(keyframe.color), positions), found, LOOSE)
        sound = found & (wear < WORN)
        under.state[sound], under.wear[sound] = KEPT, wear[sound]
        todo &= ~sound
    return under
