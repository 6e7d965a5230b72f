"""`paintover render LEVEL`: a still or a video of a level file."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

import numpy as np

from paintover.clips.video_in import Picture
from paintover.clips.video_out import SUFFIXES, steady_layout, write_video
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Class, Frame
from paintover.core.outputs import check_outputs, write_marked_png
from paintover.core.picture_encoding import encoded
from paintover.core.progress import tracked
from paintover.levels.reading import level_files, read_level
from paintover.levels.views import ViewsFile
from paintover.live.options import LiveOptions
from paintover.live.worlds import stored_keyframes
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.sandbox.stage import Shot
from paintover.sandbox.viewer.viewer import Viewer
from paintover.serving.level_shots import Framing
from paintover.serving.settings import DEFAULT_MEMORY
from paintover.styles.style import Style

log = logging.getLogger("paintover")

# Places in a pixel, from its centre: no two share a row or a column.
_JITTER_PX = (np.stack([np.arange(8), (3 * np.arange(8) + 1) % 8], axis=1) + 0.5) / 8 - 0.5


@dataclass(frozen=True)
class Paint:
    renderer: str
    style: Style
    seed: int = 0

    def stream(self, *, remember: bool) -> Stream:
        """It starts from the level's pins and saved paint, as an exact session does."""
        renderer = load_renderer(self.renderer)
        stream = Stream(renderer, self.style, self.seed, remember=remember)
        memory = LiveOptions(memory_folder=DEFAULT_MEMORY)
        stream.recall = partial(stored_keyframes, renderer, self.style, self.seed, None, memory, cache(_warn))
        return stream


def _warn(notice: str) -> None:
    log.warning("%s", notice)


def _pictures(frames: Iterable[Frame], stream: Stream | None) -> Iterator[Array]:
    for picture in stream.paint_all(frames) if stream else frames:
        for notice in stream.take_notices() if stream else ():
            _warn(notice)
        yield picture.color


def _mean(pictures: Iterable[Array]) -> Array:
    total = sum(picture.astype(np.uint16) for picture in pictures)
    return np.asarray((total + len(_JITTER_PX) // 2) // len(_JITTER_PX), np.uint8)


def still(viewer: Viewer, shot: Shot, stream: Stream | None = None) -> Array:
    """Anti-aliased, as the mean of pictures that are each shifted within a pixel."""
    camera, centred = shot.camera, viewer.blockout(shot)
    if centred.classes is not None and (centred.classes == Class.SKY).all():
        low, high = (",".join(f"{value:.1f}" for value in corner) for corner in viewer.scene.bounds)
        _warn(f"None of the level is in this view. It lies between {low} and {high}, in metres with +Y up.")
    shifted = (replace(camera, cx=camera.cx + x, cy=camera.cy + y) for x, y in _JITTER_PX.tolist())
    frames = (viewer.blockout(replace(shot, camera=each)) for each in shifted)
    if stream and (stream.spec.reads_text or stream.spec.whole_chunks):
        # A generative model would invent other detail in each picture, and their mean would be a blur.
        return next(_pictures([replace(centred, color=_mean(_pictures(frames, None)))], stream))
    return _mean(tracked(_pictures(frames, stream), len(_JITTER_PX), "Painting" if stream else "Drawing"))


def render_level(
    level: Path,
    output: Path,
    framing: Framing,
    paint: Paint | None,
    *,
    scale: float | None = None,
    up: Literal["y", "z"] | None = None,
    force: bool = False,
) -> None:
    """Without `paint`, it writes the blockout."""
    is_still, views = output.suffix.lower() == ".png", ViewsFile(level)
    if not is_still and output.suffix.lower() not in SUFFIXES:
        raise PaintoverError(f"Cannot write {output}. Give a name that ends in .png, or in {', '.join(SUFFIXES)}.")
    framing.check(still=is_still)
    check_outputs([output], "render", [*level_files(level), paint.style.reference if paint else None], force=force)
    scene = read_level(level, scale=scale, up=up)
    for notice in scene.notices:
        _warn(notice)
    take = framing.take(scene, views, scale or 1.0, up or "y", still=is_still)
    with Viewer() as viewer:
        viewer.load(scene)
        stream = paint.stream(remember=not is_still) if paint else None
        if is_still:
            write_marked_png(output, encoded(still(viewer, next(take.shots()), stream), ".png"), "render")
            return
        colors = _pictures(map(viewer.blockout, take.shots()), stream)
        pictures = (Picture(color, index, 1) for index, color in enumerate(colors))
        counted = tracked(pictures, take.frames, "Painting" if stream else "Drawing")
        write_video(output, steady_layout(take.size, take.fps), counted, made_by="render")
