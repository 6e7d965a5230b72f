"""Turns each tick of a scenario's timeline into a shot to draw."""

from collections.abc import Iterator

from paintover.clips.scenarios.timeline import ActorState, TickState
from paintover.core.instructions import ATTACK
from paintover.sandbox.atmosphere import Atmosphere
from paintover.sandbox.entity_models import ANIMATIONS, ASSETS, Appearance
from paintover.sandbox.stage import Shot


def _appearance(actor: ActorState, moment: TickState) -> Appearance:
    attacking = actor.entity.group == "player" and bool(moment.player_input.get(ATTACK))
    return Appearance(actor.shape, actor.asset if actor.asset in ASSETS else None, actor.animation == "idle", attacking)


def shot_of(moment: TickState, size: tuple[int, int]) -> Shot:
    assert moment.camera is not None
    appearances = {actor.entity.id: _appearance(actor, moment) for actor in moment.cast}
    entities = [actor.entity for actor in moment.cast]
    atmosphere = Atmosphere(moment.hour, moment.weather or "clear")
    return Shot(moment.camera, size, entities, moment.index, moment.time_s, appearances, atmosphere)


def substitution_notices(moment: TickState) -> Iterator[str]:
    """A notice for each name that the sandbox lacks. A scenario written for an engine can still be tried here."""
    for what, known in (("asset", ASSETS), ("animation", ANIMATIONS)):
        for name in sorted({getattr(actor, what) for actor in moment.cast} - {None, *known}):
            yield f"The sandbox has no {what} {name[:200]!r}, so it shows its own. It has {', '.join(known)}."
