"""Initialises each surface's pattern as the texture that the game uses most.

Gradient descent alone would give the mean of every texture that a kind of surface wears, at every offset, which is
mud. So each view's surfaces are unrolled onto the atlas's tile, and only the swatches that agree are averaged.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import torch
from scipy import fft

from paintover.clips.clip import Clip
from paintover.core.frame import Array
from paintover.core.surfaces import Surface
from paintover.renderers.nano import atlas, conditioning
from paintover.renderers.nano.atlas import TEXELS
from paintover.training.objective import Tensors

_MIN_COVER, _MAX_SWATCHES, _COARSEST_TEXELS = 0.12, 128, 3.0
_ALIKE, _CANDIDATES = 0.2, 32


def _blurred(tile: Array, sigma: float) -> Array:
    pad = int(3 * sigma) + 1
    wrapped = cv2.copyMakeBorder(tile, pad, pad, pad, pad, cv2.BORDER_WRAP)
    return np.asarray(cv2.GaussianBlur(wrapped, (0, 0), sigma)[pad:-pad, pad:-pad])


def swatches(planes: conditioning.Conditions, target: Array, trust: Array) -> Iterator[Tensors]:
    """For each surface that shows enough of its tile: colour from 0 to 1, and how well each texel was seen."""
    texels = np.maximum(planes.place[2] * TEXELS, 1)
    inner = cv2.morphologyEx(planes.surface, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    weight = (trust & inner & ~conditioning.moving(planes) & (texels < _COARSEST_TEXELS)) / texels**2
    values = np.concatenate([target.transpose(2, 0, 1) / 255 * weight, weight[None]], dtype=np.float32)
    place, levels = planes.place.copy(), np.zeros((2 * atlas.ROWS, atlas.FEATURES), np.float32)
    place[2] = 0
    atlas.scatter(values, planes.surface, place, np.ones((len(Surface), 3), np.float32), levels)
    for surface, tile in enumerate(levels[: atlas.ROWS].reshape(atlas.TILES, TEXELS, TEXELS, -1)[: len(Surface)]):
        if not tile.any():
            continue
        tile = tile + 0.05 * _blurred(tile, 1.0)  # A far pixel stands for several texels, and reaches only four.
        seen = np.minimum(_blurred(tile[..., 3], 1.0), 1) * (tile[..., 3] > 1e-4)
        if (seen > 0.01).mean() >= _MIN_COVER * (0.2 if surface == Surface.SKY else 1):
            swatch = np.dstack([tile[..., :3] / np.maximum(tile[..., 3:], 1e-9), seen])
            yield {"surface": torch.tensor(surface), "swatch": torch.from_numpy(swatch).half()}


def _unlit(swatch: Array) -> tuple[Array, float]:
    """The colours over their own broad brightness, and that brightness's mean."""
    seen = (swatch[..., 3] > 0.01).astype(np.float32)
    luma = swatch[..., :3].mean(axis=2) * seen
    broad = _blurred(luma, 16) / np.maximum(_blurred(seen, 16), 1e-6)
    return swatch[..., :3] / (broad[..., None] + 0.01), float(luma.sum() / seen.sum()) + 0.01


def _spectrum(ratio: Array, seen: Array) -> Array:
    """Of a swatch's fine detail, scaled so that a whole, sharp swatch matches itself by about 1."""
    luma, mask = ratio.mean(axis=2), (seen > 0.01).astype(np.float32)
    detail = (luma - _blurred(luma * mask, 2) / np.maximum(_blurred(mask, 2), 1e-6)).clip(-0.3, 0.3) * np.sqrt(seen)
    spectrum = fft.rfft2(detail)
    # Any two striped textures match at some offset, so stripes count for little.
    spectrum[0] *= 0.3
    spectrum[:, 0] *= 0.3
    # The floor keeps a dark or flat swatch, whose detail is mostly the codec's, from looking like anything.
    return np.asarray(spectrum / np.sqrt(np.square(fft.irfft2(spectrum)).sum() + 4.0), np.complex64)


def _matches(spectrum: Array, others: Array) -> tuple[Array, Array]:
    """How alike each other swatch is at its best offset, and that offset. No offset wins unless plainly beaten."""
    fits = fft.irfft2(spectrum * others.conj()).reshape(len(others), -1)
    best = np.where(fits[:, 0] > 0.6 * fits.max(axis=1), 0, fits.argmax(axis=1))
    return fits[np.arange(len(others)), best], np.column_stack(np.divmod(best, TEXELS))


def _ordinary(found: Array) -> Array:
    """How much of each swatch's tile is of one hue, near that of the others. Water may be common, but is no floor."""
    seen = found[..., 3:] > 0.01
    cells = np.concatenate([found[..., :3] * seen, seen], axis=-1)
    cells = np.stack([cv2.resize(tile, (4, 4), interpolation=cv2.INTER_AREA).reshape(-1, 4) for tile in cells])
    cover, hues = cells[..., 3:], cells[..., :3] / (cells[..., :3].sum(axis=-1, keepdims=True) + 1e-6)
    own = (hues * cover).sum(axis=1, keepdims=True) / cover.sum(axis=1, keepdims=True)
    from_usual, from_own = (np.abs(hues - hue).sum(axis=-1) for hue in (np.median(own, axis=0), own))
    return np.asarray(
        (cover[..., 0] * np.exp(-((from_usual / 0.35) ** 2) - (from_own / 0.08) ** 2)).mean(axis=1) + 1e-6
    )


def _sky(found: Array) -> Array:
    """It has no offsets, and its broad shading is its own."""
    weights = found[..., 3:] * _ordinary(found).reshape(-1, 1, 1, 1)
    total = np.concatenate([found[..., :3] * weights, weights], axis=-1).sum(axis=0)
    total += 0.05 * _blurred(total, 6) + 1e-3 * total.mean(axis=(0, 1))
    return np.asarray(total[..., :3] / total[..., 3:])


def _consensus(found: Array, levels: Array) -> Array:
    """One tile, with colours from 0 to 1. A level has one vote, however long its camera dwelt on one wall."""
    ratios, brightness = zip(*map(_unlit, found), strict=True)
    spectra = np.stack([_spectrum(ratio, swatch[..., 3]) for ratio, swatch in zip(ratios, found, strict=True)])
    ordinary, votes = _ordinary(found), np.zeros(len(found))
    for n in np.argsort(-ordinary, kind="stable")[:_CANDIDATES]:
        support = _matches(spectra[n], spectra)[0].clip(_ALIKE / 2, 2 * _ALIKE) - _ALIKE / 2
        votes[n] = ordinary[n] * (1e-3 + sum(support[levels == level].max() for level in np.unique(levels)))
    alike, offsets = _matches(spectra[np.argmax(votes)], spectra)
    shares = np.where(alike >= min(_ALIKE, alike.max()), (alike**2 + 1e-6) * ordinary, 0)
    total = np.zeros((TEXELS, TEXELS, 4), np.float32)
    for n in np.flatnonzero(shares):
        weight = shares[n] * found[n][..., 3:]
        total += np.roll(np.dstack([ratios[n] * weight, weight]), tuple(offsets[n]), (0, 1))
    for shift in ((0, TEXELS // 2), (TEXELS // 2, 0), (TEXELS // 4, TEXELS // 4)):  # Fills in what no view showed.
        total += 1e-2 * np.roll(total, shift, (0, 1))
    total += 1e-6 * total.mean(axis=(0, 1))
    return np.asarray(total[..., :3] / total[..., 3:] * np.quantile(brightness, 0.7))


def started_table(table: Array, found: Iterable[tuple[Clip, Tensors]]) -> Array:
    """The base's table with the game's patterns for the surfaces that were seen, and without the base's stains."""
    best: dict[int, list[tuple[float, int, str, Array]]] = defaultdict(list)
    for number, (clip, tensors) in enumerate(found):
        kept, swatch = best[int(tensors["surface"])], tensors["swatch"].float().numpy()
        heapq.heappush(kept, (float(swatch[..., 3].sum()), number, clip.manifest.level or str(clip.folder), swatch))
        if len(kept) > _MAX_SWATCHES:
            heapq.heappop(kept)
    tiles = table.reshape(atlas.TILES, TEXELS, TEXELS, -1).copy()
    tiles[:-1] += tiles[-1].mean(axis=(0, 1))
    tiles[-1] = 0
    for surface, kept in best.items():
        _, _, levels, own = zip(*kept, strict=True)
        colors = _sky(np.stack(own)) if surface == Surface.SKY else _consensus(np.stack(own), np.array(levels))
        tiles[surface, ..., :3], tiles[surface, ..., 3] = 2 * colors - 1, 0
    return tiles.reshape(table.shape)
