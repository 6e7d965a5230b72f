"""Finds a renderer's objective."""

from importlib import import_module

from paintover.core.errors import PaintoverError
from paintover.core.text_files import choices
from paintover.renderers.pretrained import hub
from paintover.renderers.pretrained.catalog import MODELS
from paintover.renderers.pretrained.choice import name_of, parse
from paintover.training.objective import Objective

_TRAINABLE = ["nano", *(name for name in MODELS if name != "wan-stream")]


def objective_for(renderer: str) -> Objective:
    """`renderer` is what follows --renderer."""
    if renderer == "nano":
        from paintover.training.nano.objective import NanoObjective

        return NanoObjective()
    name = name_of(renderer)
    if name == "wan-stream":
        raise PaintoverError("wan-stream paints with wan's LoRAs. Train with --renderer wan.")
    if name == "nano":
        raise PaintoverError("nano takes no model and no options. Give just --renderer nano.")
    if name not in _TRAINABLE:
        raise PaintoverError(f"There is no renderer named {name!r} to train. {choices(name, _TRAINABLE)}")
    choice = parse(renderer)
    if choice.offload:
        raise PaintoverError("Training cannot offload blocks. Leave out offload=yes, and use --fsdp over several GPUs.")
    hub.require_extra(name)
    # Each family imports much of diffusers, so only the one in use is imported.
    objective: Objective = import_module(f"paintover.training.pretrained.{choice.model.family}").build(choice)
    return objective
