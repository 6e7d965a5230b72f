"""What a nano student learns from: its teacher's many steps, and the two losses."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from paintover.renderers.nano.network import NOISE, path_planes
from paintover.training.perceptual import PerceptualLoss

TEACHER_STEPS = 8
FEATURE_SHARE = 0.15
"""The first part of a run, in which the student matches features."""

_TRUTH_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class StepPrediction:
    """One step's clean picture and matte, and the decoder's maps that they came from."""

    picture: Tensor
    matte: Tensor
    features: tuple[Tensor, ...]


def sampled(step: Callable[[Tensor | None], StepPrediction], noise: Tensor, steps: int) -> StepPrediction:
    """The last of `steps` Euler steps, as serving takes them. `step` is given path planes, and `noise` is standard."""
    sample, prediction = NOISE * noise, step(None)
    for done in range(1, steps):
        sample = sample + (prediction.picture.detach().clamp(-1, 1) - sample) / (steps - done + 1)
        prediction = step(path_planes(sample, sample.new_full((len(sample),), done / steps)))
    return prediction


def feature_loss(student: StepPrediction, teacher: StepPrediction) -> Tensor:
    """Each map's error, relative to the size of the teacher's."""
    pairs = zip(student.features, teacher.features, strict=True)
    return torch.stack([(a - b).square().mean() / b.square().mean().clamp(min=1e-6) for a, b in pairs]).mean()


def output_loss(
    student: StepPrediction, teacher: StepPrediction, perceptual: PerceptualLoss, truth: Tensor | None = None
) -> Tensor:
    """Towards the teacher's picture. Where the `truth` is known it counts for more, so the student can do better."""
    near = (student.picture - teacher.picture).abs().mean() + 0.3 * (student.matte - teacher.matte).abs().mean()
    distances: Tensor = perceptual(student.picture, teacher.picture, *([] if truth is None else [truth]))
    return near + distances[0] if truth is None else (near + distances[0]).lerp(distances[1], _TRUTH_SHARE)
