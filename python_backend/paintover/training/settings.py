"""What decides a run's result, and each renderer's defaults."""

import math
from dataclasses import dataclass, replace
from typing import Literal

Precision = Literal["bf16", "fp32"]


@dataclass(frozen=True)
class TrainingSettings:
    """`batch` is the global batch, whatever the number of processes. `augment` is the share of augmented examples."""

    steps: int
    batch: int
    rank: int
    rate: float
    warm_up: int = 100
    weight_decay: float = 0.01
    augment: float = 0.0
    seed: int = 0
    precision: Precision = "fp32"

    def rate_share(self, step: int) -> float:
        """A straight warm-up, of at most a tenth of the run, and then a cosine. The first step is 0."""
        warm_up = min(self.warm_up, self.steps // 10)
        if step < warm_up:
            return (step + 1) / warm_up
        return 0.5 + 0.5 * math.cos(math.pi * (step - warm_up) / (self.steps - warm_up))

    def with_choices(self, **choices: object) -> "TrainingSettings":
        return replace(self, **{key: value for key, value in choices.items() if value is not None})  # type: ignore[arg-type]


# All but the number of steps is AnyGameRenderer's published recipe.
_VIDEO = TrainingSettings(steps=2000, batch=16, rank=128, rate=2e-5)
RECIPES = {
    "nano": TrainingSettings(steps=250, batch=4, rank=16, rate=3e-3, weight_decay=0.0),
    "image": TrainingSettings(steps=2000, batch=8, rank=32, rate=1e-4),
    "wan": _VIDEO,
    "h3": _VIDEO,
}
STUDENT_RECIPES = {
    "nano": TrainingSettings(steps=300, batch=4, rank=8, rate=3e-4, weight_decay=0.0),
    "image": TrainingSettings(steps=1000, batch=8, rank=32, rate=1e-4),
    "wan": TrainingSettings(steps=1000, batch=8, rank=64, rate=2e-5),
}
