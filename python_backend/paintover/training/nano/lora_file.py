"""How nano's LoRAs are set up and written."""

from pathlib import Path
from typing import Any

from safetensors.torch import save_file
from torch import Tensor

from paintover.core.files import replacing
from paintover.core.outputs import MARK_KEY, seal
from paintover.renderers.nano import weights


def save_halves(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str]) -> None:
    halves = {k: (v.half() if v.is_floating_point() else v).detach().contiguous() for k, v in tensors.items()}
    with replacing(path) as partial:
        save_file(halves, partial, metadata)
        if MARK_KEY in metadata:
            seal(partial)


def lora_stamp(base_hash: str) -> dict[str, str]:
    return {"format": "pt", weights.VERSION_KEY: str(weights.VERSION), weights.BASE_KEY: base_hash}


def lora_config(rank: int, tables: dict[str, int]) -> Any:
    """For every convolution of the painter, and for the `tables` at ranks of their own."""
    from peft import LoraConfig

    targets = "|".join([*tables, r"painter\.\w+"])
    return LoraConfig(r=rank, lora_alpha=rank, rank_pattern=tables, alpha_pattern=tables, target_modules=targets)
