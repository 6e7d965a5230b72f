"""Writes the painter's convolutions as an ONNX graph of fixed size.

torch's exporter takes seconds for each style and size, and its tracers disturb models that other threads are running.
The painter has only four kinds of operation, so they are recorded here as it runs.
"""

from collections.abc import Callable
from typing import Any

import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor
from torch.overrides import TorchFunctionMode

from paintover.renderers.nano.conditioning import COARSE_PLANES, FINE_PLANES
from paintover.renderers.nano.network import SIZE_MULTIPLE, UNet

_NEAREST: dict[str, Any] = {"mode": "nearest", "nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}


class _Recorder(TorchFunctionMode):
    def __init__(self, names: dict[Tensor, str]) -> None:
        self.names, self.nodes = names, list[NodeProto]()

    def __torch_function__(self, func: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        inputs, output = [self.names[x] for x in args if isinstance(x, Tensor)], [f"value{len(self.nodes)}"]
        if func.__name__ == "conv2d":
            node = helper.make_node("Conv", inputs, output, strides=args[3], pads=args[4] * 2)
        elif func.__name__ == "interpolate":
            node = helper.make_node("Resize", [*inputs, "", "twice"], output, **_NEAREST)
        else:
            node = helper.make_node({"add": "Add", "relu_": "Relu"}[func.__name__], inputs, output)
        result = func(*args, **kwargs or {})
        self.names[result] = output[0]
        self.nodes.append(node)
        return result


def _shapes(height: int, width: int, with_path: bool) -> dict[str, tuple[int, ...]]:
    planes = {"fine": (FINE_PLANES, 1), "coarse": (COARSE_PLANES, 2)} | ({"path": (4, 1)} if with_path else {})
    return {name: (1, count, height // step, width // step) for name, (count, step) in planes.items()}


def onnx_graph(painter: UNet, height: int, width: int, with_path: bool) -> bytes:
    small = {name: torch.zeros(shape) for name, shape in _shapes(SIZE_MULTIPLE, SIZE_MULTIPLE, with_path).items()}
    constants = {"twice": torch.tensor([1.0, 1, 2, 2]), **dict(painter.named_parameters())}
    recorder = _Recorder({tensor: name for name, tensor in (small | constants).items()})
    with torch.no_grad(), recorder:
        painter.corrections(small["fine"], small["coarse"], small.get("path"))
    used = {name for node in recorder.nodes for name in node.input}
    shapes, result = _shapes(height, width, with_path), recorder.nodes[-1].output[0]
    graph = helper.make_graph(
        recorder.nodes,
        "nano",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()],
        [helper.make_tensor_value_info(result, TensorProto.FLOAT, (1, None, height // 2, width // 2))],
        [numpy_helper.from_array(value.detach().numpy(), name) for name, value in constants.items() if name in used],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())
