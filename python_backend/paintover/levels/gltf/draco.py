"""KHR_draco_mesh_compression. Draco believes the sizes in a damaged stream, so it runs in a process of its own."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from paintover.levels.building import DamagedError
from paintover.levels.gltf.document import Document, Json, extension

_EXTENSION = "KHR_draco_mesh_compression"
_BASE_S, _CORNERS_PER_S = 30, 100_000


def decompress(document: Document, primitives: list[Json]) -> None:
    """Gives those of the primitives that are compressed accessors with their data."""
    packed = [(primitive, draco) for primitive in primitives if (draco := extension(primitive, _EXTENSION))]
    packed = list({id(primitive): (primitive, draco) for primitive, draco in packed}.values())
    if not packed:
        return
    corners = {
        draco["bufferView"]: document.count(primitive.get("indices", primitive["attributes"]["POSITION"]))
        for primitive, draco in packed
    }
    document.budget.spend("decompressed bytes", sum(len(document.view(view)) for view in corners))
    try:
        answer = subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("draco_process.py")],
            input=pickle.dumps([(bytes(document.view(view)), count) for view, count in corners.items()]),
            capture_output=True,
            timeout=_BASE_S + sum(corners.values()) / _CORNERS_PER_S,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            check=True,
        )
    except subprocess.SubprocessError as error:
        last_words = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip().rpartition("\n")[2]
        raise DamagedError(f"its Draco data could not be decoded: {last_words or 'it is damaged':.200}") from error
    decoded = dict(zip(corners, pickle.loads(answer.stdout), strict=True))
    for primitive, draco in packed:
        triangles, attributes = decoded[draco["bufferView"]]
        primitive.update(mode=4, indices=document.add_accessor(triangles.reshape(-1, 1)))
        for name in draco["attributes"].keys() & primitive["attributes"].keys():
            normalized = document.item("accessors", primitive["attributes"][name]).get("normalized", False)
            primitive["attributes"][name] = document.add_accessor(attributes[draco["attributes"][name]], normalized)
