"""Draws a frame's geometry as a grey blockout. Nothing of the finished picture or its normal maps shows in it."""

from dataclasses import replace

import numpy as np

from paintover.clips.depth_geometry import surface_of
from paintover.core.camera import to_world
from paintover.core.frame import Array, Class, Frame
from paintover.levels.names import FIGURE_CLASSES, meaning_of

SUN = (0.36, 0.8, 0.48)
_GREYS = np.array([0.72, 0.85, 0.56, 0.64, 0.80, 0.70, 0.62, 0.66, 0.52, 0.7, 0.7, 0.7, 0.9])
_AMBIENT, _GRID, _LINE_M = 0.36, 0.12, 0.015


def named_class(name: str) -> Class:
    """Passes have no entities, so a character in them is scenery."""
    label = meaning.label if (meaning := meaning_of(name)) and not meaning.weak else Class.UNLABELLED
    return Class.PROP if label in FIGURE_CLASSES else label


def _classes(frame: Frame, up: Array, sky: Array) -> Array:
    classes = np.select([up > 0.7, up < -0.7], [Class.GROUND, Class.ROOF], Class.WALL)
    if frame.parts is not None:
        named = np.array(list(map(named_class, frame.part_names)))[frame.parts]
        classes = np.where(named != Class.UNLABELLED, named, classes)
    return np.where(sky, Class.SKY, classes).astype(np.uint8)


def _grid(places: Array, normals: Array, blur_m: Array) -> Array:
    """How much of each pixel a line of the metre grid covers, on the two axes that its surface lies along."""
    distances = np.abs((places + 0.513) % 1 - 0.5)
    np.put_along_axis(distances, np.abs(normals).argmax(axis=2)[..., None], 1, axis=2)
    return np.asarray((1 - distances.min(axis=2) / (_LINE_M + blur_m)).clip(0, 1) * (1 - blur_m / 0.3).clip(0, 1))


def as_blockout(frame: Frame) -> Frame:
    """With classes, by the names of its parts or else by slope, and the sun that shades it. It casts no shadows."""
    camera, depth_m = frame.camera, frame.depth_m
    assert camera is not None and depth_m is not None
    points, facing = surface_of(camera, depth_m)
    points, sky, normals = np.nan_to_num(points), np.isinf(depth_m), facing @ camera.world_from_camera[:3, :3].T
    classes = _classes(frame, normals[..., 1], sky)
    if camera.orthographic:
        blur_m = 1 / camera.fx / np.sqrt(np.abs(facing[..., 2]).clip(0.02))
    else:
        slant = np.abs(np.sum(facing * points, axis=2)) / np.linalg.norm(points, axis=2).clip(1e-6)
        blur_m = points[..., 2] / camera.fx / np.sqrt(slant.clip(0.02))
    light = _AMBIENT * (0.85 + 0.15 * normals[..., 1]) + (1.1 - _AMBIENT) * (normals @ SUN).clip(0)
    shade = light ** (1 / 2.2) * (1 - _GRID * _grid(to_world(camera, points), normals, blur_m))
    grey = (255 * _GREYS[classes] * np.where(sky, 1, shade)).round().clip(0, 255).astype(np.uint8)
    return replace(frame, color=grey[..., None].repeat(3, axis=2), classes=classes, sun_direction=SUN)
