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
_NEAR_M, _NEAR_DEG = 2.0, 20.0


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


def _poses(clip: Clip) -> list[Array | None]:
    return [frame.camera.world_from_camera if frame.camera else None for frame in clip.frames()]


def _was_seen(pose: Array | None, learned: Array) -> bool:
    """Tours of one level share their routes, so another tour may show nearly the same view."""
    if pose is None:
        return False
    near = np.linalg.norm(learned[:, :3, 3] - pose[:3, 3], axis=1) < _NEAR_M
    return bool((near & (learned[:, :3, 2] @ pose[:3, 2] > np.cos(np.radians(_NEAR_DEG)))).any())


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
    poses = [(clip.manifest.level, pose) for clip in known for pose in _poses(clip) if pose is not None]
    for clip in clips:
        learned_poses = np.reshape([pose for level, pose in poses if level == clip.manifest.level], (-1, 4, 4))
        numbers = range(min(every, clip.manifest.frames) - 1, clip.manifest.frames, every)
        judged = {n for n, pose in enumerate(_poses(clip)) if n in numbers and not _was_seen(pose, learned_poses)}
        if not judged:
            continue
        streams, scores = [Stream(nano, find_style(name)).paint_all(clip.frames()) for name in styles], []
        for n, (frame, truth, *painted) in enumerate(zip(clip.frames(), clip.pictures(TARGET), *streams, strict=True)):
            if n in judged:
                pictures = [*(one.color for one in painted), *baselines.painted(frame)]
                scores.append([[psnr(one, truth) for one in pictures], perceptual.distances(truth, *pictures)])
        by_clip.append(np.mean(scores, axis=0))
    if not by_clip:
        raise PaintoverError(f"Every view in {unseen} is near one that was learned. Record more, with another seed.")
    psnrs, distances = np.transpose(by_clip, (1, 2, 0))
    rows = [["", "PSNR", "distance", f"clips of {len(by_clip)} in which the first is better by each"]]
    for name, decibels, apart in zip([*styles, *BASELINES], psnrs, distances, strict=True):
        errors = [own.std() / max(len(own) - 1, 1) ** 0.5 for own in (decibels, apart)]
        figures = f"{decibels.mean():.2f} ± {errors[0]:.2f}", f"{apart.mean():.3f} ± {errors[1]:.3f}"
        rows.append([name, *figures, f"{(psnrs[0] > decibels).sum()}, {(distances[0] < apart).sum()}"])
    print(laid_out(rows))
