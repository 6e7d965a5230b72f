"""What a shader is given. It is a function of `Pixels` that reads images and uniforms, and writes images.

An image is a tensor of H x W, or C x H x W, whose rows are contiguous. One of H x W x 3 bytes is read and written as
int32 words with red in the low byte, and other integers are read as int32. To read beside a pixel, give a view whose
storage has a border: see `bordered`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

Wide = Any
"""A value for each of many pixels: a tensor, or a `simd.Vector`."""

Images = Mapping[str, Tensor]
Uniforms = Mapping[str, Sequence[float] | float]


class Pixels(Protocol):
    column: Wide
    row: Wide

    def uniform(self, name: str, index: int = 0) -> Wide: ...

    def constant(self, value: float) -> Wide: ...

    def element(self, name: str, index: int) -> Wide:
        """One value of a flat table, for every pixel."""

    def read(self, name: str, plane: int = 0, down: int = 0, right: int = 0) -> Wide: ...

    def read_cell(self, name: str, plane: int, down: int, right: int) -> Wide:
        """From an image that is `factor` times smaller. At (0, 0) is the nearest cell centre up and to the left."""

    def fetch(self, name: str, column: Wide, row: Wide, plane: int = 0) -> Wide:
        """Any pixel. As with `gather`, the shader must keep within bounds."""

    def gather(self, name: str, at: Wide, count: int) -> list[Wide]:
        """1, 2 or 4 consecutive values of a flat table."""

    def write(self, name: str, value: Wide, plane: int = 0) -> None: ...

    def when(self, wanted: Wide, then: Callable[[], Sequence[Wide]], otherwise: Sequence[Wide]) -> list[Wide]:
        """`then()` where it is wanted. It is not worked out for a run of pixels of which none wants it."""

    def as_floats(self, bits: Wide) -> Wide: ...

    def as_ints(self, floats: Wide) -> Wide: ...


Shader = Callable[[Pixels], None]


class Runner(Protocol):
    device: torch.device

    def __call__(
        self, shader: Shader, size: tuple[int, int], images: Images, uniforms: Uniforms, factor: int = 1
    ) -> None:
        """Shade `size` (width, height) pixels. The width is a multiple of 16, and `factor` is 1, 2, 4 or 8."""


def is_rgb(image: Tensor) -> bool:
    return image.dtype == torch.uint8 and image.dim() == 3


def bordered(planes: int, size: tuple[int, int], border: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    """Zeros, as a view with `border` more pixels on every side. A vector may be read from any pixel of the border."""
    whole = torch.zeros((planes, size[1] + 2 * border, size[0] + 2 * border + 16), dtype=dtype, device=device)
    return whole[:, border : border + size[1], border : border + size[0]]


def with_border(image: Tensor, border: int) -> Tensor:
    """The wider view of what `bordered` gave."""
    planes, height, width = image.shape
    start = int(image.storage_offset()) - border * (image.stride(1) + 1)
    return image.as_strided((planes, height + 2 * border, width + 2 * border), image.stride(), start)


def repeat_edges(image: Tensor, border: int) -> None:
    whole = with_border(image, border)
    whole[:, :, :border], whole[:, :, -border:] = whole[:, :, border, None], whole[:, :, -border - 1, None]
    whole[:, :border], whole[:, -border:] = whole[:, border, None], whole[:, -border - 1, None]
