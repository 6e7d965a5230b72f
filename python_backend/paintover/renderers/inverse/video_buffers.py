"""Estimates a video's buffers, and writes them to a folder."""

from pathlib import Path

from paintover.clips.plain_frames import plain_frames, warn_of_hdr
from paintover.clips.video_in import VideoReader
from paintover.core.errors import PaintoverError
from paintover.core.progress import tracked
from paintover.renderers.inverse.estimator import Estimator
from paintover.renderers.inverse.export import check_folder, write_buffers


def run_buffers(source: Path, output: Path, depth_model: str | None = None, *, force: bool = False) -> None:
    check_folder(output, source, force=force)
    with VideoReader(source) as video:
        warn_of_hdr(video, source)
        frames = Estimator(depth_model).follow(frame for frame, _ in plain_frames(video))
        write_buffers(output.resolve(), tracked(frames, video.frame_count, "Estimating"))
    if video.damage:
        raise PaintoverError(
            f"{video.damage} Those frames are in {output}; copy or export the video again for the rest."
        )
    print(f"Wrote {output}")
