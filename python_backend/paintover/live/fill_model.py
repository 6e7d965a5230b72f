"""The fill: each surface's colour as a linear function of the blockout's light and of distance, fitted to paint."""

from dataclasses import dataclass, field

import numpy as np

from paintover.core.frame import Array, Class
from paintover.history.packed import PackedKeyframe
from paintover.live.shading.passes import Fill, classify
from paintover.live.shading.shaders import DISTANCES, LUMAS, OUTLINE
from paintover.live.storage.files import PALETTE_SHAPE as SHAPE
from paintover.live.storage.probes import sampled

_MAX_SAMPLES = 20_000
_STIFFNESS = np.diag([2e-3, 2e-3])


@dataclass(frozen=True, eq=False)
class FillModel:
    """For each class and facing, `sums` holds the products of (1, luma, distance) with those and the paint's colour."""

    sums: Array = field(default_factory=lambda: np.zeros(SHAPE))

    def knows(self, labels: Array) -> Array:
        """Which pixels are of a class whose paint has been sampled well."""
        return np.asarray((self.sums[:, :, 0, 0].sum(axis=1) > 2000)[labels])

    def faded(self) -> "FillModel":
        """The same colours, which the next paint will outweigh."""
        return FillModel(self.sums * 20 / np.maximum(self.sums[..., :1, :1], 20))

    def updated(self, view: PackedKeyframe, paint: Array, scenery: Array) -> "FillModel":
        """The model after seeing the pixels of `paint` that `scenery` marks."""
        step = max(1, max(view.size) // 160)
        used = sampled(scenery, step)
        distance, cells = classify(view, step)[used].T[:2]
        luma, color = sampled(view.inner_texels[..., 3], step)[used] / 255, sampled(paint, step)[used] / 255
        terms, count = [np.ones_like(luma), luma, (distance + 0.5) / 256, *color.T], SHAPE[0] * SHAPE[1]
        fresh = np.array([[np.bincount(cells, a * b, count) for b in terms] for a in terms[:3]])
        sums = self.sums + fresh.transpose(2, 0, 1).reshape(SHAPE)
        return FillModel(sums * _MAX_SAMPLES / np.maximum(sums[..., :1, :1], _MAX_SAMPLES))

    def fill(self) -> Fill:
        means, slopes, counts = self._fitted()
        luma = np.linspace(0, 1, LUMAS, dtype=np.float32)[:, None] - means[:, :, None, None, :1]
        distance = np.linspace(0, 1, DISTANCES, dtype=np.float32)[:, None, None] - means[:, :, None, None, 1:2]
        lit = means[:, :, None, None, 2:] + luma * slopes[:, :, None, None, 0]
        table = np.zeros((*SHAPE[:2], DISTANCES, LUMAS, 4), np.uint8)
        table[..., :3] = (255 * lit + (255 * distance * slopes[:, :, None, None, 1] + 0.5)).clip(6, 255)
        response = slopes[:, :, 0] * means[..., :1] / np.maximum(means[..., 2:], 0.02)
        counts[Class.SKY] = 0
        shade = np.average(response, axis=(0, 1), weights=counts + 1e-9).clip(0, 1.6)
        return Fill(table, shade)

    def _fitted(self) -> tuple[Array, Array, Array]:
        """Each cell's mean luma, distance and colour; the colour's slopes; and its count of samples."""

        def pooled(sums: Array, weight: float) -> Array:
            return np.asarray(weight * sums / np.maximum(sums[..., :1, :1], 1.0))

        # A cell that has not been painted borrows from its class, then from surfaces that face its way, then from any.
        solid = self.sums.copy()
        solid[Class.SKY] = solid[:, OUTLINE] = 0
        grey = np.outer((1, 0.6, 0.2), (1, 0.6, 0.2, 0.6, 0.6, 0.6))
        prior = pooled(solid.sum(axis=1, keepdims=True), 3) + pooled(solid.sum(axis=0), 0.1)
        prior += pooled(solid.sum(axis=(0, 1)), 0.003)
        prior[:, OUTLINE, :, 3:] *= 0.7
        prior[Class.SKY] = 0
        sums = self.sums + prior + 1e-5 * grey
        moments = sums / sums[..., :1, :1]
        means = moments[..., 0, 1:]
        spread = moments[..., 1:, 1:] - means[..., :2, None] * means[..., None, :]
        # Until the paint says otherwise, colour is in proportion to light, and distance does nothing.
        assumed = np.stack([means[..., 2:] / np.maximum(means[..., :1], 0.05), 0 * means[..., 2:]], axis=-2)
        slopes = np.linalg.solve(spread[..., :2] + _STIFFNESS, spread[..., 2:] + _STIFFNESS @ assumed)
        return means.astype(np.float32), slopes.astype(np.float32), self.sums[..., 0, 0].copy()
