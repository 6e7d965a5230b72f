"""`paintover buffers`."""

from pathlib import Path

from paintover.cli.progress import tracked
from paintover.cli.render import plain_frames, warn_of_hdr
from paintover.clips.video_in import VideoReader
from paintover.errors import PaintoverError
from paintover.files import new_folder
from paintover.inverse.estimator import Estimator
from paintover.inverse.export import write_buffers


def run_buffers(source: Path, output: Path, depth_model: str | None = None) -> None:
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise PaintoverError(f"{output} is already there. Give a new or empty folder after -o.")
    with VideoReader(source) as video:
        warn_of_hdr(video, source)
        frames = Estimator(depth_model).follow(frame for frame, _ in plain_frames(video))
        with new_folder(output.resolve()) as partial:
            write_buffers(partial, tracked(frames, video.frame_count, "Estimating"))
    if video.damage:
        raise PaintoverError(
            f"{video.damage} Those frames are in {output}; copy or export the video again for the rest."
        )
    print(f"Wrote {output}")
