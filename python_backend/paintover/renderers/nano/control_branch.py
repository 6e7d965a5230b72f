"""The control branch, which finds where an instruction reaches. The colours of each instruction are the shader's.

Instructions are tokens that the frozen base's features attend to. One branch serves every style.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn, relu_
from torch.nn.functional import avg_pool2d

from paintover.core.instructions import CHOICES
from paintover.renderers.nano.light_network import FEATURES, INPUTS, OUTPUTS, enlarged

TIMED, WEATHERED, SNOW, WET = range(4)
"""Planes in 0 to 1: how much of a place's light follows the time, and the weather; where snow lies; where rain wets."""

_WORDS = [(key, value) for key, values in CHOICES.items() for value in values]
_WIDTH, _FINE_WIDTH, _TOKENS_A_WORD = 32, 8, 2


def instruction_tokens(instructions: Mapping[str, str]) -> list[int]:
    """A token for each kind of instruction, from those that `understood` gives."""
    return [_WORDS.index((key, instructions.get(key, choices[0]))) for key, choices in CHOICES.items()]


def _planes_of(key: str, value: str) -> list[bool]:
    changed = value != CHOICES[key][0]
    return [changed and key == "time", changed and key == "weather", value == "snow", value == "rain"]


class ControlBranch(nn.Module):
    asked: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(len(_WORDS), _TOKENS_A_WORD * _WIDTH)
        self.cells, self.query = nn.Conv2d(FEATURES, _WIDTH, 1), nn.Conv2d(_WIDTH, _WIDTH, 1)
        self.key, self.value = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.wide, self.mix = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1), nn.Conv2d(_WIDTH, _WIDTH, 1)
        self.up = nn.Conv2d(_WIDTH, _FINE_WIDTH, 1)
        self.light, self.conditions = nn.Conv2d(OUTPUTS, _FINE_WIDTH, 1), nn.Conv2d(INPUTS, _FINE_WIDTH, 1)
        self.head = nn.Conv2d(_FINE_WIDTH, 4, 1)
        # The base holds the tint at 0, so these weights never learn, and a style's tint must not move the snow.
        nn.init.zeros_(self.light.weight)
        self.register_buffer("asked", torch.tensor([_planes_of(*word) for word in _WORDS]).float(), persistent=False)

    def forward(self, features: Tensor, light: Tensor, conditions: Tensor, tokens: Tensor) -> Tensor:
        """B x 4 x h x w. `tokens` is B x 2 integers, and a plane that none of them asks for is exactly 0."""
        cells, words = relu_(self.cells(features)), self.words(tokens).reshape(tokens.shape[0], -1, _WIDTH)
        attention = torch.softmax(self.key(words) @ self.query(cells).flatten(2) * _WIDTH**-0.5, dim=1)
        cells = cells + (self.value(words).transpose(1, 2) @ attention).reshape(cells.shape)
        cells = relu_(self.mix(cells) + enlarged(relu_(self.wide(avg_pool2d(cells, 2)))))
        fine = relu_(self.light(light) + self.conditions(conditions) + enlarged(self.up(cells), 8))
        return torch.sigmoid(self.head(fine)) * self.asked[tokens].sum(dim=1)[..., None, None]
