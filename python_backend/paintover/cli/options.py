"""What the commands' signatures share."""

from pathlib import Path
from typing import Annotated

import typer

RendererName = Annotated[
    str,
    typer.Option(
        "--renderer",
        metavar="NAME[:MODEL][,KEY=VALUE]",
        help="nano, auto, or one that `paintover models` lists. MODEL is a folder or a hub name.",
    ),
]
Output = Annotated[Path, typer.Option("--output", "-o", help="An .mp4, .mov or .mkv file.")]
