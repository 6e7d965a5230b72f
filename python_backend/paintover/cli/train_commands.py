"""The commands that learn a look. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.clip_commands import DetectorName
from paintover.cli.options import RendererName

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
    from paintover.training.lora.run import Conduct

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
