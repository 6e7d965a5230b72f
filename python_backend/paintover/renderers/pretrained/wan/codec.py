"""Wan's autoencoder, a chunk at a time. What it carries from one chunk to the next is why there are no seams."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from paintover.renderers.gpu.graphs import Step

STRIDE = 4
"""The first frame of a video has a latent to itself, and after it every four frames share one."""


class Codec(ABC):
    """The autoencoder's state for one video. Pixels are B x 3 x T x H x W from -1 to 1; latents are normalised."""

    @abstractmethod
    def encode(self, pixels: Tensor) -> Tensor:
        """The next 4n frames, or 4n + 1 at the start."""

    @abstractmethod
    def decode(self, latents: Tensor) -> Iterator[Tensor]:
        """The frames of each of the next latents."""


class DecoderStep(nn.Module):
    """One latent and each causal convolution's last two frames in; the frames and the new state out."""

    def __init__(self, vae: Any) -> None:
        super().__init__()
        self.entry, self.decoder = vae.post_quant_conv, vae.decoder
        for module in self.decoder.modules():
            if isinstance(module, nn.Upsample):
                module.mode = "nearest"  # The same as its nearest-exact when doubling, and that cannot be exported.

    def forward(self, latent: Tensor, *state: Any) -> tuple[Tensor, ...]:
        cache = list(state)
        frames = self.decoder(self.entry(latent), feat_cache=cache, feat_idx=[0], first_chunk=state[0] is None)
        return frames.clamp(-1, 1), *(entry for entry in cache if entry is not None)


class FullCodec(Codec):
    """diffusers' own methods forget their state at each call, so its encoder and decoder are driven from here."""

    def __init__(self, vae: Any, decoder_step: Step | None = None) -> None:
        self._vae, self._dtype, self._plain_step = vae, vae.dtype, DecoderStep(vae)
        self._step = decoder_step or self._plain_step
        empty = [None] * sum(isinstance(module, nn.Conv3d) for module in vae.modules())
        self._encoder_state: list[Any] = list(empty)
        self._decoder_state: list[Any] = list(empty)
        self._mean, self._spread = (
            torch.tensor(values, device=vae.device).view(1, -1, 1, 1, 1)
            for values in (vae.config.latents_mean, vae.config.latents_std)
        )

    def encode(self, pixels: Tensor) -> Tensor:
        vae, opening = self._vae, [1] if self._encoder_state[0] is None else []
        groups = pixels.split(opening + [STRIDE] * (pixels.shape[2] // STRIDE), dim=2)  # type: ignore[no-untyped-call]
        coded = [vae.encoder(x.to(self._dtype), feat_cache=self._encoder_state, feat_idx=[0]) for x in groups]
        means: Tensor = vae.quant_conv(torch.cat(coded, dim=2))[:, : vae.config.z_dim]
        return (means.float() - self._mean) / self._spread

    def decode(self, latents: Tensor) -> Iterator[Tensor]:
        for latent in (latents.float() * self._spread + self._mean).to(self._dtype).unbind(2):
            # For two latents the state holds markers as well as tensors. Its shapes then stay as they are.
            steady = all(isinstance(entry, Tensor) for entry in self._decoder_state)
            step = self._step if steady else self._plain_step
            frames, *self._decoder_state = step(latent[:, :, None].contiguous(), *self._decoder_state)
            yield frames
