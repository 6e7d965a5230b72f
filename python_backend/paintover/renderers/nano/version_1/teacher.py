"""What the weights of version 1 make of a probe: tiles looked up by position, which a U-Net lights and outlines."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from paintover.core.frame import Array
from paintover.renderers.nano.version_1.probes import Probe

TILE_M, _TEXELS, _LEVELS = 3.0, 128, 8


class Tile(IntEnum):
    """The last holds broad stains, which were added to all but the sky."""

    UNKNOWN, SKY, GROUND, PAVING, WALL, ROOF, WOOD, FOLIAGE, WATER, STEP, ROCK, GLOW, STAINS = range(13)


# For each class, its tile where it is level and where it is upright.
_TILES_OF_CLASS = np.array([
    (Tile.PAVING, Tile.WALL), (Tile.SKY, Tile.SKY), (Tile.GROUND, Tile.ROCK), (Tile.PAVING, Tile.STEP),
    (Tile.PAVING, Tile.WALL),
    *((tile, tile) for tile in (Tile.ROOF, Tile.WOOD, Tile.FOLIAGE, Tile.WATER, *[Tile.WOOD] * 3, Tile.GLOW)),
])  # fmt: skip


@dataclass(frozen=True, eq=False)
class Example:
    """Each pixel's `tile`, the four `features` read from it, and the `picture`, from 0 to 1."""

    tile: Array
    features: Array
    picture: Array


class Teacher:
    """`tiles` is tiles x 128 x 128 x 4, of which three start as colours from -1 to 1. Rows run up a wall."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self._tensors = tensors
        self.tiles = tensors["atlas.weight"].view(len(Tile), _TEXELS, _TEXELS, -1).numpy().copy()
        self.tiles[Tile.GROUND : Tile.STAINS] += self.tiles[Tile.STAINS].mean(axis=(0, 1))
        widths = (2 ** (level + 1) - 1 for level in range(_LEVELS))
        self._mipmaps = np.stack([ndimage.uniform_filter(self.tiles, (1, n, n, 1), mode="wrap") for n in widths])

    def example(self, probe: Probe, figures: Array) -> Example:
        """`figures` is their premultiplied RGBA."""
        frame, depth_m = probe.frame, np.minimum(probe.depth_m, 5000)
        assert frame.camera and frame.instances is not None and frame.sun_direction
        offset = probe.position - frame.camera.world_from_camera[:3, 3]
        ray = offset / np.linalg.norm(offset, axis=2, keepdims=True)
        tile = _TILES_OF_CLASS[probe.classes, (probe.normal[..., 1] == 0).astype(int)]
        sky, features = tile == Tile.SKY, self._features(probe, tile, ray, depth_m / frame.camera.fx)

        full_light = np.ones(len(Tile))
        for each in np.unique(tile):
            full_light[each] = np.quantile(probe.grey[tile == each], 0.93)
        shade = np.minimum(2 * probe.grey / full_light[tile] - 1.5, 1.5) * ~sky
        field = (1 / depth_m).astype(np.float32)
        bends = [-cv2.Sobel(field, -1, *order, ksize=1) for order in ((2, 0), (0, 2))]
        bend = np.pad((np.maximum(*bends).clip(min=0) * frame.camera.fx * depth_m)[1:-1, 1:-1], 1)
        up = np.where(sky, ray[..., 1], probe.normal[..., 1])
        sun = (probe.normal @ frame.sun_direction).clip(min=0) * ~sky
        no_history = np.zeros_like(figures)
        fine = np.dstack([shade, bend / (bend + 4), up, sun, figures, features, no_history])

        relief = (cv2.blur(field, (17, 17)) - field) * depth_m**2
        normal = (probe.normal @ frame.camera.world_from_camera[:3, :2]) * ~sky[..., None]
        coarse = np.dstack([
            frame.color / 127.5 - 1, normal, no_history[..., :3], 3 * depth_m / (depth_m + 60),
            relief / (0.1 + 0.7 * np.abs(relief) + relief**2), sky, frame.instances > 0, no_history + 1,
        ])[::2, ::2]  # fmt: skip
        head = self._network(*(torch.from_numpy(x).float().permute(2, 0, 1)[None] for x in (fine, coarse)))
        if not np.isfinite(head).all():
            raise FloatingPointError
        unlit = (features[..., :3] + 1) * (1 - figures[..., 3:]) + 2 * figures[..., :3]
        return Example(tile, features, ((unlit * (1 + head[..., :3]) + head[..., 3:6]) / 2).clip(0, 1))

    def _features(self, probe: Probe, tile: Array, ray: Array, pixel_m: Array) -> Array:
        x, y, z = np.moveaxis(probe.position / TILE_M, 2, 0)
        place = np.array([np.where(probe.normal[..., 0], z, x), np.where(probe.normal[..., 1], z, y)])
        footprint = pixel_m / TILE_M / np.sqrt(np.abs((probe.normal * ray).sum(axis=2)).clip(min=0.02))
        overhead = np.moveaxis(ray, 2, 0)[[0, 2]] * 0.3 / (ray[..., 1].clip(min=0) + 0.3)
        u, v = np.where(tile == Tile.SKY, overhead, place) * _TEXELS - 0.5
        level = np.log2(footprint * _TEXELS).clip(0, _LEVELS - 1) * (tile != Tile.SKY)
        planes = np.moveaxis(self._mipmaps, 4, 0)
        return np.dstack([ndimage.map_coordinates(p, [level, tile, v, u], order=1, mode="grid-wrap") for p in planes])

    def _network(self, fine: Tensor, coarse: Tensor) -> Array:
        """H x W x 8, of which the first three are a gain less one, and the next three an offset."""

        def conv(name: str, planes: Tensor) -> Tensor:
            weight, bias = (self._tensors[f"painter.{name}.{part}"] for part in ("weight", "bias"))
            side = weight.shape[-1]
            return functional.conv2d(planes, weight, bias, stride=2 if side == 2 else 1, padding=(side - 1) // 2)

        def raised(name: str, planes: Tensor) -> Tensor:
            return functional.interpolate(conv(name, planes), scale_factor=2)

        x2 = (conv("fine", fine) + conv("coarse", coarse)).relu()
        x4 = conv("enc4", conv("down4", x2).relu()).relu()
        x8 = conv("enc8", conv("down8", x4).relu()).relu()
        x16 = conv("down16", x8).relu()
        x16 = (x16 + conv("mid_b", conv("mid_a", x16).relu())).relu()
        x8 = conv("dec8", x8 + raised("up8", x16)).relu()
        x4 = conv("dec4", x4 + raised("up4", x8)).relu()
        x2 = x2 + raised("up2", x4)
        head = conv("head", conv("mix", (x2 + conv("dec2", x2)).relu()).relu())
        return functional.pixel_shuffle(head, 2)[0].permute(1, 2, 0).numpy()
