"""Writes a shader as an LLVM function that shades a band of rows, a vector of pixels at a time."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from paintover.core import simd
from paintover.core.shaders.pixels import Shader
from paintover.core.simd import FLOAT, INT, LANES, LONG, Vector

_BYTE = ir.IntType(8)
_ELEMENTS = {"float32": FLOAT, "int32": INT, "int16": ir.IntType(16), "uint8": _BYTE, "rgb": _BYTE}
ADDRESS, PLANE_STRIDE, ROW_STRIDE, DESCRIPTOR_FIELDS = range(4)
FUNCTION = "shade"


class Signature(NamedTuple):
    """Each image's name and kind of element, and each uniform's name and length, in the order that they are passed."""

    images: tuple[tuple[str, str], ...]
    uniforms: tuple[tuple[str, int], ...]
    factor: int


class _SimdPixels:
    def __init__(self, builder: Any, signature: Signature, descriptors: Any, uniforms: Any, y: Any, x: Any) -> None:
        self._builder, self._factor, self._descriptors, self._y, self._x = builder, signature.factor, descriptors, y, x
        self.planes_used: dict[str, int] = {}
        self._images = {name: (index, kind) for index, (name, kind) in enumerate(signature.images)}
        names = [name for name, length in signature.uniforms for _ in range(length)]
        self._uniforms, self._starts = uniforms, {name: names.index(name) for name, _ in signature.uniforms}
        self.row = Vector(builder, builder.trunc(y, INT))
        self.column = Vector(builder, builder.trunc(x, INT)) + simd.counting(builder)

    def _field(self, name: str, field: int) -> Any:
        at = LONG(DESCRIPTOR_FIELDS * self._images[name][0] + field)
        return self._builder.load(self._builder.gep(self._descriptors, [at]))

    def _pointer(self, name: str, plane: int, y: Any, x: Any) -> Any:
        b, kind = self._builder, self._images[name][1]
        at = b.add(b.mul(y, self._field(name, ROW_STRIDE)), b.mul(x, LONG(3 if kind == "rgb" else 1)))
        start = b.inttoptr(self._field(name, ADDRESS), _ELEMENTS[kind].as_pointer())
        return b.gep(start, [b.add(at, b.mul(LONG(plane), self._field(name, PLANE_STRIDE)))])

    def _load(self, pointer: Any, count: int) -> Any:
        vector = ir.VectorType(pointer.type.pointee, count)
        return self._builder.load(self._builder.bitcast(pointer, vector.as_pointer()), align=1)

    def _shuffled(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        return self._builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INT, len(lanes)), list(lanes)))

    def _widened(self, value: Any) -> Vector:
        narrow = value.type.element not in (FLOAT, INT)
        return Vector(self._builder, self._builder.zext(value, ir.VectorType(INT, LANES)) if narrow else value)

    def uniform(self, name: str, index: int = 0) -> Vector:
        at = self._builder.gep(self._uniforms, [LONG(self._starts[name] + index)])
        return Vector(self._builder, self._builder.load(at))

    def constant(self, value: float) -> Vector:
        return Vector(self._builder, (INT if isinstance(value, int) else FLOAT)(value))

    def element(self, name: str, index: int) -> Vector:
        return Vector(self._builder, self._builder.load(self._pointer(name, 0, LONG(0), LONG(index))))

    def read(self, name: str, plane: int = 0, down: int = 0, right: int = 0) -> Vector:
        b, self.planes_used[name] = self._builder, max(self.planes_used.get(name, 0), plane + 1)
        pointer = self._pointer(name, plane, b.add(self._y, LONG(down)), b.add(self._x, LONG(right)))
        if self._images[name][1] != "rgb":
            return self._widened(self._load(pointer, LANES))
        rgb = self._load(pointer, 3 * LANES)
        spread = [3 * (i // 4) + i % 4 if i % 4 < 3 else 3 * LANES for i in range(4 * LANES)]
        return Vector(b, b.bitcast(self._shuffled(rgb, rgb.type(None), spread), ir.VectorType(INT, LANES)))

    def read_cell(self, name: str, plane: int, down: int, right: int) -> Vector:
        b, factor = self._builder, self._factor
        half, shift = factor // 2, LONG(factor.bit_length() - 1)
        y = b.add(b.ashr(b.sub(self._y, LONG(half)), shift), LONG(down))
        cells = [(lane - half) // factor + right for lane in range(LANES)]
        pointer = self._pointer(name, plane, y, b.add(b.ashr(self._x, shift), LONG(cells[0])))
        loaded = self._load(pointer, LANES)
        return self._widened(self._shuffled(loaded, loaded, [cell - cells[0] for cell in cells]))

    def fetch(self, name: str, column: Vector, row: Vector, plane: int = 0) -> Vector:
        pitch = Vector(self._builder, self._builder.trunc(self._field(name, ROW_STRIDE), INT))
        start = self._pointer(name, plane, LONG(0), LONG(0))
        if self._images[name][1] != "rgb":
            return self._gathered(start, row * pitch + column, 1)[0]
        red, green, blue = (self._gathered(start, row * pitch + column * 3 + i, 1)[0] for i in range(3))
        return red | (green << 8) | (blue << 16)

    def gather(self, name: str, at: Vector, count: int) -> list[Vector]:
        return self._gathered(self._pointer(name, 0, LONG(0), LONG(0)), at, count)

    def _gathered(self, start: Any, at: Vector, count: int) -> list[Vector]:
        """One load for each pixel, and then a transposition. It beats the gather instructions on most processors."""
        b = self._builder
        runs = [
            self._load(b.gep(start, [b.sext(b.extract_element(at.value, INT(lane)), LONG)]), count)
            for lane in range(LANES)
        ]
        if count == 4:
            return self._transposed(runs)
        whole = self._joined(runs)
        return [self._widened(self._shuffled(whole, whole, range(i, count * LANES, count))) for i in range(count)]

    def _joined(self, runs: list[Any]) -> Any:
        while len(runs) > 1:
            both = range(2 * runs[0].type.count)
            runs = [self._shuffled(a, b, both) for a, b in zip(runs[::2], runs[1::2], strict=True)]
        return runs[0]

    def _transposed(self, runs: list[Any]) -> list[Vector]:
        """In blocks of 4 x 4, for which processors have instructions."""

        def picked(a: Any, b: Any, pattern: tuple[int, ...]) -> Any:
            return self._shuffled(a, b, [start + i % 4 + i // 4 * LANES for start in blocks for i in pattern])

        blocks, (a, b, c, d) = range(0, LANES, 4), (self._joined(runs[i::4]) for i in range(4))
        halves = [(picked(a, b, half), picked(c, d, half)) for half in ((0, 4, 1, 5), (2, 6, 3, 7))]
        return [self._widened(picked(*pair, side)) for pair in halves for side in ((0, 1, 4, 5), (2, 3, 6, 7))]

    def write(self, name: str, value: Vector, plane: int = 0) -> None:
        self.planes_used[name] = max(self.planes_used.get(name, 0), plane + 1)
        b, stored, kind = self._builder, value.value, self._images[name][1]
        if kind == "rgb":
            rgba = b.bitcast(stored, ir.VectorType(_BYTE, 4 * LANES))
            stored = self._shuffled(rgba, rgba, [i for i in range(4 * LANES) if i % 4 < 3])
        elif _ELEMENTS[kind] not in (FLOAT, INT):
            stored = b.trunc(stored, ir.VectorType(_ELEMENTS[kind], LANES))
        b.store(stored, b.bitcast(self._pointer(name, plane, self._y, self._x), stored.type.as_pointer()), align=1)

    def when(self, wanted: Vector, then: Callable[[], Sequence[Vector]], otherwise: Sequence[Vector]) -> list[Vector]:
        b, skipped = self._builder, self._builder.block
        with b.if_then(wanted.any()):
            chosen = [a.where(wanted, other) for a, other in zip(then(), otherwise, strict=True)]
            taken = b.block
        results = [b.phi(value.value.type) for value in chosen]
        for result, value, other in zip(results, chosen, otherwise, strict=True):
            result.add_incoming(value.value, taken)
            result.add_incoming(other.value, skipped)
        return [Vector(b, result) for result in results]

    def as_floats(self, bits: Vector) -> Vector:
        return bits.as_floats()

    def as_ints(self, floats: Vector) -> Vector:
        return floats.made(self._builder.bitcast(floats.value, ir.VectorType(INT, LANES)))


def traced(shader: Shader, signature: Signature) -> tuple[str, dict[str, int]]:
    """A module with `FUNCTION`(descriptors, uniforms, width, first row, last row), and how many planes it reads or
    writes at every pixel, of each image.
    """
    module = ir.Module()
    arguments = [LONG.as_pointer(), FLOAT.as_pointer(), LONG, LONG, LONG]
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), arguments), FUNCTION)
    function.attributes.alignstack = 64  # Or half of the vectors that spill would straddle two cache lines.
    descriptors, uniforms, width, top, bottom = function.args
    for constant in (descriptors, uniforms):
        constant.add_attribute("noalias")
    builder = ir.IRBuilder(function.append_basic_block("entry"))
    with (
        cgutils.for_range_slice(builder, top, bottom, LONG(1), LONG) as (y, _),
        cgutils.for_range_slice(builder, LONG(0), width, LONG(LANES), LONG) as (x, _),
    ):
        shader(pixels := _SimdPixels(builder, signature, descriptors, uniforms, y, x))
    builder.ret_void()
    return str(module), pixels.planes_used
