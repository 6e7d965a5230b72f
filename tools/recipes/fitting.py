"""Runs the trainer's loop for a recipe, which draws its own samples and trains whole weights."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from paintover.core.files import replacing
from paintover.renderers.nano import weights
from paintover.training.launch import without_denormals
from paintover.training.loop import Loop
from paintover.training.objective import Sample, Tensors
from paintover.training.process_group import ProcessGroup
from paintover.training.settings import TrainingSettings
from safetensors.torch import save_file
from torch import Tensor, nn

log = logging.getLogger("paintover.training")
Groups = list[dict[str, Any]]
_REPORTS = 25


class _LossModule(nn.Module):
    def __init__(self, model: nn.Module, loss_of: Callable[[list[Sample]], Tensor]) -> None:
        super().__init__()
        self.model, self.forward = model, loss_of


@dataclass(frozen=True)
class _Job:
    trained: Groups
    draw: Callable[[Generator], Tensors]
    settings: TrainingSettings

    def groups(self, loss_module: nn.Module, settings: TrainingSettings) -> Groups:
        return self.trained

    def blocks(self, loss_module: nn.Module) -> list[nn.Module]:
        return []

    def batches(self, first: int, process: int, processes: int) -> Iterator[list[Sample]]:
        for step in range(first, self.settings.steps):
            seeds = [(self.settings.seed, step, number) for number in range(process, self.settings.batch, processes)]
            yield [Sample(self.draw(rng), rng, step / self.settings.steps) for rng in map(np.random.default_rng, seeds)]


def muon_groups(layers: Sequence[nn.Module], hidden: Sequence[nn.Module], rate: float) -> Groups:
    """Muon for the weights of the `hidden` layers, and AdamW for their biases and for the other `layers`."""
    matrices = [layer.weight for layer in hidden]
    rest = [weight for layer in layers for weight in layer.parameters() if not any(weight is m for m in matrices)]
    return [{"params": matrices, "lr": rate, "muon": True}, {"params": rest, "lr": rate / 4, "weight_decay": 0.0}]


@without_denormals()
def fit(
    model: nn.Module,
    groups: Groups,
    draw: Callable[[Generator], Tensors],
    loss_of: Callable[[list[Sample]], Tensor],
    settings: TrainingSettings,
) -> None:
    """The model is on the GPU meanwhile, if there is one, and so must `loss_of` put its samples be."""
    job, processes, losses = _Job(groups, draw, settings), ProcessGroup(None, fsdp=False), []
    loop = Loop(job, _LossModule(model, loss_of), settings, processes, settings.batch)
    for report in loop.steps(job, 0):
        losses.append(report.loss)
        if report.number % max(settings.steps // _REPORTS, 1) == 0:
            log.info(
                "%s: step %d of %d, loss %.5f", type(model).__name__, report.number, settings.steps, np.mean(losses)
            )
            losses.clear()
    model.cpu()


def prepare() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)


def save_halves(tensors: Tensors, path: Path, metadata: dict[str, str] | None = None) -> None:
    halves = {name: tensor.detach().half().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        save_file(halves, partial, {weights.VERSION_KEY: str(weights.VERSION), **(metadata or {})})
