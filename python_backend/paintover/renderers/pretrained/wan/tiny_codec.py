"""A small autoencoder for Wan's latents, in the shape of TAEHV's `taew2_1` weights.

Wan's own takes longer over a chunk than the denoiser does. This one's only memory is one frame in each block.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from paintover.renderers.gpu.graphs import Step
from paintover.renderers.pretrained.wan.codec import STRIDE, Codec
from paintover.renderers.pretrained.weights import require_fit

_LATENT_CHANNELS = 16


def _conv(inputs: int, outputs: int, stride: int = 1, *, bias: bool = True) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=bias)


class _MemoryBlock(nn.Module):
    """A residual block that also sees the frame before."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Sequential(
            _conv(2 * width, width), nn.ReLU(), _conv(width, width), nn.ReLU(), _conv(width, width)
        )

    def forward(self, frames: Tensor, before: Tensor) -> Tensor:
        earlier = torch.cat([before, frames])[:-1]
        return torch.relu(frames + self.conv(torch.cat([frames, earlier], dim=1)))


class _TemporalResample(nn.Module):
    """Turns each `taken` frames into `given` frames."""

    def __init__(self, width: int, taken: int, given: int) -> None:
        super().__init__()
        self.conv, self._width = nn.Conv2d(taken * width, given * width, 1, bias=False), width

    def forward(self, frames: Tensor) -> Tensor:
        size = frames.shape[2:]
        mixed: Tensor = self.conv(frames.reshape(-1, self.conv.in_channels, *size))
        return mixed.reshape(-1, self._width, *size)


class _SoftClamp(nn.Module):
    def forward(self, latents: Tensor) -> Tensor:
        return 3 * torch.tanh(latents / 3)


class CodecHalf(nn.Sequential):
    """The encoder or the decoder. Frames (T x C x H x W) and the state in; frames and the new state out."""

    def forward(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        after: list[Tensor] = []
        for layer in self:
            if isinstance(layer, _MemoryBlock):
                before = state[len(after)] if state else torch.zeros_like(frames[:1])
                after.append(frames[-1:].clone())
                frames = layer(frames, before)
            else:
                frames = layer(frames)
        return frames, *after


class TinyAutoencoder(nn.Module):
    """`widths` are the decoder's, from the latents up. The encoder has the last throughout."""

    def __init__(self, widths: Sequence[int] = (256, 128, 64, 64)) -> None:
        super().__init__()
        narrow = widths[-1]
        down: list[nn.Module] = [_conv(3, narrow), nn.ReLU()]
        for taken in (2, 2, 1):
            down += [_TemporalResample(narrow, taken, 1), _conv(narrow, narrow, 2, bias=False)]
            down += [_MemoryBlock(narrow) for _ in range(3)]
        up: list[nn.Module] = [_SoftClamp(), _conv(_LATENT_CHANNELS, widths[0]), nn.ReLU()]
        for width, following, given in zip(widths[:-1], widths[1:], (1, 2, 2), strict=True):
            up += [_MemoryBlock(width) for _ in range(3)]
            up += [nn.Upsample(scale_factor=2), _TemporalResample(width, 1, given), _conv(width, following, bias=False)]
        self.encoder = CodecHalf(*down, _conv(narrow, _LATENT_CHANNELS))
        self.decoder = CodecHalf(*up, nn.ReLU(), _conv(narrow, 3))

    @staticmethod
    def from_tensors(tensors: Mapping[str, Tensor], path: Path) -> "TinyAutoencoder":
        keys = [f"decoder.{layer}.weight" for layer in (1, 8, 14, 20)]
        model = (
            TinyAutoencoder([len(tensors[key]) for key in keys]) if tensors.keys() >= set(keys) else TinyAutoencoder()
        )
        wanted = model.state_dict()
        # A file may hold more frames' worth of a retiming layer than is used, and then the last are meant.
        fitted = {
            key: tensor[-len(wanted[key]) :] if key in wanted and key.endswith(".conv.weight") else tensor
            for key, tensor in tensors.items()
        }
        require_fit(path, fitted, wanted)
        model.load_state_dict(fitted)
        return model.eval().requires_grad_(False)


class TinyCodec(Codec):
    def __init__(self, encoder: Step, decoder: Step, dtype: torch.dtype) -> None:
        self._encoder, self._decoder, self._dtype = encoder, decoder, dtype
        self._encoder_states: dict[int, list[Tensor]] = {}
        self._decoder_state: list[Tensor] = []
        self._held: Tensor | None = None

    def encode(self, pixels: Tensor) -> Tensor:
        """Its encoder gives a latent only after three later frames, and a game's have not happened yet.

        So the last latent of a chunk is made as at a video's end, from repeats of the last frame. That frame is held,
        and enters the state with the next chunk.
        """
        pixels = (pixels.to(self._dtype) + 1) / 2
        done = 0 if self._held is None else 1
        pixels = pixels if self._held is None else torch.cat([self._held, pixels], dim=2)
        self._held, videos = pixels[:, :, -1:].clone(), []
        for row, frames in enumerate(pixels.transpose(1, 2)):
            latents, state = [], self._encoder_states.get(row, [])
            if len(frames) > 1:
                settled, *state = self._encoder(frames[:-1].contiguous(), *state)
                latents, self._encoder_states[row] = [settled[done:]], state
            latents.append(self._encoder(frames[-1:].repeat(STRIDE, 1, 1, 1), *state)[0])
            videos.append(torch.cat(latents).transpose(0, 1))
        return torch.stack(videos).float()

    def decode(self, latents: Tensor) -> Iterator[Tensor]:
        skipped = 0 if self._decoder_state else STRIDE - 1
        given = latents[0].transpose(0, 1).to(self._dtype).contiguous()
        frames, *self._decoder_state = self._decoder(given, *self._decoder_state)
        yield (frames[skipped:].clamp(0, 1) * 2 - 1).transpose(0, 1)[None]
