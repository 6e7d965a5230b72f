"""Finds renderers by name."""

import logging
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from paintover.core.errors import PaintoverError
from paintover.renderers.gpu.accelerators import card
from paintover.renderers.pretrained import auto, hub
from paintover.renderers.pretrained.catalog import MODELS
from paintover.renderers.pretrained.choice import name_of, parse
from paintover.renderers.user_data import require_consent

if TYPE_CHECKING:  # The interface brings numba, which `--help` has no need of.
    from paintover.renderers.interface import Renderer

log = logging.getLogger("paintover")

DEFAULT_RENDERER = "nano"
_GROUP = "paintover.renderers"


def load_renderer(spec: str, *, live: bool = False, download: bool = True) -> "Renderer":
    """`spec` is what follows --renderer. It may hold paths, so it must never come from a client.

    `live` tells `auto` that someone will be waiting for each frame.
    """
    name = name_of(spec)
    if name in MODELS:
        choice = parse(spec)
        require_consent(choice.model)
        hub.require_extra(name)
        from paintover.renderers.pretrained.loading import open_renderer

        return open_renderer(choice, download=download)
    others = entry_points(group=_GROUP)
    if name not in (names := {"auto", "nano", *MODELS, *others.names}):
        raise PaintoverError(f"There is no renderer named {name!r}. Choose from: {', '.join(sorted(names))}.")
    if spec != name:
        raise PaintoverError(f"{name} takes no model and no options. Give just --renderer {name}.")
    if name == "auto":
        return _best(live, download)
    if name == "nano":
        from paintover.renderers.nano.renderer import NanoRenderer

        return NanoRenderer()
    renderer: Renderer = others[name].load()()
    return renderer


def _best(live: bool, download: bool) -> "Renderer":
    *picks, last = auto.ranked(card(), live=live, has_extra=not hub.missing_packages())
    for pick in picks:
        log.warning(auto.announcement(pick))
        try:
            return load_renderer(pick.name, download=download)
        except PaintoverError as error:
            log.warning("%s cannot start, so auto takes the next best. %s", pick.name, error)
    log.warning(auto.announcement(last))
    return load_renderer(last.name)
