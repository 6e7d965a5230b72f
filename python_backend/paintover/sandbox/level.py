"""A level: proxy and finished geometry, and the routes that actors follow through it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from paintover.core.frame import Array, Class
from paintover.core.surfaces import Surface
from paintover.levels.reading import read_level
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


def load_gltf(path: Path) -> Level:
    """A glTF scene as an unlabelled level; its finished look is chosen by slope alone. Empty nodes are markers."""
    scene = read_level(path)
    markers = {name: pose[:3, 3] for name, pose in scene.markers.items()}
    placed = ((mesh.positions[mesh.triangles], world) for mesh in scene.meshes for world in mesh.world_from_mesh)
    corners = np.concatenate([local @ world[:3, :3].T + world[:3, 3] for local, world in placed])
    vertices = shapes.tagged(shapes.flat(corners), Class.UNLABELLED, 0, 0, 0).astype(np.float32)
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    return Level(
        path.stem, vertices, vertices, (low + high) / 2, float(np.linalg.norm(high - low)) / 2, markers=markers
    )
