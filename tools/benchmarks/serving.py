"""The benchmarks that try a real `paintover serve` with clients that misbehave."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from paintover.styles.style import Library

from tools.benchmarks import churn
from tools.benchmarks.limits import limits as try_limits
from tools.benchmarks.limits import neighbours as try_neighbours
from tools.benchmarks.scenes import ScriptedWalk
from tools.benchmarks.timing import served

app = typer.Typer()

Folder = Annotated[Path, typer.Option(help="Keeps the drawn frames.")]
Seconds = Annotated[float, typer.Option(min=1)]
_FOLDER = Path("runs/live")


@app.command(name="churn")
def churn_clients(folder: Folder = _FOLDER, seconds: Seconds = 600) -> None:
    """Eight clients, killed and restarted at random: the backend's memory, and whether any reply is wrong."""
    frames = [replace(f, level="soak") for f in ScriptedWalk(folder, 7, 2, 120, True, 70, (128, 72)).frames[::2]]
    with served(0) as (address, server):
        churn.churn(address, server, frames, list(Library().paths()), seconds)


@app.command()
def limits() -> None:
    """How soon input beyond each limit is refused, by a backend whose memory is capped."""
    with served(0) as (address, server):
        try_limits(address, server)


@app.command()
def neighbours(folder: Folder = _FOLDER, seconds: Seconds = 10) -> None:
    """One client's reply times, beside another that stalls or floods."""
    with served(1.5) as (address, _):
        try_neighbours(address, ScriptedWalk(folder, 7, 8, 120, True, 70), seconds)
