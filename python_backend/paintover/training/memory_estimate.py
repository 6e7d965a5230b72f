"""Says how much memory and disk a run needs."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import psutil
import torch

from paintover.training.objective import Footprint
from paintover.training.settings import TrainingSettings

_RUNTIME_BYTES = 800 << 20
# A float32 weight, its gradient, and Adam's two moments.
_BYTES_PER_TRAINED = 16


def _size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def needs(
    footprint: Footprint, settings: TrainingSettings, micro_batch: int, shards: int, output: Path
) -> Iterator[str]:
    sizes = {
        "base": footprint.frozen * (2 if settings.precision == "bf16" else 4) / shards,
        "LoRA and optimiser": footprint.trained * _BYTES_PER_TRAINED / shards,
        "activations": footprint.activations * micro_batch,
        "runtime": _RUNTIME_BYTES,
    }
    total, on_gpu = sum(sizes.values()), torch.cuda.is_available()
    limit = torch.cuda.get_device_properties(0).total_memory if on_gpu else psutil.virtual_memory().total
    listed = ", ".join(f"{name} {_size(count)}" for name, count in sizes.items())
    yield f"Memory: about {_size(total)} a process ({listed}). The {'GPU' if on_gpu else 'machine'} has {_size(limit)}."
    if total > limit:
        yield "That will not fit. Lower --micro-batch or --rank, ask the renderer for a smaller size, or use --fsdp."
    disk = footprint.cache * (2 if settings.augment else 1) + footprint.trained * _BYTES_PER_TRAINED
    free = shutil.disk_usage(next(path for path in (output.resolve(), *output.resolve().parents) if path.exists())).free
    yield f"Disk: about {_size(disk)} for the cache and the checkpoint, with {_size(free)} free."
