"""Writes a trained run as a base checkpoint and peft LoRAs."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor

from paintover.files import hash_of, replacing
from paintover.outputs import MARK_KEY, seal
from paintover.renderers.nano import atlas, weights
from paintover.renderers.nano.control import FILE as CONTROL_FILE
from paintover.renderers.nano.control import Control
from paintover.renderers.nano.network import Nano
from paintover.sandbox.themes import THEMES
from paintover.training.fit_painter import RANK, StyledPainter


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


def export(trained: StyledPainter, reader: dict[str, Tensor], figures: Tensor, control: Control, folder: Path) -> None:
    """Write the base and its control branch in `folder`, and a peft adapter folder for each theme after the first."""
    model = Nano()
    model.painter.load_state_dict(trained.painter.state_dict())
    model.reader.load_state_dict(reader)
    model.atlas.weight.data, model.figures.weight.data = trained.atlases[0].data.half().float(), figures
    # One metadata key, because safetensors writes several in a varying order and the file's hash names the base.
    save_halves(model.state_dict(), folder / weights.BASE_FILE, {weights.VERSION_KEY: str(weights.VERSION)})
    stamp, config = lora_stamp(hash_of(folder / weights.BASE_FILE)), lora_config(RANK, {"atlas": atlas.FEATURES})
    save_halves(control.state_dict(), folder / CONTROL_FILE, stamp)
    layers = [name for name, _ in trained.painter.named_children()]
    config.inference_mode = True
    for theme, name in list(enumerate(THEMES))[1:]:
        tensors = {
            "atlas.lora_embedding_A": (trained.atlases[theme] - model.atlas.weight).T,
            "atlas.lora_embedding_B": torch.eye(atlas.FEATURES),
        }
        for layer in layers:
            tensors[f"painter.{layer}.lora_A.weight"] = trained.downs[f"{layer}_{theme}"]
            tensors[f"painter.{layer}.lora_B.weight"] = trained.ups[f"{layer}_{theme}"][..., None, None]
        save_halves({weights.PEFT_PREFIX + k: v for k, v in tensors.items()}, folder / name / weights.LORA_FILE, stamp)
        config.save_pretrained(str(folder / name))
