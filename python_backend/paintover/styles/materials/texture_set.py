"""One tiling material, as the maps of glTF's metallic-roughness model."""

from dataclasses import dataclass

from paintover.core.frame import Array

MIN_SIDE_PX = 512
MIN_WIDTH_M, MAX_WIDTH_M = 0.001, 10_000


@dataclass(frozen=True, eq=False)
class TextureSet:
    """Every map is H x W with square texels, and the longer side has at least `MIN_SIDE_PX`. Row 0 is up a wall."""

    name: str
    color: Array
    """H x W x 3 sRGB uint8."""
    height_m: Array
    """float32, out of the surface, with a mean of 0."""
    normal: Array
    """H x W x 3 float32 unit vectors, as in glTF and OpenGL: X to the right, Y towards row 0, and Z outwards."""
    roughness: Array
    """float32 from 0 to 1, as are `metallic` and `occlusion`."""
    metallic: Array
    occlusion: Array
    """The share of ambient light that reaches a texel."""
    glow: Array
    """H x W x 3 sRGB uint8, emitted whatever the light."""
    size_m: tuple[float, float]
    """One tile's width and height."""
    regular: bool
    """True of courses, planks and stones, which blending would double, so only broad tints can hide their repeat.
    Otherwise it is stochastic, and may be hex-tiled: by offsets alone, since grain and ripples have a direction."""
