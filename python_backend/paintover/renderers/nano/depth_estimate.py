"""Estimates the geometry that a frame lacks. Plain video becomes a pop-up scene: floor, sky and upright shapes."""

from dataclasses import replace

import cv2
import numpy as np

from paintover.core.frame import Array, Class, Frame
from paintover.core.kernels import kernel
from paintover.core.surfaces import Surface
from paintover.renderers.inverse.estimate import Inferred
from paintover.renderers.nano import conditioning, figures
from paintover.renderers.nano.geometry import NO_PATTERN
from paintover.renderers.nano.odometry import Odometer, floor_depth
from paintover.renderers.nano.partition import FLOOR, SKY, SOLID, Partition
from paintover.renderers.nano.pattern_anchors import PatternAnchors
from paintover.renderers.nano.proxy_detection import MIN_CHROMA, Blob, ProxyDetector, chroma_of, find_blobs
from paintover.renderers.nano.scene_labels import CLASS_OF_REGION, SceneLabeller, SceneLabels, with_estimated_solids
from paintover.renderers.nano.segmenter import FIGURE, Segmenter

_PASSTHROUGH_OF_CHROMA = np.clip((np.arange(256) - 8) * 11, 0, 225).astype(np.uint8)
_LIGHT_OF_SHADE = (1.05 * np.clip(np.arange(256) / 128, 0.2, 1.1) ** 0.4).astype(np.float32)
_IS_ACTOR = np.isin(np.arange(256), (Class.CHARACTER, Class.VEHICLE, Class.PICKUP))
_REGION_OF_CLASS = np.array(
    [SKY if c == Class.SKY else FLOOR if c in (Class.GROUND, Class.ROAD, Class.WATER) else SOLID for c in Class],
    np.uint8,
)


class DepthEstimator:
    """One stream's estimates. Coloured pixels that it cannot explain are marked as pass-through."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._start_shot()

    def _start_shot(self) -> None:
        self._detector, self._partition, self._anchors = ProxyDetector(), Partition(), PatternAnchors()
        self._labeller = SceneLabeller(self._segmenter)
        self._odometer: Odometer | None = None
        self._surfaces: Array | None = None

    def complete(self, frame: Frame) -> Frame:
        """For a frame with depth and a camera: instances from records, or records from proxy colours."""
        frame = self._with_entities(frame)
        if frame.classes is None:
            return frame
        # An actor that has no figure must not be painted over as scenery.
        actors = cv2.LUT(frame.classes, _IS_ACTOR.view(np.uint8)).view(np.bool_)
        if frame.instances is not None:
            actors[actors] = ~np.isin(frame.instances[actors], [e.id for e in frame.entities if figures.has_figure(e)])
        return replace(frame, passthrough=actors * np.uint8(255)) if actors.any() else frame

    def _with_entities(self, frame: Frame) -> Frame:
        depth, camera = frame.depth_m, frame.camera
        assert depth is not None and camera is not None
        if frame.entities:
            return frame if frame.instances is not None and frame.instances.any() else _with_instances(frame)
        chroma = chroma_of(frame.color)
        if frame.classes is not None:
            chroma *= _IS_ACTOR[frame.classes] | (frame.classes == Class.UNLABELLED)
        blobs = [
            blob for blob in find_blobs(frame.color, chroma) if np.isfinite(depth[blob.window][blob.mask]).mean() > 0.5
        ]
        if not blobs:
            return frame
        if has_labels(frame):
            proxy_probs = np.asarray(frame.classes == Class.CHARACTER).astype(np.float32)
        else:
            proxy_probs = cv2.resize(self._segmenter.probs(frame.color)[..., FIGURE], frame.size)

        def distance(blob: Blob, _: Array) -> float:
            return float(np.median(depth[blob.window][blob.mask])) + 0.3

        entities, instances = self._detector.detect(
            blobs, proxy_probs, np.zeros(depth.shape, bool), camera, frame.time_s, distance
        )
        return replace(frame, entities=entities, instances=instances)

    def estimate(self, frame: Frame) -> Frame:
        """For a frame without them: guessed depth, classes, camera and entities."""
        if frame.cut:
            self._start_shot()
        chroma = chroma_of(frame.color)
        blobs, labels = find_blobs(frame.color, chroma), self._label(frame)
        regions, horizon, proxy_probs, self._surfaces = (
            labels.regions,
            labels.horizon,
            labels.proxy_probs,
            labels.surfaces,
        )
        odometer = self._odometer = self._odometer or Odometer(frame.size, horizon)
        moved = odometer.advance(frame.color, horizon)
        camera = odometer.camera

        def distance(_: Blob, feet: Array) -> float:
            return float(floor_depth(camera, feet[1]))

        cover = ((regions == SOLID) & (proxy_probs < 0.3)) | (chroma > 2 * MIN_CHROMA)
        entities, instances = self._detector.detect(blobs, proxy_probs, cover, camera, frame.time_s, distance)
        rows = np.arange(frame.size[1]) + 0.5
        up = camera.world_from_camera[1]
        reach = np.maximum(up[2] * (rows - camera.cy) / camera.fy - up[1], 0.05)
        depth = _pop_up(regions, instances, floor_depth(camera, rows).astype(np.float32), reach.astype(np.float32))
        if isinstance(frame, Inferred):
            depth = with_estimated_solids(frame.estimate, depth, regions == SOLID, floor_depth(camera, rows))
        if moved:
            odometer.mark(depth, (instances == 0) & (chroma < MIN_CHROMA))
        classes = labels.classes
        return replace(frame, depth_m=depth, classes=classes, instances=instances, camera=camera, entities=entities)

    def _label(self, frame: Frame) -> SceneLabels:
        if isinstance(frame, Inferred):
            return self._labeller(frame)
        probs = self._segmenter.probs(frame.color)
        regions, horizon = self._partition.divide(frame.color, probs)
        proxy_probs = cv2.resize(probs[..., FIGURE], frame.size)
        if frame.classes is not None and has_labels(frame):
            return SceneLabels(_REGION_OF_CLASS[frame.classes], frame.classes, horizon, proxy_probs)
        return SceneLabels(regions, CLASS_OF_REGION[regions], horizon, proxy_probs)

    def adjust(self, planes: conditioning.Conditions, estimated: Frame, labelled: bool) -> Frame:
        """Clear the planes that estimated depth gets wrong, and return the frame with its pass-through mask."""
        assert estimated.depth_m is not None and estimated.camera is not None
        conditioning.forget_geometry(planes)
        solid = planes.surface >= Surface.WALL
        if self._surfaces is not None:
            planes.surface[solid] = self._surfaces[solid]
        planes.place[2][solid] = NO_PATTERN
        self._anchors.place(solid, estimated.depth_m, estimated.camera, planes.place)
        if labelled:
            return estimated
        if self._surfaces is None:
            planes.surface[solid] = Surface.ROCK
        backdrop = _without_proxies(estimated.color, planes.proxy)
        passthrough = cv2.LUT(chroma_of(backdrop), _PASSTHROUGH_OF_CHROMA)
        white = cv2.inRange(backdrop, (240,) * 3, (255,) * 3)
        if cv2.countNonZero(white) < 0.06 * white.size:  # A little pure white is lettering; a lot is the level.
            passthrough |= cv2.dilate(white, np.ones((3, 3), np.uint8))
        passthrough[(planes.surface == Surface.SKY) & (passthrough < 255)] = 0
        return replace(estimated, color=backdrop, passthrough=passthrough)


def blockout_light(planes: conditioning.Conditions) -> Array:
    """What multiplies the patterns of plain video. With no depth, the blockout's shading is all that shows a shape."""
    # The median removes grid lines.
    shade = cv2.medianBlur(cv2.convertScaleAbs(planes.fine[conditioning.SHADE], alpha=64, beta=96), 5)
    light = cv2.LUT(shade, _LIGHT_OF_SHADE)
    light[planes.surface == Surface.SKY] = 1
    return np.asarray(light)


def deepen_shading(planes: conditioning.Conditions) -> None:
    light, texture = blockout_light(planes), planes.fine[conditioning.TEXTURE][:3]
    texture *= light
    texture += light - 1


def has_labels(frame: Frame) -> bool:
    return frame.classes is not None and bool(frame.classes.any())


def _with_instances(frame: Frame) -> Frame:
    """Take as an entity's proxy whatever the depth shows inside its box, clear of the floor."""
    assert frame.depth_m is not None and frame.camera is not None
    instances = np.zeros(frame.depth_m.shape, np.uint32)
    entities = {e.id: e for e in frame.entities if figures.has_figure(e)}
    for rays in figures.cast(list(entities.values()), frame.camera, frame.depth_m, np.zeros_like(instances)):
        ends = rays.spans[:, 3:]
        inside = (np.abs(ends).max(axis=1) < 0.999) & (ends[:, 2 if entities[rays.id].kind == "vehicle" else 1] > -0.9)
        instances[tuple(rays.pixels[inside].T)] = rays.id
    return replace(frame, instances=instances)


@kernel
def _pop_up(regions: Array, instances: Array, floor: Array, reach: Array) -> Array:
    """Give each column of solid the depth of its foot. `reach` is horizontal distance per unit of depth, by row."""
    height, width = regions.shape
    depth, standing = np.empty((height, width), np.float32), np.full(width, floor[-1] * reach[-1], np.float32)
    for y in range(height - 1, -1, -1):
        for x in range(width):
            if regions[y, x] == SKY and not instances[y, x]:
                depth[y, x] = np.inf
            elif regions[y, x] == FLOOR or instances[y, x]:
                depth[y, x], standing[x] = floor[y], floor[y] * reach[y]
            else:
                depth[y, x] = standing[x] / reach[y]
    return depth


@kernel
def _without_proxies(color: Array, proxy: Array) -> Array:
    """The picture with each proxy covered by what lies to its left."""
    out = color.copy()
    for y in range(proxy.shape[0]):
        for x in range(3, proxy.shape[1]):
            if proxy[y, x]:
                out[y, x] = out[y, x - 1 if proxy[y, x - 1] else x - 3]
    return out
