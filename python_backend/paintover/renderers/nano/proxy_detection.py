"""Finds characters by their proxy colour where no entity records came, and follows them from frame to frame."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from paintover.core.camera import unproject
from paintover.core.frame import PROXY_COLORS, Array, Camera, Entity

MIN_CHROMA, _MIN_PIXELS, _MAX_BLOBS_PER_HUE = 28, 14, 128
_FORGET_S = 1.5
_APPARENT_SPEED_SHARE = 0.45
"""Someone who stands still seems to move at up to this share of a guessed camera's speed."""
_FIRST_ID = 1 << 31
_HUES = cv2.cvtColor(np.array([list(PROXY_COLORS.values())], np.float32), cv2.COLOR_RGB2HSV)[0, :, 0]


@dataclass(frozen=True, eq=False)
class Blob:
    """A patch of one hue. `top` is its upper tip, `down` its axis, and `mask` covers `window` of the frame.

    It is `rounded` if it is convex and shaded, unlike a letter or a flat panel of the interface.
    """

    window: tuple[slice, slice]
    mask: Array
    color: str
    top: Array
    down: Array
    width: float
    length: float
    rounded: bool


def chroma_of(color: Array) -> Array:
    """How far each pixel is from grey, 0 to 255."""
    red, green, blue = cv2.split(color)
    return np.asarray(cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue))


def find_blobs(color: Array, chroma: Array) -> list[Blob]:
    strong = (chroma > MIN_CHROMA).view(np.uint8)
    if cv2.countNonZero(strong) < _MIN_PIXELS:
        return []
    # Cut where the colour changes abruptly, which separates proxies of one hue that overlap.
    kernel = np.ones((3, 3), np.uint8)
    inner = cv2.erode(strong, kernel, iterations=2)
    steps = cv2.split(cv2.morphologyEx(color, cv2.MORPH_GRADIENT, kernel))
    whole = strong & ~(inner & (cv2.max(cv2.max(steps[0], steps[1]), steps[2]) > 40).view(np.uint8))
    hue = cv2.cvtColor(color, cv2.COLOR_RGB2HSV_FULL)[..., 0]
    peak_of_hue = _nearest_peaks(hue[cv2.erode(whole, kernel).view(np.bool_)])
    peaks, blobs = cv2.LUT(hue, peak_of_hue), []
    for peak in np.unique(peak_of_hue):
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(whole & (peaks == peak), connectivity=4)
        for label in np.argsort(-boxes[1:, cv2.CC_STAT_AREA])[:_MAX_BLOBS_PER_HUE] + 1:
            x, y, width, height, area = boxes[label]
            if _MIN_PIXELS <= area < 0.2 * chroma.size:
                window = slice(max(y - 3, 0), y + height + 3), slice(max(x - 3, 0), x + width + 3)
                blobs.append(_blob_of(window, labels[window] == label, color[window]))
    return sorted(blobs, key=lambda blob: -int(blob.mask.sum()))


def _nearest_peaks(hues: Array) -> Array:
    """For each of the 256 hues, the nearest one that is common among `hues`."""
    apart = np.abs((np.arange(256)[:, None] - np.arange(256) + 128) % 256 - 128)
    counts = np.exp(-((apart / 4) ** 2)) @ np.bincount(hues, minlength=256)
    peaks = np.flatnonzero((counts >= np.where(apart < 14, counts, 0).max(axis=1)) & (counts > 2))
    return np.asarray(peaks[apart[:, peaks].argmin(axis=1)], np.uint8) if len(peaks) else np.zeros(256, np.uint8)


def _blob_of(window: tuple[slice, slice], mask: Array, color: Array) -> Blob:
    points = np.argwhere(mask)[:, ::-1] + (window[1].start + 0.5, window[0].start + 0.5)
    centre = points.mean(axis=0)
    spreads, axes = np.linalg.eigh(np.cov(points.T))
    down = axes[:, 1] * np.sign(axes[1, 1])
    if spreads[1] < 1.6 * spreads[0] or down[1] < 0.8:
        down = np.array((0.0, 1.0))
    along, across = (points - centre) @ down, (points - centre) @ (down[1], -down[0])
    hue = cv2.cvtColor(color[mask].mean(axis=0, dtype=np.float32)[None, None], cv2.COLOR_RGB2HSV)[0, 0, 0]
    name = list(PROXY_COLORS)[int(np.abs((_HUES - hue + 180) % 360 - 180).argmin())]
    convex = len(points) > 0.92 * cv2.contourArea(cv2.convexHull(points.astype(np.float32)))
    core = color[cv2.erode(mask.view(np.uint8), np.ones((5, 5), np.uint8), borderValue=0).view(np.bool_)]
    lettering = bool((color.min(axis=2) > 240).mean() > 0.2 and len(points) < 200)
    flat = len(core) > 100 and float(np.ptp(np.quantile(core.sum(axis=1), (0.1, 0.9)))) < 6
    return Blob(
        window,
        mask,
        name,
        centre + down * (along.min() - 0.5),
        down,
        np.ptp(across) + 1,
        np.ptp(along) + 1,
        convex and not (flat or lettering),
    )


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


class ProxyDetector:
    def __init__(self) -> None:
        self._tracks: list[_BlobTrack] = []
        self._next_id = _FIRST_ID

    def detect(
        self,
        blobs: list[Blob],
        proxy_probs: Array,
        cover: Array,
        camera: Camera,
        time_s: float,
        distance: Callable[[Blob, Array], float],
    ) -> tuple[list[Entity], Array]:
        """Entities, and their instance map.

        `proxy_probs` is each pixel's chance of being a proxy, `cover` marks scenery that could hide one's feet, and
        `distance` gives the depth of a blob whose feet are at a given pixel.
        """
        free = [track for track in self._tracks if 0 <= time_s - track.seen_s < _FORGET_S]
        self._tracks, entities, instances = list(free), [], np.zeros(cover.shape, np.uint32)
        for blob in blobs:
            near = [t for t in free if t.color == blob.color and np.linalg.norm(t.top - blob.top) < 1.5 * t.width + 4]
            track = min(near, key=lambda t: float(np.linalg.norm(t.top - blob.top)), default=None)
            prob = proxy_probs[blob.window][blob.mask].mean()
            capsule_like = blob.rounded and blob.width >= 3 and 0.8 < blob.length / blob.width < 4.5
            # The segmenter can miss a small proxy, but small things in a row are more likely letters.
            tiny = blob.width < 0.012 * cover.shape[1] and not _crowded(blob, blobs)
            if track is None and not (capsule_like and prob > (0.02 if tiny else 0.4)):
                continue
            if track is None:
                track, self._next_id = (
                    _BlobTrack(self._next_id, blob.color, blob.top, blob.width, time_s),
                    self._next_id + 1,
                )
                self._tracks.append(track)
            elif not capsule_like and (blob.width > 1.6 * track.width or prob < 0.02):
                continue
            else:
                free.remove(track)
            entities.append(_update_track(track, blob, cover, camera, time_s, distance))
            instances[blob.window][cv2.dilate(blob.mask.view(np.uint8), np.ones((5, 5), np.uint8)) > 0] = track.id
        return entities, instances


def _crowded(blob: Blob, blobs: list[Blob]) -> bool:
    others = (other for other in blobs if other is not blob and other.color == blob.color)
    return any(np.linalg.norm(other.top - blob.top) < 1.5 * blob.length for other in others)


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
