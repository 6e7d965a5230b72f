"""Finds the patches of one picture that may be characters' proxies, by colour, shape and the network's labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paintover.core.frame import PROXY_COLORS, Array

MIN_CHROMA, _MIN_PIXELS, _MAX_PATCHES_PER_HUE, _MARGIN_PX = 28, 14, 128, 3
_TINY_SHARE = 0.012
"""Of the picture's width. The network, which sees few pixels, can miss a proxy that is thinner."""
_HUES = cv2.cvtColor(np.array([list(PROXY_COLORS.values())], np.float32), cv2.COLOR_RGB2HSV)[0, :, 0]
_GAIN_OF_BRIGHTNESS = (64 * np.clip(80 / np.arange(1, 257), 1, 3)).astype(np.uint8)
_SQUARE = np.ones((3, 3), np.uint8)

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Blob:
    """`top` is its upper tip, `down` its axis, and `mask` covers `window` of the frame.

    `solidity` is its share of its convex hull. It is `flat` if unshaded, as letters and panels are. `chance` is the
    network's, of its being an actor.
    """

    window: Window
    mask: Array
    color: str
    top: Array
    down: Array
    width: float
    length: float
    solidity: float
    flat: bool
    chance: float = 0.0
    is_character: bool = False

    @property
    def is_upright(self) -> bool:
        return self.width >= 3 and 0.8 < self.length / self.width < 4.5

    @property
    def is_capsule(self) -> bool:
        return self.is_upright and self.solidity > 0.92 and not self.flat


def chroma_of(color: Array) -> Array:
    """How far each pixel is from grey, 0 to 255. Dark pixels count for more, or a proxy would lose its unlit side."""
    red, green, blue = cv2.split(color)
    most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    return np.asarray(cv2.multiply(most - least, cv2.LUT(most, _GAIN_OF_BRIGHTNESS), scale=1 / 64))


def find_patches(color: Array, chroma: Array) -> list[Blob]:
    """Patches of one strong hue, not yet judged."""
    strong = (chroma > MIN_CHROMA).view(np.uint8)
    if cv2.countNonZero(strong) < _MIN_PIXELS:
        return []
    # Cut where the colour changes abruptly, which separates a proxy from a backdrop of its own hue.
    steps = cv2.split(cv2.morphologyEx(color, cv2.MORPH_GRADIENT, _SQUARE))
    abrupt = (cv2.max(cv2.max(steps[0], steps[1]), steps[2]) > 40).view(np.uint8)
    whole = strong & ~(cv2.erode(strong, _SQUARE, iterations=2) & abrupt)
    hue = cv2.extractChannel(cv2.cvtColor(color, cv2.COLOR_RGB2HSV_FULL), 0)
    peak_of_hue = _nearest_peaks(cv2.calcHist([hue], [0], cv2.erode(whole, _SQUARE), [256], [0, 256]).ravel())
    peaks, patches = cv2.LUT(hue, peak_of_hue), []
    for peak in np.unique(peak_of_hue):
        of_hue = whole & (peaks == peak)
        left, top, width, height = cv2.boundingRect(of_hue)
        if not width:
            continue
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(of_hue[top : top + height, left : left + width], None, 4)
        for label in np.argsort(-boxes[1:, cv2.CC_STAT_AREA])[:_MAX_PATCHES_PER_HUE] + 1:
            x, y, columns, rows, area = boxes[label]
            if _MIN_PIXELS <= area < 0.2 * chroma.size:
                own = labels[y : y + rows, x : x + columns] == label
                patches.append(_blob_of(own, left + x, top + y, color))
    return patches


def _nearest_peaks(counts: Array) -> Array:
    """For each of the 256 hues, the nearest one that is common."""
    apart = np.abs((np.arange(256)[:, None] - np.arange(256) + 128) % 256 - 128)
    counts = np.exp(-((apart / 4) ** 2)) @ counts
    peaks = np.flatnonzero((counts >= np.where(apart < 14, counts, 0).max(axis=1)) & (counts > 2))
    return np.asarray(peaks[apart[:, peaks].argmin(axis=1)], np.uint8) if len(peaks) else np.zeros(256, np.uint8)


def _blob_of(own: Array, left: int, top: int, picture: Array) -> Blob:
    """Of a mask whose first pixel lies at `left` and `top`."""
    rows, columns = (
        slice(max(start - _MARGIN_PX, 0), min(start + side + _MARGIN_PX, limit))
        for start, side, limit in zip((top, left), own.shape, picture.shape, strict=False)
    )
    color = picture[rows, columns]
    mask = np.zeros(color.shape[:2], np.uint8)
    mask[top - rows.start :, left - columns.start :][: own.shape[0], : own.shape[1]] = own
    mean = np.array(cv2.mean(color, mask)[:3], np.float32)
    hue = cv2.cvtColor(mean[None, None], cv2.COLOR_RGB2HSV)[0, 0, 0]
    name = list(PROXY_COLORS)[int(np.abs((_HUES - hue + 180) % 360 - 180).argmin())]
    flat = cv2.countNonZero(core := cv2.erode(mask, _SQUARE, iterations=2, borderValue=0)) > 100 and (
        np.ptp(np.quantile(color[core > 0][::3].sum(axis=1), (0.1, 0.9))) < 6
    )
    # The cuts at abrupt changes leave cracks, as between a proxy's lit and unlit sides.
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _SQUARE)
    outline, moments = (
        np.vstack(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]),
        cv2.moments(mask),
    )
    spreads, axes = np.linalg.eigh([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    down = axes[:, 1] * np.sign(axes[1, 1])
    if spreads[1] < 1.6 * spreads[0] or down[1] < 0.8:
        down = np.array((0.0, 1.0))
    centre = np.array((moments["m10"], moments["m01"])) / moments["m00"]
    along, across = (outline[:, 0] - centre) @ down, (outline[:, 0] - centre) @ (down[1], -down[0])
    tip = centre + (columns.start + 0.5, rows.start + 0.5) + down * (along.min() - 0.5)
    solidity = moments["m00"] / max(cv2.contourArea(cv2.convexHull(outline)), 1)
    return Blob((rows, columns), mask > 0, name, tip, down, np.ptp(across) + 1, np.ptp(along) + 1, solidity, bool(flat))


def judged(patches: list[Blob], color: Array, actor: Array, overlay: Array) -> list[Blob]:
    """Those that may be actors, largest first. `actor` and `overlay` are each pixel's chance of being one."""

    def mean_over(chances: Array) -> Callable[[Blob], float]:
        return lambda blob: float(cv2.mean(chances[blob.window], blob.mask.view(np.uint8))[0])

    chance, lettering = mean_over(actor), mean_over(overlay)
    blobs = [replace(patch, chance=chance(patch)) for patch in patches]
    blobs = [blob for blob in blobs if blob.chance > max(lettering(blob), 0.02)]
    found = []
    for blob in _joined(sorted(blobs, key=lambda blob: -np.count_nonzero(blob.mask)), color):
        is_tiny = blob.width < _TINY_SHARE * color.shape[1] and not _is_in_a_row(blob, patches)
        is_plain = blob.chance > 0.8 and blob.is_upright and blob.solidity > 0.85
        found.append(replace(blob, is_character=is_plain or (blob.is_capsule and (is_tiny or blob.chance > 0.4))))
    return found


def find_blobs(color: Array, chroma: Array, actor: Array, overlay: Array) -> list[Blob]:
    """As `judged`, with those too whose outline only the network can tell, since they stand before their own hue."""
    blobs, left = judged(find_patches(color, chroma), color, actor, overlay), (actor > 0.6).view(np.uint8)
    for blob in (blob for blob in blobs if blob.chance > 0.3):
        left[blob.window][cv2.dilate(blob.mask.view(np.uint8), _SQUARE, iterations=_MARGIN_PX) > 0] = 0
    left = cv2.morphologyEx(left, cv2.MORPH_OPEN, _SQUARE, iterations=2)
    return blobs + [b for b in judged(find_patches(color, chroma * left), color, actor, overlay) if b.is_character]


def _is_in_a_row(blob: Blob, patches: list[Blob]) -> bool:
    """Small things of one colour side by side are more likely letters."""
    apart = (np.linalg.norm(other.top - blob.top) for other in patches if other.color == blob.color)
    return any(0 < distance < 1.5 * blob.length for distance in apart)


def _joined(blobs: list[Blob], color: Array) -> list[Blob]:
    """With the pieces put together into which something translucent has cut a proxy. They come largest first."""
    kept: list[Blob] = []
    for blob in blobs:
        for i, other in enumerate(kept if blob.chance > 0.3 else ()):
            if other.chance > 0.3 and _overlap(blob.window, other.window) and (whole := _union(other, blob, color)):
                kept[i] = whole
                break
        else:
            kept.append(blob)
    return kept


def _overlap(a: Window, b: Window) -> bool:
    return all(one.start < other.stop and other.start < one.stop for one, other in zip(a, b, strict=True))


def _union(larger: Blob, smaller: Blob, color: Array) -> Blob | None:
    """None unless they are one body. Two proxies that overlap have a notch where their outlines cross."""
    (top, bottom), (left, right) = (
        (min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(larger.window, smaller.window, strict=True)
    )
    both = np.zeros((bottom - top, right - left), np.uint8)
    for blob in (larger, smaller):
        both[blob.window[0].start - top :, blob.window[1].start - left :][: len(blob.mask), : blob.mask.shape[1]] |= (
            blob.mask
        )
    both = cv2.morphologyEx(both, cv2.MORPH_CLOSE, _SQUARE, iterations=2)
    outlines = cv2.findContours(both, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if len(outlines) > 1:
        return None
    whole = replace(_blob_of(both, left, top, color), color=larger.color, chance=larger.chance)
    hull = cv2.fillConvexPoly(np.zeros_like(both), cv2.convexHull(outlines[0]), (1,))
    notch = cv2.distanceTransform(1 - both, cv2.DIST_L2, 3)[hull > 0].max()
    is_trim = np.count_nonzero(smaller.mask) < 0.2 * np.count_nonzero(larger.mask) and smaller.color == larger.color
    return (
        whole if whole.is_upright and (notch < 1 + 0.03 * whole.width or (is_trim and not smaller.is_capsule)) else None
    )
