"""Reads one frame of each pass, and brings colour to sRGB."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from paintover.clips.passes.exr import read_exr, read_exr_header
from paintover.clips.passes.layers import PassLayer
from paintover.clips.passes.roles import Role
from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX, Array
from paintover.wire.conversions import to_color
from paintover.wire.messages import Conventions

_REC_709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)
_BACKDROP = (205, 212, 220)


def _read_plain(path: Path) -> Array:
    """With all its bits, which Pillow does not keep for 16-bit colour."""
    try:
        limits.PICTURE.check(path)
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            width, height = image.size
        if max(width, height) > MAX_SIDE_PX:
            raise PaintoverError(f"{path} is {width}x{height}, over {MAX_SIDE_PX:,} pixels a side. Render it smaller.")
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    except (OSError, ValueError, SyntaxError) as error:
        raise PaintoverError(f"Cannot read the picture {path} ({error}). Copy or render it again.") from error
    if pixels is None:
        raise PaintoverError(f"{path} is damaged or cut off. Copy or render it again.")
    return np.asarray(pixels[..., None] if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]])


def read_layers(layers: Mapping[Role, PassLayer], number: int, size: tuple[int, int] | None) -> dict[Role, Array]:
    """Each is H x W x C, as stored. All must be of `size`, or of the first one's."""
    images: dict[Role, Array] = {}
    for series in dict.fromkeys(layer.series for layer in layers.values()):
        path, own = series.path(number), {role: layer for role, layer in layers.items() if layer.series is series}
        channels = read_exr(path, MAX_SIDE_PX) if series.is_exr else {}
        for role, layer in own.items():
            if missing := set(layer.channels) - channels.keys():
                raise PaintoverError(f"{path} lacks {min(missing)}, which {series.first.name} has. Render it again.")
            image = np.dstack([channels[name] for name in layer.channels]) if series.is_exr else _read_plain(path)
            found = image.shape[1], image.shape[0]
            if found != (size := size or found):
                raise PaintoverError(
                    "{} is {}x{}, and the passes before it {}x{}. Render them at one size.".format(path, *found, *size)
                )
            images[role] = image
    return images


def attributes_of(layer: PassLayer, number: int) -> Mapping[str, Any]:
    return read_exr_header(layer.series.path(number)).attributes if layer.series.is_exr else {}


def fraction(image: Array) -> Array:
    """Float32, with whole numbers brought to 0 to 1."""
    if image.dtype.kind == "u":
        return np.asarray(image / np.float32(np.iinfo(image.dtype).max), np.float32)
    return np.nan_to_num(image.astype(np.float32), posinf=65504, neginf=-65504)


def _xyz_from_rgb(chromaticities: Any) -> Array:
    """Scaled so that white is 1, 1, 1 in both, which carries one white point to another."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.stack([x, y, 1 - x - y])
    return np.asarray(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3]) / xyz[:, 3:])


def srgb_of(image: Array, *, is_linear: bool, chromaticities: Any = None, sky: Array | None = None) -> Array:
    """H x W x 3 uint8. A transparent film gets a plain sky. Elsewhere alpha is ignored: engines keep anything in it."""
    values = fraction(image)
    color = values[..., :3] if values.shape[2] > 2 else values[..., :1].repeat(3, axis=2)
    is_float = image.dtype.kind == "f"
    is_linear &= is_float
    if is_linear and chromaticities is not None and np.linalg.det(np.reshape(chromaticities, (4, 2))[:2]):
        color = color @ np.linalg.solve(_xyz_from_rgb(_REC_709), _xyz_from_rgb(chromaticities)).T
    if values.shape[2] == 4 and sky is not None and values[..., 3].any():
        alpha = np.where(cv2.dilate(sky.view(np.uint8), np.ones((5, 5))) > 0, values[..., 3].clip(0, 1), 1)[..., None]
        backdrop = (np.array(_BACKDROP) / 255) ** (2.2 if is_linear else 1)
        color = (color if is_float else color * alpha) + (1 - alpha) * backdrop  # Only an EXR is premultiplied.
    return to_color("color", color, Conventions(color_space="linear" if is_linear else "srgb"))
