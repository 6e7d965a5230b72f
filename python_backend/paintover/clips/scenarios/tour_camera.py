"""The camera that walks through a level by itself."""

import numpy as np

from paintover.clips.scenarios.site import SurveyedLevel
from paintover.clips.scenarios.spec import Scenario
from paintover.clips.scenarios.variation import stream
from paintover.core.frame import Array, Camera
from paintover.levels import body
from paintover.levels.collision import UP, collider_of
from paintover.levels.standing import compass, floor_near, pose_of, view_quality, yaw_of
from paintover.levels.tours import automatic_tour

TOUR_FOV_DEG = 80.0
_YAWS = 32
# The crowd asks where the camera will be a little after the clip's end.
_LOOK_AHEAD_S = 2.0


class TourCamera:
    """It sets off from the floor at `feet`, facing one of the deeper views."""

    def __init__(self, scenario: Scenario, site: SurveyedLevel, feet: Array, clip: int) -> None:
        scene, self._scenario = site.geometry, scenario
        collider, rng = collider_of(scene), stream(scenario.seed, clip, "tour")
        floor = floor_near(collider, feet)
        eye = (feet if floor is None else floor) + UP * body.EYE_M
        weights = view_quality(collider, eye, _YAWS).round(3) ** 6 + 1e-12
        start = pose_of(eye, rng.choice(compass(_YAWS), p=weights / weights.sum()))
        self._tour = automatic_tour(scene, scenario.frames / scenario.fps + _LOOK_AHEAD_S, start=start)

    def at(self, time_s: float) -> Camera:
        s, pose = self._scenario, self._tour.pose_at(time_s)
        yaw = yaw_of(pose) + np.radians(s.orbit_deg_s or 0) * time_s
        pitch = np.arcsin(np.clip(pose[1, 2], -1, 1)) - np.radians(s.pitch_deg or 0)
        focal = float(s.width / 2 / np.tan(np.radians(s.fov_deg or TOUR_FOV_DEG) / 2))
        return Camera(focal, focal, s.width / 2, s.height / 2, pose_of(pose[:3, 3], yaw, np.clip(pitch, -1.56, 1.56)))

    def floor_ahead(self, time_s: float, ahead_m: float) -> Array:
        """A point in front of the camera, level with the floor under it."""
        pose = self._tour.pose_at(time_s)
        return np.asarray(pose[:3, 3] - UP * body.EYE_M + ahead_m * pose[:3, 2] * (1, 0, 1))
