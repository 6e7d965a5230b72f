"""Divides a level into named parts, each of one class. Names decide, and geometry where they say nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paintover.core.frame import Array, Class
from paintover.levels.face_kinds import FaceKind, FaceQuery, classify
from paintover.levels.names import FIGURE_CLASSES, KINDS, deciding_name, meaning_of
from paintover.levels.scene import Scene

MAX_PARTS = 65_535
_LONGEST_NAME = 56
_COPY = re.compile(r"(\.\d{3,9}| ?\(\d{1,9}\)| ?\(Clone\)| \(Instance\)|_LOD\d)$", re.IGNORECASE)
_SURFACE_KINDS = {"floor", "ground", "road", "wall", "ceiling", "roof"}
_SHAPES = {
    FaceKind.FLOOR: "it is level enough to stand on",
    FaceKind.WALL: "it is too steep to stand on",
    FaceKind.CEILING: "it is seen from below",
    FaceKind.STAIRS: "it is in a run of treads and risers",
    FaceKind.ROOF: "it is the top of a building",
    FaceKind.PROP: "it is a detailed mesh that is scattered at many angles",
}


@dataclass(frozen=True, eq=False)
class MeshLabels:
    """Triangle `t` of instance `i` is of part `parts[i, face_kinds[variants[i], t]]`.

    `parts` is N x len(FaceKind) uint16, `variants` N int32, and `face_kinds` V x T uint8. Instances that lie alike
    share a variant, so V x T stays near the size of the mesh. A mesh that its names decide has one variant, all 0.
    Seen from below, a sheet is of the instance's part for ceilings.
    """

    parts: Array
    variants: Array
    face_kinds: Array

    def part_at(self, instance: Array | int, triangle: Array | int, *, from_below: Array | bool = False) -> Array:
        kinds = self.face_kinds[self.variants[instance], triangle]
        kinds = np.where((kinds == FaceKind.SHEET) & from_below, FaceKind.CEILING, kinds)
        return np.asarray(self.parts[instance, kinds])


@dataclass(frozen=True, eq=False)
class Labels:
    """`meshes` follows the scene's. `part_names`, `classes` (uint8) and `reasons` are by part id, and 0 is no part."""

    part_names: Sequence[str]
    classes: Array
    reasons: Sequence[str]
    meshes: Sequence[MeshLabels]

    def why(self, part_id: int) -> str:
        """A sentence for the user on why the part is classed as it is."""
        return self.reasons[part_id]


def original_name(name: str) -> str:
    """The name without the marks that editors give to copies."""
    for _ in range(4):
        name = _COPY.sub("", name)
    return name.replace("/", "_").strip()


def _part_name(node: str, material: str, kind: str) -> str:
    """`Node/Material`, with the kind in brackets after the node wherever the two would be read otherwise."""
    node, material = node or material, "" if not node or material in ("", node) else f"/{material[:_LONGEST_NAME]}"
    name = node[:_LONGEST_NAME] + material
    meaning = meaning_of(name)
    if meaning and meaning.kind == kind:
        return name
    return f"{node[:_LONGEST_NAME]} ({kind}){material}" if node else kind


@dataclass(frozen=True)
class _Naming:
    """What the names of an instance say."""

    node: str
    material: str
    kind: str | None
    reason: str
    request: FaceQuery

    @staticmethod
    def of(node: tuple[str, ...], material: str) -> "_Naming":
        own, material = original_name(node[0]) if node else "", original_name(material)
        decided = deciding_name((own, *node[1:]), material)
        if decided is None:
            return _Naming(own, material, None, "", FaceQuery.ALL)
        meaning, source, name = decided
        place = "its name" if source == "node" else f"the name of its {source}"
        reason = f'{place}, "{name[:_LONGEST_NAME]}", has the word "{meaning.word}"'
        # A parked car is scenery here: no entity moves it.
        kind = "prop" if meaning.label in FIGURE_CLASSES else meaning.kind
        # A texture called "wall" is laid on floors too, and a group called "Floor 2" holds a whole storey.
        is_loose = source != "node" or own == material
        request = FaceQuery.NONE
        if kind == "building":
            request = FaceQuery.ALL if source == "parent" else FaceQuery.BUILDING
        elif meaning.weak and (kind in _SURFACE_KINDS or (kind == "rock" and is_loose)):
            request = FaceQuery.ALL
        elif kind in _SURFACE_KINDS | {"trim"} and is_loose:
            request = FaceQuery.WIDE
        return _Naming(own, material, kind, reason, request)

    def part(self, face_kind: FaceKind) -> tuple[str, str, str]:
        """The name, kind and reason of this instance's triangles of one shape."""
        face_kind = FaceKind.FLOOR if face_kind == FaceKind.SHEET else face_kind
        shape = face_kind.name.lower()
        if self.kind and (face_kind == FaceKind.NAMED or self._agrees(face_kind)):
            kind, reason = self.kind, self.reason
        elif self.kind:
            kind, reason = shape, f"{_SHAPES[face_kind]}, although {self.reason}"
        else:
            kind, reason = shape, f"{_SHAPES[face_kind]}, and no name says what it is"
        return _part_name(self.node, self.material, kind), kind, f"This is classed as {kind} because {reason}."

    def _agrees(self, face_kind: FaceKind) -> bool:
        alike: dict[FaceKind, tuple[str, ...]] = {
            FaceKind.FLOOR: ("floor", "ground", "road", "roof"),
            FaceKind.WALL: ("wall", "trim"),
        }
        alike[FaceKind.CEILING] = ("ceiling", "trim")
        return self.kind in alike.get(face_kind, (face_kind.name.lower(),))


class _PartTable:
    def __init__(self) -> None:
        self.ids = {"": 0}
        self.classes, self.reasons = [Class.UNLABELLED], ["Nothing of the level is here."]

    def add(self, name: str, kind: str, reason: str) -> int:
        if name not in self.ids and len(self.ids) > MAX_PARTS - len(KINDS):
            name, reason = kind, f"The level has over {MAX_PARTS:,} parts, so this is one with the rest of its kind."
        if name not in self.ids:
            self.ids[name] = len(self.ids)
            self.classes.append(KINDS[kind])
            self.reasons.append(reason)
        return self.ids[name]


def label_scene(scene: Scene) -> Labels:
    namings = []
    for mesh in scene.meshes:
        distinct = {node: _Naming.of(node, mesh.material.name) for node in set(mesh.nodes)}
        namings.append([distinct[node] for node in mesh.nodes])
    shapes = classify(scene, [np.array([naming.request for naming in each]) for each in namings])
    table, meshes = _PartTable(), []
    for each, (variants, face_kinds) in zip(namings, shapes, strict=True):
        has = np.stack([(face_kinds == face_kind).any(axis=1) for face_kind in FaceKind], axis=1)
        has[:, FaceKind.CEILING] |= has[:, FaceKind.SHEET]
        present = has.tolist()
        rows: dict[tuple[object, ...], list[int]] = {}
        parts = np.zeros((len(each), len(FaceKind)), np.uint16)
        for instance, (naming, variant) in enumerate(zip(each, variants.tolist(), strict=True)):
            if (key := (naming, *present[variant])) not in rows:
                rows[key] = [table.add(*naming.part(shape)) if present[variant][shape] else 0 for shape in FaceKind]
            parts[instance] = rows[key]
        meshes.append(MeshLabels(parts, variants, face_kinds))
    return Labels(list(table.ids), np.array(table.classes, np.uint8), table.reasons, meshes)
