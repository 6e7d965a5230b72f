"""Takes the optimiser's steps."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import nn

from paintover.core.errors import PaintoverError
from paintover.training.objective import Objective, Sample
from paintover.training.pool import Pool
from paintover.training.process_group import ProcessGroup, whole
from paintover.training.settings import TrainingSettings

_LARGEST_GRADIENT = 1.0


@dataclass(frozen=True)
class StepReport:
    """`number` counts from 1. `waited_s` is the part of `seconds` in which the batch had not been read yet."""

    number: int
    loss: float
    rate: float
    gradient_norm: float
    seconds: float
    waited_s: float


class Loop:
    def __init__(
        self, objective: Objective, learner: nn.Module, settings: TrainingSettings, team: ProcessGroup, micro_batch: int
    ) -> None:
        self._settings, self._team, self._micro_batch = settings, team, micro_batch
        self._model = team.spread(learner, objective.blocks(learner))
        groups = objective.groups(learner, settings)
        self._peaks = [group["lr"] for group in groups]
        self._weights = [weight for group in groups for weight in group["params"]]
        self.optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=not team.sharded)

    def steps(self, pool: Pool, first: int) -> Iterator[StepReport]:
        asked = time.perf_counter()
        for step, samples in enumerate(pool.batches(first, self._team.number, self._team.size), first):
            waited_s, share = time.perf_counter() - asked, self._settings.rate_share(step)
            (loss,) = self._team.mean(self._accumulate(samples))
            norm = float(whole(nn.utils.clip_grad_norm_(self._weights, _LARGEST_GRADIENT)))
            if not math.isfinite(loss + norm):
                raise PaintoverError(
                    f"The loss or its gradient is not a number at step {step + 1}. The last checkpoint is unharmed. "
                    "Begin again with --restart and a lower --rate, or with --precision fp32."
                )
            for group, peak in zip(self.optimizer.param_groups, self._peaks, strict=True):
                group["lr"] = peak * share
            self.optimizer.step()
            self.optimizer.zero_grad()
            yield StepReport(step + 1, loss, self._settings.rate * share, norm, time.perf_counter() - asked, waited_s)
            asked = time.perf_counter()

    def _accumulate(self, samples: list[Sample]) -> float:
        total, halved = 0.0, self._settings.precision == "bf16"
        for start in range(0, len(samples), self._micro_batch):
            part = samples[start : start + self._micro_batch]
            with self._team.accumulating(self._model, last=start + len(part) == len(samples)):
                with torch.autocast(self._team.device.type, torch.bfloat16, enabled=halved):
                    loss = self._model(part) * (len(part) / len(samples))
                loss.backward()
            total += loss.item()
        return total
