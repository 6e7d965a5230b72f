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
from paintover.core.frame import Array, Camera, Entity
from paintover.renderers.nano import figures
from paintover.renderers.nano.figure_layer import FigureLayer
from paintover.training.nano.views import Moment
from paintover.training.objective import Tensors

MAX_CUSTOM_FIGURES = 16
# A portrait shows the front of the figure's volume, at two pixels a voxel.
_WIDE, _TALL = 2 * figures.GRID[0], 2 * figures.GRID[1]
_SHORTEST_PX, _IN_A_FRAME, _MAX_HIDDEN, _STEEPEST = 16, 4, 0.1, 0.6
_MIN_PORTRAITS, _CANDIDATES, _MIN_COVER = 4, 16, 0.06
# A figure must show even if it was only ever seen in a dark room.
_DIMMEST = 0.25
_ALIKE = 0.55
"""The resemblance from which the base's figure is taken to be the target's."""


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


def _resemblance(figure: Array, target: Array) -> float:
    """The correlation of a drawn figure (N x 4, premultiplied) with the target (N x 3), where the figure is solid."""
    if (solid := figure[:, 3] > 230).sum() < 8:
        return 0.0
    ours, theirs = (colors - colors.mean(axis=0) for colors in (figure[solid, :3], target[solid]))
    return float((ours * theirs).sum() / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-6))


def portraits(moment: Moment, shipped: figures.Figures) -> Iterator[Tensors]:
    """Premultiplied RGBA of the largest characters and pickups that are seen whole, and not from above."""
    frame, device = moment.frame, moment.conditioned.planes.device
    placed = sorted(figures.placements(frame), key=lambda each: -np.prod(each.high - each.low))[:_IN_A_FRAME]
    if not placed or moment.target_ids is None or frame.instances is None or frame.camera is None:
        return
    entities, layer = {e.id: e for e in frame.entities}, FigureLayer(frame.size, device, in_torch=device.type != "cpu")
    layer.draw(frame, moment.conditioned.gbuffer, shipped)
    drawn = layer.words[figures.COLOR].cpu().numpy()[..., None].view(np.uint8)
    for each in placed:
        entity, rows = entities[each.id], each.high[1] - each.low[1]
        if entity.kind == "vehicle" or rows < _SHORTEST_PX:
            continue
        matrix, towards = _pixel_from_portrait(entity, frame.camera)
        clear = _warped((frame.instances == each.id).astype(np.float32), matrix)[
            _TALL // 8 : -_TALL // 8, _WIDE // 4 : -_WIDE // 4
        ]
        own = (moment.target_ids == each.id) & moment.shown
        portrait = _warped(cv2.cvtColor(moment.target, cv2.COLOR_RGB2RGBA) * own[..., None], matrix)
        if abs(towards[1]) > _STEEPEST or clear.mean() < 1 - _MAX_HIDDEN or portrait[..., 3].mean() < 255 * _MIN_COVER:
            continue
        alike = _resemblance(_warped(drawn, matrix).reshape(-1, 4), portrait[..., :3].reshape(-1, 3))
        frontal = (1.1 + towards[2]) ** 2 if entity.kind == "character" else 1
        yield {
            "portrait": torch.from_numpy(portrait),
            "wearer": torch.tensor(each.key),
            "group": torch.tensor(zlib.crc32((entity.group or "").encode())),
            "view": torch.tensor(frontal * min(rows / _TALL, 1)),
            "resemblance": torch.tensor(alike),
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
        if len(own) < _MIN_PORTRAITS or np.quantile([float(one["resemblance"]) for one in own], 0.75) >= _ALIKE:
            continue
        shown: dict[int, float] = defaultdict(float)
        for tensors in own:
            shown[int(tensors["group"])] += float(tensors["view"]) * _light(tensors["portrait"].numpy()) ** 2
        group = max(shown, key=shown.__getitem__)
        yield key, _inflated(_chosen([tensors for tensors in own if tensors["group"] == group]))
