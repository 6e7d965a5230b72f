"""`python -m tools recipe calibration-frames` draws the frames on which nano's INT8 ranges are measured."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from paintover.core.files import replacing
from paintover.core.frame import Frame
from paintover.wire.frames import write_frame
from safetensors.numpy import save

from tools.recipes.demo_clip import toured_frames


def write_calibration_frames(path: Path, frames: Sequence[Frame]) -> None:
    """Each part of each frame's protocol message is a tensor of bytes, named FRAME.PART."""
    tensors = {
        f"{number}.{place}": np.frombuffer(part, np.uint8)
        for number, frame in enumerate(frames)
        for place, part in enumerate(write_frame(frame, "zlib"))
    }
    with replacing(path) as partial:
        partial.write_bytes(save(tensors, metadata={"version": "1"}))


def main(
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("runs/calibration_frames.safetensors"),
) -> None:
    """Draw three frames of the sandbox's tour. Shipping new ones changes the INT8 backend's seeded paint."""
    frames = toured_frames()
    write_calibration_frames(out, [frames[0], frames[(len(frames) - 1) // 2], frames[-1]])
    print(f"Wrote {out}")
