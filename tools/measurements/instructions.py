"""`python -m tools measure instructions` measures how often nano does as it is told, on unseen levels."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from numpy.random import Generator
from paintover.core.camera import look_at
from paintover.core.files import replacing
from paintover.core.frame import Array
from paintover.core.instructions import ATTACK, CHOICES
from paintover.renderers.interface import Renderer
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.stream import Stream
from paintover.sandbox.entity_models import Appearance
from paintover.sandbox.generate import town
from paintover.sandbox.simulation import Simulation, perspective
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.sandbox.tour import tour
from paintover.scoring.picture_metrics import psnr

from tools.measurements.classifier import Judge, trained_judge
from tools.measurements.skies import INSTRUCTIONS, atmosphere_of
from tools.measurements.theme_styles import theme_style
from tools.recipes import viewpoints

SIZE, _GLANCE, _PORTRAIT = (256, 144), (64, 36), (48, 64)
_FIRST_JUDGE_SEED, _VIEWS_A_LEVEL, _FRAMES_AN_INSTRUCTION = 40_000, 30, 2
HELD_OUT_SEEDS = range(101, 107)
_STYLES = np.arange(len(THEMES))

Example = tuple[Array, tuple[int, ...]]
"""A picture in each theme, and its answers."""


def _answers(choice: int) -> tuple[int, int]:
    return divmod(choice, len(CHOICES["weather"]))


def _shrunk(pictures: list[Array]) -> Array:
    return np.stack([cv2.resize(picture, _GLANCE, interpolation=cv2.INTER_AREA) for picture in pictures])


def _truths(stage: Stage, shot: Shot) -> list[Array]:
    return list(stage.finished(shot, list(THEMES)).colors.values())


def _scenes(stage: Stage, seed: int, rng: Generator) -> Iterator[Example]:
    level = town(seed)
    stage.load(level, viewpoints.random_sun(rng))
    simulation, drawn = Simulation(level, seed), 0
    while drawn < _VIEWS_A_LEVEL:
        time_s, choice = rng.uniform(0, 300), drawn % len(INSTRUCTIONS)
        camera = viewpoints.random_camera(simulation, time_s, SIZE, rng)
        shot = Shot(camera, SIZE, simulation.entities(time_s), atmosphere=atmosphere_of(INSTRUCTIONS[choice]))
        depth = stage.blockout(shot).depth_m
        if depth is not None and viewpoints.is_open_view(depth):
            drawn += 1
            yield _shrunk(_truths(stage, shot)), _answers(choice)


def _portraits(stage: Stage, seed: int, rng: Generator) -> Iterator[tuple[Shot, bool]]:
    """The player from any side, in turn at ease and attacking."""
    level = town(seed)
    stage.load(level, viewpoints.random_sun(rng))
    simulation, drawn = Simulation(level, seed), 0
    while drawn < _VIEWS_A_LEVEL:
        entities = simulation.entities(rng.uniform(0, 300))
        player, attacking = entities[0], bool(drawn % 2)
        centre = player.world_from_entity[:3, 3]
        eye = centre + 5 * viewpoints.direction(rng.uniform(0, 2 * np.pi), rng.uniform(0.05, 0.6))
        camera = perspective(_PORTRAIT, 20, look_at(eye, centre + rng.normal(0, 0.05, 3)))
        shot = Shot(camera, _PORTRAIT, entities, appearances={player.id: Appearance(attacking=attacking)})
        if np.mean(stage.blockout(shot).instances == player.id) > 0.2:
            drawn += 1
            yield shot, attacking


def _poses(stage: Stage, seed: int, rng: Generator) -> Iterator[Example]:
    for shot, attacking in _portraits(stage, seed, rng):
        yield np.stack(_truths(stage, shot)), (int(attacking),)


def _judge(draw: Callable[[int, Generator], Iterator[Example]], levels: int, steps: int, folder: Path) -> Judge:
    columns = []
    for seed in range(_FIRST_JUDGE_SEED, _FIRST_JUDGE_SEED + levels):
        if not (path := folder / f"{seed}.npz").exists():
            with replacing(path) as unfinished:
                np.savez(unfinished, *map(np.array, zip(*draw(seed, np.random.default_rng(seed)), strict=True)))
        with np.load(path) as stored:
            columns.append(list(stored.values()))
    pictures, labels = map(np.concatenate, zip(*columns, strict=True))
    return trained_judge(np.concatenate(pictures), np.tile(_STYLES, len(labels)), labels.repeat(len(THEMES), 0), steps)


def _streams(renderer: Renderer) -> list[Stream]:
    return [Stream(renderer, theme_style(style)) for style in THEMES]


def instructions(stage: Stage, renderer: Renderer, judge: Judge) -> None:
    """Each walk is told something new every other frame, in a random order, and the second frame is judged."""
    right, errors, asked = defaultdict[str, list[Array]](list), defaultdict[str, list[float]](list), []
    for seed in HELD_OUT_SEEDS:
        shots = list(tour(stage, seed, SIZE, _FRAMES_AN_INSTRUCTION * len(INSTRUCTIONS), start_s=3.0 * seed))
        told, untold = _streams(renderer), _streams(renderer)
        for turn, choice in enumerate(np.random.default_rng(seed).permutation(len(INSTRUCTIONS)).tolist()):
            mine = shots[turn * _FRAMES_AN_INSTRUCTION : (turn + 1) * _FRAMES_AN_INSTRUCTION]
            frames = [replace(stage.blockout(shot), instructions=INSTRUCTIONS[choice]) for shot in mine]
            pictures = {
                "true render": _truths(stage, replace(mine[-1], atmosphere=atmosphere_of(INSTRUCTIONS[choice]))),
                "nano": [list(stream.paint(frames))[-1].color for stream in told],
                "nano, not told": [next(s.paint([replace(frames[-1], instructions={})])).color for s in untold],
            }
            asked += [choice] * len(THEMES)
            for name, shown in pictures.items():
                right[name] += list(judge.verdicts(_shrunk(shown), _STYLES) == _answers(choice))
                errors[name] += list(map(psnr, shown, pictures["true render"]))
    changed, styles = np.array(asked) > 0, np.tile(_STYLES, len(asked) // len(THEMES))
    print(f"{changed.sum()} instructions     both   time  weather  PSNR")
    for name, rows in right.items():
        hits, error = np.array(rows)[changed], np.array(errors[name])[changed].mean()
        print("{:20}{:6.1%}{:7.1%}{:8.1%}{:7.1f}".format(name, hits.all(axis=1).mean(), *hits.mean(axis=0), error))
    both = np.array([hits.all() for hits in right["nano"]])
    print(", ".join(f"{style} {both[changed & (styles == i)].mean():.1%}" for i, style in enumerate(THEMES)))
    for choice, words in enumerate(INSTRUCTIONS):
        print(f"  {words['time']}, {words['weather']}: {both[np.array(asked) == choice].mean():.0%}")


def attacks(stage: Stage, renderer: Renderer, judge: Judge) -> None:
    right = defaultdict[tuple[str, bool], list[bool]](list)
    for seed in HELD_OUT_SEEDS:
        streams = _streams(renderer)
        for shot, held in _portraits(stage, seed, np.random.default_rng(seed)):
            frame = replace(stage.blockout(shot), player_input={ATTACK: float(held)})
            paints = [next(stream.paint([frame])).color for stream in streams]
            for name, shown in (("true render", _truths(stage, shot)), ("nano", paints)):
                right[name, held] += list(judge.verdicts(np.stack(shown), _STYLES)[:, 0] == held)
    for (name, held), hits in sorted(right.items()):
        print(f"{name}, key {'held' if held else 'up'}: {np.mean(hits):.1%} of {len(hits)}")


def main(
    work: Annotated[Path, typer.Option(help="Holds the judges' renders, which are reused.")] = Path("runs/judges"),
    levels: Annotated[int, typer.Option(min=1, help="Towns that the judges learn from.")] = 24,
    steps: Annotated[int, typer.Option(min=1)] = 2000,
) -> None:
    """Train two judges on true renders, and print how often they find what nano was told to paint."""
    renderer = NanoRenderer()
    with Stage() as stage:
        instructions(stage, renderer, _judge(partial(_scenes, stage), levels, steps, work / "scenes"))
        attacks(stage, renderer, _judge(partial(_poses, stage), -(-levels // 2), -(-steps // 4), work / "poses"))
