import json
from pathlib import Path

import pytest
from paintover.core.frame import Class
from paintover.levels.names import KINDS, deciding_name, meaning_of

SCHEMA = Path(__file__).parents[2] / "shared_schema"
TABLE = json.loads((SCHEMA / "names.json").read_bytes())


def test_the_golden_names_mean_what_the_plugins_are_held_to():
    golden = json.loads((SCHEMA / "names.golden.json").read_bytes())["names"]
    meanings = {row["name"]: meaning_of(row["name"]) for row in golden}
    found = {name: (m.kind, m.label.name.lower()) if m else (None, "unlabelled") for name, m in meanings.items()}
    assert found == {row["name"]: (row["kind"], row["class"]) for row in golden}


def test_every_word_is_listed_once_and_survives_a_studios_affixes():
    words = [(word, kind) for kind, entry in TABLE["kinds"].items() for word in entry["words"] + entry["weak_words"]]
    assert len({word for word, _ in words} | set(TABLE["ignored"])) == len(words) + len(TABLE["ignored"])
    for word, kind in words:
        for name in (word, f"SM_{word.title()}_01_LOD0", f"{word.upper()}.001", f"big{word.title()}(Clone)"):
            assert (meaning_of(name).kind, meaning_of(name).word) == (kind, word), name
    assert all(meaning_of(kind).kind == kind for kind in KINDS)
    assert all(meaning_of(ending) for ending in TABLE["endings"])


@pytest.mark.parametrize(
    ("node", "material", "label", "source"),
    [
        (("Door", "Walls"), "M_Floor", Class.PROP, "node"),
        (("Cube", "Walls"), "M_Floor", Class.ROAD, "material"),
        (("Cube", "Group", "Walls", "Roofs"), "Grey", Class.WALL, "parent"),
        (("Building", "Roofs"), "Bricks", Class.ROOF, "parent"),
    ],
)
def test_the_node_decides_then_the_material_then_the_parents(node, material, label, source):
    meaning, found, _ = deciding_name(node, material)
    assert (meaning.label, found) == (label, source)
