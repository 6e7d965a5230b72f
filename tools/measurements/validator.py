"""`python -m tools measure validator` records true clips of level files, and validates them with and without faults."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, get_args

import numpy as np
import typer
from paintover.clips.clip import Clip
from paintover.clips.manifest import TARGET
from paintover.clips.scenarios.spec import CameraKind, Scenario
from paintover.clips.validation.findings import Report
from paintover.clips.validation.validate import validate_frames
from paintover.core.errors import PaintoverError
from paintover.recording.jobs import SANDBOX, Job
from paintover.recording.level_files import LevelFile
from paintover.recording.recorder import directing

_CAMERAS = get_args(CameraKind)
_FAULTS = list(product(("color", "depth_m", "instances", "classes", "parts", "target"), ("late", "early", "flipped")))


def _groups(rng: np.random.Generator, length_s: float) -> list[dict[str, Any]]:
    change = {"at_s": rng.uniform(0.3, 0.7) * length_s, str(rng.choice(["add", "remove"])): int(rng.integers(1, 3))}
    move = str(rng.choice(["wander", "chase", "path", "stand"]))
    groups = [{"name": "raiders", "count": int(rng.integers(2, 9)), "move": move, "schedule": [change]}]
    return groups + [{"name": "things", "kind": str(rng.choice(["pickup", "prop"])), "count": 2}] * (rng.random() < 0.4)


def _scenario(level: Path, seed: int, number: int) -> Scenario:
    """Half are under 310 px wide, since small pictures give the validator least to go on."""
    rng = np.random.default_rng([seed, number])
    share, fps, frames = min(1.15 * rng.random() ** 3, 1), round(4 * 6 ** rng.random()), int(rng.integers(5, 8))
    fields = {
        "seed": seed, "level": level.name, "camera": _CAMERAS[number % len(_CAMERAS)], "fps": fps, "frames": frames,
        "width": 2 * round(128 + 208 * share), "height": 2 * round(72 + 120 * share),
        "group": _groups(rng, frames / fps) if rng.random() < 0.7 else [],
        "hour": rng.uniform(0, 24) if rng.random() < 0.3 else None,
        "weather": str(rng.choice(["fog", "rain", "snow"])) if rng.random() < 0.15 else None,
        "look": "desert" if rng.random() < 0.1 else None,
    }  # fmt: skip
    return Scenario.model_validate(fields)


def _stored(job: Job) -> Path | None:
    return next(filter(Path.is_dir, (job.folder, job.folder.with_suffix(".rejected"))), None)


def _record(jobs: Sequence[Job]) -> None:
    """A level at a time, so that each is read once. Clips that are rejected are kept too."""
    if not (todo := sorted((job for job in jobs if not _stored(job)), key=lambda job: job.file)):
        return
    with directing(todo) as director:
        for job in todo:
            try:
                director.record(job)
            except PaintoverError:
                if not _stored(job):
                    raise


def _with_fault(images: Sequence[Any], fault: str) -> list[Any]:
    if fault == "flipped":
        return [image[::-1].copy() for image in images]
    return [images[0], *images[:-1]] if fault == "late" else [*images[1:], images[-1]]


def _reports(clip: Clip, faults: Sequence[tuple[str, str]]) -> Iterator[Report]:
    """Of the true clip, and then with each fault."""
    frames, records, targets = list(clip.frames()), list(clip.records()), list(clip.pictures(TARGET))
    yield validate_frames(zip(frames, records, targets, strict=True), clip.manifest.plan)
    for name, fault in faults:
        wrong = _with_fault(targets if name == "target" else [getattr(frame, name) for frame in frames], fault)
        if name == "target":
            yield validate_frames(zip(frames, records, wrong, strict=True), clip.manifest.plan)
        else:
            changed = [replace(frame, **{name: image}) for frame, image in zip(frames, wrong, strict=True)]
            yield validate_frames(zip(changed, records, targets, strict=True), clip.manifest.plan)


def main(
    levels: list[Path],
    output: Annotated[Path, typer.Option("--output", "-o", help="Clips are kept here, and not recorded again.")],
    clips: Annotated[int, typer.Option(min=1)] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    faults: Annotated[int, typer.Option(min=0, max=len(_FAULTS), help="How many to plant in each clip, in turn.")] = 3,
) -> None:
    """Print each true clip that is rejected, and how many planted faults are caught."""
    files = [LevelFile(path) for path in sorted(levels, key=lambda path: path.name)]
    jobs = [
        Job(file.path, _scenario(file.path, seed, n), n, SANDBOX, output / f"{file.path.stem}-{seed}-{n:04}", file)
        for n, file in ((n, files[n // len(_CAMERAS) % len(files)]) for n in range(clips))
    ]
    _record(jobs)
    rejected, planted, caught, warned = 0, Counter[tuple[str, str]](), Counter[tuple[str, str]](), 0
    for job in jobs:
        chosen = [_FAULTS[(job.number + n * len(_FAULTS) // faults) % len(_FAULTS)] for n in range(faults)]
        # With no entity in view there are no ids to misplace.
        clip = Clip(_stored(job) or job.folder)
        has_ids = any(record.pixels for line in clip.records() for record in line)
        chosen = [fault for fault in chosen if has_ids or fault[0] != "instances"]
        true, *faulty = _reports(clip, chosen)
        if not true.passed:
            rejected += 1
            print(f"{clip.folder}:", *(finding.message for finding in true.findings if finding.severity == "error"))
        planted.update(chosen)
        for fault, report in zip(chosen, faulty, strict=True):
            caught[fault] += not report.passed
            warned += report.passed and not report.proven.get(fault[0].replace("depth_m", "color"))
    print(f"{rejected} of {len(jobs)} true clips are rejected.")
    for name in dict.fromkeys(name for name, _ in _FAULTS):
        print(f"{name:10}", *(f"{f[1]} {caught[f]}/{planted[f]}" for f in _FAULTS if f[0] == name), sep="  ")
    print(f"{caught.total()} of {planted.total()} planted faults are caught, and {warned} more are called unproven.")
