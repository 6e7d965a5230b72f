"""`python -m tools recipe figures` learns the figure volumes from finished pictures of lone entities."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from paintover.core.camera import lens_of, look_at
from paintover.core.frame import PROXY_COLORS, Class, Entity, Frame
from paintover.core.proxies import SIZES_M
from paintover.core.surfaces import STRIDE_M
from paintover.renderers.nano import weights
from paintover.renderers.nano.figure_layer import ray_spans, render_rays
from paintover.renderers.nano.figures import FEATURES, GRID, POSES, VOLUMES, VOXELS, placements
from paintover.sandbox.entity_models import Appearance
from paintover.sandbox.level import Builder
from paintover.sandbox.simulation import perspective
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.training.objective import Sample, Tensors
from paintover.training.settings import TrainingSettings
from torch import Tensor, nn

from tools.recipes.fitting import fit, prepare, save_halves
from tools.recipes.viewpoints import direction

# A ray's columns: where it enters and leaves, its proxy's colour, and the finished picture's colour and coverage.
_COLUMNS = [3, 3, 3, 3, 1]
_SIZE, _RAYS = (96, 96), 4096
_CHARACTERS = POSES + 1
_VIEWS, _STEPS, _ATTACK_VIEWS, _ATTACK_STEPS = 120, 2200, 40, 700


def _photograph(volumes: int, views: int, appearance: Appearance) -> list[Tensor]:
    """For each volume, a row for each ray of that many views."""
    rng, theme, builder = np.random.default_rng(0), next(iter(THEMES)), Builder()
    builder.box((0, -900, 0), (0.1, 0.1, 0.1), Class.GROUND)

    def rays(stage: Stage, volume: int) -> Tensor:
        kind = {POSES + 1: "vehicle", POSES + 2: "pickup"}.get(volume, "character")
        walked = STRIDE_M * (1 + volume / POSES) if volume < POSES else 0.0
        entity = Entity(1, kind, str(rng.choice(list(PROXY_COLORS))), np.eye(4), SIZES_M[kind], travelled_m=walked)
        eye = 2.6 * max(entity.size_m) * direction(rng.uniform(0, 2 * np.pi), rng.triangular(-0.4, 0.1, 1.55))
        camera = perspective(_SIZE, 25, look_at(eye, rng.normal(0, 0.02, 3)))
        finished = stage.finished(Shot(camera, _SIZE, [entity], appearances={1: appearance}), [theme], shadows=False)
        (placed,) = placements(Frame(0, 0.0, finished.colors[theme], camera=camera, entities=[entity]))
        entry, leave = ray_spans(placed, lens_of(camera), torch.tensor(1e3))
        shown = np.dstack([np.tile(placed.proxy_color, (*_SIZE, 1)), finished.colors[theme] / 255, finished.matte])
        box = torch.from_numpy(shown[placed.low[1] : placed.high[1], placed.low[0] : placed.high[0]])
        return torch.cat([entry, leave, box], dim=2).float()[(entry != leave).any(dim=2)]

    with Stage() as stage:
        stage.load(builder.build("void", 10.0, [], []), (0, 1, 0))
        return [torch.cat([rays(stage, volume) for _ in range(views)]) for volume in range(volumes)]


def _fit(volumes: Callable[[], Tensor], rates: dict[nn.Parameter, float], rays: list[Tensor], steps: int) -> None:
    def draw(rng: Generator) -> Tensors:
        picked = torch.stack([own[rng.integers(len(own), size=_RAYS // len(rays))] for own in rays])
        return {"rays": picked, "jitter": torch.from_numpy(rng.random((*picked.shape[:2], 1), np.float32))}

    def error(volume: Tensor, own: Tensor, jitter: Tensor) -> Tensor:
        entry, leave, proxy_color, truth, coverage = torch.split(own, _COLUMNS, dim=1)
        found, alpha = render_rays(volume, entry, leave, jitter)
        color = found[:, :3] + found[:, 3:] * proxy_color
        return 3 * ((color - truth).square() * coverage.eq(1)).mean() + (alpha - coverage[:, 0]).square().mean()

    def loss_of(samples: list[Sample]) -> Tensor:
        table = volumes()
        given = (samples[0].tensors[name].to(table.device) for name in ("rays", "jitter"))
        return torch.stack(list(map(error, table, *given))).mean()

    groups = [{"params": [weight], "lr": rate, "betas": (0.9, 0.99), "eps": 1e-9} for weight, rate in rates.items()]
    settings = TrainingSettings(steps, batch=1, rank=0, rate=1.0, warm_up=50, weight_decay=0.0)
    fit(nn.ParameterList(rates), groups, draw, loss_of, settings)


def fit_figures(views: int, steps: int) -> Tensor:
    """Volumes x voxels x features."""
    # Poses differ only in the limbs, so they learn the rest together.
    own, shared = (nn.Parameter(torch.zeros(count, VOXELS, FEATURES)) for count in (VOLUMES, 1))

    def volumes() -> Tensor:
        change = own + shared * (torch.arange(VOLUMES, device=own.device) < _CHARACTERS)[:, None, None]
        return own.new_tensor([0.02, 0.35, 0.3, 0.25, 0.2]) + own.new_tensor([4.0, 1, 1, 1, 1]) * change

    _fit(volumes, {own: 0.015, shared: 0.03}, _photograph(VOLUMES, views, Appearance()), steps)
    return volumes().detach()


def fit_attack(table: Tensor, views: int, steps: int) -> tuple[Tensor, Tensor]:
    """The scale and shift for each voxel that turn the `table`'s characters into ones that attack."""
    # Where the arms swing, the poses differ, and no shift could make them one. So each voxel starts out forgetting
    # as much as they differ there, above the hips.
    poses, above_hips = table[:_CHARACTERS], (torch.linspace(-1, 1, GRID[1]) > -0.2)[:, None].expand(GRID).flatten()
    arms = ((poses[..., 0].relu().std(dim=0) > 0.05) & above_hips)[:, None]
    scale, shift = nn.Parameter(-torch.ones(FEATURES) * arms), nn.Parameter(poses.mean(dim=0) * arms)
    rays = _photograph(_CHARACTERS, views, Appearance(attacking=True))
    _fit(lambda: poses.to(scale.device) * (1 + scale) + shift, {scale: 0.02, shift: 0.06}, rays, steps)
    return scale, shift


def main(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the file.")] = Path("runs/nano"),
    scale: Annotated[float, typer.Option(min=1e-4, max=100, help="Multiplies the views and the steps.")] = 1.0,
) -> None:
    """Fit nano's figures to the sandbox's. LoRAs of version 1 hold changes to the shipped ones, and fit no others."""
    prepare()
    views, steps, attack_views, attack_steps = (
        max(1, round(scale * amount)) for amount in (_VIEWS, _STEPS, _ATTACK_VIEWS, _ATTACK_STEPS)
    )
    table = fit_figures(views, steps)
    gain, shift = fit_attack(table, attack_views, attack_steps)
    save_halves({"volumes": table, "attack.scale": gain, "attack.shift": shift}, out / weights.FIGURES_FILE)
    typer.echo(f"Wrote {out / weights.FIGURES_FILE}")
