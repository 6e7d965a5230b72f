"""The impostors that are kept, and which of them suit an entity as it is seen now."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paintover.core.frame import Array, Entity
from paintover.core.kernels import brief
from paintover.live.impostors.extraction import Appearance, Impostor, appearance_of

MAX_IMPOSTORS, MAX_BYTES = 768, 32 << 20
CHOICES = 4
_SIDES = 12
_MAX_ENLARGED = float(np.log(5))  # Beyond this, paint is a blur and the proxy says more.


def _owner(entity: Entity) -> int:
    return hash((entity.id, entity.generation))


@dataclass(frozen=True, eq=False)
class PackedImpostors:
    """Every impostor in a few arrays. `places` has each one's first texel, width and height."""

    texels: Array
    depth_m: Array
    places: Array
    matrices: Array
    halves: Array
    eyes: Array
    pixels_per_m: Array
    whole: Array
    owners: Array
    ranges: dict[Appearance, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class ImpostorCache:
    """Each entity's newest impostor in each pose, and each appearance's best from every side.

    An appearance's are adjacent, newest first.
    """

    entries: Sequence[Impostor] = ()

    def with_new(self, fresh: Sequence[Impostor], alive: Sequence[Entity]) -> "ImpostorCache":
        living, newest = {_owner(entity) for entity in alive}, dict[tuple[int, bool], Impostor]()
        sides: dict[object, tuple[float, Impostor]] = {}
        offered = [*fresh, *self.entries]
        for impostor in offered:
            if _owner(impostor.entity) in living:
                newest.setdefault((_owner(impostor.entity), impostor.attacking), impostor)
            x, y, z = impostor.eye
            side = impostor.appearance, round(np.arctan2(x, z) / (2 * np.pi) * _SIDES) % _SIDES, round(2 * y)
            worth = impostor.pixels_per_m * (0.05 + impostor.whole) ** 2
            if side not in sides or worth > 1.25 * sides[side][0]:
                sides[side] = worth, impostor
        wanted = {*newest.values(), *(impostor for _, impostor in sides.values())}
        by_appearance: dict[Appearance, list[Impostor]] = {}
        for impostor in offered:
            if impostor in wanted:
                by_appearance.setdefault(impostor.appearance, []).append(impostor)
        # Appearances take turns at the budget, so that a crowd of one cannot strip another.
        turns = sorted(
            ((i, s) for same in by_appearance.values() for i, s in enumerate(same)), key=lambda turn: turn[0]
        )
        spent = np.cumsum([2 * impostor.texels.nbytes for _, impostor in turns])
        kept = {impostor for _, impostor in turns[: min(MAX_IMPOSTORS, max(1, int((spent <= MAX_BYTES).sum())))]}
        impostors = ImpostorCache(
            [impostor for same in by_appearance.values() for impostor in same if impostor in kept]
        )
        _ = impostors.packed  # Here, and not on the thread that answers frames.
        return impostors

    @cached_property
    def packed(self) -> PackedImpostors:
        entries, ranges = self.entries, dict[Appearance, tuple[int, int]]()
        for i, impostor in enumerate(entries):
            ranges[impostor.appearance] = ranges.get(impostor.appearance, (i,))[0], i + 1
        starts = np.cumsum([0, *(impostor.depth_m.size for impostor in entries)])
        places = [(start, *s.depth_m.shape[::-1]) for start, s in zip(starts, entries, strict=False)]
        # A blank impostor comes last, so that a choice of -1 is a row like any other.
        return PackedImpostors(
            np.concatenate([*(s.texels.reshape(-1, 4) for s in entries), np.zeros((1, 4), np.uint8)]),
            np.concatenate([*(s.depth_m.ravel() for s in entries), np.zeros(1, np.float32)]),
            np.array([*places, (0, 0, 0)], np.int64),
            np.array([*(s.pixel_from_local for s in entries), np.eye(4)]),
            np.array([*(s.entity.size_m for s in entries), (1, 1, 1)], np.float64) / 2,
            np.array([*(s.eye for s in entries), (0, 0, 1)], np.float64),
            np.array([s.pixels_per_m for s in entries], np.float64),
            np.array([s.whole for s in entries], np.float64),
            np.array([_owner(s.entity) for s in entries], np.int64),
            ranges,
        )

    def choose(self, entities: Sequence[Entity], eyes: Array, pixels_per_m: Array, attackers: Collection[int]) -> Array:
        """For each entity, its best impostors in order: twice the number, plus 1 to mirror it, or -1 for no more.

        An attacker keeps its ordinary paint until the attack has been painted.
        """
        chosen = self._best(entities, eyes, pixels_per_m, attacking=False)
        if attackers and (rows := [n for n, entity in enumerate(entities) if entity.id in attackers]):
            posed = self._best([entities[n] for n in rows], eyes[rows], pixels_per_m[rows], attacking=True)
            chosen[rows] = np.where(posed[:, :1] >= 0, posed, chosen[rows])
        return chosen

    def _best(self, entities: Sequence[Entity], eyes: Array, pixels_per_m: Array, *, attacking: bool) -> Array:
        packed = self.packed
        wanted = [(*packed.ranges.get(appearance_of(e, attacking=attacking), (0, 0)), _owner(e)) for e in entities]
        chosen = np.full((len(entities), CHOICES), -1, np.int64)
        _choose(
            np.array(wanted, np.int64),
            eyes,
            pixels_per_m,
            packed.eyes,
            packed.pixels_per_m,
            packed.whole,
            packed.owners,
            chosen,
        )
        return chosen


@brief
def _choose(
    wanted: Array,
    eyes: Array,
    scales: Array,
    sides: Array,
    pixels_per_m: Array,
    whole: Array,
    owners: Array,
    out: Array,
) -> None:
    """Costs are in radians of error in the side that is seen."""
    for n in range(len(wanted)):
        costs, first_own = np.full(CHOICES, np.inf), True
        first, last, owner = wanted[n]
        for s in range(first, last):
            own, enlarged = owners[s] == owner, np.log(scales[n] / pixels_per_m[s])
            if enlarged > _MAX_ENLARGED:
                continue
            base = max(0.7 * enlarged, -0.2 * enlarged) + 1.5 * (1 - whole[s])
            base += 0.35 if not own else 0.0 if first_own else 0.2
            first_own &= not own
            for mirrored in range(2):
                facing = (1 - 2 * mirrored) * eyes[n, 0] * sides[s, 0] + eyes[n, 1] * sides[s, 1]
                facing += eyes[n, 2] * sides[s, 2]
                cost, choice = base + np.sqrt(max(0.0, 2 - 2 * facing)) + 0.25 * mirrored, 2 * s + mirrored
                for k in range(CHOICES):
                    if cost < costs[k]:
                        cost, costs[k], choice, out[n, k] = costs[k], cost, out[n, k], choice
