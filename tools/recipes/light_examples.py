"""Turns rendered views into examples: a blockout as some engine might send it, and the light that it lacks."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from paintover.core.camera import to_world, unproject_image
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera, Frame
from paintover.core.shaders.simd_runner import SimdRunner
from paintover.renderers.nano.conditions import Conditioner
from paintover.renderers.nano.light_network import BOUNCE
from paintover.training.objective import Tensors

VIEW_VERSION = 1
LABELS = ("occlusion", "sky", "sun_bounce", "wear", "grime", "band")
# Of each noisy plane, how many pixels around are averaged, and the most that a pixel counts for.
_SMOOTHED = {"occlusion": (1, 1), "sky": (2, 2), "sun_bounce": (2, 2), "lamp_bounce": (2, 4), "overhead": (2, 1)}
_UNUSED = ("version", "pose", "focal", "orthographic", "to_sun", "follows")


@dataclass(frozen=True, eq=False)
class View:
    """`planes` are H x W, in half precision. A view that `follows` is a step on from the one before it."""

    name: str
    camera: Camera
    to_sun: Array
    follows: bool
    depth_m: Array
    planes: dict[str, Array]

    def mirrored(self) -> "View":
        across = np.diag([-1.0, 1, 1, 1])
        camera = replace(self.camera, world_from_camera=across @ self.camera.world_from_camera @ across)
        planes = {name: plane[:, ::-1] for name, plane in self.planes.items()}
        return replace(
            self, camera=camera, to_sun=self.to_sun * (-1, 1, 1), depth_m=self.depth_m[:, ::-1], planes=planes
        )


def _denoised(planes: dict[str, Array], points: Array, normals: Array) -> dict[str, Array]:
    """Averages over nearby pixels of the same plane. Otherwise, steps after the first would learn to paint noise."""
    height, width = points.shape[:2]
    offsets = np.einsum("yxk,yxk->yx", normals, points)
    layers = [*normals.transpose(2, 0, 1), offsets, *(np.minimum(planes[k], top) for k, (_, top) in _SMOOTHED.items())]
    padded = np.pad(np.array(layers, np.float32), ((0, 0), (2, 2), (2, 2)))
    own, radii = padded[:, 2:-2, 2:-2], np.array([radius for radius, _ in _SMOOTHED.values()])
    sums, counts = np.zeros((2, len(radii), height, width), np.float32)
    for down, right in np.ndindex(5, 5):
        other, reached = (
            padded[:, down : down + height, right : right + width],
            radii >= max(abs(down - 2), abs(right - 2)),
        )
        alike = ((other[:3] * own[:3]).sum(axis=0) > 0.98) & (np.abs(other[3] - own[3]) < 0.05)
        sums[reached] += other[4:][reached] * alike
        counts[reached] += alike
    return dict(zip(_SMOOTHED, sums / np.maximum(counts, 1), strict=True))


def read_view(path: Path, *, denoise: bool) -> View:
    with np.load(path) as file:
        if file.get("version") != VIEW_VERSION:
            raise PaintoverError(f"{path} is not a view of version {VIEW_VERSION}. Run `recipe light-views` again.")
        planes = dict(file)
    _, pose, focal, orthographic, to_sun, follows = map(planes.pop, _UNUSED)
    depth_m, normals = planes.pop("depth_m"), planes.pop("normals").astype(np.float32)
    height, width = depth_m.shape
    camera = Camera(float(focal), float(focal), width / 2, height / 2, pose, orthographic=bool(orthographic))
    points = to_world(camera, unproject_image(camera, np.minimum(depth_m, 1e3)))
    if denoise:
        planes |= _denoised(planes, points - pose[:3, 3], normals)
    for name in ("occlusion", "sky"):
        planes[name][np.isinf(depth_m)] = 1
    # What a blockout's materials do: a grey for each face, a checker, and grid lines.
    faces = np.round(normals * 2) @ (1.3, 2.9, 4.1) + np.floor((normals * points).sum(axis=-1) / 3 + 0.37) * 1.7
    cells, along = points + 0.013, np.abs(normals) < 0.7
    planes |= {"up": normals[..., 1], "facing": np.maximum(normals @ to_sun, 0), "greys": np.sin(faces * 7)}
    planes |= {"checker": (np.floor(cells) * along).sum(axis=-1) % 2, "grid": ((cells % 1 < 0.04) & along).any(axis=-1)}
    planes = {name: plane.astype(np.float16) for name, plane in planes.items()}
    return View(path.stem, camera, to_sun, bool(follows), depth_m, planes)


def read_views(folder: Path, *, denoise: bool) -> list[View]:
    if not (paths := sorted(folder.glob("*.npz"))):
        raise PaintoverError(f"{folder} holds no views. Render some with `python -m tools recipe light-views`.")
    return [read_view(path, denoise=denoise) for path in paths]


def _floats(view: View, *names: str) -> Array:
    return torch.from_numpy(np.stack([view.planes[name] for name in names])).float().numpy()


def blockout(view: View, rng: Generator) -> tuple[Frame, Array]:
    """A frame with random greys, ambient and lamps, and its six labels."""
    sun, facing, lamp, up, greys, checker, grid = _floats(
        view, "sun", "facing", "lamp", "up", "greys", "checker", "grid"
    )
    sunshine, lamps = float(rng.random() < 0.93), float(rng.uniform(0.4, 2) * (rng.random() < 0.85))
    ambient = rng.uniform(0.2, 0.45) if rng.random() < 0.65 else rng.uniform(0.03, 0.25)
    light = ambient * (1 + rng.uniform(0, 0.4) * up) + (1 - ambient) * lamps * lamp
    light += (1 - ambient) * sunshine * (sun if rng.random() < 0.88 else facing)
    grey = rng.uniform(0.6, 0.85) if rng.random() < 0.8 else rng.uniform(0.3, 0.6)
    strengths = (rng.uniform((0, -0.12, -0.3), (0.15, 0.12, 0.15)) * (rng.random(3) < (0.5, 0.25, 0.5))).tolist()
    value = grey * (1 + strengths[0] * greys + strengths[1] * checker + strengths[2] * grid) * light ** (1 / 2.2)
    value[np.isinf(view.depth_m)] = rng.uniform(0.55, 0.9) if sunshine else rng.uniform(0.05, 0.5)
    color = cv2.cvtColor(cv2.convertScaleAbs(value, alpha=255), cv2.COLOR_GRAY2RGB)
    to_sun = tuple(view.to_sun.tolist()) if rng.random() < 0.8 else None
    labels, (lamp_bounce,) = _floats(view, *LABELS), _floats(view, "lamp_bounce")
    labels[BOUNCE] = np.minimum(sunshine * labels[BOUNCE] + lamps * lamp_bounce, 1)
    return Frame(0, 0.0, color, view.depth_m.copy(), camera=view.camera, sun_direction=to_sun), labels


class Examples:
    """Conditions views as serving does."""

    def __init__(self) -> None:
        self._condition, self._count = Conditioner(SimdRunner()), 0

    def __call__(self, view: View, rng: Generator) -> Tensors:
        frame, labels = blockout(view, rng)
        self._count += 1
        # A new level's name gives a new light meter.
        conditions = self._condition(replace(frame, level=str(self._count))).planes.clone()
        return {"conditions": conditions, "labels": torch.from_numpy(labels)}
