"""Each entity's bounding box in a frame, and the share of it that is visible."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product

import cv2
import numpy as np

from paintover.core.camera import project
from paintover.core.frame import PROXY_COLORS, Array, Camera, Entity, Frame
from paintover.core.proxies import shape_of

Box = tuple[int, int, int, int]

CLEAR_SHARE, CLEAR_PIXELS = 0.4, 24


@dataclass(frozen=True)
class Visibility:
    """`box` bounds the proxy's visible pixels, ends excluded. `visible` is their share of its whole outline."""

    box: Box | None = None
    pixels: int = 0
    visible: float = 0.0

    @property
    def clear(self) -> bool:
        """Whether enough shows for a viewer to be expected to see it."""
        return self.visible >= CLEAR_SHARE and self.pixels >= CLEAR_PIXELS


def entity_visibility(frame: Frame, shapes: Mapping[int, str] | None = None) -> list[Visibility]:
    """One for each of the frame's entities. `shapes` names the proxies, by id, that are not their kind's usual one."""
    found = [Visibility()] * len(frame.entities)
    if frame.instances is None:
        return found
    rows, columns = np.nonzero(frame.instances)
    order = np.argsort(frame.instances[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    ids = frame.instances[rows, columns]
    for number, entity in enumerate(frame.entities):
        first, end = np.searchsorted(ids, (entity.id, entity.id + 1))
        if end > first:
            across, pixels = columns[first:end], int(end - first)
            box = int(across.min()), int(rows[first]), int(across.max()) + 1, int(rows[end - 1]) + 1
            shape = (shapes or {}).get(entity.id, shape_of(entity.kind))
            whole = _outline_area(entity, shape, frame.camera) if frame.camera else pixels
            found[number] = Visibility(box, pixels, round(min(1.0, pixels / max(whole, 1)), 2))
    return found


@cache
def _surface(shape: str) -> Array:
    """Points on a shape that fills the unit cube."""
    if shape == "box":
        return np.array(list(product((-0.5, 0.5), repeat=3)))
    profiles: dict[str, list[tuple[float, float]]] = {
        "cylinder": [(1, 1)],
        "sphere": [(1, 0), (0.92, 0.38), (0.71, 0.71), (0.38, 0.92), (0, 1)],
        "capsule": [(1, 0.61), (0.87, 0.8), (0.5, 0.95), (0, 1)],
    }
    rings = profiles[shape]
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    return np.divide([(r * np.cos(a), y * s, r * np.sin(a)) for r, y in rings for s in (-1, 1) for a in angles], 2)


def outline_of(entity: Entity, shape: str, camera: Camera) -> Array:
    """Points on screen whose hull is the proxy's outline. A box gives its corners."""
    pose = np.linalg.inv(camera.world_from_camera) @ entity.world_from_entity
    points = (_surface(shape) * entity.size_m) @ pose[:3, :3].T + pose[:3, 3]
    return project(camera, points, 0.05)


def _outline_area(entity: Entity, shape: str, camera: Camera) -> float:
    return float(cv2.contourArea(cv2.convexHull(outline_of(entity, shape, camera).astype(np.float32))))


def color_name(color: str) -> str:
    """The proxy colour that is, or is nearest, this one."""
    if color in PROXY_COLORS:
        return color
    wanted = np.frombuffer(bytes.fromhex(color[1:]), np.uint8) / 255
    return min(PROXY_COLORS, key=lambda name: float(np.linalg.norm(wanted - PROXY_COLORS[name])))
