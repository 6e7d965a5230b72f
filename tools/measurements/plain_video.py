"""`python -m tools measure plain-video` measures the scene that is guessed from colour alone, and its paint."""

import math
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
from paintover.history.keyframes import History
from paintover.history.reproject import resample
from paintover.levels.reading import is_level_file, read_level
from paintover.renderers.interface import Painted, Renderer
from paintover.renderers.inverse.completion import SceneCompleter
from paintover.renderers.registry import load_renderer
from paintover.sandbox.generate import rooms, town, yard
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.simulation import Simulation
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.tour import RATE
from paintover.sandbox.viewer.viewer import Viewer
from paintover.scoring.picture_metrics import picture_edges
from paintover.styles.style import Library

from tools.measurements.buffer_metrics import SCENE_COLUMNS, scene_counts
from tools.measurements.paint_metrics import reprojection_error
from tools.recipes.blockout_looks import dark_look, random_look
from tools.recipes.inverse_levels import level_shots, standing_places
from tools.recipes.inverse_views import open_shots, true_blockout
from tools.recipes.viewpoints import any_sun

SIZE = (512, 288)
_CLIP_FRAMES, _LEVEL_SHOTS, _VIDEO_STEP, _BROAD_PX = 5, 6, 5, 6
_LEVELS = (town, town, town, town, yard, yard, rooms, rooms)


def _slid(first: Shot) -> Iterator[Shot]:
    """The camera slides sideways at 2 m/s."""
    for index in range(_CLIP_FRAMES):
        pose = first.camera.world_from_camera.copy()
        pose[:3, 3] += 2 * index / RATE * pose[:3, 0]
        yield replace(first, camera=replace(first.camera, world_from_camera=pose), index=index, time_s=index / RATE)


def sandbox_clips() -> Iterator[tuple[str, list[Frame]]]:
    with Stage() as stage:
        for seed, make in enumerate(_LEVELS, 101):
            rng, simulation = np.random.default_rng(seed), Simulation(make(seed), seed)
            stage.load(simulation.level)
            for kind, look in (("", BlockoutLook()), ("", random_look(rng)), (", dark", dark_look(rng))):
                shots = _slid(next(open_shots(stage, simulation, rng, SIZE)))
                yield f"sandbox{kind}", [true_blockout(stage, shot, look) for shot in shots]


def level_clips(path: Path) -> Iterator[tuple[str, list[Frame]]]:
    """Under the level's lamps, and then dark, with a sun alone."""
    scene, rng = read_level(path), np.random.default_rng(0)
    shots = level_shots(scene, standing_places(scene), rng, SIZE)
    with Viewer() as viewer:
        viewer.load(scene)
        for first in islice(shots, _LEVEL_SHOTS):
            yield "levels", [true_blockout(viewer, shot, BlockoutLook()) for shot in _slid(first)]
        viewer.load(replace(scene, lights=()), labels=viewer.labels)
        for first in islice(shots, _LEVEL_SHOTS):
            viewer.light(any_sun(rng))
            look = replace(dark_look(rng), shadows=False)
            yield "levels, dark", [true_blockout(viewer, shot, look) for shot in _slid(first)]


def _plain(frames: Sequence[Frame]) -> list[Frame]:
    return [Frame(frame.index, frame.time_s, frame.color) for frame in frames]


def _painted(nano: Renderer, frames: Sequence[Frame]) -> list[Painted]:
    """Without a stream, which would drop what was guessed."""
    session = nano.open_session(0)
    session.set_style(Library().get(None))
    return list(session.paint(_plain(frames), History()))


def scenes(nano: Renderer, clips: Iterator[tuple[str, list[Frame]]]) -> None:
    """The guess is judged on each clip's last frame."""
    counts, paints = defaultdict(list), defaultdict(list)
    for kind, frames in clips:
        *_, guess = map(SceneCompleter().complete, _plain(frames))
        counts[kind].append(scene_counts(guess.frame, guess.unsure, frames[-1]))
        paint = [painted.color for painted in _painted(nano, frames)]
        flicker = np.mean([reprojection_error(*b, *a) for a, b in pairwise(zip(frames, paint, strict=True))])
        paints[kind].append([float(flicker), *_edges_kept(frames[-1], paint[-1])])
    for kind, rows in counts.items():
        shares = (part / max(whole, 1) for part, whole in np.sum(rows, axis=0))
        flicker, kept, lucky, edges = np.mean(paints[kind], axis=0)
        print(f"{kind}:", ", ".join(f"{name} {share:.1%}" for name, share in zip(SCENE_COLUMNS, shares, strict=True)))
        print(f"  flicker {flicker:.2f}, edges kept {kept / edges:.1%} ({lucky / edges:.1%} if shifted)", flush=True)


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


def _edges_kept(frame: Frame, paint: Array) -> tuple[int, int, int]:
    """At how many of the source's strong edges the paint has one too, at how many if it is shifted, and of how many."""
    # The median removes the paint's patterns.
    near = cv2.dilate(picture_edges(cv2.medianBlur(paint, 7) // 2).view(np.uint8), np.ones((3, 3), np.uint8))
    strong = cv2.Canny(frame.color, 60, 120) > 0
    return int(near[strong].sum()), int(np.roll(near, (9, 9), (0, 1))[strong].sum()), int(strong.sum())


def video(nano: Renderer, path: Path, strips: Path | None) -> None:
    with VideoReader(path) as reader:
        size, tick_s = (
            (SIZE[0], 16 * math.ceil(SIZE[0] / 16 * reader.layout.size[1] / reader.layout.size[0])),
            reader.layout.time_base,
        )
        frames = [
            Frame(index, float(picture.pts * tick_s), cv2.resize(picture.color, size, interpolation=cv2.INTER_AREA))
            for index, picture in enumerate(islice(reader, 0, None, _VIDEO_STEP))
        ]
    results = _painted(nano, frames)
    paint, guesses = [result.color for result in results], [result.guessed for result in results if result.guessed]
    flicker, jumps = np.mean(list(_changes(frames, paint)), axis=0)
    kept, lucky, edges = np.sum([_edges_kept(*pair) for pair in zip(frames, paint, strict=True)], axis=0)
    sky = np.mean([np.isinf(guess.depth_m).mean() for guess in guesses if guess.depth_m is not None])
    print(
        f"{path.name}: flicker {flicker:.2f}, jumps {jumps:.2%}, edges kept {kept / edges:.1%} "
        f"({lucky / edges:.1%} if shifted), sky {sky:.1%}, figures {np.mean([len(g.entities) for g in guesses]):.2f}"
    )
    if strips:
        strips.mkdir(parents=True, exist_ok=True)
        shown = np.linspace(0, len(frames) - 1, 8).astype(int)
        sheet = np.vstack([np.hstack([frames[i].color, paint[i]]) for i in shown])
        (strips / f"{path.stem}.png").write_bytes(cv2.imencode(".png", sheet[..., ::-1])[1].tobytes())


def main(
    files: Annotated[list[Path] | None, typer.Argument(help="Videos or level files, in place of the sandbox.")] = None,
    strips: Annotated[Path | None, typer.Option(help="A folder for each video's frames beside their paint.")] = None,
) -> None:
    """Print how true and how steady nano is on plain video."""
    nano, levels = load_renderer("nano"), [path for path in files or () if is_level_file(path.name)]
    scenes(nano, (clip for path in levels for clip in level_clips(path)) if files else sandbox_clips())
    for path in files or ():
        if path not in levels:
            video(nano, path, strips)
