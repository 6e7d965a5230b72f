"""What the commands' signatures share."""

from pathlib import Path
from typing import Annotated

import typer

RendererName = Annotated[str, typer.Option("--renderer", metavar="NAME")]
Output = Annotated[Path, typer.Option("--output", "-o", help="An .mp4, .mov or .mkv file.")]
