"""Fits a custom figure for a group that looks nothing like the base's figure.

The base has one character, tinted by proxy colour. Fitting that to several kinds of monster, in all poses and lights,
leaves a dark smear. So each kind and colour's clearest portrait is cut out and inflated into a solid.
That takes the finished view's ids: cutting by colour alone loses the dark parts of a figure in a dark room.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import torch

from paintover.core.camera import pixel_from_world
from paintover.core.frame import Array, Camera, Entity, Frame
from paintover.renderers.nano import conditioning, figures
from paintover.training.nano.targets import ALIKE, resemblance
from paintover.training.objective import Tensors

MAX_CUSTOM_FIGURES = 16
# A portrait shows the front of the figure's volume, at two pixels a voxel.
_WIDE, _TALL = 2 * figures.GRID[0], 2 * figures.GRID[1]
_SHORTEST_PX, _IN_A_FRAME, _MAX_HIDDEN, _STEEPEST = 16, 4, 0.1, 0.6
_MIN_PORTRAITS, _CANDIDATES, _MIN_COVER = 4, 16, 0.06
# A figure is painted in one light wherever it stands, and must show in a dark room.
_DIMMEST = 0.25


def _pixel_from_portrait(entity: Entity, camera: Camera) -> tuple[Array, Array]:
    """For an upright card through the entity that faces the camera; and the way to the camera in the entity's space."""
    eye = np.linalg.solve(
        entity.world_from_entity,
        camera.world_from_camera[:, 3] - 1e4 * camera.orthographic * camera.world_from_camera[:, 2],
    )[:3]
    width, height, _ = figures.extent_of(entity)
    across = np.array((eye[2], 0, -eye[0], 0)) / (np.hypot(eye[0], eye[2]) + 1e-9) * width / _WIDE
    down = np.array((0, -height / _TALL, 0, 0))
    corner = (0, 0, 0, 1) - (_WIDE - 1) / 2 * across - (_TALL - 1) / 2 * down
    pixel = (pixel_from_world(camera) @ entity.world_from_entity @ np.column_stack([across, down, corner]))[
        [0, 1, 2 + camera.orthographic]
    ]
    pixel[:2] -= 0.5 * pixel[2]
    return pixel, eye / np.linalg.norm(eye)


def _warped(image: Array, pixel_from_portrait: Array) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpPerspective(np.ascontiguousarray(image), pixel_from_portrait, (_WIDE, _TALL), flags=flags)
    )


def portraits(frame: Frame, planes: conditioning.Conditions, target: Array, target_ids: Array) -> Iterator[Tensors]:
    """Premultiplied RGBA of the largest characters and pickups that are seen whole, and not from above."""
    assert frame.camera is not None
    entities = {entity.id: entity for entity in frame.entities}
    for rays in sorted(planes.rays, key=lambda rays: -len(rays.pixels))[:_IN_A_FRAME]:
        entity, rows = entities[rays.id], np.ptp(rays.pixels[:, 0])
        if entity.kind == "vehicle" or rows < _SHORTEST_PX or frame.instances is None:
            continue
        matrix, towards = _pixel_from_portrait(entity, frame.camera)
        clear = _warped((frame.instances == rays.id).astype(np.float32), matrix)[
            _TALL // 8 : -_TALL // 8, _WIDE // 4 : -_WIDE // 4
        ]
        portrait = _warped(cv2.cvtColor(target, cv2.COLOR_RGB2RGBA) * (target_ids == rays.id)[..., None], matrix)
        if abs(towards[1]) > _STEEPEST or clear.mean() < 1 - _MAX_HIDDEN or portrait[..., 3].mean() < 255 * _MIN_COVER:
            continue
        drawn = _warped(planes.fine[conditioning.FIGURE].transpose(1, 2, 0), matrix)
        frontal = (1.1 + towards[2]) ** 2 if entity.kind == "character" else 1
        yield {
            "portrait": torch.from_numpy(portrait),
            "wearer": torch.tensor(figures.figure_key(rays)),
            "group": torch.tensor(zlib.crc32((entity.group or "").encode())),
            "view": torch.tensor(frontal * min(rows / _TALL, 1)),
            "resemblance": torch.tensor(resemblance(drawn.reshape(-1, 4), portrait[..., :3].reshape(-1, 3) / 255)),
        }


def _inflated(portrait: Array) -> Array:
    """Voxels x features. Each part is about as deep as it is wide, and has its front's colours all through."""
    inward = cv2.distanceTransform(np.pad(portrait[..., 3] > 0.5, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    planes = np.dstack([portrait, np.sqrt(inward * inward.max()) / _WIDE])
    planes = cv2.resize(planes, figures.GRID[:2], interpolation=cv2.INTER_AREA)
    planes = (planes + 1e-3 * cv2.blur(planes, (5, 5)))[::-1].transpose(1, 0, 2)[:, :, None]
    volume, from_middle = (
        np.zeros((*figures.GRID, figures.FEATURES), np.float32),
        np.abs(np.linspace(-1, 1, figures.GRID[2])),
    )
    volume[..., 0] = np.minimum(4 * planes[..., 3] - 1, 20 * (0.12 + 1.3 * planes[..., 4] - from_middle)).clip(-1, 2)
    volume[..., 1:4] = planes[..., :3] / np.maximum(planes[..., 3:4], 1e-6)
    return volume.reshape(-1, figures.FEATURES)


def _light(portrait: Array) -> float:
    """The mean level of the figure's pixels, from 0 to 1."""
    return float(portrait[..., :3].mean() / portrait[..., 3].mean()) + 1e-3


def _chosen(own: list[Tensors]) -> Array:
    """Of the largest and best-lit portraits, the one most like the others, and so not in mid-attack."""
    found = np.stack([tensors["portrait"].numpy() for tensors in own]) / np.float32(255)
    light = np.array([_light(portrait) for portrait in found])
    clarity = np.array([float(tensors["view"]) for tensors in own]) * np.minimum(light, np.quantile(light, 0.8))
    best = np.argsort(-clarity, kind="stable")[:_CANDIDATES]
    evened = found[best]
    evened[..., :3] *= max(np.quantile(light[best], 0.8), _DIMMEST) / light[best].reshape(-1, 1, 1, 1)
    oddness = np.square(evened - np.median(evened, axis=0)).mean(axis=(1, 2, 3)) + 1e-6
    return np.asarray(evened[np.argmax(clarity[best] / oddness)].clip(0, 1), np.float32)


def fit_custom_figures(found: Iterable[Tensors]) -> Iterator[tuple[figures.FigureKey, Array]]:
    """Where several groups share a kind and a colour, the one that showed best is the model."""
    by_key: dict[figures.FigureKey, list[Tensors]] = defaultdict(list)
    for tensors in found:
        by_key[tuple(tensors["wearer"].tolist())].append(tensors)
    for key, own in sorted(by_key.items(), key=lambda pair: -len(pair[1]))[:MAX_CUSTOM_FIGURES]:
        if len(own) < _MIN_PORTRAITS or np.quantile([float(one["resemblance"]) for one in own], 0.75) >= ALIKE:
            continue
        shown: dict[int, float] = defaultdict(float)
        for tensors in own:
            shown[int(tensors["group"])] += float(tensors["view"]) * _light(tensors["portrait"].numpy()) ** 2
        group = max(shown, key=shown.__getitem__)
        yield key, _inflated(_chosen([tensors for tensors in own if tensors["group"] == group]))
