"""Lights the surfaces of one view."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paintover.core.camera import lens_of, to_world
from paintover.core.frame import Array, Camera
from paintover.levels.scene import Light
from paintover.sandbox import gl
from paintover.sandbox.viewer.lamps import DepthTiles, Lamps
from paintover.sandbox.viewer.materials import MaterialTextures
from paintover.sandbox.viewer.meshes import GpuMesh, LevelMeshes, Resources
from paintover.sandbox.viewer.programs import UNITS, Programs
from paintover.sandbox.viewer.shadows import NO_BORDER, DaylightShadows

_CLOSE_M = 30.0


def _focus(camera: Camera, tiles: DepthTiles) -> Array:
    """Where shadows are finest: at the camera, unless all that it sees is far away."""
    if not len(tiles.near_m) or (not camera.orthographic and tiles.near_m.min() < _CLOSE_M):
        return camera.world_from_camera[:3, 3]
    return to_world(camera, np.median(tiles.points(camera, tiles.near_m), axis=0))


class Lighting:
    """Keeps a level's shadow maps. With `cut_outs`, light passes through the holes in textures."""

    def __init__(
        self,
        resources: Resources,
        programs: Programs,
        meshes: LevelMeshes,
        materials: MaterialTextures,
        lights: Sequence[Light],
        *,
        cut_outs: bool,
    ) -> None:
        def draw(casters: Sequence[GpuMesh], clip: Array) -> None:
            materials.draw_depth("shadow", casters, cut_outs=cut_outs, clip_from_local=clip, border=NO_BORDER)

        self._gl, self._programs = resources.context, programs
        self._daylight = DaylightShadows(resources, meshes, draw)
        self._lamps = Lamps(resources, lights, meshes, draw)

    def prepare(
        self, camera: Camera, planes: Array, depth_m: Array, soft: gl.Target, sun: Array | None, indoors: float
    ) -> dict[str, Any]:
        """Fill `soft` with the light of the sky and the lamps, and return uniforms for shade.frag.

        The sun casts no shadows if it is None. `indoors` is the share of the sky's light that a closed room has.
        """
        eye, tiles = camera.world_from_camera[:3, 3], DepthTiles.of(depth_m)
        focus, turn = _focus(camera, tiles), np.eye(4)
        turn[:3, :3] = camera.world_from_camera[:3, :3]
        view = {"local_from_camera": turn, "lens": lens_of(camera)[:4], "orthographic": camera.orthographic}
        cascades: dict[str, Any] = {"cascades": 0}
        if sun is not None:
            seen = to_world(camera, np.vstack([tiles.points(camera, depth) for depth in (tiles.near_m, tiles.far_m)]))
            farthest_m = 1.1 * np.linalg.norm(seen - focus, axis=1).max(initial=0)
            cascades = self._daylight.sun_uniforms(sun, eye, focus, farthest_m)
        sky, lamps = self._daylight.sky_uniforms(eye, focus), self._lamps.in_view(camera, planes, tiles)

        soft.framebuffer.use()
        self._gl.enable_only(self._gl.NOTHING)
        self._programs.cover_screen("ambient", focus=tuple(focus - eye), indoors=indoors, **sky, **view)
        if lamps:
            gl.set_uniforms(self._programs["lamp"], **view)
            self._gl.enable_only(self._gl.BLEND)
            self._gl.blend_func = self._gl.ONE, self._gl.ONE
            for (low, high), uniforms in lamps:
                soft.framebuffer.scissor = (*(low // 2).tolist(), *((high - low) // 2).tolist())
                self._programs.cover_screen("lamp", **uniforms)
            soft.framebuffer.scissor = None
        soft.textures[0].use(UNITS.index("soft_light"))
        return view | cascades
