"""Random scenes of boxes. A LoRA meets them while it learns, so that it stays tame in places unlike its clips."""

from dataclasses import replace

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from paintover.core.camera import look_at
from paintover.core.frame import Camera, Class, Entity, Frame
from paintover.recording.importing.shapes import RayCastImage
from paintover.training.nano.views import conditioner_on

_VIEWS, _SIZE = 24, (96, 64)


def unrelated_frame(rng: Generator, size: tuple[int, int] = _SIZE) -> Frame:
    """From near or far, at eye level or from above, in daylight or nearly dark."""
    scale_m, focal = np.exp(rng.uniform(-0.5, 2.5)), size[0] * np.exp(rng.uniform(-0.8, 1))
    eye = np.array((0, scale_m * rng.uniform(0.3, 2), 0))
    ahead = np.array((0, rng.uniform(-1.2, 0.3), 1))
    camera = Camera(focal, focal, size[0] / 2, size[1] / 2, look_at(eye, eye + ahead))
    canvas = RayCastImage(camera, size)
    for number in range(1, rng.integers(2, 9)):
        pose, extent = np.eye(4), scale_m * np.exp(rng.uniform(-1.5, 1.5, 3))
        pose[:3, :3] = cv2.Rodrigues(np.array((0, rng.uniform(0, np.pi), 0)))[0]
        pose[:3, 3] = scale_m * rng.uniform((-3, 0, 1), (3, 0, 7)) + (0, extent[1] / 2, 0)
        pose[1, 3] += scale_m * rng.uniform(1, 3) * (rng.random() < 0.25)
        canvas.draw(Entity(number, "prop", "red", pose, tuple(extent)), "box" if rng.random() < 0.8 else "ellipsoid")
    patches = cv2.resize(rng.normal(0, 1, rng.integers(1, 6, 2)), size, interpolation=cv2.INTER_CUBIC)
    light = np.exp(rng.uniform(-1.5, 0.3) + 0.35 * np.tanh(patches * rng.uniform(0.5, 10)))
    grey = (canvas.color.max(axis=2) * light).clip(0, 255).astype(np.uint8)
    classes = np.where(canvas.instances > 0, np.uint8(Class.WALL), canvas.classes)
    frame = Frame(0, 0.0, np.dstack([grey] * 3), canvas.depth_m, classes, camera=camera)
    return replace(frame, sun_direction=tuple(rng.uniform((-1, 0.2, -1), 1))) if rng.random() < 0.7 else frame


def unrelated_conditions(device: torch.device) -> Tensor:
    """Views x 16 x h x w, the same in every run."""
    rng = np.random.default_rng(0)
    return torch.stack([conditioner_on(device)(unrelated_frame(rng)).planes for _ in range(_VIEWS)])
