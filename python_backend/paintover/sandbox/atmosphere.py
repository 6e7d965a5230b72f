"""How the time of day and the weather change a theme's light."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from paintover.core.atmosphere import SIGHT_M, at_hour, in_weather
from paintover.core.frame import Array
from paintover.sandbox.patterns import rgb
from paintover.sandbox.themes import Theme

_LIGHTS = ("sun", "ambient", "zenith", "horizon", "cloud")
_DROPS = np.random.default_rng(0).random((420, 3))


@dataclass(frozen=True)
class Atmosphere:
    """Without an hour, a theme keeps its own light. Without `falling`, rain and snow show only on surfaces."""

    hour: float | None = None
    weather: str = "clear"
    falling: bool = True

    def uniforms(self, theme: Theme) -> dict[str, Any]:
        values = {k: rgb(v) if isinstance(v, str) else v for k, v in vars(theme).items() if k != "surfaces"}
        lights = np.array([values[name] for name in _LIGHTS])
        lights = in_weather(lights if self.hour is None else at_hour(lights, self.hour), self.weather)
        values |= dict(zip(_LIGHTS, lights.clip(0, 1), strict=True))
        wet, snow = float(self.weather == "rain"), float(self.weather == "snow")
        return values | {"haze_m": min(theme.haze_m, SIGHT_M[self.weather]), "wet": wet, "snow": snow}

    def with_precipitation(self, picture: Array, time_s: float) -> Array:
        """Rain or snow falling in front of the lens."""
        if not self.falling or self.weather not in ("rain", "snow"):
            return picture
        (height, width), raining = picture.shape[:2], self.weather == "rain"
        across, down, near = _DROPS.T
        down = (down + time_s * (0.5 + near) * (1.7 if raining else 0.16)) % 1
        across = (across + (0.06 * down if raining else 0.012 * np.sin(2 * time_s + 40 * near))) % 1
        layer = np.zeros((height, width), np.uint8)
        for x, y, size in zip(across * width * 16, down * height * 16, (0.4 + near) * height / 18, strict=True):
            start = round(x), round(y)
            if raining:
                cv2.line(layer, start, (round(x + size), round(y + 9 * size)), 70, 1 + height // 700, cv2.LINE_AA, 4)
            else:
                cv2.circle(layer, start, round(0.7 * size), 210, -1, cv2.LINE_AA, 4)
        share = layer.astype(np.float32) / 255
        return np.asarray(cv2.blendLinear(np.full_like(picture, 238), picture, share, 1 - share))
