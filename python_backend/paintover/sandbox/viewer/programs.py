"""The viewer's shaders, and the binding of a level's materials to them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paintover.core.frame import Class
from paintover.levels.scene import Material, Texture
from paintover.sandbox import gl
from paintover.sandbox.viewer.batches import CLASS_SHIFT
from paintover.sandbox.viewer.meshes import GpuMesh, Resources

# Samplers, in the order of their texture units.
UNITS = (
    "color_map", "emission_map", "surfaces", "albedos", "emissions", "soft_light", "sun_shadows", "sky_shadows",
    "lamp_shadows", "actor_shadows",
)  # fmt: skip
_SHADERS = Path(__file__).parent / "shaders"
_SOURCES = {
    "shadow": ("mesh.vert", "shadow.frag"),
    "shadow_cut": ("mesh.vert", "material.glsl", "shadow.frag"),
    "depth": ("mesh.vert", "surface.glsl", "depth.frag"),
    "depth_cut": ("mesh.vert", "material.glsl", "surface.glsl", "depth.frag"),
    "blockout": ("mesh.vert", "surface.glsl", "blockout.frag"),
    "finished": ("mesh.vert", "material.glsl", "surface.glsl", "finished.frag"),
    "ambient": ("screen.vert", "view.glsl", "ambient.frag"),
    "lamp": ("screen.vert", "view.glsl", "lamp.frag"),
    "shade": ("screen.vert", "view.glsl", "shade.frag"),
}
_GLASS_ALPHA = 0.75


class Programs(dict[str, Any]):
    """Compiles each when it is first asked for."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._corners = context.buffer(np.array([-1, -1, 3, -1, -1, 3], np.float32))
        self._screens: dict[str, Any] = {}

    def __missing__(self, name: str) -> Any:
        head = f"#version 330\n#define CLASS_SHIFT {CLASS_SHIFT}\n#define GROUND {Class.GROUND.value}u\n"
        vertex, *fragments = ((_SHADERS / file).read_text("utf-8") for file in _SOURCES[name])
        self[name] = self._context.program(vertex_shader=head + vertex, fragment_shader=head + "".join(fragments))
        gl.set_uniforms(self[name], **{sampler: unit for unit, sampler in enumerate(UNITS)})
        return self[name]

    def cover_screen(self, name: str, **uniforms: Any) -> None:
        if name not in self._screens:
            self._screens[name] = self._context.vertex_array(self[name], [(self._corners, "2f", "corner")])
        gl.set_uniforms(self[name], **uniforms)
        self._screens[name].render()


class Materials:
    """A level's materials. A texture is decoded when it is first drawn."""

    def __init__(self, resources: Resources, programs: Programs, materials: Sequence[Material]) -> None:
        self._resources, self._programs, self._materials = resources, programs, materials
        self._textures: dict[Texture | None, Any] = {}
        self._cut = {index for index, m in enumerate(materials) if m.alpha_cutoff is not None or m.blended}
        self._glass = {index for index, m in enumerate(materials) if m.blended and m.color[3] < _GLASS_ALPHA}
        self.casts_cut_shadows = bool(self._cut - self._glass)

    def draw_depth(self, name: str, meshes: Sequence[GpuMesh], *, cut_outs: bool, **uniforms: Any) -> None:
        """Draw with the program "depth" or "shadow". Glass casts no shadow."""
        hidden = self._glass if name == "shadow" else set()
        special = self._cut if cut_outs else hidden
        gl.set_uniforms(self._programs[name], **uniforms)
        for mesh in meshes:
            if special.isdisjoint(index for index, _, _ in mesh.runs):
                mesh.draw(self._programs[name])
                continue
            for index, first, count in mesh.runs:
                if index not in special:
                    mesh.draw(self._programs[name], first, count)
                elif index not in hidden:
                    self.bind(self._programs[f"{name}_cut"], self._materials[index], **uniforms)
                    mesh.draw(self._programs[f"{name}_cut"], first, count)

    def draw_finished(self, meshes: Sequence[GpuMesh]) -> None:
        for mesh in meshes:
            for index, first, count in mesh.runs:
                self.bind(self._programs["finished"], self._materials[index])
                mesh.draw(self._programs["finished"], first, count)

    def bind(self, program: Any, material: Material, **uniforms: Any) -> None:
        self._texture(material.color_texture).use(UNITS.index("color_map"))
        self._texture(material.emission_texture).use(UNITS.index("emission_map"))
        gl.set_uniforms(
            program,
            base_color=tuple(material.color),
            emission=tuple(material.emission),
            finish=(material.metallic, material.roughness),
            alpha_cutoff=material.alpha_cutoff or 0.0,
            blended=material.blended,
            unlit=material.unlit,
            **uniforms,
        )

    def _texture(self, source: Texture | None) -> Any:
        if source not in self._textures:
            context = self._resources.context
            pixels = np.ascontiguousarray(source.load()) if source else np.full((1, 1, 4), 255, np.uint8)
            texture = self._resources.keep(context.texture(pixels.shape[1::-1], 4, pixels))
            if source:
                texture.build_mipmaps()
                texture.filter = context.LINEAR_MIPMAP_LINEAR, context.NEAREST if source.nearest else context.LINEAR
                texture.repeat_x = texture.repeat_y = source.repeats
            self._textures[source] = texture
        return self._textures[source]
