"""A style's custom figures, each for one kind and proxy colour, in a file beside its LoRA that peft ignores."""

from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.renderers.nano import weights
from paintover.renderers.nano.figures import FEATURES, VOXELS, CustomFigures, Volumes

FILE = weights.FIGURES_FILE


def read_custom_figures(lora: Path) -> CustomFigures | None:
    if not (lora / FILE).exists():
        return None
    tensors = weights.read(lora / FILE)[0]
    figure_keys, volumes = tensors.get("wearers"), tensors.get("volumes")
    if (
        figure_keys is None
        or volumes is None
        or (figure_keys.shape[1:], volumes.shape) != ((4,), (len(figure_keys), VOXELS, FEATURES))
    ):
        raise PaintoverError(f"{lora / FILE} does not hold figures. Train the style again.", code="style")
    return (
        CustomFigures([tuple(key) for key in figure_keys.tolist()], Volumes(volumes.numpy()))
        if len(figure_keys)
        else None
    )
