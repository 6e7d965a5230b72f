"""Follows each entity through one video: when it should show, when it does, and what shows that should not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from paintover.clips.manifest import EntityLine
from paintover.clips.sightings import Sighting, color_name
from paintover.clips.tracking.matching import Matcher, offsets, pair_costs
from paintover.clips.tracking.tracker import Tracked
from paintover.core.frame import Array

State = Literal["matched", "wrong", "missed", "dim"]

GRACE_FRAMES = 4
_DIM_COST = 0.25


@dataclass(eq=False)
class FrameSpan:
    """Frames `first` to `last`, both included."""

    state: State
    first: int
    last: int


@dataclass(eq=False)
class Account:
    """One entity. Counts are of frames in which its proxy is clearly seen; a `dim` one is in sight but not clearly.

    `early` and `late` count frames in which its track showed before it was born and after it was gone.
    """

    id: int
    group: str
    color: str
    born: int
    gone: int | None = None
    runs: list[FrameSpan] = field(default_factory=list)
    clear: int = 0
    matched: int = 0
    judged: int = 0
    wrong: int = 0
    steps: int = 0
    flickers: int = 0
    position: float = 0.0
    size_px: float = 0.0
    first_clear: int | None = None
    first_match: int | None = None
    last_match: int | None = None
    early: int = 0
    late: int = 0
    look: tuple[int, str | None] = (-2, None)

    def mark(self, state: State, frame: int) -> None:
        if self.runs and (self.runs[-1].state, self.runs[-1].last) == (state, frame - 1):
            self.runs[-1].last = frame
        else:
            self.runs.append(FrameSpan(state, frame, frame))

    def clear_within(self, first: int, last: int) -> int:
        return sum(max(0, min(r.last, last) - max(r.first, first) + 1) for r in self.runs if r.state != "dim")


@dataclass(eq=False)
class Trail:
    """One track. `stray` counts its frames with no entity; the longest such run began at `stray_at` in `stray_box`."""

    frames: int = 0
    stray: int = 0
    streak: int = 0
    longest: int = 0
    stray_at: int = 0
    stray_box: Array | None = None
    owner: Account | None = None
    start_box: Array | None = None


class Ledger:
    def __init__(self) -> None:
        self.frames = 0
        self.accounts: list[Account] = []
        self.trails: dict[int, Trail] = {}
        self._alive: dict[tuple[int, int], Account] = {}
        self._matcher = Matcher()

    def add(self, records: Sequence[EntityLine], found: Sequence[Tracked]) -> None:
        self._update_cast(records)
        shown = [
            (self._alive[r.id, r.generation], r.box, Sighting(r.box, r.pixels, r.visible).clear)
            for r in records
            if r.box
        ]
        shown.sort(key=lambda row: not row[2])
        truth, boxes = np.reshape([box for _, box, _ in shown], (-1, 4)), np.reshape([t.box for t in found], (-1, 4))
        # A dim entity need not be found, but what is found there is no hallucination. It has the weaker claim.
        costs = pair_costs(truth, boxes) + np.reshape([_DIM_COST * (not clear) for *_, clear in shown], (-1, 1))
        pairs = dict(self._matcher.match([account for account, *_ in shown], [t.track for t in found], costs))
        offset = offsets(truth, boxes)
        for row, (account, _, clear) in enumerate(shown):
            column = pairs.get(row)
            if column is not None:
                self._note_match(account, self.trails.setdefault(found[column].track, Trail()))
            if clear:
                account.size_px += float((truth[row, 2:] - truth[row, :2]).max())
                self._judge(
                    account, None if column is None else found[column], 1 if column is None else offset[row, column]
                )
            else:
                account.mark("dim", self.frames)
                self._matcher.forget(account)
        for column in set(range(len(found))) - set(pairs.values()):
            self._note_stray(self.trails.setdefault(found[column].track, Trail()), found[column].box)
        self.frames += 1

    def _update_cast(self, records: Sequence[EntityLine]) -> None:
        now = {(r.id, r.generation): r for r in records}
        for key in self._alive.keys() - now.keys():
            account = self._alive.pop(key)
            account.gone = self.frames
            self._matcher.forget(account)
        for key, r in now.items():
            if key not in self._alive:
                self._alive[key] = Account(r.id, r.group or r.kind, color_name(r.color), self.frames)
                self.accounts.append(self._alive[key])

    def _note_match(self, account: Account, trail: Trail) -> None:
        if account.first_match is None:
            account.first_match = self.frames
            account.early = max(0, trail.streak - (self.frames - account.born))
        account.last_match = self.frames
        trail.frames, trail.streak, trail.owner = trail.frames + 1, 0, account

    def _note_stray(self, trail: Trail, box: Array) -> None:
        trail.start_box = trail.start_box if trail.streak else box
        trail.frames, trail.stray, trail.streak = trail.frames + 1, trail.stray + 1, trail.streak + 1
        if trail.streak > trail.longest:
            trail.longest, trail.stray_at, trail.stray_box = (
                trail.streak,
                self.frames - trail.streak + 1,
                trail.start_box,
            )
        if trail.owner and trail.owner.gone is not None:
            trail.owner.late += 1

    def _judge(self, account: Account, found: Tracked | None, offset: float) -> None:
        frame = self.frames
        account.first_clear = frame if account.first_clear is None else account.first_clear
        account.clear += 1
        is_wrong = found is not None and found.color not in (None, account.color)
        account.mark("missed" if found is None else "wrong" if is_wrong else "matched", frame)
        if found:
            account.matched += 1
            account.position += max(0.0, 1 - float(offset))
            account.judged += found.color is not None
            account.wrong += is_wrong
        look = None if found is None or found.bridged else found.color or ""
        if account.look[0] == frame - 1:
            account.steps += 1
            account.flickers += account.look[1] != look
        account.look = frame, look
