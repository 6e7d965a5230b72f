"""The viewer's shaders, and the binding of a level's materials to them."""

from pathlib import Path
from typing import Any

import numpy as np

from paintover.core.frame import Class
from paintover.sandbox import gl
from paintover.sandbox.viewer.batches import CLASS_SHIFT, UNDERSIDE

# Samplers, in the order of their texture units.
UNITS = (
    "color_map", "emission_map", "finish_map", "facets", "surfaces", "labels", "albedos", "emissions", "soft_light",
    "sun_shadows", "sky_shadows", "lamp_shadows", "actor_shadows",
)  # fmt: skip
_SHADERS = Path(__file__).parent / "shaders"
_SOURCES = {
    "shadow": ("mesh.vert", "shadow.frag"),
    "shadow_cut": ("mesh.vert", "material.glsl", "shadow.frag"),
    "facet": ("mesh.vert", "surface.glsl", "facet.frag"),
    "facet_cut": ("mesh.vert", "material.glsl", "surface.glsl", "facet.frag"),
    "blockout": ("mesh.vert", "surface.glsl", "blockout.frag"),
    "finished": ("mesh.vert", "material.glsl", "surface.glsl", "finished.frag"),
    "ambient": ("screen.vert", "view.glsl", "ambient.frag"),
    "lamp": ("screen.vert", "view.glsl", "lamp.frag"),
    "shade": ("screen.vert", "view.glsl", "shade.frag"),
}


class Programs(dict[str, Any]):
    """Compiles each when it is first asked for. Words after its name are defined as macros.

    Software OpenGL runs both sides of a branch, so a feature that is off has to be compiled out.
    """

    def __init__(self, context: Any) -> None:
        self._context = context
        self._corners = context.buffer(np.array([-1, -1, 3, -1, -1, 3], np.float32))
        self._screens: dict[str, Any] = {}

    def __missing__(self, name: str) -> Any:
        head = f"#version 330\n#define CLASS_SHIFT {CLASS_SHIFT}\n#define GROUND {Class.GROUND.value}u\n"
        head += f"#define UNDERSIDE {UNDERSIDE}u\n"
        sources, *macros = name.split()
        head += "".join(f"#define {macro}\n" for macro in macros)
        vertex, *fragments = ((_SHADERS / file).read_text("utf-8") for file in _SOURCES[sources])
        self[name] = self._context.program(vertex_shader=head + vertex, fragment_shader=head + "".join(fragments))
        gl.set_uniforms(self[name], **{sampler: unit for unit, sampler in enumerate(UNITS)})
        return self[name]

    def cover_screen(self, name: str, **uniforms: Any) -> None:
        if name not in self._screens:
            self._screens[name] = self._context.vertex_array(self[name], [(self._corners, "2f", "corner")])
        gl.set_uniforms(self[name], **uniforms)
        self._screens[name].render()
