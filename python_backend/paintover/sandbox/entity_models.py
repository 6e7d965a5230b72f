"""The proxies and finished models of the things that move.

A finished vertex carries a colour and, in place of a surface, how much of the proxy colour replaces that colour,
stored as -1 - share.
"""

from dataclasses import dataclass

import numpy as np

from paintover.core.frame import Array, Entity, Vec3
from paintover.core.proxies import SIZES_M, class_of, shape_of
from paintover.core.surfaces import STRIDE_M
from paintover.sandbox.shapes import Triple, box, capsule, cylinder, placed, rotation, sphere, tagged

ModelKey = tuple[str, str, int | None]

# Each finished asset, and the kind that it is the default of.
ASSETS = {"guard": "character", "car": "vehicle", "gem": "pickup", "crate": "prop"}
ANIMATIONS = ("walk", "idle")
POSES = 30

_SKIN, _LEATHER, _STEEL = (0.95, 0.73, 0.57), (0.30, 0.19, 0.12), (0.74, 0.77, 0.82)
_DARK, _GOLD, _GLASS = (0.09, 0.09, 0.11), (0.98, 0.80, 0.28), (0.20, 0.33, 0.44)


def _part(mesh: Array, at: Triple, size: Triple, color: Vec3 = _DARK, tint: float = 0.0) -> Array:
    return tagged(placed(mesh, at, size), -1 - tint, *color)


def _jointed(parts: list[Array], pivot: Triple, swing: float) -> Array:
    return placed(np.concatenate(parts), pivot, turn=rotation(pitch=swing))


def _armed(side: int) -> Array:
    """The right arm lifts a sword, and the left holds out a shield. Both keep close to the capsule."""
    ball, limb = sphere(10), cylinder(1.0, 8)
    sleeve = _part(limb, (0, -0.13, 0), (0.13, 0.28, 0.14), tint=0.7)
    if side > 0:
        disc = placed(cylinder(1.0, 14), turn=rotation(pitch=np.pi / 2))
        boards = [
            _part(disc, (0, 0, 0), (0.54, 0.66, 0.07), _GOLD),
            _part(disc, (0, 0, 0), (0.42, 0.54, 0.10), (0.95, 0.93, 0.85)),
            _part(ball, (0, 0, 0.04), (0.18, 0.18, 0.12), tint=1),
        ]
        shield = placed(np.concatenate(boards), (0.21, 0.22, 0.30), turn=rotation(0.75))
        return np.concatenate([_jointed([sleeve], (0.30, 0.32, 0), -1.0), shield])
    sword = [
        _part(ball, (0, 0, 0), (0.15, 0.15, 0.15), _SKIN),
        _part(box(), (0, 0.10, 0), (0.14, 0.06, 0.28), _GOLD),
        _part(box(0.45, 0.3), (0, 0.46, 0), (0.10, 0.68, 0.14), (0.96, 0.98, 1.0)),
    ]
    return np.concatenate([_jointed([sleeve], (-0.30, 0.32, 0), -0.9), _jointed(sword, (-0.34, 0.16, 0.22), 0.32)])


def _character(pose: int | None, *, attacking: bool = False) -> Array:
    """A helmeted guard in a tabard of the proxy colour. `pose` counts through one stride; None stands still."""
    ball, limb = sphere(10), cylinder(1.0, 8)
    phase = 2 * np.pi * (pose or 0) / POSES
    parts = [
        _part(ball, (0, 0.56, 0.02), (0.40, 0.42, 0.40), _SKIN),
        _part(ball, (0, 0.69, -0.03), (0.46, 0.32, 0.47), _STEEL),
        _part(limb, (0, 0.655, -0.01), (0.52, 0.04, 0.53), _STEEL),
        _part(ball, (0, 0.83, -0.05), (0.11, 0.15, 0.36), tint=1),
        _part(ball, (0, 0.53, -0.08), (0.41, 0.32, 0.30), _LEATHER),
        _part(cylinder(1.15, 10), (0, 0.17, 0), (0.43, 0.40, 0.32), tint=1),
        _part(ball, (0, 0.35, 0), (0.50, 0.16, 0.36), tint=1),
        _part(cylinder(0.8, 10), (0, -0.17, 0), (0.54, 0.26, 0.42), tint=0.85),
        _part(limb, (0, -0.03, 0), (0.47, 0.09, 0.37), _LEATHER),
        _part(box(), (0, -0.03, 0.18), (0.11, 0.10, 0.04), _GOLD),
        _part(ball, (0, 0.20, 0.17), (0.15, 0.17, 0.05), (0.95, 0.93, 0.85)),
        _part(box(0.85, 0.8), (0, 0.18, -0.23), (0.28, 0.30, 0.14), (0.52, 0.35, 0.19)),
    ]
    for side in (-1, 1):
        swing = 0.0 if pose is None else side * np.sin(phase)
        bend = 0.0 if pose is None else 0.7 * max(0.0, -side * np.cos(phase))
        boot = [
            _part(limb, (0, -0.14, 0), (0.17, 0.30, 0.18), _LEATHER),
            _part(ball, (0, -0.29, 0.05), (0.19, 0.14, 0.30), _LEATHER),
        ]
        leg = [_part(limb, (0, -0.17, 0), (0.18, 0.36, 0.19), (0.80, 0.75, 0.62)), _jointed(boot, (0, -0.33, 0), bend)]
        hand = [
            _part(limb, (0, -0.08, 0), (0.12, 0.18, 0.12), _LEATHER),
            _part(ball, (0, -0.21, 0), (0.14, 0.14, 0.14), _SKIN),
        ]
        arm = [_part(limb, (0, -0.13, 0), (0.13, 0.26, 0.14), tint=0.7), _jointed(hand, (0, -0.25, 0), -0.45)]
        parts += [
            _jointed(leg, (side * 0.125, -0.21, 0), 0.5 * swing),
            _armed(side) if attacking else _jointed(arm, (side * 0.30, 0.32, 0), -0.5 * swing),
            _part(ball, (side * 0.28, 0.33, 0), (0.21, 0.16, 0.23), _STEEL),
            _part(ball, (side * 0.08, 0.56, 0.20), (0.07, 0.09, 0.05)),
        ]
    return np.concatenate(parts)


def _vehicle() -> Array:
    parts = [
        _part(box(0.95, 0.96), (0, -0.17, 0), (1.7, 0.62, 3.7), tint=1),
        _part(box(0.84, 0.72), (0, 0.40, -0.3), (1.54, 0.54, 2.5), _GLASS),
        _part(box(), (0, 0.70, -0.3), (1.38, 0.09, 1.9), (0.95, 0.95, 0.92), tint=0.25),
        _part(box(0.86, 1), (0, 0.40, -0.3), (1.6, 0.54, 0.2), tint=1),
        _part(box(), (0, -0.14, 1.83), (0.8, 0.26, 0.06)),
    ]
    wheel = placed(cylinder(), turn=rotation(roll=np.pi / 2))
    for side in (-1, 1):
        parts += [
            _part(box(), (0, -0.42, side * 1.8), (1.76, 0.17, 0.2), _STEEL),
            _part(sphere(8), (side * 0.62, -0.08, 1.8), (0.3, 0.26, 0.16), (1.0, 0.97, 0.78)),
            _part(box(), (side * 0.62, -0.06, -1.82), (0.32, 0.16, 0.08), (0.75, 0.08, 0.06)),
        ]
        for axle in (-1.15, 1.15):
            parts.append(_part(wheel, (side * 0.75, -0.39, axle), (0.28, 0.72, 0.72)))
            parts.append(_part(wheel, (side * 0.76, -0.39, axle), (0.29, 0.36, 0.36), _STEEL))
    return np.concatenate(parts)


def _pickup() -> Array:
    gem = [_part(box(0, 0), (0, 0.16, 0), (0.48, 0.28, 0.48), (1, 1, 1), tint=0.85)]
    band = _part(box(), (0, 0, 0), (0.52, 0.07, 0.52), _GOLD)
    return np.concatenate([*gem, _jointed(gem, (0, 0, 0), np.pi), band])


def _crate() -> Array:
    parts = [
        _part(box(), (0, 0, 0), (0.94, 0.94, 0.94), (0.6, 0.42, 0.24)),
        _part(box(), (0, 0, 0), (0.96, 0.4, 0.96), tint=1),
    ]
    for side in (-0.46, 0.46):
        parts += [_part(box(), (0, side, 0), (1, 0.08, 1), _LEATHER)]
        parts += [_part(box(), (side, 0, other), (0.09, 0.99, 0.09), _STEEL) for other in (-0.46, 0.46)]
    return np.concatenate(parts)


@dataclass(frozen=True)
class Appearance:
    """A proxy's shape and a finished asset. Whichever is None follows the entity's kind."""

    shape: str | None = None
    asset: str | None = None
    still: bool = False
    attacking: bool = False


def proxy_key(entity: Entity, appearance: Appearance, boxy: bool) -> ModelKey:
    return "proxy", appearance.shape or ("box" if boxy else shape_of(entity.kind)), class_of(entity.kind)


def finished_key(entity: Entity, appearance: Appearance) -> ModelKey:
    asset = appearance.asset or next((name for name, kind in ASSETS.items() if kind == entity.kind), "crate")
    form = "attacking" if asset == "guard" and appearance.attacking else "finished"
    if asset != "guard" or appearance.still or not entity.travelled_m:
        return form, asset, None
    return form, asset, round(entity.travelled_m / STRIDE_M * POSES) % POSES


def model(key: ModelKey) -> Array:
    """A mesh in the unit cube, to be stretched to its entity's size."""
    form, name, variant = key
    if form == "proxy":
        return tagged(
            {"box": box, "capsule": capsule, "sphere": sphere, "cylinder": cylinder}[name](), variant or 0, 0, 0, 0
        )
    if name == "guard":
        mesh = _character(variant, attacking=form == "attacking")
    else:
        mesh = {"car": _vehicle, "gem": _pickup, "crate": _crate}[name]()
    return placed(mesh, size=1 / np.array(SIZES_M[ASSETS[name]]))
