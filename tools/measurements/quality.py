"""`python -m tools measure quality` measures nano on levels that training never saw."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from paintover.clips.scenarios.nearby_solids import solids_between
from paintover.core.camera import look_at
from paintover.core.frame import Array, Class, Frame
from paintover.levels.reading import read_level
from paintover.renderers.interface import Renderer
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.nano.weights import BASE_FILE
from paintover.renderers.stream import Stream
from paintover.sandbox.simulation import perspective
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.sandbox.tour import tour
from paintover.sandbox.viewer.viewer import Viewer
from paintover.scoring.picture_metrics import Perceptual, psnr
from paintover.styles.style import DEFAULT_STYLE, Library, Style
from paintover.training.distilling.losses import TEACHER_STEPS

from tools.measurements.paint_metrics import reprojection_error, surviving_edges
from tools.recipes.viewpoints import direction, is_open_view

SIZE = (512, 288)
HELD_OUT_SEEDS = range(101, 107)
_CLIP_FRAMES = 24


def _paint(renderer: Renderer, style: str, frames: list[Frame], *, remember: bool = True) -> list[Array]:
    return [painted.color for painted in Stream(renderer, Library().get(style), remember=remember).paint_all(frames)]


def shaded_class_means(frame: Frame, truth: Array) -> Array:
    """The baseline: each class's and each entity's mean colour in the target itself, times the blockout's shading."""
    assert frame.classes is not None and frame.instances is not None
    regions, grey, out = (
        frame.classes + len(Class) * frame.instances,
        frame.color.mean(axis=2, keepdims=True),
        truth * 0.0,
    )
    for region in np.unique(regions):
        inside = regions == region
        out[inside] = truth[inside].mean(axis=0) * grey[inside] / grey[inside].mean()
    return np.asarray(out.clip(0, 255).astype(np.uint8))


def fidelity(stage: Stage, renderer: Renderer) -> None:
    perceptual, rows = Perceptual(), defaultdict(list)
    steadiness: dict[str, list[list[float]]] = defaultdict(list)
    for seed in HELD_OUT_SEEDS:
        shots = list(tour(stage, seed, SIZE, _CLIP_FRAMES, start_s=3.0 * seed))
        frames = [stage.blockout(shot) for shot in shots]
        truths = {i: stage.finished(shots[i], list(THEMES)).colors for i in (0, _CLIP_FRAMES - 1)}
        for style in THEMES:
            paint = _paint(renderer, style, frames)
            for i, colors in truths.items():
                pictures = frames[i].color, shaded_class_means(frames[i], colors[style]), paint[i]
                rows[style].append(
                    [psnr(p, colors[style]) for p in pictures] + perceptual.distances(colors[style], *pictures)
                )
            if style == DEFAULT_STYLE:
                for name, clip in (("with", paint), ("without", _paint(renderer, style, frames, remember=False))):
                    steadiness[name].append(
                        [reprojection_error(*b, *a) for a, b in pairwise(zip(frames, clip, strict=True))]
                    )
    print("style     PSNR: blockout  class means  nano    perceptual: blockout  class means  nano")
    for style, values in rows.items():
        print("{:10}{:14.1f}{:13.1f}{:6.1f}{:24.3f}{:13.3f}{:6.3f}".format(style, *np.mean(values, axis=0)))
    errors, border = np.array(steadiness["with"]), np.arange(1, _CLIP_FRAMES) % renderer.spec.chunk_frames == 0
    print(f"reprojection error: {errors.mean():.2f} with history, {np.mean(steadiness['without']):.2f} without")
    print(f"  at chunk borders {errors[:, border].mean():.2f}, inside chunks {errors[:, ~border].mean():.2f}")


def distillation(stage: Stage, student: Renderer, folder: Path) -> None:
    """The shipped one step against its teacher, whose weights are in `folder`, on the third frame of each walk."""
    teacher, perceptual, rows = NanoRenderer(folder / BASE_FILE), Perceptual(), []
    for seed in HELD_OUT_SEEDS:
        shots = list(tour(stage, seed, SIZE, 3, start_s=3.0 * seed))
        frames = [stage.blockout(shot) for shot in shots]
        for name, truth in stage.finished(shots[-1], list(THEMES)).colors.items():
            loras = {} if name == DEFAULT_STYLE else {"nano": folder / name}
            streams = [Stream(teacher, Style(name, loras=loras, steps=steps)) for steps in (TEACHER_STEPS, 1)]
            paints = [list(s.paint(frames))[-1].color for s in (*streams, Stream(student, Library().get(name)))]
            rows.append([[psnr(paint, truth) for paint in paints], perceptual.distances(truth, *paints)])
    names = f"teacher, {TEACHER_STEPS} steps", "teacher, 1 step", "student, 1 step"
    for name, (error, distance) in zip(names, np.mean(rows, axis=0).T, strict=True):
        print(f"{name:18}{error:6.2f} dB, perceptual {distance:.4f}")


def drift(stage: Stage, renderer: Renderer, count: int) -> None:
    """One long stream, checked against the target and against the same frame painted with no past."""
    shots = list(tour(stage, HELD_OUT_SEEDS[0], SIZE, count))
    stream, rows = Stream(renderer, Library().get(None)), []
    for shot, painted in zip(shots, stream.paint_all(stage.blockout(shot) for shot in shots), strict=True):
        if shot.index % 25 == 24:
            truth = stage.finished(shot, [DEFAULT_STYLE]).colors[DEFAULT_STYLE]
            fresh = _paint(renderer, DEFAULT_STYLE, [stage.blockout(shot)])[0]
            rows.append(
                (psnr(painted.color, truth), psnr(fresh, truth), *(painted.color.mean((0, 1)) - truth.mean((0, 1))))
            )
    for number, quarter in enumerate(np.array_split(np.array(rows), 4), 1):
        text = "quarter {} of {} frames: {:.1f} dB, with no past {:.1f} dB, colour bias {:+.1f} {:+.1f} {:+.1f}"
        print(text.format(number, count, *quarter.mean(axis=0)))


def level_views(viewer: Viewer, path: Path) -> Iterator[Frame]:
    """Unlabelled views at eye height from random places on a level file's floors."""
    scene, rng = read_level(path), np.random.default_rng(0)
    viewer.load(scene)
    triangles = solids_between(scene, *scene.bounds)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    floors = triangles[normals[:, 1] > 0.99 * np.linalg.norm(normals, axis=1)]
    areas = np.linalg.norm(np.cross(floors[:, 1] - floors[:, 0], floors[:, 2] - floors[:, 0]), axis=1)
    for corners in floors[rng.choice(len(floors), 1000, p=areas / areas.sum())]:
        eye = corners.mean(axis=0) + np.array((0, 1.7, 0))
        camera = perspective(SIZE, 85, look_at(eye, eye + direction(rng.uniform(0, 2 * np.pi), -0.15)))
        frame = viewer.blockout(Shot(camera, SIZE), labelled=False)
        if frame.depth_m is not None and is_open_view(frame.depth_m) and np.isinf(frame.depth_m).mean() < 0.2:
            yield replace(frame, instances=None)


def edges(renderer: Renderer, path: Path) -> None:
    with Viewer() as viewer:
        views = list(islice(level_views(viewer, path), 24))
    for style in THEMES:
        paints = [_paint(renderer, style, [view])[0] for view in views]
        kept, total = np.sum([surviving_edges(view, paint) for view, paint in zip(views, paints, strict=True)], axis=0)
        # Texture has edges of its own, so the score of misplaced paint says how much of this is luck.
        lucky = sum(
            surviving_edges(view, np.roll(paint, (9, 9), (0, 1)))[0] for view, paint in zip(views, paints, strict=True)
        )
        print(f"{style:10}{kept / total:.1%} of {total} depth edge pixels kept; {lucky / total:.1%} if shifted 9 px")


def main(
    level: Annotated[Path | None, typer.Option(help="A glTF level on which to measure depth edges.")] = None,
    teacher: Annotated[Path | None, typer.Option(help="The teacher's weights, which retraining leaves.")] = None,
    drift_frames: Annotated[int, typer.Option(min=100)] = 2000,
) -> None:
    """Print nano's quality figures."""
    renderer = NanoRenderer()
    if level:
        edges(renderer, level)
    with Stage() as stage:
        fidelity(stage, renderer)
        if teacher:
            distillation(stage, renderer, teacher)
        drift(stage, renderer, drift_frames)
