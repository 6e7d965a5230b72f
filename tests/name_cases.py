"""Names that every reader of shared_schema/names.json must class alike."""

import json
import random
from pathlib import Path

from paintover.levels.names import meaning_of

FOLDER = Path(__file__).parents[1] / "shared_schema"


def expected_classes(count=300):
    """The golden names, and seeded jumbles of the table's words with the classes that Python gives them."""
    table, golden = (json.loads((FOLDER / name).read_bytes()) for name in ("names.json", "names.golden.json"))
    words = [word for kind in table["kinds"].values() for word in kind["words"] + kind["weak_words"]]
    words += [*table["ignored"], *table["suffixes"], "a", "es", "Стена"]
    rng, cases = random.Random(0), {}
    for _ in range(count):
        name = "".join(
            rng.choice((str.lower, str.title, str.upper))(word + rng.choice(("", "", "s", "es")))
            + rng.choice(("", "", "_", " ", "02", "/"))
            for word in rng.choices(words, k=rng.randint(1, 4))
        )
        cases[name] = meaning.label.name.lower() if (meaning := meaning_of(name)) else "unlabelled"
    return cases | {case["name"]: case["class"] for case in golden["names"]}
