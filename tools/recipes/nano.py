"""`python -m tools recipe nano` retrains nano's shipped weights. A stopped run carries on where it was."""

import logging
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from paintover.core.files import replacing
from paintover.renderers.nano.control import Control

from tools.recipes import tiles, train_control, train_segmenter
from tools.recipes.distil_painter import distil_painter
from tools.recipes.export import export
from tools.recipes.train_figures import fit_attack, fit_figures
from tools.recipes.train_painter import StyledPainter, fit_painter

log = logging.getLogger("paintover.training")


@dataclass(frozen=True)
class Recipe:
    """The defaults are the amounts of data and training behind the shipped weights."""

    figure_views: int = 1560
    figure_steps: int = 2200
    tile_shards: int = 80
    painter_steps: int = 15_000
    student_steps: int = 1500
    attack_views: int = 440
    attack_steps: int = 700
    control_shards: int = 20
    control_steps: int = 8000
    reader_shards: int = 80
    reader_steps: int = 3000
    shard_size: int = 60

    def scaled(self, factor: float) -> "Recipe":
        amounts = {name: max(1, round(value * factor)) for name, value in vars(self).items()}
        return Recipe(**amounts | {"shard_size": self.shard_size})


def _reporter(stage: str, steps: int) -> Callable[[int, float], None]:
    losses: list[float] = []

    def advance(step: int, loss: float) -> None:
        losses.append(loss)
        if step % 240 == 0 or step == steps:
            log.info("%s: step %d of %d, error %.5f", stage, step, steps, np.mean(losses))
            losses.clear()

    return advance


def _one_thread() -> None:
    os.environ["LP_NUM_THREADS"] = "0"
    cv2.setNumThreads(1)


def _draw(draw_shard: Callable[..., None], count: int, folder: Path, workers: int) -> list[Path]:
    paths = [folder / f"{number:04}.npy" for number in range(count)]
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, spawning, _one_thread) if workers > 1 else ThreadPoolExecutor(1) as pool:
        jobs = [pool.submit(draw_shard, number, path=path) for number, path in enumerate(paths) if not path.exists()]
        for done, job in enumerate(jobs, 1):
            job.result()
            log.info("%s: drew %d of %d", folder.name, done, len(jobs))
    return paths


def _kept(path: Path, make: Callable[[], dict[str, torch.Tensor]]) -> dict[str, torch.Tensor]:
    if not path.exists():
        made = make()
        with replacing(path) as unfinished:
            torch.save(made, unfinished)
    return dict(torch.load(path, "cpu", weights_only=True))


def train(recipe: Recipe, work: Path, out: Path, threads: int) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    log.info("Training on %s, in %s", device, work)
    views, steps = recipe.figure_views, recipe.figure_steps
    figures = _kept(
        work / "figures.pt", lambda: {"table": fit_figures(views, steps, device, _reporter("figures", steps))}
    )["table"]
    draw = partial(tiles.draw_shard, figure_table=figures.numpy(), count=recipe.shard_size)
    shards, steps = _draw(draw, recipe.tile_shards, work / "tiles", threads), recipe.painter_steps
    teacher = fit_painter(shards, steps, work / "painter.pt", device, _reporter("painter", steps))
    steps = recipe.student_steps
    student = distil_painter(teacher, shards, steps, work / "student.pt", device, _reporter("student", steps))
    control = trained_control(recipe, student, figures, work, device, threads)
    reader = trained_reader(recipe, work, device, threads)
    export(teacher, reader, figures, control, work / "teacher")
    export(student.cpu(), reader, figures, control, out)
    log.info("Wrote %s", out)


def trained_control(
    recipe: Recipe, painter: StyledPainter, figures: torch.Tensor, work: Path, device: torch.device, threads: int
) -> Control:
    def attack() -> dict[str, torch.Tensor]:
        steps = recipe.attack_steps
        return fit_attack(figures, recipe.attack_views, steps, device, _reporter("attack", steps)).state_dict()

    control, steps = Control(), recipe.control_steps
    control.attack.load_state_dict(_kept(work / "attack.pt", attack))
    draw = partial(train_control.draw_shard, figure_table=figures.numpy(), count=recipe.shard_size)
    shards, advance = _draw(draw, recipe.control_shards, work / "skies", threads), _reporter("control", steps)
    control.branch = train_control.fit_branch(painter, shards, steps, work / "branch.pt", device, advance)
    return control


def trained_reader(recipe: Recipe, work: Path, device: torch.device, threads: int) -> dict[str, torch.Tensor]:
    def make() -> dict[str, torch.Tensor]:
        draw = partial(train_segmenter.draw_shard, count=recipe.shard_size * 5 // 6)
        shards = _draw(draw, recipe.reader_shards, work / "frames", threads)
        return train_segmenter.fit_reader(
            shards, recipe.reader_steps, device, _reporter("reader", recipe.reader_steps)
        ).state_dict()

    return _kept(work / "reader.pt", make)


def main(
    out: Annotated[Path, typer.Option("--out", "-o", help="Folder for the base and its LoRAs.")] = Path(
        "runs/nano/weights"
    ),
    work: Annotated[Path, typer.Option(help="Folder for training data (8 GB) and checkpoints.")] = Path("runs/nano"),
    scale: Annotated[float, typer.Option(min=1e-4, help="Multiplies the amount of data and of training.")] = 1.0,
    threads: Annotated[int, typer.Option(min=1)] = os.cpu_count() or 1,
) -> None:
    """Retrain the nano base and its styles from the sandbox."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    train(Recipe().scaled(scale), work, out, threads)
