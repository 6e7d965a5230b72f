"""Draws the pictures that the estimator learns from, each with its true buffers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from paintover.core.camera import look_at, rescaled, unproject_image
from paintover.core.files import replacing
from paintover.core.frame import PROXY_COLORS, Array, Camera, Class, Frame
from paintover.core.proxies import class_of
from paintover.levels.body import EYE_M
from paintover.levels.reading import read_level
from paintover.renderers.inverse.network import SIZE
from paintover.renderers.inverse.planes import FLOORS, LABELS, ROCK, STEP
from paintover.sandbox.atmosphere import Atmosphere
from paintover.sandbox.generate import rooms, town, yard
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.simulation import Simulation, perspective
from paintover.sandbox.stage import Shot, Stage
from paintover.sandbox.themes import THEMES
from paintover.sandbox.viewer.viewer import OWN_LOOK, Viewer

from tools.recipes import viewpoints
from tools.recipes.blockout_looks import dark_look, random_look
from tools.recipes.inverse_levels import level_shots, standing_places

FARTHEST_M = 400.0
_HALF = (SIZE[1] // 2, SIZE[0] // 2)
VIEW = np.dtype([
    ("color", "u1", (*SIZE[::-1], 3)), ("labels", "u1", SIZE[::-1]), ("log_depth", "f2", _HALF),
    ("normals", "f2", (*_HALF, 3)), ("albedo", "u1", (*_HALF, 3)), ("finish", "f2", (*_HALF, 2)), ("camera", "f4", 3),
])  # fmt: skip

_PLACE_M = 36.0
_DRAWN = (SIZE[0] * 3 // 2, SIZE[1] * 3 // 2)
_LEVELS = (town, yard, rooms, town, yard, rooms, town, yard, rooms, town)
_FIRST_SEED = viewpoints.FIRST_TRAINING_SEED + 21_000
_CLASS_OF_SURFACE = np.array(
    [Class.UNLABELLED, Class.SKY, Class.GROUND, Class.ROAD, Class.WALL, Class.ROOF, Class.PROP, Class.VEGETATION,
     Class.WATER, Class.ROAD, Class.GROUND, Class.EFFECT], np.uint8,
)  # fmt: skip
_PAVING, _RAISED_M, _UNEVEN_M, _MATT = 3, 0.1, 0.6, 0.85


def positions_of(frame: Frame) -> Array:
    """Each pixel's place in the world."""
    assert frame.camera is not None and frame.depth_m is not None
    local = unproject_image(frame.camera, np.minimum(frame.depth_m, 1e4))
    return np.asarray(cv2.transform(local.astype(np.float32), frame.camera.world_from_camera[:3]))


def _in_camera_space(normals: Array, camera: Camera) -> Array:
    return np.asarray(cv2.transform(normals, camera.world_from_camera[:3, :3].T))


def true_blockout(stage: Stage | Viewer, shot: Shot, look: BlockoutLook) -> Frame:
    """A blockout with all its buffers. Its albedo is its own flat colours, and it is matt."""
    frame = stage.blockout(shot, look)
    assert frame.classes is not None and frame.instances is not None
    albedo = look.albedo.astype(np.float32)[frame.classes]
    if isinstance(stage, Stage):
        albedo[(frame.classes == Class.GROUND) & (positions_of(frame)[..., 1] > 0.03)] = look.steep
    tints = np.zeros((1 + max((e.id for e in shot.entities), default=0), 3))
    for entity in shot.entities:
        tints[entity.id] = PROXY_COLORS[entity.color]
    proxies = frame.instances > 0
    albedo[proxies] = (tints + look.proxy_wash * (1 - tints))[frame.instances[proxies]] * look.proxy_gain
    flat = np.ones(frame.classes.shape, np.float32)
    normals = _in_camera_space(stage.blockout_normals(shot.size), shot.camera)
    return replace(
        frame, normals=normals, albedo=cv2.convertScaleAbs(albedo, alpha=255), metallic=0 * flat, roughness=_MATT * flat
    )


def true_finished(stage: Stage, shot: Shot, theme: str) -> Frame:
    """A finished picture with all its buffers."""
    finished = stage.finished(shot, [theme], materials=True)
    buffers: dict[str, Any] = finished.materials | {
        "normals": _in_camera_space(finished.materials["normals"], shot.camera)
    }
    frame = replace(Frame(shot.index, shot.time_s, finished.colors[theme], camera=shot.camera), **buffers)
    classes = _CLASS_OF_SURFACE[finished.surfaces]
    classes[(finished.surfaces == _PAVING) & (positions_of(frame)[..., 1] > _RAISED_M)] = Class.WALL
    for entity in shot.entities:
        classes[finished.instances == entity.id] = class_of(entity.kind)
    return replace(frame, classes=classes, instances=finished.instances)


def true_textured(viewer: Viewer, shot: Shot) -> Frame:
    """A level file in its own materials, with all its buffers."""
    finished = viewer.finished(shot, materials=True)
    buffers: dict[str, Any] = finished.materials | {
        "normals": _in_camera_space(finished.materials["normals"], shot.camera)
    }
    classes = np.where(np.isinf(buffers["depth_m"]), np.uint8(Class.SKY), viewer.scenery(shot)[1])
    classes[finished.instances > 0] = Class.CHARACTER
    frame = Frame(shot.index, shot.time_s, finished.colors[OWN_LOOK], None, classes, finished.instances, shot.camera)
    return replace(frame, **buffers)


def _main_floor_m(frame: Frame) -> float:
    """The height of the floor that fills most of the view. One picture cannot tell which one the player is on."""
    assert frame.camera is not None and frame.classes is not None
    heights, eye_m = positions_of(frame)[..., 1], frame.camera.world_from_camera[1, 3]
    heights = heights[np.isin(frame.classes, FLOORS) & (heights < eye_m - 0.5)]
    return float(np.median(heights) if len(heights) else eye_m - EYE_M)


def _labels_of(frame: Frame, floor_m: float, tolerance_m: float) -> Array:
    assert frame.classes is not None
    labels, raised = frame.classes.copy(), np.abs(positions_of(frame)[..., 1] - floor_m) > tolerance_m
    labels[raised & (frame.classes == Class.GROUND)] = ROCK
    labels[raised & (frame.classes == Class.ROAD)] = STEP
    return labels


def _with_zones(frame: Frame, floor_m: float, rng: Generator) -> Frame:
    """Prototypes mark triggers and goals with translucent coloured boxes, which tint whatever is in or behind them."""
    assert frame.albedo is not None and frame.camera is not None
    positions, color, albedo = positions_of(frame), frame.color.astype(np.float32), frame.albedo.astype(np.float32)
    eye = frame.camera.world_from_camera[:3, 3].astype(np.float32)
    per_metre = 1 / (positions - eye + np.float32(1e-6))
    for _ in range(rng.integers(1, 4)):
        x, _, z = positions[rng.integers(frame.size[1] // 3, frame.size[1]), rng.integers(frame.size[0])]
        reach = np.array((rng.uniform(1, 6), rng.choice((0.1, 1, 3)), rng.uniform(1, 6)))
        low, high = (per_metre * ((x, floor_m, z) + side * reach - eye).astype(np.float32) for side in (-1, 1))
        enter, leave = np.minimum(low, high).max(axis=2), np.maximum(low, high).min(axis=2)
        behind = (enter > 0) & (enter < np.minimum(leave, 1))
        tint, share = rng.uniform(20, 255, 3), rng.uniform(0.15, 0.5)
        for image in (color, albedo):
            image[behind] += share * (tint - image[behind])
    return replace(frame, color=color.astype(np.uint8), albedo=albedo.astype(np.uint8))


def _retinted(frame: Frame, rng: Generator) -> Frame:
    """There are few themes, so each class's colour is changed, lest the colour alone should name it."""
    assert frame.albedo is not None
    tints = np.exp(rng.normal(0, rng.choice((0.05, 0.25)), (LABELS, 3))).astype(np.float32)[frame.classes]
    return replace(
        frame, color=cv2.convertScaleAbs(frame.color * tints), albedo=cv2.convertScaleAbs(frame.albedo * tints)
    )


def _any_look(rng: Generator, dark_share: float) -> BlockoutLook:
    look = dark_look(rng) if rng.random() < dark_share else random_look(rng)
    if rng.random() < 0.25:  # One material on everything.
        grey = float(rng.uniform(0.25, 0.8))
        look = replace(look, albedo=np.full_like(look.albedo, grey), steep=(grey, grey, grey))
    return replace(look, grid=look.grid * rng.choice((0.3, 1)))


def _larger(shot: Shot) -> Shot:
    """A blockout has one sample a pixel, so it is drawn larger and shrunk."""
    return replace(shot, camera=rescaled(shot.camera, 1.5, 1.5), size=_DRAWN)


def open_shots(stage: Stage, simulation: Simulation, rng: Generator, size: tuple[int, int] = SIZE) -> Iterator[Shot]:
    """Views from outside every solid."""
    indoors = simulation.level.name.startswith("rooms")
    while True:
        time_s = rng.uniform(0, 300)
        camera = viewpoints.random_camera(simulation, time_s, size, rng)
        if indoors and rng.random() < 0.7:
            focus = simulation.actors[0].at(time_s).world_from_entity[:3, 3] + rng.normal(0, 0.6, 3)
            if rng.random() < 0.5:
                away = rng.uniform(4, 14) * viewpoints.direction(rng.integers(4) * np.pi / 2, rng.uniform(0.6, 1.56))
            else:
                away = rng.uniform(2.5, 6) * viewpoints.direction(rng.uniform(0, 2 * np.pi), rng.uniform(0.1, 0.9))
            camera = perspective(size, rng.uniform(60, 110), look_at(focus + away, focus))
        if camera.orthographic or camera.world_from_camera[1, 3] < 0.4:
            continue
        glance = stage.blockout(
            Shot(rescaled(camera, 32 / size[0], 18 / size[1]), (32, 18)), BlockoutLook(shadows=False)
        )
        facing = (stage.blockout_normals((32, 18)) * (positions_of(glance) - camera.world_from_camera[:3, 3])).sum(
            axis=2
        )
        assert glance.depth_m is not None
        if (facing > 0).mean() < 0.03 and (glance.depth_m > 2.5).mean() > 0.6:
            yield Shot(camera, size, simulation.entities(time_s), time_s=time_s)


def _record(frame: Frame, floor_m: float = 0.0, tolerance_m: float = _RAISED_M) -> tuple[Array, ...]:
    """A row of VIEW."""
    assert frame.depth_m is not None and frame.camera is not None and frame.metallic is not None
    assert frame.normals is not None and frame.albedo is not None and frame.roughness is not None

    def halved(image: Array) -> Array:
        return np.asarray(cv2.resize(image, _HALF[::-1], interpolation=cv2.INTER_AREA))

    pose = frame.camera.world_from_camera
    return (
        cv2.resize(frame.color, SIZE, interpolation=cv2.INTER_AREA),
        cv2.resize(_labels_of(frame, floor_m, tolerance_m), SIZE, interpolation=cv2.INTER_NEAREST_EXACT),
        halved(np.log(frame.depth_m.clip(0.1, FARTHEST_M))),
        halved(frame.normals),
        halved(frame.albedo),
        halved(np.dstack([frame.metallic, frame.roughness])),
        np.array([np.arcsin(-pose[1, 2]), np.log(frame.camera.fy / frame.size[1]), np.log(pose[1, 3] - floor_m)]),
    )


def draw_sandbox(number: int, path: Path, views: int) -> None:
    """Write views of one generated level: blockouts in every look, and finished pictures in every theme and weather."""
    rng, make = np.random.default_rng([number, 29]), _LEVELS[number % len(_LEVELS)]
    simulation = Simulation(make(_FIRST_SEED + number), number, walkers_per_route=int(rng.integers(1, 5)))
    rows = np.zeros(views, VIEW)
    with Stage() as stage:
        stage.load(simulation.level, viewpoints.random_sun(rng))
        for i, shot in zip(range(views), open_shots(stage, simulation, rng), strict=False):
            if i % 15 == 14:
                stage.light(viewpoints.any_sun(rng))
            if rng.random() < (0.5 if make is town else 0.1):
                weather = str(
                    rng.choice(("clear", "overcast", "fog", "rain", "snow"), p=(0.65, 0.08, 0.07, 0.12, 0.08))
                )
                shot = replace(shot, atmosphere=Atmosphere(rng.uniform(5, 21) if rng.random() < 0.3 else None, weather))
                frame = _retinted(true_finished(stage, shot, str(rng.choice(list(THEMES)))), rng)
            else:
                frame = true_blockout(stage, _larger(shot), _any_look(rng, 0.55 if make is rooms else 0.3))
                frame = _with_zones(frame, 0, rng) if rng.random() < (0.4 if make is rooms else 0.12) else frame
                if make is rooms:  # Nobody takes a corridor's grey floor for a lawn.
                    assert frame.classes is not None
                    frame.classes[frame.classes == Class.GROUND] = Class.ROAD
            rows[i] = _record(frame)
    with replacing(path) as partial:
        np.save(partial, rows)


def _by_place(shots: Iterator[Shot], count: int) -> list[Shot]:
    """Neighbours come together, since drawing shadow maps for a new place costs more than the view does."""
    return sorted(islice(shots, count), key=lambda s: (s.camera.world_from_camera[:3, 3] / _PLACE_M).round().tolist())


def draw_level(level: Path, number: int, path: Path, views: int) -> None:
    """Write views of a level file: first under its lamps, finished or not, and then as a blockout with a sun alone."""
    rng, scene, rows = np.random.default_rng([number, 37]), read_level(level), []
    shots = level_shots(scene, standing_places(scene), rng, SIZE)
    with Viewer() as viewer:
        viewer.load(scene)
        for i, shot in enumerate(_by_place(shots, views * 2 // 5)):
            frame = true_blockout(viewer, _larger(shot), _any_look(rng, 0.2)) if i % 2 else true_textured(viewer, shot)
            rows.append(_record(frame if i % 2 else _retinted(frame, rng), _main_floor_m(frame), _UNEVEN_M))
        viewer.load(replace(scene, lights=()), labels=viewer.labels)
        for shot in _by_place(shots, views - len(rows)):
            viewer.light(viewpoints.any_sun(rng))
            frame = true_blockout(viewer, _larger(shot), replace(_any_look(rng, 0.55), shadows=False))
            floor_m = _main_floor_m(frame)
            rows.append(_record(_with_zones(frame, floor_m, rng) if rng.random() < 0.2 else frame, floor_m, _UNEVEN_M))
    with replacing(path) as partial:
        np.save(partial, np.array(rows, VIEW))
