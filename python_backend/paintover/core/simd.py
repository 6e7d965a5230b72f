"""Sixteen pixels at a time as LLVM vectors, spelt as torch spells them, so that one shader runs as either.

An operation on a `Vector` computes nothing: it writes the instruction into the kernel that is being compiled.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

LANES = 16
FLOAT, INT, LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS, _MASK = (ir.VectorType(kind, LANES) for kind in (FLOAT, INT, ir.IntType(1)))
_FAST = ("contract", "arcp", "nsz", "afn")

Operator = Callable[["Vector", "Vector | float"], "Vector"]


def _arithmetic(for_floats: str, for_ints: str, *, swapped: bool = False) -> Operator:
    def operate(self: "Vector", other: "Vector | float") -> "Vector":
        a, b = (self.value, self.like(other).value)[:: -1 if swapped else 1]
        if a.type == _FLOATS:
            return self.made(getattr(self.builder, for_floats)(a, b, flags=_FAST))
        return self.made(getattr(self.builder, for_ints)(a, b))

    return operate


def _comparison(sign: str) -> Operator:
    def compare(self: "Vector", other: "Vector | float") -> "Vector":
        emit = self.builder.fcmp_ordered if self.value.type == _FLOATS else self.builder.icmp_signed
        return self.made(emit(sign, self.value, self.like(other).value))

    return compare


def _picked(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(INT, len(lanes)), lanes))


class Vector:
    """Floats, ints or truths. The two sides of an operator must be of one kind."""

    def __init__(self, builder: Any, value: Any) -> None:
        if not isinstance(value.type, ir.VectorType):
            first = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), None), value, INT(0))
            value = _picked(builder, first, [0] * LANES)
        self.builder, self.value = builder, value

    __add__, __radd__ = _arithmetic("fadd", "add"), _arithmetic("fadd", "add")
    __sub__, __rsub__ = _arithmetic("fsub", "sub"), _arithmetic("fsub", "sub", swapped=True)
    __mul__, __rmul__ = _arithmetic("fmul", "mul"), _arithmetic("fmul", "mul")
    __truediv__, __rtruediv__ = _arithmetic("fdiv", ""), _arithmetic("fdiv", "", swapped=True)
    __and__, __or__ = _arithmetic("", "and_"), _arithmetic("", "or_")
    __lshift__, __rshift__ = _arithmetic("", "shl"), _arithmetic("", "ashr")
    __lt__, __gt__, __ge__, eq = _comparison("<"), _comparison(">"), _comparison(">="), _comparison("==")

    def made(self, value: Any) -> "Vector":
        return Vector(self.builder, value)

    def like(self, other: "Vector | float") -> "Vector":
        return other if isinstance(other, Vector) else self.made(self.value.type(other))

    def where(self, condition: "Vector", other: "Vector | float") -> "Vector":
        return self.made(self.builder.select(condition.value, self.value, self.like(other).value))

    def clamp(self, min: "Vector | float | None" = None, max: "Vector | float | None" = None) -> "Vector":
        """NaN becomes a bound, so a clamped number is safe as an index."""
        raised = self if min is None else self.where(self > min, min)
        return raised if max is None else raised.where(raised < max, max)

    def abs(self) -> "Vector":
        return self._call(f"llvm.fabs.v{LANES}f32", _FLOATS, self.value)

    def sqrt(self) -> "Vector":
        return self._call(f"llvm.sqrt.v{LANES}f32", _FLOATS, self.value)

    def floor(self) -> "Vector":
        return self._call(f"llvm.floor.v{LANES}f32", _FLOATS, self.value)

    def int(self) -> "Vector":
        return self.made((self.builder.zext if self.value.type == _MASK else self.builder.fptosi)(self.value, _INTS))

    def float(self) -> "Vector":
        emit = self.builder.uitofp if self.value.type == _MASK else self.builder.sitofp
        return self.made(emit(self.value, _FLOATS))

    def as_floats(self) -> "Vector":
        """The same bits."""
        return self.made(self.builder.bitcast(self.value, _FLOATS))

    def any(self) -> Any:
        bits = self.builder.bitcast(self.value, ir.IntType(LANES))
        return self.builder.icmp_unsigned("!=", bits, bits.type(0))

    def gather(self, base: Any, kind: Any = INT) -> "Vector":
        """What lies this many ints past the pointer `base`. Bounds are not checked."""
        loaded, pointers = ir.VectorType(kind, LANES), self.builder.gep(base, [INT(0)])
        # LLVM takes a vector of indices and gives a vector of pointers, but llvmlite refuses to write that.
        pointers.indices, pointers.type = [self.value], ir.VectorType(base.type, LANES)
        name = f"llvm.masked.gather.v{LANES}{kind}.v{LANES}p0"
        return self._call(name, loaded, pointers, INT(4), _MASK(1), loaded(0))

    def gather_pairs(self, base: Any) -> tuple["Vector", "Vector"]:
        """As `gather`, and the int after each, for half the loads."""
        both = self.builder.bitcast(self.gather(base, LONG).value, ir.VectorType(INT, 2 * LANES))
        first, second = (self.made(_picked(self.builder, both, [*range(i, 2 * LANES, 2)])) for i in (0, 1))
        return first, second

    def store(self, pointer: Any) -> None:
        self.builder.store(self.value, self.builder.bitcast(pointer, self.value.type.as_pointer()), align=4)

    def _call(self, name: str, result: Any, *arguments: Any) -> "Vector":
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.made(self.builder.call(function, arguments, fastmath=_FAST if result == _FLOATS else ()))


def load(builder: Any, pointer: Any, kind: Any = INT) -> Vector:
    return Vector(builder, builder.load(builder.bitcast(pointer, ir.VectorType(kind, LANES).as_pointer()), align=4))


def counting(builder: Any) -> Vector:
    """0 to 15."""
    return Vector(builder, _INTS(list(range(LANES))))
