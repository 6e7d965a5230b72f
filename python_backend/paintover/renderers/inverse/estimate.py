"""What is estimated of one picture, and the frame that carries it to a renderer."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from paintover.core.camera import look_at
from paintover.core.frame import Array, Camera, Class, Frame
from paintover.renderers.inverse import edges
from paintover.renderers.inverse import planes as p

_PITCHES, _FOCALS, _HEIGHTS_M = (-1.2, 1.55), (0.4, 3.0), (0.5, 80.0)
_SQUARE_ON = math.radians(10)


@dataclass(frozen=True, eq=False)
class Estimate:
    """`cells` is h x w x PLANES, coarser than the picture, and `view` is the camera output."""

    cells: Array
    view: Array

    def camera(self, size: tuple[int, int]) -> Camera:
        """It stands over the origin and faces +Z, since one picture cannot say more."""
        pitch = np.clip(self.view[p.PITCH], *_PITCHES)
        focal = size[1] * float(np.clip(math.exp(self.view[p.LOG_FOCAL]), *_FOCALS))
        eye = np.array((0, np.clip(math.exp(self.view[p.LOG_HEIGHT]), *_HEIGHTS_M), 0))
        pose = look_at(eye, eye + np.array((0, -math.sin(pitch), math.cos(pitch))))
        return Camera(focal, focal, size[0] / 2, size[1] / 2, pose)

    def horizon(self, height: int) -> float:
        """Its row in a picture of this height. It may lie far outside."""
        return height / 2 - self.camera((1, height)).fy * math.tan(np.clip(self.view[p.PITCH], *_PITCHES))

    def yaw_to_walls(self) -> float:
        """The turn of its camera that lays most walls along the world's axes, as a floor's tiles are."""
        x, _, z = self.camera((1, 1)).world_from_camera[:3, :3] @ self.cells[..., p.NORMAL].reshape(-1, 3).T
        # The fourth power makes directions that differ by right angles agree.
        yaw = -float(np.angle((z + 1j * x) ** 4 @ self.cells[..., Class.WALL].ravel())) / 4
        return yaw if abs(yaw) > _SQUARE_ON else 0.0

    def scale_to(self, floor_m: Array) -> float:
        """What multiplies its depth to agree with a floor that has these depths, from the top row to the bottom."""
        rows = ((np.arange(len(self.cells)) + 0.5) * len(floor_m) / len(self.cells)).astype(int)
        # The near floor counts most, since a small error in the horizon moves the far floor a long way.
        weights = self.cells[..., p.FLOORS].sum(axis=2) ** 2 * (floor_m.min() / floor_m[rows, None]) ** 2 + 1e-4
        return math.exp(np.average(np.log(floor_m[rows, None]) - self.cells[..., p.LOG_DEPTH], weights=weights))

    def labels(self, color: Array) -> Array:
        """Each pixel's label, of the scene that any overlay hides."""
        return edges.likeliest(self.cells[..., p.CHANCES] * (np.arange(p.LABELS) != p.OVERLAY), color)

    def buffers(self, color: Array, labels: Array | None = None) -> dict[str, Array]:
        """A frame's images at the picture's size, by name. Normals are in the camera's space, and the sky has none."""
        classes = p.CLASS_OF_LABEL[self.labels(color) if labels is None else labels]
        fine = edges.enlarged(np.ascontiguousarray(self.cells[..., p.LABELS :]), color)
        log_depth, normals, gain, metallic, roughness = np.split(fine, np.cumsum([1, 3, 3, 1]), axis=2)
        solid = (classes != Class.SKY)[..., None]
        return {
            "depth_m": np.where(solid, np.exp(log_depth), np.float32(np.inf))[..., 0],
            "classes": classes,
            "normals": normals * (solid / np.sqrt(np.einsum("yxc,yxc->yx", normals, normals) + 1e-9)[..., None]),
            "albedo": cv2.convertScaleAbs(color * np.exp(gain * solid)),
            "metallic": (metallic * solid)[..., 0],
            "roughness": (roughness * solid)[..., 0],
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Inferred(Frame):
    """A frame of plain video with its estimate. Whatever geometry it has was not measured."""

    estimate: Estimate
