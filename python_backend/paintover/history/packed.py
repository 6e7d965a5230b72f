"""A keyframe packed for live mode's shader, so that a pixel is two reads. It holds paint, or an incoming frame."""

import math
import secrets
import time
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from paintover.core.camera import pixel_from_world, same_camera, world_from_pixel
from paintover.core.frame import Array, Camera
from paintover.core.kernels import brief
from paintover.core.simd import LANES
from paintover.history.keyframes import Keyframe

SKY_M = float(1 << 20)

# The low bits of a depth are its marks. Detail is how much of the painter's own resolution survives in a texel.
# Transient paint lies where an entity or its shadow was: it may be shown for now, but is never remembered.
# Fringe lies just behind a silhouette and holds some of its colour, so it is used only behind one.
CLASS_BITS, DETAIL_SHIFT, FULL_DETAIL, FRINGE, TRANSIENT, MARKS = 15, 4, 7, 128, 256, 511
PINNED_COLUMN = 19
_GENTLE_STEP = 1 << 19  # About 5% of a depth, in its bits.


def new_name(order: int | None = None) -> str:
    """Unique, and sorted by `order`, which is the time unless it is given."""
    return f"{time.time_ns() if order is None else order:016x}{secrets.token_hex(8)}"


def _padded_shape(size: tuple[int, int]) -> tuple[int, int]:
    """With a border of one pixel around rows of whole vectors."""
    return size[1] + 2, -(-size[0] // LANES) * LANES + 2


@dataclass(frozen=True, eq=False)
class PackedKeyframe:
    """`depths` (int32) holds float bits and marks, or 0 where there is no paint. `texels` holds colour, then the
    blockout's luma. Both come from `blank`, and are not written to once the keyframe has been shared.
    """

    depths: Array
    texels: Array
    camera: Camera
    size: tuple[int, int]
    index: int = 0
    pinned: bool = False
    name: str = field(default_factory=new_name)

    @staticmethod
    def blank(camera: Camera, size: tuple[int, int], index: int = 0) -> "PackedKeyframe":
        """Unfilled planes."""
        shape = _padded_shape(size)
        return PackedKeyframe(np.empty(shape, np.int32), np.empty((*shape, 4), np.uint8), camera, size, index)

    @staticmethod
    def bytes_for(size: tuple[int, int]) -> int:
        return 8 * math.prod(_padded_shape(size))

    @staticmethod
    def of(depths: Array, texels: Array, camera: Camera, index: int = 0) -> "PackedKeyframe":
        keyframe = PackedKeyframe.blank(camera, (depths.shape[1], depths.shape[0]), index)
        keyframe.inner_depths[:], keyframe.inner_texels[:] = depths, texels
        keyframe.seal()
        return keyframe

    @property
    def inner_depths(self) -> Array:
        return self.depths[1:-1, 1 : 1 + self.size[0]]

    @property
    def inner_texels(self) -> Array:
        return self.texels[1:-1, 1 : 1 + self.size[0]]

    @cached_property
    def words(self) -> Array:
        """The texels, one int32 each."""
        return self.texels.view(np.int32)[..., 0]

    @property
    def inner_words(self) -> Array:
        return self.words[1:-1, 1 : 1 + self.size[0]]

    @property
    def depth_m(self) -> Array:
        return np.asarray((self.inner_depths & ~MARKS).view(np.float32))

    @property
    def nbytes(self) -> int:
        return int(self.depths.nbytes + self.texels.nbytes)

    @cached_property
    def projection(self) -> Array:
        return pixel_from_world(self.camera)

    @cached_property
    def homogeneous(self) -> Array:
        """From the world to (column x w, row x w, depth, w)."""
        return self.projection[[0, 1, 2, 3 if self.camera.orthographic else 2]]

    @cached_property
    def unprojection(self) -> Array:
        return world_from_pixel(self.camera)

    @cached_property
    def shader_row(self) -> Array:
        """`homogeneous` row by row, then the width, the height, the pitch, and at `PINNED_COLUMN` its pin."""
        return np.array([*self.homogeneous.flat, *self.size, self.depths.shape[1], self.pinned])

    @cached_property
    def addresses(self) -> tuple[int, int]:
        return self.depths.ctypes.data, self.texels.ctypes.data

    def seal(self) -> None:
        """Repeat the edge pixels into the border."""
        _seal(self.depths, self.words, self.size[0])

    def without(self, erased: Array) -> "PackedKeyframe":
        """A new keyframe of the same age, with no trace of the pixels marked."""
        name = new_name(int(self.name[:16], 16))
        keyframe = replace(self, depths=self.depths.copy(), texels=self.texels.copy(), name=name)
        keyframe.inner_depths[erased] = keyframe.inner_words[erased] = 0
        keyframe.seal()
        return keyframe

    def same_view(self, other: "PackedKeyframe") -> bool:
        """Whether the two pixel grids coincide, to a small part of a pixel."""
        if self.size != other.size or self.camera.orthographic != other.camera.orthographic:
            return False
        return same_camera(self.camera, other.camera)

    def as_context(self) -> Keyframe:
        """The lasting part, as a renderer reads it."""
        depths = self.inner_depths
        depth_m = np.where(depths & (TRANSIENT | FRINGE), 0, depths & ~MARKS).view(np.float32)
        depth_m[depth_m >= SKY_M] = np.inf
        return Keyframe(self.index, cv2.cvtColor(self.inner_texels, cv2.COLOR_RGBA2RGB), depth_m, self.camera)


@brief
def _seal(depths: Array, words: Array, width: int) -> None:
    for plane in (depths, words):
        for y in range(1, len(plane) - 1):
            plane[y, 0] = plane[y, 1]
            for x in range(width + 1, plane.shape[1]):
                plane[y, x] = plane[y, width]
        for x in range(plane.shape[1]):
            plane[0, x], plane[-1, x] = plane[1, x], plane[-2, x]
    # Below the last row a floor goes on sloping, or that row would be taken for a wall.
    for x in range(depths.shape[1]):
        step = (depths[-2, x] & ~MARKS) - (depths[-3, x] & ~MARKS)
        depths[-1, x] += step if abs(step) < _GENTLE_STEP else 0
