"""Shows that the finished view gains and loses an entity on the same frame as its proxy, even under a still camera."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from paintover.frame import Array, Frame
from paintover.validation.findings import Finding

_FEWEST_PIXELS, _RATIO, _MARGIN_LEVELS = 60, 2.5, 4


class Arrivals:
    def __init__(self) -> None:
        self.proven = 0
        self._window: deque[tuple[Frame, Array]] = deque(maxlen=4)
        self._misfits: list[tuple[int, str]] = []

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
        if mask.sum() >= _FEWEST_PIXELS:
            early, due, late = np.abs(np.diff([t[mask].astype(np.float32) for t in targets], axis=0)).mean(axis=(1, 2))
            self.proven += bool(due > 1.3 * max(early, late))
            if max(early, late) > _RATIO * due + _MARGIN_LEVELS:
                self._misfits.append((frames[2].index, "early" if early > late else "late"))

    def findings(self) -> Iterator[Finding]:
        for index, fault in self._misfits[:1]:
            message = (
                f"target shows the count change of frame {index} one frame {fault}. Spawn twins with their proxies."
            )
            yield Finding(severity="error", check="alignment", subject="target", frame=index, message=message)
