"""A style's own figures, each for one kind and proxy colour. They lie beside its LoRA, and peft passes them by."""

from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.renderers.nano import weights
from paintover.renderers.nano.figures import FEATURES, VOXELS, Costumes, Figures

FILE = "figures.safetensors"


def read_costumes(lora: Path) -> Costumes | None:
    if not (lora / FILE).exists():
        return None
    tensors = weights.read(lora / FILE)[0]
    wearers, volumes = tensors.get("wearers"), tensors.get("volumes")
    if (
        wearers is None
        or volumes is None
        or (wearers.shape[1:], volumes.shape) != ((4,), (len(wearers), VOXELS, FEATURES))
    ):
        raise PaintoverError(f"{lora / FILE} does not hold figures. Train the style again.", code="style")
    return Costumes([tuple(wearer) for wearer in wearers.tolist()], Figures(volumes.numpy())) if len(wearers) else None
