"""Random ways to draw a blockout, since studios differ and training must meet them all."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from paintover.core.frame import Array, Class, Vec3
from paintover.sandbox.looks import BlockoutLook


def _vec3(values: Array) -> Vec3:
    return float(values[0]), float(values[1]), float(values[2])


def random_look(rng: Generator) -> BlockoutLook:
    """Light or dark greys, grids, chequers, coloured primitives, semantic colours or wireframe."""
    kind = rng.choice(("greys", "dark floor", "coloured", "semantic", "wire"), p=(0.42, 0.3, 0.12, 0.08, 0.08))
    grey = rng.uniform(0.3, 0.9)
    albedo = np.repeat(grey * (1 + rng.normal(0, rng.choice((0.0, 0.14)), (len(Class) + 1, 1))), 3, axis=1)
    if kind == "dark floor":
        albedo[:] = rng.uniform(0.55, 0.92)
        albedo[[Class.GROUND, Class.ROAD]] = rng.uniform(0.2, 0.5)
    elif kind == "coloured":
        albedo *= 1 + rng.normal(0, 0.2, albedo.shape) * (rng.random((len(albedo), 1)) < 0.6)
    elif kind == "semantic":
        albedo = rng.uniform(0.2, 0.95, albedo.shape)
    albedo = albedo.clip(0.08, 0.95)
    sky = rng.random()
    if sky < 0.45:
        horizon = zenith = albedo[Class.GROUND] * rng.uniform(0.65, 1.15)
    elif sky < 0.75:
        horizon = np.full(3, rng.uniform(0.05, 0.95))
        zenith = horizon * rng.uniform(0.7, 1.0)
    else:
        horizon, zenith = (
            rng.uniform(0.7, 0.9) * np.array((0.92, 0.97, 1)),
            rng.uniform(0.6, 1) * np.array((0.4, 0.6, 0.9)),
        )
    return BlockoutLook(
        albedo=albedo[:-1],
        steep=_vec3(albedo[-1]),
        zenith=_vec3(zenith),
        horizon=_vec3(horizon),
        ambient=rng.uniform(0.08, 0.5),
        shadows=bool(rng.random() < 0.65),
        grid_m=float(rng.choice((0.25, 0.5, 1.0, 1.0, 2.0))),
        grid=float(rng.choice((0, -1, 1)) * rng.uniform(0.05, 0.3)),
        checker=rng.uniform(0.03, 0.12) if rng.random() < 0.15 else 0.0,
        wire=0.8 if kind == "wire" else 0.0,
        fog_m=float(rng.choice((150, 600, 1e5))),
        proxy_gain=rng.uniform(0.6, 1.1),
        proxy_wash=rng.uniform(0, 0.4),
        boxy=bool(rng.random() < 0.1),
    )


def dark_look(rng: Generator) -> BlockoutLook:
    """With next to no sky light, so that what faces away from the sun is nearly black, or with dark walls."""
    look = random_look(rng)
    if rng.random() < 0.3:
        albedo = look.albedo.copy()
        albedo[[Class.WALL, Class.ROOF]] *= rng.uniform(0.1, 0.45)
        return replace(look, albedo=albedo, fog_m=1e5)
    dimmed, ambient = rng.uniform(0.55, 1), float(np.exp(rng.uniform(np.log(0.004), np.log(0.12))))
    look = replace(look, albedo=look.albedo * dimmed, steep=_vec3(np.multiply(look.steep, dimmed)))
    return replace(look, ambient=ambient, shadows=bool(rng.random() < 0.3), fog_m=1e5)
