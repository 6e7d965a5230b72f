"""Supplies what a frame lacks. Plain video becomes a pop-up scene: a level floor, a sky, upright shapes, and characters."""

from dataclasses import replace

import cv2
import numpy as np

from paintover.frame import Array, Class, Frame
from paintover.kernels import kernel
from paintover.renderers.nano import conditioning, figures, reader
from paintover.renderers.nano.geometry import NO_PATTERN
from paintover.renderers.nano.odometry import Odometer, floor_depth
from paintover.renderers.nano.spotting import Blob, Spotter, colourful, find_blobs
from paintover.surfaces import Surface

_SKY, _FLOOR, _SOLID = range(3)
_CLASSES = np.array([Class.SKY, Class.GROUND, Class.PROP], np.uint8)
_FLOORS = [Surface.GROUND, Surface.PAVING, Surface.WATER]
_IS_ACTOR = np.isin(np.arange(256), (Class.CHARACTER, Class.VEHICLE, Class.PICKUP))
_PART_OF_CLASS = np.array(
    [_SKY if c == Class.SKY else _FLOOR if c in (Class.GROUND, Class.ROAD, Class.WATER) else _SOLID for c in Class],
    np.uint8,
)
_F = np.float32


class Lifter:
    """One stream's guesses. Coloured things that it cannot explain are marked to show through the paint."""

    def __init__(self, segmenter: reader.Reader) -> None:
        self._reader, self._spotter = segmenter, Spotter()
        self._odometer: Odometer | None = None
        self._smooth: tuple[Array, Array] | None = None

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
        chroma = colourful(frame.color)
        if frame.classes is not None:
            chroma *= _IS_ACTOR[frame.classes] | (frame.classes == Class.UNLABELLED)
        blobs = [
            blob for blob in find_blobs(frame.color, chroma) if np.isfinite(depth[blob.window][blob.mask]).mean() > 0.5
        ]
        if not blobs:
            return frame
        if frame.classes is not None and frame.classes.any():
            likely = (frame.classes == Class.CHARACTER).astype(np.float32)
        else:
            likely = cv2.resize(self._reader.chances(frame.color)[..., reader.FIGURE], frame.size)

        def distance(blob: Blob, _: Array) -> float:
            return float(np.median(depth[blob.window][blob.mask])) + 0.3

        entities, instances = self._spotter.spot(
            blobs, likely, np.zeros(depth.shape, bool), camera, frame.time_s, distance
        )
        return replace(frame, entities=entities, instances=instances)

    def lift(self, frame: Frame) -> Frame:
        """For a frame without them: guessed depth, classes, camera and entities."""
        if frame.cut:
            self._odometer, self._smooth, self._spotter = None, None, Spotter()
        chances, chroma = self._reader.chances(frame.color), colourful(frame.color)
        labelled = frame.classes is not None and bool(frame.classes.any())
        parts = _PART_OF_CLASS[frame.classes] if labelled else self._parts(frame.color, chances)
        horizon, blobs = _horizon(parts), find_blobs(frame.color, chroma)
        odometer = self._odometer = self._odometer or Odometer(frame.size, horizon)
        moved = odometer.advance(frame.color, horizon)
        camera, likely = odometer.camera, cv2.resize(chances[..., reader.FIGURE], frame.size)

        def distance(_: Blob, feet: Array) -> float:
            return float(floor_depth(camera, feet[1]))

        cover = (parts == _SOLID) & (likely < 0.3)
        entities, instances = self._spotter.spot(blobs, likely, cover, camera, frame.time_s, distance)
        rows = np.arange(frame.size[1]) + 0.5
        up = camera.world_from_camera[1]
        reach = np.maximum(up[2] * (rows - camera.cy) / camera.fy - up[1], 0.05)
        depth = _pop_up(parts, instances, floor_depth(camera, rows).astype(np.float32), reach.astype(np.float32))
        if moved:
            odometer.mark(depth, (instances == 0) & (chroma < 28))
        classes = frame.classes if labelled else _CLASSES[parts]
        cues = None
        if not labelled:
            cues = cv2.LUT(chroma, np.clip((np.arange(256) - 12) * 7, 0, 235).astype(np.uint8))
            cues[(instances > 0) | (parts == _SKY)] = 0
        return replace(
            frame,
            depth_m=depth,
            classes=classes,
            instances=instances,
            camera=camera,
            entities=entities,
            passthrough=cues,
        )

    def adjust(self, planes: conditioning.Conditions, labelled: bool) -> None:
        """Keep only what a pop-up scene gets right. Its upright shapes have no steady depth to hang a pattern on."""
        conditioning.forget_geometry(planes)
        level = planes.surface <= Surface.PAVING
        planes.place[2][~level] = NO_PATTERN
        if not labelled:
            planes.surface[~level] = Surface.ROCK

    def _parts(self, color: Array, chances: Array) -> Array:
        """Sky, floor or solid for every pixel, with the borders moved onto the picture's own edges."""
        sky, floor = chances[..., Surface.SKY], chances[..., _FLOORS].sum(axis=2)
        votes = np.dstack([sky, floor, 1 - sky - floor - chances[..., reader.FIGURE]])
        small = cv2.resize(color, votes.shape[1::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
        if self._smooth is not None:
            # Where the picture has not changed, neither should the verdict.
            keep = 0.85 * np.exp(-np.abs(small - self._smooth[1]).mean(axis=2, keepdims=True) / 3)
            votes += keep * (self._smooth[0] - votes)
        self._smooth = votes, small
        winner = votes.argmax(axis=2).astype(np.uint8)
        mixed = cv2.morphologyEx(winner, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
        return _snap(color, small, votes, winner, mixed)


def _horizon(parts: Array) -> float | None:
    """The row where sky meets floor, if enough of that line shows."""
    rows = np.nonzero((parts[:-1, ::4] == _SKY) & (parts[1:, ::4] == _FLOOR))[0]
    return float(np.median(rows)) + 1 if len(rows) > parts.shape[1] / 40 else None


def _with_instances(frame: Frame) -> Frame:
    """Take as an entity's proxy whatever the depth shows inside its box, clear of the floor."""
    assert frame.depth_m is not None and frame.camera is not None
    instances = np.zeros(frame.depth_m.shape, np.uint32)
    for rays in figures.cast(
        [e for e in frame.entities if figures.has_figure(e)], frame.camera, frame.depth_m, np.zeros_like(instances)
    ):
        ends = rays.spans[:, 3:]
        inside = (np.abs(ends).max(axis=1) < 0.999) & (ends[:, 2 if rays.entity.kind == "vehicle" else 1] > -0.9)
        instances[tuple(rays.pixels[inside].T)] = rays.entity.id
    return replace(frame, instances=instances)


@kernel
def _snap(color: Array, small: Array, votes: Array, winner: Array, mixed: Array) -> Array:
    """Near a border, let each pixel take the votes of the nearby cells that look like it."""
    height, width = color.shape[:2]
    rows, columns = winner.shape
    parts = np.empty((height, width), np.uint8)
    for y in range(height):
        v = _F((y + 0.5) * rows / height)
        for x in range(width):
            u = _F((x + 0.5) * columns / width)
            row, column = int(v), int(u)
            if not mixed[row, column]:
                parts[y, x] = winner[row, column]
                continue
            red, green, blue = _F(color[y, x, 0]), _F(color[y, x, 1]), _F(color[y, x, 2])
            sky = floor = solid = _F(0)
            for j in range(max(row - 2, 0), min(row + 3, rows)):
                for i in range(max(column - 2, 0), min(column + 3, columns)):
                    unlike = abs(red - small[j, i, 0]) + abs(green - small[j, i, 1]) + abs(blue - small[j, i, 2])
                    apart = (_F(i) + _F(0.5) - u) ** 2 + (_F(j) + _F(0.5) - v) ** 2
                    weight = max(_F(6.25) - apart, _F(0)) ** 2 / (_F(100) + unlike * unlike)
                    sky, floor, solid = (
                        sky + weight * votes[j, i, 0],
                        floor + weight * votes[j, i, 1],
                        solid + weight * votes[j, i, 2],
                    )
            parts[y, x] = _SOLID if solid > max(sky, floor) else _SKY if sky > floor else _FLOOR
    return parts


@kernel
def _pop_up(parts: Array, instances: Array, floor: Array, reach: Array) -> Array:
    """Stand each column of solid upright where it meets the floor. `reach` is level distance per unit of depth, by row."""
    height, width = parts.shape
    depth, standing = np.empty((height, width), np.float32), np.full(width, floor[-1] * reach[-1], np.float32)
    for y in range(height - 1, -1, -1):
        for x in range(width):
            if parts[y, x] == _SKY and not instances[y, x]:
                depth[y, x] = np.inf
            elif parts[y, x] == _FLOOR or instances[y, x]:
                depth[y, x], standing[x] = floor[y], floor[y] * reach[y]
            else:
                depth[y, x] = standing[x] / reach[y]
    return depth
