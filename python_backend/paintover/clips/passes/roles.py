"""What the name of a layer, a file or a folder says that a pass holds."""

from typing import Literal, NamedTuple

from paintover.levels.names import words_of

Role = Literal["color", "depth", "normals", "ids", "materials", "albedo", "roughness", "smoothness", "metallic"]

# Of two passes for one role, that of the earlier line is used.
_NAMES: dict[Role | None, tuple[str, ...]] = {
    "color": ("combined finalimage beauty rgba rgb color colour image", "compositecombined"),
    "depth": ("depth z worlddepth scenedepth scenedepthworldunits zdepth", "denoisingdepth"),
    "normals": ("normal normals worldnormal", "cameranormal denoisingnormal"),
    "ids": (
        "cryptoobject actorhitproxymask objectids cryptomatte",
        "cryptoasset",
        "indexob objectindex objectid id ids",
    ),
    "materials": ("cryptomaterial", "indexma materialindex materialid"),
    "albedo": ("albedo basecolor", "diffcol diffusecolor", "denoisingalbedo"),
    "roughness": ("roughness",),
    "smoothness": ("smoothness",),
    "metallic": ("metallic metalness metal",),
    None: (
        "glossycolor transmissioncolor subsurfacecolor specularcolor noisyimage glosscol transcol mist alpha ao "
        "occlusion position vector vectors velocity uv emit emission emissive env environment shadow specular diffuse "
        "direct indirect diffdir diffind glossdir glossind transdir transind reflection refraction customdepth",
    ),
}


class Naming(NamedTuple):
    """A `role` of None is a pass that is known, and of no use."""

    role: Role | None
    rank: int


_NAMINGS = {
    name: Naming(role, rank)
    for role, lines in _NAMES.items()
    for rank, line in enumerate(lines)
    for name in line.split()
}
UNNAMED = Naming("color", 2)


def naming_of(name: str) -> Naming | None:
    """By its last words: `FinalImageMovieRenderQueue_WorldDepth` is depth. Case, digits and spaces do not count."""
    words = words_of(name)
    endings = ("".join(words[start:]) for start in range(len(words)))
    return next((_NAMINGS[ending] for ending in endings if ending in _NAMINGS), None)


def naming_of_file(folder: str, stem: str) -> Naming:
    """Blender calls a file `Image` unless it is told otherwise, so any other word outweighs one for colour."""
    first = _NAMINGS.get("".join(words_of(stem)[:1]))
    first = first if first and first.role in ("color", "depth", "normals") else None  # `Metal_Door` may be a shot.
    found = [naming for naming in (naming_of(stem), naming_of(folder)) if naming] or [first or UNNAMED]
    return min(found, key=lambda naming: naming.role == "color")
