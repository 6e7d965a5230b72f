"""`nano` behind the trainer's interface."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from numpy.random import Generator
from torch import nn

from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.core.files import ASSETS, hash_of
from paintover.core.instructions import understood
from paintover.core.outputs import MARK_KEY
from paintover.renderers.interface import Renderer
from paintover.renderers.nano import custom_figures, weights
from paintover.renderers.nano.figures import Figures
from paintover.renderers.nano.network import Nano
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.training.nano import windows
from paintover.training.nano.custom_figures import fit_custom_figures
from paintover.training.nano.lora_file import lora_stamp, save_halves
from paintover.training.nano.loss_module import NanoLossModule
from paintover.training.nano.patterns import started_table
from paintover.training.objective import Example, Footprint, Objective, Pairs, Tensors
from paintover.training.settings import TrainingSettings

_BASE = ASSETS / "nano" / weights.BASE_FILE
_ACTIVATION_BYTES = 24 << 20


class NanoObjective(Objective):
    name = family = "nano"
    fewest_frames, reads_text, micro_batch, cache_key = 1, False, 8, "windows 1"

    def check(self, clip: Clip) -> None:
        """Instructions are applied over a style's paint, so a style that had learned them would show them twice."""
        if self.needs_target and any(understood(line.instructions)[0] for line in clip.frame_lines()):
            raise PaintoverError(
                "its target follows instructions, and a nano style is the look without any. Record it without them."
            )

    def footprint(self, clips: Sequence[Clip], settings: TrainingSettings, *, checkpointing: bool) -> Footprint:
        with torch.device("meta"):
            base = Nano()
        factors = sum(settings.rank * (w.shape[0] + w[0].numel()) for w in base.painter.parameters() if w.ndim == 4)
        tables = base.atlas.weight.numel() + base.figures.weight.numel()
        cache = sum(map(windows.pairs_in, clips)) * windows.BYTES_PER_PAIR
        return Footprint(sum(w.numel() for w in base.parameters()), factors + tables, _ACTIVATION_BYTES, cache)

    def load(self, device: torch.device, dtype: torch.dtype, *, sharded: bool = False) -> None:
        """The weights stay float32 at any precision, since the lookups read them on the CPU."""
        self._device, self._base, self.base_hash = device, Nano().eval().requires_grad_(False), hash_of(_BASE)
        self._base.load_state_dict(weights.read(_BASE)[0])
        self._figures, self.encoders = Figures(self._base.figures.weight.numpy()), self.base_hash

    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        return windows.cut(clip, pairs, self._base.reader, self._figures, rng)

    def loss_module(self, settings: TrainingSettings, *, checkpointing: bool) -> nn.Module:
        self._loss_module = NanoLossModule(self._base, settings.rank).to(self._device)
        return self._loss_module

    @torch.no_grad()
    def start(self, loss_module: nn.Module, init_examples: Iterator[tuple[Clip, Tensors]]) -> None:
        nano, portraits = self._loss_module.nano, list[Tensors]()

        def swatches() -> Iterator[tuple[Clip, Tensors]]:
            for clip, tensors in init_examples:
                if "swatch" in tensors:
                    yield clip, tensors
                else:
                    portraits.append(tensors)

        table = nano.atlas.weight.cpu().numpy()
        self._loss_module.change_of("atlas").copy_(torch.from_numpy(started_table(table, swatches()) - table).T)
        for place, (key, volume) in enumerate(fit_custom_figures(portraits)):
            nano.lora_wearers[place], nano.lora_volumes[place] = torch.tensor(key), torch.from_numpy(volume)

    def groups(self, loss_module: nn.Module, settings: TrainingSettings) -> list[dict[str, Any]]:
        factors = [weight for weight in self._loss_module.nano.painter.parameters() if weight.requires_grad]
        # A table's rows are seen rarely. The long memory and the floor keep a lone faint gradient from making speckle.
        sparse = {"betas": (0.9, 0.998), "eps": 1e-6}
        return [
            {"params": factors, "lr": settings.rate, "betas": (0.9, 0.99)},
            {"params": [self._loss_module.change_of("atlas")], "lr": settings.rate, **sparse},
            {"params": [self._loss_module.change_of("figures")], "lr": 10 * settings.rate, **sparse},
        ]

    def save(self, adapter: Tensors, folder: Path, mark: str) -> None:
        named = {weights.PEFT_PREFIX + k.removeprefix("nano.").replace(".default", ""): v for k, v in adapter.items()}
        figure_keys, volumes = (named.pop(f"{weights.PEFT_PREFIX}lora_{name}") for name in ("wearers", "volumes"))
        own, stamp = figure_keys[:, 0] >= 0, lora_stamp(self.base_hash)
        save_halves({"wearers": figure_keys[own].int(), "volumes": volumes[own]}, folder / custom_figures.FILE, stamp)
        self._loss_module.config.save_pretrained(str(folder))
        save_halves(named, folder / weights.LORA_FILE, stamp | {MARK_KEY: mark})

    @cached_property
    def _renderer(self) -> Renderer:
        return NanoRenderer()

    @contextmanager
    def previewing(self) -> Iterator[Renderer]:
        yield self._renderer
