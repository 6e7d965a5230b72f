"""Draws materials flat under a raking light, so that relief, roughness, glow and seams all show."""

from collections.abc import Iterable

import cv2
import numpy as np

from paintover.clips.augment import srgb_encoded
from paintover.core.frame import Array
from paintover.styles.materials.texture_set import TextureSet

_SUN = np.array([-0.6, 0.62, 0.5], np.float32) / np.float32(np.linalg.norm([-0.6, 0.62, 0.5]))
_LINEAR = ((np.arange(256, dtype=np.float32) / 255 + 0.055) / 1.055) ** 2.4
_LINEAR[:11] = np.arange(11) / 255 / 12.92
_CAPTION_PX, _GUTTER_PX = 22, 6


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("yxc,yxc->yx", first, second)[..., None])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(_dot(vectors, vectors)))


def lit(textures: TextureSet, side_px: int) -> Array:
    """2 x 2 tiles, as sRGB uint8 that fits a square of `side_px`. The sun's highlight lies towards the top left."""
    rows, columns = textures.height_m.shape
    size = [max(1, side_px // 2 * side // max(rows, columns)) for side in (columns, rows)]

    def tiled(field: Array) -> Array:
        return np.tile(np.atleast_3d(cv2.resize(field, size, interpolation=cv2.INTER_AREA)), (2, 2, 1))

    color, glow, normal = (
        tiled(cv2.LUT(textures.color, _LINEAR)),
        tiled(cv2.LUT(textures.glow, _LINEAR)),
        tiled(textures.normal),
    )
    roughness, metallic, occlusion = map(tiled, (textures.roughness, textures.metallic, textures.occlusion))
    normal = _unit(normal)
    down, across = np.indices((2 * size[1], 2 * size[0]), np.float32) / side_px
    half = _unit(_unit(cv2.merge([0.95 - across, down - 0.95, np.ones_like(down)])) + _SUN)
    sun, alpha2 = np.maximum(normal @ _SUN, 0)[..., None], np.maximum(roughness, 0.2) ** 4
    ggx = alpha2 / (_dot(normal, half) ** 2 * (alpha2 - 1) + 1) ** 2
    reflectance = 0.04 + (color - 0.04) * metallic
    sky = 0.55 + 0.6 * normal[..., 1:2].clip(-0.6, 0.6)
    diffuse = color * (1 - metallic) * (1.35 * sun + 0.3) * occlusion
    specular = reflectance * (ggx / (4 + 0.4 * ggx) * sun + sky * np.maximum(metallic, 1 - roughness)) * occlusion
    return srgb_encoded(diffuse + specular + glow)


def contact_sheet(sets: Iterable[TextureSet], side_px: int, columns: int) -> Array:
    """Each set is let go once it is drawn, so there may be hundreds."""
    cards = []
    for textures in sets:
        card, picture = np.full((side_px + _CAPTION_PX, side_px + _GUTTER_PX, 3), 24, np.uint8), lit(textures, side_px)
        card[: picture.shape[0], : picture.shape[1]] = picture
        caption = f"{textures.name}  {textures.size_m[0]:g} m{'' if textures.regular else ', stochastic'}"
        cv2.putText(card, caption, (2, side_px + 15), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (225, 225, 225), 1, cv2.LINE_AA)
        cards.append(card)
    columns = min(columns, len(cards))
    cards += [np.full_like(cards[0], 24)] * (-len(cards) % columns)
    return np.vstack([np.hstack(cards[start : start + columns]) for start in range(0, len(cards), columns)])
