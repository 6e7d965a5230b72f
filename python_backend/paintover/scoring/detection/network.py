"""The project's own detector: a small pyramid that marks each entity's centre, size and colour."""

from torch import Tensor, nn
from torch.nn.functional import interpolate

from paintover.core.frame import PROXY_COLORS

STRIDE, SIZE_MULTIPLE = 4, 32
HEAT, OFFSET, LOG_SIZE, COLOR = 0, slice(1, 3), slice(3, 5), slice(5, 5 + len(PROXY_COLORS))
USUAL_PX = 24.0
"""A box's sides are given as the logarithm of their ratio to this, and its offset as a share of their mean."""


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DetectorNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(3, 16, 4, 2), _layer(16, 32, 3, 2), _layer(32, 32)),
                nn.Sequential(_layer(32, 64, 3, 2), _layer(64, 64)),
                nn.Sequential(_layer(64, 96, 3, 2), _layer(96, 96)),
                nn.Sequential(_layer(96, 96, 3, 2), _layer(96, 96)),
            ]
        )
        self.narrow = nn.ModuleList([_layer(96, 96, 1), _layer(96, 64, 1), _layer(64, 32, 1)])
        self.up = nn.ModuleList([_layer(96, 96), _layer(64, 64), _layer(32, 48)])
        self.head = nn.Conv2d(48, COLOR.stop, 1)
        assert self.head.bias is not None
        self.head.weight.data *= 0.1
        self.head.bias.data[HEAT] = -4.5

    def forward(self, pictures: Tensor) -> Tensor:
        """From B x 3 x H x W in 0 to 255, the planes named above at a quarter of the size."""
        levels = [pictures / 64 - 2]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        x = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(levels.pop() + interpolate(narrow(x), scale_factor=2))
        planes: Tensor = self.head(x)
        return planes
