"""The painter on a CUDA card: pinned transfers, and a TensorRT engine or a compiled CUDA graph for each size."""

import copy
import hashlib
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from paintover.core.frame import Array
from paintover.renderers.gpu.accelerated import Accelerated
from paintover.renderers.gpu.engines import input_names
from paintover.renderers.gpu.placement import Placement
from paintover.renderers.gpu.transfers import DeviceTransfer
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.network import UNet, compose
from paintover.renderers.nano.onnx_graph import onnx_graph

_TUNE_AFTER_S = 1.0


class _Corrections(nn.Module):
    def __init__(self, painter: UNet) -> None:
        super().__init__()
        self.painter = copy.deepcopy(painter).to(dtype=torch.float16, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        fine, coarse, *path = (x.to(torch.float16, memory_format=torch.channels_last) for x in inputs)
        return (self.painter.corrections(fine, coarse, path[0] if path else None).float().contiguous(),)


class OnGpu:
    """A Backend. `methods` are the accelerations to try, once a size has been in use for a second."""

    def __init__(self, painter: UNet, methods: frozenset[str], device: str = "cuda") -> None:
        place = Placement(torch.device(device), torch.float16, methods)
        digest = hashlib.sha256(b"".join(weight.detach().numpy().tobytes() for weight in painter.parameters()))

        def export(_: nn.Module, inputs: Sequence[Tensor], path: Path) -> None:
            height, width = inputs[0].shape[2:]
            model = onnx.load_from_string(onnx_graph(painter, height, width, with_path=len(inputs) == 3))
            names = dict(zip((value.name for value in model.graph.input), input_names(len(inputs)), strict=True))
            for value in model.graph.input:
                value.name = names[value.name]
            for node in model.graph.node:
                node.input[:] = [names.get(name, name) for name in node.input]
            onnx.save(model, path)

        self._transfer = DeviceTransfer(place.device, overlapped=True)
        self.step = Accelerated("nano", _Corrections(painter).to(device), place, digest.hexdigest, export=export)
        self.step.tune_after_s, self._methods = _TUNE_AFTER_S, methods

    def tuned_for(self, fine: Array, coarse: Array) -> bool:
        """Try the accelerations now, on these planes. False, after a warning, unless all of them hold."""
        self.step.eager = True
        self(fine, coarse, None)
        self.step.eager = False
        return self.step.methods == ["+".join(sorted(self._methods))]

    @torch.no_grad()
    def __call__(self, fine: Array, coarse: Array, path: Array | None) -> tuple[Array, Array, bool]:
        inputs = [self._transfer.upload(x)[None] for x in (fine, coarse, path) if x is not None]
        layers = (inputs[0][:, layer] for layer in (planes.FIGURE, planes.TEXTURE, planes.HISTORY))
        picture, matte = compose(self.step(*inputs)[0], *layers)
        color, cover = ((x[0] * 255).round().clamp(0, 255).byte() for x in ((picture + 1) / 2, matte))
        downloads = [
            self._transfer.download(x) for x in (color.permute(1, 2, 0), cover[0], picture.sum().isfinite()[None])
        ]
        return downloads[0](), downloads[1](), bool(downloads[2]()[0])
