"""The names that Wan's and Stable Diffusion's own code give to what diffusers has renamed."""

import re
from typing import Any

_WAN = [
    (r"^condition_embedder\.(time|text)_embedder\.linear_1", r"\1_embedding.0"),
    (r"^condition_embedder\.(time|text)_embedder\.linear_2", r"\1_embedding.2"),
    (r"^condition_embedder\.time_proj", "time_projection.1"),
    (r"^proj_out", "head.head"),
    (r"^scale_shift_table", "head.modulation"),
    (r"scale_shift_table", "modulation"),
    (r"\.attn1\.", ".self_attn."),
    (r"\.attn2\.", ".cross_attn."),
    (r"\.to_out\.0", ".o"),
    (r"\.to_([qkv])", r".\1"),
    (r"\.ffn\.net\.0\.proj", ".ffn.0"),
    (r"\.ffn\.net\.2", ".ffn.2"),
    (r"\.norm2", ".norm3"),
    (r"\.proj_in", ".before_proj"),
    (r"\.proj_out", ".after_proj"),
]
_UNET_ENDS = [
    (r"^time_embedding\.linear_1", "time_embed.0"),
    (r"^time_embedding\.linear_2", "time_embed.2"),
    (r"^add_embedding\.linear_1", "label_emb.0.0"),
    (r"^add_embedding\.linear_2", "label_emb.0.2"),
    (r"^conv_in", "input_blocks.0.0"),
    (r"^conv_norm_out", "out.0"),
    (r"^conv_out", "out.2"),
    (r"^mid_block\.resnets\.0", "middle_block.0"),
    (r"^mid_block\.attentions\.0", "middle_block.1"),
    (r"^mid_block\.resnets\.1", "middle_block.2"),
]
_RESNET = [
    (r"\.norm1", ".in_layers.0"),
    (r"\.conv1", ".in_layers.2"),
    (r"\.time_emb_proj", ".emb_layers.1"),
    (r"\.norm2", ".out_layers.0"),
    (r"\.conv2", ".out_layers.3"),
    (r"\.conv_shortcut", ".skip_connection"),
]


def _renamed(name: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name


def wan_name(name: str) -> str:
    return _renamed(name, _WAN)


def unet_name(name: str, unet: Any) -> str:
    """The original U-Net numbers its layers straight through, where diffusers numbers them within each scale."""
    name = _renamed(name, _RESNET) if ".resnets." in name else name
    if not (match := re.match(r"(down|up)_blocks\.(\d+)\.(\w+)\.(\d+)(.*)", name)):
        return _renamed(name, _UNET_ENDS)
    side, scale, kind, layer, rest = match.groups()
    span = unet.config.layers_per_block + 1
    first = span * int(scale)
    if kind == "downsamplers":
        return f"input_blocks.{first + span}.0{rest.replace('.conv', '.op')}"
    if kind == "upsamplers":
        return f"output_blocks.{first + span - 1}.{1 + hasattr(unet.up_blocks[int(scale)], 'attentions')}{rest}"
    place = f"input_blocks.{first + int(layer) + 1}" if side == "down" else f"output_blocks.{first + int(layer)}"
    return f"{place}.{int(kind == 'attentions')}{rest}"
