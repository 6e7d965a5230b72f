"""One clip to record: its scenario, its level, its folder and its words."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from paintover.clips import manifest as mf
from paintover.clips.caption import caption, with_absent_cast
from paintover.clips.clip import Clip
from paintover.errors import PaintoverError
from paintover.renderers.styles import DEFAULT_STYLE, Library
from paintover.sandbox.sites import GENERATORS, GLTF_SUFFIXES, HELD_OUT_SEEDS
from paintover.scenarios.schedule import steps_of
from paintover.scenarios.spec import Scenario
from paintover.scenarios.variation import stream

SANDBOX = "sandbox"
_CAMERAS = {
    "orbit": "The camera circles the scene",
    "follow": "The camera follows from behind",
    "first_person": "The view is through the player's eyes",
    "top_down": "The camera looks down from high above",
}
_SKIES = {"clear": "The sky is clear", "overcast": "The sky is overcast", "fog": "Fog hangs in the air",
          "rain": "Rain is falling", "snow": "Snow is falling"}  # fmt: skip
_TIMES = (
    (5.2, "night"),
    (7.5, "dawn"),
    (11, "morning"),
    (14, "midday"),
    (16.5, "afternoon"),
    (18.8, "dusk"),
    (25, "night"),
)


@dataclass(frozen=True)
class Job:
    file: Path
    scenario: Scenario
    number: int
    engine: str
    folder: Path

    @property
    def level(self) -> str | None:
        """What to ask the engine for. A sandbox level means, to another engine, the level that it has open."""
        name = self.scenario.level or "town"
        is_file = name.lower().endswith(GLTF_SUFFIXES)
        if self.engine != SANDBOX:
            return None if is_file or name in GENERATORS else name
        if is_file:
            return str(self.file.parent / name.replace("\\", "/"))
        drawn = int(stream(self.scenario.seed, self.number, "level").integers(HELD_OUT_SEEDS.stop, 1 << 31))
        seed = drawn if self.scenario.level_seed is None else self.scenario.level_seed
        return f"{name}-{seed}" if name in GENERATORS else name

    @property
    def recipe(self) -> str:
        settings = self.scenario.model_dump_json(exclude={"clips"}, exclude_defaults=True)
        return hashlib.sha256(f"{self.engine} {self.number} {settings}".encode()).hexdigest()

    def is_done(self) -> bool:
        """Whether the folder holds this very clip. Anything else in it is the user's, and stops the run."""
        if not self.folder.exists() or (self.folder.is_dir() and not any(self.folder.iterdir())):
            if self.folder.resolve() == Path.cwd():
                raise PaintoverError("A clip cannot take the place of the current folder. Give a new one after -o.")
            return False
        if not (self.folder / mf.MANIFEST).is_file():
            raise PaintoverError(f"{self.folder} exists and is not a clip. Give a new or empty folder after -o.")
        if Clip(self.folder).manifest.recipe != self.recipe:
            raise PaintoverError(
                f"{self.folder} holds a clip of other settings. Remove it, or give another folder after -o."
            )
        return True

    def origin(self, level: str) -> mf.Origin:
        s = self.scenario
        groups = s.cast[s.camera == "first_person" :]
        plan = [mf.PlannedCount(frame=0, group=g.name, count=g.count) for g in groups]
        steps = sorted((step for g in groups for step in steps_of(s, g)), key=lambda step: step.frame)
        plan += [mf.PlannedCount(frame=step.frame, group=step.group, count=step.after, how=step.how) for step in steps]
        subjects = [
            mf.Subject(name=g.name, kind=g.kind, color=str(g.color), shape=g.proxy, description=g.description)
            for g in groups
        ]
        return mf.Origin(
            source="scenario", engine=self.engine, fps=s.fps, level=level, seed=s.seed, clip=self.number, genre=s.genre,
            look=s.look or (DEFAULT_STYLE if self.engine == SANDBOX else None), recipe=self.recipe,
            scenario=s.model_dump(exclude_none=True, exclude={"clips"}), subjects=subjects, plan=plan,
        )  # fmt: skip


def training_caption(origin: mf.Origin, scenario: Scenario) -> str:
    shot = [_CAMERAS[scenario.camera]] if origin.source == "scenario" else []
    if scenario.hour is not None:
        shot.append("It is " + next(name for until, name in _TIMES if scenario.hour < until))
    if scenario.weather:
        shot.append(_SKIES[scenario.weather])
    style = scenario.style or (Library().get(origin.look).prompt if origin.engine == SANDBOX and origin.look else None)
    subjects = with_absent_cast(origin.subjects, scenario.absent_cast, stream(origin.seed, origin.clip, "caption"))
    return caption(subjects, scenario.description, style, shot)
