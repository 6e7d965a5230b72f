"""Estimates a video's buffers, and writes them to a folder."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from paintover.clips.footage_in import FootageReader, check_takes_fps, footage_files, only_footage, open_footage
from paintover.clips.overlay.bars import Bars
from paintover.clips.plain_frames import plain_frames
from paintover.core.errors import PaintoverError
from paintover.core.frame import Frame
from paintover.core.progress import tracked
from paintover.renderers.inverse.estimate import Inferred
from paintover.renderers.inverse.estimator import Estimator
from paintover.renderers.inverse.export import check_folder, write_buffers


def _estimated(video: FootageReader, estimator: Estimator, whole_frame: bool) -> Iterator[tuple[Inferred, Bars]]:
    waiting: deque[Bars] = deque()

    def frames() -> Iterator[Frame]:
        for frame, _, layers in plain_frames(video, whole_frame=whole_frame):
            waiting.append(layers.bars)
            yield frame

    return ((frame, waiting.popleft()) for frame in estimator.follow(frames()))


def run_buffers(
    source: Path, output: Path, depth_model: str | None = None, *,
    fps: float | None = None, whole_frame: bool = False, force: bool = False,
) -> None:  # fmt: skip
    source = only_footage(source) if source.is_dir() else source
    check_takes_fps([source], fps)
    check_folder(output, footage_files(source), force=force)
    with open_footage(source, fps) as video:
        frames = _estimated(video, Estimator(depth_model), whole_frame)
        write_buffers(output.resolve(), tracked(frames, video.frame_count, "Estimating"))
    if video.damage:
        raise PaintoverError(
            f"{video.damage} Those frames are in {output}; copy or export the video again for the rest."
        )
    print(f"Wrote {output}")
