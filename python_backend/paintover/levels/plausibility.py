"""Tells when a level is not in metres with +Y up.

A file says neither, so a level is tried in each likely unit and each way up, and judged by what a person could use
there. Whatever could be meant is let through, with a notice if it is doubtful.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.levels import survey as shapes
from paintover.levels.scene import Scene
from paintover.levels.survey import TriangleSample
from paintover.levels.units import OptionNames, converted

if TYPE_CHECKING:
    from paintover.levels.usability import Usability

_PERSON_M = 1.8
_TALL_WALL_M = 25
_QUAKE, _CENTIMETRES, _MILLIMETRES = 1 / 32, 0.01, 0.001
_UNITS = {_QUAKE: "in Quake units", _CENTIMETRES: "in centimetres", _MILLIMETRES: "in millimetres"}
# A sign weighs one or two. Two give a notice, and three refuse a level.
_DOUBTFUL, _SURE = 2, 3


class _Trial:
    """The level at one scale, one way up."""

    def __init__(self, scene: Scene, scale: float, up: str) -> None:
        self.scene = converted(scene, scale, up)

    @cached_property
    def survey(self) -> TriangleSample:
        return TriangleSample(self.scene)

    @cached_property
    def use(self) -> "Usability":
        # Rays need Numba, which is slow to import, and most levels are judged without them.
        from paintover.levels.usability import Usability

        return Usability(self.scene, self.survey)

    @property
    def askew(self) -> bool:
        """Whether a camera is rolled or the sun shines upwards."""
        rolled = [abs(camera.pose_at(0.0)[1, 0]) > 0.1 for camera in self.scene.cameras.values()]
        return any(rolled) or any(sun.direction[1] > 0.1 for sun in self.scene.lights if sun.kind == "directional")

    def signs_against(self, other: "_Trial", *, starts_count: bool = True) -> int:
        """The weight of the signs that this is the right way up, rather than the other."""
        is_gentler = self.use.has_gentle_stairs and not other.use.has_gentle_stairs
        stairs = 2 if self.use.has_stairs_unlike(other.use) else is_gentler
        return stairs + 2 * (starts_count and self.use.has_starts_unlike(other.use)) + (other.askew and not self.askew)


@dataclass(frozen=True)
class _Doubt:
    weight: int
    fault: str
    meaning: str
    fix: str
    override: str


class _Examination:
    def __init__(self, scene: Scene, *, check_scale: bool) -> None:
        self.trial, self._check_scale = cache(partial(_Trial, scene)), check_scale

    def _likely_scale(self, up: str) -> float:
        """The one at which it has stairs, if its walls are too tall to be sure that it is in metres."""
        survey = self.trial(1, up).survey
        if not self._check_scale or (height := shapes.wall_height(survey)) < _TALL_WALL_M:
            return 1
        if self.trial(1, up).use.has_stairs:
            return 1
        if shapes.is_on_quake_grid(survey):
            return _QUAKE
        if height > 2000 and shapes.finest_detail(survey) > 500:
            return _MILLIMETRES
        # Steps of 15 cm would be steps in Quake units too.
        is_quake = self.trial(_QUAKE, up).use.step_count > 1.5 * self.trial(_CENTIMETRES, up).use.step_count
        return _QUAKE if is_quake else _CENTIMETRES

    def on_its_side(self) -> int:
        """The weight of the signs that Z is up, less that of the signs that Y is."""
        survey = self.trial(1, "y").survey
        if not (by_faces := shapes.has_floors_across_z(survey)) and not shapes.may_lie_on_its_side(survey):
            return 0
        scales = sorted({1, self._likely_scale("y"), self._likely_scale("z")}, reverse=True)
        scale = max(scales, key=lambda scale: max(self.trial(scale, up).use.step_count for up in "yz"))
        y, z = self.trial(scale, "y"), self.trial(scale, "z")
        # A side-scroller's backdrop looks like a floor, and its start may seem to stand on it.
        is_long = bool(survey.size[0] > 3 * survey.size[1])
        shape = _SURE - is_long if by_faces else shapes.is_shallow_along_z(survey)
        return shape + z.signs_against(y, starts_count=not is_long) - y.signs_against(z)

    def too_large(self, up: str) -> tuple[int, float]:
        """The weight of the signs that it is in a smaller unit, and that unit."""
        if (scale := self._likely_scale(up)) == 1:
            return 0, 1
        given, scaled = self.trial(1, up), self.trial(scale, up).use
        shape = _SURE * shapes.is_giant(given.survey) + shapes.is_on_quake_grid(given.survey)
        return shape + 2 * scaled.has_stairs + scaled.has_stairs_indoors + scaled.has_starts_unlike(given.use), scale


def _doubts(scene: Scene, names: OptionNames, *, check_scale: bool, check_up: bool) -> list[_Doubt]:
    level, doubts = _Examination(scene, check_scale=check_scale), []
    up = "y"
    if check_up and (weight := level.on_its_side()) >= _DOUBTFUL:
        up = "z" if weight >= _SURE else "y"
        doubts.append(_Doubt(weight, "on its side", "Z is up", names.up.format("z"), names.up.format("y")))
    if check_scale:
        size = np.ptp(level.trial(1, up).scene.bounds, axis=0)
        if size.max() < _PERSON_M or (size.max() < 3 and size[1] < _PERSON_M / 2):
            weight, scale = _SURE, 1000.0 if size.max() < 0.04 else 100.0
        else:
            weight, scale = level.too_large(up)
        if weight >= _DOUBTFUL:
            unit = _UNITS.get(scale, f"at 1/{scale:g} of its size")
            fault = f"too {'small' if scale > 1 else 'large'} for a person"
            meaning = f"it is {unit}, and so {size.max() * scale:,.4g} m across"
            doubts.append(_Doubt(weight, fault, meaning, names.scale.format(f"{scale:g}"), names.scale.format(1)))
    return doubts


def check_plausible(path: Path, scene: Scene, names: OptionNames, *, check_scale: bool, check_up: bool) -> list[str]:
    """Refuses a level that is plainly wrong, and gives a notice for one that may be."""
    if not (doubts := _doubts(scene, names, check_scale=check_scale, check_up=check_up)):
        return []
    sure = max(doubt.weight for doubt in doubts) >= _SURE
    x, y, z = (f"{side:,.0f}" if side >= 100 else f"{side:.3g}" for side in np.ptp(scene.bounds, axis=0))
    faults = " and ".join(f"{'is' if doubt.weight >= _SURE else 'may be'} {doubt.fault}" for doubt in doubts)
    message = (
        f"{path if sure else scene.name} is {x} m wide, {y} m high and {z} m deep, and {faults}. "
        f"If {' and '.join(doubt.meaning for doubt in doubts)}, give {' and '.join(doubt.fix for doubt in doubts)}. "
        f"If it is right as it is, give {' and '.join(doubt.override for doubt in doubts)}."
    )
    if sure:
        raise PaintoverError(message)
    return [message]
