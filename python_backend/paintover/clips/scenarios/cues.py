"""The instructions in force on each frame of a scenario, and when its player attacks."""

from collections.abc import Iterator
from itertools import count, islice, takewhile

from paintover.clips.scenarios.spec import Attack, Scenario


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
