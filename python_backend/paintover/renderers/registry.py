"""Finds renderers by name."""

from importlib.metadata import entry_points

from paintover.errors import PaintoverError
from paintover.renderers.interface import Renderer

DEFAULT_RENDERER = "nano"
_GROUP = "paintover.renderers"


def load_renderer(name: str) -> Renderer:
    found = entry_points(group=_GROUP)
    if name not in found.names:
        raise PaintoverError(f"There is no renderer named {name!r}. Choose from: {', '.join(sorted(found.names))}.")
    renderer: Renderer = found[name].load()()
    return renderer
