"""The flow-matching network. From any point on the path from noise, it predicts the light that a blockout lacks."""

import torch
from torch import Tensor, nn, relu_
from torch.nn.functional import avg_pool2d, interpolate, pad, pixel_shuffle

OCCLUSION, SKY, BOUNCE, WEAR, GRIME, BAND = range(6)
"""Planes in 0 to 1. Occlusion is 1 in the open, sky 1 under the whole sky, and bounce 1 if as bright as sunshine."""

TINT = slice(6, 9)
"""An RGB gain, less one. It is exactly 0 in the base, and only a style's LoRA teaches it."""

INPUTS, OUTPUTS = 16, 9
FEATURES = 48
SIZE_MULTIPLE = 16
NOISE = 0.3
"""The spread of the noise that the path starts from."""

# The most of each plane that is kept from history. Resampling blurs, so the sharp planes keep less.
MOST_KEPT = (0.8, 0.95, 0.9, 0.75, 0.75, 0.8, 0.8, 0.8, 0.8)
_LEAST_TRUST = 0.8
BROAD = slice(SKY, BOUNCE + 1)


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel // 2) if stride == 1 else 0, dilation)


def enlarged(planes: Tensor, factor: int = 2) -> Tensor:
    """Bilinear, since the edges of cells would show on a plain wall."""
    return interpolate(planes, scale_factor=factor, mode="bilinear")


def path_planes(sample: Tensor, t: Tensor) -> Tensor:
    """The noisy sample, scaled by its signal-to-noise ratio, and the time. Both are zero at t = 0."""
    t = t.view(-1, 1, 1, 1)
    informative = 0.25 * t / (0.25 * t**2 + (NOISE * (1 - t)) ** 2)
    return torch.cat([sample * informative, t.expand_as(sample[:, :1])], dim=1)


class LightNetwork(nn.Module):
    """A U-Net at half size and below. Height and width are multiples of `SIZE_MULTIPLE`."""

    most_kept: Tensor
    lowest: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.path = _conv(INPUTS, 32, 2, 2), nn.Conv2d(OUTPUTS + 1, 32, 2, 2, bias=False)
        self.down4, self.enc4 = _conv(32, 32, 2, 2), _conv(32, 32)
        self.down8, self.enc8 = _conv(32, FEATURES, 2, 2), _conv(FEATURES, FEATURES)
        self.down16, self.mid_a, self.mid_b = _conv(FEATURES, 64, 2, 2), _conv(64, 64), _conv(64, 64, dilation=2)
        self.gather, self.whole, self.scatter = _conv(64, 64, 1), _conv(64, 64, 1), _conv(64, 64, 1)
        self.mid_c, self.mid_d = _conv(64, 64, dilation=2), _conv(64, 64)
        self.up8, self.dec8 = _conv(64, FEATURES, 1), _conv(FEATURES, FEATURES)
        self.up4, self.dec4 = _conv(FEATURES, 32, 1), _conv(32, 32)
        self.up2, self.mix = _conv(32, 32, 1), _conv(32, 32, 1)
        self.head, self.tint = _conv(32, 4 * TINT.start, 1), _conv(32, 3, 1)
        self.detail = _conv(INPUTS, TINT.start, 1)
        self.keep, self.surprise = _conv(FEATURES, 1, 1), _conv(2, 1, 1)
        for layer in (self.tint, self.keep, self.surprise):
            for weight in layer.parameters():
                nn.init.zeros_(weight)
        for name, values in (("most_kept", MOST_KEPT), ("lowest", (0.0,) * TINT.start + (-1.0,) * 3)):
            self.register_buffer(name, torch.tensor(values)[:, None, None], persistent=False)

    def forward(self, conditions: Tensor, history: Tensor | None, path: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The light (B x 9 x h x w), and the features that the control branch reads (B x 48 x h/8 x w/8).

        `history` is the last frame's light, reprojected, and a plane that is 1 where that is known. None is the same
        as zeros. `path` comes from `path_planes`, and may be left out at t = 0.
        """
        stem = self.stem(conditions)
        x2 = relu_(stem if path is None else stem + self.path(path))
        x4 = relu_(self.enc4(relu_(self.down4(x2))))
        x8 = relu_(self.enc8(relu_(self.down8(x4))))
        x16 = relu_(self.down16(x8))
        x16 = relu_(x16 + self.mid_b(relu_(self.mid_a(x16))))
        # Whether the camera is indoors, and how bright the place is, show only in the whole view.
        x16 = x16 + self.scatter(relu_(self.whole(relu_(self.gather(x16)).mean((2, 3), keepdim=True))))
        x16 = relu_(x16 + self.mid_d(relu_(self.mid_c(x16))))
        x8 = x8 + enlarged(self.up8(x16))
        x8 = relu_(x8 + self.dec8(x8))
        x4 = x4 + enlarged(self.up4(x8))
        x4 = relu_(x4 + self.dec4(x4))
        x2 = relu_(x2 + enlarged(self.up2(x4)))
        x2 = relu_(x2 + self.mix(x2))
        # Half size is too coarse for a thin edge, so the conditions also reach the head directly.
        logits = pixel_shuffle(self.head(x2), 2) + self.detail(conditions)
        light = torch.cat([logits.sigmoid(), enlarged(self.tint(x2))], dim=1)
        return light if history is None else self.steadied(light, x8, history), x8

    def retention(self, fresh: Tensor, features: Tensor, history: Tensor) -> Tensor:
        """At the features' size: how far history is trusted, and how much it changes the `BROAD` planes nearby."""
        coarse = history[:, :, 4::8, 4::8]
        known = coarse[:, OUTPUTS:]
        change = (coarse[:, BROAD] - fresh[:, BROAD, 4::8, 4::8]) * known
        trust = torch.sigmoid(self.keep(features) + self.surprise(10 * avg_pool2d(change.abs(), 3, 1, 1)))
        around = avg_pool2d(change, 5, 1, 2) / (avg_pool2d(known, 5, 1, 2) + 0.02)
        return torch.cat([_LEAST_TRUST + (1 - _LEAST_TRUST) * trust, around], dim=1)

    def steadied(self, fresh: Tensor, features: Tensor, history: Tensor) -> Tensor:
        """A blend with history, which enters nowhere else: under a still camera it can only settle on `fresh`.

        Painting does the same in one pass, in light_history.py.
        """
        earlier, known = torch.split(history, [OUTPUTS, 1], dim=1)
        trust, around = torch.split(enlarged(self.retention(fresh, features, history), 8), [1, 2], dim=1)
        # What has just come into view shifts as its surroundings do, or a seam would follow every turn.
        change = (earlier - fresh) * known + pad(around * (1 - known), (0, 0, 0, 0, BROAD.start, OUTPUTS - BROAD.stop))
        return torch.maximum(fresh + change * trust * self.most_kept, self.lowest)


class ServedNetwork(nn.Module):
    """What painting runs: the fresh light, the features and the retention."""

    def __init__(self, network: LightNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, conditions: Tensor, history: Tensor, path: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        fresh, features = self.network(conditions, None, path)
        return fresh, features, self.network.retention(fresh, features, history)
