"""What happens to each pixel of scenery, written once for the CPU's vector units and for torch.

A value here is many pixels wide: a `Vector` or a tensor. So there is no `if`, and `only_if` is a shortcut that a
machine may ignore; the result must not depend on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, Protocol

from paintover.frame import Class
from paintover.history.sheets import CLASS_BITS, DETAIL_SHIFT, FRINGE, FULL_DETAIL, LOOSE, MARKS, SKY_M

Wide = Any

# The fill's table has a cell for each class and facing, and in each cell, a colour by distance and by luma.
LEVEL, SLOPING, UPRIGHT, OUTLINE = range(4)
FACINGS, DISTANCES, LUMAS = 4, 8, 256

_CHANGED_FROM, _CHANGED_BY = 0.13, 0.1
_SMEARED, _SHARP = 0.1, 0.8  # In texels to a pixel.


class Given(IntEnum):
    """The numbers that hold for a whole view. `UP` and `SHADE` are three each."""

    FX = 0
    FY = auto()
    CX = auto()
    CY = auto()
    PERSPECTIVE = auto()
    WIDTH = auto()
    HEIGHT = auto()
    LOOSE_WORTH = auto()
    BLEND = auto()
    UP = 9
    SHADE = 12


class Of(IntEnum):
    """The numbers of one layer. They follow its 3 x 4 matrix from the view's pixels to its own."""

    PERSPECTIVE = 12
    WIDTH = auto()
    HEIGHT = auto()
    PITCH = auto()
    OPACITY = auto()
    PINNED = auto()


class Layer(Protocol):
    def number(self, which: int) -> Wide: ...
    def depths(self, at: Wide) -> tuple[Wide, Wide]: ...
    def texels(self, at: Wide) -> tuple[Wide, Wide]: ...
    def emit(self, value: Wide) -> None: ...


class Variable(Protocol):
    value: Wide


class Machine(Protocol):
    x: Wide
    y: Wide

    def given(self, which: int) -> Wide: ...
    def depth(self, down: int, right: int) -> Wide: ...
    def texel(self) -> Wide: ...
    def table(self, at: Wide) -> Wide: ...
    def as_floats(self, bits: Wide) -> Wide: ...
    def variable(self, start: float) -> Variable: ...
    def layers(self) -> Iterator[Layer]: ...
    def only_if(self, wanted: Wide) -> Iterator[None]: ...
    def emit(self, value: Wide) -> None: ...


def _ramp(value: Wide, start: float, end: float) -> Wide:
    return ((value - start) * (1 / (end - start))).clamp(0.0, 1.0)


def _channel(texel: Wide, which: int) -> Wide:
    return ((texel >> 8 * which) & 255).float()


def _packed(channels: list[Wide]) -> Wide:
    red, green, blue, last = ((channel + 0.5).clamp(0.0, 255.0).int() for channel in channels)
    return red | (green << 8) | (blue << 16) | (last << 24)


class _Pixel:
    """The surface that the view shows."""

    def __init__(self, m: Machine) -> None:
        self.label, self.texel = m.depth(0, 0) & CLASS_BITS, m.texel()
        self.luma = _channel(self.texel, 3)
        self.z = z = m.as_floats(m.depth(0, 0) & ~MARKS)
        self.sky = z >= SKY_M
        self.slopes, bends = [], []
        for down, right in ((0, 1), (1, 0)):
            before = z - m.as_floats(m.depth(-down, -right) & ~MARKS)
            after = m.as_floats(m.depth(down, right) & ~MARKS) - z
            # The gentler side, since the other may be across a silhouette.
            self.slopes.append(before.clamp(after.clamp(max=0.0), after.clamp(min=0.0)))
            bends.append((after - before, 0.04 * z + 2.0 * self.slopes[-1].abs()))
        (first, limit), (second, other_limit) = bends
        self.outline = (first > limit) | (second > other_limit)
        self.fringe = (first + limit < 0.0) | (second + other_limit < 0.0)
        self.compared = (CLASS_BITS + FRINGE) - self.fringe.int() * FRINGE
        perspective = m.given(Given.PERSPECTIVE)
        reach = z * perspective + (1.0 - perspective)
        across, along = (slope * perspective for slope in self.slopes)
        self.point = m.x * reach, m.y * reach, z
        self.tangents = (
            (reach + m.x * across, m.y * across, self.slopes[0]),
            (m.x * along, reach + m.y * along, self.slopes[1]),
        )


@dataclass(frozen=True)
class _Place:
    """Where a pixel lies in a layer. `density` is texels to a pixel, along the direction that has fewest."""

    u: Wide
    v: Wide
    z: Wide
    inside: Wide
    tolerance: Wide
    density: Wide
    crowding: Wide


def _locate(p: _Pixel, layer: Layer) -> _Place:
    def row(i: int, vector: tuple[Wide, Wide, Wide]) -> Wide:
        return sum((layer.number(4 * i + j) * vector[j] for j in (1, 2)), layer.number(4 * i) * vector[0])

    u, v, z = (row(i, p.point) + layer.number(4 * i + 3) for i in range(3))
    perspective = layer.number(Of.PERSPECTIVE)
    shrink = 1.0 / (z * perspective + (1.0 - perspective))
    u, v = u * shrink, v * shrink
    zx, zy = (row(2, tangent) for tangent in p.tangents)
    (ux, uy), (vx, vy) = (
        [(row(i, t) - at * dz * perspective) * shrink for t, dz in zip(p.tangents, (zx, zy), strict=True)]
        for i, at in enumerate((u, v))
    )
    area, most = ux * vy - uy * vx, (ux * ux + vx * vx).clamp(min=uy * uy + vy * vy)
    # A negative area is the back of the surface that was painted.
    inside = (z > 0.0) & (area > 1e-4) & (u >= 0.0) & (v >= 0.0)
    inside = inside & (u < layer.number(Of.WIDTH)) & (v < layer.number(Of.HEIGHT))
    step = ((zx * vy - zy * vx).abs() + (zy * ux - zx * uy).abs()) / area
    tolerance = (0.02 + 0.008 * z + step).clamp(max=0.3 * z)
    z = p.z.where(p.sky, z)
    return _Place(u.where(inside, 0.0), v.where(inside, 0.0), z, inside, tolerance, area / most.sqrt(), most)


class _Taps:
    """The four texels around a place, each counted only if it shows the same surface."""

    def __init__(self, m: Machine, p: _Pixel, layer: Layer, place: _Place) -> None:
        u, v = place.u + 0.5, place.v + 0.5
        column, row, pitch = u.int(), v.int(), layer.number(Of.PITCH).int()
        right, down, first = u - column.float(), v - row.float(), row * pitch + column
        self._rows = first, first + pitch
        bits = [*layer.depths(self._rows[0]), *layer.depths(self._rows[1])]
        self._same = [
            ((m.as_floats(tap) - place.z).abs() < place.tolerance) & (tap & p.compared).eq(p.label) for tap in bits
        ]
        # The small addition lets a neighbour stand in where the nearest texel is across an edge.
        shares = [a * b + 1e-3 for a in (1.0 - down, down) for b in (1.0 - right, right)]
        self._weights = [share.where(same, 0.0) for share, same in zip(shares, self._same, strict=True)]
        self._total = sum(self._weights[1:], self._weights[0])
        self.found = place.inside & (self._total > 0.0)
        self._marks = bits[0].where(self._same[0], 0)
        for tap, same in zip(bits[1:], self._same[1:], strict=True):
            self._marks = tap.where(same, self._marks)

    def shade(self, m: Machine, p: _Pixel, layer: Layer, place: _Place) -> tuple[list[Wide], Wide]:
        """The paint under the view's own light, and its quality from 0 to 1."""
        texels, scale = [*layer.texels(self._rows[0]), *layer.texels(self._rows[1])], 1.0 / self._total.clamp(min=1e-6)
        planes = [[_channel(texel, c) for texel in texels] for c in range(4)]
        *color, luma = (
            sum((w * t for w, t in zip(self._weights[1:], taps[1:], strict=True)), self._weights[0] * taps[0]) * scale
            for taps in planes
        )
        loose, change, lit = (self._marks & LOOSE) > 0, m.variable(0.0), [m.variable(1.0) for _ in color]
        level = p.luma.clamp(min=luma) + 16.0
        least = level * (_CHANGED_FROM - 0.08 * loose.float())
        for _ in m.only_if(self.found & ((p.luma - luma).abs() > least)):
            # A blockout's lines and shadow edges alias, so the light has changed only if no texel here matches it.
            darkest = brightest = luma
            for tap, same in zip(planes[3], self._same, strict=True):
                tap = tap.where(same, luma)
                darkest, brightest = darkest.clamp(max=tap), brightest.clamp(min=tap)
            then = luma.where(loose, p.luma.clamp(darkest, brightest))
            change.value = _ramp(((p.luma - then).abs() - least) / level, 0.0, _CHANGED_BY)
            # The ratio of lumas to the power of the style's own response, as a rational function.
            contrast = change.value * (p.luma - luma) / (p.luma + luma + 8.0)
            for c, gain in enumerate(lit):
                bent = (contrast * m.given(Given.SHADE + c)).clamp(-0.8, 0.55)
                gain.value = (1.0 + bent) / (1.0 - bent)
        detail = ((self._marks >> DETAIL_SHIFT) & FULL_DETAIL).float() * (1 / FULL_DETAIL)
        quality = (place.density * detail).clamp(max=(3.0 / place.crowding).clamp(0.25, 1.0))
        quality = quality * (1.0 - 0.6 * change.value)
        quality = (quality * m.given(Given.LOOSE_WORTH)).where(loose, quality)
        return [channel * gain.value for channel, gain in zip(color, lit, strict=True)], quality.where(self.found, 0.0)


def _cell(m: Machine, p: _Pixel) -> tuple[Wide, Wide]:
    """The fill's cell, and the distance from 0 to 1. For the sky, that is its height above the horizon."""
    perspective, fx, fy = m.given(Given.PERSPECTIVE), m.given(Given.FX), m.given(Given.FY)
    x, y = (m.x - m.given(Given.CX)) * perspective, (m.y - m.given(Given.CY)) * perspective
    zx, zy = p.slopes
    normal = fx * zx, fy * zy, perspective - 1.0 - (p.z * perspective + x * zx + y * zy)
    a, b, c = (n.where(p.z < SKY_M, ray) for n, ray in zip(normal, (x / fx, y / fy, 1.0), strict=True))
    up = (a * m.given(Given.UP) + b * m.given(Given.UP + 1) + c * m.given(Given.UP + 2)) / (
        a * a + b * b + c * c
    ).sqrt()
    facing = (up < 0.92).int() + (up < 0.3).int()
    facing = (facing | p.outline.int() * OUTLINE).where(p.z < SKY_M, LEVEL)
    rise = up.clamp(min=0.0)
    distance = (1.3 * rise).where(p.sky, p.z) / (rise + 0.3).where(p.sky, p.z + 100.0)
    return p.label * FACINGS + facing, distance.clamp(0.0, 0.999)


def _fill(m: Machine, p: _Pixel) -> list[Wide]:
    cell, distance = _cell(m, p)
    along = distance * (DISTANCES - 1)
    step = along.int()
    at = (cell * DISTANCES + step) * LUMAS + ((p.texel >> 24) & 255)
    near, far, share = m.table(at), m.table(at + LUMAS), along - step.float()
    own = [_channel(p.texel, c) for c in range(3)]
    # Something coloured that is not labelled as scenery may be an actor or a cue, so it shows as it was sent.
    chroma = own[0].clamp(min=own[1]).clamp(min=own[2]) - own[0].clamp(max=own[1]).clamp(max=own[2])
    shown = _ramp(chroma, 50.0, 90.0).where(p.label.eq(0), 0.0)
    shown = shown.where((p.label < int(Class.CHARACTER)) | (p.label > int(Class.PICKUP)), 1.0)
    styled = [_channel(near, c) + share * (_channel(far, c) - _channel(near, c)) for c in range(3)]
    return [color + shown * (sent - color) for color, sent in zip(styled, own, strict=True)]


def _margin(x: Wide, y: Wide, width: Wide, height: Wide) -> Wide:
    return x.clamp(max=width - x).clamp(max=y).clamp(max=height - y)


def compose(m: Machine) -> None:
    """Lay the layers front to back over the fill. Emits colour, then the paint's quality, which is 0 on the fill.

    A layer hides those behind it as far as it is sharp here. Without `BLEND`, paint is never mixed with fill.
    """
    p = _Pixel(m)
    left, bare, weight, best, *sums = (m.variable(start) for start in (1, 1, 0, 0, 0, 0, 0, 0))
    feather = _margin(m.x, m.y, m.given(Given.WIDTH), m.given(Given.HEIGHT)).clamp(max=0.02 * m.given(Given.WIDTH))
    for layer in m.layers():
        for _ in m.only_if(left.value > 0.01):
            place, opacity = _locate(p, layer), layer.number(Of.OPACITY)
            wanted = place.inside & (left.value > 0.01) & (place.density > 1.1 * best.value)
            for _ in m.only_if(wanted):
                taps = _Taps(m, p, layer, place)
                for _ in m.only_if(wanted & taps.found):
                    color, quality = taps.shade(m, p, layer, place)
                    edge = _margin(place.u, place.v, layer.number(Of.WIDTH), layer.number(Of.HEIGHT))
                    cover = opacity * ((edge + 0.5) / (feather * place.density.clamp(max=1.0))).clamp(max=1.0)
                    cover = (cover * _ramp(place.density, _SMEARED, 2 * _SMEARED)).where(wanted & taps.found, 0.0)
                    sharp = (quality * (1 / _SHARP)).clamp(0.1, 1.0).clamp(min=layer.number(Of.PINNED))
                    taken = left.value * cover * (sharp * sharp) * (sharp * sharp)
                    for total, part in zip(sums, [*color, quality], strict=True):
                        total.value = total.value + taken * part
                    weight.value, left.value = weight.value + taken, left.value - taken
                    bare.value = bare.value * (1.0 - cover)
                    best.value = best.value.clamp(min=quality.where(cover > 0.99, 0.0))
    covered, scale = bare.value < 0.5, 1.0 / weight.value.clamp(min=1e-9)
    blend = m.given(Given.BLEND)
    unpainted = bare.value * blend + (1.0 - covered.float()) * (1.0 - blend)
    unpainted = unpainted.where(unpainted > 0.004, 0.0)
    for total in sums[:3]:
        total.value = total.value * scale
    for _ in m.only_if(unpainted > 0.0):
        for total, plain in zip(sums, _fill(m, p), strict=False):
            total.value = total.value + unpainted * (plain - total.value)
    quality = (255.0 * sums[3].value * scale).clamp(min=1.0).where(covered, 0.0)
    m.emit(_packed([*(total.value for total in sums[:3]), quality]))


def survey(m: Machine) -> None:
    """Emits each layer's quality from 1 to 255, or 0 where it does not show the surface."""
    p = _Pixel(m)
    for layer in m.layers():
        place, result = _locate(p, layer), m.variable(0.0)
        for _ in m.only_if(place.inside):
            taps = _Taps(m, p, layer, place)
            quality = taps.shade(m, p, layer, place)[1]
            result.value = (255.0 * quality).clamp(1.0, 255.0).where(taps.found, 0.0)
        layer.emit(result.value.int())


def classify(m: Machine) -> None:
    """Emits three bytes: the distance, the fill's cell, and whether the pixel is just behind a silhouette."""
    p = _Pixel(m)
    cell, distance = _cell(m, p)
    m.emit((distance * 256.0).int() | (cell << 8) | (p.fringe.int() << 16))
