"""Renders light with Cycles, for a Python that has `bpy` 4.5. Each line of input is a view, as JSON.

The sun is red, lamps are green and the sky is blue, so that one render of a grey level gives each by itself.
"""

import json
import math
import sys
from typing import Any

import bpy
import numpy as np

ALBEDO, OCCLUSION_M, BOUNCES, LAMPS = 0.5, 1.5, 3, 3


def _add(scene: Any, data: Any) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(thing)
    return thing


def _configure(scene: Any) -> None:
    render, cycles, layer = scene.render, scene.cycles, scene.view_layers[0]
    render.engine, render.use_persistent_data, render.use_compositing = "CYCLES", True, False
    render.threads_mode, render.threads = "FIXED", 1
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_light_tree = False
    cycles.max_bounces = cycles.diffuse_bounces = BOUNCES
    # Every sample goes through the pixel's centre, where its depth is.
    cycles.filter_width = 0.01
    layer.use_pass_diffuse_direct = layer.use_pass_diffuse_indirect = layer.use_pass_ambient_occlusion = True
    pictures = render.image_settings
    pictures.file_format, pictures.color_depth, pictures.exr_codec = "OPEN_EXR_MULTILAYER", "16", "NONE"
    scene.world = world = bpy.data.worlds.new("Sky")
    world.use_nodes, world.cycles.sampling_method, world.light_settings.distance = True, "NONE", OCCLUSION_M
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 1, 1)


def _grey() -> Any:
    material = bpy.data.materials.new("Grey")
    material.use_nodes = True
    diffuse = material.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs["Color"].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    material.node_tree.links.new(diffuse.outputs[0], material.node_tree.nodes["Material Output"].inputs[0])
    return material


def _mesh(path: str, material: Any) -> Any:
    points = np.load(path).reshape(-1, 3)
    mesh = bpy.data.meshes.new(path)
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 3).tolist())
    mesh.materials.append(material)
    return mesh


def _aim(camera: Any, view: dict[str, Any]) -> None:
    camera.matrix_world = (np.array(view["pose"]) @ np.diag([1, -1, -1, 1])).T.tolist()
    lens, across = camera.data, view["size"][0] / view["focal"]
    lens.type, lens.sensor_fit = "ORTHO" if view["orthographic"] else "PERSP", "HORIZONTAL"
    lens.ortho_scale, lens.lens, lens.clip_start, lens.clip_end = across, lens.sensor_width / across, 0.001, 5000


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, grey, loaded = bpy.context.scene, _grey(), None
    _configure(scene)
    level = _add(scene, bpy.data.meshes.new("Level"))
    scene.camera = _add(scene, bpy.data.cameras.new("Camera"))
    sun = _add(scene, bpy.data.lights.new("Sun", "SUN"))
    sun.data.color, sun.data.energy, sun.rotation_mode = (1, 0, 0), math.pi, "QUATERNION"
    lamps = [_add(scene, bpy.data.lights.new("Lamp", "POINT")) for _ in range(LAMPS)]
    for line in sys.stdin:
        view = json.loads(line)
        if view["mesh"] != loaded:
            level.data, loaded = _mesh(view["mesh"], grey), view["mesh"]
        _aim(scene.camera, view)
        x, y, z = view["to_sun"]
        sun.rotation_quaternion = (1 + z, -y, x, 0)
        for lamp, (*place, strength) in zip(lamps, view["lamps"] + [[0, 0, 0, 0]] * LAMPS, strict=False):
            lamp.location, lamp.data.color, lamp.data.energy = place, (0, 1, 0), 4 * math.pi**2 * strength
        scene.render.resolution_x, scene.render.resolution_y = view["size"]
        scene.cycles.samples, scene.cycles.seed, scene.render.filepath = view["samples"], view["seed"], view["output"]
        bpy.ops.render.render(write_still=True)
        print("\nrendered", flush=True)


if __name__ == "__main__":
    main()
