"""Which release of Paintover this is."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version


@cache
def release() -> str:
    try:
        return version("paintover")
    except PackageNotFoundError:  # It runs from a clone that was never installed.
        return "unknown"
