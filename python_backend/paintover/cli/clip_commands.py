"""The commands that make, paint and judge clips and videos. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.options import (
    MAX_CLIPS,
    MAX_FRAMES,
    MAX_SEED,
    MAX_TIMEOUT_S,
    MAX_TRAINING_STEPS,
    Force,
    RendererName,
    not_nan,
)
from paintover.cli.shards import take_shard
from paintover.renderers.registry import DEFAULT_RENDERER
from paintover.styles.style import DEFAULT_STYLE, find_style
from paintover.wire.recording_messages import RECORDER_ADDRESS

app = typer.Typer()

DetectorName = Annotated[
    str,
    typer.Option("--detector", help="sandbox, detr, owlv2, sam3, a model's name or folder, or a .safetensors file."),
]
ShardOption = Annotated[
    str | None, typer.Option("--shard", metavar="I/N", help="Do part I of N, from 0. A launcher's ranks set it too.")
]
DepthModelName = Annotated[
    str | None, typer.Option("--depth-model", metavar="NAME_OR_FOLDER", help="A transformers model to estimate depth.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with figures from 0 to 1.")]


@app.command()
def render(
    source: Annotated[Path, typer.Argument(metavar="VIDEO_OR_CLIP")],
    output: Annotated[Path, typer.Option("--output", "-o", help="An .mp4, .mov or .mkv file; a folder for a batch.")],
    renderer: RendererName = DEFAULT_RENDERER,
    style: Annotated[str, typer.Option(metavar="NAME_OR_PATH")] = DEFAULT_STYLE,
    strength: Annotated[float | None, typer.Option(help="Multiplies the style's LoRA, 0 to 2.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=MAX_SEED)] = 0,
    shard: ShardOption = None,
    skip_existing: Annotated[bool, typer.Option("--skip-existing", help="Resume a batch.")] = False,
    inverse: Annotated[
        bool | None,
        typer.Option("--inverse/--no-inverse", help="Estimate a video's geometry. Only wan-gbuffer does unasked."),
    ] = None,
    depth_model: DepthModelName = None,
    force: Force = False,
) -> None:
    """Paint a clip with its geometry, a video file, or a folder of them, keeping size, timing and sound."""
    from paintover.cli.render import run_render

    run_render(
        source,
        output,
        renderer,
        find_style(style).adjusted(strength),
        seed,
        take_shard(shard),
        skip_existing=skip_existing,
        inverse=inverse,
        depth_model=depth_model,
        force=force,
    )


@app.command()
def buffers(
    source: Annotated[Path, typer.Argument(metavar="VIDEO")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER")],
    depth_model: DepthModelName = None,
    force: Force = False,
) -> None:
    """Estimate a video's depth, normals, classes, albedo, metallic and roughness, and write them as PNG files."""
    from paintover.cli.buffers import run_buffers

    run_buffers(source, output, depth_model, force=force)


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
    from paintover.cli.record import Wishes, record_play, record_scenario

    wishes = Wishes(output, engine, address, clips, only, frames, size, dry_run, timeout, take_shard(shard), force)
    (record_play if play else record_scenario)(scenario, wishes)


@app.command()
def validate(folder: Annotated[Path, typer.Argument(metavar="CLIPS_DIR")]) -> None:
    """Check that each clip is whole, that its streams are of one tick, and that it keeps its schedule."""
    from paintover.cli.record import validate_clips

    validate_clips(folder)


@app.command()
def score(
    clip: Annotated[Path, typer.Argument(metavar="CLIP_DIR")],
    video: Path,
    as_json: AsJson = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write each entity's timeline too.")] = None,
    detector: DetectorName = "sandbox",
    force: Force = False,
) -> None:
    """Measure whether a video shows every entity of its clip, in its place and on time."""
    from paintover.cli.score import run_score

    run_score(clip, video, detector, report, as_json, force=force)


@app.command()
def suite(
    output: Annotated[Path, typer.Option("--output", "-o", help="For clips, paint and reports.")] = Path(
        "paintover-suite"
    ),
    renderer: RendererName = DEFAULT_RENDERER,
    videos: Annotated[Path | None, typer.Option(help="Score this folder of renders, made elsewhere.")] = None,
    style: Annotated[str | None, typer.Option(metavar="NAME_OR_PATH", help="In place of each clip's own.")] = None,
    clips: Annotated[int | None, typer.Option(min=1, max=MAX_CLIPS, help="Only this many of each genre.")] = None,
    as_json: AsJson = False,
    detector: DetectorName = "sandbox",
    force: Force = False,
) -> None:
    """Record the fixed held-out clips, paint them, and score the paint."""
    from paintover.cli.score import run_suite

    chosen = find_style(style) if style else None
    run_suite(output, renderer, videos, detector, as_json, style=chosen, clips=clips, force=force)


@app.command()
def train_detector(
    folder: Annotated[Path, typer.Argument(metavar="CLIPS_DIR")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.safetensors")],
    steps: Annotated[int, typer.Option(min=1, max=MAX_TRAINING_STEPS)] = 1000,
    force: Force = False,
) -> None:
    """Teach the scoring detector your own game's look, from the targets of its clips."""
    from paintover.cli.score import run_detector_training

    run_detector_training(folder, output, steps, force=force)
