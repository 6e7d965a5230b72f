"""Builds /Game/Maps/Blockout: a town square of the engine's basic shapes. Lengths are metres: forward, right, up."""

from pathlib import Path
from typing import TypeVar

import unreal

LEVEL = "/Game/Maps/Blockout"
Triple = tuple[float, float, float]
Kind = TypeVar("Kind", bound=unreal.Actor)


def is_built() -> bool:
    return (Path(unreal.Paths.project_content_dir()) / "Maps" / "Blockout.umap").exists()


def build() -> None:
    levels = unreal.get_editor_subsystem(unreal.LevelEditorSubsystem)
    editor = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    if levels is None or editor is None or not levels.new_level(LEVEL):
        raise RuntimeError(f"{LEVEL} cannot be made. If it exists, delete it and run this again.")
    _light()
    _town()
    _gameplay()
    editor.set_level_viewport_camera_info(_cm((-15, -4, 3.5)), unreal.Rotator(pitch=-8, yaw=12))
    if not levels.save_current_level():
        raise RuntimeError(f"{LEVEL} cannot be saved. Make the project's folder writable.")


def _cm(metres: Triple) -> unreal.Vector:
    return unreal.Vector(*(100 * length for length in metres))


def _place(kind: type[Kind], label: str, at: Triple, turn: unreal.Rotator | None = None) -> Kind:
    actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    actor = actors.spawn_actor_from_class(kind.static_class(), _cm(at), turn or unreal.Rotator()) if actors else None
    if not isinstance(actor, kind):
        raise RuntimeError(f"{label} cannot be placed. Run this in the editor, outside Play.")
    actor.set_actor_label(label)
    return actor


def _block(label: str, at: Triple, size: Triple, shape: str = "Cube", roll: float = 0) -> unreal.StaticMeshActor:
    """The plugin takes a block's class from its label."""
    block = _place(unreal.StaticMeshActor, label, at, unreal.Rotator(roll=roll))
    block.static_mesh_component.set_static_mesh(unreal.load_asset(f"/Engine/BasicShapes/{shape}"))
    block.set_actor_scale3d(unreal.Vector(*size))
    return block


def _light() -> None:
    sun = _place(unreal.DirectionalLight, "Sun", (0, 0, 12), unreal.Rotator(pitch=-48, yaw=35))
    sky = _place(unreal.SkyLight, "SkyLight", (0, 0, 13))
    for light in (sun, sky):
        light.root_component.set_mobility(unreal.ComponentMobility.MOVABLE)
    sky.light_component.set_editor_property("real_time_capture", True)
    _place(unreal.SkyAtmosphere, "Atmosphere", (0, 0, 0))
    _place(unreal.ExponentialHeightFog, "Haze", (0, 0, 0))


def _town() -> None:
    _block("Ground", (0, 0, -0.5), (80, 80, 1))
    _block("Road", (0, 0, 0.01), (60, 5, 0.02))
    _block("Road_Square", (0, 0, 0.015), (16, 16, 0.03))
    for x, y, width, height in ((-6, -13, 6, 4), (3, -13, 7, 6), (-5, 13, 6, 5), (5, 13, 5, 3.5), (15, -8, 6, 7)):
        _block("Wall_House", (x, y, height / 2), (7, width, height))
        # A cube on its edge, half sunk into the walls.
        _block("Roof", (x, y, height), (6.9, width * 0.7, width * 0.7), roll=45)
    for side in (-1, 1):
        _block("Wall_Town", (22, side * 8, 2), (1, 13, 4))
    _block("Wall_Lintel", (22, 0, 3.5), (1, 3, 1))
    _block("Tower", (22, 15, 4.5), (4, 4, 9), "Cylinder")
    _block("Roof_Spire", (22, 15, 10.5), (5, 5, 3), "Cone")
    _block("Pond", (-16, 10, 0.02), (6, 6, 0.04), "Cylinder")
    for x, y in ((-14, -9), (-19, -6), (12, 9), (15, 13), (-21, 14)):
        _block("Trunk_Prop", (x, y, 1.2), (0.4, 0.4, 2.4), "Cylinder")
        _block("Tree", (x, y, 3.6), (3.2, 3.2, 3.2), "Sphere")
    for place in ((6, -6, 0.5), (6, -4.8, 0.5), (6, -5.4, 1.5), (-6, 6.5, 0.5)):
        _block("Crate", place, (1, 1, 1))


def _gameplay() -> None:
    _block("Door", (22, 0, 1.5), (0.2, 3, 3)).set_mobility(unreal.ComponentMobility.MOVABLE)
    for side in (-1, 1):
        _block("Guard", (19.5, side * 2.5, 0.9), (0.7, 0.7, 1.8), "Cylinder").set_editor_property("tags", ["Guard"])
    _block("Marker", (21, 0, 5.5), (0.6, 0.6, 0.9), "Cone", roll=180).set_editor_property("tags", ["Objective"])
    _place(unreal.PlayerStart, "start", (-15, 0, 1.7))
    _place(unreal.TargetPoint, "gate", (18, 0, 0))
    _place(unreal.TargetPoint, "square", (0, 0, 0))


if __name__ == "__main__":
    build()
