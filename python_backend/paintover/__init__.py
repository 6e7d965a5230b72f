"""Paintover paints game blockouts in a finished style. These names are its public Python surface."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from paintover.errors import PaintoverError
from paintover.frame import Camera, Entity, Frame
from paintover.wire.client import Client, Reply

__all__ = ["Camera", "Client", "Entity", "Frame", "PaintoverError", "Reply", "read_clip"]


def read_clip(folder: str | PathLike[str]) -> Iterator[Frame]:
    """A recorded clip's frames, as its engine sent them, read one at a time."""
    from paintover.clips.clip import Clip  # Here, since a client that only streams has no need of the video libraries.

    return Clip(Path(folder)).frames()
