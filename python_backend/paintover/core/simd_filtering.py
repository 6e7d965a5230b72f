"""Texture filtering on four channels at once, for kernels. numba leaves such code scalar, at a third of the speed.

These write portable LLVM vector operations. Like all indexing in kernels, they do not check bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Four = tuple[float, float, float, float]
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FAST = ("contract", "reassoc")


def _load(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.load(builder.bitcast(builder.gep(data, [offset]), vector.as_pointer()), align=1)


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes))


def _weighted_sum(builder: Any, vectors: list[Any], weights: Any) -> Any:
    total = None
    for vector, weight in zip(vectors, (builder.extract_value(weights, i) for i in range(4)), strict=True):
        first = builder.insert_element(ir.Constant(vector.type, None), weight, _INT(0))
        term = builder.fmul(vector, _pick(builder, first, [0] * vector.type.count), flags=_FAST)
        total = term if total is None else builder.fadd(total, term, flags=_FAST)
    return total


def _as_tuple(context: Any, builder: Any, vector: Any) -> Any:
    return context.make_tuple(builder, _FOUR, [builder.extract_element(vector, _INT(i)) for i in range(4)])


def _blend(_: Any, table: Any, rows: Any, weights: Any) -> Any:
    assert table.dtype in (types.float32, types.uint8) and table.layout == "C"

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        offsets = (builder.shl(row := builder.extract_value(args[1], i), row.type(2)) for i in range(4))
        kind = ir.VectorType(context.get_data_type(table.dtype), 4)
        vectors = [_load(context, builder, table, args[0], offset, kind) for offset in offsets]
        if table.dtype == types.uint8:
            vectors = [builder.uitofp(vector, ir.VectorType(_FLOAT, 4)) for vector in vectors]
        return _as_tuple(context, builder, _weighted_sum(builder, vectors, args[2]))

    return _FOUR(table, types.UniTuple(types.intp, 4), _FOUR), emit


_FOUR = types.UniTuple(types.float32, 4)

blend: Callable[..., Four] = intrinsic(_blend)
"""blend(table, four rows, four weights): the weighted sum of rows of an N x 4 float32 or uint8 table."""
