"""One file of stored memory: a pin, a view, or the record of a clear. docs/reference/formats.md describes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_SIDE_PX, Array, Camera
from paintover.history.packed import PackedKeyframe
from paintover.live.storage.key import MemoryKey
from paintover.live.storage.probes import Probes, painted_probes
from paintover.wire.messages import CameraRecord
from paintover.wire.records import camera_of

VERSION = 2
PALETTE_SHAPE = (16, 4, 3, 6)
_MAX_PROBES_ACROSS = 128

Kind = Literal["pin", "view", "clear"]


@dataclass(frozen=True, eq=False)
class StoredEntry:
    """A stored file without its pixels. A clear with no `camera` is of the whole level.

    `author` names the session that made it, and `probes` are of all that it saw then. It is `claimed` if that session
    named its project; otherwise it may be another game's, whose level has the same name.
    """

    kind: Kind
    name: str
    author: str
    claimed: bool
    probes: Probes
    palette: Array
    camera: Camera | None = None
    size: tuple[int, int] = (0, 0)
    painted: Array | None = None

    @cached_property
    def paint_probes(self) -> Probes:
        """Only those near its paint."""
        return self.probes if self.painted is None else replace(self.probes, depth_m=self.probes.depth_m * self.painted)

    @property
    def nbytes(self) -> int:
        return PackedKeyframe.bytes_for(self.size)


class _Header(BaseModel):
    key: MemoryKey
    author: str
    claimed: bool
    camera: CameraRecord | None
    probe_camera: CameraRecord


class UnreadableError(PaintoverError):
    """A file is damaged, or of a later version."""


def fault(text: str) -> PaintoverError:
    return PaintoverError(text, code="memory")


@contextmanager
def opened(path: Path, version: int = VERSION) -> Iterator[Any]:
    """Raises FileNotFoundError as it is, since another session may just have removed the file."""
    try:
        with safe_open(path, "np") as file:
            if (found := (file.metadata() or {})["paintover_version"]) != str(version):
                raise UnreadableError(
                    f"The saved memory {path.name} has format version {found[:20]}, and this release reads {VERSION}. "
                    "Upgrade Paintover."
                )
            yield file
    except FileNotFoundError:
        raise
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        cause = "its description is malformed" if isinstance(error, ValidationError) else str(error)[:120]
        text = f"The saved memory {path.name} cannot be read ({cause}). Restore it, or delete it."
        raise UnreadableError(text) from None


def rigid_camera(record: CameraRecord) -> Camera:
    if abs(np.linalg.det((camera := camera_of(record)).world_from_camera) - 1) > 0.1:
        raise ValueError("its camera is malformed")
    return camera


def _shape(file: Any, name: str, most: int) -> tuple[int, int]:
    height, width = file.get_slice(name).get_shape()
    if not (0 < height <= most and 0 < width <= most):
        raise ValueError(f"{name} is {width}x{height}, and the limit is {most} a side")
    return height, width


def _tensor(file: Any, name: str, dtype: str, shape: tuple[int, ...]) -> Array:
    """Checked before it is read, so that a file cannot ask for any amount of memory."""
    if ((declared := file.get_slice(name)).get_dtype(), tuple(declared.get_shape())) != (dtype, shape):
        raise ValueError(f"{name} is malformed")
    tensor: Array = file.get_tensor(name)
    if not np.isfinite(tensor).all():
        raise ValueError(f"{name} holds NaN")
    return tensor


def palette_in(file: Any) -> Array:
    return _tensor(file, "palette", "F64", PALETTE_SHAPE)


def keyframe_in(file: Any, camera: Camera, prefix: str = "") -> PackedKeyframe:
    shape = _shape(file, f"{prefix}depths", MAX_SIDE_PX)
    depths, texels = _tensor(file, f"{prefix}depths", "I32", shape), _tensor(file, f"{prefix}texels", "U8", (*shape, 4))
    return PackedKeyframe.of(depths, texels, camera)


def read_key(path: Path) -> MemoryKey:
    with opened(path) as file:
        return _Header.model_validate_json(file.metadata()["paintover_memory"]).key


def read_entry(path: Path, kind: Kind, name: str) -> StoredEntry:
    with opened(path) as file:
        header = _Header.model_validate_json(file.metadata()["paintover_memory"])
        depth_m = _tensor(file, "probes", "F32", _shape(file, "probes", _MAX_PROBES_ACROSS))
        probes = Probes(depth_m, rigid_camera(header.probe_camera))
        entry = StoredEntry(kind, name, header.author, header.claimed, probes, palette_in(file))
        if header.camera is None and kind == "clear":
            return entry
        height, width = _shape(file, "depths", MAX_SIDE_PX)
        camera = rigid_camera(CameraRecord.model_validate(header.camera))
        painted = _tensor(file, "painted", "U8", depth_m.shape)
        return replace(entry, camera=camera, size=(width, height), painted=painted)


def read_keyframe(path: Path, entry: StoredEntry) -> PackedKeyframe:
    assert entry.camera is not None
    with opened(path) as file:
        return replace(keyframe_in(file, entry.camera), name=entry.name, pinned=entry.kind == "pin")


def _record(camera: Camera) -> CameraRecord:
    return CameraRecord.model_validate(vars(camera) | {"world_from_camera": camera.world_from_camera.ravel().tolist()})


def write_entry(path: Path, key: MemoryKey, entry: StoredEntry, keyframe: PackedKeyframe | None) -> None:
    tensors = {"probes": entry.probes.depth_m, "palette": entry.palette}
    if keyframe:
        tensors |= {
            "depths": keyframe.inner_depths,
            "texels": keyframe.inner_texels,
            "painted": painted_probes(keyframe),
        }
    header = _Header(
        key=key, author=entry.author, claimed=entry.claimed, camera=_record(keyframe.camera) if keyframe else None,
        probe_camera=_record(entry.probes.camera),
    )  # fmt: skip
    metadata = {"paintover_version": str(VERSION), "paintover_memory": header.model_dump_json()}
    save_file({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}, path, metadata)
