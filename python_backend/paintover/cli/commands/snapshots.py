"""Painting snapshots again: `repaint` and `sheet`."""

from pathlib import Path
from typing import Annotated

import typer

from paintover.cli.options import MAX_SEED, Force, RendererName, StylesFolder
from paintover.renderers.registry import DEFAULT_RENDERER
from paintover.serving.settings import DEFAULT_SNAPSHOTS

app = typer.Typer()


@app.command()
def repaint(
    snapshot: Annotated[Path, typer.Argument(metavar="SNAPSHOT")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png file.")],
    renderer: Annotated[str | None, typer.Option(metavar="NAME", help="[default: the snapshot's]")] = None,
    style: Annotated[str | None, typer.Option(metavar="NAME_OR_PATH", help="[default: the snapshot's]")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=MAX_SEED, help="[default: the snapshot's]")] = None,
    styles: StylesFolder = None,
    force: Force = False,
) -> None:
    """Paint a snapshot from the page again, with any renderer, style or seed."""
    from paintover.serving.snapshots.repainting import run_repaint

    run_repaint(snapshot, output, renderer, style, seed, styles, force=force)


@app.command()
def sheet(
    snapshots: Annotated[Path, typer.Argument(metavar="SNAPSHOTS")] = DEFAULT_SNAPSHOTS,
    output: Annotated[Path, typer.Option("--output", "-o", help="An .html or .png file.")] = Path("review.html"),
    renderer: RendererName = DEFAULT_RENDERER,
    style: Annotated[
        list[str] | None, typer.Option(metavar="NAME_OR_PATH", help="A column; repeat it for more.  [default: all]")
    ] = None,
    styles: StylesFolder = None,
    force: Force = False,
) -> None:
    """Paint every snapshot in every style, as a review sheet."""
    from paintover.serving.snapshots.repainting import run_sheet

    run_sheet(snapshots, output, renderer, style or [], styles, force=force)
