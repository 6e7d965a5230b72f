"""The cameras. Each is a function of the time alone, so that the crowd can be placed where it will be seen."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.random import Generator

from paintover.clips.scenarios.layout import ScenarioLayout
from paintover.clips.scenarios.spec import Group
from paintover.clips.scenarios.tour_camera import TOUR_FOV_DEG, TourCamera
from paintover.core.camera import look_at, project, to_camera
from paintover.core.frame import Array, Camera

# For each kind: the field of view, the pitch, and the subject's share of the picture's height.
_DEFAULTS = {
    "orbit": (55.0, 32.0, 0.13),
    "follow": (68.0, 24.0, 0.2),
    "first_person": (80.0, 4.0, 0.24),
    "top_down": (45.0, 62.0, 0.075),
    "tour": (TOUR_FOV_DEG, 0.0, 0.24),
}
_KNOT_S, _ORTHOGRAPHIC_M = 0.125, 40.0


def _extent_m(group: Group, pitch: float) -> float:
    """The longer side of a member as the camera sees it, on average over its headings."""
    width, height, depth = group.size
    across = (width + depth) / 2
    if group.proxy in ("capsule", "sphere"):
        return float(max((height - across) * np.cos(pitch) + across, across))
    return float(max(height * np.cos(pitch) + 1.27 * across * abs(np.sin(pitch)), 1.27 * across))


class CameraRig:
    """`distance_m` is how far off the first group has its apparent size, and `view_m` the picture's width there."""

    def __init__(self, layout: ScenarioLayout, rng: Generator, tour: TourCamera | None = None) -> None:
        self._tour = tour
        scenario = self._scenario = layout.scenario
        self._layout, self._kind, self._voxels = layout, scenario.camera, layout.ground.voxels
        fov, pitch, share = _DEFAULTS[self._kind]
        self._subject = scenario.cast[-len(scenario.group)] if scenario.cast else Group(name="scale")
        self._size_px = scenario.size_px or share * scenario.height
        self._focal = scenario.width / 2 / np.tan(np.radians(scenario.fov_deg or fov) / 2)
        turn = rng.choice((-9.0, 9.0)) * (self._kind == "orbit")
        self._turn = np.radians(turn if scenario.orbit_deg_s is None else scenario.orbit_deg_s)
        self._bearing, self._duration_s = rng.uniform(0, 2 * np.pi), scenario.frames / scenario.fps
        self._tilt(np.radians(pitch if scenario.pitch_deg is None else scenario.pitch_deg))
        lead = layout.lead
        # With no player to follow, a camera that can see the whole formation stands still, as a strategy game's does.
        self._tracks = bool(
            lead and (scenario.has_player or scenario.focus or lead.speed_m_s * self._duration_s > 0.5 * self.view_m)
        )
        self._free = lru_cache(maxsize=128)(self._free_share)
        self.at = lru_cache(maxsize=16)(tour.at if tour else self._at)
        if self._kind not in ("first_person", "tour"):
            self._choose_angle(rng)

    def _tilt(self, pitch: float) -> None:
        self._pitch = min(pitch, np.radians(89.9))
        self._px_per_m = self._size_px / _extent_m(self._subject, self._pitch)
        self.view_m = self._scenario.width / self._px_per_m
        self.distance_m = _ORTHOGRAPHIC_M if self._scenario.orthographic else float(self._focal / self._px_per_m)

    def interest(self, time_s: float) -> Array:
        """The point on the floor around which the action should be."""
        if self._tour:
            return self._tour.floor_ahead(time_s, min(self.distance_m, 25))
        ahead = {"first_person": 1.0, "follow": 0.4}.get(self._kind, 0) * self.distance_m
        return self._layout.focus(time_s if self._tracks else self._duration_s / 2, min(ahead, 25))

    def _arm(self, time_s: float) -> tuple[Array, Array]:
        """The point looked at, and the way from it to the eye."""
        focus, bearing = self._layout.focus, self._bearing + self._turn * time_s
        now = time_s if self._tracks else self._duration_s / 2
        pivot = np.mean([focus(now, ahead) for ahead in (-0.8, 0, 0.8)], axis=0)
        pivot[1] += max(0.6 * self._subject.size[1], 0.9)
        if self._kind == "follow" and self._layout.lead:
            behind = sum(focus(now, -reach) - focus(now, reach / 2) for reach in (2, 4, 6))
            bearing = np.arctan2(*np.asarray(behind)[::2]) + self._turn * time_s
        level = np.cos(self._pitch)
        return pivot, self.distance_m * np.array(
            (level * np.sin(bearing), np.sin(self._pitch), level * np.cos(bearing))
        )

    def _choose_angle(self, rng: Generator) -> None:
        """Turn, and rise if the scenario leaves the pitch open, to where buildings hide least of the action."""
        ground, times = self._layout.ground, np.linspace(0, self._duration_s, 7)
        floors = []
        for time_s in times:
            centre = ground.nearest(self.interest(time_s))[0]
            near = ground.around(ground.points[centre], max(0.25 * self.view_m, 1.5))
            floors.append(
                ground.points[rng.choice(near[ground.region[near] == ground.region[centre]], 24)] + (0, 0.9, 0)
            )
        base, start, scores = self._pitch, self._bearing, {}
        bearings = [0.0] if self._kind == "follow" else np.linspace(0, 2 * np.pi, 16, endpoint=False)
        rises = np.radians([0, 10, 20, 32] if self._scenario.pitch_deg is None else [0])
        for rise, bearing in product(rises, bearings):
            self._tilt(base + rise)
            self._bearing, seen = start + bearing, []
            for time_s, points in zip(times, floors, strict=True):
                pivot, arm = self._arm(time_s)
                seen.append(
                    (self._voxels.sight(points, pivot + arm) == 1).mean() + self._voxels.sight(pivot, pivot + arm)[0]
                )
            scores[rise, bearing] = round(float(np.mean(seen) + min(seen) - rise), 6)
        rise, bearing = max(scores, key=scores.__getitem__)
        self._tilt(base + rise)
        self._bearing = start + bearing

    def _free_share(self, knot: int) -> float:
        pivot, arm = self._arm(knot * _KNOT_S)
        share = float(self._voxels.sight(pivot, pivot + arm)[0])
        return 1.0 if share == 1 else max(share - 0.3 / self.distance_m, min(1.0, 1.2 / self.distance_m))

    def _reach(self, time_s: float) -> float:
        """How much of the arm is used. It draws in ahead of a wall, and ignores a post that only flits past."""
        knot, part = divmod(time_s / _KNOT_S, 1)
        brief = 8 if self._kind == "top_down" else 2
        free = np.array([self._free(int(knot) + k) for k in range(-8 - 2 * brief, 10 + 2 * brief)])
        windows = np.lib.stride_tricks.sliding_window_view
        eased = windows(windows(windows(free, 2 * brief + 1).max(axis=1), 2 * brief + 9).min(axis=1), 9).mean(axis=1)
        return float(eased[0] + part * (eased[1] - eased[0]))

    def _at(self, time_s: float) -> Camera:
        if self._kind == "first_person":
            focus, lead = self._layout.focus, self._layout.lead
            assert lead is not None
            eye = focus(time_s) + np.array((0, 0.92 * lead.group.size[1], 0))
            gaze = sum(focus(time_s, reach) - focus(time_s, -1) for reach in (2, 5, 8))
            yaw = np.arctan2(*np.asarray(gaze)[::2]) + self._turn * time_s + 0.12 * np.sin(0.9 * time_s + self._bearing)
            pivot = eye + np.array((np.sin(yaw), -np.tan(self._pitch), np.cos(yaw)))
        else:
            pivot, arm = self._arm(time_s)
            eye = pivot + arm * self._reach(time_s)
        scenario = self._scenario
        focal = float(self._px_per_m if scenario.orthographic else self._focal)
        pose = look_at(eye, pivot)
        return Camera(focal, focal, scenario.width / 2, scenario.height / 2, pose, orthographic=scenario.orthographic)

    def sees(self, points: Array, time_s: float, margin: float = 0.06) -> Array:
        """Which points are unhidden and inside the picture by `margin`, a share of its size."""
        camera = self.at(time_s)
        pose = camera.world_from_camera
        local = to_camera(camera, points)
        across = project(camera, local, 1e-3) - (camera.cx, camera.cy)
        inside = (np.abs(across) < np.array((camera.cx, camera.cy)) * (1 - 2 * margin)).all(axis=1) & (local[:, 2] > 1)
        eyes = points - local[:, 2:] * pose[:3, 2] if camera.orthographic else pose[:3, 3]
        return np.asarray(inside & (self._voxels.sight(points, eyes) == 1))
