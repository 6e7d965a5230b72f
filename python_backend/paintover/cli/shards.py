"""Divides a batch of work among processes, which need not talk to one another."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from paintover.errors import PaintoverError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Shard:
    """`number` counts from 0."""

    number: int = 0
    count: int = 1

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.number :: self.count]


def _parsed(text: str, origin: str) -> Shard:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if found is None or int(found[1]) >= int(found[2]):
        raise PaintoverError(
            f"{origin} {text!r}. Give this process's number, from 0, and how many there are: 0/4 to 3/4."
        )
    return Shard(int(found[1]), int(found[2]))


def launched() -> Shard:
    """This process's place, as `accelerate launch` or `torchrun` set it."""
    if "RANK" not in os.environ or "WORLD_SIZE" not in os.environ:
        return Shard()
    return _parsed(f"{os.environ['RANK']}/{os.environ['WORLD_SIZE']}", "RANK and WORLD_SIZE give")


def shard_of(option: str | None) -> Shard:
    return launched() if option is None else _parsed(option, "--shard is")
