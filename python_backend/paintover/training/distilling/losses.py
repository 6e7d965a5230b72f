"""What a nano student learns from: its teacher's many steps, and the two losses."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from paintover.renderers.nano.light_network import NOISE, path_planes

TEACHER_STEPS = 8
FEATURE_SHARE = 0.15
"""The first part of a run, in which the student matches features."""


class Prediction(NamedTuple):
    """One step's clean light, and the decoder's map that it came from."""

    light: Tensor
    features: Tensor


def sampled(step: Callable[[Tensor | None], tuple[Tensor, Tensor]], noise: Tensor, steps: int) -> list[Prediction]:
    """What each Euler step predicts, as serving takes them. `step` is given path planes, and `noise` is standard."""
    sample, predictions = NOISE * noise, [Prediction(*step(None))]
    for done in range(1, steps):
        sample = sample + (predictions[-1].light.detach() - sample) / (steps - done + 1)
        predictions.append(Prediction(*step(path_planes(sample, sample.new_full((len(sample),), done / steps)))))
    return predictions


def feature_loss(student: Prediction, teacher: Prediction) -> Tensor:
    """Relative to the size of the teacher's map."""
    return (student.features - teacher.features).square().mean() / teacher.features.square().mean().clamp(min=1e-6)


def output_loss(student: Prediction, teacher: Prediction) -> Tensor:
    """Squared, so that the student learns the mean of the teacher's samples, whatever their noise."""
    return (student.light - teacher.light).square().mean()
