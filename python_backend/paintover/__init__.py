"""Paintover paints game blockouts in a finished style. These names are its public Python surface."""

import time
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Camera, Entity, Frame
from paintover.wire.client import Client, Reply

__all__ = ["Camera", "Client", "Entity", "Frame", "PaintoverError", "Reply", "read_clip", "write_clip"]

_IMPORTED_AT = time.time()  # A source file that changes after this may differ from the module that was loaded.


def read_clip(folder: str | PathLike[str]) -> Iterator[Frame]:
    """A recorded clip's frames, as its engine sent them, read one at a time."""
    from paintover.clips.clip import Clip  # Here, since a client that only streams has no need of the video libraries.

    return Clip(Path(folder)).frames()


def write_clip(
    folder: str | PathLike[str],
    pairs: Iterable[tuple[Frame, Array] | tuple[Frame, Array, Array]],
    *,
    fps: float,
    description: str | None = None,
    force: bool = False,
) -> None:
    """Store blockout frames, each with the finished picture of its tick, as one clip for `paintover train`.

    A third item may give the entity id of each finished pixel, from which nano learns the game's own figures.
    `description` is the setting, for the caption. What the validator finds goes to the "paintover" logger.
    The folder must be new or empty; with `force`, a clip in it is replaced and other files are kept.
    """
    from paintover.recording.pairs import write_pairs

    write_pairs(Path(folder), pairs, fps, description, force=force)
