"""The buffers that hold the surface at each pixel, and the two passes that fill them.

The first pass finds the nearest face. In the second, the last face that lies in its plane, give or take a rounding
error, wins. So faces that coincide do not flicker.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from paintover.core.frame import Array
from paintover.sandbox import gl
from paintover.sandbox.viewer.programs import UNITS

NORMAL_DEPTH, LABEL_ENTITY, COLOR_METALLIC, GLOW_ROUGHNESS = range(4)

_FORMATS = {"surfaces": (4, "f4"), "labels": (2, "u4"), "albedos": (4, "f1"), "emissions": (4, "f1")}
_GL_CLIP_DISTANCE0 = 0x3000
# Of a pixel's change in depth, and in steps of the depth buffer.
_COPLANAR_OFFSET = (-0.05, -4.0)


class GBuffer(gl.Target):
    """A blockout's has no glow."""

    def __init__(self, context: Any, size: tuple[int, int], *, finished: bool) -> None:
        super().__init__(context, size, *list(_FORMATS.values())[: 4 if finished else 3], depth=True)
        self._gl, self._facets = context, context.texture(size, 4)
        self._first_pass = context.framebuffer([self._facets], self._depth)

    @contextmanager
    def filling(self) -> Iterator[None]:
        self.framebuffer.depth_mask = True
        self.framebuffer.use()
        self.framebuffer.clear(0, 0, 0, 0, depth=1.0)
        self.framebuffer.depth_mask = False
        self._gl.enable_only(self._gl.DEPTH_TEST)
        self._gl.enable_direct(_GL_CLIP_DISTANCE0)
        try:
            yield
        finally:
            self._gl.disable_direct(_GL_CLIP_DISTANCE0)
            self._gl.polygon_offset = 0.0, 0.0

    def begin_first_pass(self) -> None:
        self._first_pass.use()
        self._gl.polygon_offset = 0.0, 0.0

    def begin_second_pass(self) -> None:
        self.framebuffer.use()
        self._facets.use(UNITS.index("facets"))
        self._gl.polygon_offset = _COPLANAR_OFFSET

    def bind(self) -> None:
        for sampler, texture in zip(_FORMATS, self.textures, strict=False):
            texture.use(UNITS.index(sampler))

    def depth_m(self) -> Array:
        depth = self.read(NORMAL_DEPTH)[..., 3]
        return np.where(depth > 0, depth, np.float32(np.inf))

    def release(self) -> None:
        self._first_pass.release()
        self._facets.release()
        super().release()
