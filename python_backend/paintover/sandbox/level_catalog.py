"""Opens the sandbox's levels by name, and surveys them for a recorder."""

import numpy as np

from paintover.clips.scenarios.site import Polyline, SurveyedLevel
from paintover.core.errors import PaintoverError
from paintover.core.frame import Class
from paintover.core.text_files import choices
from paintover.sandbox.generate import town, yard
from paintover.sandbox.level import Level
from paintover.sandbox.shapes import NORMAL_Y, POSITION, TAG

GENERATORS = {"town": town, "yard": yard}
HELD_OUT_SEEDS = range(100, 1000)
"""Generated levels that are kept for measuring. Nothing that ships is trained on them."""

_FLOORS = (Class.UNLABELLED, Class.GROUND, Class.ROAD, Class.WALL)


def open_level(name: str | None) -> Level:
    """A generator and its seed, as in town-12."""
    generator, _, seed = (name or "town-0").rpartition("-")
    if generator not in GENERATORS or not seed.isdecimal():
        raise PaintoverError(
            f"level is {name!r}, which is no level file or sandbox level. {choices(name or '', GENERATORS)}"
        )
    return GENERATORS[generator](int(seed))


def survey_level(level: Level) -> SurveyedLevel:
    """Footpaths and roads are splines, numbered from 1, and the start of each footpath is a marker."""
    triangles = level.proxy.reshape(-1, 3, level.proxy.shape[1])
    floors = np.isin(triangles[:, 0, TAG], _FLOORS) & (triangles[:, :, NORMAL_Y].mean(axis=1) > 0.5)
    markers = {f"corner-{n}": points[0] for n, points in enumerate(level.footpaths, 1)}
    routes = (("footpath", level.footpaths), ("road", level.roads))
    splines = {f"{kind}-{n}": Polyline(points, True) for kind, lines in routes for n, points in enumerate(lines, 1)}
    return SurveyedLevel(
        level.name, triangles[floors, :, POSITION], triangles[:, :, POSITION], markers | level.markers, splines
    )
