"""Renders the views that teach nano's network, and those that measure it."""

import zlib
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from tools.recipes.light_views import cycles, generated_stage, level_stage

_VIEWS_OF_A_GENERATED_LEVEL = 10


def main(
    output: Annotated[Path, typer.Argument(help="The folder for the views.")],
    blender_python: Annotated[Path, typer.Option(help="A Python that has `bpy` 4.5.")],
    levels: Annotated[list[Path] | None, typer.Argument(help="Level files, with markers.")] = None,
    views: Annotated[int, typer.Option(min=1, help="Views of each level file.")] = 70,
    generated: Annotated[int, typer.Option(min=0, help="How many levels to generate as well.")] = 48,
    samples: Annotated[int, typer.Option(min=1, help="Samples for each pixel. Noisy labels train well.")] = 4,
) -> None:
    output.mkdir(parents=True, exist_ok=True)
    stages = [(level_stage(path), views) for path in levels or ()]
    stages += [(generated_stage(number), _VIEWS_OF_A_GENERATED_LEVEL) for number in range(generated)]
    with cycles(blender_python) as renderer:
        for stage, count in stages:
            renderer.render(stage, count, samples, output, np.random.default_rng(zlib.crc32(stage.name.encode())))
            typer.echo(f"{stage.name}: {count} views")
