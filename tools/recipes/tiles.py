"""Draws the painter's training pairs: two moments of one small window, conditioned, with their finished looks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from paintover.core.camera import rescaled
from paintover.core.files import replacing
from paintover.core.frame import Array, Frame
from paintover.history.reproject import correspond, reusable_depth
from paintover.renderers.nano import conditioning
from paintover.renderers.nano.conditioning import LightMeter, condition
from paintover.renderers.nano.control import haze_transmittance
from paintover.renderers.nano.figures import Figures
from paintover.sandbox.atmosphere import Atmosphere
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.simulation import Simulation
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.training.nano.batch import SIDE, window_centre

from tools.recipes import viewpoints
from tools.recipes.blockout_looks import random_look

_OVERVIEW = (128, 72)
_HALF = SIDE // 2
TILE = np.dtype(
    [
        ("fine", np.float16, (conditioning.TEXTURE.start, SIDE, SIDE)),
        ("coarse", np.float16, (conditioning.COARSE_PLANES, _HALF, _HALF)),
        ("surface", np.uint8, (SIDE, SIDE)),
        ("place", np.float32, (3, SIDE, SIDE)),
        ("targets", np.uint8, (len(THEMES), SIDE, SIDE, 3)),
        ("true_surface", np.uint8, (SIDE, SIDE)),
        ("matte", np.float16, (SIDE, SIDE)),
        ("clear", np.float16, (SIDE, SIDE)),
        ("positions", np.float16, (SIDE, SIDE, 2)),
        ("found", np.bool_, (SIDE, SIDE)),
    ]
)
"""One tile. `positions` and `found` lead into the other tile of its pair."""


def degraded(color: Array, rng: Generator) -> Array:
    """The blockout as anti-aliasing and video compression leave it."""
    if rng.random() < 0.5:
        color = cv2.GaussianBlur(color, (3, 3), rng.uniform(0.4, 0.75))
    if rng.random() < 0.2:
        color = cv2.imdecode(cv2.imencode(".jpg", color, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))))[1], 1)
    return color


def _shots(
    stage: Stage,
    simulation: Simulation,
    look: BlockoutLook,
    labelled: bool,
    figures: Figures,
    meter: LightMeter,
    rng: Generator,
) -> Iterator[tuple[Shot, Shot]]:
    while True:
        time_s = rng.uniform(0, 300)
        camera, entities = viewpoints.random_camera(simulation, time_s, _OVERVIEW, rng), simulation.entities(time_s)
        frame = stage.blockout(Shot(camera, _OVERVIEW, entities), look, labelled=labelled)
        if frame.depth_m is None or not viewpoints.is_open_view(frame.depth_m):
            continue
        overview = condition(frame, figures, meter)
        for _ in range(2):
            scale = rng.choice((3, 4, 7, 10), p=(0.1, 0.5, 0.2, 0.2))
            centre = window_centre(overview, rng) * scale + rng.normal(0, 14, 2)
            left, top = (centre - _HALF).clip(0, np.multiply(_OVERVIEW, scale) - SIDE)
            full = rescaled(camera, scale, scale)
            window = replace(full, cx=full.cx - left, cy=full.cy - top)
            gap = rng.choice((0, 1, 3), p=(0.1, 0.75, 0.15))
            later = viewpoints.nudged(window, rng, gap * 4 / scale)
            yield (
                Shot(window, (SIDE, SIDE), entities),
                Shot(later, (SIDE, SIDE), simulation.entities(time_s + max(gap, 1) / 24)),
            )


def _link(tile: Array, frame: Frame, other: Frame) -> None:
    assert frame.depth_m is not None and other.depth_m is not None and frame.camera and other.camera
    tile["positions"], tile["found"] = correspond(
        frame.depth_m, frame.camera, reusable_depth(other.depth_m, None), other.camera, frame.depth_m > 0
    )


def draw_shard(
    number: int, figure_table: Array, count: int, path: Path, atmospheres: Sequence[Atmosphere] = ()
) -> None:
    """Write `count` x 2 tiles (a multiple of 6) from one level, each pair in its atmosphere. The number is the seed."""
    rng, figures = np.random.default_rng([number, 7]), Figures(figure_table)
    level = viewpoints.training_level(number)
    simulation, pairs = Simulation(level, number), np.zeros((count, 2), TILE)
    skies = iter(atmospheres)
    with Stage() as stage:
        for group in pairs.reshape(-1, 6, 2):
            stage.load(level, viewpoints.random_sun(rng))
            look = BlockoutLook() if rng.random() < 0.2 else random_look(rng)
            labelled, meter = bool(rng.random() < 0.75), LightMeter()
            for pair, shots in zip(group, _shots(stage, simulation, look, labelled, figures, meter, rng), strict=False):
                frames, damage, sky = [], rng.integers(1 << 30), next(skies, Atmosphere())
                for tile, shot in zip(pair, shots, strict=True):
                    frame = stage.blockout(shot, look, labelled=labelled)
                    frame = replace(frame, color=degraded(frame.color, np.random.default_rng(damage)))
                    planes = condition(frame, figures, meter, read_light=False)
                    directed = replace(shot, atmosphere=sky)
                    finished = stage.finished(directed, list(THEMES), shadows=look.shadows, labelled=labelled)
                    tile["fine"], tile["coarse"] = planes.fine[: conditioning.TEXTURE.start], planes.coarse
                    tile["surface"], tile["place"] = planes.surface, planes.place
                    tile["targets"], tile["matte"] = list(finished.colors.values()), finished.matte
                    tile["true_surface"], tile["clear"] = finished.surfaces, haze_transmittance(frame, planes)
                    assert frame.depth_m is not None
                    frames.append(replace(frame, depth_m=np.where(conditioning.moving(planes), 0, frame.depth_m)))
                _link(pair[0], *frames)
                _link(pair[1], *frames[::-1])
    with replacing(path) as partial:
        np.save(partial, pairs)
