"""How the blockout is drawn. Studios differ, so training varies all of this."""

from dataclasses import dataclass, field

import numpy as np

from paintover.core.frame import Array, Vec3

_GREYS = np.array([0.72, 0.0, 0.56, 0.64, 0.80, 0.70, 0.62, 0.66, 0.52, 0.7, 0.7, 0.7, 0.9])


@dataclass(frozen=True, eq=False)
class BlockoutLook:
    """`albedo` has a row per class; `steep` replaces the ground's on slopes and loose shapes."""

    albedo: Array = field(default_factory=lambda: np.repeat(_GREYS[:, None], 3, axis=1))
    steep: Vec3 = (0.66, 0.66, 0.66)
    zenith: Vec3 = (0.70, 0.73, 0.77)
    horizon: Vec3 = (0.85, 0.86, 0.87)
    ambient: float = 0.36
    shadows: bool = True
    grid_m: float = 1.0
    grid: float = -0.12
    checker: float = 0.0
    wire: float = 0.0
    fog_m: float = 900.0
    proxy_gain: float = 1.0
    proxy_wash: float = 0.0
    boxy: bool = False
