"""Trains the control branch on a frozen painter, from tiles drawn under every time of day and weather."""

from collections.abc import Callable, Mapping
from itertools import product
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from paintover.core.files import replacing
from paintover.core.frame import Array
from paintover.core.instructions import CHOICES, HOURS, understood
from paintover.core.surfaces import Surface
from paintover.renderers.nano import atlas
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.control import REACH, Branch, instruction_tokens
from paintover.sandbox.atmosphere import Atmosphere
from paintover.sandbox.themes import THEMES
from paintover.training.nano.batch import SIDE, Batch, picture_loss
from paintover.training.optimiser import Muon, rate_at
from torch import Tensor
from torch.nn.functional import avg_pool2d, max_pool2d

from tools.recipes import tiles
from tools.recipes.batches import make_batch
from tools.recipes.train_painter import StyledPainter, read_pairs

INSTRUCTIONS = [{"time": t, "weather": w} for t, w in product(("day", "dusk", "night"), CHOICES["weather"])]
"""Every look that the sandbox can show. The first is a style's own."""

_FIRST_LEVEL = 7000
_TILES, _CELLS_A_TILE, _BATCH = 8, 128, 1024
_ROUND, _STEPS_A_DRAW = 1000, 8


def atmosphere_of(instruction: Mapping[str, str]) -> Atmosphere:
    """Nothing falls, since what is painted in front of the lens would stick to the world in memory."""
    return Atmosphere(HOURS[instruction["time"]], instruction["weather"], falling=False)


def _instruction_for(pair: int) -> dict[str, str]:
    return INSTRUCTIONS[1 + pair % (len(INSTRUCTIONS) - 1)]


def draw_shard(number: int, figure_table: Array, count: int, path: Path) -> None:
    skies = [atmosphere_of(_instruction_for(number * count + pair)) for pair in range(count)]
    tiles.draw_shard(_FIRST_LEVEL + number, figure_table, count, path, skies)


class _Base:
    """The frozen painter."""

    def __init__(self, painter: StyledPainter) -> None:
        self._painter = painter
        self._levels = [atlas.pyramid(table.detach()).cpu().numpy() for table in painter.atlases]

    @torch.no_grad()
    def paint(self, batch: Batch, theme: int) -> tuple[Tensor, Tensor]:
        """Its pictures with no history, and the style's sky. The batch gets its patterns."""
        for i, fine in enumerate(batch.fine.numpy()):
            atlas.sample(self._levels[theme], batch.surface[i], batch.place[i], batch.tint[i], fine[planes.TEXTURE])
        bare = batch.fine.clone()
        bare[:, planes.HISTORY] = 0
        picture = self._painter.stepper(bare, batch.coarse, bare[:, planes.TEXTURE], theme)(None).picture
        sky = torch.from_numpy(atlas.mean_colors(self._levels[theme])[Surface.SKY])
        return picture.clamp(-1, 1).cpu(), sky.expand(len(picture), 3)


def _casts(count: int, rng: Generator) -> Tensor:
    """Factors that make a theme stand for other styles, darker or of another hue."""
    logs = (rng.normal(-0.2, 0.2, (count, 1)) + rng.normal(0, 0.1, (count, 3))) * (rng.random((count, 1)) < 0.4)
    return torch.from_numpy(np.exp(np.minimum(logs, 0.05))).float()[..., None, None]


def _directed(branch: Branch, given: dict[str, Tensor], cast: Tensor) -> Tensor:
    """The branch's picture for a style with this cast, and with the cast taken out again."""
    fine, (history, valid) = given["fine"].clone(), torch.split(given["fine"][:, planes.HISTORY], [3, 1], dim=1)
    picture, sky, fine[:, planes.TEXTURE][:, :3], history = (
        (colors + 1) * cast - 1
        for colors in (given["picture"], given["sky"][..., None, None], fine[:, planes.TEXTURE][:, :3], history)
    )
    fine[:, planes.HISTORY][:, :3] = history * valid
    inputs = picture, given["clear"], fine, given["coarse"], given["surface"][:, 0], sky[..., 0, 0], given["words"]
    directed: Tensor = branch(*(x.to(branch.head.weight.device) for x in inputs))
    return (directed.cpu() + 1) / cast - 1


def _cut(given: dict[str, Tensor], rng: Generator) -> dict[str, Tensor]:
    """Some cells of each tile. Those across which the change differs come up more, or snow would have stepped edges."""
    across, change = SIDE // REACH, (given["target"] - given["picture"]).mean(dim=1, keepdim=True)
    spread = (max_pool2d(change, REACH) + max_pool2d(-change, REACH)) * avg_pool2d(given["trust"], REACH)
    weights = (0.1 + spread).double().flatten().numpy()
    chosen = rng.choice(len(weights), len(change) * _CELLS_A_TILE, p=weights / weights.sum())
    tile, row, column = np.unravel_index(chosen, (len(change), across, across))

    def cells(x: Tensor) -> Tensor:
        return x.reshape(*x.shape[:2], across, x.shape[2] // across, across, -1)[tile, :, row, :, column]

    return {name: cells(x) if x.ndim == 4 else x[tile] for name, x in given.items()}


@torch.no_grad()
def _gathered(base: _Base, branch: Branch, pairs: list[Array], draws: int, rng: Generator) -> dict[str, Tensor]:
    """Cells of both tiles of some pairs. The second of each has the branch's own paint of the first as history."""
    found, untinted = [], np.ones((_TILES, len(Surface), 3), np.float32)
    for draw in range(draws):
        numbers, theme, own = rng.integers(len(pairs), size=_TILES), draw % len(THEMES), None
        chosen = [pairs[number][:: rng.choice((1, -1))] for number in numbers]
        words = torch.tensor([instruction_tokens(understood(_instruction_for(number))[0]) for number in numbers])
        for turn in (0, 1):
            now, before = ([pair[i] for pair in chosen] for i in (turn, 1 - turn))
            batch = make_batch(now, before, theme, untinted, own, rng, withhold=False)
            picture, sky = base.paint(batch, theme)
            given = {name: getattr(batch, name) for name in ("fine", "coarse", "target", "matte", "steady", "trust")}
            given |= {
                "picture": picture,
                "sky": sky,
                "words": words,
                "surface": torch.from_numpy(batch.surface)[:, None],
            }
            given["clear"] = torch.from_numpy(np.stack([tile["clear"] for tile in now])).float()[:, None]
            found.append(_cut(given, rng))
            if not turn:
                own = _directed(branch, given, torch.ones(1)).clamp(-1, 1).permute(0, 2, 3, 1).contiguous().numpy()
    return {name: torch.cat([cells[name] for cells in found]) for name in found[0]}


def fit_branch(
    painter: StyledPainter, shards: list[Path], steps: int, checkpoint: Path, device: torch.device,
    advance: Callable[[int, float], None],
) -> Branch:  # fmt: skip
    """Train, or carry on from `checkpoint`.

    A batch of whole tiles would hold only a few instructions, and from those the branch learns no more than a tint.
    So each round gathers cells from many tiles, and every batch holds every instruction in every theme.
    """
    torch.manual_seed(0)
    pairs, base, branch = read_pairs(shards), _Base(painter.to(device)), Branch().to(device)
    for layer in (branch.head, branch.surfaces, branch.up):
        layer.weight.data *= 0.2
    tables = ("words", "sky", "surfaces", "head")
    inner = {n: p for n, p in branch.named_parameters() if p.ndim > 1 and not n.startswith(tables)}
    muon, first = Muon(inner.values(), rate=0.01), 0
    adam = torch.optim.Adam([p for n, p in branch.named_parameters() if n not in inner], betas=(0.9, 0.99))
    if checkpoint.exists():
        state = torch.load(checkpoint, device, weights_only=True)
        branch.load_state_dict(state["model"])
        adam.load_state_dict(state["adam"])
        muon.momenta, first = state["muon"], state["step"]
    for start in range(first, steps, _ROUND):
        rng, end = np.random.default_rng([start, 19]), min(start + _ROUND, steps)
        pool = _gathered(base, branch, pairs, -(-(end - start) // _STEPS_A_DRAW), rng)
        for step in range(start, end):
            chosen = torch.from_numpy(rng.integers(len(pool["fine"]), size=_BATCH))
            given = {name: cells[chosen] for name, cells in pool.items()}
            directed, unused = _directed(branch, given, _casts(_BATCH, rng)), np.zeros(0)
            aims = (given[name] for name in ("target", "matte", "steady", "trust"))
            batch = Batch(given["fine"], given["coarse"], unused, unused, unused, *aims)
            # The first round's history is an untrained branch's, so no loss holds the paint to it.
            picture_loss(batch, directed, batch.matte, steadiness=0.5 * bool(start)).backward()  # type: ignore[no-untyped-call]
            adam.param_groups[0]["lr"] = 4e-3 * rate_at(step, steps)
            adam.step()
            adam.zero_grad()
            muon.step(rate_at(step, steps))
            advance(step + 1, float((batch.trust * (directed.detach() - batch.target) ** 2).mean()) / 4)
        with replacing(checkpoint) as partial:
            state = {"model": branch.state_dict(), "adam": adam.state_dict(), "muon": muon.momenta, "step": end}
            torch.save(state, partial)
    return branch.cpu()
