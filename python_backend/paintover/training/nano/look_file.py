"""Writes a recovered look as a style file and ordinary pictures, which an artist can edit."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from PIL import Image

from paintover.core.frame import Array
from paintover.renderers.nano.weights import LOOK_FILE
from paintover.styles.look import MAX_MATERIALS, Look
from paintover.styles.materials.choosing import KINDS
from paintover.styles.style import VERSION, default_look
from paintover.training.nano.surfaces import Group, Source

PICTURES = "materials/[0-9][0-9]-*-tile.png"
_LONGEST_KEY = 256
# If the first kind was never seen, it takes the material of the next one that was.
_STAND_INS = (("wall", "building", "plaster", "rock", "trim"), ("road", "floor", "ground", "stairs", "roof"))
# In a wall's material these could not be told for what they are, so if never seen they stay the default style's.
_INHERITED = ("door", "crate", "vegetation", "water", "lava", "effect", "lamp")


@dataclass(frozen=True, eq=False)
class Recovered:
    """`color` is a tile from 0 to 1, and `groups` are those of the sources that wear it."""

    groups: list[Group]
    color: Array
    width_m: float
    in_place: bool


def _key_of(name: str) -> str | None:
    """None if no key could name this part alone. Keys ignore case, but kinds and a style's own keys are lower case."""
    if not 0 < len(name) <= _LONGEST_KEY or ("*" in name and len(name.replace("*", "")) < 3):
        return None
    return name.capitalize() if re.fullmatch("[a-z]+", name) else name


def keys_for(coverage: Mapping[Source, int], materials: Sequence[Recovered]) -> dict[str, int]:
    """Each kind and part gets the material that covers most of it."""
    number = {group: n for n, material in enumerate(materials) for group in material.groups}
    kinds, parts = defaultdict[str, Counter[int]](Counter), defaultdict[str, Counter[int]](Counter)
    for source, pixels in coverage.items():
        for kind in set(source.kinds):
            kinds[kind][number[source.group]] += pixels
        # The second half of a name is a material's, which parts that were never seen may have too.
        for key in filter(None, map(_key_of, dict.fromkeys([source.part, source.part.rpartition("/")[2]]))):
            parts[key][number[source.group]] += pixels
    keys = {kind: kinds[kind].most_common(1)[0][0] for kind in KINDS if kind in kinds}
    for stand_ins in _STAND_INS:
        keys[stand_ins[0]] = next((keys[kind] for kind in stand_ins if kind in keys), 0)
    commonest = sorted(parts, key=lambda key: -parts[key].total())[: MAX_MATERIALS - len(KINDS)]
    return keys | {key: parts[key].most_common(1)[0][0] for key in sorted(commonest)}


def _saved(material: Recovered, number: int, folder: Path) -> dict[str, Any]:
    words = re.findall("[a-z0-9]+", material.groups[0].name.lower())
    name = f"materials/{number:02}-{'-'.join(words)[:48]}-tile.png"
    (folder / name).parent.mkdir(exist_ok=True)
    Image.fromarray((255 * material.color.clip(0, 1)).round().astype(np.uint8)).save(folder / name)
    # The picture already shows its relief and its shine, under the finished level's light.
    entry = {"texture": name, "size_m": round(material.width_m, 5), "relief": 0.0, "roughness": 1.0}
    return entry | ({"stochastic": False} if material.in_place else {})


def write_look(folder: Path, look: Look, coverage: Mapping[Source, int], materials: Sequence[Recovered]) -> None:
    saved, keys = [_saved(one, number, folder) for number, one in enumerate(materials)], keys_for(coverage, materials)
    usual = default_look().materials
    entries = {kind: usual[kind].model_dump(exclude_unset=True) for kind in _INHERITED if kind in usual}
    table = tomlkit.table()
    for key, entry in (entries | {key: saved[number] for key, number in keys.items()}).items():
        table[key] = tomlkit.inline_table()
        table[key].update(entry)
    fields = {"version": VERSION, **look.model_dump(exclude={"materials"}, exclude_none=True), "materials": table}
    (folder / LOOK_FILE).write_text(tomlkit.dumps(fields), "utf-8", newline="\n")
