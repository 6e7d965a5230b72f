"""Named views and fly-throughs, kept in a file beside their level. docs/reference/formats.md has the format."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from filelock import SoftFileLock, Timeout
from pydantic import BaseModel, Field, ValidationError, model_validator
from scipy.interpolate import PchipInterpolator

from paintover.core import limits
from paintover.core.camera import look_at
from paintover.core.errors import PaintoverError
from paintover.core.files import explained, replacing
from paintover.core.frame import Array
from paintover.core.text_files import choices, quoted, read_text
from paintover.levels.scene import SceneCamera

VERSION = 1
MAX_VIEWS, MAX_KEYS, MAX_NAME_LENGTH, MAX_DURATION_S = 1000, 20_000, 200, 3600
DEFAULT_FOV_Y_DEG = 55.0
_LOCK_WAIT_S = 5

_Point = Annotated[list[Annotated[float, Field(ge=-1e9, le=1e9)]], Field(min_length=3, max_length=3)]


class Key(BaseModel, extra="forbid", allow_inf_nan=False):
    time_s: float = Field(0, ge=0, le=MAX_DURATION_S)
    eye: _Point
    target: _Point

    @model_validator(mode="after")
    def _looks_somewhere(self) -> Self:
        if np.linalg.norm(np.subtract(self.target, self.eye)) < 1e-3:
            raise ValueError("the eye and the target are the same point")
        return self

    @classmethod
    def of(cls, world_from_camera: Array, time_s: float = 0.0) -> Self:
        eye, target = world_from_camera[:3, 3], world_from_camera[:3, 3] + 10 * world_from_camera[:3, 2]
        return cls(time_s=round(time_s, 4), eye=eye.round(4).tolist(), target=target.round(4).tolist())


class NamedView(BaseModel, extra="forbid", allow_inf_nan=False):
    """One key is a still view, and several a fly-through. Keys are in metres, after `scale` and `up`."""

    scale: float = Field(1.0, ge=1e-9, le=1e9)
    up: Literal["y", "z"] = "y"
    fov_y_deg: float = Field(DEFAULT_FOV_Y_DEG, ge=1, le=170)
    keys: list[Key] = Field(min_length=1, max_length=MAX_KEYS)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if any(later.time_s <= earlier.time_s for earlier, later in pairwise(self.keys)):
            raise ValueError("each key's time_s must be later than the last")
        return self

    def camera(self, name: str, scale: float = 1.0, up: str = "y") -> SceneCamera:
        """It shows the same places under any `scale`. Another `up` would lay the picture on its side."""
        if up != self.up:
            raise PaintoverError(
                f"The view {quoted(name)} was saved with --up {self.up}, not {up}. Pass that, or save it again."
            )
        times = np.array([key.time_s for key in self.keys]) - self.keys[0].time_s
        eyes, targets = np.array([(key.eye, key.target) for key in self.keys]).transpose(1, 0, 2)
        ahead = targets - eyes
        headings = np.unwrap(np.arctan2(ahead[:, 0], ahead[:, 2]))
        pitches = np.arctan2(ahead[:, 1], np.hypot(ahead[:, 0], ahead[:, 2]))
        states = np.column_stack([eyes * scale / self.scale, headings, pitches])
        # Monotone, so that a camera that stopped at a wall does not swing through it.
        curve = PchipInterpolator(times, states) if len(times) > 1 else lambda _: states[0]

        def pose_at(time_s: float) -> Array:
            *eye, heading, pitch = curve(np.clip(time_s, 0, times[-1]))
            pose = look_at(np.zeros(3), np.array([np.sin(heading), 0, np.cos(heading)]))
            pose[:3, 1:3] = pose[:3, 1:3] @ ((np.cos(pitch), -np.sin(pitch)), (np.sin(pitch), np.cos(pitch)))
            pose[:3, 3] = eye
            return pose

        return SceneCamera(name, pose_at, float(times[-1]), float(np.radians(self.fov_y_deg)))


@dataclass(frozen=True)
class ViewsFile:
    """A view is checked only when it is asked for, so one that was edited wrongly costs none of the others."""

    level: Path

    @property
    def path(self) -> Path:
        return self.level.with_name(f"{self.level.name}.views.json")

    def names(self) -> list[str]:
        return list(self._read()["views"])

    def get(self, name: str) -> NamedView:
        if isinstance(view := self._parsed(name, self._entry(self._read()["views"], name)), PaintoverError):
            raise view
        return view

    def all(self) -> dict[str, NamedView | PaintoverError]:
        """Each view, or what is wrong with it."""
        return {name: self._parsed(name, entry) for name, entry in self._read()["views"].items()}

    def save(self, name: str, view: NamedView, *, replace: bool = True) -> None:
        """Without `replace`, a name that is taken is refused with the code "exists"."""
        with self._editing() as views:
            _check_name(name, () if replace else views)
            if name not in views and len(views) >= MAX_VIEWS:
                raise PaintoverError(
                    f"{self.path} has {len(views):,} views, and the limit is {MAX_VIEWS:,}. Delete one."
                )
            views[name] = view.model_dump()

    def rename(self, name: str, new_name: str, *, replace: bool = False) -> None:
        """It keeps its place in the file."""
        with self._editing() as views:
            self._entry(views, name)
            _check_name(new_name, () if replace else views.keys() - {name})
            kept = {
                new_name if old == name else old: view for old, view in views.items() if old == name or old != new_name
            }
            views.clear()
            views.update(kept)

    def delete(self, name: str) -> None:
        with self._editing() as views:
            views.pop(name, None)

    def _entry(self, views: dict[str, Any], name: str) -> Any:
        if name not in views:
            raise PaintoverError(f"{self.path} has no view {quoted(name)}. {choices(name, views)}")
        return views[name]

    def _parsed(self, name: str, entry: Any) -> NamedView | PaintoverError:
        try:
            return NamedView.model_validate(entry)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its keys"
            return PaintoverError(
                f"The view {quoted(name)} in {self.path} is wrong at {place} ({first['msg']}). Mend or replace it."
            )

    def _read(self) -> dict[str, Any]:
        if not self.path.exists():
            return {"version": VERSION, "views": {}}
        try:
            fields = json.loads(read_text(self.path, limits.VIEWS))
        except (ValueError, RecursionError) as error:
            raise PaintoverError(f"{self.path} is not valid JSON ({error}). Mend it, or move it away.") from error
        if isinstance(fields, dict) and fields.get("version", VERSION) != VERSION:
            raise PaintoverError(
                f"{self.path} has version {quoted(fields['version'])}, and this Paintover reads {VERSION}. Upgrade it."
            )
        if not isinstance(fields, dict) or "version" not in fields or not isinstance(fields.get("views"), dict):
            raise PaintoverError(f'{self.path} lacks its "version" or its "views". Mend it, or move it away.')
        return fields

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        lock = self.path.with_name(f".{self.path.name}.lock")
        try:
            with SoftFileLock(lock, timeout=_LOCK_WAIT_S):
                fields = self._read()
                yield fields["views"]
                data = (_laid_out(fields) + "\n").encode("utf-8", "backslashreplace")
                limits.VIEWS.check(self.path, len(data))
                with replacing(self.path.resolve()) as partial:
                    partial.write_bytes(data)
        except Timeout as error:
            raise PaintoverError(f"Another program is saving {self.path}. If none is, delete {lock}.") from error
        except OSError as error:
            raise explained(error) from error


def _check_name(name: str, taken: Container[str]) -> None:
    if not name.strip() or len(name) > MAX_NAME_LENGTH or re.search(r"[\x00-\x1f\ud800-\udfff]", name):
        raise PaintoverError(f"{quoted(name)} cannot name a view. Give one line of 1 to {MAX_NAME_LENGTH} characters.")
    if name in taken:
        raise PaintoverError(f"There is a view named {quoted(name)} already. Choose another name.", code="exists")


def _laid_out(value: Any, depth: int = 0) -> str:
    """JSON with one line for each key of a view."""
    if depth > 3 or not isinstance(value, dict | list) or not value:
        return json.dumps(value, ensure_ascii=False)
    indent = "\n" + "  " * (depth + 1)
    if isinstance(value, list):
        return f"[{','.join(indent + _laid_out(item, depth + 1) for item in value)}{indent[:-2]}]"
    lines = (f"{indent}{_laid_out(name)}: {_laid_out(item, depth + 1)}" for name, item in value.items())
    return f"{{{','.join(lines)}{indent[:-2]}}}"
