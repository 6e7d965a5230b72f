"""TensorRT engines, built from ONNX once for each model, size and card, and kept on disk."""

import hashlib
import logging
import tempfile
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from paintover.core.files import replacing
from paintover.renderers.user_data import home

log = logging.getLogger("paintover")

VERSION = 1
_TYPES = {"FLOAT": torch.float32, "HALF": torch.float16, "BF16": torch.bfloat16}


def input_names(count: int) -> list[str]:
    return [f"input{number}" for number in range(count)]


def export(module: nn.Module, inputs: Sequence[Tensor], path: Path) -> None:
    """Write the module at these sizes. Weights beyond ONNX's 2 GB go in files beside `path`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of each size that it fixes, and they are meant to be fixed.
        torch.onnx.export(
            module.eval(), tuple(inputs), str(path), input_names=input_names(len(inputs)), opset_version=18,
            dynamo=False,
        )  # fmt: skip


def _build(trt: Any, logger: Any, write_graph: Callable[[Path], object]) -> Any:
    builder = trt.Builder(logger)
    # Strongly typed: the engine computes in the graph's own types, which is all that TensorRT 11 offers.
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger)
    # Beside the engines, because the system's folder for temporary files is often memory.
    with tempfile.TemporaryDirectory(dir=home() / "engines") as folder:
        write_graph(graph := Path(folder) / "graph.onnx")
        if not parser.parse_from_file(str(graph)):
            raise RuntimeError(f"TensorRT cannot read the graph: {parser.get_error(0)}")
        plan = builder.build_serialized_network(network, builder.create_builder_config())
    if plan is None:
        raise RuntimeError("TensorRT built no engine")
    return plan


class Engine:
    """`identity` must change whenever the weights do. `write_graph` is called only if no engine is on disk."""

    def __init__(
        self, label: str, identity: str, inputs: Sequence[Tensor], write_graph: Callable[[Path], object]
    ) -> None:
        import tensorrt as trt

        self._device, self._names = inputs[0].device, input_names(len(inputs))
        sizes = [(tuple(x.shape), x.dtype) for x in inputs]
        key = repr((VERSION, label, identity, sizes, trt.__version__, torch.cuda.get_device_name(self._device)))
        path = home() / "engines" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.engine"
        path.parent.mkdir(parents=True, exist_ok=True)
        self._logger = trt.Logger(trt.Logger.ERROR)
        with torch.cuda.device(self._device):
            self._runtime = trt.Runtime(self._logger)
            self._engine = self._runtime.deserialize_cuda_engine(path.read_bytes()) if path.is_file() else None
            if self._engine is None:
                log.warning("Building a TensorRT engine for %s. It can take minutes, once for each size.", label)
                plan = _build(trt, self._logger, write_graph)
                with replacing(path) as partial:
                    partial.write_bytes(plan)
                self._engine = self._runtime.deserialize_cuda_engine(plan)
            self._context = self._engine.create_execution_context()
        tensors = [self._engine.get_tensor_name(i) for i in range(self._engine.num_io_tensors)]
        self._read = {name for name in tensors if self._engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT}
        self._written = {
            name: (tuple(self._engine.get_tensor_shape(name)), _TYPES[self._engine.get_tensor_dtype(name).name])
            for name in tensors
            if name not in self._read
        }

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        # The exporter drops inputs that the graph never reads.
        given = {name: x.contiguous() for name, x in zip(self._names, inputs, strict=True) if name in self._read}
        outputs = {
            name: torch.empty(shape, dtype=dtype, device=self._device) for name, (shape, dtype) in self._written.items()
        }
        for name, tensor in (given | outputs).items():
            self._context.set_tensor_address(name, tensor.data_ptr())
        with torch.cuda.device(self._device):
            if not self._context.execute_async_v3(torch.cuda.current_stream().cuda_stream):
                raise RuntimeError("TensorRT could not run the engine")
        return tuple(outputs.values())
