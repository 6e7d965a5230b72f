"""Binds a level's materials to the viewer's shaders."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from paintover.levels.scene import Material, Texture
from paintover.sandbox import gl
from paintover.sandbox.viewer.meshes import GpuMesh, Resources
from paintover.sandbox.viewer.programs import UNITS, Programs

_GLASS_ALPHA = 0.75
_MIN_ALBEDO = 0.15


class MaterialTextures:
    """`areas` has each material, in the order of its id. No texture is decoded until the finished view is drawn."""

    def __init__(self, resources: Resources, programs: Programs, areas: Mapping[Material, float]) -> None:
        self._resources, self._programs, self._areas, self._materials = resources, programs, areas, list(areas)
        self._textures: dict[Texture | None, tuple[Any, float]] = {}
        self._cut = {index for index, m in enumerate(areas) if m.alpha_cutoff is not None or m.blended}
        self._glass = {index for index, m in enumerate(areas) if m.blended and m.color[3] < _GLASS_ALPHA}
        self.casts_cut_shadows = bool(self._cut - self._glass)

    @cached_property
    def exposure(self) -> float:
        """What brightens a level of dark textures, and keeps a white one from burning out."""
        albedos = [self._texture(m.color_texture)[1] * np.mean(m.color[:3]) ** (1 / 2.2) for m in self._areas]
        # By the root of the area, since the largest surfaces are mostly far away or hidden.
        albedo = np.average(albedos, weights=np.sqrt(list(self._areas.values())) + 1e-9)
        return float(0.62 * max(albedo, _MIN_ALBEDO) ** -0.58)

    def draw_depth(self, name: str, meshes: Sequence[GpuMesh], *, cut_outs: bool, **uniforms: Any) -> None:
        """With the program "facet" or "shadow". Glass casts no shadow."""
        hidden = self._glass if name == "shadow" else set()
        special, plain = self._cut if cut_outs else hidden, self._programs[name]
        gl.set_uniforms(plain, **uniforms)
        for mesh in meshes:
            if special.isdisjoint(index for index, _, _ in mesh.runs):
                mesh.draw(plain)
                continue
            for index, first, count in mesh.runs:
                if index not in special:
                    mesh.draw(plain, first, count)
                elif index not in hidden:
                    mesh.draw(self.bind(self._materials[index], f"{name}_cut", **uniforms), first, count)

    def draw_finished(self, meshes: Sequence[GpuMesh], **uniforms: Any) -> None:
        for mesh in meshes:
            for index, first, count in mesh.runs:
                mesh.draw(self.bind(self._materials[index], **uniforms), first, count)

    def bind(self, material: Material, name: str = "finished", **uniforms: Any) -> Any:
        """Returns the program to draw it with."""
        maps = {"color_map": material.color_texture}
        if name == "finished" and (material.emission_texture or material.metallic_roughness_texture):
            name += " MORE_MAPS"
            maps |= {"emission_map": material.emission_texture, "finish_map": material.metallic_roughness_texture}
        for sampler, source in maps.items():
            self._texture(source)[0].use(UNITS.index(sampler))
        gl.set_uniforms(
            self._programs[name],
            base_color=tuple(material.color),
            emission=tuple(material.emission),
            finish=(material.metallic, material.roughness),
            alpha_cutoff=material.alpha_cutoff or 0.0,
            blended=material.blended,
            unlit=material.unlit,
            **uniforms,
        )
        return self._programs[name]

    def _texture(self, source: Texture | None) -> tuple[Any, float]:
        """With its mean brightness."""
        if source not in self._textures:
            context = self._resources.context
            pixels = np.ascontiguousarray(source.load()) if source else np.full((1, 1, 4), 255, np.uint8)
            texture = self._resources.keep(context.texture(pixels.shape[1::-1], 4, pixels))
            if source:
                texture.build_mipmaps()
                texture.filter = context.LINEAR_MIPMAP_LINEAR, context.NEAREST if source.nearest else context.LINEAR
                texture.repeat_x = texture.repeat_y = source.repeats
            self._textures[source] = texture, float(pixels[::3, ::3, :3].mean()) / 255
        return self._textures[source]
