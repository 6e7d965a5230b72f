"""What the commands' signatures share."""

import math
from typing import Annotated

import typer

MAX_SEED = 2**53 - 1
MAX_CLIPS, MAX_FRAMES, MAX_TRAINING_STEPS, MAX_TIMEOUT_S = 100_000, 1_000_000, 10_000_000, 86_400

RendererName = Annotated[
    str,
    typer.Option(
        "--renderer",
        metavar="NAME[:MODEL][,KEY=VALUE]",
        help="nano, auto, or one that `paintover models` lists. MODEL is a folder or a hub name.",
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace output that this command did not make, or that changed.")]


def not_nan(value: float | None) -> float | None:
    """The callback of every float option, since NaN passes any test of a range."""
    if value is not None and math.isnan(value):
        raise typer.BadParameter("nan is not a number. Give one in the range that --help shows.")
    return value
