"""Makes a blockout for footage: a level floor that moves as it does, its scenery, and a proxy in each tracked box."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import theilslopes

from paintover.clips.visibility import outline_of
from paintover.core.camera import to_world, unproject
from paintover.core.frame import Array, Camera, Entity, Frame
from paintover.core.proxies import SIZES_M
from paintover.recording.importing.scenery import raise_scenery
from paintover.recording.importing.shapes import HULLS, RayCastImage, Shape
from paintover.recording.importing.tracks import Track
from paintover.renderers.inverse.estimate import Estimate
from paintover.renderers.inverse.odometry import FARTHEST_M, Odometer, floor_depth

_FARTHEST_M, _FITTINGS, _MAX_BOXES = 120.0, 6, 300


def _horizon(tracks: Sequence[Track], height: int, estimates: Sequence[Estimate]) -> float:
    """The row at which entities would shrink to nothing, as the estimates or their boxes tell, and above all feet."""
    boxes = np.concatenate([track.boxes for track in tracks])
    boxes = boxes[:: math.ceil(len(boxes) / _MAX_BOXES)]
    _, top, _, feet = boxes.T
    tall = feet - top
    highest = feet.min() - max(0.05 * height, 0.2 * tall[feet.argmin()])
    if estimates:
        return float(np.clip(np.median([estimate.horizon(height) for estimate in estimates]), -2 * height, highest))
    if np.ptp(feet) < 0.1 * height:
        return float(min(highest, 0.3 * height))
    slope = max(theilslopes(tall, feet)[0], 1e-3)
    return float(np.clip(np.median(feet - tall / slope), -2 * height, highest))


def _placed(track: Track, box: Array, shape: Shape, camera: Camera) -> Entity:
    """A proxy, about where the box meets the floor, whose outline on screen is the box."""
    turn = camera.world_from_camera[:3, :3]
    depth, lens = min(float(floor_depth(camera, box[3])), _FARTHEST_M), np.array((camera.fx, camera.fy))
    wanted_middle, wanted_size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    middle, (width, height), thinness = wanted_middle, wanted_size * depth / lens, 1.0
    pose = np.eye(4)
    # A detector gives no heading, so it faces the camera. It stands upright on screen, as its box does: the pitch is
    # a guess, and a shape tilted by that pitch would have to be very thin to fit the box.
    right = turn @ np.array((1, 0, (camera.cx - wanted_middle[0]) / camera.fx))
    right /= np.linalg.norm(right)
    ahead = np.cross(right, (0, 1, 0)) / np.hypot(right[0], right[2])
    pose[:3, :3] = np.column_stack([right, np.cross(ahead, right), ahead])
    entity = Entity(track.id, track.subject.kind, track.subject.color, pose, (1, 1, 1), group=track.subject.name)
    for _ in range(_FITTINGS + 1):
        pose[:3, 3] = to_world(camera, unproject(camera, middle[0], middle[1], depth))
        entity = replace(entity, size_m=(width, height, min(width, height, 0.3 * depth) * thinness))
        outline = outline_of(entity, HULLS[shape], camera)
        low, high = outline.min(axis=0), outline.max(axis=0)
        (wider, taller), middle = wanted_size / (high - low), middle + wanted_middle - (low + high) / 2
        # Seen from above, the box says little about height.
        width, height, thinness = width * wider, min(height * taller, 1.2 * depth), min(1.0, thinness * taller)
    return entity


def redrawn(
    pictures: Sequence[Array],
    tracks: Sequence[Track],
    shapes: Mapping[str, Shape],
    fps: float,
    estimates: Sequence[Estimate] = (),
) -> Iterator[Frame]:
    """`shapes` is by proxy colour. The lens is assumed, and the scale is that which gives entities a usual height.

    Without `estimates`, one for each picture, there is no scenery.
    """
    size = pictures[0].shape[1], pictures[0].shape[0]
    horizon = _horizon(tracks, size[1], estimates)
    odometer = Odometer(size, horizon)
    too_tall = [
        _placed(track, track.boxes[0], "cylinder", odometer.camera).size_m[1] / SIZES_M[track.subject.kind][1]
        for track in tracks
    ]
    odometer.eye[1] = np.clip(odometer.eye[1] / np.median(too_tall), 0.8, 80)
    for index, picture in enumerate(pictures):
        moved, camera = odometer.advance(picture, horizon), odometer.camera
        canvas, boxes = RayCastImage(camera, size), [(t, box) for t in tracks if (box := t.box_at(index)) is not None]
        if estimates:
            raise_scenery(canvas, camera, estimates[index], picture, [box for _, box in boxes])
        scenery = np.minimum(canvas.depth_m, FARTHEST_M)
        entities = [_placed(t, box, shapes[t.subject.color], camera) for t, box in sorted(boxes, key=lambda b: b[1][3])]
        for entity in entities:
            canvas.draw(entity, shapes[entity.color])
        if moved:
            odometer.mark(scenery, canvas.instances == 0)
        yield Frame(
            index, index / fps, canvas.color, canvas.depth_m, canvas.classes, canvas.instances, camera, entities
        )
