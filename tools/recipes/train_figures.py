"""Learns the figure volumes from finished pictures of lone entities and their instance maps."""

from collections.abc import Callable

import numpy as np
import torch
from paintover.core.camera import look_at
from paintover.core.frame import PROXY_COLORS, Class, Entity
from paintover.core.proxies import SIZES_M
from paintover.core.surfaces import STRIDE_M
from paintover.renderers.nano import figures
from paintover.renderers.nano.control import AttackPose
from paintover.sandbox.entity_models import Appearance
from paintover.sandbox.level import Builder
from paintover.sandbox.simulation import perspective
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.training.nano.figure_rays import render_rays
from torch import Tensor
from torch.nn import functional

from tools.recipes.viewpoints import direction

# The columns of a ray that hold what the finished picture shows along it.
_TRUE_COLOR, _COVERAGE = slice(10, 13), 13
_SIZE, _RAYS = (96, 96), 4096


def _photograph(views: int, volumes: int, appearance: Appearance) -> Tensor:
    """A row per ray: entry and exit (6), volume (1), proxy colour (3), finished colour (3), coverage (1)."""
    rng, rows, theme = np.random.default_rng(0), [], next(iter(THEMES))
    builder = Builder()
    builder.box((0, -900, 0), (0.1, 0.1, 0.1), Class.GROUND)
    nothing = np.full(_SIZE, np.inf, np.float32), np.zeros(_SIZE, np.uint32)
    with Stage() as stage:
        stage.load(builder.build("void", 10.0, [], []), (0, 1, 0))
        for view in range(views):
            volume = view % volumes
            kind = {figures.POSES + 1: "vehicle", figures.POSES + 2: "pickup"}.get(volume, "character")
            walked = STRIDE_M * (1 + volume / figures.POSES) if volume < figures.POSES else 0.0
            entity = Entity(1, kind, str(rng.choice(list(PROXY_COLORS))), np.eye(4), SIZES_M[kind], travelled_m=walked)
            eye = 2.6 * max(entity.size_m) * direction(rng.uniform(0, 2 * np.pi), rng.triangular(-0.4, 0.1, 1.55))
            camera = perspective(_SIZE, 25, look_at(eye, rng.normal(0, 0.02, 3)))
            finished = stage.finished(
                Shot(camera, _SIZE, [entity], appearances={1: appearance}), [theme], shadows=False
            )
            for rays in figures.cast([entity], camera, *nothing):
                at = tuple(rays.pixels.T)
                fixed = np.tile([volume, *rays.proxy_color], (len(rays.pixels), 1))
                rows.append(np.column_stack([rays.spans, fixed, finished.colors[theme][at] / 255, finished.matte[at]]))
    return torch.from_numpy(np.concatenate(rows, dtype=np.float32))


def fit_figures(views: int, steps: int, device: torch.device, advance: Callable[[int, float], None]) -> Tensor:
    """The figure table, a row per voxel."""
    torch.manual_seed(0)
    rays = _photograph(views, figures.VOLUMES, Appearance()).to(device)
    start = torch.tensor([0.02, 0.35, 0.3, 0.25, 0.2], device=device).view(1, -1, 1, 1, 1)
    shape = (1, figures.FEATURES, figures.VOLUMES * figures.GRID[0], *figures.GRID[1:])
    own = torch.zeros(shape, device=device, requires_grad=True)
    # Poses differ only in the limbs, so they learn the rest together.
    shared = torch.zeros_like(own[:, :, : figures.GRID[0]], requires_grad=True)
    scale = torch.tensor([4.0, 1, 1, 1, 1], device=device).view_as(start)

    def volumes() -> Tensor:
        tiled = functional.pad(shared.repeat(1, 1, figures.POSES + 1, 1, 1), (0, 0, 0, 0, 0, 2 * figures.GRID[0]))
        return start + scale * (own + tiled)

    _fit(volumes, [(own, 0.015), (shared, 0.03)], rays, steps, advance)
    return volumes().detach()[0].permute(1, 2, 3, 0).reshape(-1, figures.FEATURES).cpu()


def fit_attack(
    table: Tensor, views: int, steps: int, device: torch.device, advance: Callable[[int, float], None]
) -> AttackPose:
    """The scale and shift that turn the frozen `table`'s characters into ones that attack."""
    torch.manual_seed(0)
    rays = _photograph(views, figures.POSES + 1, Appearance(attacking=True)).to(device)
    attack, table = AttackPose().to(device), table.to(device)

    def volumes() -> Tensor:
        posed: Tensor = attack(table)
        return posed.T.reshape(1, figures.FEATURES, -1, *figures.GRID[1:])

    # Where the arms swing, the poses differ, and no shift could make them one. So each voxel starts out forgetting
    # as much as they differ there, above the hips.
    poses = table.view(figures.VOLUMES, *figures.GRID, -1)[: figures.POSES + 1]
    arms = (poses[..., 0].relu().std(dim=0) > 0.05) & (torch.linspace(-1, 1, figures.GRID[1], device=device) > -0.2)[
        :, None
    ]
    with torch.no_grad():
        attack.scale[arms.flatten()] = -1
        attack.shift[arms.flatten()] = poses.mean(dim=0)[arms]
    _fit(volumes, [(attack.scale, 0.02), (attack.shift, 0.06)], rays, steps, advance)
    return attack.cpu()


def _fit(
    volumes: Callable[[], Tensor], rates: list[tuple[Tensor, float]], rays: Tensor, steps: int,
    advance: Callable[[int, float], None],
) -> None:  # fmt: skip
    groups = [{"params": [weight], "peak": rate} for weight, rate in rates]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), eps=1e-9, fused=True)
    for step in range(steps):
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * (1 - 0.95 * step / steps) * min(1, (step + 1) / 50)
        batch = rays[torch.randint(len(rays), (_RAYS,))]
        color, alpha = render_rays(volumes(), batch, torch.rand_like(batch[:, :1]))
        truth, coverage = batch[:, _TRUE_COLOR], batch[:, _COVERAGE]
        solid = (coverage == 1)[:, None]
        loss = 3 * (solid * (color - truth) ** 2).mean() + ((alpha - coverage) ** 2).mean()
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        advance(step + 1, loss.item())
