"""Compiles a scenario into the whole state of every frame. An engine only plays the result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from paintover.frame import Camera, Entity, Vec3
from paintover.proxies import Shape
from paintover.scenarios.crowd import Crowd
from paintover.scenarios.daylight import sun_direction
from paintover.scenarios.rig import Rig
from paintover.scenarios.site import Site
from paintover.scenarios.spec import Scenario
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
    """Whatever is None stays as the level has it."""

    index: int
    time_s: float
    camera: Camera | None = None
    cast: tuple[Actor, ...] = ()
    hour: float | None = None
    sun_direction: Vec3 | None = None
    weather: Weather | None = None


def timeline(scenario: Scenario, site: Site, clip: int = 0) -> Iterator[Moment]:
    """The frames of one clip, made one at a time. A name that the site lacks is refused at once."""
    staging = Staging(scenario, site, clip)
    rig = Rig(staging, stream(scenario.seed, clip, "rig"))
    crowd = Crowd(staging, rig, stream(scenario.seed, clip, "crowd"))
    bearing = stream(scenario.seed, clip, "sun").uniform(0, 2 * np.pi)
    sun = None if scenario.hour is None else sun_direction(scenario.hour, bearing)
    unseen = "player" if scenario.camera == "first_person" else None

    def moments() -> Iterator[Moment]:
        for index in range(scenario.frames):
            crowd.advance(index)
            now = index / scenario.fps
            cast = tuple(
                Actor(m.entity(now), m.group.proxy, m.group.asset, m.group.animation, now - m.born_s)
                for m in crowd.members
                if m.group.name != unseen
            )
            yield Moment(index, now, rig.at(now), cast, scenario.hour, sun, scenario.weather)

    return moments()
