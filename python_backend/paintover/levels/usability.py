"""What a person could use in a level, found with rays: its stairs, and the floors under its start markers."""

import re
from functools import cached_property

import numpy as np

from paintover.levels.body import LEVEL_ENOUGH
from paintover.levels.collision import UP, collider_of
from paintover.levels.flights import steps_in_flights
from paintover.levels.scene import Scene
from paintover.levels.survey import TriangleSample

_STANDING_M = 2.2
_MIN_STEPS = 6
_START = re.compile("start|spawn|player", re.IGNORECASE)


class Usability:
    def __init__(self, scene: Scene, survey: TriangleSample) -> None:
        self._scene, self._collider = scene, collider_of(scene)
        self._steps = steps_in_flights(self._collider, survey.corners, survey.normals)
        # A wide step is found at several places, and counts once.
        self.step_count = len(np.unique(self._steps.triangles))
        self.has_stairs = self.step_count >= _MIN_STEPS

    @property
    def has_gentle_stairs(self) -> bool:
        """A flight on its side may be a flight too, but a steep one."""
        return self.has_stairs and bool(np.median(self._steps.runs - self._steps.rises) > 0)

    @property
    def has_stairs_indoors(self) -> bool:
        """The roofs of a city may rise like steps, but under the sky."""
        return self.has_stairs and bool(self._collider.cast(self._steps.tops + UP * 0.1, UP).found.mean() > 0.2)

    @cached_property
    def standing(self) -> float:
        """The share of the start markers that are on a floor or just over one."""
        starts = [pose[:3, 3] for name, pose in self._scene.markers.items() if _START.search(name)]
        if not starts:
            return 0.0
        hits = self._collider.cast(np.array(starts) + UP * 0.1, -UP, _STANDING_M)
        return float(np.mean(np.abs(self._collider.normals(hits)[:, 1]) > LEVEL_ENOUGH))

    def has_stairs_unlike(self, other: "Usability") -> bool:
        return self.has_stairs and self.step_count >= 2 * other.step_count

    def has_starts_unlike(self, other: "Usability") -> bool:
        return self.standing > max(0.7, other.standing + 0.3)
