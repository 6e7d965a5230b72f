"""A clip's contact sheet: a few frames of each stream, with their boxes and counts."""

from collections import Counter
from collections.abc import Collection, Sequence

import cv2
import numpy as np

from paintover.clips.visibility import Visibility
from paintover.core.frame import Array, Frame
from paintover.levels.part_colors import parts_picture

COLUMNS = 8
_CELL_PX, _BAR_PX = 336, 22


def frames_to_show(frames: int, changes: Sequence[int] = ()) -> set[int]:
    """The first and last, those on either side of the first count changes, and then the middle of each longest gap."""
    shown = {0, frames - 1}
    for frame in sorted(set(changes) - {0})[: (COLUMNS - 2) // 2]:
        shown |= {frame - 1, frame}
    while len(shown) < min(COLUMNS, frames):
        order = np.array(sorted(shown))
        widest = int(np.diff(order).argmax())
        shown.add(int(order[widest] + order[widest + 1]) // 2)
    return shown


class ContactSheet:
    def __init__(self, shown: Collection[int]) -> None:
        self._shown = shown
        self._columns: list[list[Array]] = []

    def offer(self, index: int, frame: Frame, target: Array | None, seen: Sequence[Visibility]) -> None:
        if index not in self._shown:
            return
        scale = _CELL_PX / max(frame.size)
        size = _CELL_PX, max(1, round(frame.size[1] * scale))
        pictures = [frame.color] if target is None else [frame.color, target]
        cells = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures]
        for box in (
            np.multiply(s.box, (size[0] / frame.size[0], scale) * 2).round().astype(int) for s in seen if s.box
        ):
            cv2.rectangle(cells[0], (box[:2] - 1).tolist(), box[2:].tolist(), (255, 255, 255))
        near = np.zeros(size[::-1]) if frame.depth_m is None else 1 / cv2.resize(frame.depth_m, size, interpolation=0)
        levels = (near / max(float(np.percentile(near, 99)), 1e-9) * 255).clip(0, 255).astype(np.uint8)
        counts = Counter(entity.group or entity.kind for entity in frame.entities)
        label = f"{index}:  " + ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))
        bar = np.full((_BAR_PX, _CELL_PX, 3), 24, np.uint8)
        cv2.putText(bar, label, (5, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.38, (235, 235, 235), 1, cv2.LINE_AA)
        self._columns.append([bar, *cells, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1]])
        if frame.parts is not None:
            parts = cv2.resize(frame.parts, size, interpolation=cv2.INTER_NEAREST)
            self._columns[-1].append(parts_picture(parts, frame.part_names))

    def png(self) -> bytes:
        columns = [np.vstack(cells) for cells in self._columns]
        height = max(map(len, columns)) + 4
        columns = [np.pad(column, ((0, height - len(column)), (2, 2), (0, 0))) for column in columns]
        across = min(len(columns), COLUMNS // 2)
        columns += [np.zeros_like(columns[0])] * (-len(columns) % across)
        rows = [np.hstack(columns[first : first + across]) for first in range(0, len(columns), across)]
        return bytes(cv2.imencode(".png", np.vstack(rows)[..., ::-1])[1])
