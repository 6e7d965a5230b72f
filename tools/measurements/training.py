"""`python -m tools measure training` measures how like a finished level a style paints views that it never saw."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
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
from paintover.training.selection import identity_of

BASELINES = ("mean colour by part", "the same, lit by the blockout")


def _regions(frame: Frame) -> Iterator[tuple[tuple[Hashable, ...], Array]]:
    """Each part's pixels, with its name and what stands in for one that was never seen: its class, then anything."""
    none = np.zeros(frame.color.shape[:2], np.int32)
    parts, classes = (none if image is None else image.astype(np.int32) for image in (frame.parts, frame.classes))
    codes = parts * len(Class) + classes
    for code in np.flatnonzero(np.bincount(codes.ravel())).tolist():
        part, label = divmod(code, len(Class))
        yield (*([frame.part_names[part]] if part else []), label, None), codes == code


class MeanColors:
    """The baselines. The lit one is the blockout, times each part's gain by least squares."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self._sums = defaultdict[Hashable, Array](lambda: np.zeros((4, 3)))
        for clip in clips:
            for frame, target in zip(clip.frames(), clip.pictures(TARGET), strict=True):
                for keys, inside in _regions(frame):
                    wanted, grey = (picture[inside][::5].astype(float) for picture in (target, frame.color))
                    sums = np.sum([wanted, np.ones_like(wanted), wanted * grey, grey * grey], axis=1)
                    for key in keys:
                        self._sums[key] += sums

    def painted(self, frame: Frame) -> list[Array]:
        flat, lit = np.empty_like(frame.color), np.empty_like(frame.color)
        for keys, inside in _regions(frame):
            total, count, product, square = next(self._sums[key] for key in keys if key in self._sums)
            flat[inside] = (total / count).round()
            lit[inside] = (frame.color[inside] * product / (square + 1e-9)).round().clip(0, 255)
        return [flat, lit]


def main(
    learned: Annotated[Path, typer.Argument(help="The clips that were trained on, for the baselines.")],
    unseen: Annotated[Path, typer.Argument(help="Other clips, of the same level or of others.")],
    styles: Annotated[list[str], typer.Argument(help="Names or paths. A style's nano/look.toml paints with no LoRA.")],
    every: Annotated[int, typer.Option(min=1, help="Judge each frame of this many. All are painted.")] = 4,
) -> None:
    """Print each style's PSNR and perceptual distance, beside those of painting each part in its mean colour."""
    known, clips = ([Clip(path) for path in find_clips(folder)] for folder in (learned, unseen))
    identities = set(map(identity_of, known))
    for clip in (clip for clip in clips if identity_of(clip) in identities):
        raise PaintoverError(f"{clip.folder} is in {learned} too. Judge on clips that were not learned.")
    baselines, perceptual, nano, by_clip = MeanColors(known), Perceptual(), load_renderer("nano"), []
    for clip in clips:
        streams, scores = [Stream(nano, find_style(name)).paint_all(clip.frames()) for name in styles], []
        for frame, truth, *painted in zip(clip.frames(), clip.pictures(TARGET), *streams, strict=True):
            if frame.index % every == min(every, clip.manifest.frames) - 1:
                pictures = [*(one.color for one in painted), *baselines.painted(frame)]
                scores.append([[psnr(one, truth) for one in pictures], perceptual.distances(truth, *pictures)])
        by_clip.append(np.mean(scores, axis=0))
    psnrs, distances = np.transpose(by_clip, (1, 2, 0))
    rows = [["", "PSNR", "distance", f"clips of {len(clips)} in which the first is better by each"]]
    for name, decibels, apart in zip([*styles, *BASELINES], psnrs, distances, strict=True):
        errors = [own.std() / max(len(own) - 1, 1) ** 0.5 for own in (decibels, apart)]
        figures = f"{decibels.mean():.2f} ± {errors[0]:.2f}", f"{apart.mean():.3f} ± {errors[1]:.3f}"
        rows.append([name, *figures, f"{(psnrs[0] > decibels).sum()}, {(distances[0] < apart).sum()}"])
    print(laid_out(rows))
