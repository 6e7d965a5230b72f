"""Making clips: `record`, `validate`, `import` and `agent`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.options import (
    MAX_CLIPS,
    MAX_FRAMES,
    MAX_SEED,
    MAX_TIMEOUT_S,
    DepthModelName,
    DetectorName,
    Force,
    ShardOption,
    not_nan,
)
from paintover.core.errors import PaintoverError
from paintover.core.shards import take_shard
from paintover.wire.recording_messages import RECORDER_ADDRESS

app = typer.Typer()


@app.command()
def record(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLIP_DIR", help="The clip, or a folder of clips.")],
    scenario: Annotated[Path | None, typer.Argument(metavar="SCENARIO.toml")] = None,
    engine: Literal["sandbox", "unreal", "unity"] | None = None,
    address: Annotated[str, typer.Option(help="Where an engine connects.")] = RECORDER_ADDRESS,
    play: Annotated[bool, typer.Option("--play", help="Record a person's play, from any engine or client.")] = False,
    clips: Annotated[
        int | None, typer.Option(min=1, max=MAX_CLIPS, help="How many, in place of the scenario's number.")
    ] = None,
    only: Annotated[
        int | None, typer.Option(min=0, max=MAX_CLIPS - 1, help="Record just the clip of this number.")
    ] = None,
    frames: Annotated[
        int | None, typer.Option(min=1, max=MAX_FRAMES, help="In place of the scenario's number.")
    ] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="Another size, with the same framing.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the scenario and list its clips.")] = False,
    timeout: Annotated[
        float,
        typer.Option(min=0.1, max=MAX_TIMEOUT_S, callback=not_nan, help="The most seconds to wait for an engine."),
    ] = 600,
    shard: ShardOption = None,
    force: Force = False,
) -> None:
    """Play a scenario in the sandbox or a connected engine, and write paired clips. Run it again to resume."""
    from paintover.recording.planning import RecordOptions
    from paintover.recording.recorder import record_play, record_scenario

    options = RecordOptions(
        output, engine, address, clips, only, frames, size, dry_run, timeout, take_shard(shard), force
    )
    (record_play if play else record_scenario)(scenario, options)


@app.command()
def validate(folder: Annotated[Path, typer.Argument(metavar="CLIPS_DIR")]) -> None:
    """Check that each clip is whole, that its streams are of one tick, and that it keeps its schedule."""
    from paintover.clips.clip import Clip, find_clips
    from paintover.clips.validation.validate import validate as validate_clip

    clips, failed = find_clips(folder), 0
    for path in clips:
        try:
            report = validate_clip(Clip(path))
        except PaintoverError as error:
            print(error)
            failed += 1
            continue
        for finding in report.findings:
            print(f"{path}: {finding.severity}: {finding.message}")
        if report.passed:
            print(
                f"{path}: passed. Frames that prove one tick: "
                + ", ".join(f"{k} {v}" for k, v in report.proven.items())
            )
        failed += not report.passed
    if failed:
        raise PaintoverError(
            f"{failed} of {len(clips)} clips cannot be trusted. Mend the cause, and record them again."
        )


@app.command("import")
def import_footage(
    sources: Annotated[list[Path], typer.Argument(metavar="VIDEO_OR_FOLDER...")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLIPS_DIR")],
    subject: Annotated[
        list[str] | None, typer.Option(metavar="COLOUR[:KIND][=LOOK]", help="Whom to find. It may be repeated.")
    ] = None,
    detector: DetectorName = "detr",
    shape: Annotated[Literal["mixed", "box", "wireframe", "cylinder", "ellipsoid"], typer.Option()] = "mixed",
    description: Annotated[str | None, typer.Option(help="The setting, for the captions.")] = None,
    look: Annotated[str | None, typer.Option(help="The art style, for the captions.")] = None,
    frames: Annotated[int, typer.Option(min=6, max=1000, help="The most in a clip.")] = 124,
    shortest: Annotated[int, typer.Option(min=6, max=1000, help="The fewest frames in a clip.")] = 22,
    fps: Annotated[int, typer.Option(min=1, max=240)] = 24,
    size: Annotated[str, typer.Option(metavar="WxH", help="Larger footage is shrunk to this area.")] = "1344x768",
    variants: Annotated[int, typer.Option(min=0, max=16, help="Copies with motion blur and colour jitter.")] = 0,
    seed: Annotated[int, typer.Option(min=0, max=MAX_SEED)] = 0,
    inverse: Annotated[bool, typer.Option("--inverse/--no-inverse", help="Estimate scenery for the blockout.")] = True,
    depth_model: DepthModelName = None,
    shard: ShardOption = None,
    camera: Annotated[
        str | None, typer.Option(metavar="FILE[#NAME]", help="The camera of render passes, as glTF or JSON.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the pieces, and detect nothing.")] = False,
    force: Force = False,
) -> None:
    """Make paired clips from gameplay footage or render passes, redrawn as blockouts. Run it again to resume."""
    from paintover.recording.importing.importer import run_import, subjects_of
    from paintover.recording.importing.plan import ImportSettings
    from paintover.recording.importing.shapes import SHAPES
    from paintover.recording.planning import size_of
    from paintover.scoring.detection.registry import load_detector

    (width, height), shapes = size_of(size), SHAPES if shape == "mixed" else (shape,)
    recipe = ImportSettings(
        subjects_of(subject or ()), detector, shapes, fps, width * height, frames, shortest, description, look, seed,
        inverse, depth_model,
    )  # fmt: skip
    run_import(
        sources, output, recipe, variants, take_shard(shard), load_detector=load_detector, camera=camera,
        dry_run=dry_run, force=force,
    )  # fmt: skip


@app.command()
def agent(
    build: Annotated[Path, typer.Argument(metavar="UNITY_BUILD")],
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO.toml")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLIPS_DIR")],
    python: Annotated[Path, typer.Option(help="The Python of an environment that has mlagents-envs.")],
    policy: Annotated[Path | None, typer.Option(help="A file with act(behavior, steps, spec); else random.")] = None,
    clips: Annotated[
        int | None, typer.Option(min=1, max=MAX_CLIPS, help="How many, in place of the scenario's number.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=10, max=MAX_TIMEOUT_S // 2, help="The most seconds to wait for the build.")
    ] = 120,
) -> None:
    """Launch a Unity build through ML-Agents, and record clips while a policy plays it."""
    from paintover.recording.ml_agents import AgentRun, record_agent

    record_agent(AgentRun(build, scenario, output, python, policy, clips, timeout))
