"""Propagates the last frame's paint where reprojection cannot: to entities, and in videos without a camera."""

import cv2
import numpy as np

from paintover.core.frame import Array, Frame
from paintover.core.instructions import attackers
from paintover.renderers.pretrained.inpainting import DRAFT, KEPT, UNKNOWN, InpaintingInput
from paintover.renderers.pretrained.prompts import visible_entities

_MAX_ENTITIES = 64
_ALIKE_LEVELS = 10


def _grown(mask: Array, pixels: int) -> Array:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0)


def close_seams(prior: InpaintingInput, frame: Frame) -> None:
    """Reprojection rejects pixels just behind a silhouette. Filling them from neighbours stops edges flickering."""
    assert frame.depth_m is not None
    behind = cv2.erode(frame.depth_m, np.ones((3, 3), np.uint8)) < np.float32(0.88) * frame.depth_m
    known = (prior.state != UNKNOWN).view(np.uint8)
    support = cv2.boxFilter(known, -1, (5, 5), normalize=False)
    seams = _grown(behind, 1) & (prior.state == UNKNOWN) & (support >= 8)
    if frame.instances is not None:
        seams &= frame.instances == 0
    sums, at = cv2.boxFilter(cv2.copyTo(prior.color, known), cv2.CV_16U, (5, 5), normalize=False), np.nonzero(seams)
    prior.color[at], prior.state[at] = sums[at] // support[at][:, None], DRAFT


def surroundings(frame: Frame) -> Array:
    """Where entities' paint may reach beyond their proxies: arms and weapons, and a shadow at their feet."""
    near = np.zeros(frame.color.shape[:2], np.uint8)
    if frame.instances is None:
        return near.view(bool)
    for entity in visible_entities(frame)[:_MAX_ENTITIES]:
        x, y, width, height = cv2.boundingRect((frame.instances == entity.id).view(np.uint8))
        margin, middle = 2 + min(width, height) // 4, x + width // 2
        cv2.rectangle(near, (x - margin, y - margin), (x + width + margin, y + height + margin), 1, -1)
        cv2.ellipse(near, (middle, y + height), (width // 2 + 4 * margin, 2 * margin), 0, 0, 360, 1, -1)
    return near.view(bool)


def carry_entities(prior: InpaintingInput, frame: Frame, before: Frame, paint: Array) -> None:
    """Draft each entity from its own last paint, stretched from box to box, so that it keeps its clothes."""
    if frame.instances is None or before.instances is None:
        return
    reposed = attackers(before) ^ attackers(frame)
    known = {(e.id, e.generation, e.color) for e in visible_entities(before) if e.id not in reposed}
    for entity in [e for e in visible_entities(frame) if (e.id, e.generation, e.color) in known][:_MAX_ENTITIES]:
        now, then = ((ids == entity.id).view(np.uint8) for ids in (frame.instances, before.instances))
        (x, y, width, height), (old_x, old_y, old_width, old_height) = map(cv2.boundingRect, (now, then))
        box, old_box = (
            np.s_[y : y + height, x : x + width],
            np.s_[old_y : old_y + old_height, old_x : old_x + old_width],
        )
        covered = (cv2.resize(then[old_box], (width, height), interpolation=cv2.INTER_NEAREST) & now[box]) > 0
        prior.color[box][covered] = cv2.resize(paint[old_box], (width, height))[covered]
        prior.state[box][covered] = DRAFT


def from_motion(frame: Frame, before: Frame, paint: Array) -> InpaintingInput:
    """Follow the blockout's optical flow. What has not moved is kept, and what can be followed is a draft."""
    prior = InpaintingInput.empty(frame)
    now, then = (cv2.cvtColor(f.color, cv2.COLOR_RGB2GRAY) for f in (frame, before))
    flow = np.zeros((*now.shape, 2), np.float32)
    if min(now.shape) >= 48:  # The least that its pyramid takes.
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST).calc(now, then, None)
    height, width = now.shape
    positions = flow + np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(np.float32)
    inside = ((positions > -0.5) & (positions < (width - 0.5, height - 0.5))).all(axis=2)

    def moved(image: Array) -> Array:
        return np.asarray(cv2.remap(image, positions, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))

    def differs(image: Array) -> Array:
        return np.asarray(cv2.absdiff(image, frame.color).max(axis=2) > _ALIKE_LEVELS)

    prior.fill(moved(paint), inside & ~differs(moved(before.color)), DRAFT)
    prior.fill(paint, (np.abs(flow).max(axis=2) < 0.1) & ~_grown(differs(before.color), 4), KEPT)
    return prior
