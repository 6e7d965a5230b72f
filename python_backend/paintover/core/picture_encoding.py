"""RGB pictures as the bytes of image files."""

from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from paintover.core.files import replacing
from paintover.core.frame import Array


def encoded(picture: Array, suffix: Literal[".png", ".jpg"]) -> bytes:
    """`picture` is RGB, or RGBA for a PNG."""
    swapped = cv2.cvtColor(picture, cv2.COLOR_RGBA2BGRA if picture.shape[2] == 4 else cv2.COLOR_RGB2BGR)
    # Halved chroma would smear a small proxy's colour over its neighbours.
    jpeg = [cv2.IMWRITE_JPEG_QUALITY, 90, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return bytes(cv2.imencode(suffix, swapped, jpeg if suffix == ".jpg" else [])[1])


def decoded(data: bytes) -> Array:
    """For bytes that this program has encoded. A file is read with `read_picture`, which has limits."""
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))[..., ::-1].copy()


def shrunk(picture: Array, longest_px: int, *, labels: bool = False) -> Array:
    """No side is longer than `longest_px`. With `labels`, values are picked and not mixed."""
    height, width = picture.shape[:2]
    if (scale := longest_px / max(width, height)) >= 1:
        return picture
    size = max(1, round(width * scale)), max(1, round(height * scale))
    if not labels:
        return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    columns, rows = (((np.arange(n) + 0.5) * old / n).astype(int) for n, old in zip(size, (width, height), strict=True))
    return np.asarray(picture[np.ix_(rows, columns)])


def write_png(path: Path, picture: Array) -> None:
    with replacing(path) as partial:
        partial.write_bytes(encoded(picture, ".png"))
