"""A coarse grid of a view's depths. It is enough to tell whether two views show the same geometry."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from paintover.core.camera import project, to_camera, to_world, unproject_image
from paintover.core.frame import Array, Camera
from paintover.history.packed import MARKS, SKY_M, PackedKeyframe

_ACROSS = 48
_MIN_EVIDENCE = 8  # In probes. A few disagree at any silhouette.


def sampled(image: Array, step: int) -> Array:
    """The pixels that a shader with this step takes."""
    rows, columns = (np.minimum(np.arange(max(1, n // step)) * step + step // 2, n - 1) for n in image.shape[:2])
    return np.asarray(image[rows][:, columns])


def probe_step(size: tuple[int, int]) -> int:
    return max(1, max(size) // _ACROSS)


def painted_probes(keyframe: PackedKeyframe) -> Array:
    """The probes that are near any of its paint, so that even a sliver has some."""
    reach = np.ones((3 * probe_step(keyframe.size) | 1,) * 2, np.uint8)
    return sampled(cv2.dilate((keyframe.inner_depths > 0).view(np.uint8), reach), probe_step(keyframe.size))


@dataclass(frozen=True, eq=False)
class Probes:
    """`depth_m` is 0 where it is unknown, and `camera` is the grid's own."""

    depth_m: Array
    camera: Camera

    @staticmethod
    def of(keyframe: PackedKeyframe) -> "Probes":
        step, camera = probe_step(keyframe.size), keyframe.camera
        cx, cy = ((centre - step // 2 - 0.5) / step + 0.5 for centre in (camera.cx, camera.cy))
        depth_m = np.ascontiguousarray(sampled(keyframe.inner_depths, step) & ~MARKS).view(np.float32)
        return Probes(depth_m, replace(camera, fx=camera.fx / step, fy=camera.fy / step, cx=cx, cy=cy))

    @cached_property
    def solid(self) -> Array:
        return np.asarray((self.depth_m > 0) & (self.depth_m < SKY_M))

    @cached_property
    def points(self) -> Array:
        """Rows x columns x 3, in the world."""
        return to_world(self.camera, unproject_image(self.camera, self.depth_m))

    @cached_property
    def raised(self) -> Array:
        """Not part of a level floor, which most levels have at the same height."""
        steps = np.abs(np.diff(self.points[..., 1], axis=0)) > 0.02
        return np.asarray(self.solid & np.pad(steps, ((1, 0), (0, 0))) & np.pad(steps, ((0, 1), (0, 0))))

    def seen_by(self, other: "Probes") -> tuple[Array, Array]:
        """Masks of this grid: where the other view has a surface in the same place, and where it sees empty space."""
        local, (height, width) = to_camera(other.camera, self.points), other.depth_m.shape
        (u, v), z = np.moveaxis(project(other.camera, local) - 0.5, -1, 0), local[..., 2]
        inside = self.solid & (z > 0) & (u > -0.01) & (u < width - 0.99) & (v > -0.01) & (v < height - 0.99)
        same, empty = np.zeros_like(inside), np.zeros_like(inside)
        u, v, z = u[inside].clip(0, width - 1), v[inside].clip(0, height - 1), z[inside]
        left, top, across, down = u.astype(int), v.astype(int), u % 1, v % 1
        right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
        taps = other.depth_m[[top, top, bottom, bottom], [left, right, left, right]]
        weights = np.array([(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across])
        # Across a plane it is inverse depth that is linear.
        depth_m = 1 / (weights / np.maximum(taps, 1e-6)).sum(axis=0)
        same[inside] = np.abs(depth_m - z) < 0.02 + 0.015 * z
        empty[inside] = z < 0.9 * taps.min(axis=0) - 0.1
        return same, empty


@dataclass
class Evidence:
    """Counts of probes, for and against two sets of views being of one level. A floor is no evidence for it."""

    agreeing: int = 0
    conflicting: int = 0
    raised: int = 0
    floors_coincide: bool = False

    def add(self, a: Probes, b: Probes) -> None:
        for first, second in ((a, b), (b, a)):
            same, empty = first.seen_by(second)
            self.agreeing += int((same & first.raised).sum())
            self.conflicting += int(empty.sum())
            self.raised += int(first.raised.sum())
            self.floors_coincide |= bool(same.sum() > 0.5 * first.solid.sum())

    @property
    def same(self) -> bool:
        if not self.raised:  # Nobody has seen anything but a floor.
            return self.floors_coincide and not self.conflicting
        return self.agreeing >= max(_MIN_EVIDENCE, self.conflicting)

    @property
    def settled(self) -> bool:
        return self.agreeing >= max(8 * _MIN_EVIDENCE, 2 * self.conflicting)

    @property
    def different(self) -> bool:
        """An edited level keeps some of its walls."""
        return self.conflicting >= _MIN_EVIDENCE and self.agreeing < 0.2 * self.conflicting
