"""The commands that learn a look. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.clip_commands import DetectorName, ShardOption
from paintover.cli.options import RendererName
from paintover.cli.shards import take_shard

app = typer.Typer()


@app.command()
def train(
    sources: Annotated[list[str], typer.Argument(metavar="CLIPS_DIR[=WEIGHT]...")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STYLE_DIR")],
    renderer: RendererName = "nano",
    steps: Annotated[int | None, typer.Option(min=1, help="This and the next three default by renderer.")] = None,
    batch: Annotated[int | None, typer.Option(min=1, help="Samples in a step, over all processes.")] = None,
    rank: Annotated[int | None, typer.Option(min=1, max=1024)] = None,
    rate: Annotated[float | None, typer.Option(help="The peak learning rate.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**53 - 1)] = 0,
    augment: Annotated[float, typer.Option(min=0, max=1, help="The share with motion blur and colour jitter.")] = 0,
    precision: Annotated[Literal["bf16", "fp32"] | None, typer.Option(help="bf16 on a GPU that has it.")] = None,
    micro_batch: Annotated[int | None, typer.Option(min=1, help="Samples at a time; gradients accumulate.")] = None,
    gradient_checkpointing: Annotated[bool, typer.Option(help="Recompute activations to save memory.")] = True,
    fsdp: Annotated[bool, typer.Option("--fsdp", help="Shard the model over the launched processes.")] = False,
    hold_out: Annotated[float, typer.Option(min=0, max=0.5, help="The share of levels kept for previews.")] = 0.1,
    validation: Annotated[Path | None, typer.Option(metavar="CLIPS_DIR", help="Hold these out instead.")] = None,
    previews: Annotated[int, typer.Option(min=0, help="How many held-out clips to paint and score.")] = 3,
    preview_every: Annotated[int | None, typer.Option(min=1, help="Steps; a quarter of the run.")] = None,
    detector: DetectorName = "sandbox",
    pause_after: Annotated[float | None, typer.Option(min=0.001, metavar="MINUTES", help="Then save and stop.")] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Discard the checkpoint and begin again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the clips and the memory needed.")] = False,
) -> None:
    """Learn a style from paired clips, as a LoRA for one renderer. Run it again to resume."""
    from paintover.cli.train import Request, run_training
    from paintover.tuning.run import Conduct

    choices: dict[str, object] = {
        "steps": steps, "batch": batch, "rank": rank, "rate": rate, "seed": seed, "augment": augment,
        "precision": precision,
    }  # fmt: skip
    conduct = Conduct(
        micro_batch, gradient_checkpointing, preview_every=preview_every, previews=previews, restart=restart
    )
    run_training(
        Request(sources, output, renderer, choices, conduct, hold_out, validation, detector, fsdp, pause_after, dry_run)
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
    shortest: Annotated[int, typer.Option(min=6, help="The fewest frames in a clip.")] = 22,
    fps: Annotated[int, typer.Option(min=1, max=240)] = 24,
    size: Annotated[str, typer.Option(metavar="WxH", help="Larger footage is shrunk to this area.")] = "1344x768",
    variants: Annotated[int, typer.Option(min=0, max=16, help="Copies with motion blur and colour jitter.")] = 0,
    seed: Annotated[int, typer.Option(min=0, max=2**53 - 1)] = 0,
    shard: ShardOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the pieces, and detect nothing.")] = False,
) -> None:
    """Make paired clips from plain gameplay footage, by redrawing its entities as proxies. Run it again to resume."""
    from paintover.cli.import_footage import run_import, subjects_of
    from paintover.cli.record import size_of
    from paintover.importing.plan import Recipe
    from paintover.importing.shapes import SHAPES

    (width, height), shapes = size_of(size), SHAPES if shape == "mixed" else (shape,)
    recipe = Recipe(
        subjects_of(subject or ()), detector, shapes, fps, width * height, frames, shortest, description, look, seed
    )
    run_import(sources, output, recipe, variants, take_shard(shard), dry_run=dry_run)
