"""Records a scenario's jobs, or a person's play, from one engine."""

import logging
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from paintover.clips.clip import Clip
from paintover.clips.manifest import MANIFEST
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.spec import Scenario
from paintover.clips.validation.findings import Report
from paintover.clips.validation.validate import store_report, validate
from paintover.core.errors import PaintoverError
from paintover.core.outputs import check_writable
from paintover.core.progress import counting
from paintover.core.shards import own_address
from paintover.levels.scene import Scene
from paintover.recording.connection import Connection
from paintover.recording.director import Director
from paintover.recording.jobs import SANDBOX, Job
from paintover.recording.planning import RecordOptions, jobs_of
from paintover.recording.play import Play
from paintover.recording.sandbox_host import sandbox_playing
from paintover.sandbox.level import Level
from paintover.sandbox.level_catalog import open_level
from paintover.wire.addresses import ANY_LOCAL_PORT
from paintover.wire.recording_messages import RECORDER_ADDRESS

log = logging.getLogger("paintover")

_MAX_SHOWN = 6


def _describe(job: Job) -> str:
    s, origin = job.scenario, job.origin("")
    facts = [f"{s.frames} frames at {s.fps:g} fps", f"{s.width}x{s.height}", f"{s.camera} camera", job.level]
    facts += [(job.look or "its own materials") if job.level_file else s.look]
    facts += [s.size_px and f"{s.size_px:.0f} px", None if s.hour is None else f"hour {s.hour:.1f}", s.weather]  # type: ignore[list-item]
    lines = [f"{job.folder}: " + ", ".join(filter(None, facts))]
    for subject in origin.subjects:
        counts = ", ".join(f"{p.count} from frame {p.frame}" for p in origin.plan if p.group == subject.name)
        lines.append(f"  {subject.name} ({subject.color} {subject.shape}): {counts}")
    return "\n".join(lines)


def _print_findings(folder: Path, report: Report) -> None:
    findings = sorted(report.findings, key=lambda finding: finding.severity)
    for finding in findings[:_MAX_SHOWN]:
        print(f"{folder}: {finding.severity}: {finding.message}")
    if len(findings) > _MAX_SHOWN:
        print(f"{folder}: {len(findings) - _MAX_SHOWN} more findings are in its validation.json.")


def record_jobs(
    jobs: Sequence[Job],
    address: str = RECORDER_ADDRESS,
    timeout_s: float = 600,
    *,
    force: bool = False,
    quiet: bool = False,
) -> None:
    """Record those that are not yet there. They share an engine. With `quiet`, only progress is shown."""
    todo = [job for job in jobs if not job.is_done(force=force)]
    if len(todo) < len(jobs) and not quiet:
        print(f"{len(jobs) - len(todo)} of {len(jobs)} clips are already recorded.", flush=True)
        if jobs[0].engine != SANDBOX:
            print(f"If the level has since changed in {jobs[0].engine}, pass --force to record them again.", flush=True)
    if not todo:
        return
    with directing(todo, address, timeout_s) as director:
        for job in todo:
            report = director.record(job)
            if not quiet:
                _print_findings(job.folder, report)
                print(f"Wrote {job.folder}", flush=True)


@contextmanager
def directing(jobs: Sequence[Job], address: str = RECORDER_ADDRESS, timeout_s: float = 600) -> Iterator[Director]:
    """A director of the jobs' engine, which shows its progress. The sandbox is started for it."""
    engine, token = jobs[0].engine, os.environ.get("PAINTOVER_TOKEN")
    files = {job.level: job.level_file for job in jobs}

    def levels(name: str | None) -> Level | Scene:
        return file.scene if (file := files[name]) else open_level(name)

    with (
        ExitStack() as sandbox,
        Connection(ANY_LOCAL_PORT if engine == SANDBOX else address, token, timeout_s) as connection,
    ):
        if engine == SANDBOX:
            sandbox.enter_context(sandbox_playing(connection.address, token, levels))
        else:
            if any(job.scenario.level and job.level is None for job in jobs):
                log.warning(
                    "The scenario names a level of the sandbox, so %s plays the level that it has open.", engine
                )
            print(f"The recorder is ready on {connection.address}. Start recording in {engine}.", flush=True)
        with counting(sum(job.scenario.frames for job in jobs), "Recording") as advance:
            yield Director(connection, advance)


def record_scenario(path: Path | None, options: RecordOptions) -> None:
    if path is None:
        raise PaintoverError("There is nothing to record. Give a scenario file, or --play to record a person's play.")
    jobs = jobs_of(path, options)
    if not jobs:
        print(f"Shard {options.shard.number} has no clip to record, since there are more shards than clips.")
    elif options.dry_run:
        print("\n".join(map(_describe, jobs)))
    else:
        record_jobs(jobs, own_address(options.address), options.timeout_s, force=options.force)


@contextmanager
def _ended_by_ctrl_c(connection: Connection) -> Iterator[None]:
    """An interrupt in the middle of a write would lose the clip in hand."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: connection.dismiss()))
        yield


def record_play(path: Path | None, options: RecordOptions) -> None:
    """A scenario, if there is one, gives only the clips' size, length and words."""
    if options.engine == SANDBOX or options.only is not None or options.dry_run or options.shard.count > 1:
        raise PaintoverError(
            "--play records an engine or client that connects. Leave out the sandbox, --only, --shard and --dry-run."
        )
    if (options.output / MANIFEST).exists():
        raise PaintoverError(f"{options.output} is itself a clip. Give another folder after -o.")
    if options.force:
        raise PaintoverError("--play adds clips under new numbers, and never replaces one. Leave out --force.")
    check_writable(options.output)
    overrides = options.overrides()
    settings = options.resized(
        read_scenario_file(path, **overrides).clip(0) if path else Scenario.model_validate(overrides)
    )
    with Connection(options.address, os.environ.get("PAINTOVER_TOKEN"), options.timeout_s, any_mode=True) as connection:
        print(
            f"The recorder is ready on {connection.address}. Play, and disconnect or press Ctrl-C to end.", flush=True
        )
        play = Play(connection, settings, options.clips, options.engine)
        with (
            counting(options.clips and options.clips * settings.frames, "Recording") as advance,
            _ended_by_ctrl_c(connection),
        ):
            folders = list(play.clips(options.output, advance))
    # Only now, since validating between clips would make the game stutter.
    for folder in folders:
        clip = Clip(folder)
        store_report(clip, report := validate(clip))
        _print_findings(folder, report)
        print(f"Wrote {folder}")
    if play.fault or not folders:
        raise PaintoverError(play.fault or "The engine left before it sent a frame. Check its log.")
