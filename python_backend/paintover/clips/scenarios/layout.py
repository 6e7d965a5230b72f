"""Fits a scenario to a level: the routes, each formation's place on them, and what the camera follows."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from paintover.clips.scenarios import formations, routes
from paintover.clips.scenarios.nav_grid import NavGrid
from paintover.clips.scenarios.routes import Route
from paintover.clips.scenarios.schedule import peak_of
from paintover.clips.scenarios.site import SurveyedLevel
from paintover.clips.scenarios.spec import Group, Place, Scenario
from paintover.clips.scenarios.starts import start_of
from paintover.clips.scenarios.variation import stream
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.core.text_files import choices

_MARKER_REACH_M = 4.0


def spacing_of(group: Group) -> tuple[float, float]:
    """From one member's centre to the next, sideways and lengthways."""
    width, _, depth = group.size
    return width + (group.gap_m or 0.5), depth + (group.gap_m or 0.45 * depth + 0.5)


@dataclass(frozen=True, eq=False)
class MovingFormation:
    """A formation on a route. Its front starts at `start_m` and halts at `stop_m`."""

    group: Group
    route: Route
    most: int
    abreast: int
    speed_m_s: float
    start_m: float = 0.0
    stop_m: float = np.inf

    def _offsets(self, slot: int) -> tuple[float, float]:
        side, back = formations.place(self.group.formation or "scatter", slot, self.most, self.abreast)
        across, along = spacing_of(self.group)
        return side * across, back * along

    @cached_property
    def length_m(self) -> float:
        return max(self._offsets(slot)[1] for slot in range(self.most))

    def front_m(self, time_s: float) -> float:
        return min(self.start_m + self.speed_m_s * time_s, self.stop_m)

    def pose(self, slot: int, time_s: float) -> tuple[Array, float, bool]:
        """A member's place, its heading, and whether there is a floor under it."""
        side, back = self._offsets(slot)
        along = self.front_m(time_s) - back
        if self.group.kind == "vehicle" and self.most > 1:
            # Each lane surges as one, so that lanes overtake each other and no car runs into the one ahead.
            lane, driven_s = (
                round(side / spacing_of(self.group)[0] + 0.25),
                self.front_m(time_s) / max(self.speed_m_s, 0.1),
            )
            along += 0.15 * self.speed_m_s * np.sin(1.1 * driven_s + 2.4 * lane)
        heading, room = self.route.heading(along), max(self.route.room_m(along) - self.group.size[0] / 2, 0)
        aside = np.clip(side, -room, room) * np.array((np.cos(heading), 0, -np.sin(heading)))
        return self.route.at(along) + aside, heading, self.route.is_grounded(along)


class ScenarioLayout:
    """`moving_formations` has the groups that follow a path, by name. The rest gather around the node `centre`."""

    def __init__(self, scenario: Scenario, site: SurveyedLevel, clip: int) -> None:
        self.scenario, self._site, self._rng = scenario, site, stream(scenario.seed, clip, "staging")
        self._keys = {g.name: f"group[{n}]" for n, g in enumerate(scenario.group, 1)}
        places, splines = self._landmarks()
        start = start_of(site.scene, clip) if site.scene and not places else None
        self.ground = _ground_of(site, places if start is None else (tuple(start.tolist()),), splines)
        if start is not None:
            self.centre = routes.room_near(self.ground, self.ground.nearest(start)[0])
        elif isinstance(scenario.focus, tuple):
            self.centre = self._node("focus", scenario.focus)
        elif places:
            self.centre = self.ground.nearest(_point_of(site, places[0]))[0]
        elif splines:
            self.centre = self.ground.nearest(site.splines[splines[0]].points[0])[0]
        else:
            self.centre = routes.open_place(self.ground, self._rng)
        self.moving_formations = {formation.group.name: formation for formation in self._moving_formations()}
        self.posts = {g.name: self._node(f"{self._key(g)}.at", g.at) for g in scenario.cast if g.at}
        self.lead = self._lead()

    def _key(self, group: Group) -> str:
        return self._keys.get(group.name, "player")

    def _landmarks(self) -> tuple[tuple[Place, ...], tuple[str, ...]]:
        site, focus, cast = self._site, self.scenario.focus, self.scenario.cast
        places, splines, groups = list[Place](), [], [group.name for group in cast]
        if focus and focus not in groups:
            self._check_place("focus", "marker or group" if groups else "marker", focus, {*site.markers, *groups})
            places.append(focus)
        for group in cast:
            for key, place in [("at", group.at), *(("via", stop) for stop in group.via or ())]:
                if place:
                    self._check_place(f"{self._key(group)}.{key}", "marker", place, site.markers)
                    places.append(place)
            if group.path:
                self._require(f"{self._key(group)}.path", "spline", group.path, site.splines)
                splines.append(group.path)
        return tuple(places), tuple(splines)

    def _check_place(self, key: str, what: str, place: Place, known: Collection[str]) -> None:
        if isinstance(place, str):
            self._require(key, what, place, known)
        elif np.abs(np.clip(place, *self._site.bounds) - place).max() > _MARKER_REACH_M:
            low, high = self._site.bounds.round(1).tolist()
            raise PaintoverError(
                f"{key} is {_written(place)}, and the level {self._site.level} lies between {low} and {high}. "
                "Give x, y and z in metres, with y up."
            )

    def _require(self, key: str, what: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            remedy = choices(name, known) if known else f"It has no {what}s: add one to it, or remove the key."
            raise PaintoverError(f"{key} is {name!r}, which is not a {what} of the level {self._site.level}. {remedy}")

    def _node(self, key: str, place: Place) -> int:
        node, distance = self.ground.nearest(_point_of(self._site, place))
        if distance > _MARKER_REACH_M:
            raise PaintoverError(f"{key} is {_written(place)}, which is {distance:.0f} m from any floor. Move it.")
        return node

    def _route(self, group: Group) -> Route:
        width = 2 * group.size[0] + 2
        if group.path:
            line = self._site.splines[group.path]
            return Route(line.points, line.closed, self.ground, 0.5)
        if not group.via:
            return routes.circuit(self.ground, self.centre, width, self._rng)
        key = f"{self._key(group)}.via"
        stops = [self._node(key, marker) for marker in group.via]
        for marker, stop in zip(group.via, stops, strict=True):
            if self.ground.region[stop] != self.ground.region[stops[0]]:
                raise PaintoverError(
                    f"{key}: one cannot walk from {_written(group.via[0])} to {_written(marker)}. Move one."
                )
        return routes.through(self.ground, stops, width)

    def _moving_formations(self) -> Iterator[MovingFormation]:
        """Groups that share a route line up on it in the file's order, each ahead of the last."""
        trains: dict[object, list[Group]] = {}
        for group in self.scenario.cast:
            if group.movement == "path":
                named = group.path or tuple(group.via or ())
                trains.setdefault(named or next(iter(trains), ()), []).append(group)
        for train in trains.values():
            route, along, placed = self._route(train[0]), 2.0, []
            room = np.median([route.room_m(at) for at in np.linspace(0, min(route.length_m, 40), 16)])
            for group in train:
                across, lengthways = spacing_of(group)
                speed = train[0].speed if group.speed_m_s is None else group.speed
                formation = MovingFormation(
                    group, route, peak_of(self.scenario, group), max(1, int(2 * room / across)), speed
                )
                along += formation.length_m + lengthways / 2
                placed.append(replace(formation, start_m=along))
                along += lengthways / 2 + (
                    2.5 if group.name == "player" and self.scenario.camera == "first_person" else 0.3
                )
            spare = np.inf if route.closed else max(route.length_m - placed[-1].start_m, 0)
            yield from (replace(formation, stop_m=formation.start_m + spare) for formation in placed)

    def _lead(self) -> MovingFormation | None:
        """The formation that the camera follows, if any."""
        focus = self.scenario.focus
        if self.scenario.camera == "first_person" or not focus:
            return next(iter(self.moving_formations.values()), None)
        if not isinstance(focus, str):
            return None
        if focus in self.posts:
            self.centre = self.posts[focus]
        return self.moving_formations.get(focus)

    def focus(self, time_s: float, ahead_m: float = 0.0) -> Array:
        """The point on the floor that the camera looks at."""
        if self.lead is None:
            return np.asarray(self.ground.points[self.centre])
        return self.lead.route.at(self.lead.front_m(time_s) - self.lead.length_m / 2 + ahead_m)


def _written(place: Place) -> str:
    return repr(place if isinstance(place, str) else list(place))


def _point_of(site: SurveyedLevel, place: Place) -> Array:
    return site.markers[place] if isinstance(place, str) else np.array(place)


@lru_cache(maxsize=1)
def _ground_of(site: SurveyedLevel, places: tuple[Place, ...], splines: tuple[str, ...]) -> NavGrid:
    return NavGrid(site, [*(_point_of(site, at) for at in places), *(site.splines[name].points for name in splines)])
