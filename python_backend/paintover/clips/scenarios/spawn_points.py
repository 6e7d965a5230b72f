"""Chooses spawn points, walk targets and exit points for a group's members."""

import numpy as np
from numpy.random import Generator

from paintover.clips.scenarios.camera_rig import CameraRig
from paintover.clips.scenarios.layout import ScenarioLayout, spacing_of
from paintover.clips.scenarios.schedule import peak_of
from paintover.clips.scenarios.spec import Group
from paintover.core.frame import Array

_CANDIDATES = 48
_COMPASS = np.array([(np.sin(a), 0, np.cos(a)) for a in np.linspace(0, 2 * np.pi, 8, endpoint=False)])


def radius_of(group: Group) -> float:
    return max(group.size[0], 0.75 * group.size[2]) / 2 + 0.1


class SpawnPoints:
    def __init__(self, layout: ScenarioLayout, rig: CameraRig, rng: Generator) -> None:
        self._layout, self._ground, self._rig, self._rng = layout, layout.ground, rig, rng
        scenario = layout.scenario
        area = sum(peak_of(scenario, group) * np.prod(spacing_of(group)) for group in scenario.cast)
        self._spread_m = float(np.clip(0.3 * rig.view_m, 0.8 * np.sqrt(area), max(24, 0.8 * np.sqrt(area))))

    def home(self, group: Group, time_s: float) -> int:
        """The node that a group gathers around."""
        post = self._layout.posts.get(group.name)
        return self._ground.nearest(self._rig.interest(time_s))[0] if post is None else post

    def open(self, group: Group, time_s: float, others: Array, close_to: Array | None = None) -> int:
        """A node near the group's home, if possible in view and clear of the `others` (x, y, z, radius)."""
        ground, home, radius = self._ground, self.home(group, time_s), radius_of(group)
        spread = group.spread_m or self._spread_m
        near = ground.around(ground.points[home], max(spread, ground.cell_m))
        near = near[ground.region[near] == ground.region[home]]
        roomy = near[ground.clearance_m[near] >= min(radius, ground.clearance_m[near].max())]
        nodes = self._rng.choice(roomy, _CANDIDATES)
        points = ground.points[nodes]
        gaps = np.linalg.norm(points[:, None] - others[:, :3], axis=2) - others[:, 3] - radius
        score = 4.0 * np.minimum(gaps.min(axis=1, initial=1), 0.25) / 0.25
        for later, height in ((0, 0.25), (0, 0.8), (0.7, 0.5)):
            score += self._rig.sees(points + np.array((0, height * group.size[1], 0)), time_s + later)
        if group.movement == "stand" and group.kind != "pickup":
            for formation in self._layout.moving_formations.values():
                lane = min(formation.abreast, np.sqrt(formation.most)) * spacing_of(formation.group)[0] / 2
                score += 2 * (formation.route.distance_to(points) > lane + radius)
        if close_to is not None:  # Long walks would all cross in the middle, and hide one another there.
            score -= 0.1 * np.abs(np.linalg.norm(points - close_to, axis=1) - 2.5 * group.speed).round(3)
        if group.movement == "chase":
            score += 0.5 * (np.linalg.norm(points - self._layout.focus(time_s), axis=1) > 0.6 * spread)
        return int(nodes[score.argmax()])

    def exit_point(self, group: Group, point: Array, time_s: float) -> Array:
        """The nearest place out of sight that can be walked to in a straight line, or else the farthest in sight."""
        node, radius, best = self._ground.nearest(point)[0], radius_of(group), point
        for reach_m in (2.5, 5, 9, 15):
            walks = [self._ground.slide(node, point, point + reach_m * way, radius) for way in _COMPASS]
            ends = np.array([(end[0], self._ground.points[at, 1], end[2]) for at, end in walks])
            seen = self._rig.sees(ends + np.array((0, 0.7 * group.size[1], 0)), time_s, margin=-0.04)
            if not seen.all():
                return np.asarray(ends[seen.argmin()])
            best = ends[np.linalg.norm(ends - point, axis=1).round(3).argmax()]
        return best
