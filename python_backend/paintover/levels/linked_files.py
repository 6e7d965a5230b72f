"""Finds the other files that a level names, and decodes its textures. A level may come from anybody."""

import io
import os
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.core.pictures import MAX_PICTURE_PIXELS, MAX_PICTURE_SIDE_PX
from paintover.levels.scene import Texture

_MAY_BE_ELSEWHERE = {".mtl", ".png", ".jpg", ".jpeg", ".webp", ".avif", ".tga", ".bmp", ".tif", ".tiff", ".gif"}
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "TIFF", "GIF", "TGA")
_MAX_FOLDERS = 32


def linked_file(level: Path, name: str, *, anywhere: bool = True) -> Path | None:
    """A file in the level's folder or under it. Only pictures and materials may be elsewhere, and not on a network.

    Exporters write paths of the artist's machine, so ever shorter ends of the path are looked for beside the level.
    """
    given = PureWindowsPath(name)  # It takes either slash.
    if not given.name or "\0" in name:
        return None
    parts = given.parts[1 if given.anchor else 0 :][-_MAX_FOLDERS:]
    tails = [parts[start:] for start in range(len(parts))]
    candidates = [level.parent.joinpath(*tail) for tail in tails if ".." not in tail and ":" not in "".join(tail)]
    if anywhere and given.suffix.lower() in _MAY_BE_ELSEWHERE and not given.as_posix().startswith(("//", "/?")):
        candidates.insert(0, level.parent / given.as_posix())
    return next(filter(os.path.isfile, candidates), None)


def missing_texture(level: Path, name: str, why: str = "is missing. Put it beside the level, or embed it") -> Texture:
    """A blockout needs no texture, so only asking for its pixels is an error."""
    problem = f"The texture {name[:200]!r} of {level} {why}."

    def load() -> Array:
        raise PaintoverError(problem)

    return Texture(load, problem=problem)


def _decoded(source: Path | bytes, title: str) -> Array:
    try:
        if isinstance(source, Path):
            limits.PICTURE.check(source)
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=_FORMATS) as image:
            if max(image.size) > MAX_PICTURE_SIDE_PX or image.width * image.height > MAX_PICTURE_PIXELS:
                raise PaintoverError(
                    f"{title} is {image.width}x{image.height}, and a picture may have {MAX_PICTURE_SIDE_PX:,} pixels "
                    f"a side and {MAX_PICTURE_PIXELS // 10**6} million in all. Scale it down."
                )
            if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
                return np.array(Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA"))
            return np.array(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise PaintoverError(
            f"{title} is damaged, or of a kind that cannot be read. Save it as PNG or JPEG."
        ) from error


def file_texture(level: Path, name: str) -> Texture:
    if (found := linked_file(level, name)) is None:
        return missing_texture(level, name)
    return Texture(lambda: _decoded(found, f"The texture {found}"), file=found)


def embedded_texture(level: Path, name: str, data: bytes) -> Texture:
    return Texture(lambda: _decoded(data, f"The texture {name[:200]!r} of {level}"))
