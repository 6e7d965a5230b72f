"""Makes parts of id passes, with the names that a Cryptomatte manifest gives."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from paintover.clips.passes.layers import PassLayer
from paintover.clips.passes.pixels import fraction
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_PARTS, Array
from paintover.levels.parts import original_name

_LONGEST_NAME = 120
_CRYPTOMATTE = re.compile("crypto|proxymask|objectids?00", re.IGNORECASE)
# Unreal writes `Folder/Actor.Component[material.section]`.
_UNREAL_NAME = re.compile(r"(?:.*/)?(.*)\.[^.]*\[-?\d+\.-?\d+\]")


@lru_cache(maxsize=4)
def _manifest(text: str) -> dict[int, str]:
    names = {0: ""}
    for name, digits in json.loads(text).items():
        found, bits = _UNREAL_NAME.fullmatch(name), int(digits, 16)
        names[bits] = found[1] if found else "" if name == "default" else name.rpartition("/")[2]
        if (bits >> 23) & 255 in (0, 255):  # The specification moves a hash off the floats that are not ordinary.
            names[bits ^ 1 << 23] = names[bits]
    return names


def _manifest_names(layer: PassLayer, attributes: Mapping[str, Any]) -> dict[int, str]:
    """An id is the hash of its name, so a file's manifests cannot disagree."""
    texts = (text for key, text in attributes.items() if re.fullmatch("cryptomatte/.*/manifest", key) and text)
    try:
        return {bits: name for text in texts for bits, name in _manifest(text).items()}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise PaintoverError(f"A Cryptomatte manifest of {layer.name} is damaged ({error}). Render it again.") from None


def read_ids(layer: PassLayer, image: Array, attributes: Mapping[str, Any]) -> tuple[Array, dict[int, str]]:
    """H x W uint32, and the name of each id in it. One that has no name is called by its number or its colour."""
    names, form = {0: ""}, "{}"
    if _CRYPTOMATTE.search(layer.prefix or layer.name):
        if image.dtype != np.float32 or image.shape[2] < 4:
            raise PaintoverError(f"{layer.name} is a Cryptomatte, which only 32-bit RGBA EXR can hold. Save it so.")
        names, form, bits = names | _manifest_names(layer, attributes), "{:08x}", image.view(np.uint32)
        # At a silhouette the sky may cover most of a pixel whose depth is the object's.
        ids = np.where((bits[..., 0] == 0) & (image[..., 3] > 0), bits[..., 2], bits[..., 0])
    elif image.shape[2] > 2 and (image[..., :2] != image[..., 1:3]).any():
        ids, form = (fraction(image[..., :3]).clip(0, 1) * 255).round() @ (65536, 256, 1), "#{:06x}"
    else:
        ids = image[..., 0].astype(np.float64)
        if ((ids != ids.round()) | (ids < 0) | (ids >= 2**32)).any():
            raise PaintoverError(f"{layer.name} holds values that are not ids. Render it without anti-aliasing.")
    ids = ids.astype(np.uint32)
    return ids, {id_: names.get(id_, form.format(id_)) for id_ in np.unique(ids).tolist()}


class PartTable:
    """A part keeps its number through a sequence. Beyond the limit, new ones are no part."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        self._renamed, self._numbers = renamed, {"": 0}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._numbers)

    def _number(self, names: list[str]) -> int:
        pieces = (original_name(self._renamed.get(name, name))[:_LONGEST_NAME] for name in names)
        name = "/".join(dict.fromkeys(filter(None, pieces))).replace("\0", "").encode(errors="replace").decode()
        if len(self._numbers) < MAX_PARTS:
            self._numbers.setdefault(name, len(self._numbers))
        return self._numbers.get(name, 0)

    def parts(self, passes: list[tuple[Array, dict[int, str]]]) -> Array:
        """From objects, materials, or both, which give `Object/Material` as a level's parts do."""
        keys = passes[0][0].astype(np.uint64) | passes[-1][0].astype(np.uint64) << 32
        found, places = np.unique(keys, return_inverse=True)
        numbers = [
            self._number([names[key >> 32 * n & 0xFFFFFFFF] for n, (_, names) in enumerate(passes)])
            for key in found.tolist()
        ]
        return np.asarray(np.array(numbers, np.uint16)[places].reshape(keys.shape))
