"""How the time of day and the weather change a theme's light."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from paintover.core.frame import Array
from paintover.sandbox.patterns import rgb
from paintover.sandbox.themes import Theme

_LIGHTS = ("sun", "ambient", "zenith", "horizon", "cloud")
_SUN, _AMBIENT, _HORIZON, _SKY = 0, 1, 3, slice(2, 5)
# What multiplies each of those colours, with the sun on the horizon and with it well below.
_LOW_SUN = np.array([(1.1, 0.72, 0.42), (0.9, 0.76, 0.8), (0.75, 0.6, 0.72), (1.25, 0.72, 0.48), (1.0, 0.72, 0.58)])
_NIGHT = np.array([(0.3, 0.36, 0.55), (0.44, 0.5, 0.68), (0.12, 0.11, 0.18), (0.14, 0.17, 0.3), (0.18, 0.2, 0.3)])
# The share of sunlight that gets through, and the most that one can see, in metres.
_WEATHER = {
    "clear": (1.0, np.inf), "overcast": (0.4, 170.0), "fog": (0.3, 38.0), "rain": (0.25, 110.0), "snow": (0.4, 80.0),
}  # fmt: skip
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
        if self.hour is not None:
            height = np.sin((self.hour - 6) * np.pi / 12)
            low, night = np.clip((1 - height / 0.5, -height / 0.2), 0, 1)
            lights *= (1 + low * (_LOW_SUN - 1)) * (1 - night) + _NIGHT * night
        sunlight, sight_m = _WEATHER[self.weather]
        if sunlight < 1:
            grey = lights[_HORIZON].mean() * (0.78 if self.weather == "rain" else 0.95)
            lights[_AMBIENT] = np.hypot(lights[_AMBIENT], lights[_SUN].mean() * 0.55 * (1 - sunlight))
            lights[_SUN] *= sunlight
            lights[_SKY] += (grey - lights[_SKY]) * (0.97 if self.weather == "fog" else 0.85)
        values |= dict(zip(_LIGHTS, lights.clip(0, 1), strict=True))
        wet, snow = float(self.weather == "rain"), float(self.weather == "snow")
        return values | {"haze_m": min(theme.haze_m, sight_m), "wet": wet, "snow": snow}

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
