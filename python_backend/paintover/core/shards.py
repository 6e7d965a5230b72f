"""Divides a batch of work among processes, which need not talk to one another."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from paintover.core.errors import PaintoverError

Item = TypeVar("Item")


@dataclass(frozen=True)
class Shard:
    """`number` counts from 0."""

    number: int = 0
    count: int = 1

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.number :: self.count]


ALONE = Shard()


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
        return ALONE
    return _parsed(f"{os.environ['RANK']}/{os.environ['WORLD_SIZE']}", "RANK and WORLD_SIZE give")


def take_shard(option: str | None) -> Shard:
    """The shard that --shard names, or else the launcher's. A launched process also takes a GPU of its own.

    Call it before anything has used CUDA.
    """
    if option is not None:
        return _parsed(option, "--shard is")
    shard, local = launched(), os.environ.get("LOCAL_RANK", "")
    if shard.count > 1 and local.isdecimal():
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", local).split(",")
        os.environ["CUDA_VISIBLE_DEVICES"] = visible[int(local) % len(visible)]
    return shard


def own_address(address: str) -> str:
    """Processes launched on one machine take ports one after another, so that each can have an engine."""
    local = os.environ.get("LOCAL_RANK", "")
    return (
        re.sub(r"(?<=:)[1-9]\d*$", lambda port: str(int(port[0]) + int(local)), address)
        if local.isdecimal()
        else address
    )
