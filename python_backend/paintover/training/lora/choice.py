"""Finds a renderer's objective."""

from paintover.errors import PaintoverError
from paintover.training.lora.objective import Objective


def objective_for(renderer: str) -> Objective:
    if renderer == "nano":
        from paintover.training.lora.nano.objective import NanoObjective

        return NanoObjective()
    raise PaintoverError(f"There is no way to train {renderer!r}. Choose nano.")
