"""The commands that make, paint and judge clips and videos. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

from paintover.cli.options import Output, RendererName
from paintover.renderers.registry import DEFAULT_RENDERER
from paintover.renderers.styles import DEFAULT_STYLE, find_style

app = typer.Typer()


@app.command()
def render(
    video: Path,
    output: Output,
    renderer: RendererName = DEFAULT_RENDERER,
    style: Annotated[str, typer.Option(metavar="NAME_OR_PATH")] = DEFAULT_STYLE,
    strength: Annotated[float | None, typer.Option(help="Multiplies the style's LoRA, 0 to 2.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**53 - 1)] = 0,
) -> None:
    """Paint a video file, keeping its size, timing, sound and orientation."""
    from paintover.cli.render import render_video

    render_video(video, output, renderer, find_style(style).adjusted(strength), seed)
