"""Turns fresh paint into keyframes. Where it disagrees with reliable memory, the memory stands."""

from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import kernel
from paintover.history.packed import CLASS_BITS, DETAIL_SHIFT, FRINGE, FULL_DETAIL, MARKS, TRANSIENT, PackedKeyframe
from paintover.live.shading.passes import Fill, ShaderPass, classify, compose
from paintover.live.shading.shaders import FACINGS, LEVEL

RELIABLE = 150
"""The quality, of 255, below which remembered paint is too coarse or too changed to keep."""

_AGREES, _DISAGREES = 3.0, 6.0  # In levels, between softened pictures.
_GRAIN = 1.08  # How far a softened floor may stray from the fill and still be only its pattern.
_GUESSED_DETAIL, _RESAMPLED = 2, 0.9


@dataclass(frozen=True, eq=False)
class PaintMasks:
    """Masks of a painted frame. `covered` is an entity's paint, `transient` is that and what it may have shaded, and
    `void` is paint that shows no scenery and is not to be patched, such as a HUD.
    """

    covered: Array
    transient: Array
    void: Array


@dataclass(frozen=True, eq=False)
class FusedKeyframes:
    """`shown` has the transient paint and `lasting` has not. `novelty` is the share of the view that memory lacked."""

    shown: PackedKeyframe
    lasting: PackedKeyframe
    novelty: float


def uncovered(view: PackedKeyframe, paint: Array, fill: Fill, masks: PaintMasks) -> Array:
    """The paint as it might be without its entities."""
    scenery = paint.copy()
    if masks.transient.any():
        plain = cv2.cvtColor(compose(ShaderPass(view, (), fill)), cv2.COLOR_RGBA2RGB)
        _lift_shadows(view, scenery, plain, masks)
        _patch(scenery, plain, masks.covered, masks.covered | masks.void, view.inner_depths & CLASS_BITS)
    return scenery


def _lift_shadows(view: PackedKeyframe, paint: Array, plain: Array, masks: PaintMasks) -> None:
    """Near entities, give floors the light of the blockout, which the presenter can follow. A painter draws shadows
    of its own shape, or where the blockout has none, and those would be left behind.
    """
    usable = (~masks.covered).view(np.uint8)
    painted, expected = (
        cv2.blur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) * usable, (3, 3)).astype(np.float32) + 4
        for image in (paint, plain)
    )
    floors = masks.transient & (classify(view, 1)[..., 1] % FACINGS == LEVEL)
    ratio = expected[floors] / painted[floors]
    gain = (ratio / ratio.clip(1 / _GRAIN, _GRAIN)).clip(0.5, 2.5)
    paint[floors] = (paint[floors] * gain[:, None]).clip(0, 255)


@kernel
def _patch(paint: Array, plain: Array, covered: Array, unusable: Array, labels: Array) -> None:
    """Give each covered pixel the fill's colour, and the grain of the like surface that is mirrored beside it."""
    height, width = covered.shape
    for y in range(height):
        start = end = 0
        for x in range(width):
            if not covered[y, x]:
                continue
            if x >= end:
                start = end = x
                while end < width and covered[y, end]:
                    end += 1
            source, before, after = -1, 2 * start - 1 - x, 2 * end - 1 - x
            for at in (after, before) if x - start < end - x else (before, after):
                if 0 <= at < width and not unusable[y, at] and labels[y, at] == labels[y, x]:
                    source = at
            for c in range(3):
                grain = (paint[y, source, c] + 8.0) / (plain[y, source, c] + 8.0) if source >= 0 else 1.0
                paint[y, x, c] = min(plain[y, x, c] * min(max(grain, 0.7), 1.3), 255.0)


def fuse(
    view: PackedKeyframe,
    paint: Array,
    masks: PaintMasks,
    known: Array,
    pinned: Array | None,
    before: PackedKeyframe | None,
) -> FusedKeyframes:
    """`known` is the memory as this view sees it, and `before` the keyframe of this very view, if there is one."""
    old, quality = cv2.cvtColor(known, cv2.COLOR_RGBA2RGB), known[..., 3]
    reliable = quality >= RELIABLE
    keep = _disagreement(paint, old, reliable & ~masks.covered) * reliable
    # The seam is blended on the remembered side, where there are two paints to blend.
    side = 2 * (max(view.size) // 100) + 1
    keep *= (2 * cv2.blur(reliable.astype(np.float32), (side, side)) - 1).clip(0.3, 1)
    keep[(masks.covered | masks.void) & reliable] = 1
    if pinned is not None:
        keep[pinned & (quality > 0)] = 1

    texels = view.inner_texels.copy()
    texels[..., :3] = cv2.blendLinear(old, paint, keep, 1 - keep)
    fresh_detail = np.where(masks.covered, np.float32(_GUESSED_DETAIL), np.float32(FULL_DETAIL))
    detail = fresh_detail + keep * (quality * np.float32(_RESAMPLED * FULL_DETAIL / 255) - fresh_detail)
    depths = view.inner_depths & ~(MARKS ^ CLASS_BITS) | (detail + 0.5).astype(np.int32) << DETAIL_SHIFT
    depths |= classify(view, 1)[..., 2] * np.int32(FRINGE) | masks.transient * np.int32(TRANSIENT)
    depths[masks.void] = 0
    words, unknown = texels.view(np.int32)[..., 0], masks.transient | masks.void
    novel = ~reliable & ~unknown
    if before is not None:
        same = _unchanged(depths, texels, before)
        np.copyto(depths, before.inner_depths, where=same)
        np.copyto(words, before.inner_words, where=same)
        novel = ~same & ~unknown
        unknown &= ~same
    shown = PackedKeyframe.of(depths, texels, view.camera, view.index)
    # What an entity hides today may have been seen from here before.
    np.copyto(depths, 0 if before is None else before.inner_depths, where=unknown)
    np.copyto(words, 0 if before is None else before.inner_words, where=unknown)
    return FusedKeyframes(shown, PackedKeyframe.of(depths, texels, view.camera, view.index), float(novel.mean()))


def feathered(paint: Array, known: Array, region: Array) -> Array:
    """The paint, fading to what is `known` towards the edges of a region, so that a reroll leaves no hard seam."""
    if region.all():
        return paint
    inward = cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, 3)
    share = (inward / min(max(region.shape) / 20, float(inward.max()) / 2)).clip(0, 1)
    share[known[..., 3] == 0] = 1
    return np.asarray(cv2.blendLinear(paint, cv2.cvtColor(known, cv2.COLOR_RGBA2RGB), share, 1 - share))


def _disagreement(paint: Array, old: Array, compared: Array) -> Array:
    """From 0 where two paints are the same but for sharpness, to 1 where they are different paints."""
    apart = cv2.absdiff(*(cv2.blur(image, (5, 5)) for image in (paint, old)))
    inside = cv2.erode(compared.view(np.uint8), np.ones((5, 5), np.uint8))
    levels = cv2.cvtColor(apart, cv2.COLOR_RGB2GRAY) * inside
    total, count = (cv2.boxFilter(plane, cv2.CV_32F, (21, 21)) for plane in (levels, inside))
    return np.asarray((((total + 1e-3 * _DISAGREES) / (count + 1e-3) - _AGREES) / (_DISAGREES - _AGREES)).clip(0, 1))


def _unchanged(depths: Array, texels: Array, before: PackedKeyframe) -> Array:
    """Where a view shows the same surface in the same light as it did before."""
    then = before.inner_depths
    same = (depths ^ then) & (CLASS_BITS | FRINGE) == 0
    same &= np.abs(depths.view(np.float32) - then.view(np.float32)) < 0.004 * then.view(np.float32)
    return np.asarray(same & (cv2.absdiff(texels[..., 3], before.inner_texels[..., 3]) <= 10))
