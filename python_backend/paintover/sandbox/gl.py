"""A headless OpenGL context, its programs and its render targets."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera
from paintover.core.surfaces import TILE_M, WEATHERING_TILES, Surface

_SHADERS = Path(__file__).parent / "shaders"
_DEFINES = {**{s.name: s.value for s in Surface}, "TILE_M": TILE_M, "WEATHERING_TILES": float(WEATHERING_TILES)}
_NEAR_M, _FAR_M = 0.2, 1500.0


class NoOpenGLError(PaintoverError):
    """This machine cannot draw the sandbox."""


def open_context() -> Any:
    import moderngl

    reasons = []
    for options in ({"backend": "egl"}, {}) if sys.platform == "linux" else ({},):
        try:
            return moderngl.create_context(standalone=True, require=330, **options)
        except Exception as error:  # glcontext raises plain Exception
            reasons.append(str(error))
    raise NoOpenGLError(
        f"OpenGL 3.3 is not available ({reasons[0]}). Update the graphics driver, or on Debian and Ubuntu install "
        "libegl1, libegl-mesa0, libgl1 and libgl1-mesa-dri."
    )


def make_current(context: Any) -> None:
    """Another stage or viewer may have drawn on this thread since. Leaving a `with` would leave no context current."""
    context.__enter__()


def program(context: Any, vertex: str, *fragments: str) -> Any:
    def source(*names: str) -> str:
        defines = "".join(f"#define {name} {value}\n" for name, value in _DEFINES.items())
        return "#version 330\n" + defines + "".join((_SHADERS / name).read_text("utf-8") for name in names)

    return context.program(vertex_shader=source(vertex), fragment_shader=source(*fragments))


def set_uniforms(target: Any, **values: Any) -> None:
    """Set uniforms, passing over those that the compiler removed as unused."""
    for name, value in values.items():
        uniform = target.get(name, None)
        if uniform is None:
            continue
        if isinstance(value, np.ndarray):
            uniform.write((value.T if value.shape == (4, 4) else value).astype(np.float32).tobytes())
        else:
            uniform.value = value


def clip_from_world(camera: Camera, size: tuple[int, int]) -> Array:
    """A projection that puts the picture's top row first in memory."""
    clip = np.zeros((4, 4))
    centre_column = 3 if camera.orthographic else 2
    clip[0, 0], clip[1, 1] = 2 * camera.fx / size[0], 2 * camera.fy / size[1]
    clip[:2, centre_column] = 2 * camera.cx / size[0] - 1, 2 * camera.cy / size[1] - 1
    clip[3, centre_column] = 1
    span = _FAR_M - _NEAR_M
    clip[2, 2:] = (2 / span, -1) if camera.orthographic else ((_FAR_M + _NEAR_M) / span, -2 * _FAR_M * _NEAR_M / span)
    return np.asarray(clip @ np.linalg.inv(camera.world_from_camera))


class Target:
    """A framebuffer with one texture for each (channels, type) given."""

    def __init__(self, context: Any, size: tuple[int, int], *formats: tuple[int, str], depth: bool = False) -> None:
        self.textures = [context.texture(size, channels, dtype=dtype) for channels, dtype in formats]
        self._depth = context.depth_renderbuffer(size) if depth else None
        self.framebuffer = context.framebuffer(self.textures, self._depth)

    def read(self, attachment: int = 0) -> Array:
        texture = self.textures[attachment]
        pixels = np.frombuffer(texture.read(), np.uint8 if texture.dtype == "f1" else texture.dtype)
        return pixels.reshape(texture.height, texture.width, texture.components)

    def release(self) -> None:
        for resource in (self.framebuffer, self._depth, *self.textures):
            if resource is not None:
                resource.release()
