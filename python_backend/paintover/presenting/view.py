"""A frame as the presenter needs it: the scenery with its entities lifted out, and where each of those shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from paintover.frame import Array, Class, Entity, Frame
from paintover.history.sheets import CLASS_BITS, DETAIL_SHIFT, FULL_DETAIL, MARKS, SKY_M, Sheet
from paintover.kernels import f32, inline, kernel
from paintover.presenting.bands import in_bands
from paintover.presenting.boxes import Boxes

_SKY_BITS, _SKY_CLASS = int(np.float32(SKY_M).view(np.int32)), int(Class.SKY)
_DETAILED = FULL_DETAIL << DETAIL_SHIFT


@dataclass(frozen=True, eq=False)
class View:
    """`scenery` holds the blockout, with a guess at what is behind each proxy. `entities` are those in sight, and
    `spans` has a row for each: left, top, right and bottom of its pixels in `ids`, and how many those are.
    """

    frame: Frame
    scenery: Sheet
    color: Array
    depth_m: Array
    ids: Array
    entities: Sequence[Entity]
    spans: Array


def has_geometry(frame: Frame) -> bool:
    return frame.depth_m is not None and frame.camera is not None


def _plain(image: Array, dtype: type) -> Array:
    """One layout, so that each kernel is compiled once."""
    return np.require(image, dtype, ("C", "W"))


def view_of(frame: Frame, *, lift_entities: bool = True, urgent: bool = False) -> View:
    assert frame.depth_m is not None and frame.camera is not None
    depth, color = _plain(frame.depth_m, np.float32), _plain(frame.color, np.uint8)
    classes = np.zeros(depth.shape, np.uint8) if frame.classes is None else _plain(frame.classes, np.uint8)
    scenery = Sheet.blank(frame.camera, frame.size, frame.index)
    planes = color.reshape(len(color), -1), depth.view(np.int32), classes, scenery.depths, scenery.words
    in_bands(partial(_pack, *planes), len(depth), depth.shape[1] // 4 if urgent else 0)
    entities = sorted(frame.entities, key=lambda entity: entity.id) if lift_entities else []
    spans, known = np.zeros((len(entities), 5), np.int64), np.array([e.id for e in entities], np.uint32)

    def lifted(ids: Array) -> bool:
        return bool(entities) and _lift(
            ids, known, spans, scenery.depths, scenery.depths.view(np.float32), scenery.texels
        )

    ids = None if frame.instances is None else _plain(frame.instances, np.uint32)
    if ids is None or (entities and not lifted(ids)):
        ids = Boxes(entities, scenery).ids(depth)
        lifted(ids)
    if not lift_entities:
        scenery.inner_depths[classes >= Class.CHARACTER] &= ~CLASS_BITS
    scenery.seal()
    seen = np.flatnonzero(spans[:, 4])
    return View(frame, scenery, color, depth, ids, [entities[i] for i in seen], spans[seen])


@kernel
def _pack(color: Array, depth: Array, classes: Array, depths: Array, words: Array, top: int, bottom: int) -> None:
    for y in range(top, bottom):
        rgb, bits, labels, out_depths, out_words = color[y], depth[y], classes[y], depths[y + 1, 1:], words[y + 1, 1:]
        for x in range(len(bits)):
            sky = bits[x] >= _SKY_BITS or labels[x] == _SKY_CLASS
            packed = _SKY_BITS | _SKY_CLASS if sky else (bits[x] & ~MARKS) | (labels[x] & CLASS_BITS)
            out_depths[x] = np.int32(packed) | np.int32(_DETAILED)
        for x in range(len(bits)):
            red, green, blue = np.int32(rgb[3 * x]), np.int32(rgb[3 * x + 1]), np.int32(rgb[3 * x + 2])
            out_words[x] = np.int32(red | green << 8 | blue << 16 | (red + 2 * green + blue + 2) >> 2 << 24)


@inline
def slot_of(known: Array, wanted: int) -> int:
    """Where an id is among sorted ones, or -1."""
    low, high = 0, len(known) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if known[middle] < wanted else (low, middle)
    return low if known[low] == wanted else -1


@kernel
def _lift(ids: Array, known: Array, spans: Array, depths: Array, metres: Array, texels: Array) -> bool:
    """Measure each known entity's pixels, and bridge each run of them with the scenery at its two ends.

    Returns whether any pixel has an id.
    """
    (height, width), any_marked = ids.shape, False
    spans[:, 0], spans[:, 1] = width, height
    for y in range(height):
        row, marked = ids[y], np.uint32(0)
        for x in range(width):
            marked |= row[x]
        x, any_marked = 0 if marked else width, any_marked or bool(marked)
        while x < width:
            while x < width and not row[x]:
                x += 1
            start = x
            while x < width and row[x]:
                first, slot = x, slot_of(known, row[x])
                while x < width and row[x] == row[first]:
                    x += 1
                if slot < 0:
                    if first > start:
                        _bridge(depths[y + 1], metres[y + 1], texels[y + 1], row, start, first)
                    start = x
                    continue
                span = spans[slot]
                span[0], span[1], span[2], span[3] = min(span[0], first), min(span[1], y), max(span[2], x), y + 1
                span[4] += x - first
            if x > start:
                _bridge(depths[y + 1], metres[y + 1], texels[y + 1], row, start, x)
    return any_marked


@inline
def _bridge(depths: Array, metres: Array, texels: Array, ids: Array, start: int, end: int) -> None:
    """Rows of a sheet are one longer at the front than `ids`."""
    # Colour may be anti-aliased where ids are not, so the pixel next to a proxy is passed over.
    left = start - 1 if start > 1 and not ids[start - 2] else start
    right = end + 2 if end + 1 < len(ids) and not ids[end + 1] else end + 1
    # Something in front of the proxy says nothing about what is behind it.
    no_left = start == 0 or metres[left] < f32(0.9) * metres[start + 1]
    no_right = end == len(ids) or metres[right] < f32(0.9) * metres[end]
    if start == 0 and end == len(ids):
        return
    if start == 0 or (no_left and not no_right):
        left = right
    elif end == len(ids) or (no_right and not no_left):
        right = left
    a, b = f32(1) / metres[left], f32(1) / metres[right]
    marks = depths[left] & MARKS
    joined = marks == depths[right] & MARKS and abs(a - b) < f32(0.25) * max(a, b) and depths[left] < _SKY_BITS
    for x in range(start + 1, end + 1):
        share = f32(x - left) / f32(right - left) if right > left else f32(0)
        if joined:
            metres[x] = f32(1) / (a + (b - a) * share)
            depths[x] = depths[x] & ~MARKS | marks
        else:
            share = f32(share > 0.5)
            depths[x] = depths[right if share else left]
        for c in range(4):
            texels[x, c] = np.uint8(f32(texels[left, c]) * (f32(1) - share) + f32(texels[right, c]) * share + f32(0.5))
