"""Finds a HUD: sharp shapes near the picture's edges, and a crosshair, that stay put while the scene moves.

Scenery or a character left unpainted is worse than a painted HUD, so whatever is in doubt is not one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from paintover.core.frame import Array

Box = tuple[slice, slice]

MIN_SAMPLES = 4
SAME_LEVELS = 24
_EDGE_LEVELS, _SHARP_LEVELS, _BOLD_LEVELS = 1.5, 48, 80
_USUALLY = 0.8
_GRID, _MIN_PX = (8, 6), 10
# As shares of the picture: where a followed character may be, and where an element's centre may not.
_MIDDLE_ROWS, _MIDDLE_COLUMNS = (0.3, 0.75), (0.3, 0.7)
_INNER_ROWS, _INNER_COLUMNS = (0.22, 0.84), (0.22, 0.78)
# As shares of its height.
_LETTER_GAP, _SURROUNDINGS, _PANEL, _CROSSHAIR, _STROKE, _THINNEST = 0.04, 0.05, 0.06, 0.08, 0.014, 0.03
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Element:
    """The arrays cover `box`. `ink` keeps its `color`, and `panel` is what the ink encloses, which may change."""

    box: Box
    color: Array
    ink: Array
    alpha: Array
    panel: Array
    contrast: float
    is_lettering: bool


def distance(a: Array, b: Array) -> Array:
    """The largest difference of any channel."""
    red, green, blue = cv2.split(cv2.absdiff(a, b))
    return np.asarray(cv2.max(cv2.max(red, green), blue))


def grown(mask: Array, by_px: int) -> Array:
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones((2 * by_px + 1,) * 2, np.uint8)) > 0)


def _energy(slope: Array) -> Array:
    """Over both directions and all channels, since red may be as bright as the grey beside it."""
    return np.asarray(cv2.transform(np.square(slope).sum(axis=0), np.full((1, 3), 1 / 3)))


def _edges(samples: Sequence[Array]) -> tuple[Array, Array]:
    """The edges that stay, and those that come and go. Each sample's contrast is evened out, so a fade moves none."""
    total, energy, usual = np.zeros((2, *samples[0].shape), np.float32), np.zeros(samples[0].shape[:2], np.float32), []
    for sample in samples:
        soft = cv2.GaussianBlur(sample.astype(np.float32), (0, 0), 0.8)
        slope = np.array([cv2.Sobel(soft, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))])
        usual.append(float(np.abs(slope).mean()) + 1e-3)
        slope /= usual[-1]
        total += slope
        energy += _energy(slope)
    coherence = _energy(total) / (len(samples) * energy + 1e-6)
    grain = np.quantile(energy * (1 - coherence), 0.1)  # It comes and goes too, but everywhere alike.
    is_edge = energy > max(len(samples) * (_EDGE_LEVELS / np.median(usual)) ** 2, 4 * grain)
    return is_edge & (coherence > _USUALLY), is_edge & (coherence < 0.6)


def _camera_moves(staying: Array, moving: Array) -> bool:
    """Under a still camera, actors move edges in a few places, and the scenery's stay."""
    stay, move = (cv2.resize(m.astype(np.float32), _GRID, interpolation=cv2.INTER_AREA) for m in (staying, moving))
    moved = (move > 0.01) & (move > 1.5 * stay)
    return bool(moved.mean() > 0.3 and moved.sum() > 1.5 * (~moved & (stay > 0.01)).sum())


def _widened(box: Box, by_px: int, shape: tuple[int, ...]) -> Box:
    rows, columns = (slice(max(s.start - by_px, 0), min(s.stop + by_px, n)) for s, n in zip(box, shape, strict=False))
    return rows, columns


def _element(box: Box, outline: Array, usual: Array, steady: Array, height: int) -> Element | None:
    """What differs from the scene behind it, within an outline."""
    hull = cv2.convexHull(cv2.findNonZero(outline.view(np.uint8)))  # It has gaps where the scene is of its colour.
    area = grown(cv2.fillConvexPoly(np.zeros(outline.shape, np.uint8), hull, 1), 1)
    contrast = distance(usual, cv2.inpaint(usual, grown(area, 1).view(np.uint8), 2, cv2.INPAINT_TELEA)) * area
    share = contrast / np.maximum(cv2.dilate(contrast, _SQUARE, iterations=2), _SHARP_LEVELS)
    ink = steady & (share > 0.5)
    if ink.sum() < _MIN_PX:
        return None
    strength, main = float(np.quantile(contrast[ink], 0.75)), np.median(usual[ink], axis=0).astype(np.uint8)
    # Scenery that has hardly moved may touch it.
    ink &= (contrast > strength / 2) | (distance(usual, np.full_like(usual, main)) < SAME_LEVELS)
    holes, count = ndimage.label(ndimage.binary_fill_holes(ink) & ~ink)
    sizes = np.bincount(holes.ravel(), minlength=count + 1)
    is_solid = ndimage.binary_erosion(ink, iterations=max(2, round(_PANEL * height / 4))).any()
    panel = (holes > 0) & (is_solid | (sizes > (_PANEL * height) ** 2))[holes]
    alpha = np.where(panel | ndimage.binary_erosion(ink | panel), 1, (2 * share - 0.4).clip(0, 1) * grown(ink, 1))
    return Element(box, usual, ink, alpha.astype(np.float32), panel, strength, not is_solid and _is_line(ink))


def _is_line(ink: Array) -> bool:
    """Three or more marks of one height, side by side."""
    marks = [rows for rows, _ in ndimage.find_objects(ndimage.label(ink, _SQUARE)[0]) if rows.stop - rows.start >= 5]
    ends = np.array([(rows.start, rows.stop) for rows in marks]).reshape(-1, 2)
    return any((np.abs(ends - one).max(axis=1) <= 1).sum() >= 3 for one in ends)


def _is_crosshair(element: Element, shape: tuple[int, ...]) -> bool:
    """Small, thin, dead centre, and not upright as a figure is. The scene there may well stand still."""
    left, top, width, height = cv2.boundingRect(element.ink.view(np.uint8))
    off = element.box[0].start + top + (height - shape[0]) / 2, element.box[1].start + left + (width - shape[1]) / 2
    stroke = np.ones((max(3, round(_STROKE * shape[0])) + 1,) * 2, bool)
    return bool(
        np.abs(off).max() <= max(1, 0.005 * shape[0])
        and height - 1 <= width < _CROSSHAIR * shape[0]
        and element.contrast >= _BOLD_LEVELS
        and not ndimage.binary_erosion(element.ink | element.panel, stroke).any()
    )


def _is_placed_as_hud(element: Element, shape: tuple[int, ...]) -> bool:
    rows, columns = np.nonzero(element.ink)
    places = [(at + side.start + 0.5) / n for at, side, n in zip((rows, columns), element.box, shape, strict=False)]
    (top, bottom), (left, right) = ((place.min(), place.max()) for place in places)
    y, x = (top + bottom) / 2, (left + right) / 2
    is_cut_off = min(rows.min(), columns.min()) == 0 or element.ink[-1].any() or element.ink[:, -1].any()
    in_middle = (
        top < _MIDDLE_ROWS[1] and bottom > _MIDDLE_ROWS[0] and left < _MIDDLE_COLUMNS[1] and right > _MIDDLE_COLUMNS[0]
    )
    is_inner = _INNER_ROWS[0] < y < _INNER_ROWS[1] and _INNER_COLUMNS[0] < x < _INNER_COLUMNS[1]
    # A rail that the camera travels along is cut off by the picture's edge, and so is a weapon in hand.
    return not (is_cut_off or in_middle or is_inner)


def _floats_over_scene(element: Element, staying: Array, moving: Array, height: int) -> bool:
    """Far scenery stays put too, but so does what is around it. Before a blank sky, a moon must not pass for a HUD."""
    shape = element.ink | element.panel
    around = grown(shape, round(_SURROUNDINGS * height) + 3) & ~grown(shape, 3)
    stay, move = staying[around].mean(), moving[around].mean()
    if _is_drawn(element):
        return bool(stay < max(0.02, move / 2))
    # An edge that slides along itself stays put too, but it is a sliver, and only one side of something.
    rim = shape & grown(~shape, 1)
    is_whole = min(cv2.minAreaRect(cv2.findNonZero(shape.view(np.uint8)))[1]) > _THINNEST * height
    return bool(is_whole and element.contrast >= _BOLD_LEVELS and staying[rim].mean() > 0.9 and move > 0.15 + 4 * stay)


def _is_drawn(element: Element) -> bool:
    """Lettering, or a rectangle that is square with the picture."""
    shape = (element.ink | element.panel).view(np.uint8)
    _, _, width, height = cv2.boundingRect(shape)
    is_rectangle = min(width, height) >= 4 and width * height >= 100 and shape.sum() > 0.9 * width * height
    return bool(is_rectangle or (element.is_lettering and element.contrast >= _BOLD_LEVELS))


def _outlines(sharp: Array, height: int) -> Iterator[tuple[Box, Array]]:
    """Edges that are no farther apart than words go together."""
    gap = np.ones((3, 2 * round(_LETTER_GAP * height / 2) + 1), np.uint8)
    labels, _ = ndimage.label(ndimage.binary_fill_holes(cv2.dilate(sharp.view(np.uint8), gap)))
    for label, tight in enumerate(ndimage.find_objects(labels), 1):
        box = _widened(tight, round(_SURROUNDINGS * height) + 3, sharp.shape)
        if (outline := sharp[box] & (labels[box] == label)).sum() >= _MIN_PX:
            yield box, outline


def find_hud(samples: Sequence[Array]) -> list[Element]:
    """From frames of one video, the further apart the better."""
    if len(samples) < MIN_SAMPLES:
        return []
    staying, moving = _edges(samples)
    if not _camera_moves(staying, moving):
        return []
    usual = np.partition(samples, len(samples) // 2, axis=0)[len(samples) // 2]
    steady = np.mean([distance(sample, usual) <= SAME_LEVELS for sample in samples], axis=0) >= _USUALLY
    sharp = distance(cv2.dilate(usual, _SQUARE), cv2.erode(usual, _SQUARE)) >= _SHARP_LEVELS
    height, found = len(usual), []
    for box, outline in _outlines(sharp & steady & ~moving, height):
        element = _element(box, outline, usual[box].copy(), steady[box], height)
        if element is None:
            continue
        if _is_crosshair(element, usual.shape) or (
            _is_placed_as_hud(element, usual.shape) and _floats_over_scene(element, staying[box], moving[box], height)
        ):
            found.append(element)
    return found
