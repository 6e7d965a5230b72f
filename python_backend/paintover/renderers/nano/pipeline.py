"""One stream's frames, from G-buffer to picture, on one backend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Frame
from paintover.core.shaders.pixels import Images
from paintover.core.stopwatch import Stopwatch
from paintover.renderers.nano.backends import Backend
from paintover.renderers.nano.compositor import Compositor
from paintover.renderers.nano.conditions import Conditioned, Conditioner
from paintover.renderers.nano.control_branch import instruction_tokens
from paintover.renderers.nano.figure_layer import FigureLayer
from paintover.renderers.nano.figures import Figures
from paintover.renderers.nano.gbuffer import on_device
from paintover.renderers.nano.inference import Model, denoised
from paintover.renderers.nano.light_history import LightHistory


@dataclass(frozen=True, eq=False)
class StyleModel:
    """What paints one style. The pictures of the `compositors` are mixed by their weights."""

    network: Model
    control: Model
    figures: Figures
    compositors: Sequence[tuple[Compositor, float]]
    steps: int
    seed: int


@dataclass(frozen=True, eq=False)
class Prepared:
    """All of a frame that depends on the frames before it."""

    frame: Frame
    conditioned: Conditioned
    layers: Images
    instructions: Mapping[str, str]


class Pipeline:
    """One thread may finish a frame while another prepares the next, if they are in different slots."""

    def __init__(self, backend: Backend, stopwatch: Stopwatch) -> None:
        self._backend, self._stopwatch = backend, stopwatch
        self._conditioner = Conditioner(backend.run, scan_in_torch=backend.in_torch)
        self._history: LightHistory | None = None
        self._figures: FigureLayer | None = None

    def forget_light(self) -> None:
        self._history = None

    @torch.no_grad()
    def prepare(
        self, frame: Frame, unsure: Array | None, style: StyleModel, instructions: Mapping[str, str], slot: int
    ) -> Prepared:
        """With `unsure`, the frame's depth and camera are estimates."""
        device = self._backend.run.device
        with self._stopwatch("condition"):
            conditioned = self._conditioner(frame, estimated=unsure is not None, slot=slot)
        layers = self._light(conditioned, style, instructions)
        if unsure is not None:
            layers["unsure"] = on_device(unsure, device)
        return Prepared(frame, conditioned, layers, instructions)

    @torch.no_grad()
    def finish(self, prepared: Prepared, style: StyleModel) -> tuple[Array, Array]:
        """The picture and the figures' matte."""
        frame, conditioned = prepared.frame, prepared.conditioned
        with self._stopwatch("figures"):
            if self._figures is None or self._figures.words.shape[1:] != frame.size[::-1]:
                self._figures = FigureLayer(frame.size, self._backend.run.device, in_torch=self._backend.in_torch)
            self._figures.draw(frame, conditioned.gbuffer, style.figures)
        with self._stopwatch("shade"):
            layers = {**prepared.layers, "figures": self._figures.words}
            inputs = conditioned, frame.part_names, prepared.instructions, layers
            results = [each.paint(conditioned, *each.inputs(*inputs)) for each, _ in style.compositors]
            color, matte = results[0]
            if len(results) > 1:
                mixed = sum(weight * each for (each, _), (_, weight) in zip(results, style.compositors, strict=True))
                color = torch.as_tensor(mixed).round().clamp(0, 255).byte()
            return color.cpu().numpy(), matte.cpu().numpy()

    def _light(self, frame: Conditioned, style: StyleModel, instructions: Mapping[str, str]) -> dict[str, Tensor]:
        if self._history is None or self._history.size != frame.size:
            self._history = LightHistory(self._backend.run, frame.size)
        with self._stopwatch("history"):
            history = self._history.reprojected(frame)
        with self._stopwatch("network"):
            planes = frame.planes[None]
            fresh, features, retention = denoised(style.network, planes, history[None], style.steps, style.seed)
            if not retention.sum().add(fresh[..., ::8, ::8].sum()).isfinite():
                text = "nano's output held NaN. Lower the style's strength, or retrain its LoRA."
                raise PaintoverError(text, code="render")
        with self._stopwatch("history"):
            layers = {"light": self._history.steadied(frame, fresh[0], retention[0])}
        if instructions:
            with self._stopwatch("control"):
                tokens = torch.tensor([instruction_tokens(instructions)], device=fresh.device)
                layers["control"] = style.control(features, layers["light"][None], planes, tokens)[0]
        return layers
