"""The published models' sizes, for building them without their weights."""

from typing import Any

Config = dict[str, Any]

_ATTENDING, _PLAIN = "CrossAttnDownBlock2D", "DownBlock2D"
_XL: Config = {
    "block_out_channels": (320, 640, 1280), "attention_head_dim": (5, 10, 20), "cross_attention_dim": 2048,
    "use_linear_projection": True, "addition_embed_type": "text_time", "addition_time_embed_dim": 256,
    "projection_class_embeddings_input_dim": 2816,
}  # fmt: skip
UNETS: dict[str, Config] = {
    "image": {"cross_attention_dim": 768},
    "image-xl": _XL | {
        "down_block_types": (_PLAIN, _ATTENDING, _ATTENDING), "transformer_layers_per_block": (1, 2, 10),
        "up_block_types": ("CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "UpBlock2D"),
    },
}  # fmt: skip
CONTROLNETS: dict[str, Config] = {
    "image": UNETS["image"],
    "image-xl": _XL | {"down_block_types": (_PLAIN,) * 3, "mid_block_type": "UNetMidBlock2D"},
}
IMAGE_VAE: Config = {
    "block_out_channels": (128, 256, 512, 512), "down_block_types": ("DownEncoderBlock2D",) * 4,
    "up_block_types": ("UpDecoderBlock2D",) * 4, "layers_per_block": 2,
}  # fmt: skip
IMAGE_SCHEDULE: Config = {
    "beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear", "steps_offset": 1,
    "timestep_spacing": "leading",
}  # fmt: skip

VACE_1_3B: Config = {"num_attention_heads": 12, "ffn_dim": 8960, "num_layers": 30, "vace_layers": list(range(0, 30, 2))}
VACE_14B: Config = {"num_attention_heads": 40, "ffn_dim": 13824, "num_layers": 40, "vace_layers": list(range(0, 40, 5))}
WAN_SCHEDULE: Config = {"prediction_type": "flow_prediction", "use_flow_sigmas": True, "flow_shift": 3.0}


def vace(name: str) -> Config:
    return VACE_14B if name == "wan-14b" else VACE_1_3B
