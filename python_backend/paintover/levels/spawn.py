"""Where a visit to a level begins."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from paintover.core.frame import Array
from paintover.levels import body
from paintover.levels.collision import UP, Collider, collider_of
from paintover.levels.names import words_of
from paintover.levels.scene import Scene
from paintover.levels.standing import (
    compass,
    floor_near,
    floor_under,
    headings,
    is_buried,
    pose_of,
    view_quality,
    yaw_of,
)

_START_WORDS = {"start", "spawn", "spawnpoint", "playerstart", "playerspawn", "deathmatch"}
_OTHERS_WORDS = {"enemy", "enemies", "npc", "ai", "bot", "monster", "item", "weapon", "loot", "pickup", "vehicle"}
_COLUMNS = 400
_LAYERS = 12
_YAWS = 32


def _start_markers(scene: Scene) -> list[Array]:
    """Those that name the player come first, and start-2 before start-10."""
    ranked = []
    for name in scene.markers:
        words = set(words_of(name))
        if name not in scene.cameras and not words & _OTHERS_WORDS and (words & _START_WORDS or words == {"player"}):
            numbers = [int(digits) for digits in re.findall("[0-9]{1,9}", name)]
            ranked.append(("player" not in name.lower(), "start" not in name.lower(), numbers, name))
    return [scene.markers[rank[-1]] for rank in sorted(ranked)]


def _best_yaw(collider: Collider, feet: Array) -> float:
    return float(compass(_YAWS)[view_quality(collider, feet + UP * body.EYE_M, _YAWS).argmax()])


def _at_marker(collider: Collider, marker: Array) -> Array | None:
    point, facing = marker[:3, 3], marker[:3, 2] / np.linalg.norm(marker[:3, 2])
    feet = floor_under(collider, point + UP * 0.3)
    if feet is None and (feet := floor_near(collider, point)) is None:
        return None
    eye, yaw = feet + UP * body.EYE_M, float(np.arctan2(facing[0], facing[2]))
    quality = view_quality(collider, eye, _YAWS)
    # A marker that was never turned says little about where to look.
    unturned = facing[2] > 0.9999 and quality[0] < 0.75 * quality.max()
    if unturned or abs(facing[1]) > 0.9 or collider.cast(eye, headings(yaw), 1.0, solid=True).found:
        yaw = _best_yaw(collider, feet)
    return pose_of(eye, yaw)


def _camera_poses(scene: Scene, collider: Collider) -> Iterator[Array]:
    """Of the perspective cameras that see something. An editor's default camera is often left inside a wall."""
    fan = np.array([(x, y, 1.0) for x in (-0.4, 0, 0.4) for y in (-0.25, 0, 0.25)])
    for camera in scene.cameras.values():
        pose = camera.pose_at(0.0)
        distances = collider.cast(pose[:3, 3], fan @ pose[:3, :3].T).distance_m
        sees = (np.isfinite(distances) & (distances > 1)).any()
        if camera.fov_y and sees and not is_buried(collider, pose[:3, 3] - UP * body.STEP_M):
            yield pose


def _detail_points(scene: Scene, random: np.random.Generator) -> Array:
    """Points on random triangles, so a vast plane of two triangles draws few. Dense meshes count for less."""
    weights = np.array([len(mesh.world_from_mesh) * len(mesh.triangles) ** 0.5 for mesh in scene.meshes])
    points = []
    for index in random.choice(len(weights), _COLUMNS, p=weights / weights.sum()):
        mesh = scene.meshes[index]
        transform = mesh.world_from_mesh[random.integers(len(mesh.world_from_mesh))]
        own = random.dirichlet((1, 1, 1)) @ mesh.positions[mesh.triangles[random.integers(len(mesh.triangles))]]
        points.append(transform[:3, :3] @ own + transform[:3, 3])
    return np.array(points)


def _floors(scene: Scene, collider: Collider) -> Array:
    """Places to stand, best first: among walls, with room around them, and not on top of the level."""
    random = np.random.default_rng(0)
    details = _detail_points(scene, random)
    centre = np.median(details, axis=0)
    spread = np.median(np.linalg.norm(details - centre, axis=1)) + 1
    tops = details + random.normal(size=details.shape) * min(3.0, spread / 3)
    tops[::2] += (centre - tops[::2]) * random.random((len(tops[::2]), 1))
    tops[:, 1] = scene.bounds[1, 1] + 1
    layers, usable, unlikely = [], [], []
    for layer in range(_LAYERS):
        hits = collider.cast(tops, -UP, solid=True)
        drop = np.where(hits.found, hits.distance_m, 0)
        layers.append(tops - UP * drop[:, None])
        level = np.abs(collider.normals(hits)[:, 1]) >= body.LEVEL_ENOUGH
        usable.append(level & ((drop > body.HEIGHT_M) | (layer == 0)))
        unlikely.append(np.isin(collider.kinds(hits), ("roof", "ceiling", "water", "lava", "crate", "vegetation")))
        tops = layers[-1] - UP * 0.01
    kept, prior = np.array(usable), np.where(unlikely, 0.02, 1.0)
    prior[0] *= np.where(kept[1:].any(axis=0), 0.2, 1.0)
    places, ways = np.array(layers)[kept], headings(compass(16))
    hits = collider.cast((places + UP * body.EYE_M)[:, None], ways, 80.0)
    backs = (np.einsum("prk,rk->pr", collider.normals(hits), ways) > 0).mean(axis=1)
    scores = (
        prior[kept]
        * (0.05 + hits.found.mean(axis=1)) ** 2
        * (1.1 - backs)
        * np.minimum(hits.distance_m.min(axis=1), 1.5)
        * np.sqrt(np.minimum(hits.distance_m, 15).mean(axis=1))
        * view_quality(collider, places + UP * body.EYE_M, 16).max(axis=1) ** 2
        / (1 + np.linalg.norm(places - centre, axis=1) / (4 * spread))
    )
    return np.asarray(places[np.argsort(-scores, kind="stable")])


def _overview(scene: Scene) -> Array:
    low, high = scene.bounds
    away = pose_of(np.zeros(3), np.pi, -0.4)[:3, 2] * max(float(np.linalg.norm(high - low)), 1.0)
    return pose_of((low + high) / 2 - away, np.pi, -0.4)


def _marker_poses(scene: Scene, collider: Collider) -> Iterator[Array]:
    return (pose for marker in _start_markers(scene) if (pose := _at_marker(collider, marker)) is not None)


def _floor_poses(scene: Scene, collider: Collider) -> Iterator[Array]:
    for place in _floors(scene, collider):
        if (feet := floor_under(collider, place + UP * 0.1)) is not None:
            yield pose_of(feet + UP * body.EYE_M, _best_yaw(collider, feet))


def marker_pose(scene: Scene, name: str) -> Array:
    """The view of someone who stands at a marker, or from the marker itself if no floor is near."""
    marker = scene.markers[name]
    pose = _at_marker(collider_of(scene), marker)
    return pose_of(marker[:3, 3], float(np.arctan2(marker[0, 2], marker[2, 2]))) if pose is None else pose


def standing_starts(scene: Scene) -> Iterator[Array]:
    """Views of someone standing, best first: at a few markers, under a low camera, and on the best floor."""
    collider = collider_of(scene)
    yield from islice(_marker_poses(scene, collider), 4)
    for pose in _camera_poses(scene, collider):
        if (feet := floor_under(collider, pose[:3, 3], 2 * body.EYE_M)) is not None:
            yield pose_of(feet + UP * body.EYE_M, yaw_of(pose))
            break
    yield from islice(_floor_poses(scene, collider), 1)


def start_pose(scene: Scene) -> Array:
    """The first `world_from_camera`: at a start marker, else at a camera, else on a floor with a long view.

    A camera may be in the air. A level that has no floor is seen from outside.
    """
    collider = collider_of(scene)
    poses = chain(_marker_poses(scene, collider), _camera_poses(scene, collider), _floor_poses(scene, collider))
    return next(poses, _overview(scene))
