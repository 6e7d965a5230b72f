"""Checks that the finished view gains and loses an entity on the same frame as its proxy, even under a still camera."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from paintover.clips.validation.findings import ValidationFinding
from paintover.core.frame import Array, Frame

_MIN_PIXELS, _RATIO, _PROOF_RATIO, _MARGIN_LEVELS = 60, 2.5, 1.2, 4


def _spike(pictures: Sequence[Array], mask: Array, ratio: float = _RATIO) -> str | None:
    """Which of the three steps between four pictures changes the masked pixels far more than the other two."""
    steps = np.abs(np.diff([picture[mask].astype(np.float32) for picture in pictures], axis=0)).mean(axis=(1, 2))
    _, second, most = np.sort(steps)
    return ("early", "due", "late")[int(steps.argmax())] if most > ratio * second + _MARGIN_LEVELS else None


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
            if (when := _spike(targets, mask)) in ("early", "late"):
                self._mismatches.append((frames[2].index, when))

    def findings(self) -> Iterator[ValidationFinding]:
        for index, fault in self._mismatches[:1]:
            message = (
                f"target shows the count change of frame {index} one frame {fault}. Spawn twins with their proxies."
            )
            yield ValidationFinding(severity="error", check="alignment", subject="target", frame=index, message=message)
