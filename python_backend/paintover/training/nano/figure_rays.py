"""Draws figure volumes so that they can be learned."""

import torch
from torch import Tensor
from torch.nn import functional

from paintover.renderers.nano import figures

# The columns of a table of rays. `render_rays` reads only those before PIXEL, which is a row and a column.
ENTRY, EXIT, SPAN, VOLUME, PROXY_COLOR = slice(0, 3), slice(3, 6), slice(0, 6), 6, slice(7, 10)
PIXEL, LAYER, VISIBLE = slice(10, 12), 12, 13
COLUMNS = 14
_SAMPLES = 40


def render_rays(volumes: Tensor, rays: Tensor, jitter: Tensor) -> tuple[Tensor, Tensor]:
    """What `figures.Figures` draws, differentiably: premultiplied colour and coverage. `jitter` is N x 1, 0 to 1."""
    entry, leave, volume, proxy_color = rays[:, ENTRY], rays[:, EXIT], rays[:, VOLUME], rays[:, PROXY_COLOR]
    along = (torch.arange(_SAMPLES, device=rays.device) + jitter) / _SAMPLES
    x, y, z = (entry[:, None] + along[..., None] * (leave - entry)[:, None]).clamp(-1, 1).unbind(-1)
    side = figures.GRID[0]
    x = (volume[:, None] * side + (x + 1) / 2 * (side - 1)) / (figures.VOLUMES * side - 1) * 2 - 1
    read = functional.grid_sample(volumes, torch.stack([z, y, x], -1)[None, None], align_corners=True)[0, :, 0]
    # The leak lets a voxel that has emptied fill again.
    density = functional.leaky_relu(read[0], 0.02)
    density = density + (density.relu() - density).detach()
    thickness = figures.DENSITY * density * (leave - entry).norm(dim=1, keepdim=True) / _SAMPLES
    weights = torch.exp(thickness - thickness.cumsum(1)) * (1 - torch.exp(-thickness))
    features = (weights * read[1:]).sum(-1).T
    return features[:, :3] + features[:, 3:] * proxy_color, weights.sum(1)
