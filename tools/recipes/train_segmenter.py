"""Trains the segmenter on whole small frames: blockouts of every look, and some finished pictures."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from paintover.core.camera import rescaled, to_world, unproject_image
from paintover.core.files import replacing
from paintover.core.frame import Array, Class
from paintover.core.surfaces import Surface as S
from paintover.renderers.nano.segmenter import FIGURE, SIZE, Segmenter
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.simulation import Simulation
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.training.optimiser import Muon, rate_at
from torch.nn import functional

from tools.recipes import viewpoints
from tools.recipes.blockout_looks import random_look
from tools.recipes.tiles import degraded

_BATCH = 6
_DRAWN = (SIZE[0] * 3 // 2, SIZE[1] * 3 // 2)
_LABEL_PLANE = 3  # The plane after red, green and blue.
# A blockout cannot show whether a floor is grass or paving, so it is all ground.
_LABELS = np.array(
    [S.WALL, S.SKY, S.GROUND, S.GROUND, S.WALL, S.ROOF, S.WOOD, S.FOLIAGE, S.GROUND, *[FIGURE] * 3, S.GLOW], np.uint8
)


def _blockout_labels(stage: Stage, shot: Shot, look: BlockoutLook) -> tuple[Array, Array]:
    frame = stage.blockout(shot, look)
    assert frame.depth_m is not None and frame.classes is not None
    raised = to_world(shot.camera, unproject_image(shot.camera, np.minimum(frame.depth_m, 1e4)))[..., 1] > 0.1
    labels = _LABELS[frame.classes]
    labels[raised & (frame.classes == Class.GROUND)] = S.ROCK
    labels[raised & (frame.classes == Class.ROAD)] = S.WALL
    return frame.color, labels


def draw_shard(number: int, count: int, path: Path) -> None:
    """Write `count` pictures from one level, each with its labels as a fourth channel."""
    rng, level = np.random.default_rng([number, 13]), viewpoints.training_level(5000 + number, yard_share=0.55)
    simulation = Simulation(level, number, walkers_per_route=int(rng.integers(1, 5)))
    rows: list[Array] = []
    with Stage() as stage:
        while len(rows) < count:
            if len(rows) % 10 == 0:
                stage.load(level, viewpoints.random_sun(rng))
            time_s = rng.uniform(0, 300)
            shot = Shot(viewpoints.random_camera(simulation, time_s, SIZE, rng), SIZE, simulation.entities(time_s))
            if level.name.startswith("town") and rng.random() < 0.3:
                theme = str(rng.choice(list(THEMES)))
                finished = stage.finished(shot, [theme])
                labels = np.where(finished.instances > 0, FIGURE, finished.surfaces).astype(np.uint8)
                color = (finished.colors[theme] * np.exp(rng.normal(0, 0.15, (FIGURE + 1, 3)))[labels]).clip(0, 255)
            else:
                larger = replace(shot, camera=rescaled(shot.camera, 1.5, 1.5), size=_DRAWN)
                color, labels = _blockout_labels(stage, larger, random_look(rng))
                color = degraded(color, rng)
            color = cv2.resize(color.astype(np.uint8), SIZE, interpolation=cv2.INTER_AREA)
            labels = cv2.resize(labels, SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
            if np.bincount(labels.ravel()).max() < 0.7 * labels.size or (labels == S.GROUND).mean() > 0.1:
                rows.append(np.dstack([color, labels]))
    with replacing(path) as partial:
        np.save(partial, np.array(rows))


def _varied(row: Array, rng: Generator) -> Array:
    row = row[:, :: rng.choice((1, -1))].copy()
    curve = 255 * rng.uniform(0.7, 1.15) * (np.arange(256) / 255) ** rng.uniform(0.8, 1.3)
    row[..., :3] = curve.clip(0, 255).round().astype(np.uint8)[row[..., :3]]
    return row


def fit_reader(
    shards: list[Path], steps: int, device: torch.device, advance: Callable[[int, float], None]
) -> Segmenter:
    torch.manual_seed(0)
    rng, rows = np.random.default_rng(17), np.concatenate([np.load(shard) for shard in shards])
    reader = Segmenter().to(device)
    inner = {n: p for n, p in reader.named_parameters() if p.ndim == 4 and not n.startswith("labels")}
    muon = Muon(inner.values(), rate=0.02, decay=0.03)
    adam = torch.optim.Adam([p for n, p in reader.named_parameters() if n not in inner])
    for step in range(steps):
        batch = torch.from_numpy(np.stack([_varied(row, rng) for row in rows[rng.integers(len(rows), size=_BATCH)]]))
        batch = batch.to(device).permute(0, 3, 1, 2)
        shares = functional.avg_pool2d(
            functional.one_hot(batch[:, _LABEL_PLANE].long(), FIGURE + 1).permute(0, 3, 1, 2).float(), 2
        )
        loss = functional.cross_entropy(reader(batch[:, :3].float() / 255), shares)
        loss.backward()  # type: ignore[no-untyped-call]
        adam.param_groups[0]["lr"] = 5e-3 * rate_at(step, steps)
        adam.step()
        adam.zero_grad()
        muon.step(rate_at(step, steps))
        advance(step + 1, loss.item())
    return reader.cpu().eval()
