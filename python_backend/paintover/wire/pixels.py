"""Turns a message's binary parts into arrays, and back."""

import zlib
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.wire import messages as m
from paintover.wire.headers import Part

_LAYOUTS = {
    "rgb8": ("u1", 3), "rgba8": ("u1", 4), "bgra8": ("u1", 4), "rgba16f": ("<f2", 4), "rgb32f": ("<f4", 3),
    "rgba32f": ("<f4", 4), "u8": ("u1", 1), "u16": ("<u2", 1), "u32": ("<u4", 1), "f16": ("<f2", 1), "f32": ("<f4", 1),
}  # fmt: skip


def fault(field: str, problem: str) -> PaintoverError:
    return PaintoverError(f"{field}: {problem}", code="inconsistent", field=field)


def unpack(
    field: str, image: m.Image[Any], parts: Sequence[Part], size: tuple[int, int], row_order: m.RowOrder
) -> Array:
    """The image as H x W, or H x W x 3 in RGB order, top row first. It may be a view of `parts`."""
    (width, height), (code, channels) = size, _LAYOUTS[image.format]
    dtype = np.dtype(code)
    row = width * channels * dtype.itemsize
    pitch = row if image.row_pitch is None else image.row_pitch
    if image.part >= len(parts):
        raise fault(
            f"{field}.part", f"it is {image.part}, but the last part is {len(parts) - 1}. Send every image named."
        )
    if not row <= pitch <= row + 65536:
        raise fault(
            f"{field}.row_pitch",
            f"it is {pitch}, but a row of {width} {image.format} pixels has {row} bytes. Give it in bytes.",
        )
    data = parts[image.part]
    if image.compression == "zlib":
        try:
            data = zlib.decompressobj().decompress(data, pitch * height + 1)
        except zlib.error as error:
            raise fault(field, f"it is not a zlib stream ({error}). Check its compression.") from None
    # A GPU readback often leaves the last row unpadded.
    if len(data) not in (pitch * height, pitch * (height - 1) + row):
        problem = (
            f"{width}x{height} {image.format} at a pitch of {pitch} needs {pitch * height} bytes, but {len(data)} came."
        )
        raise fault(field, f"{problem} Check width, height, format and row_pitch.")
    pixels: Array = np.ndarray(
        (height, width, channels), dtype, data, strides=(pitch, channels * dtype.itemsize, dtype.itemsize)
    )
    if (image.row_order or row_order) == "bottom_first":
        pixels = pixels[::-1]
    if channels == 4 and code == "u1" and pixels.size:
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGB if image.format == "bgra8" else cv2.COLOR_RGBA2RGB))
    return pixels[..., 0] if channels == 1 else pixels[..., :3]


def unpacked_bytes(image: m.Image[Any], size: tuple[int, int]) -> int:
    code, channels = _LAYOUTS[image.format]
    return (image.row_pitch or size[0] * channels * np.dtype(code).itemsize) * size[1]


def plain(pixels: Array, dtype: type = np.uint8) -> Array:
    """The pixels in one unbroken block, which is the message's own if it can be."""
    return np.asarray(pixels, dtype) if pixels.flags.carray else np.array(pixels, dtype, order="C")


def pack(pixels: Array, compression: m.Compression) -> bytes:
    """A copy, so that the caller may reuse its buffer at once."""
    return zlib.compress(pixels.tobytes(), 1) if compression == "zlib" else pixels.tobytes()


def pack_reply(color: Array, hello: m.Hello) -> bytes:
    if hello.reply_format != "rgb8":
        color = cv2.cvtColor(color, cv2.COLOR_RGB2BGRA if hello.reply_format == "bgra8" else cv2.COLOR_RGB2RGBA)
    return pack(color[::-1] if hello.conventions.row_order == "bottom_first" else color, hello.reply_compression)
