"""Compiles a scenario into the whole state of every frame. An engine only plays the result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from paintover.direction import ATTACK, HOURS, understood
from paintover.frame import Camera, Entity, Vec3
from paintover.proxies import Shape
from paintover.scenarios.crowd import Crowd
from paintover.scenarios.cues import attacks_by_frame, instructions_by_frame
from paintover.scenarios.daylight import sun_direction
from paintover.scenarios.rig import Rig
from paintover.scenarios.site import Site
from paintover.scenarios.spec import Attack, Scenario
from paintover.scenarios.staging import Staging
from paintover.scenarios.variation import stream
from paintover.wire.directing import Weather


@dataclass(frozen=True, eq=False)
class Actor:
    entity: Entity
    shape: Shape
    asset: str | None = None
    animation: str | None = None
    age_s: float = 0.0


@dataclass(frozen=True, eq=False)
class Moment:
    """Whatever is None stays as the level has it. `hour` and `weather` already follow the `instructions`."""

    index: int
    time_s: float
    camera: Camera | None = None
    cast: tuple[Actor, ...] = ()
    hour: float | None = None
    sun_direction: Vec3 | None = None
    weather: Weather | None = None
    instructions: Mapping[str, str] = field(default_factory=dict)
    player_input: Mapping[str, float] = field(default_factory=dict)


def _instructed(moment: Moment, instructions: Mapping[str, str]) -> Moment:
    """The sun is left where it is, since a designer's blockout does not change with the instruction either."""
    known = understood(instructions)[0]
    hour = HOURS[known["time"]] if "time" in known else moment.hour
    weather = cast(Weather | None, known.get("weather", moment.weather))
    return replace(moment, hour=hour, weather=weather, instructions=instructions)


def _attacking(moment: Moment, attack: Attack, since_s: float) -> Moment:
    def posed(actor: Actor) -> Actor:
        changes = attack.animation and actor.entity.group == "player"
        return replace(actor, animation=attack.animation, age_s=since_s) if changes else actor

    return replace(moment, cast=tuple(map(posed, moment.cast)), player_input={ATTACK: 1.0})


def timeline(scenario: Scenario, site: Site, clip: int = 0) -> Iterator[Moment]:
    """The frames of one clip, made one at a time. A name that the site lacks is refused at once."""
    staging = Staging(scenario, site, clip)
    rig = Rig(staging, stream(scenario.seed, clip, "rig"))
    crowd = Crowd(staging, rig, stream(scenario.seed, clip, "crowd"))
    bearing = stream(scenario.seed, clip, "sun").uniform(0, 2 * np.pi)
    sun = None if scenario.hour is None else sun_direction(scenario.hour, bearing)
    unseen = "player" if scenario.camera == "first_person" else None
    changes, attacks = instructions_by_frame(scenario), attacks_by_frame(scenario)

    def moments() -> Iterator[Moment]:
        instructions: Mapping[str, str] = {}
        for index in range(scenario.frames):
            crowd.advance(index)
            now = index / scenario.fps
            actors = tuple(
                Actor(m.entity(now), m.group.proxy, m.group.asset, m.group.animation, now - m.born_s)
                for m in crowd.members
                if m.group.name != unseen
            )
            moment = Moment(index, now, rig.at(now), actors, scenario.hour, sun, scenario.weather)
            if index in attacks:
                attack, began = attacks[index]
                moment = _attacking(moment, attack, (index - began) / scenario.fps)
            instructions = changes.get(index, instructions)
            yield _instructed(moment, instructions)

    return moments()
