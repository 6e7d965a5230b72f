"""Which earlier chunks a streaming chunk attends to: the anchor, one found by its view, and the most recent."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from paintover.core.frame import Frame
from paintover.history.keyframes import Keyframe, overlaps
from paintover.history.reproject import reusable_depth

MAX_VIEWS = 32
_NEW_VIEW_BELOW, _WORTH_RECALLING = 0.7, 0.1


@dataclass(frozen=True, eq=False)
class Chunk:
    """A chunk's inputs, from which its keys and values can be recomputed, at under a hundredth of their size."""

    number: int
    latents: Tensor
    control: Tensor
    view: Keyframe


class Context:
    """`cache` holds keys and values for the chunks last chosen, and for the one painted since."""

    def __init__(self, recent: int) -> None:
        self.anchor: Chunk | None = None
        # One spare, used when no view is worth recalling, so that every chunk costs the same.
        self.recent: deque[Chunk] = deque(maxlen=recent + 1)
        self.views: deque[Chunk] = deque(maxlen=MAX_VIEWS)
        self.cache: dict[Chunk, Tensor] = {}
        self._count = 0

    def cut(self) -> None:
        """A new shot. Views of the level can still be recalled."""
        self.anchor, self.cache = None, {}
        self.recent.clear()

    def restyle(self) -> None:
        """Only the recent chunks stay, so that the picture flows on. The next chunk is the new look's anchor."""
        if self.anchor and not self.recent:
            self.recent.append(self.anchor)
        self.anchor, self.cache = None, {}
        self.views.clear()

    def choose(self, frame: Frame) -> list[Chunk]:
        """The context for a chunk that ends with this frame, oldest first."""
        anchored, near = [self.anchor] if self.anchor else [], list(self.recent)
        others = [chunk for chunk in self.views if chunk not in near and chunk is not self.anchor]
        if others and self.anchor:
            shares = overlaps(frame, [chunk.view for chunk in others])
            if max(shares) > _WORTH_RECALLING + max(overlaps(frame, [chunk.view for chunk in (*anchored, *near)])):
                near = [others[int(np.argmax(shares))], *near[len(near) == self.recent.maxlen :]]
        chosen = [*anchored, *near]
        self.cache = {chunk: memory for chunk, memory in self.cache.items() if chunk in chosen}
        return chosen

    def add(self, latents: Tensor, control: Tensor, frame: Frame) -> Chunk:
        moving = None if frame.instances is None else frame.instances > 0
        depth = None if frame.depth_m is None else reusable_depth(frame.depth_m, moving)
        chunk = Chunk(self._count, latents, control, Keyframe(frame.index, np.empty((0, 0, 4)), depth, frame.camera))
        self._count += 1
        if self.anchor is None:
            self.anchor = chunk
            self.recent.clear()
        else:
            self.recent.append(chunk)
        seen = max(overlaps(frame, [other.view for other in self.views]), default=0)
        if depth is not None and frame.camera and seen < _NEW_VIEW_BELOW:
            self.views.append(chunk)
        return chunk
