"""Finds a renderer's student, or says why it can have none."""

from importlib import import_module

from paintover.core.errors import PaintoverError
from paintover.core.text_files import choices
from paintover.renderers.pretrained import hub
from paintover.renderers.pretrained.choice import name_of, parse
from paintover.styles.style import Style
from paintover.training.distilling.student import Student

_SUITED = ["nano", "image", "image-xl", "wan", "wan-stream"]
_UNSUITED = {
    "h3": "H3's licence is reported to bar training other models on its output, and it cannot stream",
    "wan-14b": "wan-stream's causal weights are for the 1.3B model, which a LoRA of the 14B one does not fit",
    "wan-gbuffer": "it has no causal form, so its student could not stream",
}


def student_renderer(renderer: str) -> str:
    """wan's student is wan-stream."""
    return f"wan-stream{renderer.removeprefix('wan')}" if name_of(renderer) == "wan" else renderer


def student_for(renderer: str, teacher: Style, steps: int | None) -> Student:
    if (name := name_of(renderer)) in _UNSUITED:
        raise PaintoverError(
            f"{name} cannot be distilled: {_UNSUITED[name]}. Train the style for wan, and distil that."
        )
    if name not in _SUITED:
        raise PaintoverError(f"There is no renderer named {name!r} to distil. {choices(name, _SUITED)}")
    if name == "nano":
        if renderer != name:
            raise PaintoverError("nano takes no model and no options. Give just --renderer nano.")
        from paintover.training.distilling.nano import NanoStudent

        return NanoStudent(teacher, steps or 1)
    choice = parse(renderer)
    if choice.model.family == "image" and "few_step" not in choice.sources:
        raise PaintoverError(
            f"{name}'s student starts from the few-step LoRA, with its sampler. Leave out few_step=none."
        )
    hub.require_extra(name)
    family = import_module(f"paintover.training.distilling.{choice.model.family}")
    student: Student = family.build(choice, teacher, steps or 2)
    return student
