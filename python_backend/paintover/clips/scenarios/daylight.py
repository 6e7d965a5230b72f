"""Where the sun is."""

import math

from paintover.core.frame import Vec3

_LOWEST = 0.14


def sun_direction(hour: float, bearing: float) -> Vec3:
    """The sun rises at 6 and sets at 18, and the moon does the same by night. Neither lights from below."""
    angle = (hour - 6) % 12 * math.pi / 12
    across, up, out = math.cos(angle), max(0.85 * math.sin(angle), _LOWEST), 0.53 * math.sin(angle)
    x, z = across * math.cos(bearing) + out * math.sin(bearing), out * math.cos(bearing) - across * math.sin(bearing)
    length = math.hypot(x, up, z)
    return x / length, up / length, z / length
