"""Puts a set of LoRAs on a model that several sessions share, and takes them off again exactly."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, conv3d, linear

from paintover.renderers.pretrained.lora import Lora

Stack = tuple[tuple[Lora, float], ...]
"""LoRAs, each with its strength."""


def _add_low_rank(
    down: Tensor, up: Tensor, scale: float, layer: nn.Module, inputs: tuple[Tensor], output: Tensor
) -> Tensor:
    down, up, x = down.to(output), up.to(output), inputs[0].to(output.dtype)
    if isinstance(layer, nn.Conv2d | nn.Conv3d):
        convolve = conv2d if isinstance(layer, nn.Conv2d) else conv3d
        narrow = convolve(x, down.view(-1, *layer.weight.shape[1:]), None, layer.stride, layer.padding, layer.dilation)
        return output + scale * linear(narrow.movedim(1, -1), up).movedim(-1, 1)
    return output.add(linear(linear(x, down), up), alpha=scale)


class Adapters:
    """With `merge`, LoRAs are added into the weights, in place, so that they cost nothing a step and compiled graphs
    stay valid. The originals wait in the host's memory, because subtracting in bf16 would not bring them back.
    Without, they run beside their layers and no weight is written: for models that are offloaded or being trained.
    """

    def __init__(self, *, merge: bool) -> None:
        self._merge = merge
        self._merged: Stack | None = ()
        self._originals: dict[nn.Module, Tensor] = {}
        self.identity = ""

    @contextmanager
    def applied(self, stack: Stack) -> Iterator[None]:
        self.identity = repr([(lora.digest, strength) for lora, strength in stack])
        with ExitStack() as hooks:
            if self._merge:
                self._merge_in(stack)
            else:
                for lora, strength in stack:
                    for layer, (down, up, scale) in lora.factors.items():
                        hook = layer.register_forward_hook(partial(_add_low_rank, down, up, strength * scale))
                        hooks.callback(hook.remove)
            yield

    @torch.no_grad()
    def _merge_in(self, stack: Stack) -> None:
        if stack == self._merged:
            return
        self._merged = None  # Should this be cut short, the next call starts over.
        wanted = {layer for lora, _ in stack for layer in lora.factors}
        for layer in wanted | self._originals.keys():
            weight = layer.get_parameter("weight")
            if layer not in self._originals:
                self._originals[layer] = weight.to("cpu", copy=True)
            total = self._originals[layer].to(weight.device).to(torch.float32, copy=True)
            for lora, strength in stack:
                if layer in lora.factors:
                    down, up, scale = lora.factors[layer]
                    total += strength * scale * (up.to(total) @ down.to(total)).view(total.shape)
            weight.copy_(total)
            if layer not in wanted:
                del self._originals[layer]
        self._merged = stack
