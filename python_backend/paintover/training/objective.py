"""What the trainer needs to know of a renderer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn

from paintover.clips.clip import Clip
from paintover.core.frame import Array, Frame
from paintover.renderers import sizing
from paintover.renderers.interface import Renderer, RendererSpec
from paintover.training.settings import TrainingSettings

Tensors = dict[str, Tensor]
Pairs = Iterator[tuple[Frame, Array]]


@dataclass(frozen=True, eq=False)
class Example:
    """What is cached of one piece of a clip. Those of one `bucket` can share a batch; with None it is never drawn.

    No two tensors may share memory.
    """

    bucket: str | None
    tensors: Tensors


class Sample:
    """A drawn example. All its randomness comes from `rng`, so its loss is the same in whichever process it lands.

    `progress` is the share of the run's steps that came before it.
    """

    def __init__(self, tensors: Tensors, rng: Generator, progress: float = 0.0) -> None:
        self.tensors, self.rng, self.progress = tensors, rng, progress

    def noise(self, shape: Sequence[int]) -> Tensor:
        return torch.from_numpy(self.rng.standard_normal(tuple(shape), "float32"))


def fitted_picture(picture: Array, fit: sizing.Fit, spec: RendererSpec) -> Array:
    """Scaled and padded as its frame is."""
    return sizing.fitted(Frame(0, 0.0, picture), fit, spec).color


@dataclass(frozen=True)
class Footprint:
    """Estimates for the dry run: numbers of weights, and bytes for one sample's activations and for the cache."""

    frozen: int
    trained: int
    activations: int
    cache: int


class Objective(ABC):
    """Making one loads nothing. `load` comes before everything but `footprint`."""

    name: str
    family: str
    fewest_frames: int
    reads_text: bool
    micro_batch: int
    needs_target = True
    """If not, a clip without a finished view has its blockout in that place."""

    device: str | None = None
    """The one that the user asked for."""

    cache_key: str
    """With a clip's hashes and, once loaded, the `encoders`, all that decides the clip's examples."""

    base_hash: str
    encoders: str

    style_keys: Mapping[str, str] = {}
    """What the style file must say for serving to condition as training did."""

    facts: Mapping[str, object] = {}
    """What else must be the same for a run to resume."""

    fits = False
    fit_folder: Path
    """Whether it has a `fit`, and the folder for what that writes, which the run sets."""

    @property
    def work_name(self) -> str:
        """Of the folder that holds its cache and its checkpoint."""
        return self.name

    def check(self, clip: Clip) -> None:  # noqa: B027
        """Raise the reason why this renderer, in particular, cannot learn from the clip."""

    @abstractmethod
    def footprint(self, clips: Sequence[Clip], settings: TrainingSettings, *, checkpointing: bool) -> Footprint: ...

    @abstractmethod
    def load(self, device: torch.device, dtype: torch.dtype, *, sharded: bool = False) -> None:
        """A model that is to be `sharded` waits in the host's memory."""

    @abstractmethod
    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        """Condition and encode one clip's frames, each of which comes with its target."""

    def fit(self, init_examples: Callable[[], Iterator[tuple[Clip, Tensors]]]) -> None:  # noqa: B027
        """Write in `fit_folder` what is not learned by steps. One process does it, before any makes a loss module."""

    @abstractmethod
    def loss_module(self, settings: TrainingSettings, *, checkpointing: bool) -> nn.Module:
        """The frozen base with a fresh LoRA. Called with a list of samples, it gives their mean loss."""

    def start(self, loss_module: nn.Module, init_examples: Iterator[tuple[Clip, Tensors]]) -> None:  # noqa: B027
        """Initialise a fresh LoRA from the examples that have no bucket."""

    def groups(self, loss_module: nn.Module, settings: TrainingSettings) -> list[dict[str, Any]]:
        """AdamW's parameter groups, each with its peak rate."""
        return [{"params": [p for p in loss_module.parameters() if p.requires_grad], "lr": settings.rate}]

    def blocks(self, loss_module: nn.Module) -> list[nn.Module]:
        """The units that FSDP gathers one at a time, innermost first. A model not worth sharding has none."""
        return []

    @abstractmethod
    def save(self, adapter: Tensors, folder: Path, mark: str) -> None:
        """Write the LoRA's tensors as the folder that the renderer loads, with `mark` sealed in its weights."""

    @abstractmethod
    def previewing(self) -> AbstractContextManager[Renderer]:
        """The renderer as it serves, without a second copy of a large model."""
