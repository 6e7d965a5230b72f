"""What each pixel of a view shows: which surface, where on its material, and in what colour without the light."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from paintover.core.frame import Array, Class
from paintover.core.shaders.maths import Vec
from paintover.core.shaders.pixels import Pixels
from paintover.core.shaders.simd_runner import SimdRunner
from paintover.renderers.nano.compositor import Compositor
from paintover.renderers.nano.surface import edges_of, in_world, surface_at, world_position
from paintover.renderers.nano.texture_atlas import TextureAtlas, packed_material
from paintover.renderers.nano.texturing import projection_axes
from paintover.renderers.part_classes import classes_of
from paintover.styles.look import Look
from paintover.styles.materials.choosing import FACING_LIMITS, KINDS, Facing, choice_of_class, choice_of_part
from paintover.styles.materials.texture_set import TextureSet
from paintover.training.nano.views import Scene

_GREYS = (0.1, 0.4, 0.9)


@dataclass(frozen=True)
class Source:
    """Why pixels get one material: their `part` (or ""), its kind and their class's, which depend on their facing."""

    part: str
    kinds: tuple[str, str]
    is_upright: bool

    @property
    def group(self) -> "Group":
        """Parts that name one material are recovered together, whatever their kinds in brackets and copy numbers."""
        if not self.part:
            return Group(self.kinds[0], None)
        return Group(re.sub(r"( \(\w+\)|\.\d{3})$", "", self.part.rpartition("/")[2]), self.is_upright)


class Group(NamedTuple):
    """What gets one material. A part's floors go apart from its walls, since their textures are laid otherwise."""

    name: str
    is_upright: bool | None


@dataclass(frozen=True, eq=False)
class Surfaces:
    """H x W images. `source` indexes `sources`, and is -1 where there is no scenery to learn from.

    `u_m` and `v_m` grow with a tile's columns and rows. `direction` differs wherever their axes do.
    `pixel_m` is a pixel's width at its depth, and `footprint_m` its greater width on the surface.
    """

    sources: list[Source]
    source: Array
    direction: Array
    u_m: Array
    v_m: Array
    pixel_m: Array
    footprint_m: Array
    on_edge: Array


def _place(px: Pixels) -> None:
    surface = surface_at(px, px.column, px.row, lambda down, right: px.read("field", 0, down, right))
    silhouette, convex, concave = edges_of(surface)
    planes = *world_position(px, surface), *in_world(px, surface.normal), surface.pixel_m, surface.facing
    for plane, value in enumerate((*planes, silhouette + convex + concave)):
        px.write("placed", value, plane)


def surfaces_of(scene: Scene) -> Surfaces:
    frame, conditioned = scene.frame, scene.conditioned
    placed = torch.empty((9, *frame.size[::-1]))
    images = {"field": conditioned.images["field"], "placed": placed}
    SimdRunner()(_place, frame.size, images, conditioned.gbuffer.uniforms)
    position, normal, (pixel_m, facing, edges) = placed[:3].numpy(), placed[3:6].numpy(), placed[6:].numpy()
    for mover in frame.entities:
        own, turn = frame.instances == mover.id, mover.world_from_entity[:3, :3]
        back = (turn / np.maximum(np.linalg.norm(turn, axis=0), 1e-9)).T
        position[:, own] = back @ (position[:, own] - mover.world_from_entity[:3, 3:])
        normal[:, own] = back @ normal[:, own]
    along, up = projection_axes(Vec(*placed[3:6]))
    u_m, v_m = (Vec(*placed[:3]).dot(axis).numpy() for axis in (along, up))
    direction = (along.dot((3.0, 0.0, 17.0)) + up.dot((101.0, 523.0, 2753.0))).round().int().numpy()
    sources, source = _sources(scene, sum(normal[1] < limit for limit in FACING_LIMITS))
    on_edge = edges > (np.inf if scene.view.estimated else 0.5)
    return Surfaces(sources, source, direction, u_m, -v_m, pixel_m, pixel_m / facing.clip(0.01), on_edge)


def _sources(scene: Scene, facing: Array | int) -> tuple[list[Source], Array]:
    frame, classes = scene.frame, classes_of(scene.frame)
    assert frame.depth_m is not None
    labels = np.zeros(frame.depth_m.shape, np.int32) if classes is None else classes.astype(np.int32)
    parts = 0 if frame.parts is None else frame.parts.astype(np.int32)
    codes = (parts * len(Class) + labels.clip(0, len(Class) - 1)) * len(Facing) + facing
    solid = scene.view.tensors["trust"].numpy() & np.isfinite(frame.depth_m) & (labels != Class.SKY)
    table, sources = np.full(codes.max() + 1, -1, np.int32), list[Source]()
    for code in np.flatnonzero(np.bincount(codes[solid])):
        part, label, faced = map(int, np.unravel_index(code, (len(frame.part_names), len(Class), len(Facing))))
        name, by_class = frame.part_names[part], choice_of_class(Class(label), KINDS)
        kinds = (choice_of_part(name, KINDS) or by_class)[faced], by_class[faced]
        table[code] = len(sources)
        sources.append(Source(name, kinds, faced == Facing.UPRIGHT))
    return sources, np.where(solid, table[codes], -1)


@cache
def _grey_atlas() -> TextureAtlas:
    zeros = np.zeros((4, 4), np.float32)
    grey, flat = np.full((4, 4, 3), 128, np.uint8), np.dstack([zeros, zeros, zeros + 1])
    maps = TextureSet("grey", grey, zeros, flat, zeros + 1, zeros, zeros + 1, grey * 0, (1.0, 1.0), regular=True)
    return TextureAtlas({"wall": packed_material(maps)}, torch.device("cpu"))


def in_grey(look: Look, grey: float) -> Compositor:
    """Paints every surface in one matt grey."""
    return Compositor(SimdRunner(), look, _grey_atlas(), {"wall": np.full(3, 2 * grey)})


class Delighter:
    """Finds the colours that the shader would turn into a target, from what it makes of a few greys."""

    def __init__(self, look: Look) -> None:
        self._compositors = [in_grey(look, grey) for grey in _GREYS]

    def __call__(self, scene: Scene) -> tuple[Array, Array]:
        """The colours (H x W x 3, about 0 to 1), and weights that are small in the dark and in haze."""
        target = scene.view.tensors["target"].numpy().astype(np.float32)
        dark, middle, light = (scene.painted(compositor).astype(np.float32) for compositor in self._compositors)
        below, above = (
            np.maximum(b - a, 2) / (high - low)
            for (a, b), (low, high) in zip(pairwise((dark, middle, light)), pairwise(_GREYS), strict=True)
        )
        color = _GREYS[1] + (target - middle) / np.where(target < middle, below, above)
        return color.clip(0, 1.2), np.square(below[..., 1] / 255)
