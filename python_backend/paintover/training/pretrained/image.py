"""Stable Diffusion learns to denoise single frames, under its frozen ControlNet and with each region's own words.

History needs no training: serving inpaints over it in latent space. The few-step LoRA is left off, and goes on top.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from diffusers import DDPMScheduler
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import mse_loss

from paintover.clips.clip import Clip
from paintover.renderers.pretrained.controls import DepthScale
from paintover.renderers.pretrained.image.regions import MAX_REGIONS
from paintover.training.objective import Example, Pairs, Sample
from paintover.training.pretrained.objective import PretrainedObjective

_FRAMES_APART, _MAX_FRAMES, _TEXT_TOKENS = 4, 64, 77


def _stride(clip: Clip) -> int:
    return max(_FRAMES_APART, math.ceil(clip.manifest.frames / _MAX_FRAMES))


class ImageObjective(PretrainedObjective):
    fewest_frames, micro_batch, prefix = 1, 2, "unet"
    targets = r".*\.(attn[12]\.to_(q|k|v|out\.0)|ff\.net\.(0\.proj|2)|resnets\.\d+\.conv[12])"

    def sizes(self, denoiser: Any, clips: Sequence[Clip]) -> tuple[int, int, int]:
        pixels, config = math.prod(self.choice.size), denoiser.config
        blocks = sum(
            type(module).__name__ in ("BasicTransformerBlock", "ResnetBlock2D") for module in denoiser.modules()
        )
        example = 2 * pixels + MAX_REGIONS * _TEXT_TOKENS * config.cross_attention_dim
        examples = sum(math.ceil(clip.manifest.frames / _stride(clip)) for clip in clips)
        return pixels // 128 * config.block_out_channels[0], blocks, examples * example

    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        models, style, scale = self.models, self.style_of(clip), DepthScale()
        for number, (frame, target) in enumerate(self.fitted(clip, pairs)):
            if number % _stride(clip):
                if frame.depth_m is not None:
                    scale(frame)  # It follows every frame in serving.
                continue
            conditions, regions = models.conditions(frame, style, scale)
            kind = "depth" if "depth" in conditions else "edges"
            conditions[kind] = (255 * conditions[kind]).round().byte()
            tensors = {"clean": models.encode(target[None]), **conditions, **models.encode_text(regions.prompts)}
            yield Example("{}x{} {}".format(*frame.size, kind), self.stored(tensors, "clean", "regions"))

    @cached_property
    def _schedule(self) -> Any:
        return DDPMScheduler.from_config(self.models.scheduler.config)

    def loss(self, samples: list[Sample]) -> Tensor:
        given, schedule = self.joined(samples), self._schedule
        clean = given["clean"]
        given |= {kind: given[kind] / 255 for kind in ("depth", "edges") if kind in given}
        timesteps = torch.tensor([s.rng.integers(schedule.config.num_train_timesteps) for s in samples]).to(
            clean.device
        )
        noise = torch.stack([sample.noise(clean.shape[1:]) for sample in samples]).to(clean.device)
        velocity = schedule.get_velocity(clean, noise, timesteps)
        wanted = {"epsilon": noise, "v_prediction": velocity, "sample": clean}[schedule.config.prediction_type]
        noisy = schedule.add_noise(clean, noise, timesteps)
        return mse_loss(self.models.predict(self.models.denoiser, noisy, timesteps, given, given).float(), wanted)


build = ImageObjective
