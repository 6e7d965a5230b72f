"""Records a person's play, with their inputs, as a run of clips."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path

from paintover.clips import manifest as mf
from paintover.clips.caption import note_subjects
from paintover.clips.contact_sheet import frames_to_show
from paintover.clips.scenarios.spec import Scenario
from paintover.clips.scenarios.timeline import TickState
from paintover.clips.writer import ClipWriter
from paintover.core.errors import PaintoverError
from paintover.core.files import new_folder
from paintover.recording.connection import Connection, EngineLeftError
from paintover.recording.director import Director
from paintover.recording.interpreter import Captured
from paintover.recording.jobs import training_caption
from paintover.wire import messages as m
from paintover.wire import pixels
from paintover.wire import recording_messages as d

log = logging.getLogger("paintover")

_ENDLESS = 1_000_000


def _stepped(connection: Connection, settings: Scenario, frames: int) -> Iterator[Captured]:
    """From an engine in record mode, whose game advances one fixed step for each tick."""
    s = settings
    roll = d.Roll(
        clip=0, frames=frames, fps=s.fps, width=s.width, height=s.height, materials=s.materials, free_play=True
    )
    moments = (TickState(index, index / s.fps) for index in range(frames))
    return (take for _, take in Director(connection).takes(roll, moments))


def _streamed(connection: Connection) -> Iterator[Captured]:
    """From any client of a backend. It is answered with its own blockout."""
    layout = {"part": 1, "format": connection.hello.reply_format, "compression": connection.hello.reply_compression}
    last: int | None = None
    skipped = 0
    try:
        while True:
            header, parts = connection.receive("frame")
            if isinstance(header, m.Flush | m.SetStyle):
                connection.send(m.Flushed() if isinstance(header, m.Flush) else m.StyleSet(style="", style_revision=0))
            if not isinstance(header, m.FrameHeader):
                continue
            take, empty = connection.interpreter.captured(header, parts), 0 in (header.width, header.height)
            reply = m.ReplyHeader.model_validate({
                "index": header.index, "status": "skipped" if empty else "unpainted", "width": header.width,
                "height": header.height, "color": None if empty else layout, "style": "", "style_revision": 0,
                "reason": "The frame has no pixels." if empty else "A recorder does not paint.",
            })  # fmt: skip
            connection.send(reply, *(() if empty else [pixels.pack_reply(take.frame.color, connection.hello)]))
            skipped, last = skipped + (0 if last is None else max(header.index - last - 1, 0)), header.index
            if not empty:
                yield take
    finally:
        if skipped:
            log.warning(
                "The game left out %d frames. Its record mode waits for each; so does an exact client.", skipped
            )


class Play:
    """A clip ends after `settings.frames` frames, or where the size, the level or the clock breaks."""

    def __init__(self, connection: Connection, settings: Scenario, most_clips: int | None, engine: str | None) -> None:
        connection.await_engine()
        frames = settings.frames * most_clips if most_clips else _ENDLESS
        source = _stepped(connection, settings, frames) if connection.hello.mode == "record" else _streamed(connection)
        self._settings, self._takes = settings, self._until_stopped(source)
        self._engine = engine or connection.hello.client
        self._most_clips, self.fault = most_clips, ""

    def _until_stopped(self, takes: Iterator[Captured]) -> Iterator[Captured]:
        """Play cannot be done again, so whatever ends it, the frames so far are kept."""
        try:
            with suppress(EngineLeftError):
                yield from takes
        except PaintoverError as error:
            self.fault = str(error)

    def clips(self, output: Path, on_frame: Callable[[], None]) -> Iterator[Path]:
        self._next: Captured | None = None
        free = (n for n in count() if not (output / f"clip-{n:04}").exists())
        for number in islice(free, self._most_clips):
            if (first := self._next or next(self._takes, None)) is None:
                return
            self._write(output / f"clip-{number:04}", number, first, on_frame)
            yield output / f"clip-{number:04}"

    def _write(self, folder: Path, number: int, first: Captured, on_frame: Callable[[], None]) -> None:
        s, last, self._next = self._settings, first, None
        origin = mf.Origin(
            source="play", engine=self._engine, fps=s.fps, level=first.frame.level, clip=number, genre=s.genre
        )
        described = {group.name: group.description for group in s.cast}
        subjects: dict[str, mf.Subject] = {}
        with new_folder(folder) as partial, ClipWriter(partial, origin, frames_to_show(s.frames)) as writer:
            for take in islice(chain([first], self._takes), s.frames):
                if _outline(take) != _outline(first) or take.frame.time_s < last.frame.time_s:
                    self._next = take
                    break
                writer.add(take.frame, take.target, take.target_depth_m)
                note_subjects(subjects, take.frame, described)
                last = take
                on_frame()
            writer.origin = origin.model_copy(update={"subjects": list(subjects.values())})
            writer.finish(training_caption(writer.origin, s))


def _outline(take: Captured) -> tuple[object, ...]:
    return take.frame.size, take.frame.level, take.target is None
