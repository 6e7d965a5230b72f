"""Where a frame is painted. `torch` is the reference, and runs the same code as `cuda` and `mps`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import nn

from paintover.core.errors import PaintoverError
from paintover.core.shaders.pixels import Runner
from paintover.core.shaders.simd_runner import SimdRunner
from paintover.core.shaders.torch_runner import TorchRunner
from paintover.renderers.nano.inference import Model, OnnxModel, on_device

SETTING = "PAINTOVER_BACKEND"
NAMES = ("simd", "torch", "cuda", "mps")


@dataclass(frozen=True)
class Backend:
    """With `in_torch`, the scans and the figures run in torch too, and not as kernels."""

    name: str
    run: Runner
    model_of: Callable[[nn.Module], Model]
    in_torch: bool


def backend_named(name: str | None = None) -> Backend:
    name = name or os.environ.get(SETTING) or "simd"
    if name not in NAMES:
        raise PaintoverError(f"{SETTING} is {name!r}. Set it to one of {', '.join(NAMES)}, or unset it.")
    if name == "simd":
        return Backend(name, SimdRunner(), OnnxModel, in_torch=False)
    if not {"cuda": torch.cuda.is_available, "mps": torch.backends.mps.is_available}.get(name, lambda: True)():
        raise PaintoverError(
            f"{SETTING} is {name}, and torch finds no such device. Run `paintover doctor`, or unset it."
        )
    device = torch.device("cpu" if name == "torch" else name)
    return Backend(name, TorchRunner(device), partial(on_device, device=device), in_torch=True)
