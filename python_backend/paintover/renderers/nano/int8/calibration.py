"""The planes on which any painter's ranges are measured: crops of three sandbox frames, in many looks."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor

from paintover.core.files import ASSETS
from paintover.core.frame import Frame
from paintover.core.surfaces import Surface
from paintover.renderers.nano import atlas, conditioning, weights
from paintover.renderers.nano.figures import Figures
from paintover.renderers.nano.network import NOISE, path_planes
from paintover.wire import messages as m
from paintover.wire.frame_reader import FrameReader

CALIBRATION_FRAMES = ASSETS / "calibration_frames.safetensors"
_PIECES, _SIDE = 24, 64
_FOURTH_PLANE = {0: 0.5, 1: -0.5, 2: 0.3, 3: -0.3}


def calibration_frames(path: Path = CALIBRATION_FRAMES) -> list[Frame]:
    """They are kept losslessly, as protocol messages, since any change to them would change seeded INT8 paint."""
    tensors, messages = load_file(path), defaultdict[str, list[bytes]](list)
    for name in sorted(tensors):  # FRAME.PART
        messages[name.partition(".")[0]].append(tensors[name].tobytes())
    reader = FrameReader(m.Conventions())
    return [reader.read(m.FrameHeader.model_validate_json(parts[0]), parts) for parts in messages.values()]


@cache
def calibration_planes() -> tuple[Tensor, Tensor, Tensor]:
    """A batch of fine, coarse and path planes, which is the same in every run."""
    base, rng = weights.read(ASSETS / "nano" / weights.BASE_FILE)[0], np.random.default_rng(0)
    figures, levels = Figures(base["figures.weight"].numpy()), atlas.pyramid(base["atlas.weight"]).numpy()
    views = [conditioning.condition(frame, figures, conditioning.LightMeter()) for frame in calibration_frames()]
    pieces = [_piece(views[n % len(views)], n, levels, rng) for n in range(_PIECES)]
    fine, coarse = (torch.from_numpy(np.stack([getattr(p, name) for p in pieces])) for name in ("fine", "coarse"))
    t = torch.from_numpy(rng.uniform(0.1, 0.9, _PIECES) * (rng.random(_PIECES) < 0.3)).float().view(-1, 1, 1, 1)
    noise = torch.from_numpy(rng.standard_normal((_PIECES, 3, _SIDE, _SIDE), np.float32))
    return fine, coarse, path_planes(torch.lerp(NOISE * noise, fine[:, conditioning.TEXTURE][:, :3], t), t)


def _piece(
    view: conditioning.Conditions, number: int, levels: np.ndarray, rng: np.random.Generator
) -> conditioning.Conditions:
    spots = np.argwhere(view.proxy if number % 2 and view.proxy.any() else np.ones_like(view.proxy))
    top, left = np.clip(rng.choice(spots) - _SIDE // 2, 0, np.array(view.proxy.shape) - _SIDE) // 2 * 2
    whole = np.s_[..., top : top + _SIDE, left : left + _SIDE]
    half = np.s_[:, top // 2 : (top + _SIDE) // 2, left // 2 : (left + _SIDE) // 2]
    piece = conditioning.Conditions(
        view.fine[whole].copy(), view.coarse[half].copy(), view.surface[whole].copy(), view.place[whole].copy(),
        view.proxy[whole],
    )  # fmt: skip
    texture, history = piece.fine[conditioning.TEXTURE], piece.fine[conditioning.HISTORY]
    tint = np.exp(rng.normal(0, 0.3, (len(Surface), 3)) + rng.normal(0, 0.5, (len(Surface), 1))).astype(np.float32)
    atlas.sample(levels, piece.surface, piece.place, tint, texture)
    texture[:3] = np.minimum(texture[:3], 1)
    # A style's patterns may use the fourth plane more than the base's do, and what is out of range is clipped.
    texture[3] += _FOURTH_PLANE.get(number, 0)
    # Shadows and blockout greys differ from game to game.
    piece.fine[conditioning.SHADE] = np.clip(
        (piece.fine[conditioning.SHADE] + 1.5) * rng.uniform(0.1, 1.4) - 1.5, -1.5, 1.5
    )
    piece.coarse[conditioning.BLOCKOUT] = (
        np.minimum((piece.coarse[conditioning.BLOCKOUT] + 1) * rng.uniform(0.2, 1.5), 2) - 1
    )
    history[3] = ~conditioning.moving(piece) * (rng.random() < 0.7)
    history[:3] = ((texture[:3] + 1) * rng.uniform(0.4, 1.1) - 1) * history[3]
    if rng.random() < 0.3:
        conditioning.forget_geometry(piece)
    return piece
