"""Varies the estimator's views as cameras, interfaces and codecs vary real video."""

import string

import cv2
import numpy as np
import torch
from numpy.random import Generator
from paintover.clips.augment import motion_blurred
from paintover.core.frame import PROXY_COLORS, Array, Class
from paintover.renderers.inverse.network import SIZE
from paintover.renderers.inverse.planes import OVERLAY
from paintover.training.objective import Tensors

_BLURRED_SHARE, _LETTERED_SHARE, _VEILED_SHARE, _COMPRESSED_SHARE, _FLATTENED_SHARE = 0.12, 0.35, 0.15, 0.3, 0.15
_FROM_MIDDLE = (np.dstack(np.meshgrid(*map(np.arange, SIZE))) - np.divide(SIZE, 2)).astype(np.float32)
_LETTERS = list(string.ascii_letters + string.digits + "[]!:OIlo0D    ")
_FINER = 3


def _blurred(color: Array, log_depth: Array, rng: Generator) -> Array:
    """As a camera that turns and travels would smear it: near things more than far ones."""
    nearness = cv2.resize(np.exp(np.median(log_depth) - log_depth).clip(0, 3), SIZE)[..., None]
    turn, slide = rng.normal(0, (3, 1), (2, 2)).astype(np.float32)
    return motion_blurred(color, turn + nearness * (slide + rng.normal(0, 0.03) * _FROM_MIDDLE), rng.uniform(0.5, 1))


def _ink(rng: Generator) -> list[int]:
    """White, or a colour that a proxy might have."""
    if rng.random() < 0.3:
        return [int(rng.integers(235, 256))] * 3 + [255]
    hue, wash = np.array(list(PROXY_COLORS.values()))[rng.integers(len(PROXY_COLORS))], rng.uniform(0, 0.5)
    return [*(255 * (hue + wash * (1 - hue)) * rng.uniform(0.85, 1.2, 3)).clip(0, 255).astype(int).tolist(), 255]


def add_lettering(color: Array, labels: Array, rng: Generator) -> None:
    """Draw a few words, bare or on a panel, in place."""
    tall = float(np.exp(rng.uniform(np.log(3), np.log(18))))
    lines = [
        "".join(rng.choice(_LETTERS, rng.integers(1, 2 + int(90 / tall)))) for _ in range(rng.choice((1, 1, 2, 3)))
    ]
    font, scale = int(rng.choice((0, 2, 3))) | cv2.FONT_ITALIC * int(rng.random() < 0.2), _FINER * tall / 22
    bold, margin = max(1, round(scale * rng.uniform(1.5, 5))), round(_FINER * tall * 0.8)
    width = max(cv2.getTextSize(line, font, scale, bold)[0][0] for line in lines) + 2 * margin
    sign = np.zeros((margin * (2 * len(lines) + 1), width, 4), np.uint8)
    if tall < 11 and rng.random() < 0.4:
        sign[:] = _ink(rng)
        sign[rng.integers(len(sign)) * (rng.random() < 0.5) :] = _ink(rng)
    strokes = [([0, 0, 0, 255], bold + _FINER)] * int(rng.random() < 0.4) + [(_ink(rng), bold)]
    for ink, thickness in strokes:
        for number, line in enumerate(lines, 1):
            cv2.putText(sign, line, (margin, 2 * margin * number), font, scale, ink, thickness, cv2.LINE_AA)
    sign = cv2.resize(sign, None, fx=1 / _FINER, fy=1 / _FINER, interpolation=cv2.INTER_AREA)
    place = cv2.getRotationMatrix2D((0, 0), rng.choice((0, 0, 0, rng.normal(0, 6), rng.uniform(0, 360))), 1)
    place[:, 2] = rng.uniform(0, SIZE) - place[:, :2] @ np.divide(sign.shape[1::-1], 2)
    placed = cv2.warpAffine(sign, place, SIZE)
    covered = placed[..., 3] > 0
    color[covered] = (color[covered] * (1 - placed[covered, 3:] / 255) + placed[covered, :3]).clip(0, 255)
    labels[placed[..., 3] > 80] = OVERLAY


def add_veil(color: Array, labels: Array, rng: Generator) -> None:
    """Draw a translucent panel in place, with its edge across a character if there is one. No label changes."""
    actors = np.argwhere(labels == Class.CHARACTER)
    y, x = actors[rng.integers(len(actors))] if len(actors) else rng.integers(labels.shape)
    reach, across = rng.choice((-1, 1)) * rng.integers(20, 90), rng.integers(15, 90, 2) * (-1, 1)
    rows, columns = ((0, reach), across) if rng.random() < 0.7 else (across, (0, reach))
    panel = color[slice(*np.sort(np.add(y, rows)).clip(0)), slice(*np.sort(np.add(x, columns)).clip(0))]
    panel[:] = panel + rng.uniform(0.2, 0.55) * (rng.uniform(0, 255, 3) * rng.choice((0.2, 1, 1)) - panel)


def varied(view: Array, rng: Generator) -> Tensors:
    """One row of VIEW. Images are H x W x C."""
    side = rng.choice((1, -1))
    images = {name: view[name][:, ::side].copy() for name in ("color", "labels", "albedo")}
    images |= {name: view[name][:, ::side].astype(np.float32) for name in ("log_depth", "normals", "finish")}
    images["normals"][..., 0] *= side
    curve = 255 * rng.uniform(0.65, 1.15) * (np.arange(256) / 255) ** rng.uniform(0.75, 1.3)
    for name in ("color", "albedo"):
        images[name] = cv2.LUT(images[name], curve.clip(0, 255).round().astype(np.uint8))
    color, labels = images["color"], images["labels"]
    if rng.random() < _BLURRED_SHARE:
        color = _blurred(color, images["log_depth"], rng)
    if rng.random() < _VEILED_SHARE:
        add_veil(color, labels, rng)
    for _ in range(rng.integers(1, 3) * (rng.random() < _LETTERED_SHARE)):
        add_lettering(color, labels, rng)
    if rng.random() < _FLATTENED_SHARE:  # A codec drops faint detail, such as the grid on a dark wall.
        color = cv2.bilateralFilter(color, 5, 10, 2)
    if rng.random() < _COMPRESSED_SHARE:
        color = cv2.imdecode(cv2.imencode(".jpg", color, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(80, 99))))[1], 1)
    tensors = {name: torch.from_numpy(np.atleast_3d(image)) for name, image in (images | {"color": color}).items()}
    return tensors | {"camera": torch.tensor(view["camera"])}
