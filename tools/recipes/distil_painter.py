"""Distils the painter and its styles: one step learns from eight, and from the finished look, on its own history."""

import copy
from collections.abc import Callable
from pathlib import Path

import torch
from paintover.training.distilling.losses import FEATURE_SHARE, TEACHER_STEPS, feature_loss, output_loss, sampled
from paintover.training.nano.batch import Batch, picture_loss
from paintover.training.optimiser import rate_at
from paintover.training.perceptual import PerceptualLoss
from torch import Tensor

from tools.recipes.train_painter import StyledPainter, read_pairs, teach

_RATE = 0.12


def distil_painter(
    teacher: StyledPainter, shards: list[Path], steps: int, checkpoint: Path, device: torch.device,
    advance: Callable[[int, float], None],
) -> StyledPainter:  # fmt: skip
    """The one-step student. It carries on from `checkpoint`."""
    student, teacher = copy.deepcopy(teacher).to(device), copy.deepcopy(teacher).to(device).requires_grad_(False)
    perceptual = PerceptualLoss().to(device)

    def lesson(model: StyledPainter, batch: Batch, theme: int, step: int) -> tuple[Tensor, Tensor]:
        guess, own_history = model.painting(batch, theme)(None), step % 2
        loss = picture_loss(batch, guess.picture, guess.matte, steadiness=0.5 * own_history)
        truth = guess.picture.detach().lerp(batch.target.to(device), batch.trust.to(device).round())
        if not own_history:  # The teacher costs as much as three steps of training, so it is kept for the rollouts.
            return loss + perceptual(guess.picture, truth)[0], guess.picture
        taught = sampled(teacher.painting(batch, theme), torch.randn_like(truth), TEACHER_STEPS)
        if step < FEATURE_SHARE * steps:
            return loss + feature_loss(guess, taught), guess.picture
        return loss + output_loss(guess, taught, perceptual, truth), guess.picture

    def rates(step: int) -> tuple[float, float]:
        return (_RATE * rate_at(step, steps),) * 2

    return teach(student, read_pairs(shards), lesson, steps, rates, checkpoint, advance)
