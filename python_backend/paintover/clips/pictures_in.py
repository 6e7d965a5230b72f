"""Reads a picture, numbered pictures or an animated WebP as `VideoReader` reads a video."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from paintover.clips.augment import srgb_encoded
from paintover.clips.passes.exr import read_exr, read_exr_header
from paintover.clips.video_in import MAX_SAMPLE_STRIDE, Picture, VideoLayout
from paintover.clips.video_out import steady_layout
from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX, Array
from paintover.core.pictures import opaque, read_picture

_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
_MAX_NAMED = 8
# Browsers show a frame that asks for 10 ms or less for 100 ms.
_SHORTEST_MS, _INSTEAD_MS = 11, 100


def is_animated(path: Path) -> bool:
    with suppress(*_UNREADABLE), Image.open(path, formats=("WEBP", "PNG", "AVIF")) as image:
        return bool(getattr(image, "is_animated", False))
    return False


def _exr_picture(path: Path) -> Array:
    channels = read_exr(path, MAX_SIDE_PX)
    if not (names := next((names for names in ("RGB", "YYY") if set(names) <= channels.keys()), None)):
        raise PaintoverError(f"{path} has no R, G and B channels, only {', '.join(channels)}. Give the colour pass.")
    light = np.nan_to_num(np.dstack([channels[name] for name in names]).astype(np.float32))
    alpha = np.nan_to_num(channels.get("A", np.ones(1)).astype(np.float32)).clip(0, 1)
    if alpha.min() == alpha.max():  # Game engines often leave it at 0 throughout.
        return srgb_encoded(light)
    color = srgb_encoded(light.clip(0, 1) / np.maximum(alpha, 1e-4)[..., None])
    return np.array(opaque(Image.fromarray(np.dstack([color, (255 * alpha).round().astype(np.uint8)])), path))


def _read(path: Path) -> Array:
    return _exr_picture(path) if path.suffix.lower() == ".exr" else read_picture(path, MAX_SIDE_PX)


def _stored_size(path: Path) -> tuple[int, int] | None:
    """From the header. A file that has none is named when its turn comes."""
    with suppress(PaintoverError, *_UNREADABLE):
        if path.suffix.lower() == ".exr":
            return read_exr_header(path).size
        with Image.open(path) as image:
            return image.size
    return None


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + f" and {len(names) - _MAX_NAMED} more" * (len(names) > _MAX_NAMED)


class _Reader:
    is_hdr, damage = False, ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """No file stays open between frames."""


class SequenceReader(_Reader):
    """Numbers that go up in even steps are one frame apart. A missing picture leaves the one before it on screen."""

    def __init__(self, path: Path, files: Mapping[int, Path], fps: float) -> None:
        if not files:
            raise PaintoverError(f"No file is named as {path}, with a number in the pattern's place. Check the path.")
        first, gaps = min(files), list(pairwise(files))
        step = math.gcd(*(later - earlier for earlier, later in gaps)) or 1
        self.path, self.frame_count = path, len(files)
        self._files = {(number - first) // step: file for number, file in files.items()}
        self._missing = [
            str(a + step) + f" to {b - step}" * (b - a > 2 * step) for a, b in gaps if b - a > step
        ]  # fmt: skip
        if max(self._files) >= 2 * len(files):
            raise PaintoverError(
                f"{path} lacks most of its frames: {_listed(self._missing)}. Number the pictures one after another."
            )
        sizes = {size: file for file in reversed(list(files.values())) if (size := _stored_size(file))}
        if len(sizes) > 1:
            named = [f"{file.name} is {width}x{height}" for (width, height), file in sizes.items()]
            raise PaintoverError(f"{path} has pictures of several sizes: {_listed(sorted(named))}. Give them one size.")
        height, width, _ = _read(files[first]).shape
        self.layout = steady_layout((width, height), fps)

    def _picture(self, file: Path) -> Array:
        if (color := _read(file)).shape[1::-1] != self.layout.size:
            raise PaintoverError(f"{file} is turned another way than the first picture.")
        return color

    def __iter__(self) -> Iterator[Picture]:
        unread, held = list[str](), None
        for pts, file in self._files.items():
            try:
                color = self._picture(file)
            except PaintoverError:
                unread.append(file.name)
                continue
            if held:
                yield Picture(held[0], held[1], pts - held[1])
            held = color, pts
        if held:
            yield Picture(*held, 1)
        faults = [f"lacks frame {_listed(self._missing)}"] * bool(self._missing)
        if faults := faults + [f"has pictures that cannot be read ({_listed(unread)})"] * bool(unread):
            self.damage = f"{self.path} {' and '.join(faults)}: {len(self._files) - len(unread)} frames could be read."

    def samples(self, count: int) -> Iterator[Array]:
        files = list(self._files.values())
        for index in sorted({n * len(files) // count for n in range(count)}):
            with suppress(PaintoverError):
                yield self._picture(files[index])


class WebpReader(_Reader):
    """FFmpeg does not decode animated WebP."""

    def __init__(self, path: Path) -> None:
        limits.PICTURE.check(path)
        with Image.open(path, formats=("WEBP",)) as image:
            self.path, self.frame_count, size = path, int(getattr(image, "n_frames", 1)), image.size
        if max(size) > MAX_SIDE_PX:
            raise PaintoverError(f"{path} is {size[0]}x{size[1]}. Scale it to at most {MAX_SIDE_PX} pixels a side.")
        if not (durations := [picture.duration for picture in islice(self, 6)]):
            raise PaintoverError(f"{self.damage} Copy or export it again.")
        self.layout = VideoLayout(size, Fraction(1000 * len(durations), sum(durations)), Fraction(1, 1000))

    def __iter__(self) -> Iterator[Picture]:
        index = pts = 0
        try:
            with Image.open(self.path, formats=("WEBP",)) as image:
                for index in range(self.frame_count):
                    image.seek(index)
                    frame = image.convert("RGBA")
                    # A fade may be wholly transparent, and then has no visible colour to fill it with.
                    color = np.array(opaque(frame, self.path)) if frame.getbbox() else np.array(frame)[..., :3] * 0
                    asked = image.info["duration"]
                    yield Picture(color, pts, duration := asked if asked >= _SHORTEST_MS else _INSTEAD_MS)
                    pts += duration
        except _UNREADABLE as error:
            self.damage = f"{self.path} is damaged ({error}): {index} frames could be read, of {self.frame_count}."

    def samples(self, count: int) -> Iterator[Array]:
        """From the start, since each frame builds on the last."""
        stride = min(max(self.frame_count // count, 1), MAX_SAMPLE_STRIDE)
        return (picture.color for picture in islice(self, 0, count * stride, stride))
