"""Renders a small yard with Blender, as passes: `python tools/blender_passes.py FOLDER WIDTH HEIGHT FRAMES`.

It needs a Python that has `bpy` 4.5. tests/clips/passes/blender is `FOLDER 48 27 2`, and its tests repeat the scene.
"""

import math
import sys
from pathlib import Path
from typing import Any

import bpy

# Each box's centre, size and linear colour, with Z up.
BOXES = {
    "Ground": ((0, 0, -0.5), (40, 40, 1), (0.18, 0.18, 0.18)),
    "Wall_Brick": ((0, 5.25, 1.5), (8, 0.5, 3), (0.5, 0.2, 0.1)),
    "Door_Metal": ((1, 4.95, 1), (1.2, 0.1, 2), (0.1, 0.2, 0.5)),
    "Crate.001": ((-1.5, 3, 0.5), (1, 1, 1), (0.4, 0.3, 0.1)),
    "Cube": ((3, 2.5, 1.25), (0.6, 0.6, 2.5), (0.6, 0.6, 0.6)),
}
_PASSES = ("z", "normal", "diffuse_color", "object_index", "cryptomatte_object")


def _build(scene: Any, frames: int) -> None:
    for number, (name, (centre, size, color)) in enumerate(BOXES.items(), 1):
        bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
        box, material = bpy.context.object, bpy.data.materials.new(f"Paint{number}")
        box.name, box.scale, box.pass_index, material.use_nodes = name, size, number, True
        shader = material.node_tree.nodes["Principled BSDF"]
        shader.inputs["Base Color"].default_value, shader.inputs["Specular IOR Level"].default_value = (*color, 1), 0
        box.data.materials.append(material)
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, 0, -0.7))
    bpy.context.object.data.energy = 3
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.3, 0.4, 0.6)
    bpy.ops.object.camera_add()
    scene.camera = camera = bpy.context.object
    camera.data.lens, scene.frame_end = 24, frames
    for step in range(frames):
        camera.location = (-0.5 + 0.2 * step, -2, 1.6)
        camera.rotation_euler = (math.radians(85), 0, math.radians(2 * step - 5))
        for path in ("location", "rotation_euler"):
            camera.keyframe_insert(path, frame=1 + step)


def _add_file_output(scene: Any, folder: Path) -> None:
    scene.use_nodes = True
    layers, node = scene.node_tree.nodes["Render Layers"], scene.node_tree.nodes.new("CompositorNodeOutputFile")
    node.base_path, node.format.file_format, node.format.color_depth = str(folder), "OPEN_EXR", "16"
    node.file_slots.clear()
    for name in ("Image", "Depth", "Normal", "IndexOB"):
        scene.node_tree.links.new(layers.outputs[name], node.file_slots.new(f"{name}/"))
    color = node.file_slots[0]
    color.use_node_format, color.format.file_format, color.format.color_depth = False, "PNG", "8"


def main(folder: Path, width: int, height: int, frames: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    _build(scene, frames)
    render, layer = scene.render, scene.view_layers[0]
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    render.resolution_x, render.resolution_y, scene.view_settings.view_transform = width, height, "Standard"
    for name in _PASSES:
        setattr(layer, f"use_pass_{name}", True)
    layer.pass_cryptomatte_depth = 2
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR_MULTILAYER", "32"
    render.filepath, render.use_stamp_lens, render.use_stamp_filename = (
        str(folder / "multilayer" / "yard_"),
        True,
        False,
    )
    _add_file_output(scene, folder / "folders")
    bpy.ops.render.render(animation=True)
    bpy.ops.object.select_all(action="DESELECT")
    scene.camera.select_set(True)
    bpy.ops.export_scene.gltf(filepath=str(folder / "camera.glb"), export_cameras=True, use_selection=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *map(int, sys.argv[2:]))
