"""A scenario's timed events by frame: count changes, instructions and the player's attacks."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile

from paintover.clips.scenarios.spec import Attack, Change, Group, How, Scenario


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


def instructions_by_frame(scenario: Scenario) -> dict[int, dict[str, str]]:
    """All that is in force from each frame on which something is set. On one frame, the file's order decides."""
    found: dict[int, dict[str, str]] = {}
    in_force: dict[str, str] = {}
    for entry in sorted(scenario.instructions or [], key=lambda entry: scenario.frame_at(entry.at_s)):
        if (frame := scenario.frame_at(entry.at_s)) < scenario.frames:
            found[frame] = in_force = in_force | entry.model_dump(exclude={"at_s"}, exclude_none=True)
    return found


def _presses(scenario: Scenario, attack: Attack) -> Iterator[range]:
    """The frames of each press, which are at least one."""
    waves = islice(count(), attack.times if attack.every_s else 1)
    starts_s = (attack.at_s + wave * (attack.every_s or 0) for wave in waves)
    for start_s in takewhile(lambda time_s: scenario.frame_at(time_s) < scenario.frames, starts_s):
        first = scenario.frame_at(start_s)
        yield range(first, min(max(first + 1, scenario.frame_at(start_s + attack.for_s)), scenario.frames))


def attacks_by_frame(scenario: Scenario) -> dict[int, tuple[Attack, int]]:
    """For each frame on which the key is held: the attack, and the frame on which the latest press began."""
    presses = [(press, attack) for attack in scenario.attacks for press in _presses(scenario, attack)]
    presses.sort(key=lambda pair: pair[0].start)
    return {frame: (attack, press.start) for press, attack in presses for frame in press}
