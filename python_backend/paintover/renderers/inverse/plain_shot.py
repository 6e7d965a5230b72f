"""Gives the frames of one shot of plain video a scene: depth, classes, a moving camera and characters."""

from dataclasses import replace

import cv2
import numpy as np

from paintover.core.frame import Array, Class, Frame
from paintover.renderers.inverse import planes as p
from paintover.renderers.inverse.estimate import Estimate, Inferred
from paintover.renderers.inverse.estimator import TemporalFilter, network_input, shipped_estimator
from paintover.renderers.inverse.layout import FLOOR, SKY, LayoutTracker
from paintover.renderers.inverse.odometry import Odometer, floor_depth
from paintover.renderers.inverse.proxy_blobs import MIN_CHROMA, Blob, chroma_of, find_patches, judged
from paintover.renderers.inverse.proxy_tracks import ProxyTracker
from paintover.renderers.inverse.regions import RegionFilter
from paintover.renderers.part_classes import classes_of

# As ground, a boulder would be patched with lawn wherever it is taken for level. So it is a prop, with a name.
_CLASS_OF_LABEL = np.resize(np.where(np.arange(p.LABELS) == p.ROCK, np.uint8(Class.PROP), p.CLASS_OF_LABEL), 256)
_SENT_TRUST, _INK_LEVELS, _RESCALE_S = 0.98, 30, 1.5
# For each of ACTORS. From above, a capsule is much like a pickup's sphere.
_LIKE_A_CHARACTER = np.array((1, 0.25, 0.35), np.float32)


def actor_and_overlay(chances: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """Each pixel's chance of being a character, and of being lettering or a panel."""
    return cv2.resize(chances[..., p.ACTORS] @ _LIKE_A_CHARACTER, size), cv2.resize(chances[..., p.OVERLAY], size)


def _padded_estimate(frame: Inferred) -> Estimate:
    """A stream pads frames on the right and below, and the camera still says where the picture ended."""
    cells, camera = frame.estimate.cells, frame.camera or frame.estimate.camera(frame.size)
    stretch = np.diag([frame.size[0] / camera.cx / 2, frame.size[1] / camera.cy / 2, 1])[:2]
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
    cells = cv2.warpAffine(cells, stretch, cells.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return Estimate(cells, frame.estimate.view)


def _with_sent_classes(chances: Array, classes: Array | None) -> Array:
    if classes is None or not classes.any():
        return chances
    sent = cv2.resize(classes, chances.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)[..., None]
    trust = np.float32(_SENT_TRUST) * (sent != Class.UNLABELLED)
    return np.asarray(chances + trust * ((sent == np.arange(p.LABELS)) - chances))


class PlainShot:
    def __init__(self) -> None:
        self._filter, self._regions, self._layout = TemporalFilter(), RegionFilter(), LayoutTracker()
        self._proxies = ProxyTracker()
        self._odometer: Odometer | None = None

    def __call__(self, frame: Frame, elapsed_s: float) -> tuple[Frame, Array]:
        """The frame with its scene, and how unsure each pixel of that is."""
        color, picture, height, sent = frame.color, network_input(frame.color), frame.size[1], classes_of(frame)
        if isinstance(frame, Inferred):
            fresh = estimate = _padded_estimate(frame)
        else:
            fresh = shipped_estimator().estimate(picture)
            estimate = self._filter(fresh, picture, elapsed_s)
        chances = _with_sent_classes(np.ascontiguousarray(estimate.cells[..., p.CHANCES]), sent)
        regions = self._regions(chances, picture, elapsed_s)

        horizon = min(estimate.horizon(height), regions.floor_top() * height)
        guess = estimate.camera(frame.size)
        if self._odometer is None:
            self._odometer = Odometer(frame.size, horizon, guess.fy)
            self._odometer.eye[1], self._odometer.yaw = guess.world_from_camera[1, 3], estimate.yaw_to_walls()
        if moved := self._odometer.advance(color, horizon):
            # Odometry's scale drifts, and materials would shrink with it. Motion hides the correction.
            miss = np.log(guess.world_from_camera[1, 3] / self._odometer.eye[1])
            self._odometer.eye[1] *= np.exp((miss - miss.clip(-0.3, 0.3)) * min(elapsed_s / _RESCALE_S, 1))
        camera = self._odometer.camera
        layout = self._layout(estimate, regions, camera, color)
        depth_m, labels = layout.depth_m, regions.labels(color, layout.owners == SKY, layout.owners == FLOOR)
        classes = cv2.LUT(labels, _CLASS_OF_LABEL)

        def distance(blob: Blob, feet: Array) -> float:
            # A wall that is guessed too near would cut into the figure that stands before it.
            behind_head_m = np.median(depth_m[blob.window][: len(blob.mask) // 3])
            return float(min(floor_depth(camera, feet[1]).item(), 0.9 * behind_head_m))

        # Averaging along the flow would smear a character that walks.
        actor, overlay = actor_and_overlay(_with_sent_classes(fresh.cells[..., p.CHANCES], sent), frame.size)
        blobs = judged(find_patches(color, chroma := chroma_of(color)), color, actor, overlay)
        cover = (layout.owners > FLOOR) & (actor < 0.3)
        entities, instances = self._proxies.follow(blobs, cover, camera, frame.time_s, distance)
        shown = _shown_through(chances, color, chroma, instances)
        if moved:
            self._odometer.mark(depth_m, (instances == 0) & (shown == 0))
        if sent is not None:
            np.copyto(classes, sent, where=(sent > Class.SKY) & (classes != Class.SKY))
        if entities:
            pixels = np.flatnonzero(instances > 0)
            ids = np.array([entity.id for entity in entities])
            centres = np.array([entity.world_from_entity[:3, 3] for entity in entities])
            depths = (centres - camera.world_from_camera[:3, 3]) @ camera.world_from_camera[:3, 2]
            order = ids.argsort()
            depth_m.flat[pixels] = depths[order[np.searchsorted(ids, instances.flat[pixels], sorter=order)]]
            classes.flat[pixels] = Class.CHARACTER
        scene = replace(frame, depth_m=depth_m, classes=classes, instances=instances, camera=camera, entities=entities)
        if frame.parts is None:
            scene = replace(scene, parts=(labels == p.ROCK).astype(np.uint16), part_names=("", "rock"))
        return replace(scene, passthrough=shown if shown.any() else None), layout.unsure


def _shown_through(chances: Array, color: Array, chroma: Array, instances: Array) -> Array:
    """A mask of what must not be painted over: lettering, panels, and coloured actors that get no figure."""
    size, shown = color.shape[1::-1], np.zeros(color.shape[:2], np.uint8)
    actor, overlay = chances[..., p.ACTORS].sum(axis=2), np.ascontiguousarray(chances[..., p.OVERLAY])
    if overlay.max() > 0.3:
        # A stroke is thinner than a cell, so near lettering each pixel is compared with what probably lies behind it.
        near = cv2.dilate((overlay > 0.2).view(np.uint8), None)
        behind = cv2.inpaint(cv2.resize(color, near.shape[::-1], interpolation=cv2.INTER_AREA), near, 2, cv2.INPAINT_NS)
        alike = cv2.inRange(cv2.absdiff(color, cv2.resize(behind, size)), (0, 0, 0), (_INK_LEVELS,) * 3)
        chance = cv2.resize(overlay, size)
        shown[(chance > 0.8) | ((chance > 0.12) & (alike == 0))] = 255
    # The network misses small lettering, but little else in a blockout is both thin and colourful.
    stroke = np.ones((2 * (len(color) // 120) + 3,) * 2, np.uint8)
    shown[cv2.morphologyEx(chroma, cv2.MORPH_TOPHAT, stroke) > 2 * _INK_LEVELS] = 255
    shown[(cv2.resize(actor, size) > 0.5) & (chroma > MIN_CHROMA)] = 255
    shown[instances > 0] = 0
    return shown
