"""The checks that every frame pays for, compiled. A client has no use for them, and does not import this."""

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import brief, f32, kernel

POSE_FAULTS = (
    "its last row is not 0, 0, 0, 1. Send it row by row.",
    "it scales or shears. Send rotation and position only.",
    "it mirrors. Declare the sender's axes in the hello's conventions.",
)

_HALF_MAX = 65504.0
_INFINITY_BITS, _NEAREST_BITS = np.array([np.inf, 1e-6], np.float32).view(np.int32).tolist()


@brief
def convert_poses(poses: Array, world: Array, local: Array, origin: Array, unit_m: float) -> tuple[int, int]:
    """Bring N x 4 x 4 poses to our axes and metres, in place. Returns the first faulty one and its fault, or -1."""
    sent = np.empty((4, 4))
    for n in range(len(poses)):
        p = poses[n]
        for i in range(4):
            for j in range(4):
                sent[i, j] = p[i, j]
        for i in range(3):
            p[i, 0] = p[i, 1] = p[i, 2] = p[i, 3] = 0.0
            for k in range(3):
                p[i, 3] += world[i, k] * (sent[k, 3] + origin[k]) * unit_m
                for j in range(3):
                    p[i, j] += world[i, k] * (
                        sent[k, 0] * local[j, 0] + sent[k, 1] * local[j, 1] + sent[k, 2] * local[j, 2]
                    )
        if max(abs(p[3, 0]), abs(p[3, 1]), abs(p[3, 2]), abs(p[3, 3] - 1)) > 1e-4:
            return n, 0
        volume = 0.0
        for i in range(3):
            for j in range(3):
                if abs(p[i, 0] * p[j, 0] + p[i, 1] * p[j, 1] + p[i, 2] * p[j, 2] - (i == j)) > 0.02:
                    return n, 1
            j, k = (i + 1) % 3, (i + 2) % 3
            volume += p[0, i] * (p[1, j] * p[2, k] - p[1, k] * p[2, j])
        if volume < 0:
            return n, 2
    return -1, -1


@kernel
def is_plain_depth(bits: Array) -> bool:
    """Whether flat float32 depths, as int32, are all distances or infinite. Positive floats sort as their bits do."""
    least, most, marked = np.int32(_INFINITY_BITS), np.int32(0), False
    half_max = np.float32(_HALF_MAX).view(np.int32)
    for i in range(len(bits)):
        least, most, marked = min(least, bits[i]), max(most, bits[i]), marked | (bits[i] == half_max)
    return bool(least >= _NEAREST_BITS and most <= _INFINITY_BITS and not marked)


@kernel
def in_metres(depth: Array, unit_m: float, sky_from: float, sky_at: float, out: Array) -> bool:
    """Scale flat depths, and make the sky infinite. Returns whether each is then a distance or infinite."""
    unit, far, marker, sound = f32(unit_m), f32(sky_from), f32(sky_at), True
    for i in range(len(depth)):
        sky = (depth[i] >= far) | (depth[i] == marker) | (depth[i] == f32(_HALF_MAX))
        out[i] = f32(np.inf) if sky else depth[i] * unit
        sound &= out[i] >= f32(1e-6)
    return sound
