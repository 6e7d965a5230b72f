"""Runs nano's shaders in torch on a few pixels from all over a view, which costs the same at any size."""

from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from paintover.core.shaders.pixels import Images, Pixels, Shader, Uniforms
from paintover.core.shaders.torch_runner import TorchRunner
from paintover.renderers.nano.conditions import Conditioned

Places = tuple[Tensor, Tensor]
"""Rows and columns."""

_SITES = 1024
_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]).T[:, :, None]


class _SampledPixels:
    """`written` keeps each plane apart, since a gradient through one plane of an image would copy all of them."""

    def __init__(self, px: Pixels, places: Places, images: Images, factor: int, written: dict[Any, Tensor]) -> None:
        self._px, self._images, self._factor, self._written = px, images, factor, written
        self.row, self.column = places

    def __getattr__(self, name: str) -> Any:
        return getattr(self._px, name)

    def read(self, name: str, plane: int = 0, down: int = 0, right: int = 0) -> Tensor:
        if self._images[name].requires_grad:
            return self._images[name][plane][self.row + down, self.column + right]
        value: Tensor = self._px.fetch(name, self.column + right, self.row + down, plane)
        return value

    def read_cell(self, name: str, plane: int, down: int, right: int) -> Tensor:
        image = self._written[name, plane]
        return image[_cells_of((self.row, self.column), self._factor, (down, right), image.shape)]

    def write(self, name: str, value: Tensor, plane: int = 0) -> None:
        image = self._images[name][plane]
        self._written[name, plane] = torch.zeros_like(image).index_put((self.row, self.column), value)


def _cells_of(pixels: Places, factor: int, tap: tuple[int, int], shape: tuple[int, ...]) -> Places:
    rows, columns = (
        ((at - factor // 2) // factor + step).clamp(0, side - 1)
        for at, step, side in zip(pixels, tap, shape, strict=True)
    )
    return rows, columns


def _distinct(places: list[Places], width: int) -> Places:
    flat = torch.unique(torch.cat([rows * width + columns for rows, columns in places]))
    return flat // width, flat % width


class SampledRunner:
    """A runner for `Compositor.paint_in_floats`. Call `choose` before that, and `colors` after it."""

    def __init__(self, device: torch.device) -> None:
        self.device, self._run = device, TorchRunner(device)

    def choose(self, frame: Conditioned, rng: Generator) -> Places:
        """Squares of four pixels, which share their four cells."""
        (width, height), factor = frame.gbuffer.size, frame.factor
        sites = rng.integers(-1, [[height // factor], [width // factor]], (2, _SITES)) * factor + factor // 2
        sites += rng.integers(0, max(factor - 1, 1), sites.shape)
        rows, columns = torch.from_numpy(sites[:, None] + _CORNERS).flatten(1).int().to(self.device)
        self._pixels = _distinct([(rows.clamp(0, height - 1), columns.clamp(0, width - 1))], width)
        cells = [_cells_of(self._pixels, factor, (down, right), frame.size[::-1]) for down, right in np.ndindex(2, 2)]
        self._places = {frame.gbuffer.size: self._pixels, frame.size: _distinct(cells, frame.size[0])}
        self._written: dict[Any, Tensor] = {}
        return self._pixels

    def __call__(
        self, shader: Shader, size: tuple[int, int], images: Images, uniforms: Uniforms, factor: int = 1
    ) -> None:
        def sampled(px: Pixels) -> None:
            shader(_SampledPixels(px, self._places[size], images, factor, self._written))

        self._run(sampled, size, images, uniforms, factor)

    def colors(self) -> Tensor:
        """N x 3, of the pixels that were chosen."""
        return torch.stack([self._written["picture", plane][self._pixels] for plane in range(3)], dim=1)
