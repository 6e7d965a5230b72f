"""One tile of an 8-bit convolution, as x86 vector code. Like all indexing in kernels, it does not check bounds.

A word is four channels of one pixel, a byte each. A vector of neighbouring pixels' words is multiplied by one word of
weights with `pmaddubsw`, which adds each two products in 16 bits. Widening those takes as long again, so RUN taps are
added up first. The weights that meet in one such sum may not pass MAX_SUM, on either side of zero.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

_FEATURES = (codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
HAS_AVX2, HAS_AVX512 = "+avx2" in _FEATURES, "+avx512bw" in _FEATURES

LANES = 16 if HAS_AVX512 else 8
"""A tile's pixels, and its output channels, whose sums fill half of the registers."""

RUN, MAX_SUM = 4, 32767 // 255

_NAMES = ("avx512.pmaddubs.w.512", "avx512.pmaddw.d.512") if HAS_AVX512 else ("avx2.pmadd.ub.sw", "avx2.pmadd.wd")
_WORD, _FLOATS = ir.IntType(32), ir.VectorType(ir.FloatType(), LANES)
_WORDS, _HALVES, _BYTES = (ir.VectorType(ir.IntType(bits), LANES * 32 // bits) for bits in (32, 16, 8))
_FAST = ("contract", "nnan", "nsz")


def _splat(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * kind.count)


class _Tile:
    """Writes the instructions."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.builder, (tile, self.start, self.at) = builder, args[6:]
        self.source, self.taps, self.weights, self.factors, self.skip, self.out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:6], args, strict=False)
        )
        self.first_weight = builder.mul(tile, builder.mul(self.taps.nitems, tile.type(LANES)))
        self.first_factor = builder.mul(tile, tile.type(3 * LANES))

    def _address(self, array: Any, *offsets: Any) -> Any:
        steps = (self.at.type(offset) if isinstance(offset, int) else offset for offset in offsets)
        return self.builder.gep(array.data, [reduce(self.builder.add, steps)])

    def _load(self, kind: Any, place: Any) -> Any:
        return self.builder.load(self.builder.bitcast(place, kind.as_pointer()), align=4)

    def _store(self, vector: Any, *offsets: Any) -> None:
        place = self._address(self.out, self.at, *offsets)
        self.builder.store(vector, self.builder.bitcast(place, vector.type.as_pointer()), align=4)

    def _shuffle(self, vector: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.Constant(_WORDS, lanes))

    def _broadcast(self, array: Any, *offsets: Any) -> Any:
        value = self.builder.load(self._address(array, *offsets))
        first = self.builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), None), value, _WORD(0))
        return self._shuffle(first, [0] * LANES)

    def _factor(self, number: int) -> Any:
        return self._broadcast(self.factors, self.first_factor, number)

    def _call(self, name: str, result: Any, *operands: Any) -> Any:
        kind = ir.FunctionType(result, [operand.type for operand in operands])
        return self.builder.call(
            cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.x86.{name}"), operands
        )

    def _scaled(self, words: Any, factor: int, onto: Any) -> Any:
        product = self.builder.fmul(self.builder.sitofp(words, _FLOATS), self._factor(factor), flags=_FAST)
        return self.builder.fadd(product, onto, flags=_FAST)

    def _stride_offset(self, axis: int, count: int) -> Any:
        """The offset of `count` steps along an axis of the output."""
        pitch = self.builder.lshr(self.builder.extract_value(self.out.strides, axis), self.at.type(2))
        return self.builder.mul(pitch, pitch.type(count))

    def values(self, stride: int) -> list[Any]:
        """Each channel's sums, scaled and biased."""
        builder, index = self.builder, self.at.type
        totals = [cgutils.alloca_once_value(builder, _splat(_WORDS, 0)) for _ in range(LANES)]
        with cgutils.for_range_slice(builder, index(0), self.taps.nitems, index(RUN)) as (tap, _):
            pixels, row = [], builder.add(self.first_weight, builder.mul(tap, index(LANES)))
            for n in range(RUN):
                place = self._address(self.source, self.start, builder.load(self._address(self.taps, tap, n)))
                run = self._load(ir.VectorType(_WORD, stride * LANES), place)
                pixels.append(builder.bitcast(self._shuffle(run, list(range(0, stride * LANES, stride))), _BYTES))
            for channel, total in enumerate(totals):
                weights = (
                    builder.bitcast(self._broadcast(self.weights, row, channel * RUN + n), _BYTES) for n in range(RUN)
                )
                pairs = (self._call(_NAMES[0], _HALVES, *operands) for operands in zip(pixels, weights, strict=True))
                widened = self._call(_NAMES[1], _WORDS, reduce(builder.add, pairs), _splat(_HALVES, 1))
                builder.store(builder.add(builder.load(total), widened), total)
        return [self._scaled(builder.load(t), c, self._factor(LANES + c)) for c, t in enumerate(totals)]

    def store_bytes(self, values: list[Any], *offsets: Any, adds: bool) -> None:
        builder = self.builder
        for group in range(LANES // 4):
            where, word = (*offsets, self._stride_offset(1, group)), _splat(_WORDS, 0)
            skipped = self._load(_WORDS, self._address(self.skip, self.at, *where)) if adds else None
            for n, value in enumerate(values[4 * group : 4 * group + 4]):
                if skipped:
                    byte = builder.and_(builder.lshr(skipped, _splat(_WORDS, 8 * n)), _splat(_WORDS, 255))
                    value = self._scaled(byte, 2 * LANES + 4 * group + n, value)
                for relation, bound in ((">", _splat(_FLOATS, 0.0)), ("<", _splat(_FLOATS, 255.0))):
                    value = builder.select(builder.fcmp_ordered(relation, value, bound), value, bound)
                word = builder.or_(word, builder.shl(builder.fptosi(value, _WORDS), _splat(_WORDS, 8 * n)))
            self._store(word, *where)

    def store_doubled(self, values: list[Any]) -> None:
        for half in (0, LANES):
            wide = [self._shuffle(value, [(half + n) // 2 for n in range(LANES)]) for value in values]
            for row in range(2):
                self.store_bytes(wide, half, self._stride_offset(0, row), adds=True)

    def store_floats(self, values: list[Any]) -> None:
        for channel, value in enumerate(values):
            self._store(value, self._stride_offset(0, channel))


def _intrinsic(write: Callable[[_Tile], None]) -> Callable[..., None]:
    def define(
        _: Any, source: Any, taps: Any, weights: Any, factors: Any, skip: Any, out: Any, tile: Any, start: Any, at: Any
    ) -> Any:
        arrays = source, taps, weights, factors, skip, out
        assert all(array.layout == "C" for array in arrays)
        return types.void(*arrays, types.intp, types.intp, types.intp), lambda *given: write(_Tile(*given))

    made: Callable[..., None] = intrinsic(define)
    return made


plain = _intrinsic(lambda tile: tile.store_bytes(tile.values(1), adds=False))
"""plain(source, taps, weights, factors, skip, out, tile of channels, first word read, first word written)

`taps` are offsets from a pixel's first word, and `weights` are words: tiles x runs x LANES x RUN. `factors` are
tiles x 3 x LANES: each channel's scale, its bias, and the scale of its byte in `skip`, which is shaped as `out`.
"""

halving = _intrinsic(lambda tile: tile.store_bytes(tile.values(2), adds=False))
adding = _intrinsic(lambda tile: tile.store_bytes(tile.values(1), adds=True))
doubling = _intrinsic(lambda tile: tile.store_doubled(tile.values(1)))
to_floats = _intrinsic(lambda tile: tile.store_floats(tile.values(1)))
