"""How the time of day and the weather change the colours of the light and the sky."""

import numpy as np

from paintover.core.frame import Array

SUN, AMBIENT, ZENITH, HORIZON, CLOUD = range(5)
"""The rows of `lights`, which are sRGB colours."""

_SKY = slice(ZENITH, CLOUD + 1)
# What multiplies each of those colours, with the sun on the horizon and with it well below.
_LOW_SUN = np.array([(1.1, 0.72, 0.42), (0.9, 0.76, 0.8), (0.75, 0.6, 0.72), (1.25, 0.72, 0.48), (1.0, 0.72, 0.58)])
_NIGHT = np.array([(0.3, 0.36, 0.55), (0.44, 0.5, 0.68), (0.12, 0.11, 0.18), (0.14, 0.17, 0.3), (0.18, 0.2, 0.3)])
_SUNLIGHT = {"clear": 1.0, "overcast": 0.4, "fog": 0.3, "rain": 0.25, "snow": 0.4}
SIGHT_M = {"clear": np.inf, "overcast": 170.0, "fog": 38.0, "rain": 110.0, "snow": 80.0}


def at_hour(lights: Array, hour: float) -> Array:
    height = np.sin((hour - 6) * np.pi / 12)
    low, night = np.clip((1 - height / 0.5, -height / 0.2), 0, 1)
    return np.asarray(lights * ((1 + low * (_LOW_SUN - 1)) * (1 - night) + _NIGHT * night))


def in_weather(lights: Array, weather: str) -> Array:
    sunlight, lights = _SUNLIGHT[weather], lights.copy()
    if sunlight < 1:
        grey = lights[HORIZON].mean() * (0.78 if weather == "rain" else 0.95)
        lights[AMBIENT] = np.hypot(lights[AMBIENT], lights[SUN].mean() * 0.55 * (1 - sunlight))
        lights[SUN] *= sunlight
        lights[_SKY] += (grey - lights[_SKY]) * (0.97 if weather == "fog" else 0.85)
    return lights
