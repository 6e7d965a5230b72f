"""Low, wide, bevelled and wrapping flights are stairs all over, and what only looks like them is not."""

import numpy as np
import pytest
from blockouts import boxes, flight, one_mesh
from level_files import world_triangles
from paintover.levels.collision import collider_of
from paintover.levels.parts import label_scene

GROUND = ("Cube", (0, -0.2, 0), (40, 0.2, 40))
SQUARE = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
OCTAGON = np.array([(-1, -0.5), (-1, 0.5), (-0.5, 1), (0.5, 1), (1, 0.5), (1, -0.5), (0.5, -1), (-0.5, -1)])


def of_boxes(items):
    return world_triangles(boxes([GROUND, *items]))


def dais(rises, run, bevel=(0, 0), outline=SQUARE):
    """Steps all round a platform 6 m wide. A bevel cuts a width and a height off each edge."""
    radius, height, profile = 3.0 + run * (len(rises) - 1), 0, []
    for rise in rises:
        profile += [(radius, height), (radius, height + rise - bevel[1]), (radius - bevel[0], height + rise)]
        radius, height = radius - run, height + rise
    rings = np.array([np.insert(outline * r, 1, y, axis=1) for r, y in [*profile, (0.0, height)]])
    a, b, c, d = rings[:-1], np.roll(rings[:-1], -1, axis=1), np.roll(rings[1:], -1, axis=1), rings[1:]
    faces = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return np.concatenate([of_boxes([]), faces])


def cracked(corners):
    """Cut into pieces that share no edges, as T-junctions leave a face."""
    for _ in range(2):
        a, b, c = corners.transpose(1, 0, 2)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        corners = np.stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca], axis=1).reshape(-1, 3, 3)
    spokes = corners.mean(axis=1, keepdims=True) - corners
    return corners - 0.004 * spokes / (np.linalg.norm(spokes, axis=2, keepdims=True) + 1e-9)


def seen(corners):
    """Many points as seen from above, at a slant, and whether each is of stairs."""
    scene, random = one_mesh(corners), np.random.default_rng(0)
    origins = random.uniform((-9, 3, -9), (9, 3, 9), (6000, 3))
    ways = random.uniform((-1, -1, -1), (1, -1, 1), (6000, 3))
    hits, labels = collider_of(scene).cast(origins, ways), label_scene(scene)
    names = np.array(labels.part_names)[labels.meshes[0].part_at(0, hits.triangle[hits.found])]
    return origins[hits.found] + ways[hits.found] * hits.distance_m[hits.found, None], names == "Level (stairs)"


FLIGHTS = {
    "wrapping": lambda: dais([0.1] * 3, 0.4),
    "deep treads": lambda: dais([0.125] * 3, 2.0),
    "uneven": lambda: dais([0.2, 0.125, 0.2, 0.125], 0.5),
    "bevelled": lambda: dais([0.15] * 4, 0.5, (0.05, 0.05)),
    "sloping risers": lambda: dais([0.125] * 5, 0.75, (0.25, 0.125)),
    "cut corners": lambda: dais([0.2] * 3, 0.5, (0.06, 0.03), OCTAGON),
    "in pieces": lambda: cracked(dais([0.125] * 3, 0.5, (0.04, 0.04))),
}


@pytest.mark.parametrize("name", FLIGHTS)
def test_a_low_flight_is_stairs_between_two_floors(name):
    points, stairs = seen(FLIGHTS[name]())
    between = (points[:, 1] > 1e-6) & (points[:, 1] < points[:, 1].max() - 1e-6)
    assert stairs[between].mean() > 0.98
    assert not stairs[~between].any()


NOT_FLIGHTS = {
    "two steps": lambda: dais([0.15] * 2, 0.4, (0.05, 0.05)),
    "terraces": lambda: dais([0.15] * 3, 2.6),
    "moulding": lambda: dais([0.12] * 4, 0.1, (0.04, 0.04)),
    "ramp": lambda: dais([0.15] * 4, 0.5, (0.5, 0.15)),
    "railing": lambda: of_boxes(flight(0.15, 0.6, width=0.3)),
    "kerbs": lambda: of_boxes([("", (0, 0, z), (12, 0.15, 0.4)) for z in range(5)]),
    "a kerb before two doorsteps": lambda: of_boxes(
        [("", (0, 0, z), (12, y, 8 - 2 * z)) for z, y in ((0, 0.15), (0.7, 0.3), (0.85, 0.45))]
    ),
}


@pytest.mark.parametrize("name", NOT_FLIGHTS)
def test_what_is_not_a_flight(name):
    assert not seen(NOT_FLIGHTS[name]())[1].any()


def test_a_ledge_that_starts_at_a_top_step_is_not_stairs():
    steps = [("", (0, 0, 0.4 * n), (2, 0.2 * (n + 1), 0.4)) for n in range(4)]
    points, stairs = seen(of_boxes([*steps, ("", (0, 0, 1.6), (17, 1.0, 0.4))]))
    assert stairs[(np.abs(points[:, 0]) < 0.9) & (points[:, 1] > 0.1) & (points[:, 1] < 0.9)].any()
    assert not stairs[np.abs(points[:, 0]) > 4].any()
