"""Projections for a view. Local space is the world, measured from the camera, so that far levels do not shake.

A 24-bit depth buffer cannot span centimetres to kilometres, so a perspective view is drawn in two slices that each
have a share of it. Writing logarithmic depth would do too, but it turns off the early depth test.
"""

from dataclasses import dataclass, replace

import numpy as np

from paintover.core.frame import Array, Camera
from paintover.sandbox import gl
from paintover.sandbox.culling import side_planes

_NEAR_M, _SPLIT_M = 0.03, 6.0
_OVERLAP = 1.001
# Faces count as coinciding within this share of their distance, or in an orthographic view within this distance.
_TOLERANCE, _TOLERANCE_M = 1.5e-4, 1e-3


@dataclass(frozen=True, eq=False)
class Slice:
    """What is inside `planes`, of which the last is not one of the projection's own.

    `tolerant` is `clip_from_local` with everything a rounding error nearer.
    """

    clip_from_local: Array
    tolerant: Array
    planes: Array


def _clip_from_local(camera: Camera, size: tuple[int, int]) -> Array:
    turn = np.eye(4)
    turn[:3, :3] = camera.world_from_camera[:3, :3]
    return gl.clip_from_world(replace(camera, world_from_camera=turn), size)


def view_planes(camera: Camera, size: tuple[int, int]) -> Array:
    return side_planes(_clip_from_local(camera, size))


def slices_of(camera: Camera, size: tuple[int, int], farthest_m: float) -> list[Slice]:
    """Nearest first. Only an orthographic view has a far plane."""
    base, forward = _clip_from_local(camera, size), camera.world_from_camera[:3, 2]

    def sliced(slope: float, offset: float, tolerant_offset: float, side: float, border_m: float) -> Slice:
        clip, tolerant = base.copy(), base.copy()
        clip[2], tolerant[2] = (*slope * forward, offset), (*slope * forward, tolerant_offset)
        return Slice(clip, tolerant, np.vstack([side_planes(base), side * np.r_[forward, -border_m]]))

    if camera.orthographic:
        return [sliced(1.9 / farthest_m, -0.95, -0.95 - 2 * _TOLERANCE_M / farthest_m, 1, 0.0)]
    slope = _NEAR_M / (_SPLIT_M - _NEAR_M)
    return [
        sliced(slope, -slope * _SPLIT_M, -slope * _SPLIT_M * (1 + _TOLERANCE), -1, _SPLIT_M * _OVERLAP),
        sliced(1.0, -0.9 * _SPLIT_M, -0.9 * _SPLIT_M * (1 + _TOLERANCE), 1, _SPLIT_M / _OVERLAP),
    ]
