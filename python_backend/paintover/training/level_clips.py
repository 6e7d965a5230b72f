"""Records the clips that `train` learns from when it is given a textured level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock

from paintover.clips.overwriting import is_free
from paintover.clips.scenarios.spec import Group, Scenario
from paintover.core.errors import PaintoverError
from paintover.levels.reading import is_level_file
from paintover.levels.units import OptionNames
from paintover.recording.jobs import SANDBOX, Job
from paintover.recording.level_files import LevelFile
from paintover.recording.recorder import record_jobs
from paintover.training.selection import ClipSource

# Renderers that learn from single frames gain most from distance covered, and video models need a game's own rate.
_STILLS = {"clips": 24, "frames": 12, "fps": 4.0, "width": 512, "height": 288}
_VIDEOS = {"clips": 40, "frames": 49, "fps": 24.0, "width": 832, "height": 480}
_PITCHES_DEG = (4.0, 16.0, -10.0, 8.0, 0.0)
# Or the renderer would forget how to paint figures.
_WALKERS = [Group(name="walkers", count=3)]


def _jobs(level: LevelFile, folder: Path, settings: dict[str, float]) -> list[Job]:
    fields = {"level": level.path.name, "scale": level.scale, "up": level.up, "camera": "tour", **settings}
    scenarios = (
        Scenario.model_validate(
            fields | {"pitch_deg": _PITCHES_DEG[number % len(_PITCHES_DEG)], "group": _WALKERS if number % 2 else []}
        )
        for number in range(int(settings["clips"]))
    )
    return [Job(level.path, s, n, SANDBOX, folder / f"clip-{n:04}", level) for n, s in enumerate(scenarios)]


@dataclass(frozen=True)
class LevelRecording:
    """The clips of each level go in a folder of its own under `folder`. With `again`, outdated ones are replaced."""

    folder: Path
    for_video: bool
    scale: float | None = None
    up: Literal["y", "z"] | None = None
    again: bool = False

    def sources(self, given: Sequence[ClipSource], say: Callable[[str], None], *, dry_run: bool) -> list[ClipSource]:
        """`given`, with each level's clips in its place. A dry run leaves out a level that is not yet recorded."""
        levels = [source for source in given if is_level_file(source.folder.name) and not source.folder.is_dir()]
        if not levels and (self.scale is not None or self.up):
            raise PaintoverError("--scale and --up are for a level file. Leave them out for clips.")
        planned: dict[Path, list[Job]] = {}
        for path in dict.fromkeys(source.folder for source in levels):
            namesakes = sum(other.name.lower() == path.name.lower() for other in planned)
            planned[path] = self._planned(path, self.folder / (path.name + f"-{namesakes + 1}" * (namesakes > 0)))
        for path, jobs in list(planned.items()):
            if missing := [job for job in jobs if not self._is_done(job)]:
                s, verb = jobs[0].scenario, "Would record" if dry_run else "Recording"
                say(f"{verb} {len(missing)} tours of {path}, each {s.frames} frames at {s.width}x{s.height}.")
                if dry_run:
                    del planned[path]
                else:
                    self._record(jobs)
        return [
            replace(source, folder=planned[source.folder][0].folder.parent) if source in levels else source
            for source in given
            if source not in levels or source.folder in planned
        ]

    def _planned(self, path: Path, folder: Path) -> list[Job]:
        level = LevelFile(path, self.scale, self.up, OptionNames())
        if not level.has_own_look:
            raise PaintoverError(
                f"{path} has no textures or colours, so it has no look to learn. "
                "Give a finished level, exported with its materials."
            )
        level.check_textures()
        return _jobs(level, folder, _VIDEOS if self.for_video else _STILLS)

    def _is_done(self, job: Job) -> bool:
        try:
            return job.is_done(force=self.again)
        except PaintoverError:
            if is_free(job.folder):
                raise
            raise PaintoverError(
                f"{job.file}, a texture of it, or its --scale or --up has changed since {job.folder} was recorded, "
                "or that clip is damaged. Pass --restart to record and train again, or give another folder after -o."
            ) from None

    def _record(self, jobs: Sequence[Job]) -> None:
        """Of several launched processes, the first to get here records, and the rest find it done."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            record_jobs(jobs, force=self.again, quiet=True)
