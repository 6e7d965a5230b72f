"""What this machine has to make renderers fast."""

from dataclasses import dataclass
from importlib.util import find_spec

FLASH_BACKENDS = {"_flash_3": "flash_attn_interface", "flash": "flash_attn"}
"""diffusers' name for each FlashAttention, best first, and the module that provides it."""


@dataclass(frozen=True)
class Card:
    name: str
    total_gb: float
    free_gb: float


@dataclass(frozen=True)
class Accelerator:
    name: str
    present: bool
    fix: str


def card(device: str = "cuda") -> Card | None:
    import torch

    if not device.startswith("cuda") or not torch.cuda.is_available():
        return None
    index = int(device.partition(":")[2] or torch.cuda.current_device())
    if index >= torch.cuda.device_count():
        return None
    free, total = torch.cuda.mem_get_info(index)
    spare = torch.cuda.memory_reserved(index) - torch.cuda.memory_allocated(index)
    return Card(torch.cuda.get_device_name(index), total / 1e9, (free + spare) / 1e9)


def accelerators() -> list[Accelerator]:
    """Those that are packages. Half precision and CUDA graphs come with torch."""
    return [
        Accelerator("flash", any(map(find_spec, FLASH_BACKENDS.values())), "pip install flash-attn"),
        Accelerator("compile", bool(find_spec("triton")), "pip install triton (on Windows, triton-windows)"),
        Accelerator("tensorrt", bool(find_spec("tensorrt")), "pip install tensorrt"),
    ]
