"""What the students of image and wan-stream do alike.

A sample is one step of a stream that the renderer's own brush paints with the student. The teacher goes on from that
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
from paintover.renderers.pretrained.renderer import Habits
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
    """One step of a rollout. `guess` is the student's clean latents, which `again` makes with a gradient.

    While the teacher is on, `solve` gives its clean latents, and `look` runs it on any others with FEATURE_NOISE.
    """

    guess: Tensor
    again: Callable[[], Tensor]
    solve: Callable[[], Tensor]
    look: Callable[[Tensor], object]


class WithSession(Renderer):
    """A renderer whose streams get a brush of the trainer's."""

    def __init__(self, renderer: Renderer, make: Callable[[int], RendererSession]) -> None:
        self.spec, self._make = renderer.spec, make

    def open_session(self, seed: int) -> RendererSession:
        return self._make(seed)

    def warm_up(self) -> None:
        pass


class PretrainedStudent(Student, PretrainedObjective):
    habits: Habits
    """The teacher's."""

    def __init__(self, choice: Choice, teacher: Style, steps: int) -> None:
        super().__init__(choice)
        self.enrol(teacher, steps, self.habits.steps, self.habits.most_steps)
        self.guidance = teacher.guidance or self.habits.guidance or 1.0
        self._worn = ExitStack()

    @abstractmethod
    def moment(self, sample: Sample) -> RolloutStep: ...

    @abstractmethod
    def teaching(self) -> AbstractContextManager[Sequence[nn.Module]]:
        """Puts the teacher on, and gives the blocks whose outputs are its features."""

    @abstractmethod
    def decoded(self, latents: Tensor) -> Tensor:
        """Pictures, B x 3 x H x W from -1 to 1."""

    def footprint(self, clips: Sequence[Clip], settings: TrainingSettings, *, checkpointing: bool) -> Footprint:
        usual = super().footprint(clips, settings, checkpointing=checkpointing)
        return replace(usual, frozen=usual.frozen * (2 if self.family == "wan" else 1))

    def load(self, device: torch.device, dtype: torch.dtype, *, sharded: bool = False) -> None:
        """The style's LoRA starts the student's. `beside` is what stays as it is: few-step, and a text encoder's."""
        super().load(device, dtype)
        self._perceptual, renderer = PerceptualLoss().to(device), self._renderer
        path, strength = self.teacher.lora_for(self.name), self.teacher.strength
        given = self.placed(renderer.lora(path), strength) if path and strength else Lora({}, "")
        self._names = {layer: name for name, layer in self.parts.denoiser.named_modules()}
        self._inherited = {self._names[layer]: f for layer, f in given.factors.items() if layer in self._names}
        self._of_text = Lora({layer: f for layer, f in given.factors.items() if layer not in self._names}, given.digest)
        own = [self.placed(renderer.own_lora, 1.0)] if renderer.own_lora else []
        self.beside: Stack = tuple((lora, 1.0) for lora in (*own, self._of_text))
        self.given: Stack = ((given, 1.0),)

    def placed(self, lora: Lora, strength: float) -> Lora:
        device = self.parts.place.device
        factors = {
            layer: (down.to(device).float(), up.to(device).float() * scale * strength, 1.0)
            for layer, (down, up, scale) in lora.factors.items()
        }
        return Lora(factors, f"{lora.digest} at {strength}")

    def learner(self, settings: TrainingSettings, *, checkpointing: bool) -> nn.Module:
        self.targets = "|".join([self.targets, *map(re.escape, self._inherited)])
        inherited = max((len(down) for down, *_ in self._inherited.values()), default=0)
        return super().learner(replace(settings, rank=settings.rank + inherited), checkpointing=checkpointing)

    @torch.no_grad()
    def start(self, learner: nn.Module, undrawn: Iterator[tuple[Clip, Tensors]]) -> None:
        for name, (down, up, _) in self._inherited.items():
            layer: Any = self.parts.denoiser.get_submodule(name)
            assert isinstance(layer, LoraLayer)
            layer.lora_A["default"].weight.flatten(1)[: len(down)] = down
            layer.lora_B["default"].weight.flatten(1)[:, : len(down)] = up

    def save(self, adapter: Tensors, folder: Path, mark: str) -> None:
        carried = {}
        for prefix, encoder in zip(
            ("text_encoder", "text_encoder_2"), getattr(self.parts, "text_encoders", ()), strict=False
        ):
            for name, layer in encoder.named_modules():
                if layer in self._of_text.factors:
                    down, up, _ = self._of_text.factors[layer]
                    carried[f"{prefix}.{name}.lora_A.weight"] = down.cpu()
                    carried[f"{prefix}.{name}.lora_B.weight"] = up.cpu()
        super().save(adapter | carried, folder, mark)

    @contextmanager
    def previewing(self) -> Iterator[Renderer]:
        self._worn.close()
        with super().previewing() as renderer:
            yield renderer

    def loss(self, samples: list[Sample]) -> Tensor:
        """The teacher may share the student's layers, so all that needs it is done first, down to the gradient."""
        self._worn.close()
        with torch.no_grad():
            moments = [self.moment(sample) for sample in samples]
        with self.teaching() as blocks:
            lessons = [self._lesson(moment, sample, blocks) for moment, sample in zip(moments, samples, strict=True)]
        torch.clear_autocast_cache()  # It holds the LoRA's weights as they were cast without a gradient.
        # These stay on until the next call, since checkpointed blocks run again in the backward pass.
        self._worn.enter_context(Adapters(merge=False).applied(self.beside))
        pulls = [(moment.again() * gradient).sum() for moment, (_, gradient) in zip(moments, lessons, strict=True)]
        return torch.stack(
            [loss + (pull - pull.detach()) for (loss, _), pull in zip(lessons, pulls, strict=True)]
        ).mean()

    def _lesson(self, moment: RolloutStep, sample: Sample, blocks: Sequence[nn.Module]) -> tuple[Tensor, Tensor]:
        """The loss, and its gradient at the student's clean latents."""
        guess = moment.guess.clone().requires_grad_()
        with torch.no_grad():
            wanted = moment.solve()
        if sample.progress < FEATURE_SHARE:
            pairs = zip(*(_features(moment, latents, blocks) for latents in (guess, wanted)), strict=True)
            loss = torch.stack([mse_loss(ours, theirs) / theirs.var().clamp(min=1e-6) for ours, theirs in pairs]).mean()
        else:
            top, left = (sample.rng.integers(max(1, side + 1 - _DECODED_CELLS)) for side in guess.shape[-2:])
            ours, theirs = (
                self.decoded(x[..., top : top + _DECODED_CELLS, left : left + _DECODED_CELLS]).float()
                for x in (guess, wanted)
            )
            loss = mse_loss(guess, wanted) + l1_loss(ours, theirs) + self._perceptual(ours, theirs)[0]
        return loss.detach(), torch.autograd.grad(loss, guess)[0]


def _features(moment: RolloutStep, latents: Tensor, blocks: Sequence[nn.Module]) -> list[Tensor]:
    found: list[Tensor] = []
    with ExitStack() as hooks, torch.set_grad_enabled(latents.requires_grad):
        for block in blocks:
            hooks.enter_context(block.register_forward_hook(lambda _, __, output: found.append(output.float())))
        moment.look(latents)
    return found
