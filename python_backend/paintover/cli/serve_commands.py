"""The commands that run a backend. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

from paintover.cli.options import Output, RendererName
from paintover.renderers.registry import DEFAULT_RENDERER
from paintover.renderers.styles import Library
from paintover.wire.messages import DEFAULT_ADDRESS

app = typer.Typer()


@app.command()
def demo(
    output: Output = Path("paintover-demo.mp4"),
    frames: Annotated[int, typer.Option(min=1, help="Length, at 24 frames a second.")] = 360,
    renderer: RendererName = DEFAULT_RENDERER,
) -> None:
    """Play a sandbox level through a server, in each style in turn, and write a side-by-side video."""
    from paintover.cli.demo import run_demo

    run_demo(output, frames, renderer)


@app.command()
def serve(
    address: Annotated[str, typer.Option(help="Any but a loopback address needs PAINTOVER_TOKEN.")] = DEFAULT_ADDRESS,
    renderer: RendererName = DEFAULT_RENDERER,
    styles: Annotated[Path | None, typer.Option(help="A folder of style files to offer too.")] = None,
    paint_delay: Annotated[
        float, typer.Option(metavar="SECONDS", help="Hold each chunk back, to show how a slower GPU will feel.")
    ] = 0.0,
    memory: Annotated[Path | None, typer.Option(help="A folder in which levels' paint is saved and found.")] = None,
    memory_mb: Annotated[int, typer.Option(min=0, help="The most paint that a live session remembers.")] = 256,
) -> None:
    """Paint frames that arrive over ZeroMQ."""
    from paintover.cli.serve import live_options, run_server

    run_server(address, renderer, Library(styles), live_options(paint_delay, memory, memory_mb))
