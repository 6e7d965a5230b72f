"""Typed wrappers for numba, which compiles the per-pixel loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from paintover.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

f32 = cast(Callable[[Any], float], np.float32)
"""Keeps arithmetic in a kernel single precision; a bare literal would widen it."""

# Every fast-math licence except "no infinities" and "no NaNs": sky depth is infinite.
_OPTIONS = {"fastmath": {"contract", "reassoc", "arcp", "nsz", "afn"}, "error_model": "numpy"}


def _cached(function: Function, *, nogil: bool) -> Function:
    compiled = numba.njit(nogil=nogil, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a loop that releases the GIL, so that plain threads run it beside the network."""
    return _cached(function, nogil=True)


def brief(function: Function) -> Function:
    """Compile a loop that keeps the GIL, because it is over sooner than another thread would give that back."""
    return _cached(function, nogil=False)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. It may not allocate, so its arrays need no reference counts."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))
