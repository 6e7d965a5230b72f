"""A frame's part names as bytes: UTF-8, each ended by a zero byte.

They travel apart from the JSON header, so that a level's thousands of names are not parsed again for every frame.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache

from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_PARTS, Array
from paintover.wire import messages as m
from paintover.wire.pixels import fault

MAX_BYTES = 16 << 20
MAX_LENGTH = 256
_FIELD = "part_names"


def _too_large(problem: str) -> PaintoverError:
    return PaintoverError(f"{_FIELD}: {problem}", code="too_large", field=_FIELD)


def _check_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise _too_large(f"they have over {MAX_BYTES:,} bytes, which is the limit. Send fewer or shorter names.")
    if (count := data.count(0)) > MAX_PARTS:
        raise _too_large(f"there are {count:,}, and the limit is {MAX_PARTS:,}. Let like objects share a part.")


def _check_names(names: Sequence[str]) -> None:
    if names and names[0]:
        raise fault(_FIELD, f"the first is {names[0][:60]!r}, but id 0 is no part. Put an empty name first.")
    if len(longest := max(names, key=len, default="")) > MAX_LENGTH:
        raise _too_large(f"{longest[:60]!r} has {len(longest):,} characters, over {MAX_LENGTH}. Shorten it.")


def encode(names: Sequence[str], compression: m.Compression) -> bytes:
    try:
        return _encoded(tuple(names), compression)
    except (TypeError, UnicodeEncodeError) as error:
        raise fault(_FIELD, f"they are not all text ({error}). Give a list of strings.") from None


@lru_cache(maxsize=2)
def _encoded(names: tuple[str, ...], compression: m.Compression) -> bytes:
    data = "\0".join((*names, "")).encode()
    if data.count(0) != len(names):
        wrong = next(name for name in names if "\0" in name)
        raise fault(_FIELD, f"{wrong[:60]!r} holds a zero character. Remove it.")
    _check_size(data)
    _check_names(names)
    return zlib.compress(data, 1) if compression == "zlib" else data


def decode(data: bytes, compression: m.Compression) -> tuple[str, ...]:
    if compression == "zlib":
        try:
            data = zlib.decompressobj().decompress(data, MAX_BYTES + 1)
        except zlib.error as error:
            raise fault(_FIELD, f"they are not a zlib stream ({error}). Check their compression.") from None
    _check_size(data)
    try:
        *names, rest = data.decode().split("\0")
    except UnicodeDecodeError as error:
        raise fault(_FIELD, f"byte {error.start:,} is not UTF-8. Encode them as UTF-8.") from None
    if rest:
        raise fault(_FIELD, f"the last, {rest[:60]!r}, has no end. Follow each name with a zero byte.")
    _check_names(names)
    return tuple(names)


def check_ids(parts: Array, names: Sequence[str]) -> None:
    if (highest := int(parts.max(initial=0))) and highest >= len(names):
        named = f"part_names ends at id {len(names) - 1}" if len(names) else "there are no part_names"
        remedy = "Name every id, starting with an empty name for 0, and draw them without filtering."
        raise fault("parts", f"it holds the id {highest}, but {named}. {remedy}")
