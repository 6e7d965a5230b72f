"""Small levels of boxes, made in memory."""

import numpy as np
from level_files import BOX, BOX_TRIANGLES, world_triangles
from paintover.levels.scene import Material, Mesh, Scene


def placed(at, size=(1, 1, 1)):
    matrix = np.diag([*size, 1.0])
    matrix[:3, 3] = at
    return matrix


def boxes(items, material="", **scene):
    """Each item is a name, the middle of a box's bottom and its size. They are instances of one mesh."""
    transforms = np.array([placed(at, size) for _, at, size in items])
    nodes = [name if isinstance(name, tuple) else (name,) for name, _, _ in items]
    return Scene("boxes", [Mesh(BOX, BOX_TRIANGLES, Material(material), transforms, nodes)], **scene)


def one_mesh(corners, name="Level", material="", at=(0, 0, 0)):
    positions = np.float32(corners).reshape(-1, 3)
    triangles = np.arange(len(positions)).reshape(-1, 3)
    return Scene(name, [Mesh(positions, triangles, Material(material), placed(at)[None], [(name,)])])


def flight(rise=0.25, run=0.3, steps=6, x=0.0, z=2.0, width=1.5):
    """It climbs along +Z."""
    return [("Cube", (x, 0, z + run * (i + 0.5)), (width, rise * (i + 1), run)) for i in range(steps)]


# Two rooms under one roof, 4 m high, with a doorway of 0.8 m in the wall at z = 0. Stairs lead to a gallery.
HOUSE = [
    ("Cube", (0, -0.2, 0), (12, 0.2, 16)),
    ("Cube", (0, 4, 0), (12, 0.2, 16)),
    *(("Cube", (x, 0, 0), (0.2, 4, 16)) for x in (-6, 6)),
    *(("Cube", (0, 0, z), (12, 4, 0.2)) for z in (-8, 8)),
    *(("Cube", (x, 0, 0), (5.6, 4, 0.2)) for x in (-3.2, 3.2)),
    ("Cube", (0, 2, 0), (0.8, 2, 0.2)),
    *flight(),
    ("Cube", (0, 0, 5.9), (12, 1.5, 4.2)),
]


def house_corners(extra=()):
    return world_triangles(boxes([*HOUSE, *extra]))
