"""What an engine says of its level, in Paintover's conventions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from paintover.core.frame import Array


@dataclass(frozen=True, eq=False)
class Polyline:
    points: Array
    closed: bool


@dataclass(frozen=True, eq=False)
class SurveyedLevel:
    """Triangles are N x 3 x 3, and one of the two sets may be empty."""

    level: str
    walkable: Array
    solids: Array
    markers: Mapping[str, Array] = field(default_factory=dict)
    splines: Mapping[str, Polyline] = field(default_factory=dict)
