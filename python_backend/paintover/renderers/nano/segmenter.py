"""A small segmenter for pictures that come with no geometry: plain video, and reference images."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from paintover.core.frame import Array
from paintover.core.surfaces import Surface

SIZE = (256, 144)
FIGURE = len(Surface)
"""The label after the surfaces: a figure, or its proxy."""


def _block(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.at2 = _block(6, 16, 2)
        self.at4 = nn.Sequential(_block(16, 32, 2), _block(32, 32))
        self.at8 = nn.Sequential(_block(32, 48, 2), _block(48, 48))
        self.at16 = nn.Sequential(_block(48, 64, 2), _block(64, 64), _block(64, 64, dilation=2))
        self.across, self.overall = nn.Conv2d(64, 64, (3, 1), padding=(1, 0)), nn.Conv2d(64, 64, 1)
        self.up8, self.up4, self.up2 = nn.Conv2d(64, 48, 1), nn.Conv2d(48, 32, 1), nn.Conv2d(32, 16, 1)
        self.out8, self.out4, self.out2 = _block(48, 48), _block(32, 32), _block(16, 16)
        self.labels = nn.Conv2d(16, FIGURE + 1, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        """Half-size logits for B x 3 x H x W pictures in 0 to 1."""
        log = torch.log(pictures.mean(dim=1, keepdim=True) + 0.05)
        # Sky and floor may differ by a few grey levels, so faint steps are amplified.
        down = torch.tanh(25 * (log - torch.cat([log[:, :, :1], log[:, :, :-1]], dim=2)))
        right = torch.tanh(25 * (log - torch.cat([log[..., :1], log[..., :-1]], dim=3)))
        row = torch.linspace(-1, 1, log.shape[2], device=log.device).view(1, 1, -1, 1).expand_as(log)
        x = torch.cat([4 * pictures - 2, down, right, row], dim=1).contiguous(memory_format=torch.channels_last)
        x2 = self.at2(x)
        x4 = self.at4(x2)
        x8 = self.at8(x4)
        x = self.at16(x8)
        x = relu(x + self.across(x.mean(dim=3, keepdim=True)) + self.overall(x.mean(dim=(2, 3), keepdim=True)))
        for skip, up, out in ((x8, self.up8, self.out8), (x4, self.up4, self.out4), (x2, self.up2, self.out2)):
            x = out(skip + interpolate(up(x), scale_factor=2))
        logits: Tensor = self.labels(x)
        return logits

    @torch.inference_mode()
    def probs(self, picture: Array) -> Array:
        """Each label's probability (h x w x labels, at half of SIZE) for a uint8 RGB picture of any size."""
        # The filter removes a codec's faint blocks, which would be amplified along with the faint edges.
        small = torch.from_numpy(cv2.bilateralFilter(cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA), 5, 6, 2))
        logits = self(small.permute(2, 0, 1)[None].float() / 255)
        return np.ascontiguousarray(logits[0].softmax(dim=0).permute(1, 2, 0).numpy())

    def tints(self, reference: Array, means: Array) -> Array:
        """Factors that bring each surface from `means` (-1 to 1) to its colour in a reference, if it is there."""
        weights = self.probs(reference)[..., :FIGURE].reshape(-1, FIGURE) ** 4
        colors = (
            cv2.resize(reference, (SIZE[0] // 2, SIZE[1] // 2), interpolation=cv2.INTER_AREA).reshape(-1, 3) / 127.5
        )
        area = weights.sum(axis=0)[:, None]
        ratios = (weights.T @ colors / (area + 1e-6)) / np.maximum(means + 1, 0.05)
        return np.asarray(ratios.clip(0.3, 3.0) ** (area / (area + 0.002 * len(weights))))
