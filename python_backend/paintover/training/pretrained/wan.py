"""Wan learns by flow matching, in each of the ways in which serving begins a window."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import mse_loss

from paintover.clips.clip import Clip
from paintover.core.frame import Array, Frame
from paintover.history.keyframes import History
from paintover.renderers.pretrained import prompts
from paintover.renderers.pretrained.choice import Choice
from paintover.renderers.pretrained.controls import DepthScale
from paintover.renderers.pretrained.wan.codec import STRIDE
from paintover.renderers.pretrained.wan.models import CELL, SIZE_MULTIPLE, TEXT_TOKENS
from paintover.renderers.pretrained.wan.offline import LEAD, WanSession
from paintover.training.objective import Example, Pairs, Sample
from paintover.training.pretrained.objective import PretrainedObjective, shifted, window_starts, windows

_MIN_FRAMES = 17
Opening = tuple[list[Array], Array | None, Array | None]
"""Finished frames, where they are known, and the reference."""


def _degraded(pictures: Sequence[Array], rng: Generator) -> list[Array]:
    """Serving's finished frames are the model's own. One that has only seen perfect ones copies their faults."""
    softness, grain = rng.uniform(0.3, 0.8), rng.uniform(0, 4)
    noisy = (cv2.GaussianBlur(p, (5, 5), softness) + rng.normal(0.5, grain, p.shape) for p in pictures)
    return [picture.clip(0, 255).astype(np.uint8) for picture in noisy]


class WanObjective(PretrainedObjective):
    prefix = "transformer"

    def __init__(self, choice: Choice) -> None:
        super().__init__(choice)
        self.fewest_frames = min(_MIN_FRAMES, choice.frames)
        self.targets = r"(vace_)?blocks\.\d+\.(attn1\.to_(q|k|v|out\.0)|ffn\.net\.(0\.proj|2))"
        if choice.name != "wan-gbuffer":
            self.style_keys = {"control": "colors"}  # So that it can learn which colour is who.
        elif "gbuffer" not in choice.sources:
            self.targets += "|patch_embedding"  # The G-buffers' channels start at zero.

    def _length(self, clip: Clip) -> int:
        return min(self.choice.frames, (clip.manifest.frames - 1) // STRIDE * STRIDE + 1)

    def sizes(self, denoiser: Any, clips: Sequence[Clip]) -> tuple[int, int, int]:
        config, pixels = denoiser.config, math.prod(self.choice.size)
        latents = [self._length(clip) // STRIDE + 2 for clip in clips]
        cached = sum(
            2.5 * len(window_starts(clip.manifest.frames, self._length(clip)))
            * (count * pixels / CELL**2 * 128 + TEXT_TOKENS * config.text_dim)
            for clip, count in zip(clips, latents, strict=True)
        )  # fmt: skip
        values = max(latents) * pixels // SIZE_MULTIPLE**2 * config.num_attention_heads * config.attention_head_dim
        return values, config.num_layers + 2 * len(config.get("vace_layers", ())), round(cached)

    def _openings(
        self, frames: Sequence[Frame], targets: Sequence[Array], anchor: tuple[Frame, Array], rng: Generator
    ) -> Iterator[Opening]:
        """With nothing, as a video's first window; led by finished frames; and after a jump, with what is recalled."""
        yield [], None, None
        if self.models.reads_gbuffers:
            return
        yield _degraded(targets[:LEAD], rng), None, anchor[1]
        if frames[0] is not anchor[0]:
            history = History()
            history.add(anchor[0], _degraded([anchor[1]], rng)[0])
            yield *WanSession.recalled(frames[0], history), anchor[1]

    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        models, style, scale, anchor = self.models, self.style_of(clip), DepthScale(), None
        guided = (
            (frame, target, models.guides([frame], style, scale)[0]) for frame, target in self.fitted(clip, pairs)
        )
        for _, window in windows(guided, clip.manifest.frames, self._length(clip)):
            frames, targets, guides = zip(*window, strict=True)
            anchor, clean = anchor or (frames[0], targets[0]), models.encode(np.stack(targets))
            text = models.encode_text(prompts.prose_for(frames, style))
            for finished, known, reference in self._openings(frames, targets, anchor, rng):
                control = models.conditions(guides, finished, known, reference)["control"]
                ahead = control[:, : clean.shape[1], : int(reference is not None)]
                bucket = "{}x{}x{}".format(*frames[0].size, len(frames)) + " anchored" * (reference is not None)
                tensors = {"clean": torch.cat([ahead, clean], dim=2), "control": control, **text}
                yield Example(bucket, self.stored(tensors, "clean"))

    def loss(self, samples: list[Sample]) -> Tensor:
        given, shift = self.joined(samples), self.models.scheduler.config.flow_shift
        clean = given["clean"]
        shares = torch.tensor([shifted(sample.rng.random(), shift) for sample in samples]).to(clean.device)
        noise = torch.stack([sample.noise(clean.shape[1:]) for sample in samples]).to(clean.device)
        noisy = clean.lerp(noise, shares.view(-1, 1, 1, 1, 1))
        return mse_loss(
            self.models.predict(self.models.denoiser, noisy, 1000 * shares, given, given).float(), noise - clean
        )


build = WanObjective
