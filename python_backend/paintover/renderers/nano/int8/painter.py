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
from paintover.renderers.nano.composing import canvas_for
from paintover.renderers.nano.int8 import layers
from paintover.renderers.nano.int8.calibration import calibration_planes
from paintover.renderers.nano.int8.layers import QuantisedLayer
from paintover.renderers.nano.int8.products import HAS_AVX2
from paintover.renderers.nano.int8.quantising import Coding, quantised
from paintover.renderers.nano.network import SIZE_MULTIPLE, UNet

Result = TypeVar("Result")

# An image has the name of the layer that reads it. For each layer: the image that it makes, and one that it adds.
_FIRST = ("fine", "coarse", "path")
_MIDDLE = {
    "down4": ("enc4", ""), "enc4": ("down8", ""), "down8": ("enc8", ""), "enc8": ("down16", ""),
    "down16": ("mid_a", ""), "mid_a": ("mid_b", ""), "mid_b": ("up8", "mid_a"),
    "up8": ("dec8", "down16"), "dec8": ("up4", ""), "up4": ("dec4", "down8"), "dec4": ("up2", ""),
    "up2": ("dec2", "down4"),
}  # fmt: skip
_LAST = {"dec2": ("mix", "dec2"), "mix": ("head", ""), "head": ("", "")}
# Fewer are done before another thread would have woken.
_CELLS_FOR_A_THREAD = 1024


def _shared(fill: Callable[[int, int], Result], rows: int, width: int) -> list[Result]:
    count = max(1, min(torch.get_num_threads(), rows, rows * width // _CELLS_FOR_A_THREAD))
    own, *others = pairwise(rows * n // count for n in range(count + 1))
    asked = [(own_pool("int8").submit(fill, *band), band) for band in others]
    # A band for which no core was free is taken back.
    return [fill(*own), *(fill(*band) if future.cancel() else future.result() for future, band in asked)]


def _folded(planes: Tensor) -> Tensor:
    """Each 2 x 2 pixels as channels, in the order in which they are packed."""
    return torch.unflatten(pixel_unshuffle(planes, 2), 1, (-1, 4, 4)).transpose(2, 3).flatten(1, 3)


def _codings(painter: UNet) -> dict[str, Coding]:
    """Of what each layer reads. The painter may be in use on other threads, so a copy is watched."""
    watched, found = copy.deepcopy(painter), dict[str, Coding]()

    def note(name: str, _: nn.Module, given: tuple[Tensor]) -> None:
        found[name] = Coding.covering(given[0])

    for name, layer in watched.named_children():
        layer.register_forward_pre_hook(partial(note, name))
    with torch.no_grad():
        watched.corrections(*calibration_planes())
    return found


def _stem(painter: UNet, names: tuple[str, ...], codings: dict[str, Coding]) -> tuple[Array, Array, QuantisedLayer]:
    """These first layers as one, after the scale and bias that turn their planes into bytes."""
    weights, columns = [], []
    for name in names:
        weight = painter.get_parameter(f"{name}.weight").detach()
        channels = torch.arange(weight.shape[1]).view(1, -1, 1, 1).expand_as(weight[:1])
        if weight.shape[2] == 2:
            weight, channels = _folded(weight), _folded(channels)
        weights.append(weight)
        columns.append(np.stack(astuple(codings[name]))[:, channels.flatten().numpy()])
    coding = Coding(*np.concatenate(columns, axis=1, dtype=np.float32))
    bias = painter.get_parameter("fine.bias") + painter.get_parameter("coarse.bias")
    return 1 / coding.step, coding.zero + 0.5, quantised(torch.cat(weights, dim=1), bias, coding, codings["down4"])


class Int8Painter:
    """A Backend. Its sums are exact, so the result does not depend on the number of threads."""

    def __init__(self, painter: UNet) -> None:
        if not HAS_AVX2:
            raise RuntimeError("it needs an x86 CPU with AVX2")
        codings = _codings(painter)
        self._stems = {count: _stem(painter, _FIRST[:count], codings) for count in (2, 3)}
        self._zeros, self._layers = {name: coding.zero_words for name, coding in codings.items()}, {}
        for name, (made, added) in (_MIDDLE | _LAST).items():
            weight, bias = painter.get_submodule(name).parameters()
            self._layers[name] = quantised(weight, bias, codings[name], codings.get(made), codings.get(added))

    def __call__(self, fine: Array, coarse: Array, path: Array | None) -> tuple[Array, Array, bool]:
        # Always three, or the kernel would be compiled again when a style first takes several steps.
        given = tuple(np.ascontiguousarray(x, np.float32) for x in (fine, coarse, fine[:0] if path is None else path))
        stem, (height, width) = self._stems[2 if path is None else 3], coarse.shape[1:]
        cells = sum(planes.size for planes in given) / len(stem[0])
        if cells != height * width or 2 * height % SIZE_MULTIPLE or 2 * width % SIZE_MULTIPLE:
            raise ValueError(f"The painter cannot take planes of {[planes.shape for planes in given]}.")
        images = {"down4": layers.empty(height, width, self._zeros["down4"])}
        _shared(partial(layers.begin, given, *stem, images["down4"]), height, width)
        for name, (made, added) in _MIDDLE.items():
            source, layer, skip = images[name], self._layers[name], images[added or name]
            shrink = 2 if layer.side == 2 else 1
            out = images[made] = layers.empty(skip.height // shrink, skip.width // shrink, self._zeros[made])
            _shared(partial(layers.go_on, source, layer, skip, out), min(source.height, out.height), out.width)
        last = tuple(self._layers[name] for name in _LAST), (self._zeros["mix"], self._zeros["head"])
        color, matte = canvas_for(fine)
        finite = _shared(partial(layers.end, images["dec2"], *last, given[0], color, matte), height, width)
        return color, matte, all(finite)
