"""The planes that the network reads. Nothing here depends on the style or on history."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from paintover.core.frame import MAX_PARTS, Class, Frame
from paintover.core.shaders.maths import Vec, ramp, saturate, vec
from paintover.core.shaders.pixels import Images, Pixels, Runner, Uniforms, Wide, bordered, repeat_edges
from paintover.renderers.finishes import classes_of
from paintover.renderers.nano.cells import BORDER, Cell, factor_for, sample_cells
from paintover.renderers.nano.gbuffer import FX, ORTHOGRAPHIC, GBuffer, GBufferPass
from paintover.renderers.nano.light_meter import LightMeter
from paintover.renderers.nano.light_network import SIZE_MULTIPLE

NORMAL, UP, SUN, IS_SKY, DISTANCE, HEIGHT, LIGHT, CONVEX, CONCAVE = slice(0, 3), *range(3, 11)
OCCLUDED, SKY_NEAR, CELL_SIZE = slice(11, 14), 14, 15
CONDITIONS = 16

_RADII = (2.5, 8, 24)
_MEDIAN_TAPS = ((-3, -1), (-1, 3), (3, 1), (1, -3), (-2, 2), (2, -2), (-1, -2), (1, 2))


@dataclass(frozen=True, eq=False)
class Conditioned:
    """`images` adds `cells`, `meter`, `conditions` and `level`, the blockout's light without its grid, to the G-buffer's.

    `size` is in cells, with the padding that the network needs.
    """

    gbuffer: GBuffer
    factor: int
    size: tuple[int, int]
    images: Images
    uniforms: Uniforms

    @property
    def planes(self) -> Tensor:
        """CONDITIONS x h x w."""
        return self.images["conditions"]


class Conditioner:
    """Conditions one stream's frames, whose sides are multiples of 16. A result lasts until the next call."""

    def __init__(self, run: Runner, *, scan_in_torch: bool = False) -> None:
        self._run, self._scan_in_torch = run, scan_in_torch
        self._no_rows = torch.zeros(MAX_PARTS, dtype=torch.int32, device=run.device)
        self._meter, self._level = LightMeter(run.device), ""
        self._size = (0, 0)

    def __call__(self, frame: Frame, row_of_part: Tensor | None = None, *, estimated: bool = False) -> Conditioned:
        """The frame has depth and a camera."""
        run, factor = self._run, factor_for(frame.size)
        columns, rows = (side // factor for side in frame.size)
        multiple = max(16, SIZE_MULTIPLE)
        size = math.ceil(columns / multiple) * multiple, math.ceil(rows / multiple) * multiple
        if frame.size != self._size:
            self._size, self._gbuffer = frame.size, GBufferPass(run, frame.size)
            self._cells = bordered(len(Cell), size, BORDER, torch.float32, run.device)
            self._planes = torch.empty((CONDITIONS + 1, *size[::-1]), device=run.device)
        if (frame.level or "") != self._level:
            self._meter, self._level = LightMeter(run.device), frame.level or ""
        rows_of_parts = self._no_rows if row_of_part is None else row_of_part
        gbuffer = self._gbuffer(frame, classes_of(frame), rows_of_parts, scan_in_torch=self._scan_in_torch)
        camera, sun = gbuffer.camera, np.array(frame.sun_direction or (0.0, 0.0, 0.0))
        to_sun = sun @ camera.world_from_camera[:3, :3] / max(float(np.linalg.norm(sun)), 1e-9)
        uniforms = {**gbuffer.uniforms, "factor": factor, "to_sun": to_sun.tolist(), "has_sun": float(sun.any())}
        images = {**gbuffer.images, "cells": self._cells}
        run(sample_cells, size, images, uniforms)
        repeat_edges(self._cells[: Cell.DEPTH + 1], BORDER)
        repeat_edges(self._cells[Cell.CLASS : Cell.VALUE + 1], BORDER)
        looks_down = camera.orthographic or camera.world_from_camera[1, 2] < -0.45
        seen = self._cells[:, :rows, :columns]
        meter = self._meter.read(seen, has_sun=bool(sun.any()), looks_down=looks_down, estimated=estimated)
        images |= {"meter": meter, "conditions": self._planes[:-1], "level": self._planes[-1]}
        run(_conditions, size, images, uniforms)
        return Conditioned(gbuffer, factor, size, images, uniforms)


def _median(values: list[Wide]) -> Wide:
    """Of nine: the median of the largest minimum, the median median and the smallest maximum of three triples."""

    def sorted_three(a: Wide, b: Wide, c: Wide) -> tuple[Wide, Wide, Wide]:
        low, high = a.clamp(max=b), a.clamp(min=b)
        return low.clamp(max=c), c.clamp(min=low).clamp(max=high), high.clamp(min=c)

    lows, middles, highs = zip(*(sorted_three(*values[i : i + 3]) for i in (0, 3, 6)), strict=True)
    return sorted_three(Vec(*lows).greatest(), sorted_three(*middles)[1], Vec(*highs).least())[1]


def _log2(px: Pixels, value: Wide) -> Wide:
    """Exact at powers of two, and linear between them."""
    return px.as_ints(value).float() * (1 / (1 << 23)) - 127.0


def _conditions(px: Pixels) -> None:
    def beside(down: int, right: int) -> tuple[Wide, Wide]:
        """The sine of another cell's height above this one's plane, and its distance."""
        to = Vec(*(px.read("cells", plane, down, right) for plane in (Cell.X, Cell.Y, Cell.DEPTH))) - position
        span = (to.dot(to) + 1e-8).sqrt()
        return to.dot(normal) / span, span

    def ring(radius: float, count: int) -> list[tuple[int, int]]:
        angles = (2 * math.pi * i / count + radius for i in range(count))
        return [(round(radius * math.sin(angle)), round(radius * math.cos(angle))) for angle in angles]

    position = Vec(*(px.read("cells", plane) for plane in (Cell.X, Cell.Y, Cell.DEPTH)))
    normal = Vec(*(px.read("cells", plane) for plane in (Cell.NORMAL_X, Cell.NORMAL_Y, Cell.NORMAL_Z)))
    label, value = px.read("cells", Cell.CLASS), px.read("cells", Cell.VALUE)
    solid = 1.0 - label.eq(float(Class.SKY)).float()

    # A median over the same plane drops the blockout's grid lines, and keeps the edges of its shadows.
    alike = [
        px.read("cells", Cell.VALUE, *tap).where(
            (beside(*tap)[0].abs() < 0.1) & px.read("cells", Cell.CLASS, *tap).eq(label), value
        )
        for tap in _MEDIAN_TAPS
    ]
    level = _median([value, *alike]) / px.gather("meter", label.int() * 4, 1)[0]
    px.write("level", level)

    near = [beside(*tap) for tap in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    convex = sum(saturate(0.0 - rise) for rise, _ in near)
    concave = sum(saturate(rise) * ramp(2.0, 0.3, span) for rise, span in near)
    occluded = []
    for radius, reach_m in zip(_RADII, (1.0, 2.5, 8.0), strict=True):
        taps = [beside(*tap) for tap in ring(radius, 8)]
        occluded.append(sum(saturate(rise) * ramp(2 * reach_m, 0.5 * reach_m, span) for rise, span in taps) * 0.5)
    sky_near = sum(px.read("cells", Cell.CLASS, *tap).eq(float(Class.SKY)).float() for tap in ring(BORDER - 2, 8))
    height = position.dot(vec(px, "world_from_camera", 3))
    distance = _log2(px, position.z.clamp(0.1, 400.0)) * 0.25 - 0.75
    reach = position.z.clamp(0.1, 400.0).where(px.uniform("lens", ORTHOGRAPHIC) < 0.5, 1.0)
    cell_size = _log2(px, reach * px.uniform("factor") / px.uniform("lens", FX)) * 0.3 + 1.2
    # With no sun given, no surface faces it and none faces away.
    sun = px.read("cells", Cell.SUN).where(px.uniform("has_sun") > 0.5, -0.5)
    planes = [*normal, px.read("cells", Cell.UP), sun, None, distance]
    planes += [height / (height.abs() + 3.0) * 2.0, level.clamp(max=1.5) * 2.0 - 1.0, convex, concave, *occluded]
    for plane, each in enumerate([*planes, sky_near * 0.25, cell_size]):
        px.write("conditions", 1.0 - solid if each is None else each * solid, plane)
