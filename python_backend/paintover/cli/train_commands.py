"""The commands that learn a look. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.clip_commands import DepthModelName, DetectorName, ShardOption
from paintover.cli.options import MAX_SEED, MAX_TRAINING_STEPS, Force, RendererName, not_nan
from paintover.cli.shards import take_shard

app = typer.Typer()

_Sources = Annotated[list[str], typer.Argument(metavar="CLIPS_DIR[=WEIGHT]...")]
_StyleFolder = Annotated[Path, typer.Option("--output", "-o", metavar="STYLE_DIR")]
_Steps = Annotated[
    int | None,
    typer.Option(min=1, max=MAX_TRAINING_STEPS, help="Training steps. This and the next three default by renderer."),
]
_Batch = Annotated[int | None, typer.Option(min=1, max=4096, help="Samples in a step, over all processes.")]
_Rank = Annotated[int | None, typer.Option(min=1, max=1024)]
_Rate = Annotated[float | None, typer.Option(min=0, max=1, callback=not_nan, help="The peak learning rate.")]
_Seed = Annotated[int, typer.Option(min=0, max=MAX_SEED)]
_Precision = Annotated[Literal["bf16", "fp32"] | None, typer.Option(help="bf16 on a GPU that has it.")]
_MicroBatch = Annotated[int | None, typer.Option(min=1, max=4096, help="Samples at a time; gradients accumulate.")]
_Checkpointing = Annotated[bool, typer.Option(help="Recompute activations to save memory.")]
_HoldOut = Annotated[
    float, typer.Option(min=0, max=0.5, callback=not_nan, help="The share of levels kept for previews.")
]
_Validation = Annotated[Path | None, typer.Option(metavar="CLIPS_DIR", help="Hold these out instead.")]
_Previews = Annotated[int, typer.Option(min=0, max=1000, help="How many held-out clips to paint and score.")]
_PreviewEvery = Annotated[int | None, typer.Option(min=1, max=MAX_TRAINING_STEPS, help="Steps; a quarter of the run.")]
_PauseAfter = Annotated[
    float | None, typer.Option(min=0.001, max=1e6, callback=not_nan, metavar="MINUTES", help="Then save and stop.")
]
_Restart = Annotated[bool, typer.Option("--restart", help="Begin again, replacing the run's checkpoint and LoRA.")]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="List the clips and the memory needed.")]


@app.command()
def train(
    sources: _Sources,
    output: _StyleFolder,
    renderer: RendererName = "nano",
    steps: _Steps = None,
    batch: _Batch = None,
    rank: _Rank = None,
    rate: _Rate = None,
    seed: _Seed = 0,
    augment: Annotated[
        float, typer.Option(min=0, max=1, callback=not_nan, help="The share with motion blur and colour jitter.")
    ] = 0,
    precision: _Precision = None,
    micro_batch: _MicroBatch = None,
    gradient_checkpointing: _Checkpointing = True,
    fsdp: Annotated[bool, typer.Option("--fsdp", help="Shard the model over the launched processes.")] = False,
    hold_out: _HoldOut = 0.1,
    validation: _Validation = None,
    previews: _Previews = 3,
    preview_every: _PreviewEvery = None,
    detector: DetectorName = "sandbox",
    pause_after: _PauseAfter = None,
    restart: _Restart = False,
    force: Force = False,
    dry_run: _DryRun = False,
) -> None:
    """Learn a style from paired clips, as a LoRA for one renderer. Run it again to resume."""
    from paintover.cli.train import Request, run_training
    from paintover.training.run import Conduct

    choices: dict[str, object] = {
        "steps": steps, "batch": batch, "rank": rank, "rate": rate, "seed": seed, "augment": augment,
        "precision": precision,
    }  # fmt: skip
    conduct = Conduct(
        micro_batch,
        gradient_checkpointing,
        preview_every=preview_every,
        previews=previews,
        restart=restart,
        force=force,
    )
    run_training(
        Request(sources, output, renderer, choices, conduct, hold_out, validation, detector, fsdp, pause_after, dry_run)
    )


@app.command()
def distill(
    sources: _Sources,
    output: _StyleFolder,
    renderer: RendererName = "nano",
    style: Annotated[str, typer.Option(metavar="NAME_OR_PATH", help="The teacher's look.")] = "village",
    student_steps: Annotated[
        int | None, typer.Option(min=1, max=4, help="Steps in which the student paints: 1 for nano, else 2.")
    ] = None,
    steps: _Steps = None,
    batch: _Batch = None,
    rank: _Rank = None,
    rate: _Rate = None,
    seed: _Seed = 0,
    precision: _Precision = None,
    micro_batch: _MicroBatch = None,
    gradient_checkpointing: _Checkpointing = True,
    hold_out: _HoldOut = 0.1,
    validation: _Validation = None,
    previews: _Previews = 3,
    preview_every: _PreviewEvery = None,
    pause_after: _PauseAfter = None,
    restart: _Restart = False,
    force: Force = False,
    dry_run: _DryRun = False,
) -> None:
    """Teach a style to paint in 1 to 4 streaming steps what it paints in many. Run it again to resume."""
    from paintover.cli.train import Request, run_distilling
    from paintover.training.run import Conduct

    choices = {"steps": steps, "batch": batch, "rank": rank, "rate": rate, "seed": seed, "precision": precision}
    conduct = Conduct(
        micro_batch,
        gradient_checkpointing,
        preview_every=preview_every,
        previews=previews,
        restart=restart,
        force=force,
    )
    request = Request(
        sources, output, renderer, dict(choices), conduct, hold_out, validation, pause_after_min=pause_after,
        dry_run=dry_run,
    )  # fmt: skip
    run_distilling(request, style, student_steps)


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
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the pieces, and detect nothing.")] = False,
    force: Force = False,
) -> None:
    """Make paired clips from plain gameplay footage, by redrawing its entities as proxies. Run it again to resume."""
    from paintover.cli.import_footage import run_import, subjects_of
    from paintover.cli.record import size_of
    from paintover.recording.importing.plan import ImportSettings
    from paintover.recording.importing.shapes import SHAPES

    (width, height), shapes = size_of(size), SHAPES if shape == "mixed" else (shape,)
    recipe = ImportSettings(
        subjects_of(subject or ()), detector, shapes, fps, width * height, frames, shortest, description, look, seed,
        inverse, depth_model,
    )  # fmt: skip
    run_import(sources, output, recipe, variants, take_shard(shard), dry_run=dry_run, force=force)
