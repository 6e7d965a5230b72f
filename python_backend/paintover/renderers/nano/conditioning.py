"""Turns a frame into the planes that the network reads. Nothing here depends on the style or on history."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.camera import lens_of
from paintover.core.frame import Array, Camera, Frame, Vec3
from paintover.core.kernels import kernel
from paintover.core.surfaces import Surface
from paintover.renderers.finishes import finish_table
from paintover.renderers.nano import figures as figure_volumes
from paintover.renderers.nano import geometry
from paintover.renderers.nano.part_surfaces import apply_finishes

# Full-size planes, in order.
SHADE, EDGE, UP, SUN = range(4)
FIGURE, TEXTURE, HISTORY = slice(4, 8), slice(8, 12), slice(12, 16)
FINE_PLANES = 16
# Half-size planes, in order.
BLOCKOUT, NORMAL, LOCAL = slice(0, 3), slice(3, 5), slice(5, 8)
DISTANCE, RELIEF, SKY, PROXY, HAS_GEOMETRY, HAS_SUN, TINTED, ONE = range(8, 16)
COARSE_PLANES = 16

_SHADE_OF_RATIO = 2.0
_SKY_SURFACE = int(Surface.SKY)


@dataclass(frozen=True, eq=False)
class Conditions:
    """`fine` and `coarse` are the network's inputs, with texture and history still to be filled in.

    `surface` and `place` say where each pixel reads the atlas, and `proxy` marks the pixels of figures' proxies.
    `rays` are what the figures were drawn along, farthest first, and `depth_m` is the scenery's, behind any proxy.
    """

    fine: Array
    coarse: Array
    surface: Array
    place: Array
    proxy: Array
    rays: Sequence[figure_volumes.Rays] = ()
    depth_m: Array | None = None


class LightMeter:
    """Tracks how bright each surface is in full light, so that a dark grey is not mistaken for a shadow."""

    # The quantile taken as full light. Guessed surfaces hold some of their brighter neighbours, so theirs is lower.
    MEASURED, GUESSED = 0.93, 0.75

    def __init__(self) -> None:
        self.quantile = self.MEASURED
        self.levels = np.zeros(len(Surface), np.float32)
        self._known = np.zeros(len(Surface), bool)

    def read(self, luma: Array, surface: Array) -> None:
        step = max(1, luma.shape[1] // 128)
        bins = surface[::step, ::step].astype(np.int32) * 256 + luma[::step, ::step].astype(np.uint8)
        counts = np.bincount(bins.ravel(), minlength=len(Surface) * 256).reshape(-1, 256).cumsum(axis=1)
        bright = np.maximum((counts < self.quantile * counts[:, -1:]).sum(axis=1), 12)
        scenery = counts.sum(axis=0) - counts[Surface.SKY]
        seen = counts[:, -1] >= 12
        # Quick to rise and slow to fall: walking into a shadow must not turn it into sunlight.
        rate = np.where(self._known, np.where(bright > self.levels, 0.2, 0.004), 1.0)
        self.levels += (seen * rate * (bright - self.levels)).astype(np.float32)
        self._known |= seen
        self.levels[~self._known] = max((scenery < self.quantile * scenery[-1]).sum(), 12)


def condition(
    frame: Frame,
    figures: figure_volumes.Figures | figure_volumes.PosedFigures,
    meter: LightMeter,
    *,
    read_light: bool = True,
) -> Conditions:
    """Condition a frame that has depth and a camera, and even sides."""
    assert frame.depth_m is not None and frame.camera is not None
    width, height = frame.size
    fine = np.empty((FINE_PLANES, height, width), np.float32)
    coarse = np.empty((COARSE_PLANES, height // 2, width // 2), np.float32)
    entities = [e for e in frame.entities if figure_volumes.has_figure(e)]
    instances = np.zeros((height, width), np.uint32) if frame.instances is None else frame.instances
    proxy = _is_in(instances, np.sort(np.array([e.id for e in entities], np.uint32)))

    depth = np.minimum(frame.depth_m, np.float32(geometry.FAR_M))
    classes = np.zeros((height, width), np.uint8) if frame.classes is None else frame.classes.copy()
    # The brightest channel, since a saturated blue is no shadow.
    luma = cv2.max(cv2.max(frame.color[..., 0], frame.color[..., 1]), frame.color[..., 2]).astype(np.float32)
    finishes = None if frame.parts is None else finish_table(frame.part_names).take(frame.parts)
    if finishes is not None and proxy.any():
        geometry.fill_behind(proxy, depth.copy(), finishes, luma.copy())
    geometry.fill_behind(proxy, depth, classes, luma)

    surface, place = _geometry_planes(depth, classes, finishes, frame.camera, frame.sun_direction, fine, coarse)
    if read_light:
        meter.read(luma, surface)
    _shading_planes(frame.color, luma, surface, proxy, meter.levels, fine[SHADE], coarse)
    coarse[HAS_GEOMETRY], coarse[HAS_SUN], coarse[TINTED], coarse[ONE] = 1, frame.sun_direction is not None, 1, 1

    fine[FIGURE], coarse[LOCAL] = 0, 0
    cast = list(figure_volumes.cast(entities, frame.camera, depth, instances))
    for rays in cast:
        figures.draw(rays, fine[FIGURE], coarse[LOCAL])
    return Conditions(fine, coarse, surface, place, proxy, cast, depth)


def moving(planes: Conditions) -> Array:
    """The pixels of figures and their proxies, with a margin. They are painted afresh in every frame."""
    covered = (planes.proxy | (planes.fine[FIGURE][3] > 0.02)).view(np.uint8)
    return np.asarray(cv2.dilate(covered, np.ones((3, 3), np.uint8))).view(np.bool_)


def forget_sun(planes: Conditions) -> None:
    planes.fine[SUN] = planes.coarse[HAS_SUN] = 0


def forget_geometry(planes: Conditions) -> None:
    """Clear what only measured depth can give. Guessed depth still places patterns, haze and the sky."""
    forget_sun(planes)
    planes.fine[UP] *= planes.surface == Surface.SKY
    planes.fine[EDGE] = planes.coarse[NORMAL] = planes.coarse[RELIEF] = planes.coarse[HAS_GEOMETRY] = 0


def _geometry_planes(
    depth: Array, classes: Array, finishes: Array | None, camera: Camera, sun: Vec3 | None, fine: Array, coarse: Array
) -> tuple[Array, Array]:
    lens, pose = lens_of(camera), camera.world_from_camera.copy()
    # Patterns repeat, so only the position within one period matters; float32 then holds it far from the origin too.
    pose[:3, 3] %= geometry.PERIOD_M
    field = -depth if camera.orthographic else 1 / depth
    normals, place = np.empty((3, *depth.shape), np.float32), np.empty((3, *depth.shape), np.float32)
    surface, heights = np.empty(depth.shape, np.uint8), np.empty(depth.shape, np.float32)
    geometry.compute_normals(_padded(field), lens, normals, fine[EDGE])
    towards_sun = np.array(sun or (0, 0, 0), np.float32)
    light = fine[UP : SUN + 1]
    geometry.compute_surfaces(
        depth, classes, normals, lens, pose.astype(np.float32), towards_sun, surface, place, light, heights
    )
    if finishes is None:
        geometry.mark_stairs(surface, classes, fine[UP], heights, place, depth)
    else:  # The parts say where stairs are, and the guess would streak railings and kerbs.
        apply_finishes(finishes, fine[UP], surface, place)

    half, half_depth = np.ascontiguousarray(field[::2, ::2]), np.ascontiguousarray(depth[::2, ::2])
    # How far nearby surfaces stand in front of a pixel, in metres: the cue for ambient occlusion.
    relief = (cv2.blur(half, (9, 9)) - half) * (1 if camera.orthographic else half_depth**2)
    coarse[RELIEF] = relief / (0.1 + 0.7 * np.abs(relief) + relief**2)
    coarse[NORMAL] = normals[:2, ::2, ::2]
    coarse[DISTANCE] = 3 * half_depth / (half_depth + 60)
    return surface, place


def _padded(field: Array) -> Array:
    """Pad by two pixels that continue each border's plane, but not so well that the padding is preferred to it."""
    out = cv2.copyMakeBorder(field, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    for view in (out, out.T):
        view[1], view[-2] = 2 * view[2] - view[3], 2 * view[-3] - view[-4]
        view[0] = view[-1] = 1e9
    return np.asarray(out)


@kernel
def _is_in(instances: Array, sorted_ids: Array) -> Array:
    found = np.zeros(instances.shape, np.bool_)
    for y in range(instances.shape[0]):
        for x in range(instances.shape[1]):
            if instances[y, x]:
                at = np.searchsorted(sorted_ids, instances[y, x])
                found[y, x] = at < len(sorted_ids) and sorted_ids[at] == instances[y, x]
    return found


@kernel
def _shading_planes(
    color: Array, luma: Array, surface: Array, proxy: Array, levels: Array, shade: Array, coarse: Array
) -> None:
    scales = np.float32(_SHADE_OF_RATIO) / levels
    scales[_SKY_SURFACE] = 0
    for y in range(luma.shape[0]):
        for x in range(luma.shape[1]):
            scale = scales[surface[y, x]]
            shade[y, x] = min(luma[y, x] * scale - np.float32(1.5), np.float32(1.5)) if scale else 0
    for y in range(coarse.shape[1]):
        for x in range(coarse.shape[2]):
            for c in range(3):
                coarse[c, y, x] = color[2 * y, 2 * x, c] * np.float32(1 / 127.5) - np.float32(1)
            coarse[SKY, y, x], coarse[PROXY, y, x] = surface[2 * y, 2 * x] == _SKY_SURFACE, proxy[2 * y, 2 * x]
