"""Decides when a still frame need not be sent again."""

import numpy as np

from paintover.wire.client import Reply

_QUIET_S = 0.5  # Two fades, since a paint comes as two keyframes.
_MAX_FAILURES = 3


class Settling:
    """It is `done` once a frame from `first_index` on has been painted and has faded in, or painting keeps failing."""

    def __init__(self, first_index: int) -> None:
        self._first_index, self.done = first_index, False
        self._steady: tuple[Reply, float] | None = None
        self._discarded: int | None = None

    def note(self, reply: Reply, now_s: float) -> None:
        if reply.index < self._first_index:
            return
        discarded = reply.discarded or 0
        self._discarded = discarded if self._discarded is None else self._discarded
        if reply.painted_index is None or reply.painted_index < self._first_index:
            self._steady, self.done = None, discarded - self._discarded >= _MAX_FAILURES
        elif self._steady and np.array_equal(self._steady[0].color, reply.color):
            self.done = now_s - self._steady[1] >= _QUIET_S
        else:
            self._steady = reply, now_s
