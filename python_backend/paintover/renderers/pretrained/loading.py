"""From a choice of renderer to its parts, and from those to a renderer that has checked itself."""

import logging
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

import torch

from paintover.renderers.gpu import checks
from paintover.renderers.gpu.placement import Placement, explaining_memory, place
from paintover.renderers.home import require_consent
from paintover.renderers.pretrained import hub
from paintover.renderers.pretrained.choice import Choice
from paintover.renderers.pretrained.renderer import Parts, PretrainedRenderer

log = logging.getLogger("paintover")


def _family(choice: Choice, module: str) -> Any:
    """Each family imports much of diffusers, so only the one in use is imported."""
    hub.require_extra(choice.name)
    return import_module(f"paintover.renderers.pretrained.{choice.model.family}.{module}")


def load_parts(choice: Choice, where: Placement, *, download: bool = True) -> Parts:
    require_consent(choice.model)
    family = _family(choice, "parts")
    with explaining_memory(choice):
        parts: Parts = family.load(choice, hub.locate(choice, download=download), where)
    return parts


def meta_denoiser(choice: Choice, *, download: bool = False) -> Any:
    """The denoiser without its weights: as configured on disk, or else as published."""
    family = _family(choice, "parts")
    try:
        base = hub.locate(replace(choice, sources={"base": choice.sources["base"]}), download=download)["base"]
    except hub.UnavailableError:
        base = None
    with torch.device("meta"):
        return family.bare_denoiser(choice, base)


def renderer_of(parts: Parts, *, borrowed: bool = False) -> PretrainedRenderer:
    with explaining_memory(parts.choice):
        renderer: PretrainedRenderer = _family(parts.choice, "renderer").build(parts, borrowed=borrowed)
        if "flash" in parts.place.fast and not borrowed:
            renderer.attention = checks.use_flash_attention(parts.attending(), parts.probe) or renderer.attention
    return renderer


def checked_parts(choice: Choice, load: Callable[[Placement], Parts]) -> Parts:
    """Parts in half precision if that gives full precision's answers here, and otherwise in full."""
    where = place(choice)
    parts = load(where)
    if where.dtype != torch.float32 and (fault := checks.half_precision_fault(parts.probe)):
        log.warning("%s in %s %s, so it runs in float32.", choice.name, str(where.dtype).removeprefix("torch."), fault)
        del parts
        parts = load(place(replace(choice, fast=where.fast - {"half", "flash"})))
    return parts


def open_renderer(choice: Choice, *, download: bool = True) -> PretrainedRenderer:
    return renderer_of(checked_parts(choice, lambda where: load_parts(choice, where, download=download)))
