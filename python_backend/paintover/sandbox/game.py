"""The sandbox as a game: a town to walk in, with its crowd, its pickups, and waves of raiders who give chase."""

from dataclasses import dataclass, replace

import numpy as np

from paintover.clips.scenarios.nav_grid import NavGrid
from paintover.core.camera import look_at
from paintover.core.frame import Array, Camera, Entity
from paintover.core.proxies import SIZES_M
from paintover.sandbox.controls import Keys, MouseLook
from paintover.sandbox.level import Level
from paintover.sandbox.level_catalog import survey_level
from paintover.sandbox.shapes import rotation
from paintover.sandbox.simulation import Simulation, perspective
from paintover.sandbox.stage import Shot

WAVE_SIZE = 8
WAVE_COLORS = ("red", "purple", "orange", "magenta", "cyan", "yellow")

_WALK_M_S, _RUN_M_S, _CHASE_M_S, _TURN_RAD_S = 3.0, 6.0, 2.0, 1.8
_SIZE_M, _RADIUS_M = SIZES_M["character"], 0.4
_ARM_M, _EYE_M, _FOV_DEG = 5.5, 1.65, 75.0
_CHASE_REACH_M, _KEPT_APART_M, _RESPAWN_S = 40.0, 1.4, 10.0


def _ahead(yaw: float) -> Array:
    return np.array((np.sin(yaw), 0.0, np.cos(yaw)))


@dataclass
class _Walker:
    """`at` is between its feet, on or near the floor's `node`."""

    id: int
    color: str
    group: str
    node: int
    at: Array
    yaw: float
    travelled_m: float = 0.0
    moving: bool = False

    def walk(self, ground: NavGrid, step: Array, elapsed_s: float, push: Array, radius_m: float) -> None:
        before = self.at
        self.node, self.at = ground.slide(self.node, before, before + step + push, radius_m)
        self.at[1] += (ground.points[self.node, 1] - self.at[1]) * min(1.0, 12 * elapsed_s)
        self.moving = bool(step.any())
        if self.moving:
            self.travelled_m += float(np.linalg.norm((self.at - before)[::2]))
            self.face(step, elapsed_s)

    def face(self, way: Array, elapsed_s: float) -> None:
        turn = (np.arctan2(way[0], way[2]) - self.yaw + np.pi) % (2 * np.pi) - np.pi
        self.yaw += float(turn) * min(1.0, 10 * elapsed_s)

    def entity(self) -> Entity:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = rotation(self.yaw), np.add(self.at, (0, _SIZE_M[1] / 2, 0))
        walked = self.travelled_m if self.moving else 0.0
        return Entity(self.id, "character", self.color, pose, _SIZE_M, group=self.group, travelled_m=walked)


class Game:
    """The player starts on the first footpath. Walls, drops, walkers and cars all stand in the way."""

    def __init__(self, level: Level, seed: int) -> None:
        self.level, self._ground = level, NavGrid(survey_level(level))
        self._crowd, self._rng = Simulation(level, seed, walkers_per_route=3), np.random.default_rng([seed, 4])
        del self._crowd.actors[0]  # The tour's player.
        path = level.footpaths[0]
        straights = np.diff(path, axis=0)
        longest = int(np.linalg.norm(straights, axis=1).argmax())
        self._yaw, self._pitch = float(np.arctan2(straights[longest, 0], straights[longest, 2])), 0.19
        node = self._ground.nearest(path[longest])[0]
        self._player = _Walker(1, "blue", "player", node, self._ground.points[node].copy(), self._yaw)
        self._waves: list[list[_Walker]] = []
        self._next_id, self._arm_m, self._time_s = len(self._crowd.actors) + 2, _ARM_M, 0.0
        self._others = self._crowd.entities(0.0)
        self._taken_at: dict[int, list[float]] = {}
        self._path_from, self._path_m = node, self._ground.distances(node, _CHASE_REACH_M)
        self.first_person = False

    @property
    def position(self) -> Array:
        return self._player.at.copy()

    def mouse_look(self, mouse_look: MouseLook) -> None:
        self._yaw -= mouse_look.right
        self._pitch = float(np.clip(self._pitch + mouse_look.down, -0.6, 1.2))

    def spawn_wave(self) -> None:
        """In front of the player and in plain sight, as far as there is room. Beyond six, the oldest makes way."""
        self._waves = self._waves[1 - len(WAVE_COLORS) :]
        color = next(color for color in WAVE_COLORS if all(wave[0].color != color for wave in self._waves))
        ground, path_m = self._ground, self._ground.distances(self._player.node, 16.0)
        nodes = np.flatnonzero(np.isfinite(path_m))
        apart = ground.points[nodes] - self._player.at
        facing = apart @ _ahead(self._yaw) / (np.linalg.norm(apart, axis=1) + 1e-6)
        seen = ground.voxels.sight(np.add(ground.points[nodes], (0, 1, 0)), self._eye()) == 1
        score = 1.5 * (facing > 0.87) + 1.5 * seen + (path_m[nodes] > 7) + (ground.clearance_m[nodes] > _RADIUS_M)
        score += self._rng.uniform(0, 0.5, len(nodes))
        wave = []
        for number in range(self._next_id, self._next_id + WAVE_SIZE):
            at = ground.points[node := int(nodes[score.argmax()])]
            score -= 6 * (np.linalg.norm(ground.points[nodes] - at, axis=1) < _KEPT_APART_M)
            wave.append(_Walker(number, color, f"{color} raiders", node, at.copy(), self._yaw + np.pi))
        self._waves.append(wave)
        self._next_id += WAVE_SIZE

    def remove_wave(self) -> None:
        self._waves = self._waves[:-1]

    def advance(self, keys: Keys, elapsed_s: float) -> None:
        self._time_s += elapsed_s
        self._yaw -= keys.turn * _TURN_RAD_S * elapsed_s
        self._others = [e for e in map(self._unless_taken, self._crowd.entities(self._time_s)) if e]
        raiders = [raider for wave in self._waves for raider in wave]
        way = keys.forward * _ahead(self._yaw) + keys.right * _ahead(self._yaw - np.pi / 2)
        step = way / max(1.0, float(np.linalg.norm(way))) * (_RUN_M_S if keys.run else _WALK_M_S) * elapsed_s
        self._player.walk(self._ground, step, elapsed_s, self._push(self._player.at + step), _RADIUS_M)
        if raiders:
            self._chase(raiders, elapsed_s)
        pivot = self._eye()
        free_m = _ARM_M * float(self._ground.voxels.sight(pivot, pivot + _ARM_M * self._arm())[0])
        self._arm_m = min(max(free_m - 0.3, 0.0), self._arm_m + 4 * elapsed_s)

    def shot(self, index: int, size: tuple[int, int]) -> Shot:
        # A camera that a wall has pushed into the player would see only the inside of the capsule.
        player = [] if self.first_person or self._arm_m < 0.8 else [self._player]
        walkers = [*player, *(raider for wave in self._waves for raider in wave)]
        return Shot(self._camera(size), size, [*(w.entity() for w in walkers), *self._others], index, self._time_s)

    def _eye(self) -> Array:
        return np.asarray(np.add(self._player.at, (0, _EYE_M, 0)))

    def _view_direction(self) -> Array:
        return np.asarray(np.cos(self._pitch) * _ahead(self._yaw) - (0, np.sin(self._pitch), 0))

    def _arm(self) -> Array:
        """A little above the line of sight, so that the player does not hide what is ahead."""
        return np.asarray((0, 0.08, 0) - self._view_direction())

    def _camera(self, size: tuple[int, int]) -> Camera:
        eye = self._eye() if self.first_person else self._eye() + self._arm() * self._arm_m
        return perspective(size, _FOV_DEG, look_at(eye, eye + self._view_direction()))

    def _unless_taken(self, entity: Entity) -> Entity | None:
        if entity.kind != "pickup":
            return entity
        taken = self._taken_at.setdefault(entity.id, [])
        if taken and self._time_s - taken[-1] < _RESPAWN_S:
            return None
        if np.linalg.norm(entity.world_from_entity[:3, 3] - (0, 0.8, 0) - self._player.at) < 0.8:
            taken.append(self._time_s)
            return None
        return replace(entity, generation=len(taken))

    def _push(self, at: Array) -> Array:
        """The shortest way out of whichever walker or car is at this place."""
        for entity in self._others:
            turn, centre = entity.world_from_entity[:3, :3], entity.world_from_entity[:3, 3]
            if entity.kind == "pickup" or abs(at[0] - centre[0]) + abs(at[2] - centre[2]) > 4:
                continue
            local = (at - centre) @ turn
            overlap = np.array(entity.size_m) / 2 + _RADIUS_M - np.abs(local)
            if (overlap > 0).all():
                axis = 0 if overlap[0] < overlap[2] else 2
                return np.asarray(turn[:, axis] * np.copysign(overlap[axis], local[axis]))
        return np.zeros(3)

    def _chase(self, raiders: list[_Walker], elapsed_s: float) -> None:
        ground, player = self._ground, self._player
        if np.linalg.norm(ground.points[self._path_from] - player.at) > 1.5:
            self._path_from, self._path_m = player.node, ground.distances(player.node, _CHASE_REACH_M)
        places = np.array([walker.at for walker in (*raiders, player)]) * (1, 0, 1)
        apart = places[:, None] - places
        gaps_m = np.linalg.norm(apart, axis=2, keepdims=True)
        pushes = (apart / (gaps_m + 1e-6) * np.maximum(_KEPT_APART_M - gaps_m, 0)).sum(axis=1) * min(0.5, 4 * elapsed_s)
        for raider, push, gap_m in zip(raiders, pushes, gaps_m[:, -1, 0], strict=False):
            way = self._chase_direction(raider) if gap_m > 3.5 else np.zeros(3)
            raider.walk(ground, way * _CHASE_M_S * elapsed_s, elapsed_s, push, 0.0)  # The shortest way hugs corners.
            if not raider.moving:
                raider.face(player.at - raider.at, elapsed_s)

    def _chase_direction(self, raider: _Walker) -> Array:
        """Towards a place a few cells along the shortest way to the player; zero if there is none."""
        node = raider.node
        for _ in range(4):
            options = [node, *(int(other) for other in self._ground.beside[node] if other >= 0)]
            node = min(options, key=self._path_m.__getitem__)
        way = (self._ground.points[node] - raider.at) * (1, 0, 1)
        return np.zeros(3) if node == raider.node else np.asarray(way / np.linalg.norm(way))
