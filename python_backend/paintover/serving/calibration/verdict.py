"""The outcome of one check."""

from collections.abc import Sequence
from typing import NamedTuple


class Verdict(NamedTuple):
    """What to say if the check passed, and its faults, each of which names its fix."""

    measured: str = ""
    faults: Sequence[str] = ()
