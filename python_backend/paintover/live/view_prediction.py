"""Guesses the frame that a walking camera will see when its paint arrives.

Paint made where the camera was is magnified by the time it is shown, most of all on the floor ahead. Surfaces that
are in view now can be moved to where they will be, and painted at that size.
"""

from dataclasses import replace

import cv2
import numpy as np

from paintover.core.camera import lens_of
from paintover.core.frame import Array, Class, Frame
from paintover.core.kernels import f32, inline, kernel
from paintover.history.packed import SKY_M, PackedKeyframe
from paintover.live.entity_boxes import Boxes

_LEAST_GAIN = 1.35  # The magnification of near surfaces below which the present frame's paint will do.
_NEAREST_M, _MOST_SPLAT = 0.3, 24


def worthwhile(frame: Frame, travel_m: Array) -> Array | None:
    """The travel, cut short of what is in the way, or None if the view will not grow much."""
    if frame.depth_m is None or frame.camera is None or frame.camera.orthographic:
        return None
    step, forward_m = max(1, min(frame.size) // 24), float(travel_m @ frame.camera.world_from_camera[:3, 2])
    depth = np.minimum(frame.depth_m[::step, ::step], SKY_M)
    scenery = np.ones(depth.shape, bool) if frame.instances is None else frame.instances[::step, ::step] == 0
    if forward_m <= 0 or not scenery.any():
        return None
    near_m, far_m = np.percentile(depth[scenery], (15, 75))
    allowed_m = min(forward_m, 0.7 * far_m)
    return travel_m * allowed_m / forward_m if near_m > _LEAST_GAIN * (near_m - allowed_m) else None


def predicted(frame: Frame, travel_m: Array) -> Frame:
    """The scenery from further along. Its pass-through mask marks what cannot be known, and where entities were."""
    assert frame.depth_m is not None and frame.camera is not None
    pose, lens = frame.camera.world_from_camera.copy(), lens_of(frame.camera)
    shift = (travel_m @ pose[:3, :3]).astype(np.float32)
    pose[:3, 3] += travel_m
    unusable = Boxes(frame.entities, PackedKeyframe.blank(frame.camera, frame.size)).shadows(
        frame.depth_m, frame.sun_direction
    )
    for mask in (frame.instances, frame.passthrough):
        if mask is not None:
            unusable |= mask > 0
    solid = np.ones(unusable.shape, bool) if frame.instances is None else frame.instances == 0
    inverse = cv2.copyMakeBorder(1 / np.minimum(frame.depth_m, np.float32(SKY_M)), 1, 1, 1, 1, cv2.BORDER_REFLECT)
    moved, sources = np.zeros(solid.shape, np.float32), np.zeros((*solid.shape, 2), np.float32)
    _splat(inverse, solid, lens, shift, moved, sources)
    unknown = moved == 0
    _close(moved, sources)

    def carried(image: Array, how: int = cv2.INTER_NEAREST) -> Array:
        return np.asarray(cv2.remap(image, sources, None, how, borderMode=cv2.BORDER_REPLICATE))

    sky = moved <= 2 / SKY_M
    classes = None if frame.classes is None else np.where(sky, np.uint8(Class.SKY), carried(frame.classes))
    return Frame(
        frame.index, frame.time_s, carried(frame.color, cv2.INTER_LINEAR),
        np.where(sky, np.float32(np.inf), 1 / np.maximum(moved, np.float32(1 / SKY_M))), classes,
        instances=None if frame.instances is None else np.zeros_like(frame.instances),
        camera=replace(frame.camera, world_from_camera=pose), sun_direction=frame.sun_direction, level=frame.level,
        passthrough=(unknown | (carried(unusable.view(np.uint8)) > 0)) * np.uint8(255),
        parts=None if frame.parts is None else np.where(sky, np.uint16(0), carried(frame.parts)),
        part_names=frame.part_names, player_input=frame.player_input, instructions=frame.instructions,
    )  # fmt: skip


@inline
def _gentler(before: float, after: float) -> float:
    return before if abs(before) < abs(after) else after


@kernel
def _splat(inverse: Array, solid: Array, lens: Array, shift: Array, moved: Array, sources: Array) -> None:
    """Draw each pixel as a patch of its own plane. `moved` takes inverse depth, and `sources` the old positions."""
    (height, width), fx, fy, cx, cy = solid.shape, lens[0], lens[1], lens[2] - f32(0.5), lens[3] - f32(0.5)
    for y in range(height):
        for x in range(width):
            q, across, down = inverse[y + 1, x + 1], f32(x) - cx, f32(y) - cy
            qx = _gentler(q - inverse[y + 1, x], inverse[y + 1, x + 2] - q)
            qy = _gentler(q - inverse[y, x + 1], inverse[y + 2, x + 1] - q)
            base = q - qx * across - qy * down
            facing = f32(1) - (qx * fx * shift[0] + qy * fy * shift[1] + base * shift[2])
            if not solid[y, x] or facing < 0.02 or q * (shift[2] + f32(_NEAREST_M)) > 1:
                continue
            grown = f32(1) / (f32(1) - q * shift[2])
            u, v = (across - fx * shift[0] * q) * grown, (down - fy * shift[1] * q) * grown
            slide_u, slide_v = u * shift[2] - fx * shift[0], v * shift[2] - fy * shift[1]
            wide = min(f32(0.52) * grown * (abs(f32(1) + slide_u * qx) + abs(slide_u * qy)), f32(_MOST_SPLAT))
            tall = min(f32(0.52) * grown * (abs(f32(1) + slide_v * qy) + abs(slide_v * qx)), f32(_MOST_SPLAT))
            for row in range(max(0, int(np.ceil(v + cy - tall))), min(height, int(np.floor(v + cy + tall)) + 1)):
                for column in range(max(0, int(np.ceil(u + cx - wide))), min(width, int(np.floor(u + cx + wide)) + 1)):
                    a, b = f32(column) - cx, f32(row) - cy
                    near = (qx * a + qy * b + base) / facing
                    back = f32(1) / (f32(1) + near * shift[2])
                    old_x, old_y = (a + fx * shift[0] * near) * back + cx, (b + fy * shift[1] * near) * back + cy
                    if near > moved[row, column] and abs(old_x - f32(x)) < 0.6 and abs(old_y - f32(y)) < 0.6:
                        moved[row, column], sources[row, column, 0], sources[row, column, 1] = near, old_x, old_y


@kernel
def _close(moved: Array, sources: Array) -> None:
    """Give each gap in a row the farther of its ends, since a gap is what something nearer had hidden."""
    height, width = moved.shape
    for y in range(height):
        x = 0
        while x < width:
            start = x
            while x < width and moved[y, x] == 0:
                x += 1
            if x > start and (start > 0 or x < width):
                end = x if start == 0 or (x < width and moved[y, x] < moved[y, start - 1]) else start - 1
                for at in range(start, x):
                    moved[y, at], sources[y, at, 0], sources[y, at, 1] = (
                        moved[y, end],
                        sources[y, end, 0],
                        sources[y, end, 1],
                    )
            x += 1
