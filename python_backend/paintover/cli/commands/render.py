"""Painting files: `render` and `buffers`."""

from pathlib import Path
from typing import Annotated

import typer

from paintover.cli.options import (
    MAX_SEED,
    DepthModelName,
    Force,
    RendererName,
    ShardOption,
)
from paintover.core.shards import take_shard
from paintover.renderers.registry import DEFAULT_RENDERER
from paintover.styles.style import DEFAULT_STYLE, find_style

app = typer.Typer()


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
    from paintover.renderers.batch import run_render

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
    from paintover.renderers.inverse.video_buffers import run_buffers

    run_buffers(source, output, depth_model, force=force)
