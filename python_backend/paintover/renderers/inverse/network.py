"""The inverse renderer's network: a small U-Net, with attention over the whole picture at its bottleneck."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu, scaled_dot_product_attention

from paintover.renderers.inverse.planes import FINISH, LOG_DEPTH, NORMAL, PLANES

SIZE = (256, 144)
"""What it is trained on. It reads other widths at the same height, and outputs at half the size."""

_BOTTLENECK, _HEADS = 96, 3
_USUAL_CAMERA, _USUAL_LOG_DEPTH, _USUAL_FINISH = (0.4, 0.1, 1.6), 2.6, (0.005, 0.83)


def _conv(inputs: int, outputs: int, stride: int = 1, side: int = 3) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _AttentionBlock(nn.Module):
    """A local convolution, then self-attention over the whole picture. Attribute names are the checkpoint's keys."""

    def __init__(self) -> None:
        super().__init__()
        self.near, self.mix = _conv(_BOTTLENECK, _BOTTLENECK), nn.Conv2d(_BOTTLENECK, _BOTTLENECK, 1)
        self.norm, self.ask = nn.LayerNorm(_BOTTLENECK), nn.Linear(_BOTTLENECK, 3 * _BOTTLENECK)
        self.tell = nn.Linear(_BOTTLENECK, _BOTTLENECK)

    def forward(self, x: Tensor) -> Tensor:
        cells = (x + self.mix(self.near(x))).permute(0, 2, 3, 1)
        query, key, value = (
            self.ask(self.norm(cells)).flatten(1, 2).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        attended = scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(cells.shape)
        out: Tensor = (cells + self.tell(attended)).permute(0, 3, 1, 2)
        return out


def _features(pictures: Tensor) -> Tensor:
    log = torch.log(pictures.mean(dim=1, keepdim=True) + 0.05)
    # In a blockout, sky and floor may differ by a few grey levels, so faint steps are amplified.
    steps = [torch.tanh(20 * log.diff(dim=axis, prepend=log.narrow(axis, 0, 1))) for axis in (2, 3)]
    contrast = 2 * (log - log.mean(dim=(2, 3), keepdim=True))
    return torch.cat([4 * pictures - 2, contrast, *steps], dim=1).contiguous(memory_format=torch.channels_last)


def _position_encoding(like: Tensor) -> Tensor:
    """Where each cell is, in half picture heights from the middle."""
    rows, columns = ((2 * torch.arange(side, device=like.device) + 1 - side) / like.shape[2] for side in like.shape[2:])
    down, across = torch.meshgrid(rows, columns, indexing="ij")
    return torch.stack([down, across, across.abs()])[None]


class InverseNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.at2 = _conv(6, 16, 2, side=4)
        self.at4 = nn.Sequential(_conv(16, 32, 2, side=4), _conv(32, 32))
        self.at8 = nn.Sequential(_conv(32, 64, 2, side=4), _conv(64, 64))
        self.at16, self.place = _conv(64, _BOTTLENECK, 2, side=4), nn.Conv2d(3, _BOTTLENECK, 1)
        self.waist = nn.Sequential(*(_AttentionBlock() for _ in range(4)), nn.BatchNorm2d(_BOTTLENECK))
        self.up8, self.up4, self.up2 = nn.Conv2d(_BOTTLENECK, 64, 1), nn.Conv2d(64, 32, 1), nn.Conv2d(32, 16, 1)
        self.out8, self.out4, self.out2 = _conv(64, 64), _conv(32, 32), _conv(16, 16)
        # Sixteen channels cannot carry every plane, so the finest level only corrects the one below it.
        self.head4, self.head2 = nn.Conv2d(32, PLANES, 1), nn.Conv2d(16, PLANES, 1)
        self.head_camera = nn.Linear(_BOTTLENECK, len(_USUAL_CAMERA))
        with torch.no_grad():
            for head in (self.head4, self.head2, self.head_camera):
                for tensor in head.parameters():
                    tensor.mul_(0.1)
            assert self.head4.bias is not None
            self.head4.bias[LOG_DEPTH] = _USUAL_LOG_DEPTH
            self.head4.bias[FINISH] = torch.tensor(_USUAL_FINISH).logit()
            self.head4.bias[NORMAL] = torch.tensor((0, -0.6, -0.6))
            self.head_camera.bias[:] = torch.tensor(_USUAL_CAMERA)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """B x PLANES x H/2 x W/2, and B x 3 for the camera, from B x 3 x H x W in 0 to 1. Sides are multiples of 16.

        Labels, metallic and roughness come as logits.
        """
        x2 = self.at2(_features(pictures))
        x4 = self.at4(x2)
        x8 = self.at8(x4)
        x16 = self.at16(x8)
        x16 = self.waist(x16 + self.place(_position_encoding(x16)))
        x8 = self.out8(x8 + _doubled(self.up8(x16)))
        x4 = self.out4(x4 + _doubled(self.up4(x8)))
        x2 = self.out2(x2 + _doubled(self.up2(x4)))
        return _doubled(self.head4(x4)) + self.head2(x2), self.head_camera(relu(x16).mean(dim=(2, 3)))


def _doubled(x: Tensor) -> Tensor:
    return interpolate(x, scale_factor=2, mode="bilinear")
