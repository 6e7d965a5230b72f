"""Shadow maps for the sun and the sky. They follow the view in steps, so most frames draw none."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from paintover.core.camera import look_at
from paintover.core.frame import Array
from paintover.sandbox.culling import side_planes
from paintover.sandbox.viewer.meshes import LevelMeshes, Resources
from paintover.sandbox.viewer.programs import UNITS

# Draws the meshes that it is given, with this `clip_from_local`.
DrawCasters = Callable[[Any, Array], None]

# Mesa clips by a distance that a shader writes even when that is turned off.
NO_BORDER = (0.0, 0.0, 0.0, 1.0)

_CORNERS = np.array(list(product((0, 1), repeat=3)))
_SUN_HALVES_M = (20.0, 80.0, 320.0, 1280.0)
_SUN_PX, _SKY_PX, _SKY_HALF_M = 1536, 512, 96.0
# A map moves by a sixth of its width, which is a whole number of texels, so its shadows do not crawl.
_STEPS = 6
_SAFE_SHARE = 1 - 1 / _STEPS - 0.02
_SKY_STEP_M = 96 * 2 * _SKY_HALF_M / _SKY_PX


def _sky_directions(count: int = 12) -> Array:
    heights, turns = 0.25 + 0.75 * (np.arange(count) + 0.5) / count, 0.4 + 2.39996 * np.arange(count)
    return np.stack([np.sqrt(1 - heights**2) * np.cos(turns), heights, np.sqrt(1 - heights**2) * np.sin(turns)], 1)


def shifted(offset: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def column_major(matrices: list[Array]) -> Array:
    """An array of matrices as a uniform takes it."""
    return np.stack(matrices).transpose(0, 2, 1)


class ShadowAtlas:
    """Square depth maps, side by side in one texture."""

    def __init__(self, resources: Resources, sampler: str, side_px: int, columns: int, rows: int) -> None:
        context, self._unit = resources.context, UNITS.index(sampler)
        self._context, self._side_px, self._columns = context, side_px, columns
        self._texture = resources.keep(context.depth_texture((side_px * columns, side_px * rows)))
        self._texture.compare_func, self._texture.filter = "<=", (context.LINEAR, context.LINEAR)
        self._framebuffer = resources.keep(context.framebuffer(depth_attachment=self._texture))

    def begin(self, slot: int) -> None:
        """Clear one map, and draw into it from now on."""
        self._framebuffer.viewport = self._viewport(slot)
        self._framebuffer.use()
        self._framebuffer.clear(depth=1.0, viewport=self._viewport(slot))
        self._context.enable_only(self._context.DEPTH_TEST)

    def read(self, slot: int) -> Array:
        return np.frombuffer(self._framebuffer.read(self._viewport(slot), 1, attachment=-1, dtype="f4"), np.float32)

    def bind(self) -> None:
        self._texture.use(self._unit)

    def _viewport(self, slot: int) -> tuple[int, int, int, int]:
        row, column = divmod(slot, self._columns)
        return column * self._side_px, row * self._side_px, self._side_px, self._side_px


def parallel_view(towards: Array, focus: Array, half_m: float, step_m: float, bounds: Array) -> tuple[Array, Array]:
    """`clip_from_local` and the local origin for light from this direction, around `focus` and through `bounds`."""
    axes = look_at(np.zeros(3), -towards)[:3, :3]
    origin = axes @ (np.round(focus @ axes / step_m) * step_m)
    depths = (bounds[_CORNERS, range(3)] - origin) @ axes[:, 2]
    middle, reach = (depths.min() + depths.max()) / 2, np.ptp(depths) / 2 + 1
    clip = np.eye(4)
    clip[:3, :3], clip[2, 3] = (axes / (half_m, half_m, reach)).T, -middle / reach
    return clip, origin


class DaylightShadows:
    """Cascades for the sun, and coarse maps from a dozen points of the sky, which tell indoors from out."""

    def __init__(self, resources: Resources, meshes: LevelMeshes, draw: DrawCasters) -> None:
        self._meshes, self._draw = meshes, draw
        self._sun = ShadowAtlas(resources, "sun_shadows", _SUN_PX, 2, 2)
        self._sky = ShadowAtlas(resources, "sky_shadows", _SKY_PX, 4, 3)
        self._drawn: dict[tuple[ShadowAtlas, int], tuple[bytes, Array, Array]] = {}

    def sun_uniforms(self, sun: Array, eye: Array, focus: Array, farthest_m: float) -> dict[str, Any]:
        """Brings up to date the cascades that cover everything within `farthest_m` of `focus`."""
        count = min(1 + sum(half * _SAFE_SHARE < farthest_m for half in _SUN_HALVES_M), len(_SUN_HALVES_M))
        maps = [
            self._map(self._sun, slot, sun, focus, half, 2 * half / _STEPS, _SUN_PX) @ shifted(eye)
            for slot, half in enumerate(_SUN_HALVES_M[:count])
        ]
        self._sun.bind()
        return {
            "sun_from_local": column_major(maps + maps[-1:] * (len(_SUN_HALVES_M) - count)),
            "cascades": count,
            "sun_texel_m": 2 * _SUN_HALVES_M[0] / _SUN_PX,
        }

    def sky_uniforms(self, eye: Array, focus: Array) -> dict[str, Any]:
        directions, centre = _sky_directions(), np.round(focus / _SKY_STEP_M) * _SKY_STEP_M
        texel_m = 2 * _SKY_HALF_M / _SKY_PX
        maps = [
            self._map(self._sky, slot, towards, centre, _SKY_HALF_M, texel_m, _SKY_PX) @ shifted(eye)
            for slot, towards in enumerate(directions)
        ]
        self._sky.bind()
        return {"sky_from_local": column_major(maps), "sky_directions": directions, "sky_texel_m": texel_m}

    def _map(
        self, atlas: ShadowAtlas, slot: int, towards: Array, focus: Array, half_m: float, step_m: float, side_px: int
    ) -> Array:
        """The `clip_from_world` of one map, which is drawn again if it has moved."""
        key, axes, clip = self._drawn.get((atlas, slot), (b"", np.eye(3), np.eye(4)))
        if key != towards.tobytes() + (np.round(focus @ axes / step_m) + 0.0).tobytes():
            local, origin = parallel_view(towards, focus, half_m, step_m, self._meshes.bounds)
            atlas.begin(slot)
            self._draw(self._meshes.select(side_planes(local), origin, pixel_m=half_m / side_px), local)
            axes, clip = look_at(np.zeros(3), -towards)[:3, :3], local @ shifted(-origin)
            key = towards.tobytes() + (np.round(focus @ axes / step_m) + 0.0).tobytes()
            self._drawn[atlas, slot] = key, axes, clip
        return clip
