"""Runs a shader as it is written, on any torch device. Gradients flow from float images to float images."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from paintover.core.shaders.pixels import Images, Shader, Uniforms, is_rgb


def _widened(values: Tensor) -> Tensor:
    if values.is_floating_point():
        return values
    return values.int() & 0xFFFF if values.dtype == torch.int16 else values.int()


class _TorchPixels:
    def __init__(
        self, size: tuple[int, int], images: Images, uniforms: Uniforms, factor: int, device: torch.device
    ) -> None:
        self._size, self._images, self._factor = size, images, factor
        self.row, self.column = torch.meshgrid(
            *(torch.arange(side, dtype=torch.int32, device=device) for side in size[::-1]), indexing="ij"
        )
        values = [np.ravel(value) for value in uniforms.values()]
        self._starts = dict(zip(uniforms, accumulate(map(len, values), initial=0), strict=False))
        self._uniforms = torch.from_numpy(np.concatenate([*values, [0]]).astype(np.float32)).to(device)

    def _plane(self, name: str, plane: int) -> Tensor:
        image = self._images[name]
        return image[plane] if image.dim() == 3 else image

    def _shifted(self, name: str, plane: int, shape: Sequence[int], down: int, right: int) -> Tensor:
        image = self._plane(name, plane)
        start = int(image.storage_offset()) + down * image.stride(0) + right
        return image.as_strided(shape, image.stride(), start) if down or right else image[: shape[0], : shape[1]]

    def uniform(self, name: str, index: int = 0) -> Tensor:
        return self._uniforms[self._starts[name] + index]

    def constant(self, value: float) -> Tensor:
        return self.row.new_full((), value, dtype=torch.int32 if isinstance(value, int) else torch.float32)

    def element(self, name: str, index: int) -> Tensor:
        return self._images[name][index]

    def read(self, name: str, plane: int = 0, down: int = 0, right: int = 0) -> Tensor:
        if is_rgb(self._images[name]):
            return _word(self._images[name])
        return _widened(self._shifted(name, plane, self._size[::-1], down, right))

    def read_cell(self, name: str, plane: int, down: int, right: int) -> Tensor:
        image, factor = self._plane(name, plane), self._factor
        rows, columns = (
            ((at - factor // 2) // factor + step).clamp(0, side - 1).long()
            for at, step, side in zip((self.row[:, 0], self.column[0]), (down, right), image.shape, strict=True)
        )
        return image.index_select(0, rows).index_select(1, columns)

    def fetch(self, name: str, column: Tensor, row: Tensor, plane: int = 0) -> Tensor:
        if is_rgb(self._images[name]):
            return _word(self._images[name][row, column])
        image = self._plane(name, plane)
        # Columns and rows may reach into a border, so the storage is indexed and not the view.
        whole = image.as_strided((image.untyped_storage().nbytes() // image.element_size(),), (1,), 0)
        return _widened(whole[row * image.stride(0) + column + image.storage_offset()])

    def gather(self, name: str, at: Tensor, count: int) -> list[Tensor]:
        return [_widened(self._images[name].view(-1)[at + i]) for i in range(count)]

    def write(self, name: str, value: Tensor, plane: int = 0) -> None:
        if is_rgb(self._images[name]):
            self._images[name].copy_(torch.stack([value, value >> 8, value >> 16], dim=2) & 255)
        else:
            self._plane(name, plane)[: self._size[1], : self._size[0]] = value

    def when(self, wanted: Tensor, then: Callable[[], Sequence[Tensor]], otherwise: Sequence[Tensor]) -> list[Tensor]:
        # Asking a GPU whether any pixel wants it would cost more than the work.
        if wanted.is_cpu and not wanted.any():
            return list(otherwise)
        return [a.where(wanted, b) for a, b in zip(then(), otherwise, strict=True)]

    def as_floats(self, bits: Tensor) -> Tensor:
        return bits.view(torch.float32)

    def as_ints(self, floats: Tensor) -> Tensor:
        return floats.view(torch.int32)


def _word(rgb: Tensor) -> Tensor:
    red, green, blue = rgb.int().unbind(-1)
    return red | (green << 8) | (blue << 16)


class TorchRunner:
    def __init__(self, device: str | torch.device = "cpu") -> None:
        self.device = torch.device(device)

    def __call__(
        self, shader: Shader, size: tuple[int, int], images: Images, uniforms: Uniforms, factor: int = 1
    ) -> None:
        shader(_TorchPixels(size, images, uniforms, factor, self.device))
