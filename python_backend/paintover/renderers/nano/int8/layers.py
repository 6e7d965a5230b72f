"""Convolutions on packed images. Each stage fills rows `first` to `last`, so that threads can share it."""

from typing import NamedTuple

import numpy as np

from paintover.core.frame import Array
from paintover.core.kernels import brief, f32, inline, kernel
from paintover.renderers.nano.composing import compose_rows
from paintover.renderers.nano.int8 import products
from paintover.renderers.nano.int8.products import LANES

# The first and last layers' images would not fit the cache, so only this many rows of them ever exist.
_BAND_ROWS = 8


class PackedImage(NamedTuple):
    """`words` is rows x C / 4 x columns, with four channels' bytes in each.

    The picture lies within a border of one pixel, which holds `zeros`, the words that stand for zero. Beyond that is
    room for whole tiles.
    """

    words: Array
    zeros: Array
    height: int
    width: int


class QuantisedLayer(NamedTuple):
    """`weights` and `factors` are as `products` takes them, by tiles of channels. A `side` of 2 has that stride."""

    weights: Array
    factors: Array
    side: int
    adds: bool


@brief
def empty(height: int, width: int, zeros: Array) -> PackedImage:
    # Tiles come in pairs, since one is doubled into two, and two are halved into one.
    words = np.empty((height + 2, len(zeros), -(-width // (2 * LANES)) * 2 * LANES + 2), np.int32)
    for group in range(len(zeros)):
        for x in range(words.shape[2]):
            words[0, group, x] = words[height + 1, group, x] = zeros[group]
    return PackedImage(words, zeros, height, width)


@kernel
def _band(image: PackedImage, first: int, last: int, rows: int) -> PackedImage:
    """The part that lies beside rows `first` to `last` of an image that has `rows`."""
    first, last = first * image.height // rows, last * image.height // rows
    return PackedImage(image.words[first : last + 2], image.zeros, last - first, image.width)


@inline
def _byte(value: float) -> int:
    return np.int32(min(f32(255), max(f32(0), value)))  # type: ignore[return-value]


@kernel
def _pack_row(planes: Array, c: int, row: int, scale: Array, bias: Array, line: Array) -> None:
    p0, p1, p2, p3 = planes[c, row], planes[c + 1, row], planes[c + 2, row], planes[c + 3, row]
    s0, s1, s2, s3, b0, b1, b2, b3 = scale[0], scale[1], scale[2], scale[3], bias[0], bias[1], bias[2], bias[3]
    for x in range(len(p0)):
        low = _byte(p0[x] * s0 + b0) | _byte(p1[x] * s1 + b1) << 8
        line[x] = low | _byte(p2[x] * s2 + b2) << 16 | _byte(p3[x] * s3 + b3) << 24


@kernel
def _pack(given: tuple[Array, ...], scale: Array, bias: Array, out: PackedImage, top: int) -> None:
    """Quantise float planes into a band. Of those that are twice its size, each 2 x 2 pixels become channels."""
    words, group = np.empty(2 * out.width, np.int32), 0
    for planes in given:
        side = planes.shape[2] // out.width
        for c in range(0, len(planes), 4):
            for row in range(side * out.height):
                y, to = row // side + 1, group + row % side * side
                left, right = out.words[y, to, 1:], out.words[y, to + side - 1, 1:]
                _pack_row(planes, c, side * top + row, scale[4 * to :], bias[4 * to :], words if side == 2 else left)
                for x in range(out.width if side == 2 else 0):
                    left[x], right[x] = words[2 * x], words[2 * x + 1]
            group += side * side


@kernel
def _taps(source: PackedImage, side: int) -> Array:
    groups, pitch = source.words.shape[1:]
    taps, corner = np.empty(side * side * groups, np.intp), 0 if side == 3 else 1
    for n in range(len(taps)):
        down, across, group = n // groups // side, n // groups % side, n % groups
        taps[n] = ((corner + down) * groups + group) * pitch + corner + across
    return taps


@kernel
def _convolve(source: PackedImage, layer: QuantisedLayer, skip: PackedImage, out: PackedImage) -> None:
    """An `out` that is larger than the source gets each sum at 2 x 2 pixels."""
    taps, (groups, pitch) = _taps(source, layer.side), out.words.shape[1:]
    stride, spread = 2 if layer.side == 2 else 1, 2 if out.height > source.height else 1
    arrays = source.words, taps, layer.weights, layer.factors, skip.words, out.words
    for y in range(out.height // spread):
        for x in range(0, out.width // spread, LANES):
            start = stride * (y * source.words.shape[1] * source.words.shape[2] + x)
            for tile in range(len(layer.weights)):
                at = ((spread * y + 1) * groups + tile * LANES // 4) * pitch + spread * x + 1
                if stride == 2:
                    products.halving(*arrays, tile, start, at)
                elif spread == 2:
                    products.doubling(*arrays, tile, start, at)
                elif layer.adds:
                    products.adding(*arrays, tile, start, at)
                else:
                    products.plain(*arrays, tile, start, at)
    for row in range(1, out.height + 1):
        for group in range(groups):
            out.words[row, group, 0] = out.words[row, group, out.width + 1] = out.zeros[group]


@kernel
def _convolved_to_floats(source: PackedImage, layer: QuantisedLayer) -> Array:
    """C x H x whole tiles."""
    taps, (rows, groups, pitch) = _taps(source, layer.side), source.words.shape
    # A spare tile keeps the planes from lying a power of two apart, where they would share the cache's sets.
    out = np.empty((len(layer.weights) * LANES, rows - 2, pitch - 2 + LANES), np.float32)
    for y in range(source.height):
        for x in range(0, source.width, LANES):
            for tile in range(len(layer.weights)):
                start, at = y * groups * pitch + x, (tile * LANES * source.height + y) * out.shape[2] + x
                products.to_floats(source.words, taps, layer.weights, layer.factors, out, out, tile, start, at)
    return out


@kernel
def run_stem(
    given: tuple[Array, ...], scale: Array, bias: Array, stem: QuantisedLayer, out: PackedImage, first: int, last: int
) -> None:
    """From float planes through the first layer."""
    unread = np.empty(len(scale) // 4, np.int32)
    for top in range(first, last, _BAND_ROWS):
        band = _band(out, top, min(top + _BAND_ROWS, last), out.height)
        packed = empty(band.height, band.width, unread)
        _pack(given, scale, bias, packed, top)
        _convolve(packed, stem, packed, band)


@kernel
def run_layer(
    source: PackedImage, layer: QuantisedLayer, skip: PackedImage, out: PackedImage, first: int, last: int
) -> None:
    """One layer. The rows are those of the smaller of `source` and `out`."""
    rows = min(source.height, out.height)
    _convolve(_band(source, first, last, rows), layer, _band(skip, first, last, rows), _band(out, first, last, rows))


@kernel
def run_head(
    source: PackedImage, layers: tuple[QuantisedLayer, ...], zeros: tuple[Array, ...], fine: Array, color: Array,
    matte: Array, first: int, last: int,
) -> bool:  # fmt: skip
    """Through the last layers to the picture. All but the last give images with these `zeros`."""
    finite = True
    for top in range(first, last, _BAND_ROWS):
        image = _band(source, top, min(top + _BAND_ROWS, last), source.height)
        for number in range(len(zeros)):
            out = empty(image.height, image.width, zeros[number])
            _convolve(image, layers[number], image, out)
            image = out
        finite &= compose_rows(_convolved_to_floats(image, layers[-1]), fine, top, color, matte)
    return finite
