"""Loads checkpoints that are in Wan's own layout into diffusers' classes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from diffusers import WanTransformer3DModel
from torch import Tensor

from paintover.renderers.pretrained import weights
from paintover.renderers.pretrained.names import wan_name
from paintover.renderers.pretrained.wan.gbuffers import ORDER

_WRAPPERS = ("model.", "diffusion_model.", "pipe.dit.", "_fsdp_wrapped_module.", "_checkpoint_wrapped_module.")


def _unwrapped(key: str) -> str:
    for wrapper in _WRAPPERS:
        key = key.replace(wrapper, "") if wrapper.startswith("_") else key.removeprefix(wrapper)
    return key


def fill_backbone(model: Any, checkpoint: Mapping[str, Any], path: Path) -> None:
    """Replace all but the VACE blocks. Self-Forcing's file holds its averaged weights under a key."""
    inner = checkpoint.get("generator_ema") or checkpoint.get("generator") or checkpoint
    tensors = {_unwrapped(key): tensor for key, tensor in inner.items() if isinstance(tensor, Tensor)}
    wanted = {wan_name(key): tensor for key, tensor in model.state_dict().items() if not key.startswith("vace_")}
    weights.require_fit(path, tensors, wanted)
    with torch.no_grad():
        for key, tensor in wanted.items():
            tensor.copy_(tensors[key])


def gbuffer_config(vace: Mapping[str, Any]) -> dict[str, Any]:
    config = {key: value for key, value in vace.items() if not key.startswith(("vace_", "_"))}
    return config | {"in_channels": config.get("in_channels", 16) * (1 + len(ORDER))}


def widened(vace: Any) -> Any:
    """VACE's backbone with input channels for the G-buffers. Their weights are zero, so at first it ignores them."""
    with torch.device("meta"):
        model = WanTransformer3DModel.from_config(gbuffer_config(vace.config))
    state = {key: tensor for key, tensor in vace.state_dict().items() if not key.startswith("vace_")}
    narrow = state["patch_embedding.weight"]
    state["patch_embedding.weight"] = torch.cat([narrow, *[torch.zeros_like(narrow)] * len(ORDER)], dim=1)
    model.load_state_dict(state, assign=True)
    model.rope = vace.rope  # Its tables are not in the state.
    return model.eval().requires_grad_(False)
