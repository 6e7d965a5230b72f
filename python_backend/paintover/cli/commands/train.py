"""Learning a look: `train` and `distill`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.options import (
    MAX_SEED,
    MAX_TRAINING_STEPS,
    DetectorName,
    Force,
    LevelScale,
    LevelUp,
    RendererName,
    not_nan,
)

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
    sources: Annotated[list[str], typer.Argument(metavar="LEVEL_OR_CLIPS_DIR[=WEIGHT]...")],
    output: _StyleFolder,
    scale: LevelScale = None,
    up: LevelUp = None,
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
    """Learn a style from a textured level or paired clips, as a LoRA for one renderer. Run it again to resume."""
    from paintover.training.launch import Request, run_training
    from paintover.training.run import RunOptions

    choices: dict[str, object] = {
        "steps": steps, "batch": batch, "rank": rank, "rate": rate, "seed": seed, "augment": augment,
        "precision": precision,
    }  # fmt: skip
    options = RunOptions(
        micro_batch,
        gradient_checkpointing,
        preview_every=preview_every,
        previews=previews,
        restart=restart,
        force=force,
    )
    request = Request(
        sources, output, renderer, choices, options, hold_out, validation, detector, fsdp, pause_after, dry_run,
        scale, up,
    )  # fmt: skip
    run_training(request)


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
    from paintover.training.launch import Request, run_distilling
    from paintover.training.run import RunOptions

    choices = {"steps": steps, "batch": batch, "rank": rank, "rate": rate, "seed": seed, "precision": precision}
    options = RunOptions(
        micro_batch,
        gradient_checkpointing,
        preview_every=preview_every,
        previews=previews,
        restart=restart,
        force=force,
    )
    request = Request(
        sources, output, renderer, dict(choices), options, hold_out, validation, pause_after_min=pause_after,
        dry_run=dry_run,
    )  # fmt: skip
    run_distilling(request, style, student_steps)
