"""`python -m tools measure plain-video` measures nano on plain video, with the inverse renderer and without."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from paintover.clips.augment import flow_between
from paintover.clips.video_in import VideoReader
from paintover.core.frame import Array, Frame
from paintover.history.reproject import resample
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.plain_video import Geometry
from paintover.renderers.stream import Stream
from paintover.sandbox.generate import rooms, town, yard
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.simulation import Simulation
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.tour import RATE
from paintover.scoring.picture_metrics import Perceptual, picture_edges, psnr
from paintover.styles.style import DEFAULT_STYLE, Library

from tools.measurements.paint_metrics import reprojection_error, surviving_edges
from tools.measurements.quality import SIZE
from tools.recipes.blockout_looks import random_look
from tools.recipes.inverse_views import open_shots

_CLIP_FRAMES, _VIDEO_STEP, _BROAD_PX = 8, 5, 6
_LEVELS = (town, town, town, town, yard, yard, rooms, rooms)


class Painters:
    """Paints frames twice, from their colour alone."""

    def __init__(self) -> None:
        self._nano, self._ways = NanoRenderer(), {"off": Geometry(False), "on": Geometry(True)}

    def __call__(self, frames: Sequence[Frame]) -> Iterator[tuple[str, list[Array], float]]:
        """Each way's name, its paint, and the mean number of figures in a frame."""
        for name, geometry in self._ways.items():
            plain = geometry.added((Frame(f.index, f.time_s, f.color) for f in frames), self._nano.spec)
            results = list(Stream(self._nano, Library().get(None)).paint_all(plain))
            mattes = [(painted.matte > 64).view(np.uint8) for painted in results if painted.matte is not None]
            figures = np.mean([cv2.connectedComponents(cv2.dilate(matte, None))[0] - 1 for matte in mattes])
            yield name, [painted.color for painted in results], float(figures)


def _dolly(stage: Stage, simulation: Simulation, rng: np.random.Generator) -> Iterator[Shot]:
    """A random view, whose camera slides sideways at 2 m/s."""
    first = next(open_shots(stage, simulation, rng, SIZE))
    for index in range(_CLIP_FRAMES):
        pose, time_s = first.camera.world_from_camera.copy(), first.time_s + index / RATE
        pose[:3, 3] += 2 * index / RATE * pose[:3, 0]
        yield Shot(replace(first.camera, world_from_camera=pose), SIZE, simulation.entities(time_s), index, time_s)


def sandbox(painters: Painters, first_seed: int = 101) -> None:
    perceptual, rows = Perceptual(), defaultdict(list)
    with Stage() as stage:
        for seed, make in enumerate(_LEVELS, first_seed):
            rng, simulation = np.random.default_rng(seed), Simulation(make(seed), seed)
            stage.load(simulation.level)
            for look in (BlockoutLook(), random_look(rng)):
                shots = list(_dolly(stage, simulation, rng))
                frames = [stage.blockout(shot, look) for shot in shots]
                truth = stage.finished(shots[-1], [DEFAULT_STYLE]).colors[DEFAULT_STYLE]
                for way, paint, _ in painters(frames):
                    flicker = np.mean(
                        [reprojection_error(*b, *a) for a, b in pairwise(zip(frames, paint, strict=True))]
                    )
                    fidelity = psnr(paint[-1], truth), *perceptual.distances(truth, paint[-1])
                    rows[make.__name__, way].append(
                        [*fidelity, float(flicker), *surviving_edges(frames[-1], paint[-1])]
                    )
    for (kind, way), values in rows.items():
        decibels, distance, flicker, kept, edges = np.mean(values, axis=0)
        text = f"{decibels:.1f} dB, perceptual {distance:.3f}, flicker {flicker:.2f}, edges kept {kept / edges:.1%}"
        print(f"{kind:6}{way:4}{text}", flush=True)


def _changes(frames: Sequence[Frame], paint: Sequence[Array]) -> Iterator[tuple[float, float]]:
    """The paint's change along the video's flow, in levels, and the share whose broad colour jumps."""
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in frames[0].size)))
    for (before, old), (frame, new) in pairwise(zip(frames, paint, strict=True)):
        positions = grid + flow_between(frame.color, before.color)
        same = cv2.absdiff(resample(before.color, positions), frame.color).max(axis=2) < 6
        change = resample(old, positions).astype(np.float32) - new
        yield (
            np.abs(change)[same].mean(),
            (np.abs(cv2.GaussianBlur(change, (0, 0), _BROAD_PX)).max(axis=2) > 20)[same].mean(),
        )


def _edges_kept(frame: Frame, paint: Array) -> float:
    """Of the video's strong edges, the share at which the paint, with its patterns filtered away, has an edge too."""
    near = cv2.dilate(picture_edges(cv2.medianBlur(paint, 7) // 2).view(np.uint8), np.ones((3, 3), np.uint8))
    return float(near[cv2.Canny(frame.color, 60, 120) > 0].mean())


def video(painters: Painters, path: Path, strips: Path | None) -> None:
    with VideoReader(path) as reader:
        size = SIZE[0], round(SIZE[0] * reader.layout.size[1] / reader.layout.size[0])
        frames = [
            Frame(
                index, float(p.pts * reader.layout.time_base), cv2.resize(p.color, size, interpolation=cv2.INTER_AREA)
            )
            for index, p in enumerate(islice(reader, 0, None, _VIDEO_STEP))
        ]
    shown = np.linspace(0, len(frames) - 1, 8).astype(int)
    columns = [[frames[i].color for i in shown]]
    for way, paint, figures in painters(frames):
        flicker, jumps = np.mean(list(_changes(frames, paint)), axis=0)
        kept = np.mean([_edges_kept(*pair) for pair in zip(frames, paint, strict=True)])
        text = f"flicker {flicker:.2f}, jumps {jumps:.2%}, edges kept {kept:.1%}, figures {figures:.2f}"
        print(f"{path.name} {way:4}{text}", flush=True)
        columns.append([paint[i] for i in shown])
    if strips:
        strips.mkdir(parents=True, exist_ok=True)
        sheet = np.hstack([np.vstack(column) for column in columns])
        (strips / f"{path.stem}.png").write_bytes(cv2.imencode(".png", sheet[..., ::-1])[1].tobytes())


def main(
    videos: Annotated[list[Path] | None, typer.Argument(help="Blockout videos, in place of the sandbox.")] = None,
    strips: Annotated[Path | None, typer.Option(help="A folder for each video's frames beside both paints.")] = None,
) -> None:
    """Print what the inverse renderer does for nano's paint of plain video."""
    painters = Painters()
    for path in videos or ():
        video(painters, path, strips)
    if not videos:
        sandbox(painters)
