"""A level's own lights: how bright each is drawn, which of them reach the view, and their shadows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paintover.core.camera import to_camera, unproject
from paintover.core.frame import Array, Camera
from paintover.levels.scene import Light
from paintover.sandbox.culling import side_planes
from paintover.sandbox.viewer.meshes import LevelMeshes, Resources
from paintover.sandbox.viewer.shadows import DrawCasters, ShadowAtlas

MAX_LAMPS_IN_VIEW = 256
TILE_PX = 16
# Files disagree on units by factors of thousands, so the level's typical lamp is taken to light this far fully.
_LIT_M = 3.0
_REACH_M, _MIN_REACH_M, _MAX_REACH_M = 14.0, 2.5, 60.0
_FACE_PX, _LAMPS_A_ROW = 128, 6
_NEAR_M, _FITTING_M = 0.04, 0.6


@dataclass(frozen=True, eq=False)
class DepthTiles:
    """The least and greatest depth in each square of a picture that is not all sky, and the square's corner."""

    corners_px: Array
    near_m: Array
    far_m: Array

    @classmethod
    def of(cls, depth_m: Array) -> "DepthTiles":
        rows, columns = (np.arange(0, side, TILE_PX) for side in depth_m.shape)
        near = np.minimum.reduceat(np.minimum.reduceat(depth_m, columns, axis=1), rows)
        solid = np.where(depth_m < np.inf, depth_m, 0)
        far = np.maximum.reduceat(np.maximum.reduceat(solid, columns, axis=1), rows)
        seen = far > 0
        return cls(np.argwhere(seen)[:, ::-1] * TILE_PX, near[seen], far[seen])

    def points(self, camera: Camera, depth_m: Array) -> Array:
        """The middle of each square at these depths, in the camera's space."""
        x, y = (self.corners_px + TILE_PX / 2).T
        return unproject(camera, x, y, depth_m)


def _lamps_of(lights: Sequence[Light]) -> list[Light]:
    return [light for light in lights if light.kind != "directional" and light.intensity * max(light.color) > 0]


def exposure_of(lights: Sequence[Light]) -> float | None:
    """What a lux is drawn as. It depends on the lamps alone, so that moving a wall changes no light elsewhere."""
    strengths = np.sort([lamp.intensity for lamp in _lamps_of(lights)])
    if not len(strengths):
        return None
    # Weighted by how far each reaches, so that neither a crowd of candles nor one floodlight decides.
    weights = np.cumsum(np.minimum(strengths, np.quantile(strengths, 0.8, method="lower")) ** 0.5)
    return float(_LIT_M**2 / strengths[np.searchsorted(weights, weights[-1] / 2)])


def sun_of(lights: Sequence[Light]) -> tuple[Array, Array] | None:
    """The direction of the strongest directional light, and its colour, dimmed if the lamps far outshine it."""
    suns = [light for light in lights if light.kind == "directional" and light.intensity * max(light.color) > 0]
    if not suns:
        return None
    sun, exposure = max(suns, key=lambda light: light.intensity), exposure_of(lights)
    strength = 1.0 if exposure is None else np.clip(np.sqrt(4 * sun.intensity * exposure), 0.25, 1.0)
    return -sun.direction / np.linalg.norm(sun.direction), np.array(sun.color) / max(sun.color) * strength


class Lamps:
    """A lamp's six shadow maps are drawn when it first lights something in view."""

    def __init__(self, resources: Resources, lights: Sequence[Light], meshes: LevelMeshes, draw: DrawCasters) -> None:
        self._lamps, self._meshes, self._draw = _lamps_of(lights), meshes, draw
        self._positions = np.array([lamp.position for lamp in self._lamps]).reshape(-1, 3)
        self._strengths = np.array([lamp.intensity for lamp in self._lamps]) * (exposure_of(lights) or 0.0)
        reaches = np.clip(_REACH_M * np.sqrt(self._strengths) / _LIT_M, _MIN_REACH_M, _MAX_REACH_M)
        self._reaches = np.minimum(reaches, [max(lamp.range_m or np.inf, 2 * _FITTING_M) for lamp in self._lamps])
        self._capacity = min(len(self._lamps), MAX_LAMPS_IN_VIEW)
        rows = max(1, -(-self._capacity // _LAMPS_A_ROW))
        self._atlas = ShadowAtlas(resources, "lamp_shadows", _FACE_PX, 6 * _LAMPS_A_ROW, rows)
        self._slots: dict[int, tuple[int, float]] = {}

    def in_view(self, camera: Camera, planes: Array, tiles: DepthTiles) -> list[tuple[Array, dict[str, Any]]]:
        """For each lamp, the corners in pixels of all that it may light, and the uniforms of lamp.frag."""
        eye, found = camera.world_from_camera[:3, 3], []
        for index, box in self._lighting(camera, planes, tiles):
            lamp, (slot, near_m) = self._lamps[index], self._shadows_of(index)
            inner, outer = np.cos(lamp.cone) if lamp.kind == "spot" else (-1.0, -2.0)
            uniforms = {
                "lamp_position": tuple(lamp.position - eye),
                "lamp_color": tuple(np.multiply(lamp.color, self._strengths[index])),
                "lamp_direction": tuple(lamp.direction),
                "cone": (outer, max(inner, outer + 1e-3)),
                "span_m": (near_m, self._reaches[index]),
                "first_face": (6 * (slot % _LAMPS_A_ROW), slot // _LAMPS_A_ROW),
                "face_px": _FACE_PX,
            }
            found.append((box, uniforms))
        self._atlas.bind()
        return found

    def _lighting(self, camera: Camera, planes: Array, tiles: DepthTiles) -> Iterator[tuple[int, Array]]:
        offsets = self._positions - camera.world_from_camera[:3, 3]
        indices = np.flatnonzero((offsets @ planes[:, :3].T + planes[:, 3]).min(axis=1) > -self._reaches)
        if not len(indices):
            return
        indices = indices[np.argsort(np.linalg.norm(offsets[indices], axis=1) / self._reaches[indices])]
        starts, ends = tiles.points(camera, tiles.near_m), tiles.points(camera, tiles.far_m + 1e-3)
        along, room = ends - starts, self._capacity
        lengths, spread = (along**2).sum(axis=1), 0.71 * TILE_PX / min(camera.fx, camera.fy)
        for index, at in zip(indices.tolist(), to_camera(camera, self._positions[indices]), strict=True):
            nearest = starts + along * (((at - starts) * along).sum(axis=1) / lengths).clip(0, 1)[:, None]
            reach = self._reaches[index] + spread * (1.0 if camera.orthographic else at[2] + self._reaches[index])
            if len(lit := tiles.corners_px[((nearest - at) ** 2).sum(axis=1) < reach**2]):
                yield index, np.array([lit.min(axis=0), lit.max(axis=0) + TILE_PX])
                if not (room := room - 1):
                    return

    def _shadows_of(self, index: int) -> tuple[int, float]:
        if index not in self._slots:
            full = len(self._slots) == self._capacity
            slot = self._slots.pop(next(iter(self._slots)))[0] if full else len(self._slots)
            # A bulb that is modelled around the lamp would hide it altogether.
            near_m, open_m = _NEAR_M, self._draw_faces(index, slot, _NEAR_M)
            if open_m < _FITTING_M:
                near_m = open_m * 1.1
                self._draw_faces(index, slot, near_m)
            self._slots[index] = slot, near_m
        self._slots[index] = self._slots.pop(index)
        return self._slots[index]

    def _draw_faces(self, index: int, slot: int, near_m: float) -> float:
        """Returns the greatest depth that the lamp sees."""
        far_m, deepest = self._reaches[index], 0.0
        for face in range(6):
            axis, sign = face // 2, 1 - 2 * (face % 2)
            clip = np.zeros((4, 4))
            clip[0, (axis + 1) % 3] = clip[1, (axis + 2) % 3] = 1
            clip[2, axis], clip[3, axis] = sign * (far_m + near_m) / (far_m - near_m), sign
            clip[2, 3] = -2 * far_m * near_m / (far_m - near_m)
            planes = np.vstack([side_planes(clip), np.r_[-clip[3, :3], far_m]])
            self._atlas.begin(6 * slot + face)
            self._draw(self._meshes.select(planes, self._positions[index], pixel_rad=1 / _FACE_PX), clip)
            if deepest < _FITTING_M:
                stored = float(self._atlas.read(6 * slot + face).max())
                deepest = max(deepest, far_m * near_m / (far_m - stored * (far_m - near_m)))
        return deepest
