"""How nano's LoRAs are set up and written."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor

from paintover.core.files import replacing
from paintover.core.outputs import MARK_KEY, seal
from paintover.renderers.nano import weights
from paintover.renderers.nano.light_network import LightNetwork

# They read the noisy sample and history, which mean the same in every style.
_LEFT_ALONE = ("path", "keep", "surprise")


def save_halves(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str]) -> None:
    halves = {k: (v.half() if v.is_floating_point() else v).detach().contiguous() for k, v in tensors.items()}
    with replacing(path) as partial:
        save_file(halves, partial, metadata)
        if MARK_KEY in metadata:
            seal(partial)


def lora_stamp(base_hash: str) -> dict[str, str]:
    return {"format": "pt", weights.VERSION_KEY: str(weights.VERSION), weights.BASE_KEY: base_hash}


def lora_config(rank: int, ranks: Mapping[str, int] | None = None) -> Any:
    """For the convolutions that make fresh light, or else for the layers that have `ranks` of their own."""
    from peft import LoraConfig

    with torch.device("meta"):
        layers = [name for name, _ in LightNetwork().named_children() if name not in _LEFT_ALONE]
    own = dict(ranks or {})
    return LoraConfig(r=rank, lora_alpha=rank, rank_pattern=own, alpha_pattern=own, target_modules=list(own) or layers)


def merged_weights(network: Any) -> dict[str, Tensor]:
    """For `functional_call`. Merging takes microseconds, where running each factor would take a third longer."""
    merged: dict[str, Tensor] = {}
    for name, layer in network.named_children():
        merged |= {f"{name}.{key}": value for key, value in getattr(layer, "base_layer", layer).named_parameters()}
        if hasattr(layer, "lora_A"):
            up, down = (factor["default"].weight.flatten(1) for factor in (layer.lora_B, layer.lora_A))
            merged[f"{name}.weight"] = layer.weight + (up @ down).view_as(layer.weight) * layer.scaling["default"]
    return merged
