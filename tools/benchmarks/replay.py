"""A live session with no socket or thread, in which painting takes its time by the frames' clock, whatever the load."""

from collections.abc import Iterable, Iterator

from paintover.core.frame import Frame
from paintover.live.backlog import Backlog
from paintover.live.memory_snapshot import MemorySnapshot, TimedFrame
from paintover.live.options import LiveOptions
from paintover.live.painter import LivePainter
from paintover.live.presenter import PresentedFrame, Presenter
from paintover.renderers.interface import Renderer
from paintover.renderers.stream import Stream
from paintover.styles.style import Library, Style

PAINT_S = 0.15
"""What a frame costs the painter on top of the delay. About nano's on two slow cores at 512x288."""


class Replay:
    def __init__(
        self, renderer: Renderer, options: LiveOptions, paint_s: float = PAINT_S, style: Style | None = None
    ) -> None:
        self.notices: list[str] = []
        self.painter = LivePainter(
            renderer, Stream(renderer, style or Library().get(None)), 0, options, self.notices.append
        )
        self.presenter, self._backlog = Presenter(options), Backlog(renderer.spec)
        self._delay_s, self._paint_s = options.paint_delay_s, paint_s
        self._work: Iterator[TimedFrame] = iter(())
        self._due_s: list[float] = []

    def play(self, frames: Iterable[Frame]) -> Iterator[tuple[PresentedFrame, MemorySnapshot]]:
        """What each frame shows, and the snapshot that it was drawn from."""
        for frame in frames:
            while self._due_s and self._due_s[0] <= frame.time_s:
                self._due_s.pop(0)
                next(self._work, None)
            snapshot = self.painter.snapshot_for(frame)
            shown = self.presenter.present(frame, snapshot)
            self._backlog.offer(shown)
            if not self._due_s:
                next(self._work, None)
                timed_frames = self._backlog.take()
                if self.painter.needs_paint(timed_frames):
                    self._work = self.painter.paint(timed_frames)
                    self._due_s = [
                        frame.time_s + self._delay_s + self._paint_s * (i + 1) for i in range(len(timed_frames))
                    ]
            yield shown, snapshot
