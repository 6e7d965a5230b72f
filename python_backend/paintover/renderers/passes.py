"""Paints render passes, which are the blockout and its geometry."""

import logging
from collections.abc import Iterator
from pathlib import Path

from paintover.clips.passes.sequence import PassSequence
from paintover.clips.video_in import Picture
from paintover.clips.video_out import SUFFIXES, steady_layout, write_video
from paintover.core.errors import PaintoverError
from paintover.core.outputs import check_outputs, write_marked_png
from paintover.core.picture_encoding import encoded
from paintover.core.progress import tracked
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.styles.style import Style

log = logging.getLogger("paintover")


def _painted(passes: PassSequence, stream: Stream) -> Iterator[Picture]:
    for index, painted in enumerate(stream.paint_all(passes.frames())):
        for notice in stream.take_notices():
            log.warning("%s", notice)
        yield Picture(painted.color, index, 1)


def render_passes(
    source: Path, output: Path, renderer_name: str, style: Style, seed: int, *,
    camera: str | None = None, fps: float | None = None, force: bool = False,
) -> None:  # fmt: skip
    passes, is_still = PassSequence(source, camera, fps), output.suffix.lower() == ".png"
    count = len(passes.numbers)
    if output.suffix.lower() not in SUFFIXES + (".png",) * (count == 1):
        raise PaintoverError(
            f"{source} holds {count} frames of render passes, which cannot be written to {output}. "
            f"Give a name that ends in {', '.join(SUFFIXES)}, or in .png for one frame."
        )
    check_outputs([output], "render", [*passes.files(passes.numbers), *passes.side_files, style.reference], force=force)
    print("\n".join(passes.summary), flush=True)
    pictures = _painted(passes, Stream(load_renderer(renderer_name), style, seed))
    if is_still:
        write_marked_png(output, encoded(next(pictures).color, ".png"), "render")
    else:
        layout = steady_layout(passes.size, passes.fps)
        write_video(output, layout, tracked(pictures, count, "Painting"), made_by="render")
