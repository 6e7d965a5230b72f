"""What a name means. docs/reference/names.md gives the rule, which both plugins repeat from the same table."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Literal

from paintover.core.frame import Class


@dataclass(frozen=True)
class Meaning:
    """A `weak` word, such as "brick" or "building", counts only where no other does, and yields to geometry."""

    kind: str
    label: Class
    word: str
    weak: bool = False


Source = Literal["node", "material", "parent"]

_TABLE = json.loads((files("paintover") / "assets" / "names.json").read_bytes())
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MEANINGS: dict[str, Meaning | None] = dict.fromkeys(_TABLE["ignored"]) | {
    word: Meaning(kind, Class[entry["class"].upper()], word, weak=key == "weak_words")
    for kind, entry in _TABLE["kinds"].items()
    for key in ("words", "weak_words")
    for word in entry[key]
}

KINDS: dict[str, Class] = {kind: Class[entry["class"].upper()] for kind, entry in _TABLE["kinds"].items()}
FIGURE_CLASSES = frozenset(Class[name.upper()] for name in _TABLE["figure_classes"])


def words_of(name: str) -> list[str]:
    """`SM_StoneWall02` has the words sm, stone and wall."""
    return [word.lower() for word in _WORD.findall(name)]


def _entry(word: str) -> str | None:
    return next((form for form in (word, word.removesuffix("s"), word.removesuffix("es")) if form in _MEANINGS), None)


def _ending(word: str) -> str | None:
    return next((ending for ending in _TABLE["endings"] if word.removesuffix("s").endswith(ending)), None)


def _meanings(name: str) -> Iterable[Meaning]:
    """Last word first."""
    words = words_of(name)
    while words and (len(words[-1]) == 1 or words[-1] in _TABLE["suffixes"]):
        words.pop()
    is_last = True
    while words:
        word = words.pop()
        if words and (entry := _entry(words[-1] + word)):
            words.pop()
        else:
            entry = _entry(word) or _ending(word)
        # "Player Spawn" is a place, and must not become a figure.
        if entry and (meaning := _MEANINGS[entry]) and (is_last or meaning.label not in FIGURE_CLASSES):
            yield meaning
        is_last = False


@lru_cache(1 << 16)
def meaning_of(name: str) -> Meaning | None:
    """The last word that means anything decides. In a part's name, `Node/Material`, the node is read first."""
    found = (meaning for piece in name.split("/") for meaning in _meanings(piece))
    return min(found, key=lambda meaning: meaning.weak, default=None)


def deciding_name(node: tuple[str, ...], material: str) -> tuple[Meaning, Source, str] | None:
    """What an instance is, by its node, its material or its parents, and which of those names says so."""
    names: list[tuple[Source, str]] = [("node", name) for name in node[:1]]
    names += [("material", material)]
    names += [("parent", name) for name in node[1:]]
    found = ((meaning, source, name) for source, name in names if (meaning := meaning_of(name.replace("/", "_"))))
    return min(found, key=lambda each: each[0].weak, default=None)
