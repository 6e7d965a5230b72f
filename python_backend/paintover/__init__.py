"""Paintover paints game blockouts in a finished style. These names are its public Python surface."""

from paintover.errors import PaintoverError
from paintover.frame import Camera, Entity, Frame

__all__ = ["Camera", "Entity", "Frame", "PaintoverError"]
