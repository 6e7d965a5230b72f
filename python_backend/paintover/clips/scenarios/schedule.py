"""The frames on which each group's count changes."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile

from paintover.clips.scenarios.spec import Change, Group, How, Scenario


@dataclass(frozen=True)
class CountChange:
    """From `frame` on, the group has `after` members."""

    frame: int
    group: str
    before: int
    after: int
    how: How


def _frames(scenario: Scenario, change: Change, order: int) -> Iterator[tuple[int, int]]:
    waves = islice(count(), change.times if change.every_s else 1)
    frames = (scenario.frame_at(change.at_s + wave * (change.every_s or 0)) for wave in waves)
    return ((frame, order) for frame in takewhile(lambda frame: frame < scenario.frames, frames))


def steps_of(scenario: Scenario, group: Group) -> list[CountChange]:
    """Changes that fall on one frame apply in the file's order. A count never goes below 0."""
    steps, before = [], group.count
    for frame, order in heapq.merge(*(_frames(scenario, c, order) for order, c in enumerate(group.schedule))):
        change = group.schedule[order]
        after = max(0, before + (change.add or 0) - (change.remove or 0)) if change.count is None else change.count
        # With ranges, a count may rise in one clip and fall in the next, so `how` says only whether they walk.
        walking = change.how in ("enter", "exit")
        how: How = ("enter" if walking else "spawn") if after > before else "exit" if walking else "die"
        if after != before:
            steps.append(CountChange(frame, group.name, before, after, how))
        before = after
    return steps


def peak_of(scenario: Scenario, group: Group) -> int:
    return max([1, group.count, *(step.after for step in steps_of(scenario, group))])
