"""Runs the composing shader in torch, with the whole frame as one value, on any device."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from paintover.core.frame import Array
from paintover.history.packed import PackedKeyframe
from paintover.live.shading import shaders
from paintover.live.shading.backend import TILE
from paintover.live.shading.passes import ShaderPass


@dataclass
class _TorchVariable:
    value: Tensor


@dataclass(frozen=True)
class _TorchLayer:
    numbers: tuple[Tensor, ...]
    planes: Tensor

    def number(self, which: int) -> Tensor:
        return self.numbers[which]

    def depths(self, at: Tensor) -> tuple[Tensor, Tensor]:
        return self.planes[0][at], self.planes[0, 1:][at]

    def texels(self, at: Tensor) -> tuple[Tensor, Tensor]:
        return self.planes[1][at], self.planes[1, 1:][at]

    def emit(self, value: Tensor) -> None:
        raise NotImplementedError("Composing has no result for each layer.")


class _TorchBackend:
    def __init__(self, inputs: ShaderPass, keyframes: list[Tensor], device: torch.device) -> None:
        assert inputs.fill is not None
        self._device, (self._width, self._height) = device, inputs.view.size
        self._view = _uploaded(inputs.view, device)
        self._given = torch.from_numpy(inputs.given).to(device).unbind()
        self._table = torch.from_numpy(inputs.fill.table.view(np.int32).reshape(-1)).to(device)
        self._tiles, numbers = (torch.from_numpy(array).to(device) for array in (inputs.tiles(), inputs.numbers))
        self._layers = [
            _TorchLayer(row.unbind(), planes.flatten(1)) for row, planes in zip(numbers, keyframes, strict=True)
        ]
        self.x = torch.arange(self._width, device=device)[None] + 0.5
        self.y = torch.arange(self._height, device=device)[:, None] + 0.5

    def given(self, which: int) -> Tensor:
        return self._given[which]

    def depth(self, down: int, right: int) -> Tensor:
        return self._view[0, 1 + down :, 1 + right :][: self._height, : self._width]

    def texel(self) -> Tensor:
        return self._view[1, 1:-1, 1 : 1 + self._width]

    def tile(self) -> Tensor:
        return self._tiles[self.y.int() // TILE, self.x.int() // TILE]

    def table(self, at: Tensor) -> Tensor:
        return self._table[at]

    def as_floats(self, bits: Tensor) -> Tensor:
        return bits.view(torch.float32)

    def variable(self, start: float) -> _TorchVariable:
        return _TorchVariable(torch.full((), float(start), device=self._device))

    def layers(self, among: Tensor | None = None) -> Iterator[_TorchLayer]:
        return iter(self._layers)

    def only_if(self, wanted: Tensor) -> Iterator[None]:
        """Asking would make the CPU wait for the device, which costs more than it saves."""
        yield

    def emit(self, value: Tensor) -> None:
        self.result = value


def _uploaded(keyframe: PackedKeyframe, device: torch.device) -> Tensor:
    return torch.stack([torch.from_numpy(plane).to(device) for plane in (keyframe.depths, keyframe.words)])


class TorchComposer:
    """A `Composer`. A keyframe is sent to the device when it is first drawn, and freed there when it is forgotten."""

    def __init__(self, device: str) -> None:
        self._device = torch.device(device)
        self._keyframes: WeakKeyDictionary[PackedKeyframe, Tensor] = WeakKeyDictionary()

    @torch.inference_mode()
    def __call__(self, inputs: ShaderPass) -> Array:
        for keyframe, _ in inputs.layers:
            if keyframe not in self._keyframes:
                self._keyframes[keyframe] = _uploaded(keyframe, self._device)
        backend = _TorchBackend(inputs, [self._keyframes[keyframe] for keyframe, _ in inputs.layers], self._device)
        shaders.compose(backend)
        return np.asarray(backend.result.contiguous().cpu().numpy()[..., None].view(np.uint8))
