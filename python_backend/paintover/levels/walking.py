"""A first-person body that walks, climbs, falls and flies through a level."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.levels import body
from paintover.levels.collision import UP, collider_of
from paintover.levels.scene import Scene
from paintover.levels.spawn import start_pose
from paintover.levels.standing import around_body, fitted, floor_near, headings, is_buried, pose_of, yaw_of

WALK_M_S = 4.0
FLY_M_S = 8.0
_RUN_FACTOR = 2.0
_GRAVITY_M_S2 = 18.0
_JUMP_M_S = 6.0
_FASTEST_FALL_M_S = 40.0
# In one tick a body runs a third of its radius, and falls less than a step, so it passes through nothing.
_TICK_S = 1 / 80
_LONGEST_STEP_S = 1.0
_MARGIN_M = 0.3
_EYE_SETTLING_S = 0.08
_STEEPEST_PITCH = math.radians(89)
_LOST_BELOW_M = 10.0


@dataclass(frozen=True)
class Movement:
    """`forward`, `right` and `up` are from -1 to 1, and `up` is for flying. Turns are radians, for the whole step."""

    forward: float = 0.0
    right: float = 0.0
    up: float = 0.0
    turn_right: float = 0.0
    look_up: float = 0.0
    jump: bool = False
    run: bool = False


class Walker:
    """The same steps give the same poses. It walks through doors, and with `flying` set, through everything."""

    def __init__(self, scene: Scene, start: Array | None = None) -> None:
        self._scene, self._collider = scene, collider_of(scene)
        self._given_start = start
        self.restart()

    @property
    def eye(self) -> Array:
        return np.asarray(self.feet + UP * (body.EYE_M + self._eye_lag_m))

    @property
    def pose(self) -> Array:
        """The `world_from_camera` of its eye."""
        return pose_of(self.eye, self.yaw, self.pitch)

    def restart(self) -> None:
        self.place(start_pose(self._scene) if self._given_start is None else self._given_start)

    def place(self, world_from_camera: Array) -> None:
        """Goes to a view. It flies there unless the view is that of someone standing, and so keeps it exactly."""
        self.feet: Array = world_from_camera[:3, 3] - UP * body.EYE_M
        self.yaw = yaw_of(world_from_camera)
        self.pitch = float(
            np.clip(np.arcsin(np.clip(world_from_camera[1, 2], -1, 1)), -_STEEPEST_PITCH, _STEEPEST_PITCH)
        )
        self._rising_m_s = self._eye_lag_m = 0.0
        floor, _ = body.floor_and_ceiling(around_body(self._collider, self.feet, 0.0), 0.0, 0.0, 0.0)
        self.on_ground = abs(floor) <= body.STEP_M
        self.flying = self._was_flying = not self.on_ground

    def reload(self, scene: Scene) -> None:
        """Stays where it is in the changed level, or as near as it can if something was built on that spot."""
        was_buried = is_buried(self._collider, self.feet)
        self._scene, self._collider = scene, collider_of(scene)
        if not self.flying:
            self._get_clear(believe_faces=not was_buried)

    def step(self, seconds: float, movement: Movement) -> Array:
        """Moves on, and returns `pose`. A stall of over a second counts as one second."""
        if not (seconds >= 0 and all(map(math.isfinite, astuple(movement)))):
            raise PaintoverError(
                f"Cannot walk for {seconds} s with {movement}. Give finite numbers, and a time from 0."
            )
        if self._was_flying and not self.flying:
            self._get_clear(believe_faces=True)
        self._was_flying = self.flying
        self.yaw = math.remainder(self.yaw - movement.turn_right, math.tau)
        self.pitch = min(max(self.pitch + movement.look_up, -_STEEPEST_PITCH), _STEEPEST_PITCH)
        seconds = min(seconds, _LONGEST_STEP_S)
        if self.flying:
            self.feet = self.feet + self._velocity(movement) * seconds
            self._rising_m_s, self.on_ground = 0.0, False
            return self.pose
        if movement.jump and self.on_ground:
            self._rising_m_s, self.on_ground = _JUMP_M_S, False
        ticks, velocity = math.ceil(seconds / _TICK_S), self._velocity(movement)
        for _ in range(ticks):
            self._slide(velocity * (seconds / ticks))
            self._fall(seconds / ticks)
        if self.feet[1] < self._scene.bounds[0, 1] - _LOST_BELOW_M:
            self.restart()
        return self.pose

    def _velocity(self, movement: Movement) -> Array:
        forward = self.pose[:3, 2] if self.flying else headings(self.yaw)
        wish = forward * movement.forward + headings(self.yaw - math.pi / 2) * movement.right
        wish += UP * movement.up * self.flying
        speed = (FLY_M_S if self.flying else WALK_M_S) * (_RUN_FACTOR if movement.run else 1)
        return np.asarray(wish * speed / max(math.hypot(*wish), 1.0))

    def _get_clear(self, *, believe_faces: bool) -> None:
        if fitted(self._collider, self.feet) is None or (believe_faces and is_buried(self._collider, self.feet)):
            place = floor_near(self._collider, self.feet)
            self.feet = self.feet if place is None else place

    def _slide(self, move: Array) -> None:
        """Sweeps the body sideways, along whatever it meets."""
        triangles = around_body(self._collider, self.feet + move, _MARGIN_M)
        x, z, clear = body.push_out(triangles, 0.0)
        floor, _ = body.floor_and_ceiling(triangles, x, 0.0, z)
        if clear and floor > 0:
            # What it steps onto may lift its head into something.
            more_x, more_z, clear = body.push_out(triangles - (x, 0, z), floor)
            x, z = x + more_x, z + more_z
        if clear and math.hypot(x, z) <= body.RADIUS_M:
            self.feet = self.feet + move + (x, 0, z)
        elif fitted(self._collider, self.feet) is None:
            # It was put where it does not fit, and has to be able to leave.
            self.feet = self.feet + move

    def _fall(self, seconds: float) -> None:
        triangles = around_body(self._collider, self.feet, _MARGIN_M)
        floor, ceiling = body.floor_and_ceiling(triangles, 0.0, 0.0, 0.0)
        rise = (self._rising_m_s - _GRAVITY_M_S2 * seconds / 2) * seconds
        self._rising_m_s = max(self._rising_m_s - _GRAVITY_M_S2 * seconds, -_FASTEST_FALL_M_S)
        if rise > 0 and rise > ceiling - body.HEIGHT_M - 0.001:
            rise, self._rising_m_s = max(ceiling - body.HEIGHT_M - 0.001, 0.0), 0.0
        lands = floor >= rise or (self.on_ground and floor >= -body.STEP_M)
        x, z, clear = body.push_out(triangles, floor if lands else rise)
        if lands and not clear and floor < 0:
            lands = False
            x, z, clear = body.push_out(triangles, rise)
        if lands:
            self._eye_lag_m -= floor if self.on_ground or floor > 0 else 0.0
            rise = floor
        if clear:
            self.feet = self.feet + np.array([x, rise, z])
        elif lands:
            self.feet = self.feet + UP * rise
        # Wedged between two steep slopes, it can at least jump.
        self.on_ground = (lands or not clear) and self._rising_m_s <= 0
        if self.on_ground or not clear:
            self._rising_m_s = 0.0
        headroom = max(ceiling - rise - body.HEIGHT_M, 0.0)
        self._eye_lag_m = min(max(self._eye_lag_m * math.exp(-seconds / _EYE_SETTLING_S), -body.STEP_M), headroom)
