"""The sandbox's entities in a level file, and their shadows in the sun."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paintover.core.frame import PROXY_COLORS, Array, Entity
from paintover.sandbox import entity_models, gl
from paintover.sandbox.entity_models import ModelKey
from paintover.sandbox.viewer.batches import ATTRIBUTES, CLASS_SHIFT, DrawBatch
from paintover.sandbox.viewer.meshes import GpuMesh, Resources
from paintover.sandbox.viewer.shadows import NO_BORDER, ShadowAtlas, parallel_view, shifted

Actor = tuple[ModelKey, Entity]

_SHADOW_PX = 1536
_MIN_HALF_M, _MAX_HALF_M = 16.0, 64.0


def _batch(key: ModelKey) -> DrawBatch:
    vertices = entity_models.model(key).astype(np.float32)
    tags, attributes = vertices[:, 6], np.zeros(len(vertices), ATTRIBUTES)
    attributes["normal"] = vertices[:, 3:6]
    attributes["color"] = np.column_stack([vertices[:, 7:], -1 - tags])
    attributes["label"] = tags.clip(0).astype(np.uint32) << CLASS_SHIFT
    triangles = np.arange(len(vertices), dtype=np.uint32).reshape(-1, 3)
    return DrawBatch(vertices[:, :3], attributes, triangles, np.zeros(len(triangles), np.int32))


def near_view(actors: Sequence[Actor], planes: Array, eye: Array) -> list[Actor]:
    """Those that are in view, or near enough to throw a shadow into it."""
    return [
        (key, entity)
        for key, entity in actors
        if (planes @ np.r_[entity.world_from_entity[:3, 3] - eye, 1]).min() > -max(4.0, *entity.size_m)
    ]


class Actors:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._meshes: dict[ModelKey, GpuMesh] = {}
        self._shadows = ShadowAtlas(resources, "actor_shadows", _SHADOW_PX, 1, 1)

    def draw(self, program: Any, actors: Sequence[Actor], origin: Array, gain: float = 1.0, wash: float = 0.0) -> None:
        for key, entity in actors:
            if key not in self._meshes:
                self._meshes[key] = GpuMesh(self._resources, _batch(key))
            team = (np.array(PROXY_COLORS[entity.color]) * (1 - wash) + wash) * gain
            gl.set_uniforms(program, entity_id=entity.id, team=tuple(team))
            place = entity.world_from_entity * (*entity.size_m, 1)
            self._meshes[key].place(place[None], np.zeros(1, np.uint32), origin)
            self._meshes[key].draw(program)
        gl.set_uniforms(program, entity_id=0)

    def cast_shadows(self, program: Any, actors: Sequence[Actor], sun: Array, eye: Array) -> dict[str, Any]:
        """Returns the uniforms of shade.frag. The map is centred on the nearest actor."""
        places = np.array([entity.world_from_entity[:3, 3] for _, entity in actors])
        focus = places[np.linalg.norm(places - eye, axis=1).argmin()]
        margin_m = max(max(entity.size_m) for _, entity in actors)
        spread_m = np.linalg.norm(places - focus, axis=1).max() + margin_m
        half_m = float(np.clip(2 ** np.ceil(np.log2(spread_m)), _MIN_HALF_M, _MAX_HALF_M))
        bounds = np.array([places.min(axis=0) - margin_m, places.max(axis=0) + margin_m])
        clip, origin = parallel_view(sun, focus, half_m, 2 * half_m / _SHADOW_PX, bounds)
        self._shadows.begin(0)
        gl.set_uniforms(program, clip_from_local=clip, border=NO_BORDER)
        self.draw(program, actors, origin)
        self._shadows.bind()
        return {"actors_from_local": clip @ shifted(eye - origin)}
