"""Paintover paints game blockouts in a finished style. These names are its public Python surface."""

from paintover.errors import PaintoverError
from paintover.frame import Camera, Entity, Frame
from paintover.wire.client import Client, Reply

__all__ = ["Camera", "Client", "Entity", "Frame", "PaintoverError", "Reply"]
