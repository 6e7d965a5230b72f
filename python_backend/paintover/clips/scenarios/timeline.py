"""Compiles a scenario into the whole state of every frame. An engine only plays the result."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from paintover.clips.scenarios.camera_rig import CameraRig
from paintover.clips.scenarios.crowd import Crowd
from paintover.clips.scenarios.layout import ScenarioLayout
from paintover.clips.scenarios.schedule import attacks_by_frame, instructions_by_frame
from paintover.clips.scenarios.site import SurveyedLevel
from paintover.clips.scenarios.spec import Attack, Scenario
from paintover.clips.scenarios.starts import start_of
from paintover.clips.scenarios.tour_camera import TourCamera
from paintover.clips.scenarios.variation import stream
from paintover.core.frame import Camera, Entity, Vec3
from paintover.core.instructions import ATTACK, HOURS, understood
from paintover.core.proxies import Shape
from paintover.wire.recording_messages import Weather

_MIN_SUN_HEIGHT = 0.14


@dataclass(frozen=True, eq=False)
class ActorState:
    entity: Entity
    shape: Shape
    asset: str | None = None
    animation: str | None = None
    age_s: float = 0.0


@dataclass(frozen=True, eq=False)
class TickState:
    """Whatever is None stays as the level has it. `hour` and `weather` already follow the `instructions`."""

    index: int
    time_s: float
    camera: Camera | None = None
    cast: tuple[ActorState, ...] = ()
    hour: float | None = None
    sun_direction: Vec3 | None = None
    weather: Weather | None = None
    instructions: Mapping[str, str] = field(default_factory=dict)
    player_input: Mapping[str, float] = field(default_factory=dict)


def _instructed(moment: TickState, instructions: Mapping[str, str]) -> TickState:
    """The sun is left where it is, since a designer's blockout does not change with the instruction either."""
    known = understood(instructions)[0]
    hour = HOURS[known["time"]] if "time" in known else moment.hour
    weather = cast(Weather | None, known.get("weather", moment.weather))
    return replace(moment, hour=hour, weather=weather, instructions=instructions)


def _attacking(moment: TickState, attack: Attack, since_s: float) -> TickState:
    def posed(actor: ActorState) -> ActorState:
        changes = attack.animation and actor.entity.group == "player"
        return replace(actor, animation=attack.animation, age_s=since_s) if changes else actor

    return replace(moment, cast=tuple(map(posed, moment.cast)), player_input={ATTACK: 1.0})


def _staged(scenario: Scenario, site: SurveyedLevel, clip: int) -> tuple[Callable[[float], Camera], Crowd | None]:
    is_tour = scenario.camera == "tour"
    if is_tour and site.scene and not (scenario.cast or scenario.focus):  # No floors need to be mapped.
        return TourCamera(scenario, site, start_of(site.scene, clip), clip).at, None
    layout = ScenarioLayout(scenario, site, clip)
    tour = TourCamera(scenario, site, layout.ground.points[layout.centre], clip) if is_tour else None
    rig = CameraRig(layout, stream(scenario.seed, clip, "rig"), tour)
    return rig.at, Crowd(layout, rig, stream(scenario.seed, clip, "crowd"))


def timeline(scenario: Scenario, site: SurveyedLevel, clip: int = 0) -> Iterator[TickState]:
    """The frames of one clip, made one at a time. A name that the site lacks is refused at once."""
    camera_at, crowd = _staged(scenario, site, clip)
    bearing = stream(scenario.seed, clip, "sun").uniform(0, 2 * np.pi)
    sun = None if scenario.hour is None else sun_direction(scenario.hour, bearing)
    unseen = "player" if scenario.camera == "first_person" else None
    changes, attacks = instructions_by_frame(scenario), attacks_by_frame(scenario)

    def moments() -> Iterator[TickState]:
        instructions: Mapping[str, str] = {}
        for index in range(scenario.frames):
            if crowd:
                crowd.advance(index)
            now = index / scenario.fps
            actors = tuple(
                ActorState(m.entity(now), m.group.proxy, m.group.asset, m.group.animation, now - m.born_s)
                for m in (crowd.members if crowd else ())
                if m.group.name != unseen
            )
            moment = TickState(index, now, camera_at(now), actors, scenario.hour, sun, scenario.weather)
            if index in attacks:
                attack, began = attacks[index]
                moment = _attacking(moment, attack, (index - began) / scenario.fps)
            instructions = changes.get(index, instructions)
            yield _instructed(moment, instructions)

    return moments()


def sun_direction(hour: float, bearing: float) -> Vec3:
    """The sun rises at 6 and sets at 18, and the moon does the same by night. Neither lights from below."""
    angle = (hour - 6) % 12 * math.pi / 12
    across, up, out = math.cos(angle), max(0.85 * math.sin(angle), _MIN_SUN_HEIGHT), 0.53 * math.sin(angle)
    x, z = across * math.cos(bearing) + out * math.sin(bearing), out * math.cos(bearing) - across * math.sin(bearing)
    length = math.hypot(x, up, z)
    return x / length, up / length, z / length
