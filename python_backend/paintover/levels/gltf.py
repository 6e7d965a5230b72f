"""Reads the triangles and markers of a glTF file. A small file can describe a vast scene, so it is counted first."""

import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array

MAX_TRIANGLES = 5_000_000
MAX_VERTICES = 50_000_000
MAX_NODES = 200_000
MAX_ACCESSOR_ELEMENTS = 200_000_000
MAX_COORDINATE_M = 1e9
_GLB_HEADER = struct.Struct("<4s8xI4x")


def _document(path: Path) -> dict[str, Any]:
    limits.LEVEL.check(path)
    with path.open("rb") as file:
        magic, length = _GLB_HEADER.unpack(file.read(_GLB_HEADER.size))
        if magic != b"glTF":
            length = -1
            file.seek(0)
        return dict(json.loads(file.read(length)))


def _buffer_files(path: Path, document: dict[str, Any]) -> set[str]:
    """From the level's folder. The loader also looks for a buffer by its bare name."""
    given = [buffer["uri"] for buffer in document.get("buffers", []) if "uri" in buffer]
    uris = [form.strip().lstrip("/") for uri in given if not uri.startswith("data:") for form in (uri, unquote(uri))]
    return {name for uri in uris for name in (uri, Path(uri).name) if (path.parent / name).is_file()}


def files_of(path: Path) -> set[str]:
    """The names of a level and its buffers. Only its own if it is damaged, which `read_gltf` explains."""
    try:
        return {path.name, *_buffer_files(path, _document(path))}
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {path.name}


def _check_count(path: Path, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise PaintoverError(
            f"{path} has {count:,} {what}, and the limit is {limit:,}. Export its blockout, or a part of it."
        )


def _check_document(path: Path) -> None:
    document = _document(path)
    stored = sum((path.parent / name).stat().st_size for name in {path.name, *_buffer_files(path, document)})
    # Views may overlap, and the loader copies each.
    viewed = sum(abs(view["byteLength"]) for view in document.get("bufferViews", []))
    limits.LEVEL.check(path, max(stored, viewed))
    _check_count(path, len(document.get("nodes", [])), MAX_NODES, "nodes")
    elements = sum(abs(accessor["count"]) for accessor in document.get("accessors", []))
    _check_count(path, elements, MAX_ACCESSOR_ELEMENTS, "elements in its accessors")


def read_gltf(path: Path) -> tuple[Array, dict[str, Array]]:
    """N x 3 x 3 corners in metres, and the position of each node that has no mesh."""
    import trimesh

    try:
        _check_document(path)
        scene = trimesh.load_scene(path, skip_materials=True)  # The sandbox draws no texture of a level's.
        placed = [scene.geometry[name] for name, nodes in scene.graph.geometry_nodes.items() for _ in nodes]
        _check_count(path, sum(len(getattr(mesh, "faces", ())) for mesh in placed), MAX_TRIANGLES, "triangles")
        _check_count(path, sum(len(mesh.vertices) for mesh in placed), MAX_VERTICES, "vertices")
        corners = np.asarray(scene.to_mesh().triangles)
        empties = set(scene.graph.nodes) - {*scene.graph.nodes_geometry, scene.graph.base_frame}
        markers = {str(node): np.array(scene.graph[node][0][:3, 3]) for node in sorted(empties, key=str)}
    except PaintoverError:
        raise
    except Exception as error:  # trimesh raises whatever its parsers do
        raise PaintoverError(f"Cannot read {path} as glTF ({error}). Export the level as a .glb file.") from error
    if not len(corners):
        raise PaintoverError(f"{path} holds no triangles. Export the level with its meshes.")
    if (
        not (farthest := np.abs([corners.min(), corners.max(), *np.ravel([*markers.values()])]).max())
        <= MAX_COORDINATE_M
    ):
        raise PaintoverError(
            f"{path} has a coordinate of {farthest:g} m, and the limit is {MAX_COORDINATE_M:g}. "
            "Remove the stray mesh or marker, and export it again."
        )
    return corners, markers
