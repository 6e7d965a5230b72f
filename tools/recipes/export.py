"""Writes a trained run as a base checkpoint and peft LoRAs."""

from pathlib import Path

import torch
from paintover.core.files import hash_of
from paintover.renderers.nano import atlas, weights
from paintover.renderers.nano.control import FILE as CONTROL_FILE
from paintover.renderers.nano.control import Control
from paintover.renderers.nano.network import Nano
from paintover.sandbox.themes import THEMES
from paintover.training.nano.lora_file import lora_config, lora_stamp, save_halves
from torch import Tensor

from tools.recipes.train_painter import RANK, StyledPainter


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
