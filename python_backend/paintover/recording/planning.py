"""Turns a scenario file and the options of `paintover record` into jobs, one for each clip."""

import logging
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from paintover.clips.manifest import MANIFEST
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.spec import Scenario
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX
from paintover.core.shards import ALONE, Shard
from paintover.levels.reading import is_level_file
from paintover.recording.jobs import SANDBOX, Job
from paintover.recording.level_files import LevelFile
from paintover.wire.recording_messages import RECORDER_ADDRESS

log = logging.getLogger("paintover")


def size_of(text: str) -> tuple[int, int]:
    width, height = map(int, found.groups()) if (found := re.fullmatch(r"(\d{1,4})[xX](\d{1,4})", text)) else (0, 0)
    if min(width, height) < 64 or max(width, height) > MAX_SIDE_PX:
        raise PaintoverError(f"--size is {text!r}. Write it as 672x384, with sides from 64 to {MAX_SIDE_PX}.")
    return width, height


@dataclass(frozen=True)
class RecordOptions:
    output: Path
    engine: str | None = None
    address: str = RECORDER_ADDRESS
    clips: int | None = None
    only: int | None = None
    frames: int | None = None
    size: str | None = None
    dry_run: bool = False
    timeout_s: float = 600
    shard: Shard = ALONE
    force: bool = False

    def overrides(self) -> dict[str, int]:
        return {key: value for key in ("clips", "frames") if (value := getattr(self, key))}

    def resized(self, scenario: Scenario) -> Scenario:
        if self.size is None:
            return scenario
        width, height = size_of(self.size)
        size_px = scenario.size_px and scenario.size_px * width / scenario.width
        return scenario.model_copy(update={"width": width, "height": height, "size_px": size_px})


def jobs_of(path: Path, options: RecordOptions) -> list[Job]:
    script, output = read_scenario_file(path, **options.overrides()), options.output
    for warning in script.warnings():
        log.warning("Warning: %s", warning)
    if options.only is not None and options.only >= script.clips:
        raise PaintoverError(f"--only is {options.only}, but {path} has {script.clips} clips, from 0. Raise --clips.")
    if script.clips > 1 and (output / MANIFEST).exists():
        raise PaintoverError(f"{output} is itself a clip. Give another folder after -o for {script.clips} clips.")
    numbers = range(script.clips) if options.only is None else [options.only]
    engine, level_file, jobs = options.engine or SANDBOX, cache(LevelFile), []
    for number in options.shard.of(numbers):
        s, level = options.resized(script.clip(number)), None
        if engine == SANDBOX and s.level and is_level_file(s.level):
            level = level_file(path.parent / s.level.replace("\\", "/"), s.scale, s.up)
        jobs.append(Job(path, s, number, engine, output / f"clip-{number:04}" if script.clips > 1 else output, level))
    return jobs
