"""The flow-matching network. It predicts the clean picture from any point on the path from noise."""

import torch
from torch import Tensor, nn, relu_
from torch.nn.functional import interpolate, pixel_shuffle

from paintover.renderers.nano import atlas, figures
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.segmenter import Segmenter

SIZE_MULTIPLE = 16
NOISE = 0.3
"""The spread of the noise that the path starts from, with pictures in -1 to 1."""

MAX_HISTORY = 0.7
"""The largest share of a pixel that is copied from history. Below 1, what is copied must fade."""


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2 if stride == 1 else 0)


def path_planes(sample: Tensor, t: Tensor) -> Tensor:
    """The noisy sample, scaled by its signal-to-noise ratio, and the time. Both are zero at t = 0."""
    t = t.view(-1, 1, 1, 1)
    informative = 0.25 * t / (0.25 * t**2 + (NOISE * (1 - t)) ** 2)
    return torch.cat([sample * informative, t.expand_as(sample[:, :1])], dim=1)


class UNet(nn.Module):
    """A U-Net at half size and below, which lights, outlines and corrects full-size layers of pattern and figure."""

    def __init__(self) -> None:
        super().__init__()
        self.fine, self.coarse = _conv(planes.FINE_PLANES, 32, 2, 2), _conv(planes.COARSE_PLANES, 32, 1)
        self.path = nn.Conv2d(4, 32, 2, 2, bias=False)
        self.down4, self.enc4 = _conv(32, 48, 2, 2), _conv(48, 48)
        self.down8, self.enc8 = _conv(48, 64, 2, 2), _conv(64, 64)
        self.down16, self.mid_a, self.mid_b = _conv(64, 96, 2, 2), _conv(96, 96), _conv(96, 96)
        self.up8, self.dec8 = _conv(96, 64, 1), _conv(64, 64)
        self.up4, self.dec4 = _conv(64, 48, 1), _conv(48, 48)
        self.up2, self.dec2 = _conv(48, 32, 1), _conv(32, 32)
        self.mix, self.head = _conv(32, 48, 1), _conv(48, 32, 1)

    def forward(self, fine: Tensor, coarse: Tensor, path: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The picture (B x 3 x H x W, -1 to 1) and the entity matte (B x 1 x H x W, about 0 to 1).

        `path` comes from `path_planes`, and may be left out at t = 0.
        """
        layers = fine[:, planes.FIGURE], fine[:, planes.TEXTURE], fine[:, planes.HISTORY]
        return compose(self.corrections(fine, coarse, path), *layers)

    def corrections(self, fine: Tensor, coarse: Tensor, path: Tensor | None) -> Tensor:
        """Eight values for each pixel, packed four pixels to a half-size cell."""
        return self.head_of(self.features(fine, coarse, path))

    def features(self, fine: Tensor, coarse: Tensor, path: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """The decoder's maps, at an eighth, a quarter and half of the picture's size."""
        stem = self.fine(fine) + self.coarse(coarse)
        x2 = relu_(stem if path is None else stem + self.path(path))
        x4 = relu_(self.enc4(relu_(self.down4(x2))))
        x8 = relu_(self.enc8(relu_(self.down8(x4))))
        x16 = relu_(self.down16(x8))
        x16 = relu_(x16 + self.mid_b(relu_(self.mid_a(x16))))
        x8 = relu_(self.dec8(x8 + interpolate(self.up8(x16), scale_factor=2)))
        x4 = relu_(self.dec4(x4 + interpolate(self.up4(x8), scale_factor=2)))
        x2 = x2 + interpolate(self.up2(x4), scale_factor=2)
        return x8, x4, relu_(x2 + self.dec2(x2))

    def head_of(self, features: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        head: Tensor = self.head(relu_(self.mix(features[-1])))
        return head


def compose(head: Tensor, figure: Tensor, texture: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
    """Light the figure over the pattern by the head's gain and offset, then blend with history."""
    gain, offset, matte_change, keep = torch.split(pixel_shuffle(head.contiguous(), 2), [3, 3, 1, 1], dim=1)
    figure, alpha = torch.split(figure, [3, 1], dim=1)
    history, valid = torch.split(history, [3, 1], dim=1)
    unlit = (texture[:, :3] + 1) * (1 - alpha) + 2 * figure
    fresh = unlit * (1 + gain) + offset - 1
    return fresh + MAX_HISTORY * valid * torch.sigmoid(keep) * (history - fresh), alpha + matte_change


class Nano(nn.Module):
    """Everything in a checkpoint. The tables are embeddings so that peft can adapt them."""

    def __init__(self) -> None:
        super().__init__()
        self.painter = UNet()
        self.reader = Segmenter()  # Attribute names are the checkpoint's keys.
        self.atlas = nn.Embedding(atlas.ROWS, atlas.FEATURES)
        self.figures = nn.Embedding(
            figures.VOLUMES * figures.GRID[0] * figures.GRID[1] * figures.GRID[2], figures.FEATURES
        )
