"""Rows of frames around the moments at which a ghost, a halo or a hole would show."""

from itertools import pairwise

import numpy as np
from paintover.clips.clip import Clip
from paintover.core.frame import Array

_AROUND, _SIDE = (-1, 0, 1, 12), 3


def around_changes(clip: Clip, shown: list[Array], from_frame: int) -> list[list[Array]]:
    """For the largest spawn and the largest death from that frame on: a row of the blockout, and one of `shown`."""
    events: dict[str, tuple[int, int, Array]] = {}
    for frame, (before, now) in enumerate(pairwise(clip.records()), 1):
        for name, there, absent in (("spawn", now, before), ("death", before, now)):
            for record in there:
                changed = record.id not in {other.id for other in absent} and from_frame <= frame
                if changed and record.box and frame + _AROUND[-1] < len(shown):
                    event = record.pixels, frame, np.reshape(record.box, (2, 2)).mean(axis=0)
                    events[name] = max(events.get(name, event), event, key=lambda e: e[0])
    blockouts, size, rows = [frame.color for frame in clip.frames()], np.array(clip.size) // _SIDE, []
    for _, frame, centre in events.values():
        left, top = (centre - size / 2).clip(0, clip.size - size).astype(int)
        for pictures in (blockouts, shown):
            crops = (pictures[frame + step][top : top + size[1], left : left + size[0]] for step in _AROUND)
            rows.append([crop.repeat(2, axis=0).repeat(2, axis=1) for crop in crops])
    return rows
