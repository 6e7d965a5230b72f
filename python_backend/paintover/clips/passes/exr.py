"""Reads an OpenEXR file, whose size is checked from the header before any pixel is decoded."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.core.pictures import MAX_PICTURE_PIXELS, MAX_PICTURE_SIDE_PX

MAX_SAMPLES = 600_000_000
"""Pixels times channels, since the library decodes every channel of a file."""


@dataclass(frozen=True, eq=False)
class ExrHeader:
    """`size` is the display window's. `attributes` are those of every part, and the first part's win."""

    size: tuple[int, int]
    channels: tuple[str, ...]
    attributes: Mapping[str, Any]


def _opened(path: Path, *, header_only: bool) -> Any:
    try:
        if not path.is_file():
            raise PaintoverError(f"{path} is missing, or is not an EXR file. Check the path.")
        limits.PICTURE.check(path)
        return OpenEXR.File(str(path), separate_channels=True, header_only=header_only)
    except (OSError, RuntimeError, ValueError) as error:
        raise PaintoverError(f"Cannot read {path} as OpenEXR ({error}). Copy or render it again.") from error


def _extent(window: Any) -> tuple[int, int]:
    (left, top), (right, bottom) = (corner.tolist() for corner in window)
    return right - left + 1, bottom - top + 1


def _full_name(file: Any, part: Any, channel: str) -> str:
    """Some writers repeat a part's name in its channels, and some do not."""
    return f"{part.name()}.{channel}" if len(file.parts) > 1 and "." not in channel else channel


def read_exr_header(path: Path, max_side_px: int = MAX_PICTURE_SIDE_PX) -> ExrHeader:
    file, names, samples = _opened(path, header_only=True), list[str](), 0
    attributes: dict[str, Any] = {}
    for part in file.parts:
        header = part.header
        if header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile):
            raise PaintoverError(f"{path} is a deep EXR. Render it flat.")
        if any((channel.xSampling, channel.ySampling) != (1, 1) for channel in header["channels"]):
            raise PaintoverError(f"{path} has subsampled channels. Save it as RGB.")
        for width, height in (_extent(header["displayWindow"]), _extent(header["dataWindow"])):
            if max(width, height) > max_side_px or width * height > MAX_PICTURE_PIXELS:
                raise PaintoverError(
                    f"{path} is {width}x{height}, and it may have {max_side_px:,} pixels a side "
                    f"and {MAX_PICTURE_PIXELS // 10**6} million in all. Render it smaller."
                )
        names += [_full_name(file, part, channel.name) for channel in header["channels"]]
        samples += len(header["channels"]) * max(width * height, int(np.prod(_extent(header["displayWindow"]))))
        attributes = dict(header) | attributes
    if not names:
        raise PaintoverError(f"{path} holds no picture. Copy or render it again.")
    if samples > MAX_SAMPLES:
        raise PaintoverError(
            f"{path} has {samples:,} samples in {len(names)} channels, and the limit is {MAX_SAMPLES:,}. "
            "Render fewer passes, or a file for each."
        )
    return ExrHeader(_extent(attributes["displayWindow"]), tuple(names), attributes)


def _displayed(pixels: Array, data: Any, display: Any) -> Array:
    """Overscan is cut off, and what a render region leaves out is 0."""
    if np.array_equal(data, display):
        return pixels
    shown = np.zeros(_extent(display)[::-1], pixels.dtype)
    low, high = np.maximum(data[0], display[0]), np.minimum(data[1], display[1]) + 1
    if (high > low).all():
        into, out_of = (np.s_[low[1] - y : high[1] - y, low[0] - x : high[0] - x] for x, y in (display[0], data[0]))
        shown[into] = pixels[out_of]
    return shown


def read_exr(path: Path, max_side_px: int = MAX_PICTURE_SIDE_PX) -> dict[str, Array]:
    """Each channel by its name, such as `R` or `ViewLayer.Depth.Z`: H x W of float16, float32 or uint32, as stored.

    They fill the display window, top row first. Colour is linear, and premultiplied by its alpha.
    """
    header, file = read_exr_header(path, max_side_px), _opened(path, header_only=False)
    channels = {
        _full_name(file, part, name): _displayed(
            channel.pixels, part.header["dataWindow"], header.attributes["displayWindow"]
        )
        for part in file.parts
        for name, channel in part.channels.items()
    }
    if channels.keys() != set(header.channels):  # The library drops a part that it cannot decode.
        raise PaintoverError(f"{path} is damaged or cut off. Copy or render it again.")
    return channels
