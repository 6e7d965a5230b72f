"""Checks that the finished view gains and loses an entity on the same frame as its proxy, even under a still camera."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from paintover.clips.validation.findings import ValidationFinding
from paintover.core.camera import project, to_camera, to_world, unproject
from paintover.core.frame import Array, Frame

_MIN_PIXELS, _RATIO, _PROOF_RATIO, _MARGIN_LEVELS = 60, 2.5, 1.2, 4
_MAX_SLIDE = 0.15


def _spike(pictures: Sequence[Array], mask: Array, ratio: float = _RATIO) -> str | None:
    """Which of the three steps between four pictures changes the masked pixels far more than the other two."""
    steps = np.abs(np.diff([picture[mask].astype(np.float32) for picture in pictures], axis=0)).mean(axis=(1, 2))
    _, second, most = np.sort(steps)
    return ("early", "due", "late")[int(steps.argmax())] if most > ratio * second + _MARGIN_LEVELS else None


def _is_steady(frames: Sequence[Frame], mask: Array) -> bool:
    """Whether the mask keeps to the same scenery. A lamp or a bright texture may slide under it in the target alone."""
    cameras = [frame.camera for frame in frames if frame.camera]
    depths = [float(np.median(frame.depth_m[mask])) for frame in frames[1:3] if frame.depth_m is not None]
    if len(cameras) < len(frames) or not depths:
        return True
    row, column = np.mean(np.nonzero(mask), axis=1)
    behind = to_world(cameras[1], unproject(cameras[1], column, row, min(max(depths), 1e4)))
    path = np.array([project(camera, to_camera(camera, behind)) for camera in cameras])
    return bool(np.linalg.norm(np.diff(path, axis=0), axis=1).max() < _MAX_SLIDE * np.sqrt(mask.sum()))


class SpawnTimingCheck:
    def __init__(self) -> None:
        self.proven = 0
        self._window: deque[tuple[Frame, Array]] = deque(maxlen=4)
        self._mismatches: list[tuple[int, str]] = []

    def add(self, frame: Frame, target: Array | None) -> None:
        if target is None or frame.instances is None or frame.cut:
            self._window.clear()
            return
        self._window.append((frame, target))
        if len(self._window) < 4:
            return
        frames, targets = zip(*self._window, strict=True)
        alive = [{entity.id for entity in f.entities} for f in frames]
        if not (changed := alive[1] ^ alive[2]) or alive[0] != alive[1] or alive[2] != alive[3]:
            return
        mask = np.isin(frames[1].instances, list(changed)) | np.isin(frames[2].instances, list(changed))
        if mask.sum() < _MIN_PIXELS:
            return
        # Where the blockout itself is busy, the change is lost among other motion, and proves nothing either way.
        if _spike([frame.color for frame in frames], mask) == "due":
            # Limbs move too, so a match needs a smaller spike than a mismatch does.
            self.proven += _spike(targets, mask, _PROOF_RATIO) == "due"
            if (when := _spike(targets, mask)) in ("early", "late") and _is_steady(frames, mask):
                self._mismatches.append((frames[2].index, when))

    def findings(self) -> Iterator[ValidationFinding]:
        for index, fault in self._mismatches[:1]:
            message = (
                f"target shows the count change of frame {index} one frame {fault}. Spawn twins with their proxies."
            )
            yield ValidationFinding(severity="error", check="alignment", subject="target", frame=index, message=message)
