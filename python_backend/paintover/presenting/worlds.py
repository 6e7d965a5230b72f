"""A session's worlds: one for each level, style and set of instructions, within one budget."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace

from paintover.errors import PaintoverError
from paintover.frame import Frame
from paintover.history.saved import Label
from paintover.presenting.options import LiveOptions
from paintover.presenting.wardrobe import Wardrobe
from paintover.presenting.world import World
from paintover.renderers.following import followed
from paintover.renderers.interface import Renderer
from paintover.renderers.styles import Style

MOST_WORLDS = 32
_MOST_DRESSED = 8  # Entities' paint is outside the budget, so fewer worlds keep theirs.


def label_of(renderer: Renderer, style: Style, seed: int, frame: Frame) -> Label:
    spec, digest = renderer.spec, hashlib.sha256()
    lora = style.lora_for(spec.name)
    for path in filter(None, [style.reference, *(sorted(lora.rglob("*")) if lora and lora.is_dir() else [lora])]):
        digest.update(path.read_bytes() if path.is_file() else b"")
    words = [style.colors, style.classes, style.groups, style.negative, style.guidance, style.control]
    digest.update(json.dumps([style.steps, *(words if spec.reads_text else [])]).encode())
    variant = json.dumps([float(style.strength), seed, style.prompt if spec.reads_text else ""])
    hashes = renderer.weights_hash, digest.hexdigest()
    return Label(frame.level, style.name, spec.name, variant, *hashes, followed(frame.instructions, spec))


class Worlds:
    """With `reopen`, a world starts from its saved memory. `tell` passes a notice to the user."""

    def __init__(self, options: LiveOptions, tell: Callable[[str], None], *, reopen: bool) -> None:
        self._options, self._tell, self._reopen = options, tell, reopen
        self._kept: dict[Label, World] = {}

    def __getitem__(self, label: Label) -> World:
        return self._kept[label]

    @property
    def nbytes(self) -> int:
        return sum(world.memory.nbytes for world in self._kept.values())

    def enter(self, label: Label) -> World:
        """Make this the world in use."""
        world = self._kept[label] = self._kept.pop(label) if label in self._kept else self._opened(label)
        return world

    def kin(self, label: Label) -> dict[Label, World]:
        """The painted worlds that differ from this one only in their instructions."""
        return {
            other: world
            for other, world in self._kept.items()
            if world.fill and other != label and replace(other, instructions=label.instructions) == label
        }

    def save(self, label: Label) -> None:
        """With its kin, so that pins made by day are not lost by saving at night."""
        if self._options.shelf is None:
            raise PaintoverError("This backend saves no memory. Start it with --memory FOLDER.", code="memory")
        for each, world in ({label: self[label]} | self.kin(label)).items():
            merged, notice = self._options.shelf.save(each, world.saved, world.synced)
            world.restore(merged)
            if notice:
                self._tell(notice)

    def make_room(self) -> None:
        """The others keep their paint for as long as the one in use does not need the room."""
        for world in list(self._kept.values())[:-_MOST_DRESSED]:
            if world.wardrobe.sprites:
                world.wardrobe = Wardrobe()
        for label, world in list(self._kept.items())[:-1]:
            world.recent = world.foreseen = []
            if self.nbytes > self._options.memory_bytes or len(self._kept) > MOST_WORLDS:
                del self._kept[label]
                if any(pin.name not in world.synced for pin in world.memory.pins):
                    look = ", ".join([label.style, *(wish for _, wish in label.instructions)])
                    self._tell(
                        f"Unsaved pins of {label.level or 'the level'} in {look} were dropped to make room. "
                        "Save before leaving a level, a style, a time or a weather, or raise --memory-mb."
                    )

    def _opened(self, label: Label) -> World:
        world = World(self._options)
        try:
            if self._reopen and self._options.shelf and (saved := self._options.shelf.open(label)):
                world.restore(saved)
        except PaintoverError as error:
            self._tell(str(error))
        return world
