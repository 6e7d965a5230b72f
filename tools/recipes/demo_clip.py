"""`python -m tools recipe demo-clip` records the start of the sandbox's tour as an ordinary clip."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from paintover.clips.demo_clip import DEMO_CLIP
from paintover.clips.manifest import Origin
from paintover.clips.overwriting import is_up_to_date, replacing_clip
from paintover.clips.writer import ClipWriter
from paintover.core.frame import Frame
from paintover.sandbox.stage import Stage
from paintover.sandbox.tour import DEMO_SEED, RATE, tour

SIZE, FRAMES = (448, 252), 40
_RECIPE = "demo-clip"
# Depth keeps 15 bits of its mantissa, which is 0.3 mm at 10 m. The rest is noise that does not compress.
_KEPT_DEPTH_BITS = np.uint32(0xFFFFFF00)


def toured_frames(count: int = FRAMES) -> list[Frame]:
    with Stage() as stage:
        return [stage.blockout(shot) for shot in tour(stage, DEMO_SEED, SIZE, count)]


def main(
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The clip's folder.  [default: the shipped one]", show_default=False)
    ] = DEMO_CLIP,
    frames: Annotated[int, typer.Option(min=1, max=1000)] = FRAMES,
    force: Annotated[bool, typer.Option("--force", help="Replace a clip that this recipe did not make.")] = False,
) -> None:
    """Record the clip that the demo replays where there is no OpenGL."""
    is_up_to_date(out, _RECIPE, {}, force=force)  # It refuses a folder that holds anything else.
    toured = toured_frames(frames)
    origin = Origin(
        source="scenario", engine="sandbox", fps=RATE, level=toured[0].level, seed=DEMO_SEED, recipe=_RECIPE
    )
    with replacing_clip(out) as partial, ClipWriter(partial, origin, shown=[0]) as writer:
        for frame in toured:
            assert frame.depth_m is not None
            writer.add(replace(frame, depth_m=(frame.depth_m.view(np.uint32) & _KEPT_DEPTH_BITS).view(np.float32)))
        writer.finish("A walk through a sandbox town.")
    print(f"Wrote {out}")
