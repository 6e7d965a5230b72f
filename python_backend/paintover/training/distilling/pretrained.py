"""What the students of image and wan-stream do alike.

A sample is one step of a stream that the renderer's own session paints with the student. The teacher goes on from that
step's noisy latents, in many guided steps, and the student learns to arrive where it does.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.functional import l1_loss, mse_loss

from paintover.clips.clip import Clip
from paintover.renderers.interface import Renderer, RendererSession
from paintover.renderers.pretrained.adapters import Adapters, Stack
from paintover.renderers.pretrained.choice import Choice
from paintover.renderers.pretrained.lora import Lora
from paintover.renderers.pretrained.renderer import SamplingDefaults
from paintover.styles.style import Style
from paintover.training.distilling.losses import FEATURE_SHARE
from paintover.training.distilling.student import Student
from paintover.training.objective import Footprint, Sample, Tensors
from paintover.training.perceptual import PerceptualLoss
from paintover.training.pretrained.objective import PretrainedObjective
from paintover.training.settings import TrainingSettings

FEATURE_NOISE = 0.25
"""How far along its path the teacher is shown the latents whose features are compared."""

# Decoding with a gradient takes more memory than all else, so only a square of this many latent cells is decoded.
_DECODED_CELLS = 32


@dataclass(frozen=True, eq=False)
class RolloutStep:
    """One step of a rollout. `prediction` is the student's clean latents, which `recompute` makes with a gradient.

    Within `as_teacher`, `solve` gives its clean latents, and `run_teacher` runs it on any others with FEATURE_NOISE.
    """

    prediction: Tensor
    recompute: Callable[[], Tensor]
    solve: Callable[[], Tensor]
    run_teacher: Callable[[Tensor], object]


class WithSession(Renderer):
    """A renderer whose streams get a session of the trainer's."""

    def __init__(self, renderer: Renderer, make: Callable[[int], RendererSession]) -> None:
        self.spec, self._make = renderer.spec, make

    def open_session(self, seed: int) -> RendererSession:
        return self._make(seed)

    def warm_up(self) -> None:
        pass


class PretrainedStudent(Student, PretrainedObjective):
    defaults: SamplingDefaults
    """The teacher's."""

    def __init__(self, choice: Choice, teacher: Style, steps: int) -> None:
        super().__init__(choice)
        self.set_teacher(teacher, steps, self.defaults.steps, self.defaults.most_steps)
        self.guidance = teacher.guidance or self.defaults.guidance or 1.0
        self._applied_loras = ExitStack()

    @abstractmethod
    def rollout_step(self, sample: Sample) -> RolloutStep: ...

    @abstractmethod
    def as_teacher(self) -> AbstractContextManager[Sequence[nn.Module]]:
        """Switches to the teacher, and gives the blocks whose outputs are its features."""

    @abstractmethod
    def decoded(self, latents: Tensor) -> Tensor:
        """Pictures, B x 3 x H x W from -1 to 1."""

    def footprint(self, clips: Sequence[Clip], settings: TrainingSettings, *, checkpointing: bool) -> Footprint:
        usual = super().footprint(clips, settings, checkpointing=checkpointing)
        return replace(usual, frozen=usual.frozen * (2 if self.family == "wan" else 1))

    def load(self, device: torch.device, dtype: torch.dtype, *, sharded: bool = False) -> None:
        """The style's LoRA initialises the student's. `frozen_loras` are the few-step one and a text encoder's."""
        super().load(device, dtype)
        self._perceptual, renderer = PerceptualLoss().to(device), self._renderer
        path, strength = self.teacher.lora_for(self.name), self.teacher.strength
        given = self.placed(renderer.lora(path), strength) if path and strength else Lora({}, "")
        self._names = {layer: name for name, layer in self.models.denoiser.named_modules()}
        self._inherited = {self._names[layer]: f for layer, f in given.factors.items() if layer in self._names}
        self._of_text = Lora({layer: f for layer, f in given.factors.items() if layer not in self._names}, given.digest)
        own = [self.placed(renderer.own_lora, 1.0)] if renderer.own_lora else []
        self.frozen_loras: Stack = tuple((lora, 1.0) for lora in (*own, self._of_text))
        self.teacher_loras: Stack = ((given, 1.0),)

    def placed(self, lora: Lora, strength: float) -> Lora:
        device = self.models.place.device
        factors = {
            layer: (down.to(device).float(), up.to(device).float() * scale * strength, 1.0)
            for layer, (down, up, scale) in lora.factors.items()
        }
        return Lora(factors, f"{lora.digest} at {strength}")

    def loss_module(self, settings: TrainingSettings, *, checkpointing: bool) -> nn.Module:
        self.targets = "|".join([self.targets, *map(re.escape, self._inherited)])
        inherited = max((len(down) for down, *_ in self._inherited.values()), default=0)
        return super().loss_module(replace(settings, rank=settings.rank + inherited), checkpointing=checkpointing)

    @torch.no_grad()
    def start(self, loss_module: nn.Module, init_examples: Iterator[tuple[Clip, Tensors]]) -> None:
        for name, (down, up, _) in self._inherited.items():
            layer: Any = self.models.denoiser.get_submodule(name)
            assert isinstance(layer, LoraLayer)
            layer.lora_A["default"].weight.flatten(1)[: len(down)] = down
            layer.lora_B["default"].weight.flatten(1)[:, : len(down)] = up

    def save(self, adapter: Tensors, folder: Path, mark: str) -> None:
        carried = {}
        for prefix, encoder in zip(
            ("text_encoder", "text_encoder_2"), getattr(self.models, "text_encoders", ()), strict=False
        ):
            for name, layer in encoder.named_modules():
                if layer in self._of_text.factors:
                    down, up, _ = self._of_text.factors[layer]
                    carried[f"{prefix}.{name}.lora_A.weight"] = down.cpu()
                    carried[f"{prefix}.{name}.lora_B.weight"] = up.cpu()
        super().save(adapter | carried, folder, mark)

    @contextmanager
    def previewing(self) -> Iterator[Renderer]:
        self._applied_loras.close()
        with super().previewing() as renderer:
            yield renderer

    def loss(self, samples: list[Sample]) -> Tensor:
        """The teacher may share the student's layers, so all that needs it is done first, down to the gradient."""
        self._applied_loras.close()
        with torch.no_grad():
            rollout_steps = [self.rollout_step(sample) for sample in samples]
        with self.as_teacher() as blocks:
            results = [
                self._loss_and_gradient(rollout_step, sample, blocks)
                for rollout_step, sample in zip(rollout_steps, samples, strict=True)
            ]
        torch.clear_autocast_cache()  # It holds the LoRA's weights as they were cast without a gradient.
        # These stay on until the next call, since checkpointed blocks run again in the backward pass.
        self._applied_loras.enter_context(Adapters(merge=False).applied(self.frozen_loras))
        surrogates = [
            (rollout_step.recompute() * gradient).sum()
            for rollout_step, (_, gradient) in zip(rollout_steps, results, strict=True)
        ]
        return torch.stack(
            [loss + (surrogate - surrogate.detach()) for (loss, _), surrogate in zip(results, surrogates, strict=True)]
        ).mean()

    def _loss_and_gradient(
        self, rollout_step: RolloutStep, sample: Sample, blocks: Sequence[nn.Module]
    ) -> tuple[Tensor, Tensor]:
        """The loss, and its gradient at the student's clean latents."""
        prediction = rollout_step.prediction.clone().requires_grad_()
        with torch.no_grad():
            solution = rollout_step.solve()
        if sample.progress < FEATURE_SHARE:
            pairs = zip(*(_features(rollout_step, latents, blocks) for latents in (prediction, solution)), strict=True)
            loss = torch.stack(
                [mse_loss(predicted, target) / target.var().clamp(min=1e-6) for predicted, target in pairs]
            ).mean()
        else:
            top, left = (sample.rng.integers(max(1, side + 1 - _DECODED_CELLS)) for side in prediction.shape[-2:])
            predicted, target = (
                self.decoded(x[..., top : top + _DECODED_CELLS, left : left + _DECODED_CELLS]).float()
                for x in (prediction, solution)
            )
            loss = mse_loss(prediction, solution) + l1_loss(predicted, target) + self._perceptual(predicted, target)[0]
        return loss.detach(), torch.autograd.grad(loss, prediction)[0]


def _features(rollout_step: RolloutStep, latents: Tensor, blocks: Sequence[nn.Module]) -> list[Tensor]:
    found: list[Tensor] = []
    with ExitStack() as hooks, torch.set_grad_enabled(latents.requires_grad):
        for block in blocks:
            hooks.enter_context(block.register_forward_hook(lambda _, __, output: found.append(output.float())))
        rollout_step.run_teacher(latents)
    return found
