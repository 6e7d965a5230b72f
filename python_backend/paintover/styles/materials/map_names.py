"""What a texture's file name says: which set it belongs to, and which maps it holds."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Slot = Literal["color", "normal", "height", "roughness", "metallic", "occlusion", "glow"]


@dataclass(frozen=True)
class MapSource:
    """`form` is how the values are meant, and `channel` is set where several maps share a file."""

    slot: Slot
    form: Literal["plain", "opengl", "directx", "gloss", "specular"] = "plain"
    channel: int | None = None


def _packed(*slots: Slot | None) -> tuple[MapSource, ...]:
    return tuple(MapSource(slot, channel=channel) for channel, slot in enumerate(slots) if slot)


_ALPHA_GLOSS = MapSource("roughness", "gloss", 3)
# Makers ship some maps in several forms at once, and an earlier row is preferred to a later one.
_ROWS: list[tuple[str, tuple[MapSource, ...]]] = [
    ("basecolor basecolour albedo albedotransparency basemap color colour col alb bc c", (MapSource("color"),)),
    ("diffuse diffus diff dif d", (MapSource("color"),)),
    ("normalgl normalopengl normalogl norgl nrmgl", (MapSource("normal", "opengl"),)),
    ("normaldx normaldirectx nordx nrmdx", (MapSource("normal", "directx"),)),
    ("normal normals norm nor nrm nml nm n", (MapSource("normal"),)),
    ("height displacement displace disp h", (MapSource("height"),)),
    ("bump", (MapSource("height"),)),
    ("roughness rough rgh r", (MapSource("roughness"),)),
    ("metallic metalness metalic metal mtl", (MapSource("metallic"),)),
    ("ambientocclusion mixedao occlusion occ ao", (MapSource("occlusion"),)),
    ("emission emissive emissioncolor emissivecolor emit glow e", (MapSource("glow"),)),
    ("arm orm occlusionroughnessmetallic", _packed("occlusion", "roughness", "metallic")),
    ("rma", _packed("roughness", "metallic", "occlusion")),
    ("mra mrao", _packed("metallic", "roughness", "occlusion")),
    ("metallicroughness roughnessmetallic", _packed(None, "roughness", "metallic")),
    ("maskmap", (*_packed("metallic", "occlusion"), _ALPHA_GLOSS)),
    ("metallicsmoothness", (*_packed("metallic"), _ALPHA_GLOSS)),
    ("glossiness gloss smoothness", (MapSource("roughness", "gloss"),)),
    ("specularsmoothness specularglossiness", (_ALPHA_GLOSS,)),
    ("specular specularlevel specularcolor spec reflection refl s", (MapSource("roughness", "specular"),)),
    ("opacity alpha mask cavity curvature translucency transmission sss fuzz idmap roughao bentnormal normalbump", ()),
]
_MEANINGS = {word: (rank, sources) for rank, (words, sources) in enumerate(_ROWS) for word in words.split()}
_EVERYDAY_WORDS = {"metal", "metallic", "rough", "glow", "gloss", "arm", "mask"}
_PREVIEWS = {"preview", "thumb", "thumbnail", "sphere", "cube", "render", "screenshot"}
_WORD = re.compile(r"\d+[kK](?![a-z])|\d+|[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_RESOLUTION = re.compile(r"\d+k|hires")
_FORMAT = re.compile(r"\d+k|hires|jpg|png|exr|tiff?")
_TRAILER = re.compile(rf"{_FORMAT.pattern}|\d+|x|px|var|map|tex|texture|bits?|lod|s?rgb|raw|linear|copy|v|final")
_LONGEST_PHRASE = 3


@dataclass(frozen=True)
class MapName:
    path: Path
    words: tuple[str, ...]
    stem: tuple[str, ...]
    """The words before `keyword`, or all of them where there is none."""
    keyword: str = ""
    rank: float = len(_ROWS)
    sources: tuple[MapSource, ...] = ()

    @property
    def set_key(self) -> tuple[str, ...]:
        return tuple(word for word in self.stem if not _FORMAT.fullmatch(word))

    @property
    def is_doubtful(self) -> bool:
        """`sheet_metal.png` and `wall_d.png` may be whole pictures. Only their neighbours can tell."""
        return not self.holds("normal") and (len(self.keyword) == 1 or self.keyword in _EVERYDAY_WORDS)

    @property
    def is_preview(self) -> bool:
        return not self.keyword and bool(_PREVIEWS.intersection(self.words))

    def holds(self, slot: Slot) -> bool:
        return any(source.slot == slot for source in self.sources)

    def as_color(self) -> "MapName":
        return MapName(self.path, self.words, self.words, sources=(MapSource("color"),))


def _last_keyword(path: Path, words: tuple[str, ...], end: int) -> MapName:
    for stop in range(end, 0, -1):
        for start in range(max(0, stop - _LONGEST_PHRASE), stop):
            if (keyword := "".join(words[start:stop])) in _MEANINGS:
                rank, sources = _MEANINGS[keyword]
                return MapName(path, words, words[:start], keyword, rank - 0.5 * ("16" in words[stop:]), sources)
        if not _TRAILER.fullmatch(words[stop - 1]):
            break
    return MapName(path, words, words)


def parse_name(path: Path) -> MapName:
    """The last keyword counts, so that `rusty_metal_diff_1k` is a colour."""
    words = tuple(word.lower() for word in _WORD.findall(path.stem))
    # Poliigon ends every name with its workflow, as in `Tiles_COL_2K_METALNESS`.
    if len(words) > 2 and words[-1] in ("metalness", "specular") and _RESOLUTION.fullmatch(words[-2]):
        earlier = _last_keyword(path, words, len(words) - 1)
        if earlier.keyword and path.stem.endswith(words[-1].upper()):
            return earlier
    return _last_keyword(path, words, len(words))
