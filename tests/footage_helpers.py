"""Tiny footage of a scene that slides by."""

import cv2
import numpy as np
from paintover.clips.footage_in import open_footage
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video


def scene(frames=8, size=(256, 144), pan=5, seed=0):
    """Grey blocks, under a camera that moves `pan` pixels right and half as many down in each frame."""
    blocks = np.random.default_rng(seed).integers(70, 170, (size[1] + pan * frames, size[0] + pan * frames), np.uint8)
    world = cv2.resize(blocks[::12, ::12], None, fx=12, fy=12, interpolation=cv2.INTER_NEAREST)
    world = cv2.GaussianBlur(world, (0, 0), 0.8)[..., None].repeat(3, axis=2)
    return np.array([world[pan * n // 2 :, pan * n :][: size[1], : size[0]] for n in range(frames)])


def film(path, pictures, rate=24):
    layout = steady_layout(pictures[0].shape[1::-1], rate)
    write_video(path, layout, (Picture(picture, n, 1) for n, picture in enumerate(pictures)))
    return path


def read(path):
    """The pictures, and their times in seconds."""
    with open_footage(path) as video:
        pictures = list(video)
    return np.array([p.color for p in pictures]), [float(p.pts * video.layout.time_base) for p in pictures]
