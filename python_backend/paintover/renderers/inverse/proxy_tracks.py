"""Follows coloured proxies from frame to frame, and makes a character of each."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from paintover.core.camera import unproject
from paintover.core.frame import Array, Camera, Entity
from paintover.renderers.inverse.proxy_blobs import Blob

_FORGET_S = 1.5
_APPARENT_SPEED_SHARE = 0.45
"""Someone who stands still seems to move at up to this share of a guessed camera's speed."""
_FIRST_ID = 1 << 31


@dataclass(eq=False)
class _BlobTrack:
    id: int
    color: str
    top: Array
    width: float
    seen_s: float
    aspect: float = 2.2
    heading: float | None = None
    walked_m: float = 0.0
    position: Array | None = None
    eye: Array | None = None
    slip_m_s: float = 0.0
    velocity: Array = field(default_factory=lambda: np.zeros(3))


class ProxyTracker:
    def __init__(self) -> None:
        self._tracks: list[_BlobTrack] = []
        self._next_id = _FIRST_ID

    def follow(
        self, blobs: list[Blob], cover: Array, camera: Camera, time_s: float, distance: Callable[[Blob, Array], float]
    ) -> tuple[list[Entity], Array]:
        """Entities, and their instance map.

        `cover` marks scenery that could hide one's feet, and `distance` gives the depth of a blob whose feet are at a
        given pixel.
        """
        free = [track for track in self._tracks if 0 <= time_s - track.seen_s < _FORGET_S]
        self._tracks, entities, instances = list(free), [], np.zeros(cover.shape, np.uint32)
        for blob in blobs:
            if (instances[blob.window][blob.mask] > 0).mean() > 0.4:  # A sliver of a larger one.
                continue
            track = _track_of(blob, free)
            if track is not None and (blob.is_character or (blob.width < 1.6 * track.width and blob.chance > 0.05)):
                free.remove(track)
            elif blob.is_character:
                track = _BlobTrack(self._next_id, blob.color, blob.top, blob.width, time_s)
                self._tracks.append(track)
                self._next_id += 1
            else:
                continue
            entities.append(_update_track(track, blob, cover, camera, time_s, distance))
            instances[blob.window][cv2.dilate(blob.mask.view(np.uint8), np.ones((5, 5), np.uint8)) > 0] = track.id
        return entities, instances


def _track_of(blob: Blob, tracks: list[_BlobTrack]) -> _BlobTrack | None:
    """The nearest. One of another colour must be much nearer: it has walked behind something translucent."""

    def apart(track: _BlobTrack) -> float:
        return float(np.linalg.norm(track.top - blob.top)) / (1.5 * track.width + 4) + 0.7 * (track.color != blob.color)

    return min((track for track in tracks if apart(track) < 1), key=apart, default=None)


def _update_track(
    track: _BlobTrack, blob: Blob, cover: Array, camera: Camera, time_s: float, distance: Callable[[Blob, Array], float]
) -> Entity:
    elapsed, rotation = time_s - track.seen_s, camera.world_from_camera[:3, :3]
    smoothing = 1.0 if track.position is None else 1 - np.exp(-elapsed / 0.15)
    view_ray = rotation @ ((0, 0, 1) if camera.orthographic else unproject(camera, *blob.top))
    upright = float(np.hypot(view_ray[0], view_ray[2]) / np.linalg.norm(view_ray))
    column, row = (blob.top + blob.down * (blob.length + 4)).astype(int)
    hidden = not 0 <= row < cover.shape[0] or bool(cover[row, np.clip(column, 0, cover.shape[1] - 1)])
    track.width += (blob.width - track.width) * (
        smoothing if blob.width > track.width or not hidden else 0.1 * smoothing
    )
    if upright > 0.5 and (aspect := 1 + (blob.length / track.width - 1) / upright) > (track.aspect if hidden else 1.4):
        track.aspect += (min(aspect, 3.5) - track.aspect) * smoothing
    length = track.width * (1 + (track.aspect - 1) * upright)

    depth = distance(blob, blob.top + blob.down * (length - track.width * 0.5 * (1 - upright)))
    reach = 1.0 if camera.orthographic else depth
    position = (
        rotation @ (unproject(camera, *blob.top + blob.down * length / 2) * (reach, reach, depth))
        + camera.world_from_camera[:3, 3]
    )
    height_m = track.width * track.aspect * reach / camera.fx
    eye = camera.world_from_camera[:3, 3]
    if track.position is not None and track.eye is not None and elapsed > 0:
        share = 1 - np.exp(-elapsed / 0.3)
        track.velocity += ((position - track.position) / elapsed - track.velocity) * share
        track.slip_m_s += (
            _APPARENT_SPEED_SHARE * float(np.linalg.norm(eye - track.eye)) / elapsed - track.slip_m_s
        ) * share
    speed = (float(np.hypot(track.velocity[0], track.velocity[2])) - track.slip_m_s) * 1.8 / height_m
    if track.heading is None:
        track.heading = float(np.arctan2(-view_ray[0], -view_ray[2]))
    if speed > 0.6:
        swing = (np.arctan2(track.velocity[0], track.velocity[2]) - track.heading + np.pi) % (2 * np.pi) - np.pi
        track.heading += swing * smoothing
    track.walked_m = track.walked_m + min(speed, 3.5) * elapsed if speed > (0.35 if track.walked_m else 0.6) else 0.0
    track.top, track.position, track.eye, track.seen_s = blob.top, position, eye, time_s

    pose, (cos, sin) = np.eye(4), (np.cos(track.heading), np.sin(track.heading))
    pose[:3, :3], pose[:3, 3] = [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]], position
    girth = height_m * min(1 / track.aspect, 0.45)
    return Entity(track.id, "character", track.color, pose, (girth, height_m, girth), travelled_m=track.walked_m)
