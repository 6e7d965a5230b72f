"""Tells when depth that is declared as metres plainly is not. Whatever could be a true scene is let through."""

import numpy as np

from paintover.clips.depth_geometry import surface_of, thinned
from paintover.core.camera import to_camera
from paintover.core.frame import Array, Camera, Frame

_FAR_M, _SKY_M = 30, 60_000
_GIANT_WALL_HEIGHT_M, _GIANT_WALL_LENGTH_M, _GIANT_CHARACTER_M = 100, 150, 50
_MIN_SAMPLES = 16
_REMEDIES = {
    True: "Send the distance along the view axis in metres; for passes, give depth_range in passes.json.",
    False: "Send metres, or declare the unit: conventions.unit_m, or for passes depth_unit_m in passes.json.",
}


class _View:
    """A sample of one frame's surfaces, around its camera and along the world's axes."""

    def __init__(self, frame: Frame, camera: Camera, depth_m: Array) -> None:
        small, picked = thinned(camera, depth_m.shape)
        depth = np.where(depth_m[picked] < _SKY_M, depth_m[picked], np.inf)
        seen, turn = np.isfinite(depth), camera.world_from_camera[:3, :3]
        self.points, self.normals = (each[seen] @ turn.T for each in surface_of(small, depth))
        self.depths, self.samples, self.eye_y = depth[seen], depth.size, camera.world_from_camera[1, 3]
        ids = np.zeros(depth.shape) if frame.instances is None else frame.instances[picked] * seen
        shown = set(np.unique(ids).tolist()) - {0}
        self.entities = [entity for entity in frame.entities if entity.id in shown][:32]
        # How far each entity is by depth, over how far it is by its record.
        self.ratios = [
            float(np.median(depth[ids == entity.id]) / distance)
            for entity in self.entities
            if (distance := to_camera(camera, entity.world_from_entity[:3, 3])[2]) > max(entity.size_m)
        ]

    def eye_height(self) -> float | None:
        floor = self.normals[:, 1] > 0.995
        return float(-np.median(self.points[floor, 1])) if floor.sum() > 0.1 * self.samples else None

    def is_flat(self) -> bool:
        spread = np.linalg.svd(self.points - self.points.mean(axis=0), compute_uv=False)
        return bool(spread[2] < 0.002 * spread[0])

    def has_giant_wall(self) -> bool:
        """One upright plane, unbroken. A cliff is no plane, and towers in a row have gaps between them."""
        lean = 0.5 if self.is_flat() else 0.03
        upright = np.flatnonzero((np.abs(self.normals[:, 1]) < lean) & self.normals.any(axis=1))
        for sample in upright[:: len(upright) // 16 + 1]:
            normal, offsets = self.normals[sample], self.points[upright] - self.points[sample]
            wall = offsets[(np.abs(offsets @ normal) < 0.01 * self.depths[upright])]
            if len(wall) > 0.04 * self.samples and np.ptp(wall[:, 1]) > _GIANT_WALL_HEIGHT_M:
                along = np.sort(wall @ np.cross(normal, (0, 1, 0)))
                runs = np.split(along, np.flatnonzero(np.diff(along) > 0.06 * self.depths[sample]) + 1)
                if max(map(np.ptp, runs)) > _GIANT_WALL_LENGTH_M:
                    return True
        return False


def _is_normalized(view: _View) -> bool:
    nearest, farthest, height = view.depths.min(), view.depths.max(), view.eye_height()
    if view.ratios:
        return bool(np.median(view.ratios) < 0.4)
    if view.is_flat():
        return False
    return bool(
        0.01 < np.mean(view.depths == 1) < 0.99  # The far plane.
        or (nearest > 0.8 and farthest > 0.99 and np.median(view.depths) > 0.96)  # A z-buffer crowds towards 1.
        or np.median(view.depths) < 0.1
        or farthest > 15 * nearest
        or (height is not None and 0 < height < 0.12)
    )


def _is_small_unit(view: _View) -> bool:
    if view.ratios and np.median(view.ratios) > 20:
        return True
    if heights := [entity.size_m[1] for entity in view.entities if entity.kind == "character"]:
        return bool(np.median(heights) > _GIANT_CHARACTER_M)
    if view.ratios and np.median([max(entity.size_m) for entity in view.entities]) < _GIANT_CHARACTER_M:
        return False
    # With the camera in metres, a hundredth of its height over the floor is its height over the origin.
    height = view.eye_height()
    return (height is not None and abs(height / 100 - view.eye_y) < 0.05 * view.eye_y) or view.has_giant_wall()


class DepthUnitCheck:
    """It is done once a frame has shown its unit, and until then looks at ever fewer frames."""

    def __init__(self) -> None:
        self._frames, self._is_done = 0, False

    def notice(self, frame: Frame) -> str | None:
        # An orthographic camera may stand at any distance.
        if self._is_done or frame.depth_m is None or frame.camera is None or frame.camera.orthographic:
            return None
        self._frames += 1
        if self._frames.bit_count() > 1:
            return None
        view = _View(frame, frame.camera, frame.depth_m)
        if len(view.depths) < _MIN_SAMPLES:
            return None
        nearest, farthest = float(view.depths.min()), float(view.depths.max())
        if farthest <= 1 and _is_normalized(view):
            unit = "likely a depth buffer from 0 to 1"
        elif nearest > _FAR_M and _is_small_unit(view):
            unit = "likely in " + ("centimetres" if nearest < 1500 else "millimetres, or in centimetres")
        else:
            self._is_done = farthest > 1 and nearest < _FAR_M
            return None
        self._is_done = True
        return (
            f"Depth is declared as metres, but it runs from {nearest:.4g} to {farthest:.4g} and is {unit}. "
            + _REMEDIES[farthest <= 1]
        )
