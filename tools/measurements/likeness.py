"""`python -m tools measure likeness` measures how like a game's own pictures a style paints its unseen levels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from paintover.clips.clip import Clip, find_clips
from paintover.clips.manifest import TARGET
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Class, Frame
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.scoring.picture_metrics import Perceptual, psnr
from paintover.scoring.tables import laid_out
from paintover.styles.style import find_style


def _classes(frame: Frame) -> Array:
    return np.zeros(frame.color.shape[:2], np.uint8) if frame.classes is None else frame.classes


def class_colors(clips: Sequence[Clip]) -> Array:
    """Each class's mean colour in the targets. A class that never shows gets the mean of all."""
    sums = np.zeros((len(Class), 4))
    for clip in clips:
        for frame, target in zip(clip.frames(), clip.pictures(TARGET), strict=True):
            classes, channels = _classes(frame)[::3, ::3].ravel(), target[::3, ::3].reshape(-1, 3).T
            sums += np.transpose([np.bincount(classes, weights, len(Class)) for weights in (*channels, None)])
    sums[sums[:, 3] == 0] = sums.sum(axis=0)
    return np.asarray((sums[:, :3] / sums[:, 3:]).round(), np.uint8)


def main(
    learned: Annotated[Path, typer.Argument(help="The clips that were trained on, for the mean-colour baseline.")],
    unseen: Annotated[Path, typer.Argument(help="Clips of other levels.")],
    styles: Annotated[list[str], typer.Argument(help="Names or paths; village is the untuned base.")],
    every: Annotated[int, typer.Option(min=1, help="Judge each frame of this many. All are painted.")] = 4,
) -> None:
    """Print each style's perceptual distance and PSNR, beside those of painting each class in its mean colour."""
    known, clips = ([Clip(path) for path in find_clips(folder)] for folder in (learned, unseen))
    if shared := {clip.manifest.level for clip in known} & {clip.manifest.level for clip in clips}:
        raise PaintoverError(f"The level {shared.pop()} is in both folders. Judge on levels that were not learned.")
    colors, perceptual, nano, by_clip = class_colors(known), Perceptual(), load_renderer("nano"), []
    for clip in clips:
        streams, scores = [Stream(nano, find_style(name)).paint_all(clip.frames()) for name in styles], []
        for frame, truth, *painted in zip(clip.frames(), clip.pictures(TARGET), *streams, strict=True):
            if frame.index % every == min(every, clip.manifest.frames) - 1:
                pictures = [*(one.color for one in painted), colors[_classes(frame)], frame.color]
                scores.append([perceptual.distances(truth, *pictures), [psnr(one, truth) for one in pictures]])
        by_clip.append(np.mean(scores, axis=0))
    distances, psnrs = np.transpose(by_clip, (1, 2, 0))
    rows = [["", "distance", "standard error", "PSNR", f"clips of {len(clips)} in which the first is nearer"]]
    for name, own, decibels in zip([*styles, "mean colour by class", "blockout"], distances, psnrs, strict=True):
        error = own.std() / max(len(own) - 1, 1) ** 0.5
        rows.append(
            [name, f"{own.mean():.3f}", f"{error:.3f}", f"{decibels.mean():.1f}", str((distances[0] < own).sum())]
        )
    print(laid_out(rows))
