"""The light network with a peft LoRA, as a loss: its light goes through the shader, in the look that was fitted."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.func import functional_call

from paintover.renderers.nano.compositor import Compositor
from paintover.renderers.nano.light_network import TINT, LightNetwork
from paintover.renderers.nano.texture_atlas import TextureAtlas, load_materials
from paintover.styles.look import Look
from paintover.training.nano.flow import flow_loss
from paintover.training.nano.lora_file import lora_config, merged_weights
from paintover.training.nano.sampled_shading import SampledRunner
from paintover.training.nano.unrelated_views import unrelated_conditions
from paintover.training.nano.views import Scene, View, conditioner_on
from paintover.training.objective import Sample

# A texture that is out of phase leaves large errors that no light could mend, so beyond this they count linearly.
_LARGE_ERROR = 0.08
# How far the tint and the other planes may stray from the base at no cost: in the clips, and in unrelated views.
_FREE_IN_CLIPS, _FREE_ELSEWHERE = (math.log(2), 0.25), (math.log(1.4), 0.1)
_STRAYING, _ROUGHNESS = 0.2, 0.01


def _straying(light: Tensor, base: Tensor, free: tuple[float, float]) -> Tensor:
    """Small shifts of hue and level are the style. Large ones, and speckle, would be blotches in another scene."""
    tint, others = light[:, TINT], light[:, : TINT.start] - base[:, : TINT.start]
    beyond = (tint - math.expm1(free[0])).relu() / math.exp(free[0]) + (math.expm1(-free[0]) - tint).relu() * 2
    roughness = tint.diff(dim=2).square().mean() + tint.diff(dim=3).square().mean()
    return (
        _STRAYING * (beyond.square().mean() + (others.abs() - free[1]).relu().square().mean()) + _ROUGHNESS * roughness
    )


class NanoLossModule(nn.Module):
    def __init__(self, base: LightNetwork, look: Look, rank: int, device: torch.device) -> None:
        from peft import inject_adapter_in_model

        super().__init__()
        self._unrelated = unrelated_conditions(device)
        self._unrelated_light = base(self._unrelated, None)[0]
        self.config = lora_config(rank)
        self.network = inject_adapter_in_model(self.config, copy.deepcopy(base))
        # In a tuple, since it is only a shape for the merged weights and none of this module's parameters.
        self._shape = (base,)
        self._conditioner, self._runner = conditioner_on(device), SampledRunner(device)
        # Bloom needs every cell, and only some are shaded here.
        look = look.model_copy(update={"light": look.light.model_copy(update={"bloom": 0.0})})
        self._compositor = Compositor(self._runner, look, TextureAtlas(load_materials(look.materials), device), {})

    def forward(self, samples: list[Sample]) -> Tensor:
        device = self._runner.device
        with torch.autocast(device.type, enabled=False):
            weights = merged_weights(self.network)

        def light_of(conditions: Tensor, path: Tensor | None = None) -> Tensor:
            conditions = conditions.contiguous(memory_format=torch.channels_last)
            light: Tensor = functional_call(self._shape[0], weights, (conditions, None, path))[0]
            return light.float().contiguous()

        def loss_of(light: Tensor) -> Tensor:
            with torch.autocast(device.type, enabled=False):
                errors = [self.picture_loss(sample, own) for sample, own in zip(samples, light, strict=True)]
            return torch.stack(errors).mean() + _straying(light, base, _FREE_IN_CLIPS)

        conditions, base = (
            torch.stack([sample.tensors[name].float() for sample in samples]).to(device)
            for name in ("conditions", "light")
        )
        with torch.no_grad():
            own_light = light_of(conditions)
        loss = flow_loss(lambda path: light_of(conditions, path), loss_of, samples, own_light)
        others = [int(sample.rng.integers(len(self._unrelated))) for sample in samples]
        return loss + _straying(light_of(self._unrelated[others]), self._unrelated_light[others], _FREE_ELSEWHERE)

    def picture_loss(self, sample: Sample, light: Tensor) -> Tensor:
        scene = Scene(View(sample.tensors), self._conditioner)
        pixels = self._runner.choose(scene.conditioned, sample.rng)
        self._compositor.paint_in_floats(*scene.inputs(self._compositor, light))
        target, trust = (sample.tensors[name].to(light.device)[pixels] for name in ("target", "trust"))
        error = (self._runner.colors() - target / 255) * trust[:, None]
        return nn.functional.smooth_l1_loss(error, torch.zeros_like(error), beta=_LARGE_ERROR)
