"""Writes the painter's convolutions as an ONNX graph of fixed size.

torch's exporter takes seconds for each style and size; the painter has only four kinds of operation.
"""

import operator

import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, fx, nn

from paintover.renderers.nano.conditioning import COARSE_PLANES, FINE_PLANES
from paintover.renderers.nano.network import Painter


class _Corrections(nn.Module):
    def __init__(self, painter: Painter, with_path: bool) -> None:
        super().__init__()
        self.painter, self.with_path = painter, with_path

    def forward(self, fine: Tensor, coarse: Tensor, path: Tensor) -> Tensor:
        return self.painter.corrections(fine, coarse, path if self.with_path else None)


def onnx_graph(painter: Painter, height: int, width: int, with_path: bool) -> bytes:
    module = _Corrections(painter, with_path)
    shapes = {"fine": (1, FINE_PLANES, height, width), "coarse": (1, COARSE_PLANES, height // 2, width // 2)}
    shapes |= {"path": (1, 4, height, width)} if with_path else {}
    nodes, constants = [], {"twice": torch.tensor([1.0, 1, 2, 2])}
    for node in fx.Tracer().trace(module).nodes:
        inputs = [source.name for source in node.args if isinstance(source, fx.Node)]
        if node.op == "call_module":
            conv = module.get_submodule(str(node.target))
            assert isinstance(conv, nn.Conv2d)
            weights = {f"{node.name}.{name}": value for name, value in conv.named_parameters()}
            constants |= weights
            nodes.append(
                helper.make_node("Conv", [*inputs, *weights], [node.name], strides=conv.stride, pads=conv.padding * 2)
            )
        elif node.target is nn.functional.interpolate:
            options = {"mode": "nearest", "nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
            nodes.append(
                helper.make_node("Resize", [*inputs, "", "twice"], [node.name], None, None, None, None, **options)
            )
        elif node.op == "call_function":
            kinds: dict[object, str] = {operator.add: "Add", torch.relu_: "Relu"}
            nodes.append(helper.make_node(kinds[node.target], inputs, [node.name]))
    graph = helper.make_graph(
        nodes,
        "nano",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()],
        [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, (1, None, height // 2, width // 2))],
        [numpy_helper.from_array(value.detach().numpy(), name) for name, value in constants.items()],
    )
    return bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )
