"""What is known of a level, in Paintover's conventions: what an engine says of it, or a level file itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from paintover.core.frame import Array
from paintover.levels.scene import Material, Mesh, Scene


@dataclass(frozen=True, eq=False)
class Polyline:
    points: Array
    closed: bool


@dataclass(frozen=True, eq=False)
class SurveyedLevel:
    """Triangles are N x 3 x 3, and one of the two sets may be empty. A level file has neither, but its `scene`."""

    level: str
    walkable: Array
    solids: Array
    markers: Mapping[str, Array] = field(default_factory=dict)
    splines: Mapping[str, Polyline] = field(default_factory=dict)
    scene: Scene | None = None

    @staticmethod
    def of(scene: Scene) -> "SurveyedLevel":
        markers = {name: pose[:3, 3].round(3) for name, pose in scene.markers.items()}
        return SurveyedLevel(scene.name, np.zeros((0, 3, 3)), np.zeros((0, 3, 3)), markers, scene=scene)

    @cached_property
    def bounds(self) -> Array:
        """The low and high corner."""
        if self.scene:
            return self.scene.bounds.round(3)
        corners = np.concatenate([self.walkable, self.solids])
        return np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])

    @cached_property
    def geometry(self) -> Scene:
        """What a tour walks in."""
        if self.scene:
            return self.scene
        corners, place = (self.solids if len(self.solids) else self.walkable).reshape(-1, 3), np.eye(4)
        place[:3, 3] = np.median(corners, axis=0)
        triangles = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
        positions = (corners - place[:3, 3]).astype(np.float32)
        return Scene(self.level, [Mesh(positions, triangles, Material(), place[None], [()])])
