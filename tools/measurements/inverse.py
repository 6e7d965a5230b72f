"""`python -m tools measure inverse` measures the inverse renderer on levels that training never saw."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from paintover.clips.augment import flow_between, motion_blurred
from paintover.core.frame import Array, Frame, images_of
from paintover.history.reproject import correspond
from paintover.levels.reading import read_level
from paintover.renderers.inverse.estimator import Estimator
from paintover.renderers.inverse.network import SIZE
from paintover.sandbox.atmosphere import Atmosphere
from paintover.sandbox.generate import rooms, town, yard
from paintover.sandbox.simulation import Simulation
from paintover.sandbox.stage import Stage
from paintover.sandbox.themes import THEMES
from paintover.sandbox.tour import tour
from paintover.sandbox.viewer.viewer import Viewer

from tools.measurements.buffer_metrics import COLUMNS, constant_guess, errors_of
from tools.recipes.blockout_looks import dark_look, random_look
from tools.recipes.inverse_levels import level_shots, standing_places
from tools.recipes.inverse_views import open_shots, true_blockout, true_finished, true_textured
from tools.recipes.viewpoints import any_sun, nudged

_VIEWS, _LEVEL_VIEWS, _CLIP_FRAMES = 6, 12, 24
_LEVELS = (town, yard, town, rooms)
_WEATHERS = ("overcast", "fog", "rain", "snow")
_SEEDS = range(101, 113)


def sandbox_views(stage: Stage) -> Iterator[tuple[str, Frame]]:
    for seed in _SEEDS:
        rng, simulation = np.random.default_rng(seed), Simulation(_LEVELS[seed % len(_LEVELS)](seed), seed)
        stage.load(simulation.level)
        for number, shot in enumerate(islice(open_shots(stage, simulation, rng), _VIEWS)):
            yield "blockout", true_blockout(stage, shot, random_look(rng))
            theme = list(THEMES)[(seed + number) % len(THEMES)]
            finished = true_finished(stage, shot, theme)
            yield "finished", finished
            later = replace(shot, camera=nudged(shot.camera, rng, 3))
            flow = flow_between(stage.blockout(shot).color, stage.blockout(later).color)
            yield "finished, blurred", replace(finished, color=motion_blurred(finished.color, flow, 1.0))
            weather = Atmosphere(None, _WEATHERS[(seed + number) % len(_WEATHERS)])
            yield "bad weather", true_finished(stage, replace(shot, atmosphere=weather), theme)


def _row(name: str, rows: Sequence[Sequence[float]]) -> None:
    print(f"{name:30}" + "".join(f"{value:12.3f}" for value in np.mean(rows, axis=0)), flush=True)


def level_views(paths: Sequence[Path]) -> Iterator[tuple[str, Frame]]:
    with Viewer() as viewer:
        for scene in map(read_level, paths):
            rng = np.random.default_rng(0)
            shots = list(islice(level_shots(scene, standing_places(scene), rng, SIZE), _LEVEL_VIEWS))
            viewer.load(scene)
            for shot in shots:
                yield "blockout", true_blockout(viewer, shot, random_look(rng))
                yield "finished", true_textured(viewer, shot)
            viewer.load(replace(scene, lights=()), labels=viewer.labels)
            for shot in shots:
                viewer.light(any_sun(rng))
                yield "dark blockout", true_blockout(viewer, shot, replace(dark_look(rng), shadows=False))


def accuracy(views: Iterable[tuple[str, Frame]], estimator: Estimator) -> None:
    kinds = defaultdict(list)
    for kind, frame in views:
        kinds[kind].append(frame)
    print(" " * 30 + "".join(f"{name:>12}" for name in COLUMNS))
    for kind, frames in kinds.items():
        truths = [images_of(frame) for frame in frames]
        constant = constant_guess(truths)
        _row(f"{kind}: model", [errors_of(estimator.estimate(t["color"]).buffers(t["color"]), t) for t in truths])
        if "blurred" not in kind:
            _row(f"{kind}: constant", [errors_of(constant, truth) for truth in truths])
            _row(f"{kind}: picture as albedo", [errors_of(constant | {"albedo": t["color"]}, t) for t in truths])


def _changes(frames: Sequence[Frame], guesses: Iterable[dict[str, Array]]) -> Iterator[list[float]]:
    """How the errors at one point of the scenery change from frame to frame, and how large they are."""
    for (before, old), (frame, new) in pairwise(zip(frames, guesses, strict=True)):
        assert frame.depth_m is not None and before.depth_m is not None and frame.camera and before.camera
        wanted = np.isfinite(frame.depth_m) & (frame.instances == 0)
        positions, found = correspond(frame.depth_m, frame.camera, before.depth_m, before.camera, wanted)
        there = tuple(positions[found].round().astype(int).T[::-1])
        now, then = (
            np.log(np.minimum(guess["depth_m"][at], 400) / np.minimum(truth[at], 400))
            for guess, truth, at in ((new, frame.depth_m, found), (old, before.depth_m, there))
        )
        flips = (new["classes"][found] != old["classes"][there]).mean()
        turns = np.linalg.norm(new["normals"][found] - old["normals"][there], axis=1).mean()
        errors = errors_of(new, images_of(frame))
        yield [np.abs(now - then).mean(), flips, np.degrees(turns), errors[0], errors[COLUMNS.index("classes")]]


def steadiness(stage: Stage, estimator: Estimator) -> None:
    rows: dict[str, list[list[float]]] = defaultdict(list)
    for seed in _SEEDS[:4]:
        look, shots = random_look(np.random.default_rng(seed)), list(tour(stage, seed, SIZE, _CLIP_FRAMES, 3.0 * seed))
        frames = [true_blockout(stage, s, look) if seed % 2 else true_finished(stage, s, "village") for s in shots]
        rows["each frame alone"] += _changes(frames, (estimator.estimate(f.color).buffers(f.color) for f in frames))
        rows["steadied"] += _changes(frames, (f.estimate.buffers(f.color) for f in estimator.follow(frames)))
    print(" " * 30 + "".join(f"{name:>12}" for name in ("depth step", "class flips", "turn, deg", "AbsRel", "classes")))
    for name, values in rows.items():
        _row(name, values)


def main(
    levels: Annotated[list[Path] | None, typer.Argument(help="Textured level files, in place of the sandbox.")] = None,
    weights: Annotated[Path | None, typer.Option(help="In place of the shipped ones.")] = None,
) -> None:
    """Print the accuracy and the steadiness of the estimated buffers."""
    estimator = Estimator(path=weights) if weights else Estimator()
    if levels:
        accuracy(level_views(levels), estimator)
        return
    with Stage() as stage:
        accuracy(sandbox_views(stage), estimator)
        steadiness(stage, estimator)
