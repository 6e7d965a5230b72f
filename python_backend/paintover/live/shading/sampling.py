"""Finds the surface that a pixel shows in one layer, and reads its paint there."""

from paintover.history.packed import CLASS_BITS, DETAIL_SHIFT, FRINGE, FULL_DETAIL, MARKS, SKY_M, TRANSIENT
from paintover.live.shading.backend import Layer, LayerUniform, ShaderBackend, ViewUniform, Wide

_U, _V, _Z, _W = range(0, 16, 4)
_CHANGED_FROM, _CHANGED_BY = 0.13, 0.1  # As shares of the blockout's luma.


def ramp(value: Wide, start: float, end: float) -> Wide:
    return ((value - start) * (1 / (end - start))).clamp(0.0, 1.0)


def channel_of(texel: Wide, which: int) -> Wide:
    return ((texel >> 8 * which) & 255).float()


def margin(x: Wide, y: Wide, width: Wide, height: Wide) -> Wide:
    return x.clamp(max=width - x).clamp(max=y).clamp(max=height - y)


class Pixel:
    """The surface that the view shows."""

    def __init__(self, m: ShaderBackend) -> None:
        self.label, self.texel = m.depth(0, 0) & CLASS_BITS, m.texel()
        self.luma = channel_of(self.texel, 3)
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
        # A plane's `field` is linear across the screen: inverse depth, or depth itself when orthographic.
        perspective, inverse = m.given(ViewUniform.PERSPECTIVE) > 0.0, 1.0 / z
        self.x, self.y, self.field, self.reach = m.x, m.y, inverse.where(perspective, z), z.where(perspective, 1.0)
        rate = (0.0 - inverse * inverse).where(perspective, 1.0)
        self.gradient = [slope * rate for slope in self.slopes]
        self.span_m = self.reach / m.given(ViewUniform.FX) + self.slopes[0].abs() + self.slopes[1].abs()


class Place:
    """Where a pixel lies in a layer. `inside` is cheap, so the rest waits for `measure`."""

    def __init__(self, p: Pixel, layer: Layer) -> None:
        self._p, self._layer = p, layer
        w = self._row(_W)
        self._shrink = 1.0 / w
        self.u, self.v = self._row(_U) * self._shrink, self._row(_V) * self._shrink
        self.edge = margin(self.u, self.v, layer.number(LayerUniform.WIDTH), layer.number(LayerUniform.HEIGHT))
        self.inside = (self.edge > 0.0) & (w > 0.0)

    def measure(self) -> None:
        """`density` is texels to a pixel along the direction that has fewest, and `crowding` the square of the most."""
        p, layer = self._p, self._layer

        def rates(row: int) -> list[Wide]:
            return [layer.number(row + i) + layer.number(row + 2) * p.gradient[i] for i in (0, 1)]

        (ux, uy), (vx, vy) = (
            [(rate - at * w_rate) * self._shrink for rate, w_rate in zip(rates(row), rates(_W), strict=True)]
            for row, at in ((_U, self.u), (_V, self.v))
        )
        self.crowding = (ux * ux + vx * vx).clamp(min=uy * uy + vy * vy)
        # It is negative on the back of the surface that was painted.
        self.density = (ux * vy - uy * vx) / self.crowding.sqrt()
        self.inside = self.inside & (self.density > 1e-3)
        self.z = p.z.where(p.sky, self._row(_Z) * p.reach)

    @property
    def tolerance(self) -> Wide:
        """How far a texel's depth may be from this point's, if both are on one surface."""
        return (0.02 + 0.004 * self.z + self._p.span_m / self.density).clamp(max=0.3 * self.z)

    def _row(self, row: int) -> Wide:
        p, number = self._p, self._layer.number
        return number(row) * p.x + (number(row + 1) * p.y + (number(row + 2) * p.field + number(row + 3)))


class Taps:
    """The four texels around a place, each counted only if it shows the same surface."""

    def __init__(self, m: ShaderBackend, p: Pixel, layer: Layer, place: Place) -> None:
        u, v = ((at + 0.5).where(place.inside, 0.0) for at in (place.u, place.v))
        tolerance = place.tolerance
        column, row, pitch = u.int(), v.int(), layer.number(LayerUniform.PITCH).int()
        right, down, first = u - column.float(), v - row.float(), row * pitch + column
        self._rows = first, first + pitch
        bits = [*layer.depths(self._rows[0]), *layer.depths(self._rows[1])]
        self._same = [((m.as_floats(tap) - place.z).abs() < tolerance) & (tap & p.compared).eq(p.label) for tap in bits]
        # The small addition lets a neighbour stand in where the nearest texel is across an edge.
        shares = [a * b + 1e-4 for a in (1.0 - down, down) for b in (1.0 - right, right)]
        self._weights = [share.where(same, 0.0) for share, same in zip(shares, self._same, strict=True)]
        self._total = sum(self._weights[1:], self._weights[0])
        self.found = place.inside & (self._total > 0.0)
        self._marks = bits[0].where(self._same[0], 0)
        for tap, same in zip(bits[1:], self._same[1:], strict=True):
            self._marks = tap.where(same, self._marks)

    def shade(self, m: ShaderBackend, p: Pixel, layer: Layer, place: Place) -> tuple[list[Wide], Wide]:
        """The paint under the view's own light, and its quality from 0 to 1."""
        texels, scale = [*layer.texels(self._rows[0]), *layer.texels(self._rows[1])], 1.0 / self._total.clamp(min=1e-6)
        planes = [[channel_of(texel, c) for texel in texels] for c in range(4)]
        *color, luma = (
            sum((w * t for w, t in zip(self._weights[1:], taps[1:], strict=True)), self._weights[0] * taps[0]) * scale
            for taps in planes
        )
        transient, change, lit = (self._marks & TRANSIENT) > 0, m.variable(0.0), [m.variable(1.0) for _ in color]
        level = p.luma.clamp(min=luma) + 16.0
        least = level * (_CHANGED_FROM - 0.08 * transient.float())
        for _ in m.only_if(self.found & ((p.luma - luma).abs() > least)):
            # A blockout's lines and shadow edges alias, so the light has changed only if no texel here matches it.
            darkest = brightest = luma
            for tap, same in zip(planes[3], self._same, strict=True):
                tap = tap.where(same, luma)
                darkest, brightest = darkest.clamp(max=tap), brightest.clamp(min=tap)
            then = luma.where(transient, p.luma.clamp(darkest, brightest))
            change.value = ramp(((p.luma - then).abs() - least) / level, 0.0, _CHANGED_BY)
            # The ratio of lumas to the power of the style's own response, as a rational function.
            contrast = change.value * (p.luma - luma) / (p.luma + luma + 8.0)
            for c, gain in enumerate(lit):
                bent = (contrast * m.given(ViewUniform.SHADE + c)).clamp(-0.8, 0.55)
                gain.value = (1.0 + bent) / (1.0 - bent)
        detail = ((self._marks >> DETAIL_SHIFT) & FULL_DETAIL).float() * (1 / FULL_DETAIL)
        quality = (place.density * detail).clamp(max=(1.3 - 0.1 * place.crowding).clamp(0.25, 1.0))
        quality = quality * (1.0 - 0.6 * change.value)
        quality = (quality * m.given(ViewUniform.TRANSIENT_WEIGHT)).where(transient, quality)
        return [channel * gain.value for channel, gain in zip(color, lit, strict=True)], quality.where(self.found, 0.0)
