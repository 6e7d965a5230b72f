"""What distilling needs to know of a renderer, beyond what training does."""

import hashlib
from abc import abstractmethod
from dataclasses import replace
from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of
from paintover.renderers.interface import Renderer
from paintover.renderers.stream import Stream
from paintover.styles.style import Style
from paintover.training.objective import Objective

MAX_STUDENT_STEPS = 4


def _contents(path: Path | None) -> list[str]:
    files = [] if path is None else sorted(path.rglob("*")) if path.is_dir() else [path]
    return [hash_of(file) for file in files if file.is_file()]


class Student(Objective):
    """It learns from its teacher's paint, so its clips need neither a finished view nor a caption."""

    needs_target = False
    strength = 1.0
    """Of its style. A student whose LoRA holds all of the teacher's strength has 1."""

    def set_teacher(self, teacher: Style, steps: int, teacher_steps: int, most_teacher_steps: int) -> None:
        """A style's own steps are the teacher's if they are more than a student's could be."""
        if teacher.steps and teacher.steps > MAX_STUDENT_STEPS:
            teacher_steps = teacher.steps
        if teacher_steps > most_teacher_steps:
            raise PaintoverError(
                f"The style {teacher.name} asks for {teacher_steps} steps. Give at most {most_teacher_steps}."
            )
        self.teacher, self.steps, self.reads_text = replace(teacher, steps=teacher_steps), steps, False
        # By content, so that a run outlives moving the teacher's folder.
        files = teacher.reference, teacher.loras.get(self.family), teacher.lora_for(self.name)
        words = replace(self.teacher, name="", loras={}, reference=None)
        self.identity = hashlib.sha256(repr((words, *map(_contents, files))).encode()).hexdigest()
        self.facts = {"teacher": self.identity, "student steps": steps}

    @property
    def work_name(self) -> str:
        return f"{self.name}-student"

    @property
    def plan(self) -> str:
        return f"The teacher paints {self.teacher.name} in {self.teacher.steps} steps, and the student in {self.steps}."

    @property
    def undistilled(self) -> Style:
        """The teacher's style in the student's steps, which is where the student starts."""
        return replace(self.teacher, steps=self.steps, guidance=None, negative="")

    @abstractmethod
    def teacher_stream(self, renderer: Renderer) -> Stream:
        """A stream that paints as the teacher, with the student's noise. `renderer` is from `previewing`."""
