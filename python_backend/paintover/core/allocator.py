"""Tunes the C allocator for a process that makes the same large arrays again and again."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_large_blocks() -> None:
    """Stop glibc from handing each frame's arrays back to the kernel, which then has to fault them in afresh.

    It affects the whole process, so only entry points call it.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)  # Larger blocks would fragment the heap, and memory would creep.
        libc.mallopt(_TRIM_THRESHOLD, 256 << 20)
        libc.mallopt(_ARENA_MAX, 1)
