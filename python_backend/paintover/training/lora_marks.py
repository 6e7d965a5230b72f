"""Recognises a run's own LoRA by a mark that names the run and the step."""

from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of
from paintover.core.outputs import mark_of
from paintover.renderers.pretrained.lora import FILES
from paintover.training.checkpoint import Checkpoint


def lora_files(folder: Path) -> list[Path]:
    return [folder / name for name in FILES if (folder / name).exists()]


def lora_label(run: str, step: int) -> str:
    return f"train-{run}-{step}"


def labels_in(folder: Path) -> list[str]:
    """An empty one for each LoRA that is unmarked or was changed."""
    return [mark.command if (mark := mark_of(path)) and mark.is_intact else "" for path in lora_files(folder)]


def check_lora(folder: Path, checkpoint: Checkpoint, *, restart: bool) -> None:
    """Refuse unless `folder` is free, or holds what the checkpoint's run wrote there."""
    if not folder.is_dir() or not any(folder.iterdir()):
        return
    if checkpoint.path.exists():
        try:
            saved = checkpoint.saved()
        except PaintoverError:
            if restart:
                return
            raise
        is_unfinished = saved.step < saved.facts["steps"]
        if saved.run is None:  # Its LoRAs have no mark, so `Run` keeps a copy of the one that it finds.
            if restart or is_unfinished:
                return
        elif all(
            label.startswith(f"train-{saved.run}-") or (is_unfinished and hash_of(path) in saved.replaces)
            for path, label in zip(lora_files(folder), labels_in(folder), strict=True)
        ):
            return
    raise PaintoverError(
        f"{folder} already holds a trained LoRA, and no run that can be resumed wrote it. "
        "Give another folder after -o, or pass --force to replace it."
    )
