"""The network's last light, brought into the next frame's view."""

import numpy as np
import torch
from torch import Tensor

from paintover.core.camera import pixel_from_world, rescaled
from paintover.core.frame import Camera, Class
from paintover.core.shaders.maths import Vec, bilinear_weights, blended, mix, vec
from paintover.core.shaders.pixels import Pixels, Runner, Wide, bordered, repeat_edges
from paintover.renderers.nano.cells import Cell
from paintover.renderers.nano.conditions import Conditioned
from paintover.renderers.nano.light_network import BROAD, MOST_KEPT, OUTPUTS, TINT

_WORDS, _MAX_TINT, _COARSER = 3, 2.0, 8
_RANGES = [(0.0, 1.0)] * TINT.start + [(-_MAX_TINT * 128 / 127, _MAX_TINT)] * 3


class LightHistory:
    """It is kept as bytes, four to a word, so that a cell needs few reads."""

    def __init__(self, run: Runner, size: tuple[int, int]) -> None:
        self._run, self.size = run, size
        self._words = torch.zeros((_WORDS, *size[::-1]), dtype=torch.int32, device=run.device)
        self._depth_m = torch.zeros(size[::-1], device=run.device)
        self._reprojected = torch.zeros((OUTPUTS + 1, *size[::-1]), device=run.device)
        self._retention = bordered(3, (size[0] // _COARSER, size[1] // _COARSER), 1, torch.float32, run.device)
        self._camera: Camera | None = None

    def steadied(self, frame: Conditioned, fresh: Tensor, retention: Tensor) -> Tensor:
        """`LightNetwork.steadied`, with what `reprojected` last gave. The result is the next frame's history."""
        self._retention.copy_(retention)
        repeat_edges(self._retention, 1)
        images = {
            "fresh": fresh, "history": self._reprojected, "retention": self._retention, "cells": frame.images["cells"],
            "light": (light := torch.empty_like(fresh)), "kept": self._words, "kept_depth": self._depth_m,
        }  # fmt: skip
        self._run(_steady, self.size, images, {}, _COARSER)
        # A cell shows the pixel just past its middle.
        camera, off = rescaled(frame.gbuffer.camera, *[1 / frame.factor] * 2), 0.5 / frame.factor * (frame.factor > 1)
        self._camera = Camera(
            camera.fx, camera.fy, camera.cx - off, camera.cy - off, camera.world_from_camera.copy(),
            orthographic=camera.orthographic,
        )  # fmt: skip
        return light

    def reprojected(self, frame: Conditioned) -> Tensor:
        """The light's planes, and one that is 1 where they are known."""
        if self._camera is not None:
            matrix = pixel_from_world(self._camera) @ frame.gbuffer.camera.world_from_camera
            images = {"cells": frame.images["cells"], "kept": self._words, "kept_depth": self._depth_m}
            uniforms = {
                "earlier": np.ravel(matrix[:3]).tolist(), "orthographic": float(self._camera.orthographic),
                "cells": [side // frame.factor for side in frame.gbuffer.size], "pitch": self.size,
            }  # fmt: skip
            self._run(_reproject, self.size, images | {"history": self._reprojected}, uniforms)
        return self._reprojected


def _steady(px: Pixels) -> None:
    def enlarged(plane: int) -> Wide:
        upper, lower = (
            mix(px.read_cell("retention", plane, j, 0), px.read_cell("retention", plane, j, 1), across) for j in (0, 1)
        )
        return mix(upper, lower, down)

    across, down = (
        (((at + _COARSER // 2) & _COARSER - 1).float() + 0.5) * (1 / _COARSER) for at in (px.column, px.row)
    )
    trust, known, values = enlarged(0), px.read("history", OUTPUTS), []
    for plane, ((low, high), most) in enumerate(zip(_RANGES, MOST_KEPT, strict=True)):
        fresh = px.read("fresh", plane)
        change = (px.read("history", plane) - fresh) * known
        if BROAD.start <= plane < BROAD.stop:
            change = change + enlarged(1 + plane - BROAD.start) * (1.0 - known)
        light = (fresh + change * trust * most).clamp(min=max(low, -1.0))
        px.write("light", light, plane)
        values.append(((light - low) * (255 / (high - low)) + 0.5).clamp(0.0, 255.0).int() << 8 * (plane % 3))
    for word in range(_WORDS):
        px.write("kept", values[3 * word] | values[3 * word + 1] | values[3 * word + 2], word)
    solid = 1.0 - px.read("cells", Cell.CLASS).eq(float(Class.SKY)).float()
    px.write("kept_depth", px.read("cells", Cell.DEPTH) * solid)


def _reproject(px: Pixels) -> None:
    position = Vec(*(px.read("cells", plane) for plane in (Cell.X, Cell.Y, Cell.DEPTH)))
    x, y, depth = (position.dot(vec(px, "earlier", 4 * i)) + px.uniform("earlier", 4 * i + 3) for i in range(3))
    shrink = (1.0 / depth.clamp(min=1e-3)).where(px.uniform("orthographic") < 0.5, 1.0)
    x, y, width, height = x * shrink - 0.5, y * shrink - 0.5, px.uniform("cells", 0), px.uniform("cells", 1)
    known = (depth > 0.0) & (x > -0.6) & (x < width - 0.4) & (y > -0.6) & (y < height - 0.4)
    x, y = x.clamp(min=0.0).clamp(max=width - 1.001), y.clamp(min=0.0).clamp(max=height - 1.001)
    left, top, pitch = x.floor(), y.floor(), px.uniform("pitch").int()
    at, across, down = top.int() * pitch + left.int(), x - left, y - top

    # Interpolated, the depth matches only if all the cells that count lay on this surface.
    (a, b), (c, d) = px.gather("kept_depth", at, 2), px.gather("kept_depth", at + pitch, 2)
    seen = (a + (b - a) * across) * (1.0 - down) + (c + (d - c) * across) * down
    known = (known & ((seen - depth).abs() < depth * 0.015 + 0.02)).float()
    weights, values = bilinear_weights(across, down, px.constant(256)), []
    for word in range(_WORDS):
        first = at + pitch * px.uniform("pitch", 1).int() * word
        values += blended([*px.gather("kept", first, 2), *px.gather("kept", first + pitch, 2)], weights)[:3]
    for plane, (value, (low, high)) in enumerate(zip(values, _RANGES, strict=True)):
        px.write("history", (value * (high - low) + low) * known, plane)
    px.write("history", known, OUTPUTS)
