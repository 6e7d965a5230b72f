"""`UNet`, layer for layer, on packed bytes."""

import copy
from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_unshuffle

from paintover.core.frame import Array
from paintover.core.threads import own_pool
from paintover.renderers.nano.composing import output_buffers
from paintover.renderers.nano.int8 import layers
from paintover.renderers.nano.int8.calibration import calibration_planes
from paintover.renderers.nano.int8.layers import QuantisedLayer
from paintover.renderers.nano.int8.products import HAS_AVX2
from paintover.renderers.nano.int8.quantising import Quantisation, quantised
from paintover.renderers.nano.network import SIZE_MULTIPLE, UNet

Result = TypeVar("Result")

# An activation is named after the layer that reads it. For each layer: its output, and the residual that it adds.
_FIRST = ("fine", "coarse", "path")
_MIDDLE = {
    "down4": ("enc4", ""), "enc4": ("down8", ""), "down8": ("enc8", ""), "enc8": ("down16", ""),
    "down16": ("mid_a", ""), "mid_a": ("mid_b", ""), "mid_b": ("up8", "mid_a"),
    "up8": ("dec8", "down16"), "dec8": ("up4", ""), "up4": ("dec4", "down8"), "dec4": ("up2", ""),
    "up2": ("dec2", "down4"),
}  # fmt: skip
_LAST = {"dec2": ("mix", "dec2"), "mix": ("head", ""), "head": ("", "")}
# Less work than this is finished before another thread would have woken.
_CELLS_FOR_A_THREAD = 1024


def _in_parallel(fill: Callable[[int, int], Result], rows: int, width: int) -> list[Result]:
    count = max(1, min(torch.get_num_threads(), rows, rows * width // _CELLS_FOR_A_THREAD))
    own, *others = pairwise(rows * n // count for n in range(count + 1))
    futures = [(own_pool("int8").submit(fill, *band), band) for band in others]
    # A band that no worker has started is done on this thread.
    return [fill(*own), *(fill(*band) if future.cancel() else future.result() for future, band in futures)]


def _space_to_depth(planes: Tensor) -> Tensor:
    """Each 2 x 2 pixels as channels, in the order in which they are packed."""
    return torch.unflatten(pixel_unshuffle(planes, 2), 1, (-1, 4, 4)).transpose(2, 3).flatten(1, 3)


def _calibrate(painter: UNet) -> dict[str, Quantisation]:
    """The quantisation of each layer's input. Other threads may be running the painter, so a copy is hooked."""
    hooked, found = copy.deepcopy(painter), dict[str, Quantisation]()

    def record(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        found[name] = Quantisation.covering(inputs[0])

    for name, layer in hooked.named_children():
        layer.register_forward_pre_hook(partial(record, name))
    with torch.no_grad():
        hooked.corrections(*calibration_planes())
    return found


def _stem(
    painter: UNet, names: tuple[str, ...], ranges: dict[str, Quantisation]
) -> tuple[Array, Array, QuantisedLayer]:
    """The scale and bias that quantise the input planes, and the named input layers fused into one."""
    weights, columns = [], []
    for name in names:
        weight = painter.get_parameter(f"{name}.weight").detach()
        channels = torch.arange(weight.shape[1]).view(1, -1, 1, 1).expand_as(weight[:1])
        if weight.shape[2] == 2:
            weight, channels = _space_to_depth(weight), _space_to_depth(channels)
        weights.append(weight)
        columns.append(np.stack(astuple(ranges[name]))[:, channels.flatten().numpy()])
    quantisation = Quantisation(*np.concatenate(columns, axis=1, dtype=np.float32))
    bias = painter.get_parameter("fine.bias") + painter.get_parameter("coarse.bias")
    return (
        1 / quantisation.step,
        quantisation.zero + 0.5,
        quantised(torch.cat(weights, dim=1), bias, quantisation, ranges["down4"]),
    )


class Int8Painter:
    """A Backend. Its sums are exact, so the result does not depend on the number of threads."""

    def __init__(self, painter: UNet) -> None:
        if not HAS_AVX2:
            raise RuntimeError("it needs an x86 CPU with AVX2")
        ranges = _calibrate(painter)
        self._stems = {count: _stem(painter, _FIRST[:count], ranges) for count in (2, 3)}
        self._zeros, self._layers = {name: quantisation.zero_words for name, quantisation in ranges.items()}, {}
        for name, (output, residual) in (_MIDDLE | _LAST).items():
            weight, bias = painter.get_submodule(name).parameters()
            self._layers[name] = quantised(weight, bias, ranges[name], ranges.get(output), ranges.get(residual))

    def __call__(self, fine: Array, coarse: Array, path: Array | None) -> tuple[Array, Array, bool]:
        # Always three, or the kernel would be compiled again when a style first takes several steps.
        inputs = tuple(np.ascontiguousarray(x, np.float32) for x in (fine, coarse, fine[:0] if path is None else path))
        stem, (height, width) = self._stems[2 if path is None else 3], coarse.shape[1:]
        cells = sum(planes.size for planes in inputs) / len(stem[0])
        if cells != height * width or 2 * height % SIZE_MULTIPLE or 2 * width % SIZE_MULTIPLE:
            raise ValueError(f"The painter cannot take planes of {[planes.shape for planes in inputs]}.")
        images = {"down4": layers.empty(height, width, self._zeros["down4"])}
        _in_parallel(partial(layers.run_stem, inputs, *stem, images["down4"]), height, width)
        for name, (output, residual) in _MIDDLE.items():
            source, layer, skip = images[name], self._layers[name], images[residual or name]
            shrink = 2 if layer.side == 2 else 1
            out = images[output] = layers.empty(skip.height // shrink, skip.width // shrink, self._zeros[output])
            _in_parallel(partial(layers.run_layer, source, layer, skip, out), min(source.height, out.height), out.width)
        last = tuple(self._layers[name] for name in _LAST), (self._zeros["mix"], self._zeros["head"])
        color, matte = output_buffers(fine)
        finite = _in_parallel(partial(layers.run_head, images["dec2"], *last, inputs[0], color, matte), height, width)
        return color, matte, all(finite)
