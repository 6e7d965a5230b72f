"""nano's student. In a sample's second window, both it and its teacher have its own paint of the first as history."""

import copy
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.func import functional_call

from paintover.clips.clip import Clip
from paintover.core.outputs import MARK_KEY
from paintover.renderers.interface import Renderer
from paintover.renderers.nano import atlas, custom_figures, figures, weights
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.network import UNet, compose
from paintover.renderers.nano.renderer import CUSTOM_FIGURES_FROM, MAX_STEPS, MergedModel, NanoRenderer
from paintover.renderers.stream import Stream
from paintover.styles.style import Style
from paintover.training.distilling.losses import (
    FEATURE_SHARE,
    TEACHER_STEPS,
    StepPrediction,
    feature_loss,
    output_loss,
    sampled,
)
from paintover.training.distilling.student import Student
from paintover.training.nano import windows
from paintover.training.nano.lora_file import lora_config, lora_stamp, save_halves
from paintover.training.nano.loss_module import TABLES, Window, merged_weights, reprojected_history, window_of
from paintover.training.nano.objective import NanoObjective
from paintover.training.objective import Example, Footprint, Objective, Pairs, Sample, Tensors
from paintover.training.perceptual import PerceptualLoss
from paintover.training.settings import TrainingSettings

# A target that is further than this from the teacher's paint, on average, shows some other look: 13 levels.
_SAME_LOOK = 0.1
_FAINTEST_FACTOR = 1e-5


class _PredictingUNet(UNet):
    def forward(self, fine: Tensor, coarse: Tensor, path: Tensor | None = None) -> StepPrediction:  # type: ignore[override]
        features = self.features(fine, coarse, path)
        layers = (fine[:, layer] for layer in (planes.FIGURE, planes.TEXTURE, planes.HISTORY))
        return StepPrediction(*compose(self.head_of(features).float(), *layers), tuple(x.float() for x in features))


class _StudentLossModule(nn.Module):
    def __init__(self, merged: MergedModel, rank: int, steps: int, teacher_steps: int) -> None:
        from peft import inject_adapter_in_model

        super().__init__()
        self.teacher, self.painter = copy.deepcopy(merged.painter), copy.deepcopy(merged.painter)
        inject_adapter_in_model(lora_config(rank, {}), self)
        self.perceptual = PerceptualLoss()
        self._merged, self._steps, self._teacher_steps, self._meta_unet = (
            merged,
            steps,
            teacher_steps,
            (_PredictingUNet().to("meta"),),
        )

    def forward(self, samples: list[Sample]) -> Tensor:
        with torch.autocast(self.teacher.head.weight.device.type, enabled=False):
            own = merged_weights(self.painter)
        first, second = (
            [window_of(s, timepoint, self._merged.levels, self._merged.figures) for s in samples]
            for timepoint in (0, 1)
        )
        loss, paint = self._window_loss(own, first, samples)
        for earlier, picture, later in zip(
            first, paint.detach().permute(0, 2, 3, 1).cpu().numpy(), second, strict=True
        ):
            later.given.fine[planes.HISTORY] = reprojected_history(earlier, picture, later)
        return (loss + self._window_loss(own, second, samples)[0]) / 2

    def _window_loss(self, own: Tensors, views: list[Window], samples: list[Sample]) -> tuple[Tensor, Tensor]:
        """The windows' loss, and the student's paint."""
        device = self.teacher.head.weight.device

        def stacked(of: Callable[[Window], Any]) -> Tensor:
            return torch.from_numpy(np.stack(list(map(of, views)))).float().to(device)

        for window, sample in zip(views, samples, strict=True):
            window.given.fine[planes.TEXTURE][:3] = (window.given.fine[planes.TEXTURE][:3] + 1) * window.light - 1
            if sample.rng.random() < 0.1:
                planes.forget_sun(window.given)
        fine, coarse = (
            x.contiguous(memory_format=torch.channels_last)
            for x in (stacked(lambda w: w.given.fine), stacked(lambda w: w.given.coarse))
        )
        noise = torch.stack([sample.noise((3, *fine.shape[2:])) for sample in samples]).to(device)
        predictions: list[StepPrediction] = []

        def student_step(path: Tensor | None) -> StepPrediction:
            # Zeros mean the same as no path, and keep every weight in the graph, as several processes need.
            path = torch.zeros_like(fine[:, :4]) if path is None else path
            predictions.append(functional_call(self._meta_unet[0], own, (fine, coarse, path)))
            return predictions[-1]

        frozen: Tensors = dict(self.teacher.named_parameters())
        teacher_output = sampled(
            lambda p: functional_call(self._meta_unet[0], frozen, (fine, coarse, p)), noise, self._teacher_steps
        )
        prediction = sampled(student_step, noise, self._steps)
        if samples[0].progress < FEATURE_SHARE:
            wanted, loss = teacher_output.picture, feature_loss(prediction, teacher_output)
        else:
            adapted, trust = stacked(lambda w: w.adapted).permute(0, 3, 1, 2), stacked(lambda w: w.trust)[:, None]
            paired = torch.stack([sample.tensors["paired"] for sample in samples]).to(device).view(-1, 1, 1, 1)
            alike = ((adapted - teacher_output.picture).abs() * trust).mean((1, 2, 3), keepdim=True) < _SAME_LOOK
            wanted = teacher_output.picture.lerp(adapted, trust * (paired & alike))
            loss = output_loss(prediction, teacher_output, self.perceptual, wanted)
        return loss + torch.stack(
            [(one.picture - wanted).abs().mean() for one in predictions]
        ).mean(), prediction.picture


def _factors(change: Tensor) -> tuple[Tensor, Tensor]:
    """The narrowest down and up factors of a convolution's change."""
    left, sizes, right = torch.linalg.svd(change.flatten(1), full_matrices=False)
    roots = sizes[: max(1, int((sizes > _FAINTEST_FACTOR).sum()))].sqrt()
    down, up = roots[:, None] * right[: len(roots)], left[:, : len(roots)] * roots
    return down.view(-1, *change.shape[1:]), up[..., None, None]


class NanoStudent(Student, NanoObjective):
    start, groups = Objective.start, Objective.groups

    def __init__(self, teacher: Style, steps: int) -> None:
        self.set_teacher(teacher, steps, TEACHER_STEPS, MAX_STEPS)

    def footprint(self, clips: Sequence[Clip], settings: TrainingSettings, *, checkpointing: bool) -> Footprint:
        usual = super().footprint(clips, settings, checkpointing=checkpointing)
        tables = atlas.ROWS * atlas.FEATURES + figures.VOLUMES * figures.VOXELS * figures.FEATURES
        return Footprint(4 * usual.frozen, usual.trained - tables, (1 + self.steps) * usual.activations, usual.cache)

    def load(self, device: torch.device, dtype: torch.dtype, *, sharded: bool = False) -> None:
        super().load(device, dtype)
        self._merged = NanoRenderer(backend="plain").merged_model(self.teacher)
        self._lora = self.teacher.loras.get(self.name) if self.teacher.strength else None
        self._teacher_weights = self._base.state_dict()
        if self._lora:
            self._teacher_weights = weights.merged(
                self._teacher_weights, self.base_hash, self._lora, self.teacher.strength
            )

    def examples(self, clip: Clip, pairs: Pairs, rng: Generator) -> Iterator[Example]:
        for example in windows.cut(clip, pairs, self._base.reader, self._figures, rng, init_examples=False):
            yield Example(example.bucket, example.tensors | {"paired": torch.tensor(clip.target is not None)})

    def loss_module(self, settings: TrainingSettings, *, checkpointing: bool) -> nn.Module:
        return _StudentLossModule(self._merged, settings.rank, self.steps, self.teacher.steps or TEACHER_STEPS).to(
            self._device
        )

    def save(self, adapter: Tensors, folder: Path, mark: str) -> None:
        """One LoRA that holds the teacher's, at its strength, and the student's."""
        named, ranks = Tensors(), dict[str, int]()
        for key, base in self._base.state_dict().items():
            layer, change = key.removesuffix(".weight"), self._teacher_weights[key] - base
            if layer in TABLES and change.any():
                named |= {f"{layer}.lora_embedding_A": change.T, f"{layer}.lora_embedding_B": torch.eye(TABLES[layer])}
                ranks[layer] = TABLES[layer]
            elif (down := adapter.get(f"{layer}.lora_A.default.weight")) is not None:
                up = adapter[f"{layer}.lora_B.default.weight"]
                down, up = _factors(change + (up.flatten(1) @ down.flatten(1)).view_as(change))
                named |= {f"{layer}.lora_A.weight": down, f"{layer}.lora_B.weight": up}
                ranks[layer] = len(down)
        lora_config(max(ranks.values()), ranks).save_pretrained(str(folder))
        if self._lora and self.teacher.strength >= CUSTOM_FIGURES_FROM and (self._lora / custom_figures.FILE).exists():
            shutil.copyfile(self._lora / custom_figures.FILE, folder / custom_figures.FILE)
        named = {weights.PEFT_PREFIX + key: value for key, value in named.items()}
        save_halves(named, folder / weights.LORA_FILE, lora_stamp(self.base_hash) | {MARK_KEY: mark})

    def teacher_stream(self, renderer: Renderer) -> Stream:
        return Stream(renderer, self.teacher)
