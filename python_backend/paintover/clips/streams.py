"""A clip's lossless image streams. docs/reference/formats.md gives the layout."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.wire import part_names

# Each stream's type and channels.
LAYOUTS = {
    "depth_m": ("<f4", 1), "classes": ("u1", 1), "instances": ("<u4", 1), "passthrough": ("u1", 1),
    "target_depth_m": ("<f4", 1), "normals": ("<f4", 3), "albedo": ("u1", 3), "metallic": ("<f4", 1),
    "roughness": ("<f4", 1), "target_instances": ("<u4", 1), "parts": ("<u2", 1),
}  # fmt: skip
SUFFIX = ".stream"
PART_NAMES = "part_names" + SUFFIX


def append_image(file: BinaryIO, name: str, image: Array | None) -> None:
    """Add one frame's image, or say that the frame had none."""
    block = b""
    if image is not None:
        dtype = np.dtype(LAYOUTS[name][0])
        # Read as whole numbers, the floats of a smooth surface are nearly linear, so two differences leave little.
        values = np.ascontiguousarray(image, dtype).view(f"<i{dtype.itemsize}").copy()
        values[1:] -= values[:-1].copy()
        values[:, 1:] -= values[:, :-1].copy()
        folded = (values << 1) ^ (values >> (8 * dtype.itemsize - 1))
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        block = packer.compress(folded.view(np.uint8).reshape(-1, dtype.itemsize).T.tobytes()) + packer.flush()
    file.write(len(block).to_bytes(4, "little") + block)


def append_names(file: BinaryIO, names: Sequence[str] | None) -> None:
    """Add one frame's part names, or say with None that they are those of the frame before."""
    block = b"" if names is None else part_names.encode(names, "zlib")
    file.write(len(block).to_bytes(4, "little") + block)


def read_names(path: Path) -> Iterator[tuple[str, ...]]:
    names: tuple[str, ...] = ()
    with path.open("rb") as file:
        while length := file.read(4):
            if block := file.read(min(int.from_bytes(length, "little"), 2 * part_names.MAX_BYTES)):
                try:
                    names = part_names.decode(block, "zlib")
                except PaintoverError:
                    raise PaintoverError(f"{path} is damaged. Copy or record the clip again.") from None
            yield names


def read_images(path: Path, size: tuple[int, int]) -> Iterator[Array | None]:
    code, channels = LAYOUTS[path.stem]
    dtype, shape = np.dtype(code), (size[1], size[0], channels)[: 2 if channels == 1 else 3]
    with path.open("rb") as file:
        while length := file.read(4):
            if length == bytes(4):
                yield None
                continue
            try:
                limit = int(np.prod(shape)) * dtype.itemsize + 1
                planes = zlib.decompressobj().decompress(
                    file.read(min(int.from_bytes(length, "little"), 2 * limit + 64)), limit
                )
                folded = np.stack(list(np.frombuffer(planes, np.uint8).reshape(dtype.itemsize, *shape)), axis=-1)
            except (zlib.error, ValueError):
                raise PaintoverError(f"{path} is damaged. Copy or record the clip again.") from None
            whole = folded.view(f"<u{dtype.itemsize}")[..., 0]
            values = (whole >> 1) ^ -(whole & 1)
            yield values.cumsum(1, values.dtype).cumsum(0, values.dtype).view(dtype)
