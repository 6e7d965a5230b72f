"""Keeps each clip's examples in one file, named by all that decides them, so that they are encoded once."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from paintover.clips.augment import augmented_pairs
from paintover.clips.clip import Clip
from paintover.clips.manifest import BLOCKOUT, TARGET
from paintover.core.errors import PaintoverError
from paintover.core.files import replacing
from paintover.training.objective import Objective, Pairs, Tensors
from paintover.training.selection import caption_of, identity_of

VERSION = 1
_INDEX = "paintover_examples"


@dataclass(frozen=True, eq=False)
class ExampleCache:
    """One clip's examples, as it was recorded or augmented."""

    clip: Clip
    augmented: bool
    objective: Objective
    folder: Path

    @cached_property
    def key(self) -> str:
        words = caption_of(self.clip) if self.objective.reads_text else ""
        facts = (
            VERSION,
            identity_of(self.clip),
            words,
            self.augmented,
            self.objective.cache_key,
            self.objective.encoders,
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]

    @property
    def path(self) -> Path:
        return self.folder / f"{self.key}.safetensors"

    def index(self) -> list[tuple[str | None, list[str]]] | None:
        """Each example's bucket and the names of its tensors; None if the file is absent or damaged."""
        try:
            with safe_open(self.path, "pt") as file:
                return [(bucket, names) for bucket, names in json.loads(file.metadata()[_INDEX])]
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            return None

    def fill(self) -> None:
        rng = np.random.default_rng([int(identity_of(self.clip)[:16], 16), self.augmented])
        pairs: Pairs = zip(
            self.clip.frames(), self.clip.pictures(TARGET if self.clip.target else BLOCKOUT), strict=True
        )
        examples = list(
            self.objective.examples(self.clip, augmented_pairs(pairs, rng) if self.augmented else pairs, rng)
        )
        tensors = {
            f"{number}.{name}": tensor.detach().cpu().contiguous()
            for number, example in enumerate(examples)
            for name, tensor in example.tensors.items()
        }
        with replacing(self.path) as partial:
            save_file(tensors, partial, {_INDEX: json.dumps([(e.bucket, list(e.tensors)) for e in examples])})

    def read(self, number: int, names: list[str]) -> Tensors:
        try:
            with safe_open(self.path, "pt") as file:
                # Copied, so that it is the loading thread that waits for the disk.
                return {name: file.get_tensor(f"{number}.{name}").clone() for name in names}
        except (OSError, SafetensorError) as error:
            raise PaintoverError(
                f"The cached examples of {self.clip.folder} in {self.path} cannot be read ({error}). "
                "Run the same command again to make them afresh."
            ) from None
