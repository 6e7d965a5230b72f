"""Finds the patches of one picture that may be characters' proxies, by colour, shape and the network's labels."""

from collections.abc import Iterator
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
        return self.width >= 3 and 0.8 < self.length / self.width < 3.7

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))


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
    inner, step = (
        cv2.erode(mask, _SQUARE, iterations=1 + (min(own.shape) > 12), borderValue=0),
        1 + min(own.shape) // 32,
    )
    core = color[::step, ::step][inner[::step, ::step] > 0].sum(axis=1)
    flat = len(core) > 40 and np.ptp(np.quantile(core, (0.03, 0.97))) < 8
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
    """Those that may be characters, largest first.

    `actor` and `overlay` are each pixel's chance of being a character, and of being lettering or a panel.
    """
    blobs = [replace(patch, chance=_mean_over(patch, actor)) for patch in patches]
    blobs = [blob for blob in blobs if blob.chance > max(_mean_over(blob, overlay), 0.02)]
    for body in _bodies(color, actor):
        near = (blob for blob in blobs if _shared_pixels(blob, body) > min(blob.area, body.area) / 2)
        pieces = [blob for blob in near if blob.chance > 0.3 or blob.area < 4 * body.area]
        # Something translucent cuts a proxy into pieces of other hues. Proxies that overlap are wider than either.
        if not pieces or body.width < 1.3 * max(piece.width for piece in pieces) + _MARGIN_PX:
            main = max(pieces, key=lambda piece: piece.area, default=body)
            whole = main if main.area > 0.8 * body.area else replace(body, color=main.color)
            blobs = [blob for blob in blobs if blob not in pieces] + [whole]
    blobs.sort(key=lambda blob: -blob.area)
    return [replace(blob, is_character=_is_character(blob, patches, color.shape[1])) for blob in blobs]


def _mean_over(blob: Blob, image: Array) -> float:
    return float(cv2.mean(image[blob.window], blob.mask.view(np.uint8))[0])


def _bodies(color: Array, actor: Array) -> Iterator[Blob]:
    """The coloured shapes that the network takes for one character. Two that overlap leave a notch where they meet."""
    outlines = cv2.findContours((actor > 0.5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True)[:_MAX_PATCHES_PER_HUE]:
        left, top, width, height = cv2.boundingRect(outline)
        own, hull = np.zeros((2, height, width), np.uint8)
        for mask, points in ((own, outline), (hull, cv2.convexHull(outline))):
            cv2.fillPoly(mask, [points], (1,), offset=(-left, -top))
        colorful = chroma_of(color[top : top + height, left : left + width])[own > 0] > MIN_CHROMA
        if colorful.sum() > max(_MIN_PIXELS, 0.3 * len(colorful)):
            body, notch = (
                _blob_of(own, left, top, color),
                cv2.distanceTransform(1 - own, cv2.DIST_L2, 3)[hull > 0].max(),
            )
            if body.is_upright and notch < 1 + 0.04 * body.width:
                yield replace(body, chance=_mean_over(body, actor))


def _shared_pixels(a: Blob, b: Blob) -> int:
    spans = [(max(m.start, n.start), min(m.stop, n.stop)) for m, n in zip(a.window, b.window, strict=True)]
    if any(stop <= start for start, stop in spans):
        return 0
    one, other = (
        blob.mask[
            tuple(
                slice(start - own.start, stop - own.start)
                for (start, stop), own in zip(spans, blob.window, strict=True)
            )
        ]
        for blob in (a, b)
    )
    return int(np.count_nonzero(one & other))


def _is_character(blob: Blob, patches: list[Blob], picture_width: int) -> bool:
    if not blob.is_upright or (blob.flat and blob.chance < 0.9):
        return False
    if blob.chance > 0.4 or blob.width >= _TINY_SHARE * picture_width:
        return blob.chance > 0.4 and blob.solidity > (0.85 if blob.chance > 0.8 else 0.92)
    # Small things of one colour side by side are more likely letters.
    apart = (np.linalg.norm(other.top - blob.top) for other in patches if other.color == blob.color)
    return blob.solidity > 0.92 and not any(0 < distance < 1.5 * blob.length for distance in apart)
