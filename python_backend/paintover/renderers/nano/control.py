"""The control branch, which applies instructions to a frozen base's paint.

Instructions are tokens that the picture's features attend to, and the branch relights the base's paint by what they
read. It sees pictures and not the base's weights, so one branch serves every style. The attack key scales and shifts
the voxels of the player's figure.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn, relu_
from torch.nn.functional import interpolate, pixel_shuffle, scaled_dot_product_attention

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Frame
from paintover.core.instructions import CHOICES
from paintover.core.surfaces import Surface
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano import figures, weights
from paintover.renderers.nano.network import MAX_HISTORY

FILE = "control.safetensors"
REACH = 4
"""The branch's receptive field: the side of the cells that it processes independently."""

_WORDS = [(key, value) for key, values in CHOICES.items() for value in values if value != "dawn"]
_WIDTH, _HEADS, _TOKENS_A_WORD, _HAZE_M = 32, 2, 3, 40.0


def instruction_tokens(instructions: Mapping[str, str]) -> list[int]:
    """A token index for each kind of instruction that `understood` gives. Dawn is lit as dusk is."""
    values = {key: instructions.get(key, choices[0]).replace("dawn", "dusk") for key, choices in CHOICES.items()}
    return [_WORDS.index(word) for word in values.items()]


def haze_transmittance(frame: Frame, conditions: planes.Conditions) -> Array:
    """Haze transmittance, 1 at the camera and 0 far away, of what is painted: a figure, or the scenery behind it."""
    assert frame.depth_m is not None and frame.camera is not None and conditions.depth_m is not None
    clear, cover = np.exp(conditions.depth_m * np.float32(-1 / _HAZE_M)), conditions.fine[planes.FIGURE][3]
    view, entities = frame.camera.world_from_camera, {entity.id: entity for entity in frame.entities}
    own = np.zeros_like(clear)
    for rays in conditions.rays:
        centre = entities[rays.id].world_from_entity[:3, 3]
        own[tuple(rays.pixels.T)] = np.exp(-max((centre - view[:3, 3]) @ view[:3, 2], 0) / _HAZE_M)
    own[conditions.proxy] = np.exp(frame.depth_m[conditions.proxy] / -_HAZE_M)
    return np.asarray(clear + cover * (own - clear))


class _CrossAttentionBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.query, self.key, self.value, self.out = (nn.Linear(_WIDTH, _WIDTH) for _ in range(4))
        self.mix = nn.Sequential(nn.Linear(_WIDTH, 2 * _WIDTH), nn.ReLU(inplace=True), nn.Linear(2 * _WIDTH, _WIDTH))

    def forward(self, cells: Tensor, tokens: Tensor) -> Tensor:
        split = (self.query(self.norm(cells)), self.key(tokens), self.value(tokens))
        read = scaled_dot_product_attention(*(x.unflatten(2, (_HEADS, -1)).transpose(1, 2) for x in split))
        cells = cells + self.out(read.transpose(1, 2).flatten(2))
        return torch.add(cells, self.mix(cells))


class Branch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.sky = nn.Embedding(len(_WORDS), _TOKENS_A_WORD * _WIDTH), nn.Linear(3, _WIDTH)
        self.fine, self.coarse = (
            nn.Conv2d(planes.FINE_PLANES + 4, _WIDTH, 2, 2),
            nn.Conv2d(planes.COARSE_PLANES, _WIDTH, 1),
        )
        self.surfaces = nn.Embedding(len(Surface), _WIDTH)
        self.down, self.blocks = (
            nn.Conv2d(_WIDTH, _WIDTH, 2, 2),
            nn.ModuleList(_CrossAttentionBlock() for _ in range(2)),
        )
        self.up = nn.Linear(_WIDTH, 2 * _WIDTH)
        self.first, self.second, self.head = nn.Conv2d(_WIDTH, 48, 1), nn.Conv2d(48, 48, 1), nn.Conv2d(48, 28, 1)

    def forward(
        self, picture: Tensor, clear: Tensor, fine: Tensor, coarse: Tensor, surface: Tensor, sky: Tensor, words: Tensor
    ) -> Tensor:
        """The directed picture, from the one that the base paints with no history. Both are B x 3 x H x W, -1 to 1.

        The history in `fine` is directed paint, and `sky` (B x 3) is the style's own, which colours its fog.
        """
        layers = torch.cat([fine, picture, 2 * clear - 1], dim=1).contiguous(memory_format=torch.channels_last)
        x2 = self.fine(layers) + self.coarse(coarse.contiguous(memory_format=torch.channels_last))
        x2 = x2 + self.surfaces(surface[:, ::2, ::2].int()).permute(0, 3, 1, 2)
        x4, style = self.down(x2.relu()).permute(0, 2, 3, 1), self.sky(sky)[:, None]
        cells, tokens = x4.flatten(1, 2) + style, self.words(words).view(len(words), -1, _WIDTH) + style
        for block in self.blocks:
            cells = block(cells, tokens)
        scale, shift = (
            interpolate(half.reshape(x4.shape).permute(0, 3, 1, 2), scale_factor=2)
            for half in self.up(cells).chunk(2, 2)
        )
        x2 = relu_(torch.addcmul(x2 + shift, x2, scale))
        head = pixel_shuffle(self.head(relu_(self.second(relu_(self.first(x2))))).contiguous(), 2)
        gain, offset, keep = torch.split(head, [3, 3, 1], dim=1)
        history, valid = torch.split(fine[:, planes.HISTORY], [3, 1], dim=1)
        fresh = torch.addcmul(picture + offset, picture + 1, gain)
        return torch.addcmul(fresh, MAX_HISTORY * valid * torch.sigmoid(keep), history - fresh)


class AttackPose(nn.Module):
    """One scale and one shift for each voxel, shared by every pose, so that the legs go on walking."""

    def __init__(self) -> None:
        super().__init__()
        self.scale, self.shift = (nn.Parameter(torch.zeros(figures.VOXELS, figures.FEATURES)) for _ in range(2))

    def forward(self, table: Tensor) -> Tensor:
        """The figure table while the key is held."""
        characters, others = torch.split(table.view(figures.VOLUMES, *self.scale.shape), figures.POSES + 1)
        return torch.cat([characters * (1 + self.scale) + self.shift, others]).view_as(table)


class Control(nn.Module):
    """Everything in a control file."""

    def __init__(self) -> None:
        super().__init__()
        self.branch, self.attack = Branch(), AttackPose()

    @torch.inference_mode()
    def direct(
        self, color: Array, frame: Frame, conditions: planes.Conditions, sky: Array, words: Sequence[int]
    ) -> Array:
        """`color` and the result are uint8 RGB."""
        picture = torch.from_numpy(color).permute(2, 0, 1)[None] / 127.5 - 1
        arrays = (
            haze_transmittance(frame, conditions)[None],
            conditions.fine,
            conditions.coarse,
            conditions.surface,
            sky,
            np.array(words),
        )
        directed = self.branch(picture, *(torch.from_numpy(array)[None] for array in arrays))[0]
        return np.asarray((directed * 127.5 + 128).clamp_(0, 255).byte().permute(1, 2, 0).contiguous().numpy())


def read_control(path: Path, base_hash: str) -> Control:
    tensors, metadata = weights.read(path)
    if metadata.get(weights.BASE_KEY) != base_hash:
        raise PaintoverError(f"{path} was trained for another base. Reinstall Paintover, or train it again.")
    control = Control()
    control.load_state_dict(tensors)
    return control.eval().requires_grad_(False)
