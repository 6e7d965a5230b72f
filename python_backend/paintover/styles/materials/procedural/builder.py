"""The maps of a material while it is being painted."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.random import Generator

from paintover.core.frame import Array
from paintover.styles.materials import relief
from paintover.styles.materials.procedural.fields import SIDE, noise
from paintover.styles.materials.texture_set import TextureSet


class TextureBuilder:
    """Colours are only ever named, so each can be changed. They are mixed in sRGB, as in a paint program."""

    def __init__(self, rng: Generator, colors: Mapping[str, tuple[int, ...]]) -> None:
        self.rng, self._colors = rng, colors
        self._color, self._glow = np.zeros((2, 3, SIDE, SIDE), np.float32)
        self.height_mm: Array = np.zeros((SIDE, SIDE), np.float32)
        self.roughness: Array = np.full((SIDE, SIDE), 0.85, np.float32)
        self.metallic: Array = np.zeros((SIDE, SIDE), np.float32)

    def noise(self, low: float, high: float = 300, falloff: float = 1, *, wide: float = 1, tall: float = 1) -> Array:
        return noise(self.rng, low, high, falloff, wide, tall)

    def _mix(self, planes: Array, color: str, mask: Array | float) -> None:
        for plane, value in zip(planes, self._colors[color], strict=True):
            plane += (value - plane) * mask

    def paint(
        self, color: str, mask: Array | float = 1.0, *, rough: float | None = None, metal: float | None = None
    ) -> None:
        mask = np.clip(mask, 0, 1, dtype=np.float32)
        self._mix(self._color, color, mask)
        for plane, value in ((self.roughness, rough), (self.metallic, metal)):
            if value is not None:
                plane += (value - plane) * mask

    def emit(self, color: str, mask: Array) -> None:
        self._mix(self._glow, color, mask.clip(0, 1))

    def dim_glow(self, share: Array) -> None:
        self._glow *= share

    def shade(self, amount: Array) -> None:
        """Lighten by a share, or darken by a negative one."""
        self._color *= np.maximum(1 + amount, 0)

    def warm(self, amount: Array) -> None:
        """Shift the hue towards orange, or by a negative amount towards blue."""
        self._color[0] *= 1 + amount
        self._color[2] *= 1 - amount

    def level(self, height_mm: Array | float, mask: Array) -> None:
        self.height_mm += (height_mm - self.height_mm) * mask

    def finish(self, name: str, size_m: float, *, regular: bool) -> TextureSet:
        height_m = relief.blur(self.height_mm, 0.5) / 1000
        height_m -= height_m.mean()
        occlusion = relief.occlusion_from_height(height_m, size_m / SIDE)
        # Dirt gathers in hollows, which also keeps the pattern legible in flat light.
        color, glow = (
            cv2.merge(list((planes.clip(0, 255) + 0.5).astype(np.uint8)))
            for planes in (self._color * (0.65 + 0.35 * occlusion), self._glow)
        )
        normal = relief.normal_from_height(height_m, size_m / SIDE)
        roughness, metallic = self.roughness.clip(0.04, 1), self.metallic.clip(0, 1)
        return TextureSet(
            name, color, height_m, normal, roughness, metallic, occlusion, glow, (size_m, size_m), regular
        )
