import numpy as np
import pytest
from blockouts import boxes, placed
from level_files import sphere, world_triangles
from paintover.levels.collision import Collider
from paintover.levels.scene import Material, Mesh, Scene
from scipy.spatial.transform import Rotation


@pytest.mark.parametrize("origin", [(0, 0, 0), (5e5, 120, -4e6)])
def test_rays_agree_with_trying_every_triangle(origin):
    random = np.random.default_rng(3)
    positions, triangles = sphere(rings=4)
    transforms = np.array([placed(origin + random.uniform(-4, 4, 3)) for _ in range(12)])
    transforms[:, :3, :3] = Rotation.random(12, 2).as_matrix() * random.choice([-1, 0.5, 2], (12, 1, 3))
    meshes = [Mesh(np.float32(positions), triangles, Material(), half, [("",)] * 6) for half in np.split(transforms, 2)]
    starts, ways = origin + random.uniform(-4, 4, (200, 3)), Rotation.random(200, 5).apply((0, 0, 1))
    hits = Collider(Scene("", meshes)).cast(starts, ways)

    a, b, c = world_triangles(Scene("", meshes)).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    with np.errstate(all="ignore"):
        distances = ((a - starts[:, None]) * normals).sum(axis=2) / (ways @ normals.T)
        points = starts[:, None] + ways[:, None] * distances[..., None]
        sides = [(np.cross(q - p, points - p) * normals).sum(axis=2) > 0 for p, q in ((a, b), (b, c), (c, a))]
    distances[~(np.all(sides, axis=0) & (distances > 0))] = np.inf
    assert 50 < hits.found.sum() < 200
    np.testing.assert_allclose(hits.distance_m, distances.min(axis=1), atol=1e-5)
    flattened = (hits.mesh * 6 + hits.instance) * len(triangles) + hits.triangle
    assert np.array_equal(flattened[hits.found], distances.argmin(axis=1)[hits.found])


def test_a_door_can_be_picked_but_is_not_solid():
    collider = Collider(boxes([("Door", (0, 0, 2), (1, 2, 0.2)), ("Wall", (0, 0, 5), (1, 2, 0.2))]))
    assert collider.cast((0, 1, 0), (0, 0, 1)).distance_m == pytest.approx(1.9)
    assert collider.cast((0, 1, 0), (0, 0, 1), solid=True).distance_m == pytest.approx(4.9)
    assert not collider.cast((0, 1, 0), (0, 0, 1), 1.8).found


def test_copies_on_one_spot_are_all_found():
    collider = Collider(boxes([("", (0, 0, 0), (1, 1, 1))] * 300 + [("", (9, 0, 0), (1, 1, 1))]))
    assert collider.near(np.zeros(3), 2.0).shape == (3600, 3, 3)
