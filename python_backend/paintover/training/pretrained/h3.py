"""MiniMax-H3 learns by flow matching, with the blockout as its reference video, as AnyGameRenderer did."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.renderers.pretrained.h3.models import CLIP_FRAMES, CLIP_LATENTS, EXTRA_FRAMES
from paintover.renderers.pretrained.h3.renderer import caption_for, with_reference_line
from paintover.training.objective import Example, Pairs, Sample, Tensors
from paintover.training.pretrained.objective import PretrainedObjective, shifted, window_starts, windows
from paintover.training.selection import caption_of

_TOKEN_PX, _TEXT_TOKENS = 32, 6000


class H3Objective(PretrainedObjective):
    fewest_frames, prefix = CLIP_FRAMES + EXTRA_FRAMES, "transformer_ref"
    targets = r"transformer_blocks\.\d+\.(attn\.to_(q|k|v|out\.0)|ff\.net\.(0\.proj|2))"

    def _length(self, clip: Clip) -> int:
        return min(
            self.choice.frames, (clip.manifest.frames - EXTRA_FRAMES) // CLIP_FRAMES * CLIP_FRAMES + EXTRA_FRAMES
        )

    def sizes(self, denoiser: Any, clips: Sequence[Clip]) -> tuple[int, int, int]:
        config, cells = denoiser.config, math.prod(self.choice.size) // _TOKEN_PX**2
        rows = [2 * cells * (self._length(clip) // CLIP_FRAMES * CLIP_LATENTS + 2) for clip in clips]
        cached = sum(
            2 * len(window_starts(clip.manifest.frames, self._length(clip)))
            * (8 * count * config.in_channels + _TEXT_TOKENS * config.text_dim)
            for clip, count in zip(clips, rows, strict=True)
        )  # fmt: skip
        return (max(rows) + _TEXT_TOKENS) * config.hidden_size, config.num_layers, cached

    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        """Each window with the clip's first finished frame as its anchor picture, and without, as most styles are."""
        models, words, anchor = self.models, caption_of(clip), None
        for _, window in windows(self.fitted(clip, pairs), clip.manifest.frames, self._length(clip)):
            frames, targets = zip(*window, strict=True)
            blockout, clean = np.stack([frame.color for frame in frames]), models.encode(np.stack(targets))
            anchor = targets[0] if anchor is None else anchor
            # A caption in plain words is the style's prompt, which serving puts into the contract.
            caption = (
                words if re.search(r"^<Video 1> is", words, re.MULTILINE) else caption_for(frames, self.style_of(clip))
            )
            for reference in (None, anchor):
                text = models.encode_text(
                    caption if reference is None else with_reference_line(caption), blockout, reference
                )
                tensors = {"clean": clean, **models.conditions(blockout, text, reference), **text}
                bucket = "{}x{}x{}".format(*frames[0].size, len(frames)) + " anchored" * (reference is not None)
                yield Example(bucket, self.stored(tensors, "clean", "blockout", "picture", "position_ids"))

    @torch.no_grad()
    def start(self, loss_module: nn.Module, init_examples: Iterator[tuple[Clip, Tensors]]) -> None:
        """A style's LoRA is served in AnyGameRenderer's place, so it starts as that one and keeps what that knows."""
        if (own := self._renderer.own_lora) is None:
            return
        adapted = {layer.base_layer: layer for layer in loss_module.modules() if isinstance(layer, LoraLayer)}
        for base, (down, up, scale) in own.factors.items():
            if base not in adapted or len(down) > adapted[base].r["default"]:
                raise PaintoverError(
                    f"h3's own LoRA, which training starts from, has rank {len(down)} or adapts other layers. "
                    f"Give --rank {len(down)} or more, or start from nothing with --renderer h3,lora=none."
                )
            adapted[base].lora_A["default"].weight[: len(down)] = down
            adapted[base].lora_B["default"].weight[:, : len(down)] = scale * up.float()

    def loss(self, samples: list[Sample]) -> Tensor:
        """The model takes one packed sequence at a time."""
        return torch.stack([self._loss(sample) for sample in samples]).mean()

    def _loss(self, sample: Sample) -> Tensor:
        models, given = self.models, self.joined([sample])
        clean, time = given["clean"].float(), 1 - shifted(sample.rng.random(), models.scheduler.shift)
        conditions = models.with_reference_rows(given, torch.Generator().manual_seed(int(sample.rng.integers(1 << 62))))
        noise, sound = (sample.noise(shape).to(clean.device) for shape in (clean.shape, models.audio_shape(given)))
        # A clip has no sound, so the soundtrack stays pure noise and has no loss.
        video, _ = models.predict(models.denoiser, noise.lerp(clean, time), sound, time, 0.0, conditions, given)
        return mse_loss(video, clean - noise)


build = H3Objective
