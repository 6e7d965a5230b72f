"""Trains the inverse renderer. `python -m tools recipe inverse` runs it alone; a stopped run carries on."""

import logging
import math
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from paintover.core.files import replacing
from paintover.core.frame import Class
from paintover.renderers.inverse import network, weights
from paintover.renderers.inverse.planes import ACTORS, LABELS, STEP
from paintover.training.optimiser import Muon, rate_at
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits
from torch.optim.swa_utils import update_bn

from tools.recipes import inverse_views
from tools.recipes.inverse_batches import batch_of

log = logging.getLogger("paintover.training")

SHARDS, STEPS = 100, 9000
"""The amounts behind the shipped weights."""

_BATCH, _SAVED_EVERY, _SETTLING_BATCHES = 8, 250, 80
_RARE = [*ACTORS, Class.PROP, Class.EFFECT, Class.WATER, STEP]


def losses_of(planes: Tensor, camera: Tensor, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    shares = batch["shares"]
    solid = 1 - shares[:, [Class.UNLABELLED, Class.SKY]].sum(dim=1, keepdim=True)
    worth = torch.ones(LABELS, 1, 1, device=planes.device)
    worth[_RARE], worth[Class.UNLABELLED] = 1.5, 0
    logits, log_depth, normals, gain, finish = torch.split(planes, [LABELS, 1, 3, 3, 2], dim=1)
    miss = log_depth - batch["log_depth"]
    # A picture says little about its scale, so most of the weight is on the shape that is left without it.
    scale = (miss * solid).sum(dim=(2, 3), keepdim=True) / (solid.sum(dim=(2, 3), keepdim=True) + 1)
    albedo = avg_pool2d(batch["color"], 2) * gain.exp()
    return {
        "classes": -(logits.log_softmax(dim=1) * (shares * worth)).mean() * LABELS,
        "depth": 1.5 * ((miss - scale).abs() * solid).mean() + 0.5 * scale.abs().mean(),
        "outlines": sum(((miss * solid).diff(dim=axis).abs().mean() for axis in (2, 3)), miss.new_zeros(())),
        "normals": 4 * ((normals - batch["normals"]).abs() * solid).mean(),
        "albedo": 3 * ((albedo - batch["albedo"]).abs() * solid).mean(),
        # Metal and gloss cover a few pixels in a hundred, and a squared error leaves them too faint a gradient.
        "finish": 10 * binary_cross_entropy_with_logits(finish, batch["finish"], solid),
        "camera": 0.3 * ((camera - batch["camera"]).abs() * camera.new_tensor((3, 1, 1))).mean(),
    }


def fit(shards: list[Path], steps: int, checkpoint: Path, device: torch.device) -> network.InverseNetwork:
    torch.manual_seed(0)
    views = [view for shard in shards for view in np.load(shard, mmap_mode="r")]

    def batch_at(step: int) -> dict[str, Tensor]:
        rng = np.random.default_rng([step, 31])
        return batch_of([views[i] for i in rng.integers(len(views), size=_BATCH)], rng, device)

    model = network.InverseNetwork().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = {n: p for n, p in model.named_parameters() if p.ndim > 1 and not n.startswith(("head", "place"))}
    muon = Muon(inner.values(), rate=0.02, decay=0.03)
    adam = torch.optim.Adam([p for n, p in model.named_parameters() if n not in inner], betas=(0.9, 0.99), foreach=True)
    done, recent = 0, []
    if checkpoint.exists():
        saved = torch.load(checkpoint, device, weights_only=True)
        model.load_state_dict(saved["model"])
        adam.load_state_dict(saved["adam"])
        muon.momenta, done = saved["muon"], saved["done"]
    for step in range(done, steps):
        batch = batch_at(step)
        planes, camera = model(batch["color"])
        losses = losses_of(planes, camera, batch)
        each = torch.stack(list(losses.values()))
        each.sum().backward()  # type: ignore[no-untyped-call]
        adam.param_groups[0]["lr"] = 5e-3 * rate_at(step, steps)
        adam.step()
        adam.zero_grad()
        muon.step(rate_at(step, steps))
        recent.append(each.tolist())
        if (step + 1) % _SAVED_EVERY == 0 or step + 1 == steps:
            means = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(losses, np.mean(recent, axis=0), strict=True))
            log.info("inverse: step %d of %d: %s", step + 1, steps, means)
            recent.clear()
            state = {"model": model.state_dict(), "adam": adam.state_dict(), "muon": muon.momenta, "done": step + 1}
            with replacing(checkpoint) as partial:
                torch.save(state, partial)
    # The running statistics of batch normalisation follow the last few batches, so they are taken afresh over many.
    settling = (batch_at(steps + number)["color"] for number in range(min(steps, _SETTLING_BATCHES)))
    update_bn(settling, model)
    return model  # type: ignore[no-any-return]


def train_inverse(work: Path, out: Path, scale: float = 1.0) -> None:
    """Draw views and train in the folder `work`, then write the file `out`. `scale` multiplies both amounts."""
    views = math.ceil(SHARDS * inverse_views.VIEWS_PER_SHARD * scale)
    shards = []
    for number, first in enumerate(range(0, views, inverse_views.VIEWS_PER_SHARD)):
        count = min(views - first, inverse_views.VIEWS_PER_SHARD)
        shards.append(path := work / "views" / f"{number:04}.npy")
        if not path.exists() or len(np.load(path, mmap_mode="r")) < count:
            inverse_views.draw_shard(number, path, count)
            log.info("inverse: drew %d views of %d", first + count, views)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    weights.write(fit(shards, math.ceil(STEPS * scale), work / "inverse.pt", device), out)
    log.info("Wrote %s", out)


def main(
    out: Annotated[Path, typer.Option("--out", "-o", help="The weights file.")] = Path("runs/inverse.safetensors"),
    work: Annotated[Path, typer.Option(help="Folder for views (3 GB) and the checkpoint.")] = Path("runs/inverse"),
    scale: Annotated[float, typer.Option(min=1e-4, help="Multiplies the amount of data and of training.")] = 1.0,
) -> None:
    """Retrain the inverse renderer from the sandbox."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    torch.set_flush_denormal(True)
    train_inverse(work, out, scale)
