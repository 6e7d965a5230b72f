"""A program that decodes Draco streams, from standard input to standard output. It imports nothing of Paintover's."""

import pickle
import sys
from contextlib import suppress
from typing import Any

import DracoPy

_BASE_BYTES, _BYTES_PER_CORNER = 1 << 30, 400


def _decoded(stream: bytes, corners: int) -> tuple[Any, dict[int, Any]]:
    mesh = DracoPy.decode(stream)
    if max(mesh.faces.size, len(mesh.points)) > 2 * corners + 1024:
        raise ValueError("It holds more than was declared.")
    return mesh.faces, {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}


def main() -> None:
    streams = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        most = _BASE_BYTES + _BYTES_PER_CORNER * sum(corners for _, corners in streams)
        with suppress(ValueError):  # A lower limit is already set.
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    pickle.dump([_decoded(*stream) for stream in streams], sys.stdout.buffer)


if __name__ == "__main__":
    main()
