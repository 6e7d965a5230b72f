"""What happens to each pixel of scenery, written once for every `ShaderBackend`."""

from collections.abc import Iterator

from paintover.core.frame import Class
from paintover.history.packed import SKY_M
from paintover.live.shading.backend import Layer, LayerUniform, ShaderBackend, ViewUniform, Wide
from paintover.live.shading.sampling import Pixel, Place, Taps, channel_of, margin, ramp

# The fill's table has a cell for each class and facing, and in each cell, a colour by distance and by luma.
LEVEL, SLOPING, UPRIGHT, OUTLINE = range(4)
FACINGS, DISTANCES, LUMAS = 4, 8, 256

_BETTER, _MAX_SPARE = 1.3, 2
# In texels to a pixel. Half way from smeared to legible, paint is no nearer the finished look than the fill is.
_SMEARED, _LEGIBLE, _SHARP = 0.1, 0.35, 0.8


def _packed(channels: list[Wide]) -> Wide:
    red, green, blue, last = ((channel + 0.5).clamp(0.0, 255.0).int() for channel in channels)
    return red | (green << 8) | (blue << 16) | (last << 24)


def _cell(m: ShaderBackend, p: Pixel) -> tuple[Wide, Wide]:
    """The fill's cell, and the distance from 0 to 1. For the sky, that is its height above the horizon."""
    perspective, fx, fy = m.given(ViewUniform.PERSPECTIVE), m.given(ViewUniform.FX), m.given(ViewUniform.FY)
    x, y = (m.x - m.given(ViewUniform.CX)) * perspective, (m.y - m.given(ViewUniform.CY)) * perspective
    zx, zy = p.slopes
    normal = fx * zx, fy * zy, perspective - 1.0 - (p.z * perspective + x * zx + y * zy)
    a, b, c = (n.where(p.z < SKY_M, ray) for n, ray in zip(normal, (x / fx, y / fy, 1.0), strict=True))
    up = (a * m.given(ViewUniform.UP) + b * m.given(ViewUniform.UP + 1) + c * m.given(ViewUniform.UP + 2)) / (
        a * a + b * b + c * c
    ).sqrt()
    facing = (up < 0.92).int() + (up < 0.3).int()
    facing = (facing | p.outline.int() * OUTLINE).where(p.z < SKY_M, LEVEL)
    rise = up.clamp(min=0.0)
    distance = (1.3 * rise).where(p.sky, p.z) / (rise + 0.3).where(p.sky, p.z + 100.0)
    return p.label * FACINGS + facing, distance.clamp(0.0, 0.999)


def _fill(m: ShaderBackend, p: Pixel) -> list[Wide]:
    cell, distance = _cell(m, p)
    along = distance * (DISTANCES - 1)
    step = along.int()
    at = (cell * DISTANCES + step) * LUMAS + ((p.texel >> 24) & 255)
    near, far, share = m.table(at), m.table(at + LUMAS), along - step.float()
    own = [channel_of(p.texel, c) for c in range(3)]
    # Something coloured that is not labelled as scenery may be an actor or a cue, so it shows as it was sent.
    chroma = own[0].clamp(min=own[1]).clamp(min=own[2]) - own[0].clamp(max=own[1]).clamp(max=own[2])
    shown = ramp(chroma, 50.0, 90.0).where(p.label.eq(0), 0.0)
    shown = shown.where((p.label < int(Class.CHARACTER)) | (p.label > int(Class.PICKUP)), 1.0)
    styled = [channel_of(near, c) + share * (channel_of(far, c) - channel_of(near, c)) for c in range(3)]
    return [color + shown * (sent - color) for color, sent in zip(styled, own, strict=True)]


def _cover(m: ShaderBackend, layer: Layer, place: Place) -> Wide:
    """A layer thins out where it is smeared, and towards its own edge unless that is the view's edge too."""
    feather = margin(m.x, m.y, m.given(ViewUniform.WIDTH), m.given(ViewUniform.HEIGHT)).clamp(
        max=0.02 * m.given(ViewUniform.WIDTH)
    )
    inward = ((place.edge + 0.5) / (feather * place.density.clamp(max=1.0))).clamp(max=1.0)
    return inward * ramp(place.density, _SMEARED, _LEGIBLE)


def _hiding(layer: Layer, quality: Wide) -> Wide:
    """A layer hides those behind it as far as it is sharp."""
    sharp = (quality * (1 / _SHARP)).clamp(min=layer.number(LayerUniform.MIN_SHARP)).clamp(max=1.0)
    return (sharp * sharp) * (sharp * sharp)


def _sampled(
    m: ShaderBackend, p: Pixel, layer: Layer, place: Place, open_: Wide
) -> Iterator[tuple[list[Wide], Wide, Wide]]:
    """Yields the layer's colour, quality and cover, which is 0 but on the `open_` pixels that it shows."""
    for _ in m.only_if(place.inside & open_):
        place.measure()
        taps = Taps(m, p, layer, place)
        for _ in m.only_if(taps.found & open_):
            yield *taps.shade(m, p, layer, place), _cover(m, layer, place).where(taps.found & open_, 0.0)


def plan(m: ShaderBackend) -> None:
    """Emits, by each layer's `BIT`, those that are worth drawing here; and 16 bits up, those that may fill a hole."""
    p = Pixel(m)
    left, best, drawn, fading, spare, found = (m.variable(start) for start in (1, 0, 0, 0, 0, 0))
    for layer in m.layers():
        bit, open_, over = layer.number(LayerUniform.BIT), left.value > 0.01, layer.number(LayerUniform.OPACITY) < 1.0
        for _, quality, cover in _sampled(m, p, layer, Place(p, layer), open_ | over | (found.value < _MAX_SPARE)):
            fading.value = fading.value + bit.where(over & (cover > 0.0) & (_BETTER * quality > best.value), 0.0)
            cover = cover.where(layer.number(LayerUniform.OPACITY) >= 1.0, 0.0)
            taken, whole = open_ & (cover > 0.0) & (quality > _BETTER * best.value), cover > 0.99
            # A sharper layer takes the place of blurred ones in front of it.
            drawn.value = bit.where(taken & whole & (left.value > 0.5), drawn.value + bit.where(taken, 0.0))
            kept = (cover > 0.5) & (found.value < _MAX_SPARE)
            spare.value, found.value = spare.value + bit.where(kept, 0.0), found.value + kept.float()
            best.value = quality.where(taken & whole, best.value)
            left.value = left.value * (1.0 - (cover * _hiding(layer, quality)).where(taken, 0.0))
    m.emit((drawn.value + fading.value).int() | (spare.value.int() << 16))


def compose(m: ShaderBackend) -> None:
    """Lay the layers front to back over the fill. Emits colour, then the paint's quality, which is 0 on the fill.

    A fading layer moves the picture part of the way to what it would be with that layer in front of all but the pins.
    Without `BLEND`, paint is never mixed with fill.
    """
    p, planned = Pixel(m), m.tile()
    left, free, bare, weight, *sums = (m.variable(start) for start in (1, 1, 1, 0, 0, 0, 0, 0))
    for layer in m.layers(planned | (planned >> 16)):
        bit, opacity = layer.number(LayerUniform.BIT).int(), layer.number(LayerUniform.OPACITY)
        over, spare = opacity < 1.0, (((planned >> 16) & bit) > 0) & (bare.value > 0.5)
        open_ = ((planned & bit).eq(bit) & (over | (left.value > 0.01))) | spare
        for _ in m.only_if(open_):
            for color, quality, cover in _sampled(m, p, layer, Place(p, layer), open_):
                hides = cover * _hiding(layer, quality)
                taken = m.variable(0.0)
                taken.value = left.value * hides
                for _ in m.only_if(over):
                    front = hides * free.value
                    share = opacity * front / (front + (1.0 - front) * weight.value.clamp(max=1.0)).clamp(min=1e-9)
                    part = (share * weight.value / (1.0 - share).clamp(min=1e-6)).where(weight.value > 0.0, front)
                    taken.value = part.where(over, taken.value)
                for total, value in zip(sums, [*color, quality], strict=True):
                    total.value = total.value + taken.value * value
                weight.value, left.value = weight.value + taken.value, left.value - taken.value
                free.value = left.value.where(bit.eq(0), free.value)
                bare.value = bare.value * (1.0 - opacity * cover)
    covered, scale = bare.value < 0.5, 1.0 / weight.value.clamp(min=1e-9)
    blend = m.given(ViewUniform.BLEND)
    unpainted = bare.value * blend + (1.0 - covered.float()) * (1.0 - blend)
    unpainted = unpainted.where(unpainted > 0.004, 0.0)
    for total in sums[:3]:
        total.value = total.value * scale
    for _ in m.only_if(unpainted > 0.0):
        for total, plain in zip(sums, _fill(m, p), strict=False):
            total.value = total.value + unpainted * (plain - total.value)
    quality = (255.0 * sums[3].value * scale).clamp(min=1.0).where(covered, 0.0)
    m.emit(_packed([*(total.value for total in sums[:3]), quality]))


def survey(m: ShaderBackend) -> None:
    """Emits each layer's quality from 1 to 255, or 0 where it does not show the surface."""
    p = Pixel(m)
    for layer in m.layers():
        place, result = Place(p, layer), m.variable(0.0)
        for _ in m.only_if(place.inside):
            place.measure()
            taps = Taps(m, p, layer, place)
            quality = taps.shade(m, p, layer, place)[1]
            result.value = (255.0 * quality).clamp(1.0, 255.0).where(taps.found, 0.0)
        layer.emit(result.value.int())


def classify(m: ShaderBackend) -> None:
    """Emits three bytes: the distance, the fill's cell, and whether the pixel is just behind a silhouette."""
    p = Pixel(m)
    cell, distance = _cell(m, p)
    m.emit((distance * 256.0).int() | (cell << 8) | (p.fringe.int() << 16))
