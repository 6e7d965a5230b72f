"""Draws a level file in one of the sandbox's looks. The viewer finds its surfaces, and a stage shades them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from paintover.core.camera import lens_of, look_at, rescaled
from paintover.core.frame import Array, Camera, Class, Entity, Vec3
from paintover.core.surfaces import TILE_M, WEATHERING_TILES, Surface
from paintover.sandbox import gl
from paintover.sandbox.stage import Finished, Shot, Stage
from paintover.sandbox.viewer.viewer import Viewer

_SHADOW_PX, _SHADOW_HALF_M, _SHADOW_STEP_M, _SUN_DISTANCE_M = 1536, 64.0, 32.0, 500.0
_PERIOD_M = TILE_M * WEATHERING_TILES
# Slope chooses for the other classes.
_SURFACE_OF = np.zeros(256, np.uint8)
_SURFACE_OF[[Class.PROP, Class.VEGETATION, Class.WATER]] = Surface.WOOD, Surface.FOLIAGE, Surface.WATER


def _moved(pose: Array, by: Array) -> Array:
    moved = pose.copy()
    moved[:3, 3] += by
    return moved


class LookStage(Stage):
    """It works near the origin, a whole number of patterns away, since its positions are single precision."""

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._shadowed = viewer, tuple[object, ...]()
        shader = gl.program(self._gl, "screen.vert", "scenery.frag")
        gl.set_uniforms(shader, normal_depths=0, surfaces=1)
        corners = self._gl.buffer(np.array([-1, -1, 3, -1, -1, 3], np.float32))
        self._scenery = self._gl.vertex_array(shader, [(corners, "2f", "corner")])
        texture = self._gl.depth_texture((_SHADOW_PX, _SHADOW_PX))
        texture.compare_func, texture.filter = "<=", (self._gl.LINEAR, self._gl.LINEAR)
        self._shadows["finished"] = self._gl.framebuffer(depth_attachment=texture)

    def __exit__(self, *_: object) -> None:
        self._gl.__enter__()
        super().__exit__()

    def dressed(self, shot: Shot, look: str, sun_direction: Vec3, *, materials: bool = False) -> Finished:
        """The viewer's level, and the shot's entities."""
        pose, (width, height) = shot.camera.world_from_camera, shot.size
        normal_depths, classes = self._viewer.scenery(shot, samples=2)
        seen_m = normal_depths[::8, ::8, 3]
        focus = pose[:3, 3] + pose[:3, 2] * min(np.median(seen_m[seen_m > 0]) if seen_m.any() else 0, 200)
        centre = np.round(focus / _SHADOW_STEP_M) * _SHADOW_STEP_M
        origin = np.round(centre / _PERIOD_M) * _PERIOD_M
        self._cast_shadows(centre, origin, sun_direction)
        self._gl.__enter__()
        camera = replace(shot.camera, world_from_camera=_moved(pose, -origin))
        entities = [replace(e, world_from_entity=_moved(e.world_from_entity, -origin)) for e in shot.entities]
        self._found = self._target("scenery", (2 * width, 2 * height), [(4, "f4"), (1, "f1")]).textures
        self._found[0].write(normal_depths)
        self._found[1].write(_SURFACE_OF[classes])
        gl.set_uniforms(
            self._scenery.program,
            world_from_camera=camera.world_from_camera,
            lens=lens_of(rescaled(camera, 2, 2))[:4],
            orthographic=camera.orthographic,
        )
        return self.finished(replace(shot, camera=camera, entities=entities), [look], materials=materials)

    def _cast_shadows(self, centre: Array, origin: Array, sun_direction: Vec3) -> None:
        """The shadow map is the depth of a view from the sun."""
        if self._shadowed == (wanted := (self._viewer.scene, *centre.tolist(), *sun_direction)):
            return
        self._shadowed, self._sun = wanted, np.array(sun_direction)
        pose, focal = look_at(centre, centre - self._sun), _SHADOW_PX / 2 / _SHADOW_HALF_M
        scale = np.array([1, 1, 0.7, _SHADOW_HALF_M]) / _SHADOW_HALF_M
        self._shadow_from_world = np.diag(scale) @ np.linalg.inv(_moved(pose, -origin))
        far_off = _moved(pose, self._sun * _SUN_DISTANCE_M)
        camera = Camera(focal, focal, _SHADOW_PX / 2, _SHADOW_PX / 2, far_off, orthographic=True)
        depth_m = self._viewer.scenery(Shot(camera, (_SHADOW_PX, _SHADOW_PX)))[0][..., 3]
        depths = np.where(depth_m > 0, 0.5 + 0.5 * scale[2] * (depth_m - _SUN_DISTANCE_M), 1).clip(0, 1)
        self._gl.__enter__()
        self._shadows["finished"].depth_attachment.write(depths.astype(np.float32))

    def _draw(self, framebuffer: Any, name: str, clip: Array, items: Sequence[tuple[object, Entity | None]]) -> None:
        super()._draw(framebuffer, name, clip, [item for item in items if item[1] is not None])
        if name == "geometry":
            for unit, texture in enumerate(self._found):
                texture.use(unit)
            gl.set_uniforms(self._scenery.program, clip_from_world=clip)
            self._scenery.render()
