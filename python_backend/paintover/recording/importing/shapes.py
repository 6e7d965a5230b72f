"""Draws proxies on a chequered floor, by casting each pixel's ray."""

from itertools import combinations, product
from typing import Literal, get_args

import cv2
import numpy as np

from paintover.clips.visibility import outline_of
from paintover.core.camera import unproject
from paintover.core.frame import PROXY_COLORS, Array, Camera, Class, Entity
from paintover.core.proxies import class_of
from paintover.renderers.inverse.odometry import FARTHEST_M, floor_depth

Shape = Literal["box", "wireframe", "cylinder", "ellipsoid"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
HULLS = {"box": "box", "wireframe": "box", "cylinder": "cylinder", "ellipsoid": "sphere"}
"""The solid that each shape fills, by the name that scenarios give it."""

SKY_COLOR = (205, 212, 220)
_FLOOR, _CHEQUER, _SQUARE_M = 140, 26, 1.0
_SUN = np.array((0.35, 0.85, 0.4), np.float32)
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (_CORNERS[a] != _CORNERS[b]).sum() == 1]
# Every solid is the part of a cube that lies within a unit ball over these axes.
_ROUND_AXES = {"box": (0, 0, 0), "cylinder": (1, 0, 1), "sphere": (1, 1, 1)}


def _rays(camera: Camera, columns: Array, rows: Array) -> Array:
    """In the camera's space, one unit deep."""
    return unproject(camera, columns + 0.5, rows[:, None] + 0.5).astype(np.float32)


def _entry(origin: Array, rays: Array, hull: str) -> tuple[Array, Array]:
    """Where rays enter a solid that fills -1 to 1, or infinity; and its normal there."""
    with np.errstate(divide="ignore", invalid="ignore"):
        walls = np.sort([(-1 - origin) / rays, (1 - origin) / rays], axis=0)
        enter, leave = walls[0].max(axis=-1), walls[1].min(axis=-1)
        normals = -np.sign(rays) * (walls[0] == enter[..., None])
        if any(axes := _ROUND_AXES[hull]):
            start, heading = origin * axes, rays * axes
            speed = np.square(heading).sum(axis=-1)
            middle = -(heading @ start) / speed
            half = np.sqrt(middle**2 - (start @ start - 1) / speed)
            normals = np.where(
                (middle - half > enter)[..., None], start + (middle - half)[..., None] * heading, normals
            )
            enter, leave = np.maximum(enter, middle - half), np.minimum(leave, middle + half)
        return np.where((enter < leave) & (enter > 0), enter, np.inf), normals


class RayCastImage:
    """It starts as the floor and the sky. Draw the farthest entity first, since a wireframe hides nothing."""

    def __init__(self, camera: Camera, size: tuple[int, int]) -> None:
        self._camera, pose = camera, camera.world_from_camera
        self._rays = _rays(camera, *map(np.arange, size))
        depth = floor_depth(camera, np.arange(size[1] + 1) + 0.5)
        sky = np.broadcast_to(depth[:-1, None] >= 0.999 * FARTHEST_M, size[::-1])
        ground = self._rays @ pose[::2, :3].T[:, :2].astype(np.float32) * depth[:-1, None, None] + pose[::2, 3][:2]
        # Each square's edge is as soft as a pixel is long there, so that far squares fade and do not shimmer.
        blur = np.maximum(np.abs(np.diff(depth)), depth[:-1] / camera.fx)[:, None, None] / _SQUARE_M
        waves = np.clip((2 * np.abs(ground / _SQUARE_M % 2 - 1) - 1) / np.maximum(blur, 1e-3), -1, 1)
        grey = _FLOOR + _CHEQUER * waves.prod(axis=2, keepdims=True) * np.clip(1.5 - 1.5 * blur, 0, 1)
        self.color = np.where(sky[..., None], SKY_COLOR, grey).astype(np.uint8)
        self.depth_m = np.where(sky, np.inf, depth[:-1, None]).astype(np.float32)
        self.classes = np.where(sky, Class.SKY, Class.GROUND).astype(np.uint8)
        self.instances = np.zeros(size[::-1], np.uint32)

    def draw(self, entity: Entity, shape: Shape) -> None:
        """It is drawn whole over the floor, since the detector saw it whole. A wireframe has its box's depth and id."""
        outline = outline_of(entity, "box", self._camera)
        low, high = (
            np.clip(end, 0, self.instances.shape[::-1]).astype(int) for end in (outline.min(0), outline.max(0) + 1)
        )
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        half = np.divide(entity.size_m, 2)
        local = (np.linalg.inv(entity.world_from_entity) @ self._camera.world_from_camera)[:3] / half[:, None]
        depth, normals = _entry(local[:, 3], self._rays[window] @ local[:, :3].T, HULLS[shape])
        hit = np.isfinite(depth) & ((self.instances[window] == 0) | (depth < self.depth_m[window]))
        self.depth_m[window][hit], self.instances[window][hit] = depth[hit], entity.id
        self.classes[window][hit], color = class_of(entity.kind), 255 * np.array(PROXY_COLORS[entity.color])
        if shape == "wireframe":
            ends, thickness = (16 * (outline - 0.5)).round().astype(int).tolist(), 1 + len(self.color) // 360
            for a, b in _EDGES:
                cv2.line(self.color, ends[a], ends[b], color.tolist(), thickness, cv2.LINE_AA, 4)
            return
        facing = (normals[hit] / half) @ entity.world_from_entity[:3, :3].T
        light = 0.72 + 0.28 * facing @ _SUN / np.linalg.norm(facing, axis=1)
        self.color[window][hit] = np.minimum(light[:, None] * color, 255)
