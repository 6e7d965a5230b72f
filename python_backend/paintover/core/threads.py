"""Helper threads that run at their caller's priority."""

import threading
from concurrent.futures import ThreadPoolExecutor

_local = threading.local()


def own_pool(name: str, workers: int | None = None) -> ThreadPoolExecutor:
    """The calling thread's pool of this name. A thread inherits the priority of the one that starts it."""
    pools: dict[str, ThreadPoolExecutor] = vars(_local)
    if name not in pools:
        pools[name] = ThreadPoolExecutor(workers, f"paintover-{name}")
    return pools[name]
