"""What the property tests share. They are seeded, so CI sees the same cases each time.

With PAINTOVER_FUZZ=N they are a fuzzer instead: N times as many cases, from a fresh seed.
"""

import copy
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

FUZZ = int(os.environ.get("PAINTOVER_FUZZ", "0"))

AWKWARD = [0, -1, 1, 2, 255, 4096, 4097, 2**31, 2**32, 2**53, 2**63, -(2**63), 10**30, 0.5, -0.0, 1e-30, 1e12,
           1e38, 1e308, float("inf"), float("nan"), True, "", "0", "\0", "..", "../x", "/", "я" * 300,
           "a" * 5000]  # fmt: skip
SCALARS = st.sampled_from(AWKWARD) | st.integers(-5, 70) | st.floats() | st.text(max_size=8)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)  # fmt: skip


def seeded(cases):
    return settings(
        max_examples=cases * max(FUZZ, 1), derandomize=not FUZZ, deadline=None, database=None,
        suppress_health_check=list(HealthCheck),
    )  # fmt: skip


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@st.composite
def mutated(draw, document, words=()):
    """A sound document with a few values replaced, removed, doubled or made into ranges. It gets past the parser."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(document))):
            break
        # The numbers of a matrix are many, and would crowd the named fields out.
        named = [place for place in places if isinstance(place[0], dict)]
        holder, key = draw(st.sampled_from(named or places) | st.sampled_from(places))
        others = st.sampled_from([*words, *(copy.deepcopy(h[k]) for h, k in named)] or [0])
        match draw(st.sampled_from(["awkward", "awkward", "other", "any", "remove", "pair"])):
            case "remove":
                del holder[key]
            case "pair":
                holder[key] = [holder[key], draw(SCALARS)]
            case how:
                holder[key] = draw({"awkward": st.sampled_from(AWKWARD), "other": others, "any": VALUES}[how])
    return document


@st.composite
def spoilt(draw, data):
    """The bytes, cut short or with a few runs overwritten, dropped or inserted."""
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.sampled_from([0, 1, 1, 4, 64, len(data)]))] = draw(st.binary(max_size=4))
    return bytes(data)
