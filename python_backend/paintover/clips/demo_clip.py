"""The short recording that the demo replays where there is no OpenGL.

It is a zip of protocol messages. Depth is stored as differences of its rounded inverse, which is linear across a
plane and so packs to almost nothing.
"""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.files import ASSETS, replacing
from paintover.core.frame import Frame
from paintover.wire import messages as m
from paintover.wire.frame_reader import FrameReader
from paintover.wire.frames import write_frame

DEMO_RECORDING = ASSETS / "demo_recording.zip"
_VERSION = b"paintover recording 1"
_SCALE, _DEPTH_PART = 2.0**18, 2


def write_recording(path: Path, frames: Iterable[Frame]) -> None:
    with replacing(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_LZMA) as archive:
        archive.comment = _VERSION
        for frame in frames:
            assert frame.depth_m is not None
            parts = write_frame(frame)
            inverse = np.round(_SCALE / frame.depth_m).astype("<i4")
            parts[_DEPTH_PART] = np.diff(np.diff(inverse, axis=0, prepend=0), axis=1, prepend=0).astype("<i4").tobytes()
            for number, part in enumerate(parts):
                archive.writestr(f"{frame.index}/{number}", part)


def read_recording(path: Path = DEMO_RECORDING) -> Iterator[Frame]:
    reader = FrameReader(m.Conventions())
    with zipfile.ZipFile(path) as archive:
        if archive.comment != _VERSION:
            raise PaintoverError(f"{path} is not a recording that this release reads. Install Paintover again.")
        messages: dict[str, list[bytes]] = {}
        for name in archive.namelist():
            messages.setdefault(name.partition("/")[0], []).append(archive.read(name))
    for parts in messages.values():
        header = m.FrameHeader.model_validate_json(parts[0])
        inverse = np.frombuffer(parts[_DEPTH_PART], "<i4").reshape(header.height, header.width).cumsum(0).cumsum(1)
        with np.errstate(divide="ignore"):
            parts[_DEPTH_PART] = (_SCALE / inverse).astype("<f4").tobytes()
        yield reader.read(header, parts)
