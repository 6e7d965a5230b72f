"""Actors on routes, and cameras that watch them. Every state is a pure function of the time."""

from dataclasses import dataclass

import numpy as np

from paintover.core.camera import look_at
from paintover.core.frame import PROXY_COLORS, Array, Camera, Entity
from paintover.core.proxies import SIZES_M
from paintover.sandbox.level import Level
from paintover.sandbox.shapes import rotation


class Circuit:
    """A closed line, measured in metres along it."""

    def __init__(self, points: Array) -> None:
        self._points = np.concatenate([points, points[:1]])
        self._marks = np.concatenate([[0], np.linalg.norm(np.diff(self._points, axis=0), axis=1).cumsum()])
        self.length_m = float(self._marks[-1])

    def at(self, distance_m: float) -> Array:
        return np.array([np.interp(distance_m % self.length_m, self._marks, axis) for axis in self._points.T])


@dataclass(frozen=True)
class RouteFollower:
    id: int
    kind: str
    color: str
    route: Circuit
    start_m: float
    speed_m_s: float
    offset_m: float = 0.0

    def at(self, time_s: float) -> Entity:
        along = self.start_m + self.speed_m_s * time_s
        ahead = (self.route.at(along + 0.8) - self.route.at(along - 0.8)) * (-1 if self.speed_m_s < 0 else 1)
        size, pose = SIZES_M[self.kind], np.eye(4)
        pose[:3, :3] = rotation(np.arctan2(ahead[0], ahead[2]))
        pose[:3, 3] = self.route.at(along) + pose[:3, :3] @ (self.offset_m, size[1] / 2, 0)
        if self.kind == "pickup":
            pose[:3, :3] = rotation(time_s * 1.5 + self.start_m)
            pose[1, 3] += 0.5
        walked = abs(self.speed_m_s) * time_s + self.start_m if self.speed_m_s else 0.0
        return Entity(
            self.id, self.kind, self.color, pose, size, group=f"{self.color} {self.kind}s", travelled_m=walked
        )


class Simulation:
    """A level and its seeded crowd. Actor 0 is the blue player."""

    def __init__(self, level: Level, seed: int, walkers_per_route: int = 5) -> None:
        rng = np.random.default_rng([seed, 3])
        self.level = level
        self.actors: list[RouteFollower] = []
        others = [name for name in PROXY_COLORS if name != "blue"]

        def spawn(kind: str, route: Circuit, speed: float, offset: float) -> None:
            color = str(rng.choice(others)) if self.actors else "blue"
            start = rng.uniform(0, route.length_m)
            self.actors.append(RouteFollower(len(self.actors) + 1, kind, color, route, start, speed, offset))

        for route in map(Circuit, level.footpaths):
            for _ in range(walkers_per_route):
                speed = rng.choice((-1, 1, 0), p=(0.42, 0.42, 0.16)) * rng.uniform(1.0, 2.0) if self.actors else 2.2
                spawn("character", route, speed, 0.42 * np.sign(speed) if speed else 1.0)
            spawn("pickup", route, 0.0, -0.45)
        for route in map(Circuit, level.roads):
            spawn("vehicle", route, rng.uniform(3, 6), 0.0)

    def entities(self, time_s: float) -> list[Entity]:
        return [actor.at(time_s) for actor in self.actors]

    def tour(self, time_s: float, size: tuple[int, int]) -> Camera:
        """A camera that follows the player along the street, and now and then cranes up over it."""
        player = self.actors[0]
        along = player.start_m + player.speed_m_s * time_s
        crane = (0.5 - 0.5 * np.cos(time_s * 2 * np.pi / 18)) ** 2
        behind = np.mean([player.route.at(along - 4.6 - 3 * crane + d) for d in (-2, -1, 0, 1, 2)], axis=0)
        focus = np.mean([player.route.at(along + d) for d in (-1, 1, 3)], axis=0)
        eye = behind * (1.16 + 0.1 * crane) + (0, 2.3 + 6.5 * crane, 0)
        return perspective(size, 72.0, look_at(eye, np.add(focus, (0, 1.6, 0))))


def perspective(size: tuple[int, int], horizontal_fov_deg: float, world_from_camera: Array) -> Camera:
    focal = size[0] / 2 / float(np.tan(np.radians(horizontal_fov_deg) / 2))
    return Camera(focal, focal, size[0] / 2, size[1] / 2, world_from_camera)
