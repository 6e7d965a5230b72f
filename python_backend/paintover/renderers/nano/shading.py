"""The full-size shaders: materials under the enlarged light, then figures, lines, haze and the grade."""

from collections.abc import Callable

from paintover.core.frame import Class
from paintover.core.shaders.maths import (
    Vec,
    blended,
    mix,
    packed,
    ramp,
    saturate,
    smoothstep,
    transformed,
    unpacked,
    vec,
)
from paintover.core.shaders.pixels import Pixels, Wide
from paintover.renderers.nano import figures
from paintover.renderers.nano.gbuffer import CLASS_SHIFT
from paintover.renderers.nano.light_meter import SHADE, TYPICAL_FACING
from paintover.renderers.nano.lighting import Lit, daylight, dimmed
from paintover.renderers.nano.sky import sky_color
from paintover.renderers.nano.surface import Surface, edges_of, in_world, surface_at
from paintover.renderers.nano.texturing import Texel, texel_at

_EDGES, _GRIME, _BAND, _STAINS = range(4)
_SILHOUETTES, _CREASES, _COLORED_CONVEX = range(3)
_TAPS = ((0, 0), (0, 1), (1, 0), (1, 1))
_SNOW = (0.93, 0.95, 1.0)

Enlarged = Callable[[int], Wide]


def _enlarging(px: Pixels, surface: Surface) -> tuple[Enlarged, Enlarged]:
    """Two ways to read a plane of `lit`: from the four nearest cells as far as they lie on this plane, and from all."""
    factor = px.uniform("factor")
    last = factor.int() - 1
    x, y = (((at - (factor.int() >> 1)) & last).float() for at in (px.column, px.row))
    across, down, tolerance = x / factor, y / factor, 2.5 / (surface.field_per_pixel * factor)
    bilinear, guided = [], []
    for below, right in _TAPS:
        bilinear.append((across if right else 1.0 - across) * (down if below else 1.0 - down))
        expected = surface.field + surface.slopes[0] * (factor * right - x) + surface.slopes[1] * (factor * below - y)
        apart = (px.read_cell("lit", Lit.FIELD, below, right) - expected) * tolerance
        apart = (apart * apart).clamp(max=1e6)
        guided.append((bilinear[-1] + 0.01) / (apart * 8.0 + 1.0))
    total = 1.0 / sum(guided)

    def reader(weights: list[Wide]) -> Enlarged:
        def read(plane: int) -> Wide:
            a, b, c, d = (px.read_cell("lit", plane, *tap) * weight for tap, weight in zip(_TAPS, weights, strict=True))
            return a + b + c + d

        return read

    return reader([weight * total for weight in guided]), reader(bilinear)


def _color(read: Enlarged, first: int) -> Vec:
    return Vec(*map(read, range(first, first + 3)))


def _weathered(px: Pixels, texel: Texel, lit: Enlarged, clear: Wide) -> Vec:
    """The masks are smooth ramps. The material's height and a noise break them up at full size."""

    def amount(plane: int, which: int, relief: float) -> Wide:
        mask = lit(plane)
        return saturate(mask * (breakup + texel.height * relief)) * px.uniform("weathering", which) * applies

    breakup, applies = texel.blotch * 2.6 + 1.0, texel.weathered * clear
    color = texel.color * (texel.stain * px.uniform("weathering", _STAINS) * 0.9 + 1.0)
    grain = color.luma() * 0.8 + 0.6
    color = mix(color, vec(px, "band_color") * grain, amount(Lit.BAND, _BAND, -1.5))
    color = mix(color, vec(px, "grime_color") * grain, amount(Lit.GRIME, _GRIME, -1.5) * 0.8)
    return mix(color, vec(px, "edge_color") * (grain * 0.9), amount(Lit.WEAR, _EDGES, 2.0) * 0.55)  # type: ignore[no-any-return]


def _in_weather(px: Pixels, texel: Texel, lit: Enlarged, color: Vec) -> list[Wide]:
    """The colour, the roughness, and how much relief is left, under snow or rain."""
    snow = smoothstep(0.35, 0.6, lit(Lit.SNOW) * (texel.stain * 1.1 + texel.blotch * 0.4 + 0.8 - texel.height * 0.5))
    snow, wet = snow * (1.0 - texel.glow), lit(Lit.WET)
    puddle = wet * smoothstep(0.02, 0.14, texel.stain - texel.height * 0.25)
    covered = mix(color * (1.0 - wet * 0.25), color * 0.0 + Vec(*_SNOW), snow)
    roughness = mix(texel.roughness * (1.0 - wet * 0.45) * (1.0 - puddle * 0.9), 0.8, snow)
    return [*covered, roughness, (1.0 - snow * 0.75) * (1.0 - puddle * 0.9)]


def _blockout_light(px: Pixels, word: Wide, lit: Enlarged, facing: Wide, outdoors: Wide) -> tuple[Wide, Wide]:
    """The blockout's direct light, from 0 to about 1, and what this pixel has of its cells' ambient light."""
    smooth, estimated = lit(Lit.LEVEL), px.uniform("estimated")
    detail = unpacked(word).greatest() / px.gather("meter", (word >> CLASS_SHIFT) * 4, 1)[0] - smooth
    # Faint detail is the blockout's grid, and strong detail is the edge of a shadow. A video has nothing else.
    level = smooth + detail * ramp(0.17, 0.3, detail.abs() / (smooth + 0.03)).clamp(min=estimated)
    direct = ((level * level - SHADE**2) * (1 / (1 - SHADE**2))).clamp(0.0, 1.3)
    # In the open a surface is either in the sun or not, which also evens out a blockout's different greys.
    sunlit = smoothstep(0.1, 0.6, direct / (facing + 0.05)) * facing
    sunlit = sunlit + (direct - facing - 0.35).clamp(min=0.0)
    ambient = (level.clamp(0.03, SHADE) / smooth.clamp(0.03, SHADE)).clamp(max=2.0)
    return mix(direct, sunlit, outdoors * (1.0 - estimated)), ambient


def _toned(light: Vec) -> Vec:
    """Linear light as sRGB, with a shoulder."""
    return light.map(lambda value: (value / (value * value * value * 0.42 + 1.0).sqrt().sqrt()).clamp(min=1e-6).sqrt())


def _hazed(px: Pixels, color: Vec, depth_m: Wide, brightness: Wide) -> Vec:
    thickness = depth_m * px.uniform("per_haze_m")
    clear = 1.0 / (thickness * (thickness * (thickness * 0.25 + 0.5) + 1.0) + 1.0)
    return mix(vec(px, "haze") * brightness, color, clear)  # type: ignore[no-any-return]


def _scenery(px: Pixels, surface: Surface, word: Wide, lit: Enlarged) -> list[Wide]:
    """sRGB, and how much the pixel needs anti-aliasing."""
    measured, none = 1.0 - px.uniform("estimated"), surface.field * 0.0
    [unsure] = px.when(none + measured < 0.5, lambda: [px.read("unsure")], [none])
    texel = texel_at(px, surface, px.read("surface"), word >> CLASS_SHIFT, unsure * unsure * unsure * 300.0 + 1.0)
    color = _weathered(px, texel, lit, measured)
    weather = px.when(
        none + px.uniform("wet_or_snowy") > 0.5,
        lambda: _in_weather(px, texel, lit, color),
        [*color, texel.roughness, none + 1.0],
    )
    color, roughness, bump = Vec(*weather[:3]), weather[3], texel.bump * weather[4]

    outdoors, to_light = lit(Lit.OPEN), vec(px, "to_light")
    facing = surface.normal.dot(to_light).clamp(min=0.0).where(px.uniform("has_sun") > 0.5, TYPICAL_FACING)
    direct, ambient = _blockout_light(px, word, lit, facing, outdoors)
    normal = (surface.normal + bump).unit()
    tilt = normal - surface.normal
    # Light from above and from one side, so that relief and the turn of a corner show in the shade too.
    ambient = ambient * (tilt.dot(vec(px, "to_fill")) * 0.9 + surface.normal.dot(vec(px, "to_fill")) * 0.13 + 1.0)
    sunlight = _color(lit, Lit.DIRECT) * (direct * (tilt.dot(to_light) * 1.1 + 1.0).clamp(min=0.15))
    skylight = _color(lit, Lit.AMBIENT) * ambient.clamp(min=0.1)

    gloss, width = (1.0 - roughness) * (1.0 - roughness), (roughness * roughness).clamp(min=0.06)
    halfway = (to_light - surface.ray).unit().dot(normal)
    highlight = width * width / ((1.0 - halfway * halfway) * (1.0 - width * width) + width * width)
    grazing = 1.0 - normal.dot(surface.ray).abs()
    grazing = grazing * grazing
    emitted = texel.emitted
    albedo = (color - emitted).map(lambda value: value.clamp(min=0.0) * value)
    shine = sunlight * (highlight * highlight * gloss * 1.2)
    mirrored = mix(skylight, vec(px, "horizon") * vec(px, "horizon") * skylight.luma() * 2.2, outdoors)
    shine = shine + mirrored * (gloss * (grazing * grazing * 0.55 + 0.035))
    light = albedo * (sunlight + skylight) + shine * mix(albedo * 0.0 + 1.0, albedo * 2.5, texel.metal)
    color = _toned(light + emitted * emitted * 1.5)

    silhouette, convex, concave = (edge * measured for edge in edges_of(surface))
    creases = px.uniform("lines", _CREASES)
    lightened = (color * 1.45 + 0.05).where(px.uniform("lines", _COLORED_CONVEX) < 0.5, vec(px, "convex_color"))
    color = mix(color, lightened, convex * creases)
    color = mix(
        color, vec(px, "line_color"), (concave * creases).clamp(min=silhouette * px.uniform("lines", _SILHOUETTES))
    )
    # Haze is lit as the place is, or it would light up a dark room.
    brightness = mix(
        saturate(skylight.luma() * 1.6).sqrt() * 0.75,
        daylight(px, word),
        outdoors.clamp(min=ramp(25.0, 70.0, surface.depth_m)),
    )
    return [*_hazed(px, color, surface.depth_m, brightness), silhouette]


def _with_figure(px: Pixels, behind: Vec, word: Wide) -> list[Wide]:
    up, facing, level, distance = blended([px.read("figures", figures.LIGHTING)], [word * 0 + 256])
    alpha = ((word >> 24) & 255).float() * (1 / 255)
    albedo, level = unpacked(word) * (1.0 / alpha.clamp(min=0.004)), level * figures.MAX_LEVEL
    # An enemy must never be lost, so a figure keeps some plain light in any place and look.
    ambient = (vec(px, "figure_ambient") * (up * 0.5 + 0.7) * dimmed(level)).map(lambda value: value * 0.72 + 0.2)
    sunlight = vec(px, "figure_sun") * (facing * smoothstep(0.62, 0.8, level))
    color = _hazed(
        px,
        _toned(albedo * albedo * (ambient + sunlight)),
        distance * distance * figures.MAX_DEPTH_M,
        daylight(px, word),
    )
    return list(mix(behind, color, alpha))


def shaded(px: Pixels) -> tuple[Vec, Wide]:
    """The finished sRGB colour, and how much it needs anti-aliasing."""
    surface = surface_at(px, px.column, px.row, lambda down, right: px.read("field", 0, down, right))
    word, none, (lit, blurred) = px.read("blockout"), surface.field * 0.0, _enlarging(px, surface)
    is_sky = (word >> CLASS_SHIFT).eq(int(Class.SKY))

    def sky() -> list[Wide]:
        color = sky_color(px, in_world(px, surface.ray), surface.ray.dot(vec(px, "to_sun")))
        return list(color * daylight(px, word))

    *channels, jagged = px.when(is_sky.float() < 0.5, lambda: _scenery(px, surface, word, lit), [none] * 4)
    color, figure = Vec(*px.when(is_sky, sky, channels)), px.read("figures", figures.COLOR)
    color = Vec(*px.when((figure >> 24) & 255 > 0, lambda: _with_figure(px, color, figure), list(color)))
    bloom = px.when(none + px.uniform("bloom") > 0.0, lambda: list(_color(blurred, Lit.BLOOM)), [none] * 3)
    color = color + Vec(*bloom) * (color * -0.8 + 1.0)
    return transformed(px, "grade", color) + vec(px, "lift"), jagged


def shade(px: Pixels) -> None:
    color, jagged = shaded(px)
    px.write("shaded", packed(color) | ((jagged * 127.0).int() << 24))


def shade_in_floats(px: Pixels) -> None:
    """For training, which needs the picture's gradient."""
    for plane, channel in enumerate(shaded(px)[0]):
        px.write("picture", channel, plane)


def resolve(px: Pixels) -> None:
    """Softens the steps of silhouettes, on both of their sides."""

    def softened() -> list[Wide]:
        beside = ((jagged * 36) >> 7).clamp(max=36)
        red, green, blue, _ = blended(words, [256 - (beside << 2), *[beside] * 4])
        return [packed(Vec(red, green, blue))]

    words = [px.read("shaded", 0, *tap) for tap in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))]
    jagged = (words[0] | words[1] | words[2] | words[3] | words[4]) >> 24
    px.write("color", px.when(jagged > 0, softened, words[:1])[0])
    px.write("matte", (px.read("figures", figures.COLOR) >> 24) & 255)
