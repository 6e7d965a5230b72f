"""The progress bar."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

Item = TypeVar("Item")


def _bar(label: str) -> Progress:
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    return Progress(*columns, console=Console(stderr=True), refresh_per_second=4)


def tracked(items: Iterable[Item], total: int | None, label: str) -> Iterator[Item]:
    with _bar(label) as progress:
        yield from progress.track(items, total)


@contextmanager
def counting(total: int | None, label: str) -> Iterator[Callable[[], None]]:
    """Yield a function that advances a bar by one."""
    with _bar(label) as progress:
        task = progress.add_task(label, total=total)
        yield lambda: progress.advance(task)
