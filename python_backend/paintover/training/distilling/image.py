"""Distils `image` into its few-step LoRA. Later frames of a rollout are painted over the student's own paint."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from diffusers import DDPMScheduler
from numpy.random import Generator
from torch import Tensor, nn

from paintover.clips.clip import Clip
from paintover.core.frame import Frame
from paintover.renderers.interface import Renderer
from paintover.renderers.pretrained.adapters import Adapters
from paintover.renderers.pretrained.image.renderer import MANY_STEPS, ImageSession, StepInputs
from paintover.renderers.stream import Stream
from paintover.styles.style import Style
from paintover.training.distilling.pretrained import FEATURE_NOISE, PretrainedStudent, RolloutStep, WithSession
from paintover.training.objective import Example, Pairs, Sample
from paintover.training.pretrained.image import ImageObjective
from paintover.training.pretrained.objective import window_starts, windows
from paintover.wire import messages
from paintover.wire.frame_reader import FrameReader
from paintover.wire.frames import write_frame

_WINDOW, _ROLLOUT, _BYTES_PER_PIXEL = 8, (0, 1, -1), 12
"""Of each eight frames a rollout takes the first, the next, and one after a gap, as a live painter meets them."""


class _ImageTeacherSession(ImageSession):
    """A stream in which the teacher takes every step."""

    def __init__(self, student: "ImageStudent", renderer: Any, seed: int) -> None:
        super().__init__(renderer, seed)
        self._student = student

    def set_style(self, style: Style) -> None:
        super().set_style(replace(style, loras={}))
        self.stack = self._student.teacher_loras

    def _output(self, step: StepInputs) -> Tensor:
        return self._student.output_for(step, self._student.teacher_solution(self, step))


class _ImageStudentSession(_ImageTeacherSession):
    """A stream in which the student takes every step, and those that paint anything are noted."""

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.stack, self.rollout_steps = self._student.frozen_loras, list[RolloutStep]()

    def _output(self, step: StepInputs) -> Tensor:
        student, output = self._student, ImageSession._output(self, step)
        if not step.held.all():
            self.rollout_steps.append(
                RolloutStep(
                    student.clean_of(step, output), lambda: student.clean_of(step, ImageSession._output(self, step)),
                    partial(student.teacher_solution, self, step), partial(student.run_teacher, step),
                )
            )  # fmt: skip
        return output


class ImageStudent(PretrainedStudent):
    fewest_frames, prefix, targets, defaults = 1, ImageObjective.prefix, ImageObjective.targets, MANY_STEPS

    def sizes(self, denoiser: Any, clips: Sequence[Clip]) -> tuple[int, int, int]:
        values, blocks, _ = ImageObjective(self.choice).sizes(denoiser, clips)
        rollouts = sum(len(window_starts(clip.manifest.frames, _WINDOW)) for clip in clips)
        return values, blocks, rollouts * len(_ROLLOUT) * math.prod(self.choice.size) * _BYTES_PER_PIXEL // 2

    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        """The frames themselves, as messages, since what is painted of each depends on the paint before it."""
        frames = (frame for frame, _ in self.fitted(clip, pairs))
        for _, window in windows(frames, clip.manifest.frames, min(_WINDOW, clip.manifest.frames)):
            tensors = {
                f"{turn}.{number}": torch.from_numpy(np.frombuffer(buffer, np.uint8).copy())
                for turn, place in enumerate(sorted({n % len(window) for n in _ROLLOUT}))
                for number, buffer in enumerate(write_frame(window[place]))
            }
            yield Example("{}x{}".format(*window[0].size), tensors)

    def rollout_step(self, sample: Sample) -> RolloutStep:
        turns: dict[str, list[bytes]] = {}
        for name, buffer in sample.tensors.items():
            turns.setdefault(name.partition(".")[0], []).append(buffer.numpy().tobytes())
        reader = FrameReader(messages.Conventions())
        frames: list[Frame] = [reader.read(messages.FrameHeader.model_validate_json(p[0]), p) for p in turns.values()]
        session = _ImageStudentSession(self, self._renderer, int(sample.rng.integers(2**62)))
        list(Stream(WithSession(self._renderer, lambda _: session), self.undistilled).paint_all(frames))
        return session.rollout_steps[sample.rng.integers(len(session.rollout_steps))]

    @cached_property
    def _schedule(self) -> Any:
        return DDPMScheduler.from_config(self.models.scheduler.config)

    def _signal_and_noise(self, step: StepInputs) -> tuple[float, float]:
        """Of the clean latents and of the noise, in the noisy ones."""
        kept = float(self._schedule.alphas_cumprod[int(step.timestep)])
        return math.sqrt(kept), math.sqrt(1 - kept)

    def _clean_coefficients(self, step: StepInputs) -> tuple[float, float]:
        """The clean latents are the first times the noisy ones, plus the second times the U-Net's output."""
        signal, noise = self._signal_and_noise(step)
        if (kind := self._schedule.config.prediction_type) == "epsilon":
            return 1 / signal, -noise / signal
        return (signal, -noise) if kind == "v_prediction" else (0.0, 1.0)

    def clean_of(self, step: StepInputs, output: Tensor) -> Tensor:
        of_noisy, of_output = self._clean_coefficients(step)
        return torch.where(step.held, step.known, of_noisy * step.noisy + of_output * output)

    def output_for(self, step: StepInputs, clean: Tensor) -> Tensor:
        of_noisy, of_output = self._clean_coefficients(step)
        return (clean - of_noisy * step.noisy) / of_output

    def teacher_solution(self, session: ImageSession, step: StepInputs) -> Tensor:
        """Guided DDIM steps, over the part of the schedule that is left, around the cells that are held."""
        first, end = int(step.timestep), self._schedule.config.num_train_timesteps
        count = math.ceil((first + 1) / end * (self.teacher.steps or 1))
        clean = noise = step.noisy
        for number in range(count):
            if number:
                step = replace(step, timestep=torch.tensor(first * (count - number) // count))
                signal, spread = self._signal_and_noise(step)
                step = replace(step, noisy=signal * clean + spread * torch.where(step.held, step.noise, noise))
            signal, spread = self._signal_and_noise(step)
            clean = self.clean_of(step, session.guided(step, self.teacher.negative, self.guidance))
            noise = (step.noisy - signal * clean) / spread
        return clean

    def run_teacher(self, step: StepInputs, clean: Tensor) -> None:
        timestep = torch.tensor([int(FEATURE_NOISE * self._schedule.config.num_train_timesteps)])
        noisy = self._schedule.add_noise(clean, step.noise, timestep)
        self.models.predict(self.models.denoiser, noisy, timestep, step.conditions, step.text)

    @contextmanager
    def as_teacher(self) -> Iterator[Sequence[nn.Module]]:
        adapters: Adapters = self._renderer.adapters
        with self.lora_disabled(), adapters.applied(self.teacher_loras):
            yield [self.models.denoiser.mid_block, *self.models.denoiser.up_blocks[:-1]]

    def decoded(self, latents: Tensor) -> Tensor:
        renderer: Any = self._renderer
        pictures: Tensor = renderer.decoder(latents.to(self.models.vae_dtype))[0]
        return pictures

    def teacher_stream(self, renderer: Renderer) -> Stream:
        return Stream(WithSession(renderer, partial(_ImageTeacherSession, self, renderer)), self.undistilled)


build = ImageStudent
