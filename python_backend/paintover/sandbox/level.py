"""A level: proxy and finished geometry, and the routes that actors follow through it."""

from dataclasses import dataclass, field

import numpy as np

from paintover.core.frame import Array, Class
from paintover.core.surfaces import Surface
from paintover.sandbox import shapes
from paintover.sandbox.shapes import Triple

_SURFACE_OF = {
    Class.GROUND: Surface.GROUND,
    Class.ROAD: Surface.PAVING,
    Class.WALL: Surface.WALL,
    Class.ROOF: Surface.ROOF,
    Class.PROP: Surface.WOOD,
    Class.VEGETATION: Surface.FOLIAGE,
    Class.WATER: Surface.WATER,
    Class.EFFECT: Surface.GLOW,
}


@dataclass(frozen=True, eq=False)
class Level:
    """Vertices have ten columns: position, normal, a class (proxy) or surface (finished), and three spare.

    A route is a closed line of points on the floor. Shadows are cast within `radius_m` of `centre`.
    """

    name: str
    proxy: Array
    finished: Array
    centre: Array
    radius_m: float
    footpaths: list[Array] = field(default_factory=list)
    roads: list[Array] = field(default_factory=list)
    markers: dict[str, Array] = field(default_factory=dict)


class Builder:
    """Collects a level's pieces. `origin` and `turn` place whatever is added next."""

    def __init__(self) -> None:
        self.origin: Triple = (0, 0, 0)
        self.turn = np.eye(3)
        self._proxy: list[Array] = []
        self._finished: list[Array] = []

    def add(self, mesh: Array, label: Class, *, surface: Surface | None = None, finished: Array | None = None) -> None:
        """Add a piece to both looks; `finished` is its more detailed form, if it has one."""
        material = _SURFACE_OF[label] if surface is None else surface
        self._proxy.append(self._put(mesh, label))
        self._finished.append(self._put(mesh if finished is None else finished, material))

    def box(self, at: Triple, size: Triple, label: Class, surface: Surface | None = None) -> None:
        """Add a box whose bottom face is centred on `at`."""
        self.add(shapes.placed(shapes.box(), (at[0], at[1] + size[1] / 2, at[2]), size), label, surface=surface)

    def _put(self, mesh: Array, tag: int) -> Array:
        return shapes.tagged(shapes.placed(mesh, self.origin, turn=self.turn), tag, 0, 0, 0)

    def build(self, name: str, radius_m: float, footpaths: list[Array], roads: list[Array]) -> Level:
        proxy, finished = (np.concatenate(parts).astype(np.float32) for parts in (self._proxy, self._finished))
        return Level(name, proxy, finished, np.zeros(3), radius_m, footpaths, roads)
