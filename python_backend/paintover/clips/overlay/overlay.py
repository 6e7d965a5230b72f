"""Takes the bars and the HUD off a frame of footage, and puts them back on its paint."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy import ndimage

from paintover.clips.overlay.bars import Bars, lit_shares
from paintover.clips.overlay.hud import Element, distance, find_hud, grown
from paintover.core.frame import Array

SAMPLES = 16
_LONGEST_PX, _FILLED_ROWS = 1280, 360
_BLANK_LEVELS, _INK_LEVELS = 2.0, 56


def _reduced(picture: Array, factor: int) -> Array:
    height, width = (side // factor for side in picture.shape[:2])
    whole = picture[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA))


def _more_letters(element: Element, small: Array, alpha: Array) -> None:
    """Digits that change were not found with their label. They are of its colour, and keep to its line."""
    rows = np.flatnonzero(element.ink.any(axis=1)) + element.box[0].start
    tall, color = rows[-1] - rows[0] + 1, np.median(element.color[element.ink], axis=0).astype(np.uint8)
    line = np.s_[max(rows[0] - 3, 0) : rows[-1] + 4]
    inked = distance(small[line], np.full_like(small[line], color)) < element.contrast / 2
    # Compression breaks thin strokes.
    labels, _ = ndimage.label(inked | ndimage.binary_closing(inked, np.ones((5, 1))), np.ones((3, 3)))
    fits = [
        ys.start > 0 and ys.stop < len(labels) and ys.stop - ys.start > 0.6 * tall and xs.stop - xs.start < 3 * tall
        for ys, xs in ndimage.find_objects(labels)
    ]
    letters, own = np.array([False, *fits])[labels] & inked, np.zeros(small.shape[1], bool)
    own[element.box[1]] = element.ink.any(axis=0)
    words, _ = ndimage.label(ndimage.binary_dilation(letters.any(axis=0) | own, iterations=tall // 2 + 1))
    alpha[line][letters & np.isin(words, words[own])] = 1


def _filled(picture: Array, hidden: Array) -> Array:
    """With what is around the hidden pixels in their place. It is only a blur, so it is worked out small."""
    height, width = hidden.shape
    scale = min(1.0, _FILLED_ROWS / min(height, width))
    size, mask = (round(width * scale), round(height * scale)), hidden.view(np.uint8) * np.uint8(255)
    small = (cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in (picture, mask))
    fill = cv2.resize(cv2.inpaint(*small, 3, cv2.INPAINT_TELEA), (width, height))
    return np.asarray(cv2.copyTo(fill, mask, picture.copy()))


@dataclass(frozen=True, eq=False)
class Layers:
    """One frame taken apart. `hud` is the HUD's opacity, from 0 to 1, over `scene`."""

    frame: Array
    scene: Array
    bars: Bars
    hud: Array | None = None

    def over(self, painted: Array) -> Array:
        if not self.bars and self.hud is None:
            return painted
        whole = self.frame.copy()
        inside = self.bars.inside(whole)
        inside[:] = painted if self.hud is None else cv2.blendLinear(inside, painted, self.hud, 1 - self.hud)
        return whole


@dataclass(frozen=True, eq=False)
class Overlay:
    """The HUD's elements are placed in the picture within the bars, reduced by `factor`."""

    bars: Bars = field(default_factory=Bars)
    hud: Sequence[Element] = ()
    factor: int = 1

    @staticmethod
    def found(samples: Iterable[Array]) -> "Overlay":
        shares, kept, factor, shape = list[Array](), list[Array](), 1, (0, 0)
        for sample in samples:
            shape, factor = sample.shape[:2], min(math.ceil(max(sample.shape) / _LONGEST_PX), *sample.shape[:2])
            if cv2.meanStdDev(small := _reduced(sample, factor))[1].max() > _BLANK_LEVELS:
                shares.append(lit_shares(sample))
                kept.append(small)
        if not kept:
            return Overlay()
        bars = Bars.found(shares, shape[0])
        # Sampled between the reduced pixels where a bar is not a whole number of them thick.
        size = (shape[1] - bars.left - bars.right) // factor, (shape[0] - bars.top - bars.bottom) // factor
        centre = bars.left / factor + (size[0] - 1) / 2, bars.top / factor + (size[1] - 1) / 2
        if bars and min(size):
            kept = [cv2.getRectSubPix(small, size, centre) for small in kept]
        return Overlay(bars, find_hud(kept), factor)

    def _hud_in(self, inside: Array) -> Array | None:
        """Only what shows in this frame counts, since a HUD comes and goes."""
        small = _reduced(inside, self.factor)
        alpha = np.zeros(small.shape[:2], np.float32)
        for element in self.hud:
            same = distance(small[element.box], element.color) < _INK_LEVELS
            if same[element.ink].mean() < 0.5:
                continue
            shown = element.alpha * (ndimage.binary_fill_holes(grown(same & element.ink, 1)) | element.panel)
            np.maximum(alpha[element.box], shown, out=alpha[element.box])
            if element.is_lettering:
                _more_letters(element, small, alpha)
        if not alpha.any():
            return None
        alpha = cv2.resize(alpha, None, fx=self.factor, fy=self.factor)
        return np.pad(alpha, [(0, whole - part) for whole, part in zip(inside.shape, alpha.shape, strict=False)])

    def split(self, frame: Array, *, always_crop: bool = False) -> Layers:
        """Unless `always_crop`, the scene of a frame that lacks the bars is the whole of it."""
        if not self.bars and not self.hud:
            return Layers(frame, frame, self.bars)
        inside = np.ascontiguousarray(self.bars.inside(frame))
        if not (always_crop or self.bars.are_in(frame)):
            return Layers(frame, frame, Bars())
        if not self.hud or (hud := self._hud_in(inside)) is None:
            return Layers(frame, inside, self.bars)
        # Halved chroma and ringing carry its colour a little way beyond it.
        return Layers(frame, _filled(inside, grown(hud > 0, 3)), self.bars, hud)

    def __str__(self) -> str:
        return " and ".join(["black bars"] * bool(self.bars) + ["a HUD"] * bool(self.hud))
